//! Each problem of our own releases has its own time limit. `judge` grades one file under it.

use serde_json::{Value, json};

use crate::common::*;
use crate::hidden_tests::{LARGEST, largest, solved};

const ECHO_CPP: &str =
    "#include <cstdio>\nint main() { int a; scanf(\"%d\", &a); printf(\"%d\", a); }";
const LARGEST_CPP: &str = "#include <bits/stdc++.h>\nint main() { int n, a, best = -999; std::cin >> n; \
                           while (n-- && std::cin >> a) best = std::max(best, a); std::cout << best; }";

fn allowing(mut row: Value, time_limit_ms: u32) -> Value {
    row["metadata"] = json!(json!({ "time_limit_ms": time_limit_ms }).to_string());
    row
}

fn echo(id: &str, time_limit_ms: u32) -> Value {
    allowing(
        problem(id, "Print it.", &[("1", "1"), ("2", "2")]),
        time_limit_ms,
    )
}

/// Makes the home take its host to be this much slower than the standard one.
fn set_host_scale(bench: &Bench, id: &str, scale: f64) {
    bench.write("empty.py", "");
    bench
        .run(&format!("judge {id} empty.py --include-examples-only"))
        .exits(1);
    let [measured] = &files(bench.path("home/cache/speed"))[..] else {
        panic!("the host was not measured");
    };
    std::fs::write(measured, scale.to_string()).unwrap();
}

/// A release whose problems allow 0.3 s and 10 s, with an answer to each in Python and in C++.
fn released() -> Bench {
    let bench = Bench::holding(&[echo("a", 300), echo("b", 10_000)]);
    bench.ok("release create");
    set_host_scale(&bench, "a", 1.0);
    let answers = ["a", "b"].map(|id| {
        json!({ "question_id": id, "code_list": ["print(input())", ECHO_CPP], "language": ["python", "cpp"] })
    });
    bench.write_rows("answers.jsonl", &answers);
    bench
}

#[track_caller]
fn limits_in_run(bench: &Bench, flags: &str, out: &str) -> Value {
    bench.ok(&format!("eval --answers answers.jsonl --out {out} {flags}"));
    let results = bench.rows(&format!("{out}/results.jsonl"));
    results
        .iter()
        .map(|result| result["time_limit_ms"].clone())
        .collect()
}

#[test]
fn a_limit_is_the_sites_for_the_language_and_the_host_unless_it_is_overruled() {
    let bench = released();
    assert_eq!(
        limits_in_run(&bench, "--release v1", "own"),
        json!([6000, 300, 30_000, 10_000])
    );
    assert_eq!(
        bench.json("own/summary.json")["own_time_limits"]["host_scale"],
        1.0
    );
    assert_fits("run-summary", &[bench.json("own/summary.json")]);
    let fixed = limits_in_run(&bench, "--release v1 --time-limit 6 --name fixed", "fixed");
    assert_eq!(fixed, json!([6000, 6000, 6000, 6000]));
    assert_eq!(limits_in_run(&bench, "--release rows.jsonl", "file"), fixed);
    bench
        .ok("score own fixed")
        .says("each problem's time limit");
    bench
        .ok("run verify fixed")
        .says("one time limit for all problems");

    set_host_scale(&bench, "a", 2.0);
    assert_eq!(
        limits_in_run(&bench, "--release v1", "slow"),
        json!([6000, 600, 60_000, 20_000])
    );
    assert!(!bench.ok("run verify own").stderr.contains("default limits"));
}

#[test]
fn parts_from_hosts_of_different_speeds_are_merged() {
    let bench = released();
    limits_in_run(&bench, "--release v1 --shard 1/2", "parts/1");
    set_host_scale(&bench, "a", 2.0);
    limits_in_run(&bench, "--release v1 --shard 2/2", "parts/2");
    bench.ok("merge parts --out whole");
    assert_eq!(bench.rows("whole/results.jsonl").len(), 4);
}

