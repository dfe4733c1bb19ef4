//! `tests/fixtures/format-1` was written by the first version. Every later one must open it, whole. Never rewrite it.

use serde_json::json;

use crate::common::*;

fn bench() -> Bench {
    Bench::with_home("tests/fixtures/format-1")
}

#[test]
fn the_store_still_holds_its_release() {
    let bench = bench();
    bench.ok("release create");
    bench.ok("release diff v1 latest").says(
        "0 added, 0 withdrawn, 0 corrected; derived items: 0 added, 0 withdrawn, 0 corrected",
    );
    bench.ok("show 99001_C").says("solutions  1");
    bench.ok("collect --reparse");
}

#[test]
fn the_release_is_whole_and_grades() {
    let bench = bench();
    bench.ok("release verify v1");
    bench.ok("run export home/runs/generation --out answers.json");
    bench
        .ok("eval --release v1 --answers answers.json")
        .says("0 of the verdicts differ");
    for scenario in ["execution", "output-prediction"] {
        bench.ok(&format!(
            "release export v1 --scenario {scenario} --format livecodebench --out out.jsonl"
        ));
    }
}

#[test]
fn the_run_scores_and_resumes_with_no_request() {
    let bench = bench();
    let score = &bench.ok("score home/runs --json").json()[0];
    assert_eq!(
        json!([score["problems"], score["pass_at_1"], score["cutoff"]]),
        json!([3, 50.0, "2024-01-01"])
    );
    let command = "eval --release v1 --model local/fixture --base-url http://127.0.0.1:0 --n 2 --prompt home/prompt.jinja";
    bench
        .ok(&format!("{command} --out home/runs/generation"))
        .says("pass@1 50.0 over 3 problems");
}

#[test]
fn the_built_in_prompts_keep_the_digests_that_runs_recorded() {
    let bench = bench();
    let command =
        "eval --release v1 --model local/m --base-url http://127.0.0.1:0 --dry-run --out run";
    let mut identity = bench.json("home/runs/generation/run.json");
    identity["model"] = json!("local/m");
    identity["asking"]["prompt"] =
        json!("8b4886f77ea30b5bfd4a16b3bd35a9d623922849d69a9eb08429300eb6dfd183");
    identity["asking"]["sampling"]["model"] = json!("local/m");
    bench.write("run/run.json", identity.to_string());
    bench.ok(&format!("{command} --n 2"));
}

#[test]
fn its_pages_are_parsed_again_once_after_the_upgrade() {
    let bench = bench();
    bench
        .ok("release create")
        .says("run `collect --reparse` first");
    let message = "parsed the kept pages again after an upgrade";
    bench.ok("collect --reparse").says(message);
    assert!(!bench.ok("collect --reparse").stderr.contains(message));
    assert!(!bench.ok("release create").stderr.contains("--reparse"));
}
