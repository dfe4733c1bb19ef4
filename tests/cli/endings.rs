//! Why a reply ended, and what one bad prompt or one stuck stream does to the rest of a run.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use crate::common::*;
use crate::model::*;
use crate::serve_client::Service;
use crate::server::reply;

const HALF: &str = "```python\nprint(input(";

/// A whole reply in the provider's protocol.
fn ending(provider: &str, text: &str, reason: Value) -> ResponseTemplate {
    let body = match provider {
        "openai" => {
            json!({ "choices": [{ "message": { "content": text }, "finish_reason": reason }] })
        }
        "anthropic" => {
            json!({ "content": [{ "type": "text", "text": text }], "stop_reason": reason })
        }
        _ => {
            json!({ "candidates": [{ "content": { "parts": [{ "text": text }] }, "finishReason": reason }] })
        }
    };
    reply(200, body.to_string())
}

/// Evaluates three problems, of which the first gets this response.
fn first_gets(provider: &str, response: ResponseTemplate, flags: &str) -> (Bench, Value) {
    let mut bench = Bench::of_echoes(3);
    let model = bench.model(move |request, _| match prompt(request).contains("of p00") {
        true => response.clone(),
        false => says(request, ECHO),
    });
    bench.run(&format!(
        "eval --release v1 --n 1 --retries 0 --out run {} {flags}",
        model.flags(provider)
    ));
    let summary = bench.json("run/summary.json");
    (bench, summary)
}

fn counts(summary: &Value) -> [u64; 4] {
    [
        &summary["verdicts"]["fault"],
        &summary["filtered"],
        &summary["refused"],
        &summary["cut_off"],
    ]
    .map(|count| count.as_u64().unwrap_or(0))
}

const BROKEN: [u64; 4] = [1, 0, 0, 0];
const FILTERED: [u64; 4] = [1, 1, 0, 0];
const REFUSED: [u64; 4] = [1, 0, 1, 0];
const CUT_OFF: [u64; 4] = [0, 0, 0, 1];

#[test]
fn only_a_known_good_reason_makes_a_reply_complete() {
    for (provider, reason, expected) in [
        ("openai", json!("content_filter"), FILTERED),
        ("openai", json!("network_error"), BROKEN),
        ("openai", json!("a_reason_of_tomorrow"), BROKEN),
        ("openai", json!(null), BROKEN),
        ("openai", json!("model_length"), CUT_OFF),
        ("openai", json!("repetition"), CUT_OFF),
        ("openai", json!("reasoning_deadline_exceeded"), CUT_OFF),
        ("anthropic", json!("refusal"), REFUSED),
        ("anthropic", json!("pause_turn"), BROKEN),
        ("gemini", json!("RECITATION"), FILTERED),
        ("gemini", json!("MALFORMED_RESPONSE"), BROKEN),
        ("gemini", json!("CONTINUATION"), CUT_OFF),
    ] {
        let (bench, summary) = first_gets(provider, ending(provider, HALF, reason.clone()), "");
        assert_eq!(counts(&summary), expected, "{reason}");
        assert_eq!(bench.rows("run/results.jsonl")[0]["finish_reason"], reason);
        let saved = &bench.rows("run/replies.jsonl")[0];
        assert_eq!(
            (&saved["finish_reason"], text(&saved["text"])),
            (&reason, HALF)
        );
    }
}

