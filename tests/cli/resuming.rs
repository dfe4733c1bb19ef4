//! Defaults for each model, and runs that go on under former defaults, with more samples or with a higher cap.

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;
use crate::server::{Server, reply};

/// The reply for p01 needs 500 tokens. Without a cap, the server stops at 100.
fn wordy_model(bench: &mut Bench) -> Server {
    bench.model(|request, _| {
        let cap = body(request)["max_tokens"].as_u64().unwrap_or(100);
        if prompt(request).contains("p01") && cap < 500 {
            ends(request, "Let me think", true)
        } else {
            says(request, ECHO)
        }
    })
}

#[test]
fn gemini_3_gets_a_temperature_only_if_it_is_asked_for() {
    let bench = Bench::of_echoes(1);
    let config = |flags: &str| {
        let eval = format!("eval --release v1 --dry-run --model gemini/gemini-3.8-flash {flags}");
        bench.ok(&eval).json()["first"]["body"]["generationConfig"].clone()
    };
    assert_eq!(config(""), json!({}));
    assert_eq!(config("--temperature 0.2"), json!({ "temperature": 0.2 }));
}

#[test]
fn a_thinking_budget_never_makes_the_cap_come_down_in_steps() {
    let mut bench = Bench::of_echoes(5);
    let claude_with_limit = |bench: &mut Bench, limit: u64| {
        bench.model(move |request, _| {
            let cap = body(request)["max_tokens"].as_u64().unwrap();
            if cap > limit {
                reply(
                    400,
                    format!("max_tokens: {cap} > {limit}, which is the maximum allowed"),
                )
            } else if body(request)["thinking"]["budget_tokens"].as_u64() >= Some(cap) {
                reply(
                    400,
                    "`max_tokens` must be greater than `thinking.budget_tokens`",
                )
            } else {
                says(request, ECHO)
            }
        })
    };
    let eval = |model: &Server, flags: &str| {
        format!(
            "eval --release v1 --n 1 {} {flags}",
            model.flags("anthropic")
        )
    };
    let caps = |model: &Server| -> Vec<Value> {
        model
            .requests()
            .iter()
            .map(|request| body(request)["max_tokens"].clone())
            .collect()
    };

    let newer = claude_with_limit(&mut bench, 128_000);
    bench.ok(&eval(&newer, "--reasoning-effort 100000 --out newer"));
    assert_eq!(caps(&newer), [128_000; 5]);
    bench
        .run(&eval(&newer, "--reasoning-effort 8000 --max-tokens 8000"))
        .exits(2)
        .says("must be above the thinking budget");

    let older = claude_with_limit(&mut bench, 64_000);
    bench
        .run(&eval(&older, "--reasoning-effort 100000"))
        .exits(1)
        .says("lower --reasoning-effort");
    assert_eq!(caps(&older), [128_000]);
    bench.ok(&eval(&older, "--reasoning-effort 32000 --limit 1"));
    assert_eq!(caps(&older), [128_000, 128_000, 64_000]);
}

/// The folders were made under the former defaults. Each has the reply to one of three problems.
#[test]
fn a_run_resumes_under_the_defaults_that_it_was_made_with() {
    for (name, place, former) in [
        (
            "gemini/gemini-3-flash",
            "/generationConfig/temperature",
            json!(0.2),
        ),
        ("anthropic/claude", "/max_tokens", json!(64_000)),
    ] {
        for is_named in [false, true] {
            let mut bench = Bench::with_home("tests/fixtures/format-1");
            bench.copy_in("tests/fixtures/former-defaults", "home/runs");
            let model = bench.model(|request, _| says(request, ECHO));
            let mut eval = format!("eval --release v1 --model {name} --base-url {}", model.url);
            if is_named {
                let runs = files(bench.path("home/runs"));
                let identity = runs
                    .iter()
                    .find(|file| file.ends_with("run.json") && read(file).contains(name));
                eval += &format!(" --out {}", identity.unwrap().parent().unwrap().display());
            }
            bench.ok(&format!("{eval} --n 1")).says("other defaults");
            assert_eq!(model.requests().len(), 2);
            bench.ok(&format!("{eval} --n 2"));
            bench.ok(&format!("{eval} --n 2"));
            assert_eq!(model.requests().len(), 5);
            for request in model.requests() {
                assert_eq!(body(&request).pointer(place), Some(&former));
            }
        }
    }
}

#[test]
fn more_samples_cost_only_the_new_ones() {
    for out in ["--out run", ""] {
        let mut bench = Bench::of_echoes(2);
        let model = bench.model(|request, _| says(request, ECHO));
        let eval = format!("eval --release v1 --json {out} {}", model.flags("openai"));
        bench.ok(&format!("{eval} --n 2 --cutoff 2024-01-01"));
        assert_eq!(
            bench.ok(&format!("{eval} --n 5 --dry-run")).json()["requests"],
            6
        );
        let summary = bench.ok(&format!("{eval} --n 5")).json();
        assert_eq!(
            json!([
                summary["samples"],
                summary["asking"]["n"],
                summary["cutoff"]
            ]),
            json!([10, 5, "2024-01-01"])
        );
        if out.is_empty() {
            assert_eq!(bench.ok(&format!("{eval} --n 2")).json()["samples"], 4);
            assert_eq!(bench.ok(&format!("{eval} --n 3")).json()["samples"], 6);
        } else {
            bench
                .run(&format!("{eval} --n 2"))
                .exits(1)
                .says("asking.n");
            assert_eq!(bench.ok(&eval).json()["samples"], 10);
        }
        assert_eq!(model.requests().len(), 10);
    }
}

