//! Checker programs: what their exit statuses and their crashes mean.

use serde_json::{Value, json};

use crate::common::*;

const READ: &str = "import sys\nn, answer = (open(name).read() for name in sys.argv[1:3])\n";
const CHECK: &str = "sys.exit(sum(map(int, answer.split())) != int(n))";
const PROGRAMS: [&str; 3] = ["print(1, 9)", "print(1, 8)", "print('no idea')"];

fn bench_with(checker: &str) -> Bench {
    let bench = Bench::new();
    bench.write(
        "home/sources/errata.toml",
        "[split]\nreason = 'Several answers.'\nchecker = { kind = 'program', file = 'split.py' }",
    );
    bench.write("home/sources/split.py", format!("{READ}{checker}"));
    bench
}

/// Grades `PROGRAMS` under a checker, and gives the summary.
fn grade(checker: &str, status: i32) -> Value {
    let bench = bench_with(checker);
    bench.pose(
        &problem(
            "split",
            "Print two numbers with this sum.",
            &[("10", "5 5")],
        ),
        &PROGRAMS,
    );
    let command = "eval --release release.jsonl --answers answers.jsonl --out run";
    let output = bench.run(command).exits(status);
    let summary = bench.json("run/summary.json");
    assert_eq!(
        output.stdout.contains("made a checker crash"),
        summary["checker_crashes"] != 0
    );
    summary
}

#[test]
fn an_answer_that_crashes_a_working_checker_is_wrong_however_it_crashes() {
    for checker in [
        CHECK.to_owned(),
        format!("sys.tracebacklimit = 0\n{CHECK}"),
        format!("sys.stderr = None\n{CHECK}"),
        format!("if 'idea' in answer: raise ValueError('x' * 100000)\n{CHECK}"),
        format!("if 'idea' in answer: __import__('os').abort()\n{CHECK}"),
        format!("import threading\nthreading.Thread(target=lambda: {CHECK}).start()"),
    ] {
        let summary = grade(&checker, 0);
        assert_eq!(
            json!([summary["verdicts"], summary["checker_crashes"]]),
            json!([{ "accepted": 1, "wrong_answer": 2 }, 1]),
            "{checker}"
        );
    }
}

#[test]
fn a_rejection_that_prints_a_traceback_is_no_crash() {
    let checker = format!(
        "import traceback\ntry: {CHECK}\nexcept ValueError: traceback.print_exc(); sys.exit(1)"
    );
    let summary = grade(&checker, 0);
    assert_eq!(
        json!([
            summary["verdicts"]["wrong_answer"],
            summary["checker_crashes"]
        ]),
        json!([2, 0])
    );
}

#[test]
fn a_checker_that_fails_on_the_expected_output_or_blames_the_test_gives_faults() {
    for checker in ["raise ValueError('x' * 100000)", "sys.exit(3)"] {
        assert_eq!(grade(checker, 1)["verdicts"], json!({ "fault": 3 }));
    }
}

#[test]
fn each_of_testlibs_rejections_is_no_crash() {
    for status in [1, 2, 4, 8] {
        let summary = grade(&format!("sys.exit({status} * ('9' not in answer))"), 0);
        assert_eq!(
            json!([summary["verdicts"], summary["checker_crashes"]]),
            json!([{ "accepted": 1, "wrong_answer": 2 }, 0])
        );
    }
}

#[test]
fn repeating_an_expected_output_that_the_checker_rejects_is_a_fault() {
    let bench = bench_with(CHECK);
    bench.judge(
        &problem("split", "Print two numbers with this sum.", &[("5", "2 2")]),
        "",
        &[("fault", "print(2, 2)"), ("accepted", "print(2, 3)")],
    );
    assert!(read(bench.path("run/results.jsonl")).contains("rejects the expected output"));
}
