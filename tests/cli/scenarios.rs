//! The four scenarios, on the sample and on single items.

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;
use crate::server::reply;

/// Knows every answer in the sample. Its first program for one problem does not compile, and for another is wrong.
fn knowing(bench: &Bench) -> impl Fn(&str) -> String + use<> {
    let problems = bench.rows("home/releases/v1/problems.jsonl.zst");
    let questions = bench.rows("home/releases/v1/questions.jsonl.zst");
    let solutions = rows(in_repository("datasets/sample/solutions.jsonl"));
    move |prompt| {
        let shows = |value: &Value| prompt.contains(text(value).trim());
        if let Some(problem) = problems.iter().find(|problem| shows(&problem["statement"])) {
            let solution = solutions
                .iter()
                .find(|solution| solution["question_id"] == problem["id"])
                .unwrap();
            return fenced(match text(&problem["id"]) {
                "99001_A" if !prompt.contains("SyntaxError") => "print(input()",
                "99001_B" => "print(input())",
                _ => text(&solution["code_list"][0]),
            });
        }
        let is_asked = |item: &&Value| match (
            item["statement"].is_string(),
            item["function_name"].is_string(),
        ) {
            (false, _) => shows(&item["code"]) && shows(&item["input"]),
            (true, false) => {
                shows(&item["statement"])
                    && prompt.contains(&format!("```\n{}\n```", text(&item["input"]).trim()))
            }
            (true, true) => {
                let shows_argument = |line: &str| {
                    [',', ')']
                        .iter()
                        .any(|end| prompt.contains(&format!("= {line}{end}")))
                };
                shows(&item["statement"]) && text(&item["input"]).lines().all(shows_argument)
            }
        };
        let item = questions.iter().find(is_asked).unwrap();
        match text(&item["output"]) {
            output if item["function_name"].is_null() => {
                format!("It prints:\n```\n{}\n```", output.trim())
            }
            output if prompt.contains("[ANSWER]") => {
                format!("assert f() == 'no'\n[ANSWER]\nassert f() == {output}\n[/ANSWER]")
            }
            output => fenced(&format!("assert f() == {output}")),
        }
    }
}

#[test]
fn every_scenario_runs_on_every_protocol_through_passing_failures() {
    for provider in PROVIDERS {
        let mut bench = Bench::with_sample();
        let answer = knowing(&bench);
        let model = bench.model(move |request, turn| match turn {
            2 => reply(429, "slow down").insert_header("Retry-After", "0"),
            5 => reply(529, "overloaded"),
            7 => reply(
                200,
                "data: {\"choices\": [{\"delta\": {\"content\": \"half\"}}]}\n\n",
            ),
            _ => says(request, &answer(&prompt(request))),
        });
        let evaluate = |flags| {
            bench
                .ok(&format!(
                    "eval --release latest {} --json {flags}",
                    model.flags(provider)
                ))
                .json()
        };

        let generation = evaluate("--n 2 --out generation");
        assert_eq!(
            generation["verdicts"],
            json!({ "accepted": 12, "wrong_answer": 2, "compile_error": 2 })
        );
        assert_eq!(
            json!([
                generation["pass_at_1"],
                generation["tokens"]["input"],
                generation["tokens"]["output"]
            ]),
            json!([75.0, 112, 80])
        );
        assert_eq!(model.requests().len(), 16 + 3);
        assert_fits("run-reply", &bench.rows("generation/replies.jsonl"));

        let repair = evaluate("--scenario selfrepair --from-run generation --no-stream");
        assert_eq!(
            (&repair["pass_at_1"], &repair["repair_rate"]),
            (&json!(87.5), &json!(50.0))
        );
        assert_eq!(model.requests().len(), 19 + 4);

        let counts = &bench.json("home/releases/v1/manifest.json")["counts"];
        for (flags, kind) in [
            ("--n 1 --scenario execution", "execution"),
            ("--n 1 --scenario execution --cot", "execution"),
            ("--n 1 --scenario output-prediction", "output_prediction"),
        ] {
            let summary = evaluate(flags);
            assert_eq!(
                summary["verdicts"],
                json!({ "accepted": counts[kind] }),
                "{provider} {flags}"
            );
        }
        let holds_key = |content: &[u8]| String::from_utf8_lossy(content).contains(KEY);
        assert!(
            !bench
                .snapshot("")
                .iter()
                .any(|(_, content)| holds_key(content))
        );
    }
}

