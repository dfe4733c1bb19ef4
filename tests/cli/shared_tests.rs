//! Hidden tests, against real statements, editorials and official tests.

use crate::common::*;
use crate::hidden_tests::inputs;
use crate::shared_sites::under_server;

#[test]
#[ignore = "needs ../shared"]
fn most_real_statements_yield_a_specification() {
    let bench = Bench::new();
    bench.ok(&format!(
        "import {}",
        shared("livecodebench/problems.jsonl")
    ));
    let survey = bench.ok("tests specs --json").json();
    for platform in ["leetcode", "atcoder"] {
        let count = |name: &str| survey["platforms"][platform][name].as_u64().unwrap();
        assert!(
            100 * count("full") >= 84 * count("statements"),
            "{}",
            survey["platforms"]
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn most_recent_pages_yield_a_specification() {
    let bench = Bench::new();
    bench.ok(&format!("collect --from {}", shared("fresh/pages")));
    let survey = bench.ok("tests specs --json").json();
    for (platform, percent) in [("leetcode", 96), ("atcoder", 92), ("codeforces", 88)] {
        let count = |name: &str| survey["platforms"][platform][name].as_u64().unwrap();
        assert!(
            100 * count("gradable_full") >= percent * count("gradable"),
            "{}",
            survey["platforms"]
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn imported_hidden_tests_break_no_rule_that_was_read() {
    let bench = Bench::new();
    let file = shared("livecodebench/derived/release.jsonl");
    bench.ok(&format!("import {file}"));
    let mut checked = 0;
    let mut broken = std::collections::BTreeSet::new();
    for row in rows(&file) {
        let id = text(&row["question_id"]);
        for input in inputs(&bench, id, "imported") {
            bench.write("input.txt", input);
            let outcome = bench.run(&format!("spec check {id} input.txt"));
            checked += 1;
            if outcome.stderr.contains("is not a valid input") {
                broken.insert(id.to_owned());
            }
        }
    }
    assert_eq!(checked, 400);
    // One test is a point where a list of points is due, and one has an odd length where the statement says even.
    assert_eq!(Vec::from_iter(broken), ["3344", "3471"]);
}

#[test]
#[ignore = "needs ../shared"]
fn one_refresh_releases_real_problems_with_generated_tests() {
    let bench = Bench::new();
    under_server(
        &bench,
        "",
        "refresh --rate 500 --platform leetcode --ignore-robots leetcode",
    )
    .exits(0);
    let released = bench.rows("home/releases/v1/problems.jsonl.zst");
    let count = released
        .iter()
        .filter(|problem| problem["tests"]["origins"]["generated"].is_u64())
        .count();
    assert!(count >= 20, "{count}");
}

#[test]
#[ignore = "needs ../shared"]
fn real_official_tests_are_attached() {
    let bench = Bench::holding(
        &["abc170_a", "agc015_d", "abc100_b"].map(|id| problem(id, "Do it.", &[("", "")])),
    );
    bench
        .ok(&format!("tests add {}", shared("sites/atcoder/hidden")))
        .says("for 3 problems");
    assert_eq!(
        ["abc170_a", "abc100_b"].map(|id| inputs(&bench, id, "official").len()),
        [5, 2]
    );

    for file in files(shared("sites/codeforces/data/submitSource")) {
        let bench = Bench::holding(&[problem("1_A", "Do it.", &[("", "")])]);
        let (reply, added) = (
            &rows(&file)[0],
            bench.run(&format!("tests add {} --problem 1_A", file.display())),
        );
        let stored = inputs(&bench, "1_A", "official");
        assert_eq!(added.status == 0, !stored.is_empty());
        let fields = reply
            .as_object()
            .unwrap()
            .iter()
            .filter(|(name, _)| name.starts_with("input#"));
        for input in fields
            .map(|(_, input)| text(input))
            .filter(|input| input.chars().count() > 511)
        {
            assert!(!stored.contains(&input.replace("\r\n", "\n")));
        }
    }
}
