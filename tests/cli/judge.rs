//! Verdicts: how programs run, the limits, the checkers and the cache.

use serde_json::Value;

use crate::common::*;

fn sum() -> Value {
    problem(
        "sum",
        "Print the sum.",
        &[("1 2\n", "3\n"), ("40 2\n", "42\n")],
    )
}

#[test]
fn a_program_runs_as_it_would_from_a_file() {
    let total = "total = sum(map(int, open('/dev/stdin').read().split()))\n";
    let programs = [
        "if __name__ == '__main__': print(total)",
        "import os\nos.write(1, b'%d' % total)\nos._exit(0)",
        "import atexit\natexit.register(print, total)",
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.05), print(total))).start()",
        "out = open(1, 'w', closefd=False)\nout.write(str(total))",
        "print(total)\nexit()\nprint(0)",
        "print(reduce(add, deque([total])) + gcd(0, 0))",
        "def deep(n): return n and deep(n - 1) + 1\nprint(deep(200000) - 200000 + total)",
        "print(len(str(10 ** 5000)) - 5001 + total)",
        "import builtins\nassert not hasattr(builtins, 'seen')\nbuiltins.seen = 1\nprint(total)",
        "from dataclasses import dataclass\nimport pickle\n@dataclass\nclass A:\n  n: int\nprint(pickle.loads(pickle.dumps(A(total))).n)",
    ]
    .map(|rest| format!("{total}{rest}"));
    Bench::new().judge(
        &sum(),
        "",
        &programs
            .iter()
            .map(|program| ("accepted", program.as_str()))
            .collect::<Vec<_>>(),
    );
}

#[test]
fn output_is_compared_by_its_words_alone() {
    Bench::new().judge(
        &problem("a", "Print them.", &[("", "5 6 10\n7\n")]),
        "",
        &[
            ("accepted", "print(5, 6, 10, 7, sep='\\n')"),
            ("accepted", "print(5, 6, 10, 7)"),
            ("wrong_answer", "print(56, 10, 7)"),
            ("wrong_answer", "print(5, 6, 10, 7, 0)"),
        ],
    );
}

#[test]
fn every_line_of_input_ends_in_one_line_feed() {
    let inputs = ["abc\r\nde\r\n", "abc\nde", "\u{feff}abc\r\nde", "abc\nde\n"];
    let lengths = problem(
        "a",
        "Print the lengths.",
        &inputs.map(|input| (input, "3 2")),
    );
    let program = "for _ in 'ab': print(len(sys.stdin.readline()[:-1]))";
    // The second runs in copies of a loader.
    let in_copies = format!("import dataclasses\n{program}");
    let cases = [("accepted", program), ("accepted", &in_copies)];
    let bench = Bench::holding(std::slice::from_ref(&lengths));
    bench.judge(&lengths, "", &cases);
    bench.ok("release create");
    bench
        .ok("eval --release latest --answers answers.jsonl --no-cache")
        .says("2 accepted");
}

#[test]
fn each_failure_has_its_own_verdict() {
    let bench = Bench::new();
    bench.judge(
        &sum(),
        "--time-limit 1 --memory-limit 200 --output-limit 1",
        &[
            ("wrong_answer", "print(3)"),
            ("time_limit", "while True: pass"),
            ("time_limit", "import time\ntime.sleep(100)"),
            ("memory_limit", "a = b'x' * (250 << 20)\nprint(3)"),
            ("memory_limit", "a = [0] * 10 ** 11"),
            (
                "memory_limit",
                "import time\na = b'x' * (400 << 20)\ntime.sleep(100)",
            ),
            (
                "output_limit",
                "while True:\n  try: print('x' * 9999)\n  except Exception: pass",
            ),
            ("runtime_error", "print(3)\n1 / 0"),
            ("runtime_error", "print(3)\nraise SystemExit(2)"),
            ("compile_error", "print(3"),
            ("no_answer", " \n"),
        ],
    );
    let failed = &bench.rows("run/results.jsonl")[0]["failing_test"];
    assert_eq!(
        (&failed["index"], &failed["expected"], &failed["output"]),
        (&1.into(), &"42\n".into(), &"3\n".into())
    );
}

