//! Importing, releasing and exporting.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::common::*;

fn echo(id: &str) -> Value {
    problem(id, "Print the input.", &[("1\n", "1\n"), (id, id)])
}

fn release(bench: &Bench, rows: &[Value]) {
    bench.write_rows("rows.jsonl", rows);
    bench.ok("import rows.jsonl");
    bench.ok("release create");
}

fn exported(bench: &Bench, arguments: &str) -> Vec<Value> {
    bench.ok(&format!(
        "release export {arguments} --format livecodebench --out out.jsonl"
    ));
    bench.rows("out.jsonl")
}

#[test]
fn the_digest_depends_on_content_and_not_on_order() {
    let (one, other) = (Bench::new(), Bench::new());
    release(&one, &[echo("a"), echo("b")]);
    release(&other, &[echo("b")]);
    release(&other, &[echo("a")]);
    assert_eq!(one.digest("v1"), other.digest("v2"));
    assert_ne!(one.digest("v1"), other.digest("v1"));
}

#[test]
fn a_later_release_shares_files_and_a_range_takes_what_is_new() {
    let bench = Bench::new();
    release(&bench, &[echo("a")]);
    release(&bench, &[echo("b")]);
    assert_eq!(
        files(bench.path("home/releases/v1/tests"))[0]
            .metadata()
            .unwrap()
            .nlink(),
        2
    );
    assert_eq!(
        exported(&bench, "v1..v2")
            .iter()
            .map(|row| &row["question_id"])
            .collect::<Vec<_>>(),
        ["b"]
    );
    assert_eq!(
        bench.ok("release list --json").json()[1]["counts"]["problems"],
        2
    );
    bench
        .run("release export v2..v1 --format livecodebench --out x")
        .exits(2);
    bench
        .run("release verify v7")
        .exits(1)
        .says("the latest is v2");
}

#[test]
fn an_export_imports_as_the_same_problems() {
    let (first, second) = (Bench::with_sample(), Bench::new());
    let rows = exported(&first, "latest --include-examples-only");
    release(&second, &rows);
    assert_eq!(exported(&second, "latest --include-examples-only"), rows);
}

#[test]
fn damage_is_named_never_graded_and_not_passed_on() {
    let bench = Bench::new();
    release(&bench, &[echo("a")]);
    bench.pose(&echo("a"), &["print(input())"]);
    let file = &files(bench.path("home/releases/v1/tests"))[0];
    std::fs::write(
        file,
        zstd::encode_all(&br#"{"origin":"example","input":"","output":""}"#[..], 1).unwrap(),
    )
    .unwrap();
    let name = file.file_name().unwrap().to_str().unwrap();
    bench.run("release verify latest").exits(1).says(name);
    bench
        .run("eval --release latest --answers answers.jsonl")
        .exits(1)
        .says(name);
    bench.ok("release create").says("released v2");
    bench.ok("release verify v2");

    let mut manifest = bench.json("home/releases/v2/manifest.json");
    manifest["counts"]["problems"] = json!(9);
    bench.write("home/releases/v2/manifest.json", manifest.to_string());
    bench
        .run("release verify v2")
        .exits(1)
        .says("manifest.json is damaged");
}

#[test]
fn newer_formats_are_refused() {
    let bench = Bench::new();
    release(&bench, &[echo("a")]);
    bench.write("home/releases/v1/manifest.json", r#"{"format": 99}"#);
    bench
        .run("release verify v1")
        .exits(1)
        .says("from a newer contestbench");
    rusqlite::Connection::open(bench.path("home/contestbench.db"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    bench
        .run("status")
        .exits(1)
        .says("from a newer contestbench");
}

#[test]
fn a_bad_row_is_named_and_the_rest_are_imported() {
    let bench = Bench::new();
    let mut bad = echo("b");
    bad["private_test_cases"] = json!("not base64!");
    bench.write_rows("rows.jsonl", &[echo("a"), bad, echo("c")]);
    bench
        .run("import rows.jsonl")
        .exits(3)
        .says("rows.jsonl, line 2 (b): private_test_cases")
        .says("2 rows new");
}

#[test]
fn errata_withdraw_from_the_next_release_but_not_from_a_file() {
    let bench = Bench::new();
    release(&bench, &[echo("a"), echo("b"), echo("c")]);
    let errata = "[a]\nreason = 'Leaked.'\nwithdraw = true\n[B]\nreason = 'Bad.'\nwithdraw_tests = ['imported']";
    bench.write("home/sources/errata.toml", errata);
    bench
        .ok("release create")
        .says("released v2: 2 problems (1 with examples only)");
    assert_eq!(
        bench.rows("home/releases/v2/left_out.jsonl.zst")[0]["detail"],
        "Leaked."
    );
    assert_eq!(
        (
            exported(&bench, "v2").len(),
            exported(&bench, "v1").len(),
            exported(&bench, "rows.jsonl").len()
        ),
        (1, 3, 3)
    );
}

#[test]
fn answers_are_joined_by_id_and_the_rest_is_counted() {
    let bench = Bench::new();
    release(
        &bench,
        &[
            echo("7"),
            echo("a"),
            echo("b"),
            echo("c"),
            problem("d", "Print it.", &[("1", "1")]),
        ],
    );
    let answer = |id: Value, programs: Value, graded: Value| json!({ "question_id": id, "code_list": programs, "graded_list": graded });
    let answers = [
        answer(
            json!(7),
            json!(["print(input())", "print(1)"]),
            json!([true, true]),
        ),
        answer(json!("A"), json!([]), Value::Null),
        answer(json!("b"), json!(["print(input())"]), json!([true])),
        answer(json!("z"), json!(["print(1)"]), Value::Null),
    ];
    bench.write("answers.json", json!(answers).to_string());
    let evaluate = |flags| {
        bench.run(&format!(
            "eval --release latest --answers answers.json --out run {flags}"
        ))
    };
    evaluate("")
        .exits(0)
        .says("pass@1 50.0 over 3 problems")
        .says("1 answer had no problem in the release: z")
        .says("1 problem had no answer: c")
        .says("1 problem with no hidden tests left out")
        .says("1 of the verdicts differ");
    assert_eq!(
        bench.rows("run/differences.jsonl"),
        [json!({ "id": "7", "sample": 1, "verdict": "wrong_answer", "passed_in_file": true })]
    );
    assert_fits("run-difference", &bench.rows("run/differences.jsonl"));
    evaluate("--since 2030-01-01")
        .exits(1)
        .says("from 2025-01-04 to 2025-01-04");
    evaluate("--name other").exits(1).says("other settings");
    bench.write_rows("answers.json", &[answers[0].clone(), answers[0].clone()]);
    evaluate("").exits(1).says("answers.json, line 2");
}
