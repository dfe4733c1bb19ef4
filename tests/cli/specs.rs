//! Specifications as users meet them: the `spec` commands, errata, rebuilds, releases and grades.

use serde_json::json;

use crate::common::*;
use crate::hidden_tests::{LARGEST, SORTING, inputs, largest, solved};

pub const LUCKY: &str = "- A is a lucky sequence.";
/// The specification of [`largest`], where lucky means an even sum.
pub const EVEN_SUM: &str = "line N\nline A[1..N]\n\n1 <= N <= 300\nfor i in 1..N: -100 <= A[i] <= 100\n\
                            sum(A[i] for i in 1..N) % 2 == 0\n";

pub fn has_even_sum(input: &str) -> bool {
    let items = input.split_whitespace().skip(1);
    items.map(|item| item.parse::<i64>().unwrap()).sum::<i64>() % 2 == 0
}

fn name_in_erratum(bench: &Bench, spec: impl AsRef<[u8]>) {
    bench.write(
        "home/sources/errata.toml",
        "[a]\nreason = 'Lucky means an even sum.'\nspec = 'a.spec'",
    );
    bench.write("home/sources/a.spec", spec);
}

#[test]
fn samples_pass_the_check_and_a_broken_rule_is_named() {
    let bench = Bench::holding(&[largest("a", "")]);
    bench
        .ok("spec show a")
        .says("for i in 1..N: -100 <= A[i] <= 100");
    let samples = bench.ok("spec sample a --count 3 --json").json();
    assert_eq!(samples.as_array().unwrap().len(), 3);
    assert_ne!(
        samples,
        bench.ok("spec sample a --count 3 --json --seed 1").json()
    );
    for flags in ["", "--large"] {
        let input = bench.ok(&format!("spec sample a {flags}")).stdout;
        assert_eq!(input.starts_with("30000\n"), flags == "--large");
        bench.write("input.txt", input);
        bench.ok("spec check a input.txt").says("is a valid input");
    }
    bench.write("input.txt", "\u{feff}2\r\n1 2\r\n");
    bench.ok("spec check a input.txt");
    let piped = std::fs::File::open(bench.path("input.txt")).unwrap();
    Output::of(bench.command("spec check a -").stdin(piped)).exits(0);
    bench.write("input.txt", "2\n1 101\n");
    bench
        .run("spec check a input.txt")
        .exits(1)
        .says("input.txt")
        .says("-100 <= A[i] <= 100")
        .says("A[i] = 101");
    bench
        .run("spec check a missing.txt")
        .exits(1)
        .says("missing.txt");
    bench.run("spec show b").exits(1).says("no problem b");
}

#[test]
fn a_partial_reading_is_mended_by_editing_one_line() {
    let bench = solved(&[largest("a", LUCKY)], &[LARGEST]);
    let shown = bench.ok("spec show a").says("it is not full").stdout;
    let unread = shown
        .lines()
        .find(|line| line.starts_with("# unread: A is a lucky sequence"))
        .unwrap();
    bench.run("spec sample a").exits(1).says("lucky");
    bench.write("input.txt", "1\n1\n");
    bench.run("spec check a input.txt").exits(1).says("unread");

    name_in_erratum(
        &bench,
        shown.replace(unread, "sum(A[i] for i in 1..N) % 2 == 0"),
    );
    let survey = bench.ok("tests specs --json").json();
    assert_eq!(
        json!([survey["lacking"], survey["mended"]]),
        json!([{}, ["a"]])
    );
    bench.ok("tests build").says("for 1 problem");
    let generated = inputs(&bench, "a", "generated");
    assert!(generated.iter().all(|input| has_even_sum(input)));
    assert!(generated.iter().any(|input| input.starts_with("30000\n")));
}

#[test]
fn a_release_carries_the_specification_and_a_change_to_it_rebuilds_the_tests() {
    let bench = solved(&[largest("a", LUCKY)], &[LARGEST]);
    name_in_erratum(&bench, EVEN_SUM);
    bench.ok("tests build");
    bench.ok("tests build").says("1 unchanged");
    bench.ok("release create");
    assert_eq!(
        bench.rows("home/releases/v1/problems.jsonl.zst")[0]["spec"],
        EVEN_SUM
    );

    let has_negative = || {
        inputs(&bench, "a", "generated")
            .iter()
            .any(|input| input.contains('-'))
    };
    assert!(has_negative());
    name_in_erratum(&bench, EVEN_SUM.replace("-100", "0"));
    bench.ok("tests build").says("for 1 problem");
    assert!(!has_negative());
}

