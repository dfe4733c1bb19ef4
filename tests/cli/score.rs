//! Scores over windows, comparisons and contamination.

use serde_json::{Value, json};

use crate::common::*;

/// Problem N is held N days into 2024.
fn results(
    bench: &Bench,
    model: &str,
    problems: std::ops::Range<u64>,
    passes: impl Fn(u64) -> Vec<bool>,
) {
    let row = |number: u64| {
        let day = chrono::NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + chrono::Days::new(number);
        let difficulty = if number.is_multiple_of(2) {
            "easy"
        } else {
            "hard"
        };
        json!({ "question_id": number, "platform": "leetcode", "contest_date": day, "difficulty": difficulty, "graded_list": passes(number) })
    };
    bench.write(
        &format!("results/{model}_eval_all.json"),
        problems.map(row).collect::<Value>().to_string(),
    );
}

fn columns(rows: &Value, names: &[&str]) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| {
            names
                .iter()
                .map(|name| row[name].clone())
                .collect::<Value>()
        })
        .collect()
}

#[test]
fn only_full_coverage_after_the_cutoff_is_ranked() {
    let bench = Bench::new();
    results(&bench, "late", 0..40, |_| vec![true]);
    results(&bench, "partial", 0..20, |number| vec![number > 10]);
    results(&bench, "early", 0..40, |number| {
        vec![number % 2 == 0, false]
    });
    results(&bench, "unknown", 0..40, |_| vec![false]);
    bench.write(
        "home/models.toml",
        "[late]\ncutoff = 2024-01-11\n[Early]\ncutoff = '2024-01-10'\nreleased = 2024-06-01",
    );
    let scores = bench
        .ok("score results --since 2024-01-11 --until 2024-01-30 --k 2 --json")
        .json();
    assert_eq!(
        columns(
            &scores,
            &[
                "model",
                "problems",
                "pass_at_1",
                "pass_at_k",
                "overlaps_cutoff",
                "coverage",
                "rank"
            ]
        ),
        json!([
            ["late", 20, 100.0, {}, true, 1.0, null],
            ["partial", 10, 90.0, {}, null, 0.5, null],
            ["early", 20, 25.0, { "2": 50.0 }, false, 1.0, 1],
            ["unknown", 20, 0.0, {}, null, 1.0, 2],
        ])
    );
    assert_eq!(scores[2]["by_difficulty"]["easy"]["pass_at_1"], 50.0);
    assert_fits("score", &[scores]);
    let fresh = bench
        .ok("score results --after-cutoff --model late --model unknown --json")
        .json();
    assert_eq!(
        columns(&fresh, &["problems", "overlaps_cutoff"]),
        json!([[29, false], [0, null]])
    );
    bench
        .ok("score results --by month")
        .says("covers 50%")
        .says("2024-02");
    bench
        .run("score results --since 2025-01-01")
        .exits(1)
        .says("from 2024-01-01 to 2024-02-09");
}

#[test]
fn a_window_that_opens_before_the_oldest_problem_unranks_nobody() {
    let bench = Bench::new();
    results(&bench, "before", 0..10, |_| vec![true]);
    results(&bench, "during", 0..10, |_| vec![false]);
    bench.write(
        "home/models.toml",
        "before.cutoff = 2023-12-31\nduring.cutoff = 2024-01-01",
    );
    for window in ["", "--since 2020-01-01", "--since 2023-12-31"] {
        let scores = bench.ok(&format!("score results {window} --json")).json();
        assert_eq!(
            columns(&scores, &["model", "overlaps_cutoff", "rank"]),
            json!([["before", false, 1], ["during", true, null]]),
            "{window}"
        );
    }

    // A release's problems are in the window too, though nobody answered them.
    let mut older = problem("older", "Do it.", &[("1", "1")]);
    older["contest_date"] = json!("2023-12-30");
    let answered = problem("0", "Do it.", &[("1", "1")]);
    bench.write_rows("release.jsonl", &[older, answered]);
    let scores = bench.ok("score results --release release.jsonl --since 2020-01-01 --json");
    assert_eq!(scores.json()[0]["overlaps_cutoff"], true);
}

/// One model's file, in which each problem has this day.
fn dated(bench: &Bench, file: &str, days: &[&str]) {
    let row = |(id, day)| json!({ "question_id": id, "contest_date": day, "graded_list": [true] });
    let rows: Vec<Value> = days.iter().enumerate().map(row).collect();
    bench.write_rows(file, &rows);
}

