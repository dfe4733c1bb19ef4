//! A program's small tests share a process, and it gets the verdicts that it would get with a process for each.

use serde_json::Value;

use crate::common::*;

/// Sets `earlier` to the number of inputs that the process has had before this one.
const COUNT: &str = "earlier = sys.calls = getattr(sys, 'calls', -1) + 1";

fn double() -> Value {
    problem("a", "Double it.", &DOUBLES)
}

/// Its last answer is right only in a process that has had another input. `answer` prints `2 * int(text) + off`.
fn needs_sharing(answer: &str) -> (&'static str, String) {
    let set_off = "def off(text): return int(text) == 6 and not earlier";
    ("accepted", format!("{COUNT}\n{set_off}\n{answer}"))
}

fn check_that_usual_programs_share_a_process(flags: &str) {
    let cases = [
        "a = input()\nprint(2 * int(a) + off(a))",
        "a = sys.stdin.readline()\nprint(2 * int(a) + off(a))\nexit()",
        "a = sys.stdin.buffer.read()\nsys.stdout.write(str(2 * int(a) + off(a)))\nsys.exit(0)",
        "a = stdin.readline()\nprint(2 * int(a) + off(a))",
        "with open(0) as given, open(1, 'w') as out:\n  a = given.read()\n  print(2 * int(a) + off(a), file=out)",
        "import atexit\na = input()\natexit.register(print, 2 * int(a) + off(a))",
        "a = input()\nprint((2 * int(a) + off(a)) * (random.random() == random.Random(0).random()))",
    ]
    .map(needs_sharing);
    let log = expect_verdicts(&double(), flags, &cases);
    assert!(!log.contains("passes in a new one"), "{log}");
}

#[test]
fn usual_programs_share_a_process() {
    check_that_usual_programs_share_a_process("");
}

#[test]
#[ignore = "needs the interpreters of .ci/run, and Landlock"]
fn sharing_works_under_every_interpreter_and_under_landlock() {
    for python in interpreters() {
        check_that_usual_programs_share_a_process(&format!("--python {python}"));
        check_that_shared_state_fails_no_program(&format!("--python {python}"));
    }
    check_that_usual_programs_share_a_process("--sandbox landlock");
}

fn check_that_shared_state_fails_no_program(flags: &str) {
    let cases = [
        format!("{COUNT}\nprint(2 * int(input()) + earlier)"),
        format!("{COUNT}\nassert not earlier\nprint(2 * int(input()))"),
        format!("{COUNT}\nwhile earlier: pass\nprint(2 * int(input()))"),
        format!("import time\n{COUNT}\ntime.sleep(99 * earlier)\nprint(2 * int(input()))"),
        format!("{COUNT}\nkept = b'x' * (earlier * 300 << 20)\nprint(2 * int(input()))"),
        format!("{COUNT}\nprint(2 * int(input()), ' ' * (earlier * 2 << 20))"),
        "print(2 * int(input()))\nsys.stdout.close()".to_owned(),
        "print(2 * int(input()), flush=True)\nos.closerange(0, 256)".to_owned(),
        "print(2 * int(input()), flush=True)\nos._exit(0)".to_owned(),
        "import builtins\nread, builtins.input = input, None\nprint(2 * int(read()))".to_owned(),
        "import threading, time\nthreading.Thread(target=lambda: time.sleep(0.01) or print(2 * int(input()))).start()".to_owned(),
    ]
    .map(|program| ("accepted", program));
    let limits = "--time-limit 2 --memory-limit 250 --output-limit 1";
    expect_verdicts(&double(), &format!("{limits} {flags}"), &cases);
}

#[test]
fn shared_state_fails_no_program() {
    check_that_shared_state_fails_no_program("");
}