#[test]
fn a_block_counts_the_same_however_it_comes() {
    let stream = |events: &[Value]| {
        let lines = events.iter().map(|event| format!("data: {event}\n\n"));
        reply(200, lines.collect::<String>())
    };
    let delta = |reason: &str| json!({ "choices": [{ "delta": { "content": HALF }, "finish_reason": reason }] });
    for (provider, response, expected) in [
        (
            "openai",
            reply(403, "Your input was flagged for violence"),
            FILTERED,
        ),
        (
            "openai",
            reply(400, r#"{"error": {"code": "content_filter"}}"#),
            FILTERED,
        ),
        (
            "anthropic",
            reply(400, "Output blocked by content filtering policy"),
            FILTERED,
        ),
        (
            "openai",
            stream(&[json!({ "error": { "code": "invalid_prompt" } })]),
            FILTERED,
        ),
        (
            "openai",
            stream(&[delta("stop"), delta("content_filter")]),
            FILTERED,
        ),
        (
            "openai",
            stream(&[delta("content_filter"), delta("stop")]),
            FILTERED,
        ),
        (
            "gemini",
            stream(&[json!({ "promptFeedback": { "blockReason": "OTHER" } })]),
            FILTERED,
        ),
        (
            "openai",
            stream(&[
                json!({ "choices": [{ "delta": { "refusal": "No." }, "finish_reason": "stop" }] }),
            ]),
            REFUSED,
        ),
    ] {
        let (_, summary) = first_gets(provider, response, "");
        assert_eq!(counts(&summary), expected, "{summary}");
        assert_eq!(summary["verdicts"]["accepted"], 2);
    }
}

#[test]
fn a_saved_fault_is_asked_again() {
    let mut bench = Bench::of_echoes(2);
    let model = bench.model(|request, turn| match turn {
        0 => ending("openai", HALF, json!("content_filter")),
        _ => says(request, ECHO),
    });
    let command = format!("eval --release v1 --n 1 {}", model.flags("openai"));
    let folder = bench
        .run(&command)
        .exits(3)
        .says("1 filtered and 0 refused")
        .run_folder();
    bench
        .run(&command)
        .exits(2)
        .says(&format!("add --out {folder}"));
    bench
        .ok(&format!("{command} --out {folder}"))
        .says("2 accepted");
}

#[test]
fn no_ending_that_may_be_the_models_doing_gets_a_second_draw() {
    let incomplete = json!({ "status": "incomplete", "output": [], "incomplete_details": { "reason": "reasoning_deadline_exceeded" } });
    for (first, flags, expected) in [
        (ending("openai", HALF, json!("repetition")), "", CUT_OFF),
        (
            reply(200, incomplete.to_string()),
            "--api responses --limit 1",
            CUT_OFF,
        ),
        (
            ending("openai", HALF, json!("a_reason_of_tomorrow")),
            "",
            BROKEN,
        ),
    ] {
        let mut bench = Bench::of_echoes(2);
        let model = bench.model(move |request, _| match prompt(request).contains("of p00") {
            true => first.clone(),
            false => says(request, ECHO),
        });
        bench.run(&format!(
            "eval --release v1 --n 1 --out run {flags} {}",
            model.flags("openai")
        ));
        let summary = bench.json("run/summary.json");
        assert_eq!(counts(&summary), expected);
        assert_eq!(summary["samples"], model.requests().len());
    }
}

#[test]
fn an_export_must_be_told_how_to_count_faults() {
    let (bench, _) = first_gets("openai", reply(400, "no"), "");
    let export = "run export run --out run_eval_all.json";
    bench
        .run(export)
        .exits(2)
        .says("--faults wrong or --faults omit");
    assert!(!bench.path("run_eval_all.json").exists());
    for (counting, graded) in [
        ("wrong", json!([[false], [true], [true]])),
        ("omit", json!([[true], [true]])),
    ] {
        bench.ok(&format!("{export} --faults {counting}"));
        let rows = bench.rows("run_eval_all.json");
        let lists = rows.iter().map(|row| row["graded_list"].clone());
        assert_eq!(Value::from_iter(lists), graded);
    }
}

#[test]
fn the_operator_can_vouch_for_a_reason_but_not_for_a_stream_that_breaks_off() {
    let flags = "--accept-finish-reason none --accept-finish-reason Done";
    for reason in [json!(null), json!("done")] {
        let (_, summary) = first_gets("openai", ending("openai", ECHO, reason), flags);
        assert_eq!(summary["verdicts"]["accepted"], 3);
    }
    let event = json!({ "choices": [{ "delta": { "content": HALF } }] });
    let (_, summary) = first_gets("openai", reply(200, format!("data: {event}\n\n")), flags);
    assert_eq!(counts(&summary), BROKEN);
}

#[test]
fn a_part_that_holds_reasoning_is_not_graded() {
    let parts = json!([{ "type": "text", "text": ECHO }, { "type": "reasoning", "text": fenced("print(input(), 0)") }]);
    let body = json!({ "choices": [{ "message": { "content": parts }, "finish_reason": "stop" }] });
    let (_, summary) = first_gets("openai", reply(200, body.to_string()), "");
    assert_eq!(summary["verdicts"]["accepted"], 3);
}

#[test]
fn gemini_is_continued_and_waited_for() {
    let mut bench = Bench::of_echoes(1);
    let model = bench.model(|request, turn| {
        if turn == 0 {
            let error = json!([{ "error": { "details": [{}, { "retryDelay": "0.2s" }] } }]);
            return reply(429, error.to_string());
        }
        if body(request)["continuationToken"] == "next" {
            return ending("gemini", "))\n```", json!("STOP"));
        }
        let candidate = json!({
            "content": { "parts": [{ "text": HALF }] }, "finishReason": "CONTINUATION", "continuationToken": "next",
        });
        reply(200, json!({ "candidates": [candidate] }).to_string())
    });
    bench
        .ok(&format!(
            "eval --release v1 --n 1 {}",
            model.flags("gemini")
        ))
        .says("trying again in 200.0ms")
        .says("1 accepted")
        .says("0 cut off");
}

#[test]
fn a_reply_that_was_cut_off_has_one_verdict_in_any_run_and_in_the_service() {
    let draft = format!("Perhaps\n{ECHO}\nBut wait, if the");
    let answer = format!("{ECHO}\nIt reads a line and");
    for (cut_off, verdict) in [(draft, "no_answer"), (answer, "accepted")] {
        let mut bench = Bench::of_echoes(2);
        let service = Service::start(&bench, "--release v1");
        let request = json!({ "submissions": [{ "id": "p00", "reply": cut_off }] });
        assert_eq!(
            service.post("/v1/grade", &request).body["results"][0]["verdict"],
            verdict
        );

        let model = bench.model(move |request, _| match prompt(request).contains("of p00") {
            true => ends(request, &cut_off, true),
            false => says(request, &format!("It is easy.\n</think>\n{ECHO}")),
        });
        for limit in [1, 2] {
            bench.ok(&format!(
                "eval --release v1 --n 1 --limit {limit} --out run {}",
                model.flags("openai")
            ));
            assert_eq!(bench.rows("run/results.jsonl")[0]["verdict"], verdict);
        }
    }
}

#[test]
fn a_draft_stays_no_answer_through_shards_and_exports() {
    let mut bench = Bench::of_echoes(6);
    let model = bench.model(|request, _| match prompt(request).contains("of p00") {
        true => says(request, &format!("It is easy.\n</think>\n{ECHO}")),
        false => ends(request, &format!("Perhaps\n{ECHO}\nBut wait"), true),
    });
    for part in [1, 2] {
        bench.ok(&format!(
            "eval --release v1 --n 1 --shard {part}/2 --out parts/{part} {}",
            model.flags("openai")
        ));
    }
    bench
        .ok("merge parts --out whole")
        .says("1 accepted, 5 no_answer");
    bench.ok("run export whole --out exported.json");
    for source in ["whole", "exported.json"] {
        bench
            .ok(&format!("eval --release v1 --answers {source} --extract"))
            .says("1 accepted, 5 no_answer")
            .says("5 of 6 replies were cut off");
    }
}

#[test]
fn an_unexplained_rejection_of_the_first_prompt_holds_back_no_other() {
    for status in [400, 403, 413] {
        let (_, summary) = first_gets("openai", reply(status, "no"), "");
        assert_eq!(summary["verdicts"], json!({ "accepted": 2, "fault": 1 }));
    }
}

#[test]
fn one_prompt_blocks_no_other_whatever_status_rejects_it() {
    for (status, message) in [
        (402, "Prompt tokens limit exceeded"),
        (404, "no route"),
        (424, "no"),
    ] {
        let mut bench = Bench::of_echoes(3);
        let model = bench.model(move |request, _| match prompt(request).contains("of p01") {
            true => reply(status, message),
            false => says(request, ECHO),
        });
        let command = format!(
            "eval --release v1 --n 1 --out run {}",
            model.flags("openai")
        );
        for _ in 0..2 {
            bench.run(&command).exits(3).says("2 accepted, 1 fault");
        }
    }
}

#[test]
fn a_rejection_of_every_prompt_stops_the_run_after_a_few_requests() {
    let mut bench = Bench::of_echoes(20);
    let model = bench.model(|_, _| reply(400, "unknown field top_k"));
    bench
        .run(&format!("eval --release v1 {}", model.flags("openai")))
        .exits(1)
        .says("unknown field top_k");
    assert_eq!(model.requests().len(), 5);
}

#[test]
fn a_resumed_run_finishes_although_only_hopeless_prompts_are_left() {
    for (status, message) in [(400, "the prompt is too long"), (500, "broken")] {
        let mut bench = Bench::of_echoes(20);
        let model = bench.model(move |request, _| {
            match (0..5).any(|n| prompt(request).contains(&format!("of p0{n}"))) {
                true => reply(status, message),
                false => says(request, ECHO),
            }
        });
        let command = format!(
            "eval --release v1 --retries 0 --out run {}",
            model.flags("openai")
        );
        for _ in 0..2 {
            bench.run(&command).exits(3).says("150 accepted, 50 fault");
        }
    }
}

#[test]
fn a_server_that_goes_down_is_soon_left_alone() {
    for (replies, status) in [(0, 1), (1, 3)] {
        let mut bench = Bench::of_echoes(20);
        let model = bench.model(move |request, turn| match turn < replies {
            true => says(request, ECHO),
            false => reply(503, "down"),
        });
        bench
            .run(&format!(
                "eval --release v1 --retries 0 {}",
                model.flags("openai")
            ))
            .exits(status)
            .says("40 requests in a row");
        assert!(model.requests().len() < 60);
    }
}

/// Answers one request with `start`, and then repeats `filler` until the client leaves.
fn endless_server(start: String, filler: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        BufReader::new(&socket)
            .read_line(&mut String::new())
            .unwrap();
        write!(socket, "HTTP/1.1 200 OK\r\n\r\n{start}").unwrap();
        while socket.write_all(filler.as_bytes()).is_ok() {
            std::thread::sleep(Duration::from_millis(50));
        }
    });
    url
}

