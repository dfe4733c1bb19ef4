//! A Python program gets the same verdict under every interpreter, or a fault where an interpreter cannot give it.

use crate::common::*;

const DEEP: [&str; 5] = [
    "@cache\ndef f(n): return n and f(n - 1) + 1",
    "@lru_cache(maxsize=99)\ndef f(n): return n and f(n - 1) + 1",
    "def f(n): return n and sum(f(m) for m in [n - 1]) + 1",
    "def f(n): return n and max(map(f, [n - 1])) + 1",
    "class Node:\n  def __init__(self, n): self.depth = n and Node(n - 1).depth + 1\ndef f(n): return Node(n).depth",
];

fn check_recursion(python: &str) {
    let flags = format!("--python {python} --time-limit 60");
    let tests = [("1", "1"), ("2", "2"), ("3", "3"), ("100000", "100000")];
    let mut scripts = Vec::from(DEEP.map(|f| format!("{f}\nprint(f(int(input())))")));
    scripts.push(format!(
        "import threading\n{}\nthreading.stack_size(1 << 28)\n\
         threading.Thread(target=lambda: print(f(int(input())))).start()",
        DEEP[0]
    ));
    // Freeing a long chain must not overflow a thread's smaller stack.
    scripts.push(
        "import threading\ndef main():\n  chain = None\n  for _ in range(10 ** 6): chain = ListNode(0, chain)\n  \
         del chain\n  print(input())\nthreading.Thread(target=main).start()"
            .to_owned(),
    );
    let mut cases = Vec::from_iter(scripts.iter().map(|script| ("accepted", script.as_str())));
    cases.push((
        "runtime_error",
        "sys.setrecursionlimit(999)\ndef f(): f()\nf()",
    ));
    Bench::new().judge(&problem("a", "Print it.", &tests), &flags, &cases);

    // An endless recursion must end in its error, and not in a time-out while that is printed.
    let bench = Bench::new();
    bench.judge(
        &problem("a", "Print it.", &tests),
        &format!("--python {python}"),
        &[("runtime_error", "def f(n): return 1 + f(n)\nf(0)")],
    );
    assert!(text(&bench.rows("run/results.jsonl")[0]["error"]).contains("RecursionError"));

    let method = format!(
        "{}\nclass Solution:\n  def f(self, a): return f(a)",
        DEEP[0]
    );
    let identity = function("1", "a: int) -> int", "Return it.", &tests);
    Bench::new().judge(&identity, &flags, &[("accepted", &method)]);
}

#[test]
#[ignore = "needs the interpreters that .ci/run installs"]
fn deep_recursion_through_c_works_under_every_interpreter() {
    for python in interpreters() {
        check_recursion(&python);
        Bench::new()
            .ok(&format!("doctor {ONLY_PYTHON} --python {python}"))
            .says("a depth of 100,000 works");
    }
}

#[test]
#[ignore = "needs the interpreters that .ci/run installs"]
fn an_interpreter_that_cannot_recurse_deeply_gives_faults_and_doctor_says_so() {
    let bench = Bench::new();
    let flags = format!("--python {}", cpython("3.14.0"));
    let deep = format!("{}\nprint(f(int(input())))", DEEP[0]);
    bench.judge(
        &problem("a", "Print it.", &[("100000", "100000")]),
        &flags,
        &[
            ("fault", &deep),
            (
                "runtime_error",
                "sys.setrecursionlimit(999)\ndef f(): f()\nf()",
            ),
        ],
    );
    bench
        .ok(&format!("doctor {ONLY_PYTHON} {flags}"))
        .says("this host lacks deep recursion");
}

#[test]
#[ignore = "needs the interpreters that .ci/run installs"]
fn what_only_a_newer_python_has_is_a_fault_under_an_older_one() {
    let programs = [
        "print(*next(batched(input(), 1)))",
        "from math import sumprod\nprint(input())",
        "print(f\"{\"\".join(input())}\")",
        "def same[T](a: T): return a\nprint(same(input()))",
        "heap = [input()]\nprint(heapq.heappop_max(heap))",
    ];
    for (version, verdict) in [("3.11", "fault"), ("3.14", "accepted")] {
        let mut cases = Vec::from(programs.map(|program| (verdict, program)));
        cases.push(("runtime_error", "math.no_such_function()"));
        cases.push(("runtime_error", "{}['batched']"));
        let flags = format!("--python {}", cpython(version));
        Bench::new().judge(&problem("a", "Print it.", &[("7", "7")]), &flags, &cases);
    }
}

#[test]
fn leetcodes_array_is_in_scope() {
    let programs = [
        "print(*array('i', [7]) * 1)",
        "print(*array.array('q', [7]))",
        "import array\nprint(*array.array('b', [7]))",
        "from array import array\nprint(*array('b', [7]))",
        "array = [7]\nprint(*array)",
    ];
    let cases = programs.map(|program| ("accepted", program));
    Bench::new().judge(&problem("a", "Print it.", &[("7", "7")]), "", &cases);
}

#[test]
#[ignore = "needs the interpreters that .ci/run installs"]
fn leetcodes_sorted_containers_are_in_scope() {
    let programs = [
        "class Solution:\n  def f(self, a): return SortedList(a)[0]",
        "class Solution:\n  def f(self, a): return SortedDict.fromkeys(SortedSet(a)).peekitem(0)[0]",
        "class Solution:\n  def f(self, a): return SortedKeyList(a, key=neg)[-1]",
        "SortedList = min\nclass Solution:\n  def f(self, a): return SortedList(a)",
    ];
    for count in [1, 5] {
        Bench::new().judge(
            &function(
                "1",
                "a: List[int]) -> int",
                "Return the least.",
                &vec![("[3,1,2]", "1"); count],
            ),
            &format!("--python {}", cpython("3.14")),
            &programs.map(|program| ("accepted", program)),
        );
    }
}
