//! Which problems a run takes, and its account of the rest.

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;

fn bench() -> Bench {
    let mut old = echo("old");
    old["contest_date"] = json!("2024-01-01T00:00:00");
    let mut hard = echo("hard");
    hard["difficulty"] = json!("hard");
    let untested = problem("untested", "Print it.", &[("1", "1")]);
    let bench = Bench::holding(&[
        echo("a"),
        echo("b"),
        echo("c"),
        echo("gone"),
        old,
        hard,
        untested,
    ]);
    bench.write(
        "home/sources/errata.toml",
        "[gone]\nwithdraw = true\nreason = 'Broken.'",
    );
    bench.ok("release create");
    bench
}

#[test]
fn a_dry_run_gives_the_reason_for_each_problem_that_it_leaves_out() {
    let preview = bench()
        .ok("eval --release v1 --model openai/m --dry-run --since 2025-01-01 --difficulty easy --limit 1")
        .says("2 left out, beyond --limit: b, c")
        .json();
    let reasons: Vec<Value> = preview["left_out"]
        .as_array()
        .unwrap()
        .iter()
        .map(|group| json!([group["reason"], group["ids"]]))
        .collect();
    assert_eq!(
        json!(reasons),
        json!([
            ["beyond --limit", ["b", "c"]],
            ["kept out of the release as withdrawn", ["gone"]],
            [
                "no hidden tests (see --include-examples-only)",
                ["untested"]
            ],
            ["not selected by --difficulty", ["hard"]],
            ["not selected by --since", ["old"]],
        ])
    );
    assert_eq!(
        json!([preview["items"], preview["requests"]]),
        json!([1, 10])
    );
}

#[test]
fn single_problems_are_run_unranked_and_their_replies_are_used_again() {
    let mut bench = bench();
    let model = bench.model(|request, _| says(request, ECHO));
    let eval = format!(
        "eval --release v1 --n 1 --out run {}",
        model.flags("openai")
    );
    bench
        .ok(&format!("{eval} --problem C --problem old"))
        .says("over 2 problems");
    assert!(prompt(&model.requests()[0]).contains("input of c."));
    assert_eq!(bench.ok("score run --json").json()[0]["rank"], Value::Null);
    bench.ok(&eval).says("over 5 problems");
    assert_eq!(model.requests().len(), 5);

    for (flags, cause) in [
        ("--problem gone", "gone is kept out of v1 as withdrawn"),
        ("--problem a,typo", "v1 has no typo"),
        (
            "--problem untested",
            "untested is left out: no hidden tests",
        ),
        (
            "--problem old --since 2025-01-01",
            "old is left out: not selected by --since",
        ),
    ] {
        bench.run(&format!("{eval} {flags}")).exits(1).says(cause);
    }
}
