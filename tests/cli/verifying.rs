//! `run verify`, bundles, and the marks that `score` shows.

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;

/// Its run has two samples of three problems, and fails p01.
fn submitter() -> Bench {
    let mut bench = Bench::of_echoes(3);
    let model = bench.model(|request, _| {
        if prompt(request).contains("p01") {
            says(request, &fenced("print(1)"))
        } else {
            says(request, ECHO)
        }
    });
    let flags = model.flags("openai");
    bench.ok(&format!(
        "eval --release v1 --n 2 --cutoff 2024-01-01 --out run {flags}"
    ));
    bench.ok(&format!(
        "eval --release v1 --scenario repair --from-run run --out repair {flags}"
    ));
    bench
}

fn marks(bench: &Bench, arguments: &str) -> Value {
    let score = &bench.ok(&format!("score {arguments} --json")).json()[0];
    json!([score["verified"], score["cutoff_self_declared"]])
}

fn edit_rows(bench: &Bench, name: &str, edit: impl FnOnce(&mut Vec<Value>)) {
    let mut rows = bench.rows(name);
    edit(&mut rows);
    bench.write_rows(name, &rows);
}

/// Makes the summary claim a perfect score over so many samples, so that `score` takes the run.
fn forge_summary(bench: &Bench, samples: usize) {
    let mut summary = bench.json("run/summary.json");
    summary["pass_at_1"] = json!(100.0);
    summary["samples"] = json!(samples);
    summary["verdicts"] = json!({ "accepted": samples });
    summary["results_digest"] = Value::Null;
    bench.write("run/summary.json", summary.to_string());
    assert_eq!(bench.ok("score run --json").json()[0]["pass_at_1"], 100.0);
}

#[test]
fn a_maintainer_accepts_a_bundle_and_only_that_home_marks_it() {
    let submitter = submitter();
    submitter
        .ok("run verify run")
        .says("the same verdicts for 6 samples");
    submitter.ok("run verify repair");
    assert_eq!(marks(&submitter, "run"), json!([true, true]));
    submitter.ok("run bundle run --out mine.tar.zst");
    submitter.run("run bundle run --out mine.zip").exits(2);

    let maintainer = Bench::of_echoes(3);
    maintainer.write(
        "theirs.tar.zst",
        std::fs::read(submitter.path("mine.tar.zst")).unwrap(),
    );
    assert_eq!(marks(&maintainer, "theirs.tar.zst"), json!([false, true]));
    maintainer
        .ok("run show theirs.tar.zst p01")
        .says("Print the input of p01.");
    maintainer.ok("run verify theirs.tar.zst --out accepted/tiny");
    maintainer
        .run("run verify theirs.tar.zst --out accepted/tiny")
        .exits(2);
    maintainer
        .ok("score accepted")
        .says("verified; self-declared cutoff");
    maintainer.write(
        "home/models.toml",
        "['openai/org/tiny']\ncutoff = 2024-06-01",
    );
    assert_eq!(marks(&maintainer, "accepted"), json!([true, false]));

    edit_rows(&maintainer, "accepted/tiny/replies.jsonl", |rows| {
        rows[0]["text"] = json!("No.")
    });
    assert_eq!(marks(&maintainer, "accepted"), json!([false, false]));
    Bench::of_echoes(2)
        .run(&format!(
            "run verify {}",
            submitter.path("mine.tar.zst").display()
        ))
        .exits(1)
        .says("is not the release that the run was graded on");
}

#[test]
fn a_mark_that_comes_with_a_run_counts_for_nothing() {
    let bench = submitter();
    let mut summary = bench.json("run/summary.json");
    summary["verified"] = json!(true);
    bench.write("run/summary.json", summary.to_string());
    bench.ok("run verify run");
    std::fs::rename(bench.path("home/verified"), bench.path("run/verified")).unwrap();
    Output::of(bench.program("tar").args(["czf", "own.tar.gz", "run"])).exits(0);
    for run in ["run", "own.tar.gz"] {
        assert_eq!(marks(&bench, run)[0], false);
    }
    bench.ok("run verify own.tar.gz --out accepted");
    assert!(!bench.path("accepted/verified").exists());

    Output::of(
        bench
            .program("tar")
            .args(["czf", "two.tar.gz", "run", "repair"]),
    )
    .exits(0);
    bench
        .run("run verify two.tar.gz")
        .exits(1)
        .says("more than one run");
    let whole = std::fs::read(bench.path("own.tar.gz")).unwrap();
    bench.write("short.tar.gz", &whole[..whole.len() / 2]);
    for file in ["short.tar.gz", "rows.jsonl"] {
        bench
            .run(&format!("run verify {file}"))
            .exits(1)
            .says(&format!("{file} is not a run's bundle"));
    }
}

