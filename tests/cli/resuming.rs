//! Defaults for each model, and which saved replies a command uses again.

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
            for file in files(bench.path("home/runs")) {
                std::fs::write(
                    &file,
                    read(&file).replace("http://127.0.0.1:18000", &model.url),
                )
                .unwrap();
            }
            let mut eval = format!("eval --release v1 --model {name} --base-url {}", model.url);
            if is_named {
                let runs = files(bench.path("home/runs"));
                let identity = runs
                    .iter()
                    .find(|file| file.ends_with("run.json") && read(file).contains(name));
                eval += &format!(" --out {}", identity.unwrap().parent().unwrap().display());
            }
            let first = bench.ok(&format!("{eval} --n 1")).says("other defaults");
            assert_eq!(model.requests().len(), 2);
            if !is_named {
                eval += &format!(" --out {}", first.run_folder());
            }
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
    let mut bench = Bench::of_echoes(2);
    let model = bench.model(|request, _| says(request, ECHO));
    let eval = format!(
        "eval --release v1 --json --out run {}",
        model.flags("openai")
    );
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
    bench
        .run(&format!("{eval} --n 2"))
        .exits(1)
        .says("asking.n");
    assert_eq!(bench.ok(&eval).json()["samples"], 10);
    assert_eq!(model.requests().len(), 10);
}

#[test]
fn the_next_checkpoint_at_the_same_address_gets_its_own_score() {
    let mut bench = Bench::of_echoes(2);
    let model = bench.model(|request, turn| match turn {
        0..2 => says(request, &fenced("print(0)")),
        _ => says(request, ECHO),
    });
    let eval = format!("eval --release v1 {}", model.flags("openai"));
    let first = bench
        .ok(&format!("{eval} --n 1"))
        .says("pass@1 0.0")
        .run_folder();
    assert_eq!(
        bench.ok(&format!("{eval} --n 1 --dry-run")).json()["requests"],
        2
    );
    let second = bench
        .ok(&format!("{eval} --n 1"))
        .says("pass@1 100.0")
        .says("this is a new run")
        .run_folder();
    bench
        .ok(&format!("{eval} --n 2"))
        .says("4 samples: 4 accepted");
    assert_eq!(model.requests().len(), 8);
    assert_ne!(first, second);

    let mut replies = bench.rows(&format!("{first}/replies.jsonl"));
    replies[0]["received_at"] = json!(chrono::Utc::now() - chrono::Duration::hours(80));
    bench.write_rows(&format!("{first}/replies.jsonl"), &replies);
    bench
        .ok(&format!("{eval} --out {first}"))
        .says("pass@1 0.0")
        .says("which are up to 3 days old");
    assert_eq!(model.requests().len(), 8);
}