#[test]
fn feedback_from_examples_shows_no_hidden_test() {
    let bench = Bench::new();
    bench.pose(
        &problem("a", "Print it.", &[("1", "1"), ("secret", "secret")]),
        &["print(int(input()))"],
    );
    let prompt = |flags| {
        let command = "eval --release release.jsonl --scenario repair --from-run answers.jsonl --model openai/a --dry-run";
        bench.ok(&format!("{command} {flags}")).stdout
    };
    assert!(prompt("").contains("ValueError") && prompt("").contains("secret"));
    assert!(
        prompt("--feedback examples").contains("print(int(input()))")
            && !prompt("--feedback examples").contains("secret")
    );
}

#[test]
fn a_base_model_gets_a_worked_example_and_its_ramblings_are_dropped() {
    let mut bench = Bench::new();
    bench.pose(&problem("a", "Print it.", &[("1", "1")]), &[""]);
    let model = bench.model(|request, _| {
        says(
            request,
            "print(input())\n```\n## Problem\n```python\nprint(input(), 2)\n```",
        )
    });
    bench
        .ok(&format!(
            "eval --release release.jsonl --n 1 --completions {}",
            model.flags("openai")
        ))
        .says("pass@1 100.0");
    let asked = prompt(&model.requests()[0]);
    assert!(
        asked.matches("## Solution").count() == 2 && asked.ends_with("```python\n"),
        "{asked}"
    );
}

fn item(more: Value) -> Value {
    let mut row = json!({ "question_id": 7, "contest_id": "weekly-contest-1", "contest_date": "2024-01-07T00:00:00", "difficulty": "easy", "function_name": "f" });
    row.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    row
}

#[track_caller]
fn check(item: &Value, scenario: &str, mut answer: Value, cases: &[(&str, &str)]) {
    let bench = Bench::holding(std::slice::from_ref(item));
    bench.ok("release create");
    answer["pred_list"] = cases.iter().map(|case| case.1).collect();
    bench.write_rows("answers.jsonl", &[answer]);
    let summary = bench
        .ok(&format!(
            "eval --release v1 --scenario {scenario} --answers answers.jsonl --out run --json"
        ))
        .json();
    let verdicts: Vec<_> = bench
        .rows("run/results.jsonl")
        .iter()
        .map(|result| text(&result["verdict"]).to_owned())
        .collect();
    assert_eq!(
        verdicts,
        cases.iter().map(|case| case.0).collect::<Vec<_>>()
    );
    let accepted = cases.iter().filter(|case| case.0 == "accepted").count();
    assert!(
        (summary["pass_at_1"].as_f64().unwrap() - 100.0 * accepted as f64 / cases.len() as f64)
            .abs()
            < 1e-9
    );
}

#[test]
fn an_execution_answer_is_parsed_and_never_evaluated() {
    let item = item(
        json!({ "id": "sample_0", "code": "def f(a):\n    return a + 2", "input": "f(a = 2)", "output": "4", "numsteps": 5 }),
    );
    let mut cases = vec![
        ("accepted", "4"),
        ("accepted", "4.0"),
        ("accepted", "assert f(a = 2) == 4"),
        ("no_answer", ""),
    ];
    cases.extend(
        [
            "5",
            "'4'",
            "0 or True",
            "0 or 4",
            "2+2",
            "4+0j",
            "f(a = 2)",
            "4 or f(2)",
            "int('4')",
        ]
        .map(|wrong| ("wrong_answer", wrong)),
    );
    check(&item, "codeexecution", json!({ "id": "sample_0" }), &cases);
}

