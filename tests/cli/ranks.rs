//! A rank must be earned: what a run lacks, and how it was made, go with its score wherever that is shown.

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;
use crate::report::first_tab;
use crate::server::reply;

const RIGHT: &str = "print(input())";
const WRONG: &str = "print(0)";

/// Writes one program for each of the first problems of [`Bench::of_echoes`].
fn answer(bench: &Bench, file: &str, programs: &[&str]) {
    let row = |(n, program)| json!({ "question_id": format!("p{n:02}"), "code_list": [program] });
    let rows: Vec<Value> = programs.iter().enumerate().map(row).collect();
    bench.write_rows(file, &rows);
}

fn fields(score: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| score[name].clone()).collect()
}

/// The score of a run, once its export is shown to have the same one.
#[track_caller]
fn score_of(bench: &Bench, run: &str, flags: &str) -> Value {
    bench.ok(&format!(
        "run export {run} --out {run}_eval_all.json --faults omit"
    ));
    let [own, exported] = [run.to_owned(), format!("{run}_eval_all.json")].map(|path| {
        let mut score = bench
            .ok(&format!("score {path} --format json {flags}"))
            .json()[0]
            .take();
        score["source"].take();
        score
    });
    assert_eq!(own, exported);
    own
}

/// A run of two samples on each of four problems. Both of p00 and one of p01 are faults, and p03 is answered wrongly.
fn with_faults() -> Bench {
    let mut bench = Bench::of_echoes(4);
    let model = bench.model(|request, turn| match turn {
        0..=2 => reply(500, "broken"),
        _ if prompt(request).contains("of p03") => says(request, &fenced(WRONG)),
        _ => says(request, ECHO),
    });
    let ask = "eval --release v1 --n 2 --retries 0 --concurrency 1 --out run";
    bench
        .run(&format!("{ask} {}", model.flags("openai")))
        .exits(3);
    bench
}

#[test]
fn a_run_with_faults_is_unranked_and_shows_its_range() {
    let bench = with_faults();
    let names = ["rank", "faults", "range"];
    let score = score_of(&bench, "run", "");
    assert_eq!(fields(&score, &names), json!([null, 3, [37.5, 75.0]]));
    assert_fits("score", &[bench.ok("score run --json").json()]);
    bench
        .ok("score run")
        .says("3 faults, so its score could be 37.5 to 75.0");
    bench.ok("score run --format csv").says(",3,37.5,75,");
    bench
        .ok("compare run run_eval_all.json")
        .says("B: 3 faults left out");

    let score = score_of(&bench, "run", "--faults wrong");
    assert_eq!(
        fields(&score, &["rank", "pass_at_1", "coverage", "notes"]),
        json!([1, 37.5, 1.0, ["3 faults counted as wrong"]])
    );
}

#[test]
fn the_page_gets_a_fault_as_a_failure_only_when_it_counts_as_one() {
    let bench = with_faults();
    let verdicts = |flags| first_tab(&bench, flags)["entries"][0]["verdicts"].to_string();
    assert!(verdicts("run").contains("2F"));
    let as_wrong = verdicts("run --faults wrong");
    assert!(as_wrong.contains("2X") && !as_wrong.contains('F'));
}

#[test]
fn faults_stay_faults_when_an_export_or_a_run_is_graded_again() {
    let bench = with_faults();
    bench.ok("run export run --out exported.json --faults omit");
    for source in ["exported.json", "run"] {
        bench
            .run(&format!("eval --release v1 --answers {source} --out again"))
            .exits(3);
        let score = score_of(&bench, "again", "");
        assert_eq!(
            fields(&score, &["rank", "range"]),
            json!([null, [37.5, 75.0]])
        );
    }
}

#[test]
fn coverage_is_against_what_the_run_was_asked_to_cover() {
    let mut bench = Bench::of_echoes(10);
    answer(&bench, "three.jsonl", &[RIGHT; 3]);
    answer(&bench, "all.jsonl", &[RIGHT; 10]);
    let model = bench.model(|request, _| says(request, ECHO));
    let repair = format!(
        "--scenario repair --from-run shard {}",
        model.flags("openai")
    );
    for (run, flags) in [
        ("three", "--answers three.jsonl"),
        ("limited", "--answers all.jsonl --limit 3"),
        ("shard", "--answers all.jsonl --shard 1/2"),
        ("repaired", &repair),
        ("regraded", "--answers shard_eval_all.json"),
    ] {
        bench
            .ok(&format!("eval --release v1 --out {run} {flags}"))
            .says("the run lacks");
        let score = score_of(&bench, run, "");
        let share = score["problems"].as_f64().unwrap() / 10.0;
        assert!(share < 1.0);
        assert_eq!(
            fields(
                &score,
                &["pass_at_1", "rank", "coverage", "unranked_because"]
            ),
            json!([
                100.0,
                null,
                share,
                [format!("covers {}%", (100.0 * share).round())]
            ]),
            "{run}"
        );
    }
}

