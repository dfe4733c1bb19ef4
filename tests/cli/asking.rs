//! Asking a model: what is sent, what is kept, and what happens when it goes wrong.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::json;

use crate::common::*;
use crate::model::*;
use crate::server::reply;

fn bench() -> Bench {
    let bench = Bench::holding(&["a", "b", "c"].map(echo));
    bench.ok("release create");
    bench
}

#[test]
fn a_dry_run_shows_the_exact_request_and_sends_none() {
    let mut bench = bench();
    let model = bench.model(|request, _| says(request, ECHO));
    let command = format!(
        "eval --release latest --limit 2 --out run {}",
        model.flags("openai")
    );
    let plan = bench.ok(&format!("{command} --dry-run")).json();
    assert!(plan["requests"] == 20 && model.requests().is_empty() && !bench.path("run").exists());
    bench.ok(&command);
    let sent = body(&model.requests()[0]);
    assert_eq!(
        (&plan["first"]["body"], model.requests().len()),
        (&sent, 20)
    );
    assert_eq!(
        json!([
            sent["model"],
            sent["temperature"],
            sent["top_p"],
            sent["stop"],
            sent["max_tokens"],
            sent["n"]
        ]),
        json!(["org/tiny", 0.2, 0.95, null, null, null])
    );
}

#[test]
fn a_bad_key_or_name_fails_on_the_first_request_and_the_key_is_not_shown() {
    for provider in PROVIDERS {
        for status in [400, 401, 404] {
            let mut bench = bench();
            let model =
                bench.model(move |_, _| reply(status, format!("no such thing for the key {KEY}")));
            bench
                .run(&format!("eval --release latest {}", model.flags(provider)))
                .exits(1)
                .says("no such thing for the key [key]");
            assert_eq!(model.requests().len(), 1);
        }
    }
}