#[test]
fn a_problem_that_is_dated_a_day_apart_is_in_the_window_for_all_or_for_none() {
    let bench = Bench::new();
    dated(&bench, "r/a_eval_all.json", &["2023-11-19", "2023-12-01"]);
    dated(&bench, "r/b_eval_all.json", &["2023-11-20", "2023-12-01"]);
    for (window, problems) in [
        ("--since 2023-11-19", 2),
        ("--since 2023-11-20", 1),
        ("--until 2023-11-19", 1),
    ] {
        let scores = bench.ok(&format!("score r {window} --json"));
        assert_eq!(
            columns(&scores.json(), &["problems", "rank"]),
            json!([[problems, 1], [problems, 1]]),
            "{window}"
        );
        assert_eq!(scores.stderr, "");
    }
    let alone = bench.ok("score r --model b --since 2023-11-20 --json");
    assert_eq!(alone.json()[0]["problems"], 1);
}

#[test]
fn a_date_that_is_far_off_moves_no_other_result() {
    let bench = Bench::new();
    dated(&bench, "r/a_eval_all.json", &["2023-10-19", "2023-12-01"]);
    dated(&bench, "r/b_eval_all.json", &["2023-11-20", "2023-12-01"]);
    let scores = bench
        .ok("score r --since 2023-11-01 --json")
        .says("disagree on the dates of 1 problem (0)");
    assert_eq!(columns(&scores.json(), &["problems"]), json!([[1], [2]]));
}

#[test]
fn two_files_of_one_name_are_told_apart_by_their_folders() {
    let bench = Bench::new();
    for file in ["r/old/out/m", "r/new/out/m", "r/new/out/other"] {
        dated(&bench, &format!("{file}_eval_all.json"), &["2024-01-01"]);
    }
    assert_eq!(
        columns(&bench.ok("score r --json").json(), &["model", "source"]),
        json!([
            ["m", "new/out/m_eval_all.json"],
            ["other", "other_eval_all.json"],
            ["m", "old/out/m_eval_all.json"],
        ])
    );
}

#[test]
fn a_cutoff_that_a_leaderboard_gives_most_models_is_marked_as_a_placeholder() {
    let bench = Bench::new();
    let placeholders = |cutoffs: &[&str]| {
        let row = |model| json!({ "question_id": 1, "model": format!("m{model}"), "date": "2024-06-01", "pass@1": 50 });
        let listed =
            |(model, day)| json!({ "model_repr": format!("m{model}"), "release_date": day });
        let file = json!({
            "performances": (0..cutoffs.len()).map(row).collect::<Value>(),
            "models": cutoffs.iter().enumerate().map(listed).collect::<Value>(),
        });
        bench.write("performances_a.json", file.to_string());
        let scores = bench.ok("score performances_a.json --json").json();
        let rows = scores.as_array().unwrap().iter();
        rows.filter(|row| row["cutoff_placeholder"] == true).count()
    };
    let (shared, other) = ("2023-04-30", "2024-03-31");
    assert_eq!(placeholders(&[shared; 4]), 0);
    assert_eq!(placeholders(&[[shared; 5], [other; 5]].concat()), 0);
    let most = [other, shared, shared, shared, shared, shared];
    assert_eq!(placeholders(&most), 5);
    bench
        .ok("score performances_a.json")
        .says("placeholder cutoff");

    bench.write("home/models.toml", "m1.cutoff = 2023-04-30");
    assert_eq!(placeholders(&most), 4);
}

#[test]
fn a_name_stays_text_in_csv() {
    let bench = Bench::new();
    results(&bench, "=1+1,\"a\"", 0..2, |_| vec![true]);
    bench
        .ok("score results --csv")
        .says("\n\"'=1+1,\"\"a\"\"\",generation,");
}

#[test]
fn placeholder_dates_are_warned_of_and_a_release_replaces_them() {
    let bench = Bench::new();
    let row =
        |id| json!({ "question_id": id, "contest_date": "2001-01-01", "graded_list": [true] });
    bench.write_rows("a_eval_all.json", &["a", "b"].map(row));
    bench.write_rows(
        "release.jsonl",
        &["a", "b", "c", "d"].map(|id| problem(id, "Do it.", &[("1", "1")])),
    );
    bench
        .ok("score a_eval_all.json")
        .says("which may be a placeholder")
        .says("its problems' dates may be a placeholder");
    let scores =
        bench.ok("score a_eval_all.json --release release.jsonl --since 2025-01-01 --json");
    assert_eq!(
        (
            columns(&scores.json(), &["problems", "coverage"]),
            &*scores.stderr
        ),
        (json!([[2, 0.5]]), "")
    );
}

