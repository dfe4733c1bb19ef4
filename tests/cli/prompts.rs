//! System messages, templates with a system part, and prompts that were made elsewhere.

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;

/// The body of the first request that an evaluation of v1 would send.
fn first_body(bench: &Bench, flags: &str) -> Value {
    let preview = bench.ok(&format!("eval --release v1 --dry-run {flags}"));
    preview.json()["first"]["body"].clone()
}

fn message(role: &str, content: &str) -> Value {
    json!({ "role": role, "content": content })
}

#[test]
fn a_system_message_goes_where_each_protocol_wants_it() {
    let bench = Bench::of_echoes(1);
    for (provider, place) in [
        ("openai", "/messages/0/content"),
        ("anthropic", "/system"),
        ("gemini", "/systemInstruction/parts/0/text"),
    ] {
        let body = first_body(&bench, &format!("--model {provider}/m --system Hurry."));
        assert_eq!(body.pointer(place).unwrap(), "Hurry.");
        assert_eq!(body.to_string().matches("Hurry.").count(), 1);
        assert!(body.to_string().contains("Print the input of p00."));
    }
    bench
        .run("eval --release v1 --model openai/m --system Hurry. --completions")
        .exits(2);
}

#[test]
fn a_system_message_is_part_of_the_run_and_of_its_conditions() {
    let mut bench = Bench::of_echoes(1);
    let model = bench.model(|request, _| says(request, ECHO));
    let eval = format!("eval --release v1 {} --n 1", model.flags("openai"));
    bench.ok(&format!("{eval} --out plain"));
    bench.ok(&format!("{eval} --out hurried --system Hurry."));
    bench
        .run(&format!("{eval} --out plain --system Hurry."))
        .exits(1)
        .says("asking.system");
    let scores = bench.ok("score plain hurried --json").json();
    assert_eq!(scores[0]["differs_in"], json!(["prompt"]));
}

#[test]
fn a_block_named_system_becomes_the_system_message() {
    let bench = Bench::of_echoes(1);
    bench.write(
        "own.jinja",
        "{% set tone = 'plain' %}{% block system %}\nWrite {{ tone }} {{ language }}.\n{% endblock %}\n{{ statement }}\n",
    );
    let flags = "--model openai/m --prompt own.jinja";
    assert_eq!(
        first_body(&bench, flags)["messages"],
        json!([
            message("system", "Write plain python."),
            message("user", "Print the input of p00.")
        ])
    );
    for other in ["--system Hurry.", "--completions"] {
        bench
            .run(&format!("eval --release v1 --dry-run {flags} {other}"))
            .exits(2)
            .says("the template has a system part");
    }

    bench.write(
        "own.jinja",
        "{% if cot %}{% block system %}Think.{% endblock %}{% endif %}{{ statement }}",
    );
    assert_eq!(
        first_body(&bench, flags)["messages"],
        json!([message("user", "Print the input of p00.")])
    );
}

#[test]
fn messages_from_a_file_are_sent_as_they_are() {
    let mut bench = Bench::of_echoes(2);
    let model = bench.model(|request, _| says(request, ECHO));
    let messages = json!([
        message("developer", "Be brief."),
        { "role": "user", "content": " One {{ example }}\n", "name": "example" },
        message("assistant", "An answer."),
        { "role": "user", "content": [{ "type": "text", "text": "Echo." }] },
    ]);
    bench.write_rows(
        "messages.jsonl",
        &[
            json!({ "id": "P00", "messages": messages }),
            json!({ "id": "gone", "messages": messages }),
        ],
    );
    let eval = format!(
        "eval --release v1 {} --n 1 --messages messages.jsonl --out run",
        model.flags("openai")
    );
    bench
        .ok(&eval)
        .says("1 problem had no messages in the file: p01")
        .says("1 prompt had no problem in the release: gone");
    assert_eq!(model.requests().len(), 1);
    assert_eq!(body(&model.requests()[0])["messages"], messages);
    assert_eq!(bench.ok("score run --json").json()[0]["rank"], Value::Null);

    let claude = first_body(&bench, "--model anthropic/m --messages messages.jsonl");
    assert_eq!(claude["system"], "Be brief.");
    assert_eq!(claude["messages"][1], message("assistant", "An answer."));
    let gemini = first_body(&bench, "--model gemini/m --messages messages.jsonl");
    assert_eq!(gemini["contents"][1]["role"], "model");
    assert_eq!(gemini["contents"][2]["parts"][0]["text"], "Echo.");

    let other = json!({ "id": "p00", "messages": [message("user", "Other words.")] });
    bench.write_rows("messages.jsonl", &[other]);
    bench.run(&eval).exits(1).says("asking.prompt");
}