#[test]
fn a_program_is_stopped_no_sooner_than_its_cpu_limit_on_a_crowded_machine() {
    let bench = Bench::new();
    let spin = |n| format!("while {n}: pass");
    let work = |n| {
        format!(
            "import time\nwhile time.process_time() < 0.2: {n}\nprint(sum(map(int, input().split())))"
        )
    };
    bench.pose(
        &sum(),
        &(1..=6).flat_map(|n| [spin(n), work(n)]).collect::<Vec<_>>(),
    );
    bench
        .ok("eval --release release.jsonl --answers answers.jsonl --out run --jobs 12 --time-limit 0.3 --wall-limit 1");
    for pair in bench.rows("run/results.jsonl").chunks(2) {
        assert_eq!(
            (&pair[0]["verdict"], &pair[1]["verdict"]),
            (&"time_limit".into(), &"accepted".into())
        );
        assert!(pair[0]["cpu_ms"].as_f64().unwrap() >= 300.0);
    }
}

#[test]
fn seeds_are_fixed() {
    let output = || {
        let bench = Bench::new();
        bench.judge(
            &sum(),
            "",
            &[(
                "wrong_answer",
                "import random\nprint(hash('a'), random.random())",
            )],
        );
        bench.rows("run/results.jsonl")[0]["failing_test"]["output"].clone()
    };
    assert_eq!(output(), output());
}

#[test]
fn a_function_is_judged_by_the_data_that_it_returns() {
    let method = |body: &str| format!("class Solution:\n  def f(self, a):\n    {body}");
    let check = |signature, tests: &[(&str, &str)], cases: &[(&str, &str)]| {
        let programs: Vec<_> = cases
            .iter()
            .map(|(verdict, body)| (*verdict, method(body)))
            .collect();
        let cases: Vec<_> = programs
            .iter()
            .map(|(verdict, program)| (*verdict, program.as_str()))
            .collect();
        Bench::new().judge(&function("1", signature, "Do it.", tests), "", &cases);
    };
    let always_equal = "return type('A', (), {'__eq__': lambda *_: True})()";
    let big = [("25", "10000000000000000000000001")];
    check(
        "a: int) -> int",
        &big,
        &[
            ("accepted", "print('noise'); return 10 ** a + 1"),
            ("wrong_answer", "return 10 ** a"),
            ("wrong_answer", always_equal),
            ("runtime_error", "exit()"),
        ],
    );
    let mirror = "a.left, a.right = a.right, a.left; return a";
    check(
        "a: Optional[TreeNode]) -> Optional[TreeNode]",
        &[("[1,2]", "[1,null,2]")],
        &[("accepted", mirror), ("wrong_answer", "return a")],
    );
    check(
        "a: Optional[ListNode]) -> Optional[ListNode]",
        &[("[1,2]", "[2]"), ("[1]", "[]")],
        &[
            ("accepted", "return a.next"),
            ("wrong_answer", "a.next = a; return a"),
        ],
    );
    check(
        "a: List[int]) -> None",
        &[("[2,1]", "[1,2]")],
        &[
            ("accepted", "a.sort()"),
            ("wrong_answer", "return sorted(a)"),
        ],
    );
}

#[test]
fn an_imported_problem_gets_its_checker_from_its_prose() {
    let statement = "Print a third. An absolute or relative error of at most 10^{-6} is accepted.";
    Bench::new().judge(
        &problem("a", statement, &[("", "0.333333333")]),
        "",
        &[
            ("accepted", "print(1 / 3)"),
            ("wrong_answer", "print(0.3333)"),
        ],
    );
}

#[test]
fn cpp_is_compiled_and_judged_under_the_same_limits() {
    let main = |body| {
        format!("#include <bits/stdc++.h>\nint main() {{ long a, b; std::cin >> a >> b; {body} }}")
    };
    let programs = [
        ("accepted", main("std::cout << a + b;")),
        ("compile_error", "int main() { return nothing; }".to_owned()),
        ("compile_error", "#include \"/etc/passwd\"".to_owned()),
        (
            "runtime_error",
            "int main() { __builtin_trap(); }".to_owned(),
        ),
        (
            "time_limit",
            "int main() { for (volatile int i = 0;; i = 1); }".to_owned(),
        ),
        (
            "memory_limit",
            main("std::vector<long> v(a << 36); std::cout << v[b];"),
        ),
    ];
    let bench = Bench::new();
    bench.judge(
        &sum(),
        "--language cpp --time-limit 1",
        &programs
            .each_ref()
            .map(|(verdict, program)| (*verdict, program.as_str())),
    );
    assert!(!read(bench.path("run/results.jsonl")).contains("root:"));
}

#[test]
fn the_cache_answers_only_for_the_same_tests_and_limits() {
    let bench = Bench::new();
    // Its output differs on every real run.
    let output = |problem: &Value, flags| {
        bench.judge(
            problem,
            flags,
            &[("wrong_answer", "import time\nprint(time.time_ns())")],
        );
        bench.rows("run/results.jsonl")[0]["failing_test"]["output"].clone()
    };
    let first = output(&sum(), "");
    assert_eq!(output(&sum(), ""), first);
    assert_ne!(output(&sum(), "--no-cache"), first);
    assert_ne!(output(&sum(), "--time-limit 5"), first);
    assert_ne!(
        output(
            &problem("sum", "Print the sum.", &[("1 2\n", "3\n"), ("1 1", "2")]),
            ""
        ),
        first
    );
}