#[test]
fn a_comparison_is_paired_and_names_what_differs() {
    let bench = Bench::new();
    bench.write_rows(
        "release.jsonl",
        &["a", "b", "c"].map(|id| problem(id, "Print it.", &[("1", "1")])),
    );
    let answer = |id, code| json!({ "question_id": id, "code_list": [code] });
    bench.write_rows(
        "one.jsonl",
        &["a", "b", "c"].map(|id| answer(id, "print(1)")),
    );
    bench.write_rows(
        "two.jsonl",
        &[answer("a", "print(1)"), answer("b", "print(2)")],
    );
    bench.ok("eval --release release.jsonl --answers one.jsonl --out one");
    bench.ok("eval --release release.jsonl --answers two.jsonl --out two --time-limit 2");
    let found = bench.ok("compare one two --json").json();
    assert_eq!(
        json!([
            found["problems"],
            found["difference"],
            found["flipped"],
            found["a"]["unshared"],
            found["settings"][0]
        ]),
        json!([2, 50.0, [{ "id": "b", "a": 100.0, "b": 0.0 }], 1, "graded.limits.cpu_ms: 6000 -> 2000"])
    );
    assert_fits("compare", &[found]);
}

#[test]
fn a_models_own_drop_is_flagged_and_harder_problems_are_not() {
    let bench = Bench::new();
    // Everyone does worse from day 60 on.
    let solves =
        |number: u64, skill: u64| number * 7 % 10 + if number < 60 { 0 } else { 3 } < skill;
    for (model, skill) in [("a", 6), ("b", 7), ("c", 7), ("d", 8), ("e", 6), ("f", 7)] {
        results(&bench, model, 0..160, |number| vec![solves(number, skill)]);
    }
    results(&bench, "leaky", 0..160, |number| {
        vec![number < 100 || solves(number, 6)]
    });
    let findings = bench.ok("contamination results --json").json();
    let flagged: Value = findings
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["flagged"] == true)
        .cloned()
        .collect();
    assert_eq!(
        columns(&flagged, &["model", "searched"]),
        json!([["leaky", true]])
    );
    assert!(("2024-04-05".."2024-04-15").contains(&text(&flagged[0]["change_at"])));
    assert_fits("contamination", &[findings]);
    bench.write("models.toml", "[leaky]\ncutoff = 2024-04-09");
    bench
        .ok("contamination results --models models.toml")
        .says("2024-04-10 (cutoff)")
        .says("1 of 7 flagged");
    bench
        .ok("contamination results --min-drop 95")
        .says("0 of 7 flagged");
}

#[test]
fn an_exported_run_scores_and_regrades_as_itself() {
    let bench = Bench::with_sample();
    bench.ok("eval --release latest --answers home/example-answers.jsonl --name mine --cutoff 2024-01-01 --out run");
    bench.ok("run export run --out x_eval_all.json");
    let score = |path| {
        let mut scores = bench.ok(&format!("score {path} --json")).json();
        scores[0]["source"].take();
        scores
    };
    assert_eq!(score("x_eval_all.json"), score("run"));
    bench
        .ok("eval --release latest --answers x_eval_all.json")
        .says("0 of the verdicts differ");
    bench.write_rows("other.jsonl", &[problem("a", "Do it.", &[("1", "1")])]);
    bench
        .run("run export run --release other.jsonl --out y.json")
        .exits(1)
        .says("is not the release");
}

#[test]
fn a_rank_across_releases_is_marked() {
    let bench = Bench::new();
    for (out, hidden) in [("one", "2"), ("two", "3")] {
        bench.pose(
            &problem("a", "Print it.", &[("1", "1"), (hidden, "2")]),
            &["print(input())"],
        );
        bench.ok(&format!(
            "eval --release release.jsonl --answers answers.jsonl --out {out}"
        ));
    }
    bench
        .ok("score one two")
        .says("2*")
        .says("ranked across origins or releases");
}