#[test]
fn limits_hold_for_each_test() {
    let in_fifth =
        |work: &str| format!("import time\na = int(input())\nif a == 5:\n  {work}\nprint(2 * a)");
    // Each input does the part of the work that earlier ones have left, so only a process of its own shows the whole.
    let saves_work = "import time\na = int(input())\nwhile time.process_time() < 0.05 * a + 0.8 * (a == 6): pass\nprint(2 * a)";
    let cases = [
        ("time_limit", in_fifth("while True: pass")),
        ("time_limit", in_fifth("time.sleep(2)")),
        ("time_limit", saves_work.to_owned()),
        ("memory_limit", in_fifth("len(b'x' * (220 << 20))")),
        ("output_limit", in_fifth("print(' ' * (2 << 20))")),
        ("runtime_error", in_fifth("print(10); sys.exit(3)")),
        ("wrong_answer", in_fifth("a = 0")),
        (
            "accepted",
            in_fifth("while time.process_time() < 0.5: pass"),
        ),
    ];
    expect_verdicts(
        &double(),
        "--time-limit 0.9 --memory-limit 200 --output-limit 1",
        &cases,
    );
}

#[test]
fn nothing_passes_between_programs() {
    let leaves = "sys.left = True\nprint(2 * int(input()))".to_owned();
    let needs_it = "a = int(input())\nprint(2 * a * (a == 1 or hasattr(sys, 'left')))".to_owned();
    expect_verdicts(
        &double(),
        "",
        &[("accepted", leaves), ("wrong_answer", needs_it)],
    );
}

#[test]
fn a_large_test_or_a_running_thread_ends_the_sharing() {
    let padded = format!("3{}", " ".repeat(20_000));
    let with_large = problem("a", "Double it.", &[DOUBLES[0], DOUBLES[1], (&padded, "6")]);
    let right_if_shared = |top: &str| {
        let program =
            format!("{COUNT}\n{top}\na = int(input())\nprint(2 * a * (a < 3 or earlier > 0))");
        [("wrong_answer", program)]
    };
    expect_verdicts(&with_large, "", &right_if_shared(""));
    let leaves_thread = "import threading, time\nthreading.Thread(target=time.sleep, args=(9,), daemon=True).start()";
    expect_verdicts(&double(), "", &right_if_shared(leaves_thread));
}

#[test]
fn with_all_tests_each_failure_is_the_programs_own() {
    let bench = Bench::new();
    let fails_even = format!("{COUNT}\na = int(input())\nprint(2 * a * (a % 2) + earlier)");
    bench.pose(&double(), &[fails_even]);
    bench.ok("eval --release release.jsonl --answers answers.jsonl --out run --all-tests");
    let result = &bench.rows("run/results.jsonl")[0];
    assert_eq!(result["passed"], 3);
    assert_eq!(result["failing_test"]["output"], "0\n");
}

#[test]
fn a_cpp_program_is_loaded_once_and_its_tests_share_no_state() {
    let program = |top: &str, value: &str| {
        format!(
            "#include <cstdio>\n#include <unistd.h>\nint read_one() {{ int a = 0; scanf(\"%d\", &a); return a; }}\n\
             {top}\nint main() {{ printf(\"%d\", {value}); }}"
        )
    };
    let cases = [
        program(
            "int loader = getpid(), calls;",
            "2 * read_one() * (getpid() != loader) + calls++",
        ),
        program("int early = read_one();", "2 * early"),
        program(
            "char text[9]; int length = fread(text, 1, 9, stdin);",
            "[] { volatile int at = 0; while (text[at] < '0'); return 2 * (text[0] - '0'); }()",
        ),
        program(
            "char text[9]; int length = pread(0, text, 9, 0);",
            "[] { volatile int at = 0; while (text[at] < '0'); return 2 * (text[0] - '0'); }()",
        ),
        program(
            "int printed = printf(\" \") + fflush(stdout);",
            "2 * read_one()",
        ),
    ]
    .map(|program| ("accepted", program));
    expect_verdicts(&double(), "--language cpp --time-limit 1", &cases);
}
