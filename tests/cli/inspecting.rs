//! `run show`.

use serde_json::json;

use crate::common::*;
use crate::model::*;
use crate::server::reply;

/// Its run has a right answer for p00, and another kind of failure for each other problem.
fn bench() -> Bench {
    let mut bench = Bench::of_echoes(6);
    let model = bench.model(|request, _| {
        let asked = prompt(request) + &body(request)["messages"].to_string();
        if asked.contains("p01") {
            says(request, &fenced("print(1)  # \u{1b}[2J"))
        } else if asked.contains("p02") {
            says(request, &fenced("print([][1])"))
        } else if asked.contains("p03") {
            ends(request, "Let me think", true)
        } else if asked.contains("p04") {
            reply(400, "The prompt was flagged.")
        } else if asked.contains("p05") {
            reply(200, json!({ "choices": [{ "message": { "content": "Half" }, "finish_reason": "abort" }] }).to_string())
        } else {
            says(request, ECHO)
        }
    });
    let eval = format!("eval --release v1 --retries 0 {}", model.flags("openai"));
    bench
        .run(&format!("{eval} --n 2 --system Hurry. --out run"))
        .exits(3);
    bench
        .run(&format!(
            "{eval} --scenario repair --from-run run --out repair"
        ))
        .exits(3);
    bench
}

#[test]
fn a_model_that_gives_no_values_is_pointed_to_its_replies() {
    let mut bench = Bench::with_sample();
    let model = bench.model(|request, _| says(request, "[ANSWER]some number[/ANSWER]"));
    let eval = format!(
        "eval --release v1 --scenario execution --n 1 --limit 2 {}",
        model.flags("openai")
    );
    bench
        .ok(&eval)
        .says("answers are not values; `run show` prints the replies");
}

#[test]
fn a_run_is_shown_by_kind_of_failure_and_by_item() {
    let bench = bench();
    let listed = bench.ok("run show run").says("2 of 12 samples passed");
    for kind in [
        "wrong_answer: 2 samples\n  p01  sample 0, 1",
        "runtime_error IndexError: 2 samples\n  p02",
        "no_answer (cut off): 2 samples\n  p03",
        "fault (filtered): 2 samples\n  p04",
        "fault: 2 samples\n  p05",
    ] {
        assert!(listed.stdout.contains(kind), "{}", listed.stdout);
    }
    assert_eq!(
        bench
            .ok("run show run --json")
            .json()
            .as_array()
            .unwrap()
            .len(),
        5
    );

    let shown = bench.ok("run show run P01").stdout;
    for part in [
        "--- prompt, system\nHurry.\n\n--- prompt, user\nSolve",
        "=== sample 1: wrong_answer, finish reason stop, 5 output tokens",
        "--- reasoning\n```python\nprint(input(), 'a thought')",
        "--- reply\nHere it is.\n```python",
        "--- program\nprint(1)  # \\u001b[2J",
        "--- failing test 1 (imported), input\n2\n\n--- expected\n2\n\n--- got\n1",
    ] {
        assert!(shown.contains(part), "no {part:?} in:\n{shown}");
    }
    assert_eq!(shown.matches("Print the input of p01.").count(), 1);
    assert!(!shown.contains('\u{1b}'));

    bench
        .ok("run show run p04")
        .says("Print the input of p04.")
        .says("flagged");
    bench.ok("run show run p05").says("--- reply\nHalf");
    bench
        .ok("run show repair p00")
        .says("kept, since it passed already");
    let repair = bench.ok("run show repair p02 --sample 1 --json").json();
    assert_eq!(repair[0]["samples"].as_array().unwrap().len(), 1);
    assert!(text(&repair[0]["samples"][0]["prompt"][0]["content"]).contains("IndexError"));
    bench
        .run("run show run p99")
        .exits(1)
        .says("the run has no p99");
    bench
        .run("run show run p01 --sample 2")
        .exits(1)
        .says("numbered from 0");

    // An older run has no record of its prompts.
    std::fs::remove_file(bench.path("run/sent-prompts.jsonl")).unwrap();
    assert_eq!(bench.ok("run show run P01").stdout, shown);
}