#[test]
fn a_run_that_ended_with_faults_goes_on_only_where_it_is_named() {
    let mut bench = Bench::of_echoes(3);
    let model = bench.model(|request, turn| match turn {
        1 => reply(500, "broken"),
        _ => says(request, ECHO),
    });
    let eval = format!(
        "eval --release v1 --n 1 --retries 0 {}",
        model.flags("openai")
    );
    let folder = bench.run(&eval).exits(3).run_folder();
    bench
        .run(&eval)
        .exits(2)
        .says(&format!("add --out {folder}"));
    bench
        .ok(&format!("{eval} --out {folder}"))
        .says("its saved replies");
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn an_interrupted_run_goes_on_whole_and_only_at_its_own_address() {
    let mut bench = Bench::of_echoes(3);
    let [model, other] = [(); 2].map(|()| bench.model(|request, _| says(request, ECHO)));
    let eval = |model: &Server| format!("eval --release v1 --n 1 {}", model.flags("openai"));
    let folder = bench
        .ok(&format!("{} --limit 2", eval(&model)))
        .run_folder();
    std::fs::remove_file(bench.path(&format!("{folder}/summary.json"))).unwrap();
    assert_ne!(bench.ok(&eval(&other)).run_folder(), folder);
    bench
        .run(&format!("{} --problem p00", eval(&model)))
        .exits(1)
        .says("would lose");
    assert_eq!(bench.ok(&eval(&model)).run_folder(), folder);
    assert_eq!([model.requests().len(), other.requests().len()], [3, 3]);
}

#[test]
fn a_merge_cannot_replace_a_runs_replies() {
    let mut bench = Bench::of_echoes(4);
    let model = bench.model(|request, turn| says(request, &format!("Draw {turn}.\n{ECHO}")));
    let eval = format!("eval --release v1 --n 1 {}", model.flags("openai"));
    for flags in [
        "--out run",
        "--shard 1/2 --out parts/1",
        "--shard 2/2 --out parts/2",
    ] {
        bench.ok(&format!("{eval} {flags}"));
    }
    let before = bench.snapshot("run");
    bench
        .run("merge parts --out run")
        .exits(1)
        .says("would lose its replies");
    assert_eq!(bench.snapshot("run"), before);
    for _ in 0..2 {
        bench.ok("merge parts --out whole");
    }
}

#[test]
fn a_merge_may_replace_an_attempt_that_got_no_reply() {
    let mut bench = Bench::of_echoes(4);
    let model = bench.model(|request, _| says(request, ECHO));
    let mistyped = bench.model(|_, _| reply(401, "no such key"));
    bench
        .run(&format!(
            "eval --release v1 --temperature 1 --out run {}",
            mistyped.flags("openai")
        ))
        .exits(1);
    assert!(bench.path("run/run.json").exists());
    for part in [1, 2] {
        bench.ok(&format!(
            "eval --release v1 --n 1 --shard {part}/2 --out parts/{part} {}",
            model.flags("openai")
        ));
    }
    bench.ok("merge parts --out run").says("4 accepted");
}

#[test]
fn a_providers_own_model_is_continued_without_its_folder_being_named() {
    let mut bench = Bench::of_echoes(2);
    let model = bench.model(|request, _| says(request, ECHO));
    let folder = bench
        .ok(&format!(
            "eval --release v1 --n 1 {}",
            model.flags("openai")
        ))
        .run_folder();
    let mut replies = bench.rows(&format!("{folder}/replies.jsonl"));
    let requests = |flags: &str| {
        let eval = format!("eval --release v1 --model openai/org/tiny --dry-run {flags}");
        bench.ok(&eval).json()["requests"].clone()
    };
    assert_eq!(requests("--n 1"), 2);
    for saved in &mut replies {
        saved["address"] = json!("https://api.openai.com/v1");
    }
    bench.write_rows(&format!("{folder}/replies.jsonl"), &replies);
    assert_eq!(
        ["--n 1", "--n 3", "--n 1 --max-tokens 900"].map(requests),
        [0, 4, 2]
    );
}

#[test]
fn another_runs_replies_are_taken_only_where_that_run_is_named() {
    let mut bench = Bench::of_echoes(4);
    let model = bench.model(|request, _| says(request, ECHO));
    let eval = format!("eval --release v1 {}", model.flags("openai"));
    bench.ok(&format!(
        "{eval} --n 3 --limit 2 --cutoff 2024-01-01 --out trial"
    ));
    bench.ok("run bundle trial --out trial.tar.zst");
    for (flags, new_requests) in [
        ("--n 2", 8),
        ("--n 2 --reuse trial --out wider", 4),
        ("--n 2 --reuse trial --out wider", 0),
        ("--n 4 --reuse trial.tar.zst --out deeper", 10),
    ] {
        let before = model.requests().len();
        assert_eq!(
            bench.ok(&format!("{eval} {flags} --dry-run")).json()["requests"],
            new_requests
        );
        bench.ok(&format!("{eval} {flags}"));
        assert_eq!(model.requests().len() - before, new_requests, "{flags}");
    }
    bench.ok("run verify wider");
    assert_eq!(bench.json("wider/summary.json")["cutoff"], "2024-01-01");
    for (flags, cause) in [
        ("--reuse trial --temperature 1", "temperature"),
        ("--reuse trial --max-tokens 900", "max_tokens"),
        ("--reuse home", "home"),
    ] {
        bench
            .run(&format!("{eval} {flags} --out refused"))
            .exits(1)
            .says(cause);
    }
    assert!(!bench.path("refused").exists());
}

#[test]
fn a_higher_cap_is_another_run() {
    let mut bench = Bench::of_echoes(3);
    let model = wordy_model(&mut bench);
    let eval = format!("eval --release v1 --n 2 {}", model.flags("openai"));
    let folder = bench
        .ok(&format!("{eval} --max-tokens 100"))
        .says("a new run with a higher --max-tokens")
        .run_folder();
    bench
        .run(&format!("{eval} --max-tokens 900 --out {folder}"))
        .exits(1)
        .says("max_tokens");
    bench
        .ok(&format!("{eval} --max-tokens 900"))
        .says("pass@1 100.0");
    assert_eq!(model.requests().len(), 12);
}

#[test]
fn a_run_whose_cap_was_raised_still_opens_with_its_note() {
    let mut bench = Bench::with_home("tests/fixtures/format-1");
    bench.copy_in("tests/fixtures/raised-cap", "run");
    let note = "1 cut-off sample asked again with a higher cap";
    bench.ok("score run").says(note);
    bench.ok("run verify run");
    let model = bench.model(|request, _| says(request, ECHO));
    bench.ok(&format!(
        "eval --release v1 --model local/m --base-url {} --max-tokens 900 --out run",
        model.url
    ));
    bench.ok("score run").says(note);
    assert!(model.requests().is_empty());
}

#[test]
fn a_narrower_command_cannot_replace_a_runs_results() {
    let mut bench = Bench::of_echoes(4);
    let model = bench.model(|request, _| says(request, ECHO));
    let eval = format!("eval --release v1 --n 1 {}", model.flags("openai"));
    bench.ok(&format!("{eval} --limit 3 --out run"));
    bench.ok(&format!("{eval} --out run"));
    for part in [1, 2] {
        bench.ok(&format!(
            "{eval} --limit 2 --shard {part}/2 --out parts/{part}"
        ));
    }
    let answer = |id| json!({ "question_id": id, "code_list": ["print(input())"] });
    bench.write_rows("answers.jsonl", &[answer("p00"), answer("p01")]);
    let grade = "eval --release v1 --answers answers.jsonl --out graded";
    bench.ok(grade);
    bench.write_rows("answers.jsonl", &[answer("p00")]);
    let before = [bench.snapshot("run"), bench.snapshot("graded")];
    for command in [
        &format!("{eval} --out run --limit 1"),
        &format!("{eval} --out run --problem p02"),
        &format!("{eval} --out run --problem p02 --dry-run"),
        "merge parts --out run",
        grade,
    ] {
        bench.run(command).exits(1).says("would lose its results");
    }
    assert_eq!([bench.snapshot("run"), bench.snapshot("graded")], before);
}
