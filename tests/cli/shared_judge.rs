//! The judge, against programs with known verdicts.

use crate::common::*;

#[test]
#[ignore = "needs ../shared, and the interpreters that .ci/run installs"]
fn every_labelled_program_gets_its_verdict_under_every_interpreter() {
    for python in interpreters() {
        check_labelled_programs(&python);
    }
}

fn check_labelled_programs(python: &str) {
    let bench = Bench::new();
    // On a busy virtual machine, filling the default 2 GiB can take longer than the time limit allows.
    bench.ok(&format!(
        "eval --release {} --answers {} --out run --memory-limit 512 --python {python}",
        shared("judge/problems.jsonl"),
        shared("judge/answers.jsonl")
    ));
    let (results, answers) = (
        bench.rows("run/results.jsonl"),
        rows(shared("judge/answers.jsonl")),
    );
    assert_eq!(results.len(), 42);
    for result in results {
        let answer = answers
            .iter()
            .find(|answer| answer["question_id"] == result["id"])
            .unwrap();
        let expected = &answer["expected"][result["sample"].as_u64().unwrap() as usize];
        assert!(
            *expected == result["verdict"]
                || expected
                    .as_array()
                    .is_some_and(|any| any.contains(&result["verdict"])),
            "{python}: {result:#}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn pickled_tests_import_and_grade_as_the_file_itself_does() {
    let bench = Bench::new();
    let (file, answers) = (
        shared("livecodebench/code_generation_lite.jsonl"),
        shared("livecodebench/derived/references.jsonl"),
    );
    bench.ok(&format!("import {file}")).says("10 rows");
    bench.ok("release create");
    let grade = |release: &str| {
        bench
            .ok(&format!(
                "eval --release {release} --answers {answers} --json"
            ))
            .json()
    };
    let (direct, released) = (grade(&file), grade("latest"));
    assert_eq!(
        (&direct["pass_at_1"], &direct["samples"]),
        (&100.0.into(), &released["samples"])
    );
    assert_eq!(released["pass_at_1"], 100.0);
}