#[test]
fn judge_exits_with_0_only_for_a_file_that_is_accepted_under_the_problems_limit() {
    let bench = released();
    let slow = ECHO_CPP.replace("int a;", "while (clock() < CLOCKS_PER_SEC / 2); int a;");
    bench.write("slow.cc", format!("#include <ctime>\n{slow}"));
    bench
        .run("judge a slow.cc")
        .exits(1)
        .says("time_limit")
        .says("300 ms for each test");
    bench.ok("judge b slow.cc --release v1").says("accepted");
    bench.ok("judge A slow.cc --time-limit 2");

    bench.write("one.txt", b"# \x82\xa0\r\nprint(1)\r\n");
    let outcome = bench
        .run("judge a one.txt --json --all-tests")
        .exits(1)
        .json();
    assert_eq!(
        [&outcome["passed"], &outcome["failing_test"]["index"]],
        [1, 1]
    );
    bench
        .run("judge a one.txt --language cpp")
        .exits(1)
        .says("compile_error");
    bench.write("lacking.py", "import sortedcontainers");
    bench.empty_venv();
    bench
        .run("judge a lacking.py --python venv/bin/python")
        .exits(3)
        .says("fault");
    bench
        .run("judge a none.py")
        .exits(1)
        .says("cannot read none.py");
    bench.run("judge z one.txt").exits(1).says("no problem z");
}

#[test]
fn judge_does_not_pass_a_file_on_examples_alone_unless_asked() {
    let bench = Bench::holding(&[largest("a", "")]);
    bench.write("five.py", "print(5)");
    bench
        .run("judge a five.py")
        .exits(2)
        .says("no hidden tests");
    bench.ok("judge a five.py --include-examples-only");
}

#[test]
fn a_slow_reference_raises_the_limit_and_the_release_names_the_passable_languages() {
    let problems = ["quick", "slow"].map(|id| allowing(largest(id, ""), 500));
    let bench = solved(&problems[..1], &[LARGEST, LARGEST_CPP]);
    bench.write_rows("rows.jsonl", &problems);
    bench.ok("import rows.jsonl");
    let slow = "import time\nn = int(input())\nwhile n == 2500 and time.process_time() < 0.6: pass\nprint(max(map(int, input().split())))";
    bench.write_rows(
        "slow.jsonl",
        &[json!({ "question_id": "slow", "code_list": [slow] })],
    );
    bench.ok("solutions add slow.jsonl");
    set_host_scale(&bench, "slow", 1.0);
    bench.ok("tests build");
    bench.ok("release create");

    let released = bench.rows("home/releases/v1/problems.jsonl.zst");
    assert_fits("release-problem", &released);
    assert_eq!(released[0]["passable_in"], json!(["python", "cpp"]));
    assert_eq!(released[1]["passable_in"], json!(["python"]));
    bench.write("a.cpp", LARGEST_CPP);
    for (id, limit_ms) in [("quick", 500), ("slow", 2000)] {
        let outcome = bench
            .ok(&format!("judge {id} a.cpp --release v1 --json"))
            .json();
        assert_eq!(outcome["time_limit_ms"], limit_ms);
    }
}

#[test]
fn a_verdict_close_to_the_limit_is_confirmed_and_never_cached() {
    let bench = Bench::new();
    let one_test = problem("a", "Print it.", &[("1", "1")]);
    for (seconds, is_close) in [(0.5, false), (0.92, true), (1.02, true), (9.0, false)] {
        let program = format!("import time\nwhile time.process_time() < {seconds}: pass\nprint(1)");
        bench.pose(&one_test, &[program]);
        for run in ["first", "second"] {
            let output = bench.ok(&format!(
                "-v eval --release release.jsonl --answers answers.jsonl --time-limit 1 --out {run}-{seconds}"
            ));
            assert_eq!(
                output.stderr.contains("close to its limit"),
                is_close,
                "{seconds}"
            );
            let result = &bench.rows(&format!("{run}-{seconds}/results.jsonl"))[0];
            assert_eq!(result["verdict"] == "accepted", seconds < 1.0);
        }
    }
}
