//! A server that drops the start of a conversation to make it fit, as Ollama does.

use serde_json::json;

use crate::common::*;
use crate::model::*;
use crate::server::{Server, reply};

/// The release has a short problem, `a`, and one of 6,000 words, `long`.
fn bench() -> Bench {
    let long = problem(
        "long",
        &"Print it. ".repeat(3000),
        &[("1", "1"), ("2", "2")],
    );
    let bench = Bench::holding(&[echo("a"), long]);
    bench.ok("release create");
    bench
}

/// It reports these tokens of input and output for `long`. With a `context`, it is Ollama.
fn server(context: Option<u64>, input: u64, output: u64) -> Server {
    Server::start(move |request, _| {
        if request.url.path() == "/api/ps" {
            let loaded = json!({ "models": [{ "name": "other:latest", "context_length": 99 }, { "name": "m:latest", "context_length": context }] });
            return reply(200, loaded.to_string());
        }
        let (input, output) = if prompt(request).len() > 9000 {
            (input, output)
        } else {
            (300, 20)
        };
        let body = json!({
            "choices": [{ "message": { "content": ECHO }, "finish_reason": "stop" }],
            "usage": { "prompt_tokens": input, "completion_tokens": output },
            "system_fingerprint": context.map(|_| "fp_ollama"),
        });
        reply(200, body.to_string())
    })
}

fn eval(server: &Server) -> String {
    format!(
        "eval --release v1 --n 1 --out run --model local/m --base-url {}/v1",
        server.url
    )
}

#[test]
fn a_prompt_that_was_cut_short_is_a_fault() {
    for (context, input) in [(None, 4096), (Some(4096), 2050), (Some(8192), 8192)] {
        bench()
            .run(&eval(&server(context, input, 0)))
            .exits(3)
            .says("1 accepted, 1 fault")
            .says(&format!("read only {input} tokens"))
            .says("OLLAMA_CONTEXT_LENGTH");
    }
}

#[test]
fn a_conversation_that_may_have_lost_its_first_turns_is_a_fault() {
    let messages = [
        ("user", "Like this. ".repeat(1000)),
        ("assistant", "Yes.".into()),
        ("user", "Print it.".into()),
    ]
    .map(|(role, content)| json!({ "role": role, "content": content }));
    for (context, input, verdict) in [(2048, 30, "fault"), (8192, 3000, "accepted")] {
        let (bench, server) = (bench(), server(Some(context), input, 20));
        bench.write_rows(
            "messages.jsonl",
            &[
                json!({ "id": "a", "messages": messages[2..] }),
                json!({ "id": "long", "messages": messages }),
            ],
        );
        bench.run(&format!("{} --messages messages.jsonl", eval(&server)));
        assert_eq!(bench.rows("run/results.jsonl")[1]["verdict"], verdict);
    }
}

#[test]
fn a_reply_that_pushed_the_prompt_out_is_a_fault_with_no_second_draw() {
    let (bench, server) = (bench(), server(Some(10_000), 9000, 1500));
    for _ in 0..2 {
        bench
            .run(&eval(&server))
            .exits(3)
            .says("its context of 10000");
    }
    assert_eq!(server.count("completions"), 2);
    bench.ok("run verify run");
}

#[test]
fn a_conversation_that_fits_or_is_not_counted_is_graded() {
    for (context, input) in [(Some(10_000), 9000), (None, 9000), (None, 0), (None, 1)] {
        let server = server(context, input, 900);
        bench().ok(&eval(&server)).says("2 accepted");
        assert_eq!(server.count("/api/ps") > 0, context.is_some());
    }
}
