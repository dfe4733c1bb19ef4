//! A program that is loaded once for all its tests gets the verdicts that it would get if it were loaded for each.

use serde_json::Value;

use crate::common::*;

fn double() -> Value {
    function("1", "a: int) -> int", "Double it.", &DOUBLES)
}

/// A program with `top` outside its class, and `body` as its method.
fn program(top: &str, body: &str) -> String {
    format!(
        "import os, signal, threading, time\n{top}\nclass Solution:\n  def f(self, a):\n    {body}\n"
    )
}

/// Grades the programs with one worker, and says how many of them had to be loaded for each test.
#[track_caller]
fn judge(problem: &Value, flags: &str, cases: &[(&str, String)]) -> usize {
    expect_verdicts(problem, flags, cases)
        .matches("is loaded anew for each test")
        .count()
}

/// It is right only in a process other than the one that loaded it.
fn needs_a_copy() -> (&'static str, String) {
    (
        "accepted",
        program(
            "loader = os.getpid()",
            "return 2 * a * (os.getpid() != loader)",
        ),
    )
}

fn check_that_tests_share_no_state(flags: &str) {
    let count = "def count(*_): calls.append(1)\ncalls = []";
    let unchanged = "return 2 * a + len(calls)";
    let cases = [
        needs_a_copy(),
        (
            "accepted",
            program(
                "given = sys.stdin.read()",
                "return 2 * a + len(given + sys.stdin.read())",
            ),
        ),
        (
            "accepted",
            program("seen = []", "seen.append(a); return 2 * sum(seen)"),
        ),
        (
            "accepted",
            program(
                "first = random.Random(0).random()",
                "return 2 * a * (random.random() == first)",
            ),
        ),
        (
            "accepted",
            program(
                &format!("{count}\nos.register_at_fork(before=count, after_in_parent=count)"),
                unchanged,
            ),
        ),
        (
            "accepted",
            program(
                &format!("{count}\nos.fork = os.read = os.wait4 = count"),
                unchanged,
            ),
        ),
        (
            "accepted",
            program(
                "if __name__ == '__main__': print('a demonstration'); 1 / 0",
                "return 2 * a",
            ),
        ),
    ];
    assert_eq!(judge(&double(), flags, &cases), 0);
}

#[test]
fn a_function_is_loaded_once_and_its_tests_share_no_state() {
    check_that_tests_share_no_state("");
}

#[test]
#[ignore = "needs pypy3 and Landlock"]
fn loading_once_works_under_pypy_and_under_landlock() {
    check_that_tests_share_no_state("--python pypy3");
    check_that_large_arguments_arrive_as_json_gives_them("--python pypy3");
    check_that_tests_share_no_state("--sandbox landlock");
}

#[test]
fn a_program_whose_copies_would_differ_is_loaded_for_each_test() {
    let cases = [
        program("out, into = os.pipe()\nos.write(into, b'2')", "os.write(into, b'9'); return int(os.read(out, 9)) // 10 * a"),
        program(
            "import queue\nasked, told = queue.Queue(), queue.Queue()\nthreading.Thread(target=lambda: told.put(2 * asked.get()), daemon=True).start()",
            "asked.put(a); return told.get()",
        ),
        program("signal.alarm(100)", "return 2 * a * (signal.alarm(0) > 0)"),
        program("table = b'x' * (120 << 20)", "return 2 * a"),
    ]
    .map(|program| ("accepted", program));
    assert_eq!(judge(&double(), "--memory-limit 200", &cases), cases.len());
}

#[test]
fn a_program_never_fails_only_because_it_was_loaded_earlier() {
    let same_process = program(
        "loader = os.getpid()",
        "return 2 * a * (os.getpid() == loader)",
    );
    let leaves_a_file = program(
        "found = os.path.exists('left')\ntry: open('left', 'w').close()\nexcept OSError: pass",
        "return 2 * a + found",
    );
    judge(
        &double(),
        "",
        &[
            ("accepted", same_process),
            ("accepted", leaves_a_file),
            needs_a_copy(),
        ],
    );
}

