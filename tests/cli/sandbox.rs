//! The choice of a sandbox, and what becomes of its processes. `guards.rs` tries what a program may not do.

use crate::common::*;

#[test]
fn a_program_cannot_reach_its_server_or_take_uncounted_memory() {
    let attempts = [
        "os.kill(os.getppid(), 0)",
        "os.execv('/bin/true', ['true'])",
        "os.memfd_create('a')",
        "os.getpid()",
    ];
    let programs = attempts.map(|code| {
        format!("import os\ntry:\n  {code}\n  print('done')\nexcept OSError:\n  print('blocked')")
    });
    let verdicts = ["accepted", "accepted", "accepted", "wrong_answer"];
    let cases = Vec::from_iter(
        verdicts
            .into_iter()
            .zip(programs.iter().map(String::as_str)),
    );
    Bench::new().judge(
        &problem("a", "Print blocked.", &[("1", "blocked")]),
        "",
        &cases,
    );
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_host_without_namespaces_falls_back_and_records_it() {
    let bench = Bench::new();
    bench.pose(
        &problem("a", "Print it.", &[("1", "1")]),
        &["print(input())"],
    );
    // The limit belongs to the new user namespace alone.
    let script = "echo 0 > /proc/sys/user/max_user_namespaces && exec \"$0\" eval --release release.jsonl --answers answers.jsonl --json";
    let summary =
        Output::of(
            bench
                .program("unshare")
                .args(["--map-root-user", "sh", "-c", script, BINARY]),
        )
        .exits(0)
        .json();
    assert_eq!(
        (&summary["sandbox"], &summary["pass_at_1"]),
        (&"landlock".into(), &100.0.into())
    );
}

#[test]
fn no_program_outlives_a_killed_judge() {
    check_that_it_dies_with_the_judge(
        &problem("a", "Print it.", &[("1", "1")]),
        "",
        "while True: pass",
    );
    // With this many tests, the program runs in a copy of its loader.
    let endless = "class Solution:\n  def f(self, a):\n    while True: pass";
    check_that_it_dies_with_the_judge(
        &function("1", "a: int) -> int", "Return it.", &[("1", "1"); 6]),
        "",
        endless,
    );
}

/// The program must be endless. It is the child of a server that has used some CPU time, where a compiler is a grandchild.
pub fn check_that_it_dies_with_the_judge(problem: &serde_json::Value, flags: &str, program: &str) {
    let bench = Bench::new();
    bench.pose(problem, &[program]);
    let mut judge = bench
        .command(&format!(
            "eval --release release.jsonl --answers answers.jsonl --jobs 1 --time-limit 600 {flags}"
        ))
        .spawn()
        .unwrap();
    let program = wait_for(|| busy_in_jails(&judge, 1).pop());
    judge.kill().unwrap();
    judge.wait().unwrap();
    wait_for(|| {
        process_stat(&program)
            .is_none_or(|stat| stat[0] == "Z")
            .then_some(())
    });
}

#[test]
fn a_jail_that_is_taken_down_adds_nothing_to_its_programs_error() {
    let programs =
        Vec::from_iter((0..20).map(|number| format!("open('left', 'w')\nexit('mine {number}')")));
    let cases = Vec::from_iter(
        programs
            .iter()
            .map(|program| ("runtime_error", program.as_str())),
    );
    let bench = Bench::new();
    bench.judge(&problem("a", "Print it.", &[("1", "1")]), "", &cases);
    for (number, result) in bench.rows("run/results.jsonl").iter().enumerate() {
        assert_eq!(result["error"], format!("mine {number}"));
    }
}
