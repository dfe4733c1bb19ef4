//! Headers that the operator adds to a model's requests.

use crate::common::*;
use crate::model::*;
use crate::server::reply;

const SECRET: &str = "made-up-secret-42";

#[test]
fn a_header_is_sent_and_its_value_reaches_no_file_or_message() {
    let mut bench = Bench::of_echoes(2);
    bench.env.push(("GATE".into(), SECRET.into()));
    let model = bench.model(|request, _| match prompt(request).contains("p01") {
        true => reply(400, format!("{SECRET} may not ask that")),
        false => says(request, ECHO),
    });
    let eval = format!(
        "eval --release v1 --n 1 --out run {} --header",
        model.flags("openai")
    );
    let output = bench
        .run(&format!("{eval} X-Gate:${{GATE}} --header X-Team:a"))
        .exits(3);
    for request in model.requests() {
        assert_eq!(
            [&request.headers["x-gate"], &request.headers["x-team"]],
            [SECRET, "a"]
        );
    }
    let mut written = Vec::from_iter(files(bench.path("run")).iter().map(read));
    written.extend([output.stdout, output.stderr]);
    written.push(
        bench
            .run(&format!("{eval} {SECRET}"))
            .exits(2)
            .says("Name: value")
            .stderr,
    );
    assert!(!written.concat().contains(SECRET));
    bench
        .run(&format!("{eval} X-Gate:${{UNSET_GATE}}"))
        .exits(2)
        .says("UNSET_GATE is not set");
}

#[test]
fn anthropic_is_told_the_workspace() {
    let mut bench = Bench::of_echoes(3);
    let model = bench.model(
        |request, _| match request.headers.get("anthropic-workspace-id") {
            Some(id) if id == "wrkspc_1" => says(request, ECHO),
            _ => reply(400, "the anthropic-workspace-id header is required"),
        },
    );
    let eval = format!("eval --release v1 --n 1 {}", model.flags("anthropic"));
    bench.run(&eval).exits(1).says("ANTHROPIC_WORKSPACE_ID");
    assert_eq!(model.requests().len(), 1);
    bench
        .env
        .push(("ANTHROPIC_WORKSPACE_ID".into(), "wrkspc_1".into()));
    bench.ok(&eval).says("3 accepted");
}
