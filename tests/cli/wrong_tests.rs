//! No wrong test is stored or released, whether it comes from a reference, a helper program or a file.

use serde_json::{Value, json};

use crate::common::*;
use crate::hidden_tests::{LARGEST, inputs, largest, solved};

fn two_parts() -> Value {
    let statement = "Split N in two positive parts.\n\nInput\n\nThe input is given from Standard Input in the following \
                     format:\nN\n\nOutput\n\nPrint the parts.\n\nConstraints\n\n- 2 \\leq N \\leq 1000\n";
    problem("a", statement, &[("10\n", "5 5\n")])
}

const HALVES: &str = "n = int(input())\nprint(n // 2, n // 2)";

fn add_checker(bench: &Bench) {
    bench.write(
        "home/sources/errata.toml",
        "[a]\nreason = 'Several answers.'\nchecker = { kind = 'program', file = 'c.py' }",
    );
    bench.write(
        "home/sources/c.py",
        "n, answer = (open(name).read() for name in sys.argv[1:3])\nsys.exit(sum(map(int, answer.split())) != int(n))",
    );
}

#[test]
fn a_references_answer_that_the_checker_rejects_is_no_expected_output() {
    let bench = solved(
        &[two_parts()],
        &[HALVES, &format!("{HALVES} # The same mistake.")],
    );
    add_checker(&bench);
    bench.ok("tests build");
    assert!(inputs(&bench, "a", "generated").is_empty());
    bench
        .ok("status --problems")
        .says("the checker rejects the answer of solution");

    bench.write("a.py", "print(1, int(input()) - 1)");
    bench.ok("solutions add a.py");
    bench.ok("tests build").says("for 1 problem");
    bench.ok("release create");
    bench.write_rows(
        "answers.jsonl",
        &[json!({ "question_id": "a", "code_list": [HALVES, "print(int(input()) - 1, 1)"] })],
    );
    bench
        .ok("eval --release latest --answers answers.jsonl")
        .says("1 accepted, 1 wrong_answer");
}

#[test]
fn a_known_test_whose_output_the_checker_rejects_is_named() {
    let bench = Bench::holding(&[two_parts()]);
    add_checker(&bench);
    bench.write_rows(
        "official.jsonl",
        &[json!({ "question_id": "a", "input": "5\n", "output": "2 2\n" })],
    );
    bench.ok("tests add official.jsonl");
    bench
        .run("tests build")
        .exits(3)
        .says("the checker rejects the expected output of its test");
}

#[test]
fn solutions_that_all_answer_an_example_otherwise_suggest_several_answers() {
    let bench = solved(&[two_parts()], &["print(1, int(input()) - 1)"]);
    bench.ok("tests build");
    bench
        .ok("status --problems")
        .says("if several answers are right");

    let bench = solved(&[two_parts()], &["1 / 0", "pass"]);
    bench.ok("tests build");
    assert!(
        !bench
            .ok("status --problems")
            .stdout
            .contains("several answers")
    );
}

/// How many tests are generated with this validator for a sentence that is not understood.
fn tests_with_validator(file: &str, validator: &str) -> (usize, Bench) {
    let bench = solved(&[largest("a", "- A is a lucky sequence.")], &[LARGEST]);
    bench.write(
        "home/sources/errata.toml",
        format!("[a]\nreason = 'Lucky means no zero.'\nvalidator = '{file}'"),
    );
    bench.write(&format!("home/sources/{file}"), validator);
    bench.ok("tests build --time-limit 1");
    (inputs(&bench, "a", "generated").len(), bench)
}

const READ: &str = "input()\na = list(map(int, input().split()))\n";

#[test]
fn a_validator_that_only_crashes_or_hangs_has_rejected_nothing() {
    for slip in [
        "a[1]",
        "assert a[1] is not None",
        "if a[1] is None: raise ValueError",
        "while len(a) == 1: pass",
        "if len(a) == 1: os.abort()",
        "import threading\nthreading.Thread(target=lambda: a[1]).start()",
    ] {
        let (count, bench) = tests_with_validator("v.py", &format!("{READ}{slip}"));
        assert_eq!(count, 0, "{slip}");
        bench
            .ok("show a")
            .says("the validator gives no answer on some inputs");
    }
}

#[test]
fn a_validator_rejects_by_its_status_an_assertion_or_its_own_exception() {
    let in_cpp = "#include <cassert>\n#include <cstdio>\nint main() { for (int a; scanf(\"%d\", &a) == 1;) assert(a != 0); }";
    let mut validators = Vec::from(
        [
            "exit(0 in a)",
            "assert 0 not in a",
            "if 0 in a:\n  raise ValueError('a zero')",
        ]
        .map(|check| ("v.py", format!("{READ}{check}"))),
    );
    validators.push(("v.cpp", in_cpp.to_owned()));
    for (file, validator) in validators {
        let (count, bench) = tests_with_validator(file, &validator);
        assert!(count > 0, "{validator}");
        let generated = inputs(&bench, "a", "generated");
        assert!(
            !generated
                .iter()
                .flat_map(|input| input.split_whitespace())
                .any(|word| word == "0")
        );
    }
}

#[test]
fn an_erratums_generator_that_fails_is_a_failure_until_it_is_mended() {
    let bench = solved(&[largest("a", "")], &[LARGEST]);
    bench.write(
        "home/sources/errata.toml",
        "[a]\nreason = 'More tests.'\ngenerator = 'g.py'",
    );
    for (generator, cause) in [("1 / 0", "failed on seed 1"), ("pass", "prints nothing")] {
        bench.write("home/sources/g.py", generator);
        for _ in 0..2 {
            bench.run("tests build").exits(3).says(cause);
        }
    }
    bench.write(
        "home/sources/g.py",
        "print(1)\nprint(int(input().split()[0]) % 100)",
    );
    bench.ok("tests build");
}

#[test]
fn a_test_that_codeforces_has_cut_is_refused_by_every_route() {
    let cut = format!("300\r\n{}...", "7 ".repeat(253));
    let mut row = problem(
        "99001_A",
        "Print the last.",
        &[("1\n5\n", "5\n"), ("1\n6\n", "6\n"), (&cut, "7\n")],
    );
    row["platform"] = json!("codeforces");
    let bench = Bench::new();
    bench.judge(
        &row,
        "",
        &[("accepted", "print(int(open(0).read().split()[-1]))")],
    );
    bench.ok("import release.jsonl").says("1 test left out");
    assert_eq!(inputs(&bench, "99001_A", "imported"), ["1\n6\n"]);

    let tests = [
        (cut.as_str(), "7"),
        (&cut.replace('\r', ""), "7"),
        ("1\n8\n", &cut),
        ("1\n9\n", "9"),
    ];
    bench.write_rows(
        "official.jsonl",
        &tests.map(
            |(input, output)| json!({ "question_id": "99001_A", "input": input, "output": output }),
        ),
    );
    bench
        .run("tests add official.jsonl")
        .exits(3)
        .says("official.jsonl, line 3")
        .says("cut short");
    assert_eq!(inputs(&bench, "99001_A", "official"), ["1\n9\n"]);
}