#[test]
fn loading_counts_towards_the_limits_of_each_test() {
    let work = |seconds| {
        format!("start = time.process_time()\nwhile time.process_time() < start + {seconds}: pass")
    };
    let work_in_last_test = |seconds| {
        format!(
            "if a == 6: exec({:?}, {{'time': time}})\n    return 2 * a",
            work(seconds)
        )
    };
    let cases = [
        ("accepted", program(&work(0.3), &work_in_last_test(0.3))),
        ("time_limit", program(&work(0.6), &work_in_last_test(0.6))),
        (
            "time_limit",
            program("time.sleep(0.7)", "time.sleep(0.7); return 2 * a"),
        ),
        ("time_limit", program("while True: pass", "return 2 * a")),
        ("time_limit", program("", "while True: pass")),
        (
            "memory_limit",
            program(
                "table = b'x' * (70 << 20)",
                "more = b'y' * (140 << 20); return 2 * a",
            ),
        ),
        (
            "memory_limit",
            program("len(b'x' * (250 << 20))", "return 2 * a"),
        ),
        ("compile_error", "class Solution(".to_owned()),
        ("runtime_error", program("1 / 0", "return 2 * a")),
        needs_a_copy(),
    ];
    judge(&double(), "--time-limit 1 --memory-limit 200", &cases);
}

#[test]
fn neither_a_loader_nor_a_copy_can_start_a_process_or_reach_the_judge() {
    let attempts = "def escapes():
  for attempt in (lambda: os.fork() or os._exit(0), lambda: os.write(9, b'copy 0 0 0'), lambda: os.kill(os.getppid(), 0)):
    try: attempt(); return 1
    except OSError: pass
  return 0
loader = os.getpid()
escaped = escapes()";
    let body = "return 2 * a * (os.getpid() != loader) + escaped + escapes()";
    assert_eq!(
        judge(&double(), "", &[("accepted", program(attempts, body))]),
        0
    );
}

/// A copy can make the very call that made it. That only says that it has answered, which it has not.
#[test]
fn a_copy_cannot_make_a_copy() {
    let server = "server = sys._getframe(1).f_globals";
    let body = "if a == 1: return 2\n    next(server['copies'])\n    return 2 * a";
    judge(
        &double(),
        "--time-limit 0.5",
        &[("runtime_error", program(server, body)), needs_a_copy()],
    );
}

#[test]
fn a_heavy_package_is_imported_before_a_script_starts() {
    let script = "was_there = 'dataclasses' in sys.modules\ndef main():\n  import os, dataclasses as d\n  print(2 * int(input()) * was_there)\nmain()";
    let lacks_its_package =
        "try:\n  import numpy.none\nexcept ImportError:\n  print(2 * int(input()))";
    let cases = [
        ("accepted", script.to_owned()),
        ("accepted", lacks_its_package.to_owned()),
    ];
    assert_eq!(judge(&problem("a", "Double it.", &DOUBLES), "", &cases), 1);
}

fn check_that_large_arguments_arrive_as_json_gives_them(flags: &str) {
    let padding = format!("\"{}\"", "x".repeat(2000));
    let values = [
        "[0, -1, 2147483647, 2147483648, -2147483648, -2147483649, 35184372088832, -9223372036854775808, 18446744073709551615]",
        r#"[[], [[true, false, null]], "", "é\u00e9\ud83d\ude00\n\u0000"]"#,
        "[18446744073709551616, -0]",
        "[1.0, 2.5e3]",
        r#"{"a": [1]}"#,
        r#""\ud800""#,
    ];
    let inputs =
        values.map(|value| format!("{value}\r\n\n{}\n{padding}\n", serde_json::json!(value)));
    let tests = inputs.each_ref().map(|input| (input.as_str(), "true"));
    let compare = "class Solution:\n  def f(self, a, text, padding): return ascii(a) == ascii(json.loads(text)) and len(padding) == 2000";
    for tests in [&tests[..], &tests[..2]] {
        let problem = function(
            "1",
            "a: list, text: str, padding: str) -> bool",
            "Compare them.",
            tests,
        );
        assert_eq!(
            judge(&problem, flags, &[("accepted", compare.to_owned())]),
            0
        );
    }
}

#[test]
fn large_arguments_arrive_as_json_gives_them() {
    check_that_large_arguments_arrive_as_json_gives_them("");
}