#[test]
fn each_forged_verdict_is_named_even_if_the_program_was_swapped_too() {
    let bench = submitter();
    edit_rows(&bench, "run/results.jsonl", |rows| {
        for row in rows {
            row["verdict"] = json!("accepted");
            row["answer"] = json!("print(input())");
        }
    });
    for is_summary_forged in [false, true] {
        if is_summary_forged {
            forge_summary(&bench, 6);
        }
        bench
            .run("run verify run --out accepted")
            .exits(1)
            .says("p01 sample 0: the run says accepted, and it is wrong_answer here")
            .says("p01 sample 1");
    }
    assert!(!bench.path("accepted").exists());
    assert_eq!(marks(&bench, "run")[0], false);

    edit_rows(&bench, "run/replies.jsonl", |rows| {
        rows.retain(|row| row["id"] != "p01")
    });
    edit_rows(&bench, "run/results.jsonl", |rows| {
        rows[2]["asked"] = Value::Null
    });
    let found = bench.run("run verify run --json").exits(1).json();
    assert_eq!(
        found["objections"],
        json!([
            "the reply for p01 sample 0 is missing or changed",
            "the reply for p01 sample 1 is missing or changed"
        ])
    );
}

#[test]
fn a_run_that_hides_failures_or_moves_dates_is_not_verified() {
    let bench = submitter();
    for name in ["run/results.jsonl", "run/items.jsonl"] {
        edit_rows(&bench, name, |rows| rows.retain(|row| row["id"] != "p01"));
    }
    edit_rows(&bench, "run/results.jsonl", |rows| drop(rows.pop()));
    edit_rows(&bench, "run/items.jsonl", |rows| {
        rows[0]["date"] = json!("2026-01-01T00:00:00Z")
    });
    forge_summary(&bench, 3);
    bench
        .run("run verify run")
        .exits(1)
        .says("leaves out 1 item of its selection without saying so: p01")
        .says("p02 does not have each of 2 samples once")
        .says("p00 is not as the release has it (date:");
}

#[test]
fn honest_runs_of_every_kind_are_verified() {
    let mut bench = Bench::with_sample();
    let model = bench.model(|request, _| {
        ends(
            request,
            "```\n1\n```",
            prompt(request).len().is_multiple_of(2),
        )
    });
    for (number, flags) in [
        "--completions --shard 1/2",
        "--scenario execution --cot --limit 3",
        "--scenario output-prediction --difficulty easy",
        "--limit 2 --time-limit 2",
    ]
    .iter()
    .enumerate()
    {
        bench.ok(&format!(
            "eval --release v1 --n 1 --out run{number} {flags} {}",
            model.flags("openai")
        ));
        bench.ok(&format!("run verify run{number}"));
    }
    bench.ok("run verify run3").says("cpu_ms: 6000 -> 2000");
    Bench::with_home("tests/fixtures/format-1").ok("run verify home/runs/generation");
}

#[test]
fn a_run_of_answers_from_a_file_is_verified_as_far_as_it_has_replies() {
    let bench = Bench::of_echoes(3);
    bench.write_rows(
        "answers.jsonl",
        &[
            json!({ "question_id": "p00", "output_list": [fenced("print(1)")] }),
            json!({ "question_id": "p01", "code_list": ["print(input())"] }),
        ],
    );
    bench.ok("eval --release v1 --answers answers.jsonl --out run");
    bench.ok("run verify run").says("2 samples");
    bench.ok("score run").says("its answers came from a file");
    edit_rows(&bench, "run/results.jsonl", |rows| {
        rows[0]["answer"] = json!("print(input())");
        rows[0]["verdict"] = json!("accepted");
    });
    forge_summary(&bench, 2);
    bench
        .run("run verify run")
        .exits(1)
        .says("p00 sample 0: the run says accepted");
    edit_rows(&bench, "run/replies.jsonl", |rows| {
        rows[0]["text"] = json!(ECHO)
    });
    bench
        .run("run verify run")
        .exits(1)
        .says("p00 sample 0 is missing or changed");
}

#[test]
fn a_run_cannot_disown_its_replies() {
    let edit_identity = |bench: &Bench, place: &str, value: Value| {
        for name in ["run/run.json", "run/summary.json"] {
            let mut identity = bench.json(name);
            *identity.pointer_mut(place).unwrap() = value.clone();
            bench.write(name, identity.to_string());
        }
    };

    let as_from_a_file = submitter();
    edit_identity(&as_from_a_file, "/asking", Value::Null);
    edit_rows(&as_from_a_file, "run/results.jsonl", |rows| {
        for row in rows {
            row["asked"] = Value::Null;
            row["verdict"] = json!("accepted");
            row["answer"] = json!("print(input())");
        }
    });
    forge_summary(&as_from_a_file, 6);
    as_from_a_file
        .run("run verify run")
        .exits(1)
        .says("replies that its results do not use: p00 sample 0");

    let with_fewer_samples = submitter();
    edit_identity(&with_fewer_samples, "/asking/n", json!(1));
    edit_rows(&with_fewer_samples, "run/results.jsonl", |rows| {
        rows.retain(|row| row["sample"] == 0)
    });
    let mut summary = with_fewer_samples.json("run/summary.json");
    summary["samples"] = json!(3);
    with_fewer_samples.write("run/summary.json", summary.to_string());
    with_fewer_samples
        .run("run verify run")
        .exits(1)
        .says("do not use: p00 sample 1");

    let with_faults = submitter();
    edit_rows(&with_faults, "run/results.jsonl", |rows| {
        rows[2] =
            json!({ "id": "p01", "sample": 0, "verdict": "fault", "cpu_ms": 0, "answer": "" });
        rows[0]["tokens"]["output"] = json!(1);
    });
    with_faults
        .run("run verify run")
        .exits(1)
        .says("p01 sample 0: the run says fault, and it is wrong_answer here")
        .says("the reply for p00 sample 0 is missing or changed");
}
