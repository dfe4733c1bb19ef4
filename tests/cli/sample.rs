//! The whole pipeline on the built-in sample.

use serde_json::json;

use crate::common::*;

#[test]
fn the_printed_next_command_grades_the_example_answers() {
    let bench = Bench::new();
    let run =
        |arguments| Output::of(bench.command(arguments).env_remove("CONTESTBENCH_HOME")).exits(0);
    let refreshed = run("refresh --sample").says("released v1: 8 problems");
    let next = refreshed
        .stdout
        .lines()
        .last()
        .unwrap()
        .trim()
        .strip_prefix("contestbench ")
        .unwrap();
    assert!(next.contains("--home datasets/sample-home"));
    run(next).says("pass@1 50.0 over 8 problems");
    run("refresh --sample").says("nothing has changed since v1");
}

#[test]
fn every_file_fits_its_schema() {
    let bench = Bench::with_sample();
    bench.ok("eval --release v1 --answers home/example-answers.jsonl --out run");
    for (schema, file) in [
        ("release-manifest", "home/releases/v1/manifest.json"),
        ("release-problem", "home/releases/v1/problems.jsonl.zst"),
        ("release-left-out", "home/releases/v1/left_out.jsonl.zst"),
        ("release-question", "home/releases/v1/questions.jsonl.zst"),
        ("run", "run/run.json"),
        ("run-item", "run/items.jsonl"),
        ("run-result", "run/results.jsonl"),
        ("run-summary", "run/summary.json"),
    ] {
        assert_fits(schema, &bench.rows(file));
    }
    assert_fits(
        "release-test",
        &files(bench.path("home/releases/v1/tests"))
            .iter()
            .flat_map(rows)
            .collect::<Vec<_>>(),
    );
    bench.write(
        "page.html",
        read(in_repository(
            "datasets/sample/pages/atcoder-abc9001_a.html",
        )),
    );
    assert_fits(
        "parse",
        &[bench.ok("parse page.html --platform atcoder --json").json()],
    );
}

#[test]
fn status_and_show_explain_the_store() {
    let bench = Bench::with_sample();
    bench.ok("status").says("1 interactive: abc9001_c");
    let shown = bench.ok("show 99001_c --json").json();
    assert_eq!(
        (&shown["id"], &shown["difficulty"], &shown["provisional"]),
        (&json!("99001_C"), &json!("medium"), &json!(true))
    );
    bench
        .ok("show 900002 --tests")
        .says("10^5")
        .says("unordered")
        .says("official");
    bench
        .run("show nothing")
        .exits(1)
        .says("no problem nothing");
}

#[test]
fn sample_and_real_problems_never_mix() {
    let (sample, real) = (Bench::with_sample(), Bench::new());
    for bench in [&sample, &real] {
        bench.write_rows("rows.jsonl", &[problem("a", "Print it.", &[("1", "1")])]);
    }
    sample
        .run("import rows.jsonl")
        .exits(1)
        .says("holds sample problems");
    real.ok("import rows.jsonl");
    real.run("refresh --sample")
        .exits(1)
        .says("holds real problems");
}

#[test]
fn a_flag_that_cannot_apply_is_refused() {
    let bench = Bench::new();
    for arguments in [
        "refresh --sample --since 2025-01-01",
        "collect --difficulty easy",
        "collect --reparse --rate 5",
        "collect --since 2025-02-01 --until 2025-01-01",
        "collect --platform codeforces --contest abc321",
        "eval --release v1 --answers a --cot",
        "eval --release v1 --answers a --temperature 1",
        "eval --release v1 --model openai/a --scenario repair",
        "eval --release v1 --model a",
        "eval --release v1 --answers a --shard 3/2",
        "eval --release v1 --answers a --shard 1/2 --sbatch=--mem=1G",
        "tests build --out part",
        "tests build --out part --problem a",
        "tests build --shard 1/2 --retries 1",
        "status --since 01/02/2025",
    ] {
        bench.run(arguments).exits(2);
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Bench::new()
            .ok(&format!("completions {shell}"))
            .says("contamination")
            .says("include-examples-only");
    }
}

#[test]
fn the_library_reads_what_the_command_wrote() {
    use contestbench::{Release, Window};
    let bench = Bench::with_sample();
    bench.ok("eval --release v1 --answers home/example-answers.jsonl");
    let release = Release::open(bench.path("home"), "latest").unwrap();
    assert_eq!(release.digest(), bench.digest("v1"));
    let march = Window::new(Some("2025-03-08"), Some("2025-03-08")).unwrap();
    assert_eq!(
        release
            .problems(&march)
            .iter()
            .map(|problem| &problem.id)
            .collect::<Vec<_>>(),
        ["abc9001_a", "abc9001_b"]
    );
    let tests = release.tests("ABC9001_B").unwrap();
    assert_eq!(
        (&*tests[0].origin, &*tests.last().unwrap().origin),
        ("example", "generated")
    );
    let scores = contestbench::score(&[bench.path("home/runs")], &Window::default()).unwrap();
    assert_eq!((scores[0].problems, scores[0].pass_at_1), (8, Some(50.0)));
    assert!(
        release
            .tests("none")
            .unwrap_err()
            .to_string()
            .contains("no problem none")
    );
}