#[test]
fn tests_are_rebuilt_when_the_statement_is_read_otherwise_than_it_was() {
    let bench = solved(&[largest("a", "")], &[LARGEST]);
    bench.ok("tests build");
    let store = rusqlite::Connection::open(bench.path("home/contestbench.db")).unwrap();
    let changed = store.execute(
        "UPDATE builds SET record = json_set(record, '$.spec', 'line N')",
        [],
    );
    assert_eq!(changed.unwrap(), 1);
    bench.ok("tests build").says("for 1 problem");
    bench.ok("tests build").says("1 unchanged");
}

#[test]
fn a_faulty_file_is_named_with_the_place_of_its_fault() {
    let bench = solved(&[largest("a", LUCKY)], &[LARGEST]);
    name_in_erratum(&bench, EVEN_SUM.replace("1 <= N", "1 <= M"));
    bench
        .run("tests build")
        .exits(1)
        .says("a.spec")
        .says("line 4, column 6");

    name_in_erratum(&bench, EVEN_SUM.replace("== 0", "== 1"));
    bench.ok("tests build").says("1 with no specification");
    bench.ok("tests specs").says("does not accept example 1");

    name_in_erratum(
        &bench,
        format!("\u{feff}{}", EVEN_SUM.replace('\n', "\r\n")),
    );
    assert_eq!(bench.ok("spec show a").stdout, EVEN_SUM);
}

#[test]
fn a_validator_stands_in_for_a_sentence_only_once_it_has_rejected_something() {
    let bench = solved(&[largest("a", LUCKY)], &[LARGEST]);
    bench.write(
        "home/sources/errata.toml",
        "[a]\nreason = 'Lucky means an even sum.'\nvalidator = 'v.py'",
    );
    bench.write("home/sources/v.py", "pass");
    bench.ok("tests build").says("1 with no specification");
    bench.ok("show a").says("the validator rejects none of");
    assert!(bench.ok("tests specs --json").json()["lacking"]["a"].is_array());

    bench.write(
        "home/sources/v.py",
        "input()\nraise SystemExit(sum(map(int, input().split())) % 2)",
    );
    bench.ok("tests build").says("for 1 problem");
    let generated = inputs(&bench, "a", "generated");
    assert!(generated.iter().all(|input| has_even_sum(input)));
    assert!(generated.iter().any(|input| input.starts_with("30000\n")));
    assert_eq!(bench.ok("tests specs --json").json()["lacking"], json!({}));
}

#[test]
fn weak_tests_are_marked_and_left_out_by_default() {
    let bench = solved(
        &[largest("a", LUCKY), largest("b", "")],
        &[LARGEST, SORTING],
    );
    name_in_erratum(
        &bench,
        format!("{EVEN_SUM}for i in 1..N: A[i] <= 5\ncount(A[i] == 5 for i in 1..N) >= 1"),
    );
    bench.ok("tests build");
    bench.ok("status").says("1 problem with weak tests: a");
    bench.ok("status --problems").says("weak (one answer)");
    bench.ok("release create");
    let released = bench.rows("home/releases/v1/problems.jsonl.zst");
    let grades: Vec<_> = released
        .iter()
        .map(|problem| &problem["evidence"]["grade"])
        .collect();
    assert_eq!(grades, ["weak", "strong"]);
    assert_eq!(released[1]["evidence"]["largest_size"], 1.0);

    let answers = ["a", "b"].map(|id| json!({ "question_id": id, "code_list": ["print(5)"] }));
    bench.write_rows("answers.jsonl", &answers);
    bench.ok("eval --release v1 --answers answers.jsonl --out all --include-weak-tests");
    let verdicts_of = |run| -> Vec<_> {
        let results = bench.verdicts(run).into_iter();
        results.map(|result| result["verdict"].clone()).collect()
    };
    assert_eq!(verdicts_of("all"), ["accepted", "wrong_answer"]);
    bench.ok("score all").says("50.0");
    assert!(
        !bench
            .ok("score all --exclude-weak-tests")
            .stdout
            .contains("50.0")
    );
    bench
        .ok("eval --release v1 --answers answers.jsonl --out firm")
        .says("1 problem with weak tests left out (see --include-weak-tests): a");
    assert_eq!(verdicts_of("firm"), ["wrong_answer"]);
    bench.ok("run verify firm");
    bench
        .run("eval --release v1 --answers answers.jsonl --out all")
        .exits(1)
        .says("add --include-weak-tests");

    for (flags, count) in [
        ("", 1),
        ("--include-weak-tests", 2),
        ("--include-examples-only", 2),
        ("--include-examples-only --exclude-weak-tests", 1),
    ] {
        bench.ok(&format!(
            "release export v1 --format livecodebench --out rows-{count}.jsonl {flags}"
        ));
        assert_eq!(bench.rows(&format!("rows-{count}.jsonl")).len(), count);
    }
}
