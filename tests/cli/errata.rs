//! From a failing test in a run, through `show` and an erratum, to the next release.

use serde_json::json;

use crate::common::*;

fn released() -> Bench {
    let tests = [("1", "1"), ("2", "2"), ("3", "wrong"), ("4", "4")];
    let bench = Bench::holding(&[problem("a", "Print N.", &tests)]);
    bench.ok("release create");
    bench
}

fn digest_of_test(bench: &Bench, index: usize) -> String {
    let shown = bench.ok("show a --tests --release v1 --json").json();
    assert_eq!(shown["test_cases"][index]["index"], index);
    text(&shown["test_cases"][index]["digest"])[..12].to_owned()
}

#[test]
fn show_numbers_tests_as_results_do_in_the_store_and_in_a_release() {
    let bench = released();
    let answer = json!({ "question_id": "a", "code_list": ["print(input())"] });
    bench.write_rows("answers.jsonl", &[answer]);
    bench.ok("eval --release v1 --answers answers.jsonl --out run");
    assert_eq!(
        bench.rows("run/results.jsonl")[0]["failing_test"]["index"],
        2
    );
    let line = format!(
        "{}  imported  \"3\"    \"wrong\"      2",
        digest_of_test(&bench, 2)
    );
    for place in ["", "--release v1", "--release rows.jsonl"] {
        bench.ok(&format!("show A --tests {place}")).says(&line);
    }

    bench.write(
        "home/sources/errata.toml",
        "[a]\nreason = 'r'\nwithdraw_tests = ['imported']",
    );
    assert!(!bench.ok("show a --tests").stdout.contains(&line));
    std::fs::remove_file(bench.path("home/contestbench.db")).unwrap();
    bench.ok("show a --tests --release latest").says(&line);
    bench
        .run("show b --release v1")
        .exits(1)
        .says("v1 has no problem b");
}

#[test]
fn a_diff_names_each_withdrawn_test_with_its_own_reason() {
    let bench = released();
    let [second, third] = [1, 2].map(|index| digest_of_test(&bench, index));
    let withdraw = |entries: &str| {
        let erratum = format!("[a]\nreason = 'Its output is wrong.'\nwithdraw_tests = [{entries}]");
        bench.write("home/sources/errata.toml", erratum);
        bench.ok("release create");
    };
    withdraw(&format!("'{third}'"));
    bench.ok("release diff v1 v2").says(&format!(
        "withdrew 1 imported test ({third}): Its output is wrong."
    ));

    withdraw(&format!(
        "'{third}', {{ test = '{second}', reason = 'N is even.' }}"
    ));
    bench.ok("release export v3 --format archive --out v3.tar.zst");
    for later in ["v3", "v3.tar.zst"] {
        let diff = bench.ok(&format!("release diff v2 {later} --json")).json();
        let why = text(&diff["corrected"][0]["why"]);
        assert!(why.ends_with(&format!("({second}): N is even.")), "{why}");
        assert!(!why.contains(&third) && !why.contains("replaced"), "{why}");
    }
    bench.ok("release verify v3");
    assert_fits(
        "release-withdrawn-test",
        &bench.rows("home/releases/v3/withdrawn_tests.jsonl.zst"),
    );
}

#[test]
fn an_erratum_that_matches_nothing_stops_the_release() {
    let bench = released();
    for (erratum, cause) in [
        ("[b]\nwithdraw = true", "[b] names no problem of the store"),
        ("[a]\nwithdraw_tests = ['00000000']", "withdraws 00000000"),
        ("[a]\nwithdraw_tests = ['official']", "withdraws official"),
        (
            "[a]\nwithdraw_tests = [{ test = 'imported' }]",
            "each of withdraw_tests must be",
        ),
    ] {
        bench.write(
            "home/sources/errata.toml",
            format!("{erratum}\nreason = 'r'"),
        );
        bench
            .run("release create")
            .exits(1)
            .says("errata.toml")
            .says(cause);
        assert!(!bench.path("home/releases/v2").exists());
    }
}

#[test]
fn a_built_in_withdrawal_need_not_match_when_the_operator_adds_to_its_erratum() {
    let bench = Bench::holding(&[problem("arc189_a", "Print N.", &[("1", "1")])]);
    let erratum = "[arc189_a]\nchecker = { kind = 'case_insensitive' }";
    bench.write("home/sources/errata.toml", erratum);
    bench.ok("release create");
}

#[test]
fn grading_a_file_directly_names_its_problems_with_several_answers() {
    let tests = [("1", "1"), ("2", "2")];
    let several = "Print N. If there are multiple answers, print any of them.";
    let problems = [
        problem("one", "Print N.", &tests),
        problem("many", several, &tests),
    ];
    let bench = Bench::new();
    bench.write_rows("file.jsonl", &problems);
    let answers =
        ["one", "many"].map(|id| json!({ "question_id": id, "code_list": ["print(input())"] }));
    bench.write_rows("answers.jsonl", &answers);
    bench
        .ok("eval --release file.jsonl --answers answers.jsonl")
        .says("1 problem of file.jsonl may have several right answers")
        .says("can fail: many.")
        .says("over 2 problems");
}