#[test]
fn keep_alives_do_not_put_off_the_timeout() {
    let bench = Bench::of_echoes(1);
    let command = |url: String| {
        format!("eval --release v1 --n 1 --retries 0 --timeout 1 --model local/m --base-url {url}")
    };
    for filler in [
        ": ping\n\n",
        "\n",
        " ",
        "data: {\"choices\": [{\"delta\": {}}]}\n\n",
    ] {
        bench
            .run(&command(endless_server(String::new(), filler)))
            .exits(1)
            .says("timed out");
    }
    // A reply that has finished is paid for, even if its stream never closes.
    let event = json!({ "choices": [{ "delta": { "content": ECHO }, "finish_reason": "stop" }] });
    let url = endless_server(format!("data: {event}\n\n"), ": ping\n\n");
    bench.ok(&command(url)).says("1 accepted");
}

#[test]
fn replies_from_another_address_are_warned_of_without_credentials() {
    let mut bench = Bench::of_echoes(1);
    let first = bench.model(|_, _| ending("openai", ECHO, json!("stop")));
    let second = bench.model(|request, _| says(request, ECHO));
    let with_user = first.url.replace("://", "://secret-token@");
    let command = "eval --release v1 --n 1 --out run --model openai/m --base-url";
    bench.ok(&format!("{command} {with_user}"));
    let warning = format!("came from {}/v1, not from {}/v1", first.url, second.url);
    for flags in ["--dry-run", ""] {
        bench
            .ok(&format!("{command} {} {flags}", second.url))
            .says(&warning);
    }
    assert_eq!(
        bench.json("run/summary.json")["addresses"],
        json!([format!("{}/v1", first.url)])
    );
    assert!(!read(bench.path("run/replies.jsonl")).contains("secret-token"));
}

#[test]
fn an_extra_body_may_not_change_what_is_asked_or_of_whom() {
    let bench = Bench::of_echoes(1);
    for (extra, status) in [
        (r#"{"messages":[]}"#, 2),
        (r#"{"contents":[]}"#, 2),
        (r#"{"model":"other"}"#, 2),
        (r#"{"n":4}"#, 2),
        (r#"{"generationConfig":{"candidateCount":2}}"#, 2),
        (r#"{"echo":true}"#, 2),
        (r#"{"model":"m","n":1,"top_k":20}"#, 0),
    ] {
        bench
            .run(&format!(
                "eval --release v1 --model openai/m --dry-run --extra-body {extra}"
            ))
            .exits(status);
    }
}
