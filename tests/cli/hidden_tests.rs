//! Official tests, reference solutions, and generated tests.

use std::io::Write;

use serde_json::{Value, json};

use crate::common::*;

pub const LARGEST: &str = "input()\nprint(max(map(int, input().split())))";
pub const SORTING: &str = "input()\nprint(sorted(map(int, input().split()))[-1])";
/// Passes the example.
pub const FORGETS_NEGATIVES: &str = "input()\nprint(max(0, *map(int, input().split())))";

/// `more` is one more constraint.
pub fn largest(id: &str, more: &str) -> Value {
    let statement = format!(
        "Print the largest of A.\n\nInput\n\nThe input is given from Standard Input in the following format:\nN\nA_1 A_2 \\ldots A_N\n\n\
         Output\n\nPrint the answer.\n\nConstraints\n\n- 1 \\leq N \\leq 30000\n- -100 \\leq A_i \\leq 100\n{more}\n\nSample Input 1\n\n3\n1 5 2\n\nSample Output 1\n\n5"
    );
    problem(id, &statement, &[("3\n1 5 2\n", "5\n")])
}

pub fn solved(problems: &[Value], programs: &[&str]) -> Bench {
    let bench = Bench::holding(problems);
    let row =
        |problem: &Value| json!({ "question_id": problem["question_id"], "code_list": programs });
    bench.write_rows(
        "solutions.jsonl",
        &problems.iter().map(row).collect::<Vec<_>>(),
    );
    bench.ok("solutions add solutions.jsonl");
    bench
}

/// The inputs of a problem's tests of one origin.
pub fn inputs(bench: &Bench, id: &str, origin: &str) -> Vec<String> {
    let shown = bench.ok(&format!("show {id} --tests --json")).json();
    let tests = shown["test_cases"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|test| test["origin"] == origin);
    tests.map(|test| text(&test["input"]).to_owned()).collect()
}