#[test]
fn the_parts_of_a_run_are_ranked_once_they_are_merged_or_joined() {
    let bench = Bench::of_echoes(6);
    answer(&bench, "all.jsonl", &[RIGHT; 6]);
    let mut joined = Vec::new();
    for part in [1, 2] {
        bench.ok(&format!(
            "eval --release v1 --answers all.jsonl --shard {part}/2 --out parts/{part}"
        ));
        bench.ok(&format!("run export parts/{part} --out part.json"));
        joined.extend(bench.rows("part.json"));
    }
    bench.ok("merge parts --out whole");
    assert_eq!(score_of(&bench, "whole", "")["rank"], 1);
    bench.write_rows("joined.json", &joined);
    assert_eq!(bench.ok("score joined.json --json").json()[0]["rank"], 1);
}

#[test]
fn what_a_run_lacks_outside_the_window_does_not_count() {
    let mut later = echo("p01");
    later["contest_date"] = json!("2025-03-01T00:00:00");
    let bench = Bench::holding(&[echo("p00"), later]);
    bench.ok("release create");
    answer(&bench, "first.jsonl", &[RIGHT]);
    bench.ok("eval --release v1 --answers first.jsonl --out run");
    assert_eq!(score_of(&bench, "run", "")["coverage"], 0.5);
    assert_eq!(score_of(&bench, "run", "--until 2025-01-31")["rank"], 1);

    // Answers from a run on a window are not expected to cover more than that.
    bench.ok("eval --release v1 --answers first.jsonl --until 2025-01-31 --out narrow");
    bench.ok("eval --release v1 --answers narrow --out again");
    assert_eq!(score_of(&bench, "again", "")["rank"], 1);
}

/// A run on two problems, of which it solves the first.
fn half_right() -> Bench {
    let bench = Bench::of_echoes(2);
    answer(&bench, "half.jsonl", &[RIGHT, WRONG]);
    bench.ok("eval --release v1 --answers half.jsonl --out run");
    bench
}

#[test]
fn an_edited_run_is_noticed() {
    let bench = half_right();
    let swap = |text: &str| {
        let marked = text.replace("accepted", "marked");
        marked
            .replace("wrong_answer", "accepted")
            .replace("marked", "wrong_answer")
    };
    let [results, items] =
        ["run/results.jsonl", "run/items.jsonl"].map(|file| read(bench.path(file)));
    for (file, clean, edited, cause) in [
        (
            "results",
            &results,
            results.replace("wrong_answer", "accepted"),
            "gives pass@1 100.0, and summary.json says 50.0",
        ),
        (
            "results",
            &results,
            results.replace("wrong_answer", "fault"),
            "gives pass@1 100.0",
        ),
        (
            "results",
            &results,
            swap(&results),
            "does not match the digest",
        ),
        (
            "items",
            &items,
            items.replace("2025-01-04", "2026-01-04"),
            "does not match the digest",
        ),
    ] {
        bench.write(&format!("run/{file}.jsonl"), edited);
        for command in [
            "score run",
            "run export run --out a.json",
            "report run --out a.html",
        ] {
            bench
                .run(command)
                .exits(1)
                .says("was changed after it was graded")
                .says(cause);
        }
        bench.write(&format!("run/{file}.jsonl"), clean);
    }
    bench.ok("score run");
}

#[test]
fn an_edited_export_is_noticed() {
    let bench = half_right();
    bench.ok("run export run --out clean.json");
    let clean = bench.rows("clean.json");
    bench.write_rows("cut.json", &clean[..1]);
    let score = &bench.ok("score cut.json --json").json()[0];
    assert_eq!(fields(score, &["rank", "coverage"]), json!([null, 0.5]));

    for (pointer, value, cause) in [
        ("/graded_list/0", json!(true), "line 2: its pass@1 is 0"),
        (
            "/contestbench/model",
            json!("other"),
            "line 2: it is of another run",
        ),
        ("/contestbench", json!(null), "line 2: the file mixes"),
    ] {
        let mut rows = clean.clone();
        *rows[1].pointer_mut(pointer).unwrap() = value;
        bench.write_rows("edited.json", &rows);
        bench.run("score edited.json").exits(1).says(cause);
    }
}