#[test]
fn a_faulty_file_of_messages_is_refused_with_its_line() {
    let bench = Bench::of_echoes(2);
    let user = message("user", "Echo.");
    let eval = "eval --release v1 --model openai/m --messages m.jsonl --dry-run";
    let picture = json!({ "role": "user", "content": [{ "type": "image_url" }] });
    for (id, messages, cause) in [
        ("p01", json!([]), "no message from the user"),
        ("p01", json!("Echo."), "expected a sequence"),
        ("p01", json!([message("human", "Echo.")]), "unknown variant"),
        ("p01", json!([message("user", " ")]), "is empty"),
        ("p01", json!([picture]), "must be a string"),
        (
            "p01",
            json!([user, message("assistant", "```")]),
            "the assistant's",
        ),
        ("p00", json!([message("user", "Other.")]), "an earlier line"),
    ] {
        let good = json!({ "id": "p00", "messages": [user] });
        bench.write_rows(
            "m.jsonl",
            &[good, json!({ "id": id, "messages": messages })],
        );
        bench.run(eval).exits(1).says("m.jsonl, line 2").says(cause);
    }
    bench.write_rows("m.jsonl", &[json!({ "id": 7, "messages": [user] })]);
    bench.run(eval).exits(1).says("none of the selected ids");
    bench
        .run(&format!("{eval} --scenario repair --from-run earlier"))
        .exits(2);
}

#[test]
#[ignore = "needs LiveCodeBench's package"]
fn the_script_writes_the_prompts_of_the_installed_livecodebench() {
    let mut sum = function(
        "sum",
        "a: int) -> int",
        "Return a.",
        &[("1", "1"), ("2", "2")],
    );
    sum["question_id"] = json!("3100");
    let mut bench = Bench::holding(&[echo("p00"), sum]);
    bench.ok("release create");
    let model = bench.model(|request, _| says(request, ECHO));
    let python = |arguments: &[&str]| Output::of(bench.program("python3").args(arguments));
    let script = in_repository("scripts/livecodebench_messages.py");
    let write = |style: &str| {
        python(&[
            script.to_str().unwrap(),
            "rows.jsonl",
            "--style",
            style,
            "--out",
            "m.jsonl",
        ])
    };
    let own_prompts = |style: &str| {
        let program = format!(
            "import json\n\
             from livecodebench.benchmarks import CodeGenerationProblem as Problem\n\
             from livecodebench.lm_styles import LMStyle\n\
             from livecodebench.prompts import format_prompt_generation as prompt\n\
             print(json.dumps([prompt(Problem(**json.loads(row)), LMStyle.{style}) for row in open('typed.jsonl')]))"
        );
        python(&["-c", &program]).exits(0).json()
    };
    write("NoSuchStyle").exits(2).says("OpenAIChat");

    // LiveCodeBench's records need each test's type, which an export has.
    bench.ok("release export v1 --format livecodebench --out typed.jsonl");
    write("OpenAIChat").exits(0).says("wrote 2 prompts");
    let eval = "eval --release v1 --n 1 --concurrency 1 --messages m.jsonl";
    bench.ok(&format!("{eval} {}", model.flags("openai")));
    let sent: Vec<Value> = model
        .requests()
        .iter()
        .map(|request| body(request)["messages"].clone())
        .collect();
    assert_eq!(json!(sent), own_prompts("OpenAIChat"));

    write("Claude3").exits(0);
    let claude = first_body(&bench, "--model anthropic/m --messages m.jsonl");
    assert_eq!(
        json!([claude["system"], claude["messages"]]),
        own_prompts("Claude3")[0]
    );

    write("Gemini").exits(0);
    let gemini = first_body(&bench, "--model gemini/m --messages m.jsonl");
    assert_eq!(
        gemini["contents"][0]["parts"][0]["text"],
        own_prompts("Gemini")[0]
    );
}

#[test]
fn a_prompt_names_the_standard_of_cpp_and_a_run_keeps_its_own() {
    let mut bench = Bench::of_echoes(2);
    crate::hosts::write_old_compiler(&bench);
    let first = |flags: &str| {
        first_body(&bench, &format!("--model openai/m --language cpp {flags}")).to_string()
    };
    assert!(first("").contains("in C++23."));
    assert!(first("--completions").contains("in C++23."));
    assert!(first("--cxx old/bin/g++").contains("in C++20."));

    let model = bench.model(|request, _| says(request, "No code."));
    let run = format!("{} --language cpp --n 1 --out run", model.flags("openai"));
    bench.ok(&format!(
        "eval --release v1 {run} --limit 1 --cxx old/bin/g++"
    ));
    assert!(first_body(&bench, &run).to_string().contains("in C++20."));
}