fn numbers(input: &str) -> Vec<i64> {
    input
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

#[test]
fn generated_tests_are_valid_seeded_and_catch_wrong_and_slow_programs() {
    let [bench, twin] =
        [(); 2].map(|()| solved(&[largest("a", "")], &[LARGEST, SORTING, "print(4)"]));
    bench.ok("tests build").says("for 1 problem");
    bench.ok("tests build").says("1 unchanged");
    twin.ok("tests build --jobs 1");
    let generated = inputs(&bench, "a", "generated");
    assert!((60..90).contains(&generated.len()) && generated[5..].is_sorted_by_key(String::len));
    assert_eq!(generated, inputs(&twin, "a", "generated"));
    for input in generated.iter().map(|input| numbers(input)) {
        assert!(
            input[0] as usize == input.len() - 1
                && input[0] >= 1
                && input[1..].iter().all(|a| a.abs() <= 100)
        );
    }
    assert!(generated.iter().any(|input| input.starts_with("30000\n")));
    let evidence = &bench.ok("show a --json").json()["evidence"];
    assert!(evidence["references"] == 2 && evidence["mutants_killed"].as_f64() > Some(0.0));

    let quadratic = "input()\na = list(map(int, input().split()))\nprint(max(x for x in a if sum(y > x for y in a) == 0))";
    let programs = [SORTING, FORGETS_NEGATIVES, quadratic, LARGEST];
    bench.write_rows(
        "audit.jsonl",
        &[json!({ "question_id": "a", "code_list": programs, "graded_list": [true, false, false, false] })],
    );
    let audit = bench
        .ok("tests audit audit.jsonl --json --time-limit 1")
        .json();
    assert_eq!(
        json!([
            audit["wrong"],
            audit["wrong_caught"],
            audit["right"],
            audit["right_rejected"]
        ]),
        json!([3, 2, 1, 0])
    );
}

#[test]
fn an_audit_judges_no_program_whose_problem_has_several_answers_and_no_checker() {
    let statement = "Print a divisor of N. If there are multiple answers, print any of them.";
    let bench = Bench::holding(&[largest("a", ""), problem("b", statement, &[("6\n", "2\n")])]);
    let rows = [
        json!({ "question_id": "a", "code_list": [LARGEST], "graded_list": [true] }),
        json!({ "question_id": "b", "code_list": ["print(1)", "print(0)"], "graded_list": [true, false] }),
    ];
    bench.write_rows("audit.jsonl", &rows);
    let audit = bench.run("tests audit audit.jsonl --json").exits(3).json();
    assert!(audit["wrong_caught"] == 0 && audit["right_rejected"] == 0);
    assert_eq!(audit["ungraded"].as_array().unwrap().len(), 2);
}

#[test]
fn a_split_quarantines_the_problem_until_a_majority_settles_it() {
    let bench = solved(&[largest("a", "")], &[LARGEST, FORGETS_NEGATIVES]);
    bench.ok("tests build").says("1 with no agreement");
    bench.ok("status").says("1 quarantined: a");
    bench.ok("show a").says("on the input");
    bench.write("more/a/sorting.py", SORTING);
    bench.ok("solutions add more").says("1 solution added");
    bench.ok("tests build");
    bench
        .ok("release create")
        .says("1 problem (0 with examples only)");
}

#[test]
fn a_constraint_that_is_not_understood_is_reported_and_an_operator_can_stand_in() {
    let bench = solved(&[largest("a", "- A is a lucky sequence.")], &[LARGEST]);
    bench.ok("tests build").says("1 with no specification");
    bench
        .ok("tests specs")
        .says("not understood: A is a lucky sequence");
    assert_eq!(
        bench.ok("status --json").json()["platforms"]["atcoder"]["no_specification"],
        1
    );

    bench.write(
        "home/sources/errata.toml",
        "[a]\nreason = 'Lucky means an even sum.'\ngenerator = 'g.py'\nvalidator = 'v.py'",
    );
    bench.write(
        "home/sources/g.py",
        "seed, size = map(int, input().split())\nprint(2)\nprint(seed, 77)",
    );
    bench.write("home/sources/v.py", "raise SystemExit(1)");
    bench.ok("tests build");
    bench.ok("show a").says("the validator rejects example 1");
    bench.write(
        "home/sources/v.py",
        "input()\nraise SystemExit(sum(map(int, input().split())) % 2)",
    );
    bench
        .run("tests build")
        .exits(3)
        .says("an input of the generator is not valid");
    let generated = inputs(&bench, "a", "generated");
    assert!(generated.iter().any(|input| input.ends_with(" 77\n")));
    assert!(
        generated
            .iter()
            .map(|input| numbers(input))
            .all(|input| input[1..].iter().sum::<i64>() % 2 == 0 && input[1] <= 100)
    );
}

#[test]
fn a_cpp_reference_counts() {
    let cpp = "#include <cstdio>\nint main() { int n, a, m = -100; scanf(\"%d\", &n); while (n--) { scanf(\"%d\", &a); if (a > m) m = a; } printf(\"%d\\n\", m); }";
    solved(&[largest("a", "")], &[cpp])
        .ok("tests build")
        .says("for 1 problem");
}

#[test]
fn official_tests_are_read_in_the_usual_layouts() {
    let bench = Bench::holding(&[largest("abc9001_a", "")]);
    for (name, content) in [
        ("ABC9001/A/in/1.txt", "1\r\n1\r\n"),
        ("ABC9001/A/out/1.txt", "1\r\n"),
        ("loose/2.in", "1\n2\n"),
        ("loose/2.ans", "2\n"),
        ("loose/3.in", "1\n3\n"),
        ("loose/4.in", &format!("{}...", "7".repeat(511))),
        ("loose/4.out", "7\n"),
    ] {
        bench.write(name, content);
    }
    let mut zip = zip::ZipWriter::new(std::fs::File::create(bench.path("tests.zip")).unwrap());
    for (name, content) in [
        ("../abc9001_a/5.in", "1\n5\n"),
        ("../abc9001_a/5.out", "5\n"),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap();

    bench.ok("tests add ABC9001").says("1 test added");
    bench.ok("tests add ABC9001").says("1 known already");
    bench.run("tests add loose").exits(1).says("pass --problem");
    bench
        .run("tests add loose --problem abc9001_a")
        .exits(3)
        .says("3.in has no output file")
        .says("cut short");
    bench.ok("tests add tests.zip");
    assert!(!bench.path("abc9001_a").exists());
    assert_eq!(
        inputs(&bench, "abc9001_a", "official"),
        ["1\n1\n", "1\n2\n", "1\n5\n"]
    );
}

#[test]
fn a_wrong_solution_that_costs_the_tests_is_named_and_can_be_removed() {
    let bench = solved(&[largest("a", "")], &[LARGEST]);
    bench.ok("tests build");
    bench.write("a.py", FORGETS_NEGATIVES);
    bench.ok("solutions add a.py");
    let listed = bench.ok("solutions list a --json").json();
    let wrong = text(
        &listed
            .as_array()
            .unwrap()
            .iter()
            .find(|solution| solution["verified"] == false)
            .unwrap()["digest"],
    );
    bench
        .ok("tests build")
        .says("a loses its generated tests")
        .says(wrong);
    bench
        .run("solutions remove a 00000000")
        .exits(1)
        .says("has no solution");
    bench
        .ok(&format!("solutions remove A {wrong}"))
        .says("file a.py");
    bench.ok("tests build").says("for 1 problem");
}