#[test]
fn a_predicted_output_is_compared_as_a_value() {
    let test =
        json!([{ "input": "1", "output": "[true, \"a\"]", "testtype": "functional" }]).to_string();
    let starter = "class Solution:\n    def f(self, a: int) -> list:\n        ";
    let item = item(
        json!({ "question_title": "t", "question_content": "Do it.", "test": test, "test_id": 0, "starter_code": starter }),
    );
    let cases = [
        ("accepted", "[True, 'a']"),
        ("accepted", "[true,\"a\"]"),
        ("wrong_answer", "['a', True]"),
        ("wrong_answer", "[True] + ['a']"),
    ];
    check(
        &item,
        "testoutputprediction",
        json!({ "question_id": "7", "test_id": 0 }),
        &cases,
    );
}

#[test]
fn derived_items_are_plain_and_come_back_from_an_export() {
    let (bench, other) = (Bench::with_sample(), Bench::new());
    bench
        .ok("derive")
        .says("derived from 0 problems, 8 unchanged");
    for scenario in ["execution", "output-prediction"] {
        let export = |bench: &Bench| {
            bench.ok(&format!(
                "release export latest --scenario {scenario} --format livecodebench --out out.jsonl"
            ));
            bench.rows("out.jsonl")
        };
        let items = export(&bench);
        for item in &items {
            match item["code"].as_str() {
                Some(code) => assert!(
                    (100..=500).contains(&code.len())
                        && !code.contains("self")
                        && item["numsteps"].as_u64() <= Some(1000)
                ),
                None => assert!(
                    !text(&item["question_content"]).contains("Example")
                        && !text(&item["question_content"]).contains("Sample")
                ),
            }
        }
        other.write_rows("items.jsonl", &items);
        other.ok("import items.jsonl");
        other.ok("release create");
        assert_eq!(export(&other), items);
    }
}

#[test]
fn a_correction_never_ships_stale_items_or_renumbers_them() {
    let bench = Bench::with_sample();
    let example = bench
        .ok("show 99001_C --tests")
        .stdout
        .lines()
        .find(|line| line.contains("  example  "))
        .unwrap()[..12]
        .to_owned();
    let items = |version| {
        let all = bench.rows(&format!("home/releases/{version}/questions.jsonl.zst"));
        all.into_iter()
            .filter(|item| item["problem"] == "99001_C")
            .collect::<Vec<_>>()
    };
    bench.write(
        "home/sources/errata.toml",
        format!("[99001_C]\nreason = 'Bad.'\nwithdraw_tests = ['{example}']"),
    );
    bench.ok("release create").says("99001_C are out of date");
    bench.ok("derive");
    bench.ok("release create");
    assert_eq!(
        (items("v2").len(), &items("v3")[..]),
        (0, &items("v1")[1..])
    );

    bench.write(
        "home/sources/errata.toml",
        "[99001_C]\nreason = 'Any order.'\nchecker = { kind = 'unordered' }",
    );
    bench.ok("derive");
    bench.ok("release create");
    bench
        .ok("release diff v1 v4")
        .says("0 withdrawn, 2 corrected");
    bench
        .ok("release export v4 --scenario output-prediction --format livecodebench --out a.jsonl")
        .says("the checker of 99001_C-0");
    bench.ok("release export a.jsonl --format archive --out a.tar.zst");
    bench
        .ok("release diff v4 a.tar.zst")
        .says("derived items: 0 added, 6 withdrawn, 0 corrected");
}

#[test]
fn answers_for_another_scenario_are_refused_and_an_output_is_taken_as_it_is() {
    let bench = Bench::with_sample();
    let item = bench
        .rows("home/releases/v1/questions.jsonl.zst")
        .pop()
        .unwrap();
    let guesses = [
        text(&item["output"]).to_owned(),
        format!("assert f(1) == {}", text(&item["output"])),
    ];
    bench.write_rows(
        "a.jsonl",
        &[json!({ "question_id": item["problem"], "test_id": item["test_id"], "pred_list": guesses })],
    );
    bench
        .run("eval --release v1 --answers a.jsonl")
        .exits(1)
        .says("for --scenario output-prediction");
    bench
        .ok("eval --release v1 --answers a.jsonl --scenario output-prediction --out run")
        .says("pass@1 50.0");
    bench.ok("score run --release v1").says("covers 7%");
    bench.ok("run export run --out b.json");
    bench
        .run("eval --release v1 --answers b.json --scenario execution")
        .exits(1)
        .says("for --scenario output-prediction");
}