#[test]
fn a_rank_across_languages_limits_or_releases_is_marked_in_exports_too() {
    let bench = half_right();
    let cpp = "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << n; }";
    answer(&bench, "cpp.jsonl", &[cpp; 2]);
    let mut reworded = bench.rows("rows.jsonl");
    reworded[0]["question_content"] = json!("Echo it.");
    bench.write_rows("reworded.jsonl", &reworded);
    bench.ok("run export run --out run.json");
    for (flags, differences) in [
        ("--release v1 --answers half.jsonl", json!([])),
        (
            "--release v1 --answers half.jsonl --time-limit 30",
            json!(["limits"]),
        ),
        (
            "--release v1 --answers cpp.jsonl --language cpp",
            json!(["interpreter", "language"]),
        ),
        (
            "--release reworded.jsonl --answers half.jsonl",
            json!(["limits", "release"]),
        ),
    ] {
        let _ = std::fs::remove_dir_all(bench.path("other"));
        bench.ok(&format!("eval {flags} --out other"));
        bench.ok("run export other --out other.json");
        let is_marked = differences != json!([]);
        for paths in ["run other", "run.json other.json", "run other.json"] {
            let score = &bench.ok(&format!("score {paths} --json")).json()[0];
            let found = fields(score, &["across_origins", "differs_in"]);
            assert_eq!(found, json!([is_marked, differences]), "{flags}");
            let table = bench.ok(&format!("score {paths}")).stdout;
            assert_eq!(table.contains("these differ in"), is_marked);
        }
    }
}

#[test]
fn a_repair_of_another_models_programs_shows_both_names_and_the_later_cutoff() {
    let mut bench = Bench::of_echoes(2);
    answer(&bench, "strong.jsonl", &[RIGHT, WRONG]);
    bench.ok("eval --release v1 --answers strong.jsonl --cutoff 2025-06-01 --out first");
    let model = bench.model(|request, _| says(request, ECHO));
    let repair = format!(
        "eval --release v1 --scenario repair --from-run first --cutoff 2024-01-01 {}",
        model.flags("openai")
    );
    bench
        .ok(&format!("{repair} --name weak --out run"))
        .says("weak repairing strong");
    assert_eq!(
        fields(
            &score_of(&bench, "run", ""),
            &["model", "generator", "overlaps_cutoff", "repair_rate"]
        ),
        json!(["weak", "strong", true, 100.0])
    );
    bench.ok("score run").says("weak repairing strong");
    bench.ok("report run --out page.html");
    assert!(read(bench.path("page.html")).contains("weak repairing strong"));

    bench.ok(&format!("{repair} --name strong --out own"));
    assert_eq!(score_of(&bench, "own", "")["generator"], Value::Null);
}

#[test]
fn a_selection_that_makes_a_run_easier_is_noted_and_outlasts_a_regrading() {
    let untyped = function("901", "n)", "Return it.", &[("1", "1"), ("2", "2")]);
    let examples_only = problem("p00", "Print the input.", &[("1", "1")]);
    let bench = Bench::new();
    bench.write_rows("release.jsonl", &[examples_only, untyped]);
    answer(&bench, "cpp.jsonl", &["int main() {}"]);
    let grade = "eval --release release.jsonl --language cpp";
    bench.ok(&format!(
        "{grade} --answers cpp.jsonl --difficulty easy --since 2025-01-01 --out run"
    ));
    bench.ok(&format!("{grade} --answers run --out again"));
    for run in ["run", "again"] {
        assert_eq!(
            score_of(&bench, run, "--since 2024-06-01")["notes"],
            json!([
                "1 of 1 problems have no hidden tests",
                "run on easy only",
                "1 problem left out that cannot be asked in C++",
                "run only from 2025-01-01",
            ])
        );
    }
}

#[test]
fn another_prompt_is_marked_and_outlasts_a_regrading() {
    let mut bench = Bench::of_echoes(1);
    let model = bench.model(|request, _| says(request, ECHO));
    bench.write("hint.jinja", "{{ statement }} Use print(input()).");
    let ask = format!("eval --release v1 --n 1 {}", model.flags("openai"));
    bench.ok(&format!("{ask} --out plain"));
    bench.ok(&format!("{ask} --prompt hint.jinja --out hinted"));
    bench.ok("eval --release v1 --answers hinted --out again");
    for run in ["hinted", "again"] {
        let scores = bench.ok(&format!("score plain {run} --json")).json();
        assert_eq!(scores[0]["differs_in"], json!(["prompt"]));
        bench
            .ok(&format!("compare plain {run}"))
            .says("they differ in asking.prompt");
    }
}