#[test]
fn the_cache_notices_an_installed_module_that_was_edited_in_place() {
    let bench = Bench::new();
    let package = format!("{}/helper", bench.empty_venv());
    bench.write(
        &format!("{package}/__init__.py"),
        "from helper.inner import total",
    );
    let program = "import helper\nprint(helper.total(map(int, input().split())))";
    for (verdict, function) in [("wrong_answer", "max"), ("accepted", "sum")] {
        bench.write(
            &format!("{package}/inner.py"),
            format!("total = {function}"),
        );
        bench.judge(&sum(), "--python venv/bin/python", &[(verdict, program)]);
    }
}

#[test]
fn what_the_host_lacks_is_named() {
    let bench = Bench::new();
    bench.pose(&sum(), &["import not_installed"]);
    bench
        .ok("eval --release release.jsonl --answers answers.jsonl")
        .says("has no package not_installed");
    bench
        .run("eval --release release.jsonl --answers answers.jsonl --python ./none")
        .exits(1)
        .says("no usable Python");
    bench
        .ok(&format!("doctor {ONLY_PYTHON}"))
        .says("no C++ compiler")
        .says("no usable Java")
        .says("no usable Rust")
        .says("no usable Go")
        .says("no usable Node.js");
    bench
        .run(&format!("doctor {ONLY_PYTHON} --python ./none"))
        .exits(1)
        .says("cannot judge");
}

#[test]
#[ignore = "needs pypy3"]
fn pypy_runs_scripts_and_functions() {
    let cases = [
        ("accepted", "print(sum(map(int, input().split())))"),
        ("time_limit", "while True: pass"),
        ("runtime_error", "1 / 0"),
    ];
    Bench::new().judge(&sum(), "--python pypy3 --time-limit 1", &cases);
    let deep = "import threading\nsys.setrecursionlimit(10 ** 7)\nthreading.stack_size(1 << 28)\ndef deep(n): return n and deep(n - 1) + 1\n\
                threading.Thread(target=lambda: print(deep(200000) - 200000 + sum(map(int, input().split())))).start()";
    Bench::new().judge(&sum(), "--python pypy3", &[("accepted", deep)]);
    let double = function("1", "a: int) -> int", "Double it.", &[("2", "4")]);
    Bench::new().judge(
        &double,
        "--python pypy3",
        &[(
            "accepted",
            "class Solution:\n  def f(self, a): return 2 * a",
        )],
    );
}

#[test]
fn all_tests_counts_those_that_pass_and_keeps_the_first_failure() {
    let bench = Bench::new();
    let tests = [("1", "1"), ("2", "2"), ("3", "3"), ("4", "4"), ("5", "5")];
    let echo = problem("a", "Print it.", &tests);
    let cases = [
        ("accepted", "print(input())"),
        (
            "wrong_answer",
            "n = int(input())\nprint(n * (n != 2) // (n != 4))",
        ),
        (
            "time_limit",
            "n = int(input())\nwhile n == 1: pass\nprint(n)",
        ),
        ("compile_error", "print("),
        ("no_answer", ""),
    ];
    let counts = |flags: &str| -> Vec<Value> {
        bench.judge(&echo, &format!("--time-limit 0.5 {flags}"), &cases);
        let results = bench.rows("run/results.jsonl");
        assert_fits("run-result", &results);
        assert_eq!(results[1]["failing_test"]["index"], 1);
        results
            .iter()
            .map(|result| serde_json::json!([result["passed"], result["total"]]))
            .collect()
    };
    let expected = [5, 3, 4, 0, 0].map(|passed| serde_json::json!([passed, 5]));
    // The cache of verdicts must not answer for one way of grading with the other's outcome.
    assert!(
        counts("")
            .iter()
            .all(|pair| pair[0].is_null() && pair[1].is_null())
    );
    assert_eq!(counts("--all-tests"), expected);
    assert_eq!(counts("--all-tests --no-cache --jobs 5"), expected);
    assert_eq!(bench.json("run/summary.json")["all_tests"], true);
    bench.ok("run show run a").says("3 of 5 tests passed");
    bench
        .run(
            "eval --release release.jsonl --answers answers.jsonl --all-tests --scenario execution",
        )
        .exits(2)
        .says("--all-tests cannot apply");
}