#[test]
fn a_run_in_the_home_borrows_from_every_run_that_differs_only_in_samples() {
    let mut bench = Bench::of_echoes(4);
    let model = bench.model(|request, _| says(request, ECHO));
    let eval = format!("eval --release v1 {}", model.flags("openai"));
    for (flags, new_requests) in [
        ("--n 3 --problem p00", 3),
        ("--n 1", 3),
        ("--n 2", 3),
        ("--n 3", 3),
        ("--n 1 --temperature 1", 4),
    ] {
        let before = model.requests().len();
        assert_eq!(
            bench.ok(&format!("{eval} {flags} --dry-run")).json()["requests"],
            new_requests
        );
        bench.ok(&format!("{eval} {flags}"));
        assert_eq!(model.requests().len() - before, new_requests, "{flags}");
    }
}

#[test]
fn a_higher_cap_asks_again_only_for_what_was_cut_off() {
    for (out, first_cap, recorded) in [
        ("--out run", "--max-tokens 100", json!(100)),
        ("", "--max-tokens 100", json!(100)),
        ("--out run", "", Value::Null),
    ] {
        let mut bench = Bench::of_echoes(3);
        let model = wordy_model(&mut bench);
        let eval = format!(
            "eval --release v1 --n 2 --json {out} {}",
            model.flags("openai")
        );
        let run = |flags: &str| {
            let summary = bench.ok(&format!("{eval} {flags}")).json();
            json!([
                summary["cut_off"],
                summary["asked_again"],
                model.requests().len()
            ])
        };
        assert_eq!(run(first_cap), json!([2, 0, 6]));
        assert_eq!(run(first_cap), json!([2, 0, 6]));
        assert_eq!(run("--max-tokens 200"), json!([2, 2, 8]));
        assert_eq!(run("--max-tokens 200"), json!([2, 2, 8]));
        assert_eq!(run("--max-tokens 900"), json!([0, 2, 10]));
        let summary = bench.ok(&format!("{eval} --max-tokens 900")).json();
        assert_eq!(summary["asking"]["earlier_caps"], json!([recorded, 200]));
        assert_eq!(summary["pass_at_1"], 100.0);
        if !out.is_empty() {
            bench
                .ok("score run")
                .says("2 cut-off samples asked again with a higher cap");
            bench
                .run(&format!("{eval} --max-tokens 200"))
                .exits(1)
                .says("max_tokens");
            bench.run(&eval).exits(1).says("max_tokens");
        }
    }
}

#[test]
fn parts_merge_however_they_came_by_their_cap() {
    let mut bench = Bench::of_echoes(6);
    let model = wordy_model(&mut bench);
    let part = |number: u32, cap: u32| {
        bench.ok(&format!(
            "eval --release v1 --n 1 --shard {number}/2 --out parts/{number} --max-tokens {cap} {}",
            model.flags("openai")
        ))
    };
    part(1, 100);
    part(2, 100);
    bench.ok("merge parts --out whole");
    part(1, 900);
    bench
        .run("merge parts --out whole")
        .exits(1)
        .says("max_tokens");
    part(2, 200);
    part(2, 900);
    bench.ok("merge parts --out whole").says("pass@1 100.0");
    let asked = model.requests().len();
    bench.ok(&format!(
        "eval --release v1 --n 1 --out whole --max-tokens 900 {}",
        model.flags("openai")
    ));
    assert_eq!(model.requests().len(), asked);
}

#[test]
fn raising_both_settings_and_repairing_again_buy_nothing_twice() {
    let mut bench = Bench::of_echoes(3);
    let model = wordy_model(&mut bench);
    // Gives the run's folder.
    let eval = |flags: &str, new_requests: usize| {
        let before = model.requests().len();
        let printed = bench
            .ok(&format!(
                "eval --release v1 {flags} {}",
                model.flags("openai")
            ))
            .stdout;
        assert_eq!(model.requests().len() - before, new_requests, "{flags}");
        printed.rsplit("run: ").next().unwrap().trim().to_owned()
    };
    let two_samples = eval("--n 2 --max-tokens 100", 6);
    let three_samples = eval("--n 3 --max-tokens 100", 3);
    eval("--n 2 --max-tokens 900", 2);
    eval("--n 3 --max-tokens 900", 1);
    eval(&format!("--scenario repair --from-run {two_samples}"), 2);
    eval(&format!("--scenario repair --from-run {three_samples}"), 1);
}
