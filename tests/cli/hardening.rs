//! Inputs that come from outside a build: `tests harden` and `tests add --input-only`.

use serde_json::{Value, json};

use crate::common::*;
use crate::hidden_tests::{FORGETS_NEGATIVES, LARGEST, SORTING, inputs, largest, solved};
use crate::searching::{shown, tests_for};

/// A program that is wrong wherever the largest value is 1, except on the present tests.
fn wrong_off_the_tests(bench: &Bench) -> String {
    let tests = inputs(bench, "a", "generated");
    let words = tests
        .iter()
        .map(|input| Vec::from_iter(input.split_whitespace()));
    let known = Vec::from_iter(words.filter(|words| words.contains(&"1") && words.len() < 500));
    format!(
        "words = open(0).read().split()\nbest = max(map(int, words[1:]))\n\
         print(best + (best == 1 and 3 < len(words) < 500 and words not in {known:?}))"
    )
}

fn answers(bench: &Bench, programs: &[&str]) {
    bench.write_rows(
        "answers.jsonl",
        &[json!({ "question_id": "a", "code_list": programs })],
    );
}

#[test]
fn a_run_is_searched_against_and_regraded_and_the_next_release_names_its_model() {
    let bench = solved(&[largest("a", "")], &[LARGEST, SORTING]);
    bench.ok("tests build");
    bench.ok("release create");
    let before = inputs(&bench, "a", "generated");
    answers(
        &bench,
        &[
            SORTING,
            &wrong_off_the_tests(&bench),
            FORGETS_NEGATIVES,
            "print(0)",
        ],
    );
    bench
        .ok("eval --release v1 --answers answers.jsonl --name sly --out run")
        .says("pass@1 50.0");
    let run = bench.snapshot("run");

    let hardened = bench.ok("tests harden run --json").json();
    let counts = ["programs", "caught", "searched", "broken", "tests"].map(|name| &hardened[name]);
    assert_eq!(json!(counts), json!([2, 0, 2, 1, 1]));
    let score = &hardened["scores"][0];
    assert_eq!(
        json!([score["model"], score["before"], score["after"]]),
        json!(["sly", 50.0, 25.0])
    );
    assert_eq!(hardened["findings"][0]["sample"], 1);
    assert_eq!(bench.snapshot("run"), run);

    let [test] = &tests_for(&bench, "hardening")[..] else {
        panic!("{}", shown(&bench)["evidence"]);
    };
    assert!(text(&test["input"]).len() <= "4\n1 0 0 0\n".len(), "{test}");
    assert_eq!(text(&test["output"]).trim(), "1");
    assert_eq!(inputs(&bench, "a", "generated")[..before.len()], before);

    bench
        .ok("tests harden run")
        .says("the store's tests caught 1")
        .says("-25.0")
        .says("0 new tests");
    bench.ok("tests build --force");
    bench.ok("release create");
    bench
        .ok("show a --tests --release v2")
        .says("hardening, found in sly");
    bench
        .ok("eval --release v2 --answers run")
        .says("pass@1 25.0");
}

#[test]
fn a_program_that_is_too_slow_on_a_new_large_input_is_broken() {
    let bench = solved(&[largest("a", "")], &[LARGEST, SORTING]);
    bench.ok("tests build --time-limit 1");
    let lengths = Vec::from_iter(inputs(&bench, "a", "generated").iter().map(String::len));
    let slow = format!(
        "text = open(0).read()\nwhile len(text) > 20000 and (len(text), sum(map(int, text.split()))) not in {:?}: pass\nprint(max(map(int, text.split()[1:])))",
        Vec::from_iter(
            lengths
                .into_iter()
                .zip(inputs(&bench, "a", "generated").iter().map(|input| {
                    input
                        .split_whitespace()
                        .map(|word| word.parse::<i64>().unwrap())
                        .sum::<i64>()
                }))
        )
    );
    answers(&bench, &[&slow]);
    let hardened = bench
        .ok("tests harden answers.jsonl --json --time-limit 1")
        .json();
    assert_eq!(hardened["findings"][0]["verdict"], "time_limit");
    assert_eq!(hardened["broken"], 1);
}

