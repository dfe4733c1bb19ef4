//! Our requests and our mocks, checked against the providers' own SDKs. `.ci/run` installs those in `target/sdks`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use wiremock::Request;

use crate::batch_provider::*;
use crate::common::*;
use crate::model::*;
use crate::server::reply;

fn python(bench: &Bench, script: &str) -> Command {
    let mut command = bench.program(in_repository("target/sdks/bin/python"));
    command.arg(in_repository(&format!("tests/sdks/{script}")));
    command
}

/// The checking process ends when the check is dropped, since its input then closes.
fn check_against_sdks(bench: &Bench) -> Check {
    let mut command = python(bench, "check_requests.py");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut questions = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    std::thread::spawn(move || child.wait());
    Box::new(move |path, body| {
        writeln!(questions, "{}", json!([path, body])).unwrap();
        let faults = answers.next().unwrap().unwrap();
        if faults.is_empty() {
            Ok(())
        } else {
            Err(faults)
        }
    })
}

#[test]
#[ignore = "needs the providers' SDKs"]
fn every_request_fits_the_types_of_its_providers_sdk() {
    let mut bench = Bench::of_echoes(2);
    let provider = Provider::start(&mut bench);
    provider.state().check = check_against_sdks(&bench);
    let turns = json!([
        { "role": "system", "content": "Be brief." }, { "role": "user", "content": "Hello." },
        { "role": "assistant", "content": "Hello." }, { "role": "user", "content": [{ "type": "text", "text": "Echo." }] },
    ]);
    bench.write_rows(
        "m.jsonl",
        &[
            json!({ "id": "p00", "messages": turns }),
            json!({ "id": "p01", "messages": turns }),
        ],
    );
    let eval = |name: &str, flags: &str| {
        bench.run(&format!(
            "eval --release v1 --n 1 --json {} {flags}",
            provider.server.flags(name)
        ))
    };

    for (name, settings) in [
        (
            "openai",
            "--system Hurry. --reasoning-effort high --stop END --max-tokens 900",
        ),
        ("openai", "--messages m.jsonl --no-stream"),
        ("openai", "--completions"),
        (
            "openai",
            "--api responses --system Hurry. --reasoning-effort high --max-tokens 900",
        ),
        ("openai", "--api responses --messages m.jsonl --no-stream"),
        (
            "anthropic",
            "--system Hurry. --reasoning-effort high --stop END",
        ),
        (
            "anthropic",
            "--messages m.jsonl --reasoning-effort 100000 --no-stream",
        ),
        (
            "gemini",
            "--system Hurry. --reasoning-effort high --stop END --max-tokens 900",
        ),
        (
            "gemini",
            "--messages m.jsonl --reasoning-effort 2048 --no-stream",
        ),
    ] {
        let batches_before = provider.sizes().len();
        let summary = eval(name, &format!("{settings} --batch")).exits(0).json();
        assert_eq!(provider.sizes().len(), batches_before + 1);
        // Anthropic's SDK no longer has these two settings, which only its older models take.
        let expected = match name {
            "anthropic" => json!([
                "temperature is refused, and is not sent",
                "top_p is refused, and is not sent"
            ]),
            _ => json!([]),
        };
        assert_eq!(summary["adjustments"], expected, "{name} {settings}");
    }

    for (name, flags) in [
        ("openai", "--reasoning-effort utmost"),
        ("openai", r#"--api responses --extra-body {"max_tokens":1}"#),
        ("anthropic", r#"--extra-body {"system":[{"type":"text"}]}"#),
        (
            "gemini",
            r#"--extra-body {"generationConfig":{"maxTokens":1}}"#,
        ),
    ] {
        eval(name, flags).exits(1).says("HTTP 400");
    }
}

/// The method, the path and the names of the parameters. Numbers and kinds of file are taken out.
fn route(request: &Request) -> String {
    let path = request
        .url
        .path()
        .replace(char::is_numeric, "")
        .replace("errors_", "output_");
    let names: Vec<_> = request.url.query_pairs().map(|(name, _)| name).collect();
    format!("{} {path} {names:?}", request.method)
}

/// The paths to all the plain values in a JSON value.
fn shape(value: &Value, path: &str) -> BTreeSet<String> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, inner)| shape(inner, &format!("{path}/{name}")))
            .collect(),
        Value::Array(items) => items.iter().flat_map(|inner| shape(inner, path)).collect(),
        _ => BTreeSet::from([path.to_owned()]),
    }
}

#[test]
#[ignore = "needs the providers' SDKs"]
fn each_sdk_accepts_the_mock_and_takes_the_same_routes() {
    for (name, uses_file) in [
        ("openai", false),
        ("azure", false),
        ("anthropic", false),
        ("gemini", false),
        ("gemini", true),
    ] {
        let mut bench = Bench::of_echoes(2);
        bench.env.push(("AZURE_API_KEY".to_owned(), KEY.to_owned()));
        let provider = Provider::start(&mut bench);
        provider.state().uses_file = uses_file;
        let url = &provider.server.url;
        let query = if name == "azure" {
            "?api-version=2025-04-01"
        } else {
            ""
        };
        let eval = format!(
            "eval --release v1 --n 1 --batch --no-stream --temperature none --top-p none --model {name}/tiny --base-url {url}{query}"
        );
        bench.ok(&eval);
        // A lost answer makes our client look through the list of batches.
        provider.state().mishap = Some((Stage::AfterCreation, reply(502, "")));
        let other_api = if matches!(name, "openai" | "azure") {
            "--api responses"
        } else {
            ""
        };
        bench.ok(&format!("{eval} --out again {other_api}"));
        let ours = provider.server.requests();

        Output::of(python(&bench, "use_mock.py").args([name, url, KEY])).exits(0);
        let theirs = provider.server.requests().split_off(ours.len());
        let their_routes: BTreeSet<String> = theirs.iter().map(route).collect();
        for request in &ours {
            assert!(
                their_routes.contains(&route(request)),
                "{} is not among {their_routes:?}",
                route(request)
            );
        }
        if name == "gemini" {
            let creation = |requests: &[Request]| {
                let found = requests
                    .iter()
                    .find(|request| request.url.path().ends_with(":batchGenerateContent"));
                shape(&body(found.unwrap()), "")
            };
            assert_eq!(creation(&ours), creation(&theirs));
        }
    }
}
