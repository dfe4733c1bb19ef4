//! The Responses API, Azure's addresses, each provider's count of tokens, and spending limits.

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;
use crate::provider_replies::*;
use crate::server::reply;

#[test]
fn every_protocol_counts_cached_and_reasoning_tokens() {
    let mut bench = Bench::of_echoes(2);
    let model =
        bench.model(|request, _| reply(200, reply_at(request.url.path(), ECHO).to_string()));
    for (provider, api) in [
        ("openai", "chat"),
        ("openai", "responses"),
        ("anthropic", "chat"),
        ("gemini", "chat"),
    ] {
        let summary = bench
            .ok(&format!(
                "eval --release v1 --n 1 --json --no-stream --api {api} {}",
                model.flags(provider)
            ))
            .json();
        assert_eq!(summary["tokens"], tokens(2), "{provider} {api}");
        assert_eq!(summary["pass_at_1"], 100.0);
    }
    assert_eq!(model.count("/v1/responses"), 2);
}

#[test]
fn a_streamed_response_is_graded_only_if_it_ends_well() {
    let mut bench = Bench::of_echoes(7);
    let model = bench.model(|request, _| {
        let asked = prompt(request);
        let mut last = response(ECHO);
        if asked.contains("p01") || asked.contains("p02") {
            let reason = if asked.contains("p01") {
                "max_output_tokens"
            } else {
                "content_filter"
            };
            last["status"] = json!("incomplete");
            last["incomplete_details"] = json!({ "reason": reason });
        } else if asked.contains("p03") {
            last["status"] = json!("failed");
            last["error"] = json!({ "code": "server_error", "message": "It broke." });
        } else if asked.contains("p04") {
            last["output"][2]["content"] = json!([{ "type": "refusal", "refusal": "No." }]);
        }
        let mut events = response_events(ECHO, &last);
        if asked.contains("p05") {
            events.pop();
        } else if asked.contains("p06") {
            events[2] = json!({ "type": "error", "code": "overloaded", "message": "Later." });
        }
        reply(200, stream(&events))
    });
    let summary = bench
        .run(&format!(
            "eval --release v1 --n 1 --json --retries 0 --out run --api responses --reasoning-effort high --max-tokens 900 {}",
            model.flags("openai")
        ))
        .exits(3)
        .json();
    assert_eq!(
        json!([
            summary["verdicts"],
            summary["cut_off"],
            summary["filtered"],
            summary["refused"]
        ]),
        json!([{ "accepted": 2, "fault": 5 }, 1, 1, 1])
    );
    let results = bench.rows("run/results.jsonl");
    for (index, cause) in [
        (3, "It broke."),
        (5, "before the model has finished"),
        (6, "Later."),
    ] {
        assert!(
            text(&results[index]["error"]).contains(cause),
            "{}",
            results[index]
        );
    }
    let first = &bench.rows("run/replies.jsonl")[0];
    assert_eq!(first["text"], ECHO);
    assert!(text(&first["reasoning"]).starts_with(THOUGHT));

    let sent = body(&model.requests()[0]);
    assert_eq!(
        json!([sent["reasoning"], sent["max_output_tokens"], sent["store"]]),
        json!([{ "effort": "high" }, 900, false])
    );
}

#[test]
fn a_model_that_serves_only_responses_is_named_as_such_at_once() {
    let mut bench = Bench::of_echoes(9);
    let model = bench.model(|_, _| {
        reply(
            400,
            "This model is only supported in v1/responses and not in v1/chat/completions.",
        )
    });
    bench
        .run(&format!("eval --release v1 {}", model.flags("openai")))
        .exits(1)
        .says("--api responses");
    assert_eq!(model.requests().len(), 1);

    let model = bench.model(|request, _| match body(request).get("temperature") {
        Some(_) => reply(
            400,
            "Only the Responses API takes a temperature for this model.",
        ),
        None => says(request, ECHO),
    });
    bench.ok(&format!(
        "eval --release v1 --n 1 {}",
        model.flags("openai")
    ));

    for flags in [
        "anthropic/m",
        "openai/m --stop END",
        "openai/m --completions",
    ] {
        bench
            .run(&format!(
                "eval --release v1 --api responses --dry-run --model {flags}"
            ))
            .exits(2)
            .says("cannot apply");
    }
}