#[test]
fn one_reference_cannot_convict_a_program() {
    let bench = solved(&[largest("a", "")], &[LARGEST]);
    bench.ok("tests build");
    answers(&bench, &[&wrong_off_the_tests(&bench)]);
    bench
        .ok("tests harden answers.jsonl")
        .says("1 program not searched against, for lack of two references")
        .says("0 new tests");
    bench.write_rows(
        "other.jsonl",
        &[json!({ "question_id": "z", "code_list": ["print(1)"] })],
    );
    bench
        .run("tests harden other.jsonl")
        .exits(1)
        .says("no program that passed is for");
    bench
        .run("tests harden missing.jsonl")
        .exits(1)
        .says("missing.jsonl");
}

#[test]
fn a_test_from_hardening_goes_when_only_one_reference_is_left_behind_it() {
    let bench = solved(&[largest("a", "")], &[LARGEST, SORTING]);
    bench.ok("tests build");
    answers(&bench, &[&wrong_off_the_tests(&bench)]);
    bench.ok("tests harden answers.jsonl");
    assert_eq!(tests_for(&bench, "hardening").len(), 1);

    let solutions = bench.ok("solutions list a --json").json();
    bench.ok(&format!(
        "solutions remove a {}",
        text(&solutions[0]["digest"])
    ));
    bench
        .ok("tests build")
        .says("only one reference answers it");
    assert!(tests_for(&bench, "hardening").is_empty());
}

fn added(bench: &Bench) -> Value {
    let tests = tests_for(bench, "added");
    tests
        .iter()
        .map(|test| json!([test["input"], test["output"]]))
        .collect()
}

#[test]
fn an_added_input_is_answered_by_the_references_and_outlasts_a_rebuild() {
    let bench = solved(&[largest("a", "")], &[LARGEST, SORTING]);
    bench.write("hack.txt", "\u{feff}4\r\n-7  31 -59 26 \r\n\r\n");
    let command = "tests add hack.txt --problem A --input-only";
    bench.ok(command).says("1 test added");
    bench.ok(command).says("1 known already");
    bench.ok("tests build --force");
    assert_eq!(added(&bench), json!([["4\n-7 31 -59 26\n", "31\n"]]));
    bench.run("tests add hack.txt --input-only").exits(2);
    bench
        .run("tests add hack.txt --problem a --time-limit 1")
        .exits(2);
}

#[test]
fn an_input_that_is_invalid_or_disputed_is_refused_and_not_kept() {
    let differs = "n = int(input())\na = list(map(int, input().split()))\nprint(max(a) + (a == [31, 41, 59]))";
    let bench = solved(&[largest("a", "")], &[LARGEST, differs]);
    for (input, cause) in [
        ("2\n1 101\n", "it breaks"),
        ("2\n1\n", "should have 2 values"),
        ("\n", "it is empty"),
        (&"1 ".repeat(4 << 20), "over the limit of 6 MiB"),
        ("3\n31 41 59\n", "the references answer"),
    ] {
        bench.write("hack.txt", input);
        bench
            .run("tests add hack.txt --problem a --input-only")
            .exits(1)
            .says("hack.txt")
            .says(cause);
    }
    assert!(!bench.ok("tests build").stderr.contains("added input"));
    assert_eq!(added(&bench), json!([]));
}

#[test]
fn added_inputs_alone_are_a_weak_suite() {
    let bench = solved(&[largest("a", "- A is a lucky sequence.")], &[LARGEST]);
    bench.write("hack.txt", "2\n7 8\n");
    bench.ok("tests add hack.txt --problem a --input-only");
    assert_eq!(added(&bench), json!([["2\n7 8\n", "8\n"]]));
    bench.ok("show a").says("weak (only added inputs)");
}
