//! A program or a compiler that the host kills, stops or delays is not scored for it.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::common::*;

fn echo() -> Value {
    problem("a", "Print it.", &[("7", "7")])
}

fn start(bench: &Bench, program: &str, flags: &str) -> Child {
    bench.pose(&echo(), &[program]);
    let mut command = bench.command(&format!(
        "eval --release release.jsonl --answers answers.jsonl --out run --jobs 1 {flags}"
    ));
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn send(signal: &str, pid: &str) {
    Command::new("sh")
        .args(["-c", "kill -s $0 $1", signal, pid])
        .status()
        .unwrap();
}

fn verdict_of(mut judge: Child, bench: &Bench) -> Value {
    judge.wait().unwrap();
    bench.rows("run/results.jsonl")[0]["verdict"].clone()
}

const ONE_SECOND: &str =
    "import time\nwhile time.process_time() < 1: sum(range(9999))\nprint(input())";

#[test]
fn a_program_that_the_host_ends_is_run_again() {
    for signal in ["KILL", "TERM", "HUP"] {
        let bench = Bench::new();
        let judge = start(&bench, ONE_SECOND, "");
        send(signal, &wait_for(|| busy_in_jails(&judge, 1).pop()));
        assert_eq!(verdict_of(judge, &bench), "accepted", "{signal}");
    }
}

#[test]
fn time_for_which_the_host_stops_a_program_does_not_count() {
    let bench = Bench::new();
    let judge = start(&bench, ONE_SECOND, "--wall-limit 0.3");
    let program = wait_for(|| busy_in_jails(&judge, 1).pop());
    send("STOP", &program);
    std::thread::sleep(Duration::from_secs(2));
    send("CONT", &program);
    assert_eq!(verdict_of(judge, &bench), "accepted");
}

/// It is endless if it starts while the file `mark/slow` is among the environment's packages.
const SLOW_WHILE_MARKED: &str =
    "if any(os.path.exists(f'{folder}/mark/slow') for folder in sys.path):\n  while True: pass\n";

#[test]
fn a_time_out_on_a_stalled_host_gets_a_second_try() {
    let bench = Bench::new();
    let mark = format!("{}/mark/slow", bench.empty_venv());
    bench.write(&mark, "");
    let program = format!("{SLOW_WHILE_MARKED}print(input())");
    let judge = start(&bench, &program, "--python venv/bin/python --time-limit 1");
    let program = wait_for(|| busy_in_jails(&judge, 1).pop());
    send("STOP", &program);
    std::fs::remove_file(bench.path(&mark)).unwrap();
    std::thread::sleep(Duration::from_secs(2));
    send("CONT", &program);
    assert_eq!(verdict_of(judge, &bench), "accepted");
}

#[test]
fn no_time_out_comes_from_the_cache() {
    let bench = Bench::new();
    // The cache's key covers the names of the packages, and the files of those that a program names.
    let mark = format!("{}/mark/slow", bench.empty_venv());
    let alone = format!("{SLOW_WHILE_MARKED}print(input())").replace("mark", "m\\x61rk");
    let after_a_failure = format!("if input() == '7': exit()\ninput = lambda: 8\n{alone}");
    let two_tests = problem("a", "Print it.", &[("7", "7"), ("8", "8")]);
    let passed = |verdict| {
        let cases = [
            (verdict, alone.as_str()),
            ("wrong_answer", &after_a_failure),
        ];
        bench.judge(
            &two_tests,
            "--python venv/bin/python --all-tests --time-limit 0.3",
            &cases,
        );
        bench.rows("run/results.jsonl")[1]["passed"].clone()
    };
    bench.write(&mark, "");
    assert_eq!(passed("time_limit"), 0);
    std::fs::remove_file(bench.path(&mark)).unwrap();
    assert_eq!(passed("accepted"), 1);
}

#[test]
fn a_compiler_that_the_host_keeps_killing_is_a_fault_that_is_not_cached() {
    let bench = Bench::new();
    bench.judge(
        &echo(),
        "--language cpp",
        &[("wrong_answer", "int main() {}")],
    );
    let slow_to_compile = "#include <cstdio>\n\
        constexpr int f(int n) { int sum = 0; for (int i = 0; i < 150000; i++) sum += i % n; return sum; }\n\
        template <int n> constexpr int g = f(n) % 2 + g<n - 1>;\ntemplate <> constexpr int g<0> = 0;\n\
        int main() { putchar(getchar()); return g<20> < 0; }";
    for (signal, kills_driver) in [("KILL", false), ("TERM", false), ("KILL", true)] {
        let mut judge = start(&bench, slow_to_compile, "--language cpp");
        wait_for(|| {
            // Below a server come its child, the compiler's driver, and the compiler proper.
            for compiler in busy_in_jails(&judge, 3) {
                let driver = process_stat(&compiler).map(|stat| stat[1].clone());
                send(signal, &driver.filter(|_| kills_driver).unwrap_or(compiler));
            }
            judge.try_wait().unwrap()
        });
        assert_eq!(verdict_of(judge, &bench), "fault");
    }
    bench.judge(&echo(), "--language cpp", &[("accepted", slow_to_compile)]);
}
