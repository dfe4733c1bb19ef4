//! Differences between releases, and what is exported from one.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::common::*;
use crate::model::echo;

#[test]
fn a_diff_says_what_changed_and_why_and_the_old_release_stays() {
    let row = |id| problem(id, "Do it.", &[("1", "1"), ("2", "2")]);
    let bench = Bench::holding(&["a", "b", "c"].map(row));
    bench.ok("release create");
    let before = bench.snapshot("home/releases/v1");
    bench.write_rows("rows.jsonl", &[row("d")]);
    bench.ok("import rows.jsonl");
    let errata = "[a]\nreason = 'Leaked.'\nwithdraw = true\n[b]\nreason = 'Any case.'\nchecker = { kind = 'case_insensitive' }";
    bench.write("home/sources/errata.toml", errata);
    bench.ok("release create");
    bench
        .ok("release diff v1 latest")
        .says("added d: from atcoder abc9001")
        .says("withdrawn a: withdrawn: Leaked.")
        .says(r#"corrected b: checker.kind: "exact" -> "case_insensitive"; erratum: Any case."#)
        .says("1 added, 1 withdrawn, 1 corrected");
    assert_eq!(bench.snapshot("home/releases/v1"), before);
}

#[test]
fn an_archive_is_the_release_in_one_file() {
    let bench = Bench::with_sample();
    bench.ok("release export latest --format archive --out all.tar.zst");
    bench
        .ok("release verify all.tar.zst")
        .says(text(&bench.digest("v1")));
    bench.ok("release export latest --format archive --platform atcoder --out some.tar.zst");
    let grade = |release| {
        bench.ok(&format!(
            "--home none eval --release {release} --answers home/example-answers.jsonl"
        ))
    };
    grade("all.tar.zst").says("pass@1 50.0 over 8");
    grade("some.tar.zst").says("over 2 problems");
}

#[test]
fn an_archive_never_writes_outside_its_folder() {
    let mut bench = Bench::new();
    bench.write("tmp/.keep", "");
    bench
        .env
        .push(("TMPDIR".into(), bench.path("tmp").display().to_string()));
    let outside = bench.path("made.jsonl.zst").display().to_string();
    for (name, kind) in [
        ("../../made.jsonl.zst", tar::EntryType::Regular),
        (&outside, tar::EntryType::Regular),
        ("problems.jsonl.zst", tar::EntryType::Symlink),
    ] {
        let (mut header, mut archive) = (tar::Header::new_ustar(), tar::Builder::new(Vec::new()));
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_link_name(&outside).unwrap();
        header.set_size(0);
        header.set_cksum();
        archive.append(&header, &[][..]).unwrap();
        bench.write(
            "bad.tar.zst",
            zstd::encode_all(&archive.into_inner().unwrap()[..], 1).unwrap(),
        );
        bench
            .run("release verify bad.tar.zst")
            .exits(1)
            .says("which is no file of a release");
        assert_eq!(files(bench.path("")).len(), 2);
    }
}

#[test]
fn every_export_carries_links_credit_and_terms() {
    let bench = Bench::with_sample();
    bench.ok("release export v1 --format livecodebench --scenario execution --out rows.jsonl");
    bench.ok("release export v1 --format parquet --out dataset");
    assert!(
        read(bench.path("rows.jsonl.NOTICE.md")).contains("900001: https://leetcode.com/problems/")
    );
    for file in ["rows.jsonl.NOTICE.md", "dataset/README.md"] {
        assert!(read(bench.path(file)).contains("Credit and terms"));
    }
    bench.write("project/README.md", "Mine.");
    bench
        .run("release export v1 --format parquet --out project")
        .exits(1)
        .says("is not an export's card");
}

#[test]
#[ignore = "needs the Python packages in .ci/requirements.txt"]
fn the_real_readers_load_every_export() {
    let bench = Bench::with_sample();
    for scenario in ["generation", "repair", "execution", "output-prediction"] {
        bench.ok(&format!(
            "release export v1 --scenario {scenario} --format livecodebench --out {scenario}.jsonl"
        ));
        bench.ok(&format!(
            "release export v1 --scenario {scenario} --format parquet --out {scenario}"
        ));
        let mut reader = bench.program("python3");
        reader
            .arg(in_repository("tests/readers.py"))
            .arg(scenario)
            .env("HF_HOME", bench.path("cache"))
            .env("HF_HUB_OFFLINE", "1");
        Output::of(&mut reader).exits(0).says(&format!(
            "{} rows",
            bench.rows(&format!("{scenario}.jsonl")).len()
        ));
    }
}

#[test]
#[ignore = "needs the Python packages in .ci/requirements.txt"]
fn livecodebenchs_runner_asks_and_grades_every_export_and_its_answers_come_back() {
    let mut double = function(
        "901",
        "n: int) -> int",
        "Double it.",
        &[("1", "2"), ("4", "8")],
    );
    double["contest_id"] = json!("weekly-contest-901");
    let own_problems = Bench::holding(&[echo("abc9001_a"), echo("Zeta"), double]);
    own_problems.ok("release create");
    let programs = json!({
        "abc9001_a": "print(input())", "Zeta": "print(input())",
        "901": "class Solution:\n    def f(self, n):\n        return 2 * n",
    });
    own_problems.write("programs.json", programs.to_string());
    let sample = Bench::with_sample();

    for (bench, scenario, runners_name) in [
        (&own_problems, "generation", "codegeneration"),
        (&sample, "execution", "codeexecution"),
        (&sample, "output-prediction", "testoutputprediction"),
    ] {
        for (format, out) in [("parquet", "dataset"), ("livecodebench", "rows.out.jsonl")] {
            bench.ok(&format!(
                "release export v1 --scenario {scenario} --format {format} --for-runner --out {out}"
            ));
            let mut runner = bench.program("python3");
            runner
                .arg(in_repository("tests/runner.py"))
                .args([runners_name, out])
                .env("HF_HOME", bench.path(&format!("cache-{scenario}")))
                .env("HF_HUB_OFFLINE", "1");
            Output::of(&mut runner).exits(0);
        }
        for answers in ["runner_eval_all.json", "lists.json"] {
            let summary = bench
                .ok(&format!(
                    "eval --release v1 --scenario {scenario} --answers {answers} --json"
                ))
                .json();
            assert_eq!(summary["pass_at_1"], 50.0, "{scenario}, {answers}");
            assert_eq!(summary["items"], bench.rows("rows.out.jsonl").len());
        }
    }
}

#[test]
fn an_export_says_when_it_replaces_another_or_has_another_digest() {
    let bench = Bench::with_sample();
    for (format, out) in [("parquet", "dataset"), ("livecodebench", "rows.jsonl")] {
        let export = format!("release export v1 --format {format} --out {out}");
        assert!(!bench.ok(&export).stderr.contains("replaced"));
        bench
            .ok(&format!("{export} --scenario execution"))
            .says(&format!("replaced an earlier one at {out}"))
            .says("add --for-runner");
    }
    let archive = "release export v1 --format archive --out a.tar.zst";
    let whole = bench.ok(&format!("{archive} --include-examples-only"));
    assert!(!whole.stderr.contains("digest"), "{}", whole.stderr);
    bench
        .ok(&format!("{archive} --difficulty easy"))
        .says(&format!("and that of v1 is {}", text(&bench.digest("v1"))));
    bench.run(&format!("{archive} --for-runner")).exits(2);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_survives_a_release_an_archive_and_an_export(
        problems in prop::collection::vec(("(?s).{0,60}", prop::collection::hash_map("(?s).{0,30}", "(?s).{0,30}", 1..5)), 1..4)
    ) {
        let row = |(id, (statement, tests)): (usize, &(String, std::collections::HashMap<String, String>))| {
            let mut tests: Vec<_> = tests.iter().map(|(input, output)| (&**input, &**output)).collect();
            tests.sort_unstable();
            problem(&format!("p{id}"), &format!("{}{statement}", "Print the answer to the input. ".repeat(20)), &tests)
        };
        let given: Vec<_> = problems.iter().enumerate().map(row).collect();
        let bench = Bench::holding(&given);
        bench.ok("release create");
        bench.ok("release export v1 --include-examples-only --format archive --out a.tar.zst");
        bench.ok("release verify a.tar.zst").says(text(&bench.digest("v1")));
        bench.ok("release export a.tar.zst --include-examples-only --format livecodebench --out out.jsonl");
        let content = |row: &Value| {
            let tests = ["public_test_cases", "private_test_cases"].map(|list| serde_json::from_str::<Vec<Value>>(text(&row[list])).unwrap());
            let tests = tests.map(|list| list.iter().map(|test| json!([test["input"], test["output"]])).collect::<Value>());
            json!([row["question_id"], row["question_content"], row["contest_date"], tests])
        };
        prop_assert_eq!(bench.rows("out.jsonl").iter().map(content).collect::<Value>(), given.iter().map(content).collect::<Value>());
    }
}

#[test]
fn an_export_keeps_the_mark_of_model_written_tests() {
    let bench = Bench::with_sample();
    bench.ok("release export v1 --format livecodebench --out all.jsonl.gz");
    assert!(
        std::fs::read(bench.path("all.jsonl.gz"))
            .unwrap()
            .starts_with(&[0x1f, 0x8b])
    );
    bench.ok("--home other import all.jsonl.gz");
    bench.ok("--home other release create");
    for release in ["v1", "all.jsonl.gz", "other/releases/v1"] {
        bench
            .ok(&format!("eval --release {release} --answers home/example-answers.jsonl --exclude-model-tests"))
            .says("over 1 problem");
    }
    bench
        .run("--home other import home/example-answers.jsonl")
        .exits(1)
        .says("holds answers");
}