#[test]
fn a_run_of_an_older_version_that_lacks_items_is_not_ranked_either() {
    let bench = Bench::of_echoes(6);
    answer(&bench, "three.jsonl", &[RIGHT; 3]);
    answer(&bench, "all.jsonl", &[RIGHT; 6]);
    for (run, flags, reason) in [
        ("three", "--answers three.jsonl", "covers 50%"),
        (
            "limited",
            "--answers all.jsonl --limit 3",
            "was run with --limit 3",
        ),
        (
            "shard",
            "--answers all.jsonl --shard 1/2",
            "is only part 1 of 2",
        ),
    ] {
        bench.ok(&format!("eval --release v1 --out {run} {flags}"));
        let mut summary = bench.json(&format!("{run}/summary.json"));
        let newer_fields = ["missing", "results_digest", "doubts", "generator"];
        summary
            .as_object_mut()
            .unwrap()
            .retain(|name, _| !newer_fields.contains(&name.as_str()));
        bench.write(&format!("{run}/summary.json"), summary.to_string());
        std::fs::remove_file(bench.path(&format!("{run}/missing.jsonl"))).unwrap();

        let score = score_of(&bench, run, "");
        assert!(
            text(&score["unranked_because"][0]).starts_with(reason),
            "{score}"
        );
        assert_eq!(score_of(&bench, run, "--release v1")["rank"], Value::Null);
    }
}

#[test]
fn a_run_that_is_named_twice_is_ranked_once() {
    let bench = half_right();
    let scores = bench.ok("score run ./run . --json").json();
    assert_eq!(scores.as_array().unwrap().len(), 1);
}

#[test]
fn a_models_name_does_not_decide_its_scenario() {
    let bench = Bench::new();
    let row = json!({ "question_id": "a", "contest_date": "2025-01-04", "graded_list": [true] });
    for (file, scenario) in [
        ("RepairLLaMA_eval_all.json", "generation"),
        ("code-repair-7b_eval_all.json", "generation"),
        ("Scenario.selfrepair_1_0.2_eval_all.json", "repair"),
        ("gpt_repair_eval_all.json", "repair"),
    ] {
        bench.write_rows(file, std::slice::from_ref(&row));
        let scores = bench.ok(&format!("score {file} --json")).json();
        assert_eq!(scores[0]["scenario"], scenario, "{file}");
    }
}

#[test]
fn the_models_file_warns_of_a_name_that_matches_nothing_and_erases_no_date() {
    let bench = half_right();
    let models = "[Half]\nreleased = 2024-05-01\n[half]\ncutoff = 2024-01-01\n";
    bench.write("home/models.toml", models);
    let scored = bench.ok("score run --json");
    assert_eq!(scored.stderr, "");
    assert_eq!(
        fields(&scored.json()[0], &["cutoff", "released"]),
        json!(["2024-01-01", "2024-05-01"])
    );
    bench.write("home/models.toml", "[haIf]\ncutoff = 2026-01-01\n");
    bench.ok("score run").says("no results match 1 name: haIf");
}

#[test]
fn a_window_that_ends_long_after_the_newest_problem_is_warned_of() {
    let bench = half_right();
    for command in ["score run", "eval --release v1 --answers half.jsonl"] {
        bench
            .ok(&format!("{command} --until 2025-12-31"))
            .says("the newest problem is from 2025-01-04");
        let soon_after = bench.ok(&format!("{command} --until 2025-01-31"));
        assert!(!soon_after.stderr.contains("newest"));
    }
}

#[test]
fn an_export_is_compressed_by_its_name_and_finds_a_release_that_was_a_file() {
    let bench = Bench::new();
    bench.write_rows("data/problems.jsonl", &[echo("p00")]);
    let whole_reply = format!("It is easy.\n{ECHO}");
    bench.write_rows(
        "raw.jsonl",
        &[json!({ "question_id": "p00", "output_list": [whole_reply] })],
    );
    bench.ok("eval --release data/problems.jsonl --answers raw.jsonl --out run");
    for (name, magic) in [
        ("a_eval_all.json.gz", [0x1f, 0x8b]),
        ("a_eval_all.json.zst", [0x28, 0xb5]),
    ] {
        let exported = bench.ok(&format!("run export run --out {name}"));
        assert!(!exported.stderr.contains("finds only") && !exported.stderr.contains("replaced"));
        assert!(std::fs::read(bench.path(name)).unwrap().starts_with(&magic));
        bench.ok(&format!("score {name}")).says("100.0");
    }
    let row = &bench.rows("a_eval_all.json.zst")[0];
    assert_eq!(row["output_list"], json!([whole_reply]));
    assert_eq!(text(&row["code_list"][0]).trim(), RIGHT);
    bench
        .ok("run export run --out a_eval_all.json.gz")
        .says("replaced an earlier one");
}