#[test]
fn what_a_model_refuses_is_dropped_and_recorded() {
    let mut bench = bench();
    let model = bench.model(|request, _| {
        match ["temperature", "top_p", "max_tokens"]
            .iter()
            .find(|field| !body(request)[**field].is_null())
        {
            Some(&"max_tokens") => reply(
                400,
                "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            ),
            Some(field) => reply(400, format!("Unsupported parameter: '{field}'")),
            None => says(request, ECHO),
        }
    });
    let command = format!(
        "eval --release latest --n 1 --max-tokens 9000 --reasoning-effort high --json --out run {}",
        model.flags("openai")
    );
    for _ in 0..2 {
        let summary = bench.ok(&command).json();
        assert_eq!(
            (
                &summary["pass_at_1"],
                summary["adjustments"].as_array().unwrap().len()
            ),
            (&json!(100.0), 3)
        );
    }
    let last = body(&model.requests()[5]);
    assert_eq!(
        (
            &last["max_completion_tokens"],
            &last["reasoning_effort"],
            model.requests().len()
        ),
        (&json!(9000), &json!("high"), 6)
    );
}

#[test]
fn a_fault_is_not_scored_and_is_asked_again() {
    let (mut bench, is_down) = (bench(), Arc::new(AtomicBool::new(true)));
    let down = is_down.clone();
    let model = bench.model(move |request, _| {
        match down.load(Relaxed) && prompt(request).contains("of b") {
            true => reply(500, "broken"),
            false => says(request, ECHO),
        }
    });
    let command = format!(
        "eval --release latest --n 1 --retries 0 --out run {}",
        model.flags("gemini")
    );
    bench
        .run(&command)
        .exits(3)
        .says("pass@1 100.0 over 2 problems")
        .says("1 fault not scored");
    bench
        .ok("run export run --out run_eval_all.json --faults omit")
        .says("1 fault left out");
    assert_eq!(
        bench
            .rows("run_eval_all.json")
            .iter()
            .map(|row| &row["output_list"])
            .collect::<Vec<_>>(),
        [&json!([ECHO]); 2]
    );
    is_down.store(false, Relaxed);
    bench.ok(&command).says("over 3 problems");
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn replies_that_are_cut_off_or_hold_no_code_are_warned_of() {
    for provider in PROVIDERS {
        let mut bench = bench();
        let model = bench.model(|request, _| {
            ends(
                request,
                "<think>First, ```python\nprint(input())\n```",
                true,
            )
        });
        bench
            .ok(&format!(
                "eval --release latest --n 1 {}",
                model.flags(provider)
            ))
            .says("3 of 3 replies were cut off")
            .says("3 no_answer");
    }
}

#[test]
fn a_killed_run_asks_only_for_what_is_missing() {
    let mut bench = bench();
    let model = bench.model(|request, turn| {
        says(request, ECHO).set_delay(Duration::from_secs(if turn == 4 { 600 } else { 0 }))
    });
    let command = format!(
        "eval --release latest --n 2 --concurrency 1 --out run {}",
        model.flags("anthropic")
    );
    let mut running = bench.command(&command).spawn().unwrap();
    wait_for(|| {
        (model.requests().len() == 5 && read(bench.path("run/replies.jsonl")).lines().count() == 4)
            .then_some(())
    });
    bench
        .run(&command)
        .exits(1)
        .says("another process is working on the run");
    running.kill().unwrap();
    running.wait().unwrap();
    bench.run("score run").exits(1).says("not finished");
    bench.write(
        "run/replies.jsonl",
        read(bench.path("run/replies.jsonl")) + r#"{"id": "c", "sam"#,
    );
    bench.ok(&command).says("6 accepted");
    bench.ok(&command).says("6 accepted");
    assert_eq!(model.requests().len(), 7);
}

#[test]
fn a_newer_release_asks_for_new_items_and_regrades_changed_ones() {
    let mut bench = bench();
    let model = bench.model(|request, _| says(request, ECHO));
    let command = format!(
        "eval --release latest --n 1 --out run {}",
        model.flags("openai")
    );
    bench.ok(&command).says("pass@1 100.0 over 3");
    bench.write_rows(
        "more.jsonl",
        &[
            echo("d"),
            problem("a", "Print the input of a.", &[("1", "1"), ("2", "3")]),
        ],
    );
    bench.ok("import more.jsonl");
    bench.ok("release create");
    bench.ok(&command).says("pass@1 75.0 over 4");
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn changed_settings_are_refused() {
    let mut bench = bench();
    let model = bench.model(|request, _| says(request, ECHO));
    let command = format!(
        "eval --release latest --limit 1 --out run {}",
        model.flags("openai")
    );
    bench.write("own.jinja", "Mine: {{ statement }}");
    bench.ok(&format!("{command} --n 1 --prompt own.jinja"));
    assert_eq!(prompt(&model.requests()[0]), "Mine: Print the input of a.");
    for (flags, setting) in [
        ("--n 1", "asking.prompt"),
        ("--n 1 --prompt own.jinja --max-tokens 9", "max_tokens"),
        (
            "--n 1 --prompt own.jinja --temperature 1",
            "temperature: 0.2 -> 1.0",
        ),
    ] {
        bench
            .run(&format!("{command} {flags}"))
            .exits(1)
            .says(setting);
    }
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn reasoning_effort_is_a_level_or_a_budget() {
    let bench = bench();
    for (provider, effort, place, expected) in [
        ("anthropic", "high", "/output_config/effort", json!("high")),
        ("anthropic", "2048", "/thinking/budget_tokens", json!(2048)),
        (
            "gemini",
            "low",
            "/generationConfig/thinkingConfig/thinkingLevel",
            json!("low"),
        ),
        (
            "gemini",
            "2048",
            "/generationConfig/thinkingConfig/thinkingBudget",
            json!(2048),
        ),
    ] {
        let plan = bench
            .ok(&format!(
                "eval --release v1 --model {provider}/a --reasoning-effort {effort} --dry-run"
            ))
            .json();
        assert_eq!(plan["first"]["body"].pointer(place), Some(&expected));
    }
}

#[test]
fn a_reply_that_the_server_breaks_off_is_a_fault() {
    for body in [
        json!({ "choices": [{ "message": { "content": "```" }, "finish_reason": "abort" }] }),
        json!({ "candidates": [{ "finishReason": "OTHER" }] }),
    ] {
        let (mut bench, provider) = (
            bench(),
            if body["choices"].is_null() {
                "gemini"
            } else {
                "openai"
            },
        );
        let model = bench.model(move |request, turn| {
            if turn == 0 {
                reply(200, body.to_string())
            } else {
                says(request, ECHO)
            }
        });
        bench
            .run(&format!(
                "eval --release v1 --n 1 --retries 0 {}",
                model.flags(provider)
            ))
            .exits(3)
            .says("2 accepted, 1 fault");
    }
}

#[test]
fn one_long_prompt_lowers_no_other_cap() {
    let mut bench = bench();
    let model = bench.model(|request, _| {
        match prompt(request).contains("of a") && body(request)["max_tokens"].as_u64() > Some(4096)
        {
            true => reply(400, "the maximum context length is 20000 tokens"),
            false => says(request, "print(input())"),
        }
    });
    bench
        .ok(&format!(
            "eval --release v1 --n 1 --completions {}",
            model.flags("openai")
        ))
        .says("3 accepted");
    assert_eq!(body(&model.requests().pop().unwrap())["max_tokens"], 16384);
}

#[test]
fn a_prompt_that_is_always_refused_holds_back_no_other() {
    let mut bench = bench();
    let model = bench.model(|request, _| {
        if prompt(request).contains("of b") {
            reply(400, "no")
        } else {
            says(request, ECHO)
        }
    });
    let command = format!(
        "eval --release v1 --n 1 --out run {}",
        model.flags("openai")
    );
    bench.run(&format!("{command} --limit 2")).exits(3);
    bench.run(&command).exits(3).says("2 accepted, 1 fault");
}

#[test]
fn a_wider_command_keeps_the_cutoff_and_the_replies() {
    let mut bench = bench();
    let model = bench.model(|request, _| says(request, ECHO));
    let command = format!(
        "eval --release v1 --n 1 --json --out run {}",
        model.flags("openai")
    );
    bench.ok(&format!("{command} --limit 1 --cutoff 2025-02-01"));
    bench.ok("score run").says("--limit 1");
    assert_eq!(
        (&bench.ok(&command).json()["cutoff"], model.requests().len()),
        (&json!("2025-02-01"), 3)
    );
}

#[test]
fn damaged_results_do_not_cost_the_cutoff() {
    let bench = bench();
    bench.write_rows(
        "answers.jsonl",
        &[json!({ "question_id": "a", "code_list": ["print(input())"] })],
    );
    let command = "eval --release v1 --answers answers.jsonl --out run --json";
    bench.ok(&format!("{command} --cutoff 2025-02-01"));
    bench.write("run/results.jsonl", "");
    assert_eq!(bench.ok(command).json()["cutoff"], "2025-02-01");
}

#[test]
fn repair_extracts_raw_replies_and_finds_its_run_however_the_path_is_spelt() {
    let mut bench = bench();
    bench.write_rows(
        "raw.jsonl",
        &[json!({ "question_id": "a", "output_list": [ECHO, fenced("print(0)")] })],
    );
    let model = bench.model(|request, _| says(request, ECHO));
    let repair = format!(
        "eval --release v1 --scenario repair {} --from-run",
        model.flags("openai")
    );
    let folder = bench
        .ok(&format!("{repair} raw.jsonl"))
        .says("2 accepted")
        .run_folder();
    bench
        .ok(&format!("{repair} ./raw.jsonl --dry-run"))
        .says(&format!("{folder} is finished"));
    assert_eq!(model.requests().len(), 1);
    bench.ok("score home/runs").says("repair rate 100.0");
}