#[test]
fn an_azure_address_keeps_its_version_on_every_request() {
    let mut bench = Bench::of_echoes(1);
    let model =
        bench.model(|request, _| reply(200, reply_at(request.url.path(), ECHO).to_string()));
    bench
        .env
        .push(("AZURE_OPENAI_API_KEY".to_owned(), KEY.to_owned()));
    let cases = [
        ("", "chat", "/openai/deployments/mine/chat/completions"),
        (
            "/openai/",
            "chat",
            "/openai/deployments/mine/chat/completions",
        ),
        (
            "/openai/deployments/other",
            "chat",
            "/openai/deployments/other/chat/completions",
        ),
        (
            "/openai/deployments/other/chat/completions",
            "chat",
            "/openai/deployments/other/chat/completions",
        ),
        (
            "/openai/deployments/other",
            "responses",
            "/openai/responses",
        ),
        ("/openai/responses", "responses", "/openai/responses"),
        ("/openai/v1", "chat", "/openai/v1/chat/completions"),
    ];
    for (number, (given, api, path)) in cases.iter().enumerate() {
        bench.ok(&format!(
            "eval --release v1 --n 1 --out run{number} --model azure/mine --api {api} --base-url {}{given}?api-version=2025-04-01",
            model.url
        ));
        let request = &model.requests()[number];
        assert_eq!(request.url.path(), *path);
        assert_eq!(request.url.query(), Some("api-version=2025-04-01"));
        assert_eq!(request.headers["api-key"], KEY);
        let deployment = if given.contains("other") {
            "other"
        } else {
            "mine"
        };
        assert_eq!(body(request)["model"], deployment);
    }
    bench
        .run(&format!(
            "eval --release v1 --model azure/m --base-url {}/openai/responses?api-version=1",
            model.url
        ))
        .exits(2)
        .says("--api responses");
    bench
        .run(&format!(
            "eval --release v1 --model azure/m --base-url {}?api-version=1&key=k",
            model.url
        ))
        .exits(2);
}

#[test]
fn a_spending_limit_stops_the_run_at_once_and_a_rate_limit_does_not() {
    let error =
        |code: &str, message: &str| json!({ "error": { "code": code, "message": message } });
    let cases: [(&str, u16, Value); 7] = [
        (
            "openai",
            429,
            error("project_spend_limit_exceeded", "Stop."),
        ),
        ("openai", 429, error("credit_balance_exhausted", "Stop.")),
        ("openai", 429, error("insufficient_quota", "Stop.")),
        (
            "openai",
            200,
            error("organization_spend_limit_exceeded", "Stop."),
        ),
        (
            "anthropic",
            429,
            json!({ "error": { "details": { "error_code": "enforced_spend_limit_reached" } } }),
        ),
        (
            "anthropic",
            400,
            error("", "You have reached your specified API usage limits."),
        ),
        (
            "gemini",
            429,
            error("", "Your project has exceeded its monthly spending cap."),
        ),
    ];
    let mut bench = Bench::of_echoes(9);
    for (number, (provider, status, error)) in cases.into_iter().enumerate() {
        let model = bench.model(move |request, count| match count {
            0 => says(request, ECHO),
            _ => reply(status, error.to_string()),
        });
        let eval = format!(
            "eval --release v1 --concurrency 1 --out run{number} {}",
            model.flags(provider)
        );
        bench.run(&eval).exits(1).says("spending limit");
        assert_eq!(model.requests().len(), 2);
        assert_eq!(bench.rows(&format!("run{number}/replies.jsonl")).len(), 1);
    }

    let model = bench.model(move |request, count| match count {
        1 => reply(
            429,
            "You exceeded your current quota, please check your plan and billing details.",
        ),
        _ => says(request, ECHO),
    });
    bench.ok(&format!(
        "eval --release v1 --n 1 {}",
        model.flags("gemini")
    ));
}
