//! `eval --batch`: its results, its price, and how it goes on after a failure or a kill.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::batch_provider::*;
use crate::common::*;
use crate::cost::A_DOLLAR_A_REPLY;
use crate::model::*;
use crate::provider_replies::reply_at;
use crate::server::reply;

/// Three problems with two samples each. One request is an ordinary one, so a whole batch has five.
struct Trial {
    bench: Bench,
    provider: Provider,
    eval: String,
}

impl Trial {
    fn new(name: &str) -> Self {
        let mut bench = Bench::of_echoes(3);
        bench.write(
            "home/models.toml",
            format!("['{name}/org/tiny']\n{A_DOLLAR_A_REPLY}"),
        );
        let provider = Provider::start(&mut bench);
        let eval = format!(
            "eval --release v1 --n 2 --json {}",
            provider.server.flags(name)
        );
        Self {
            bench,
            provider,
            eval,
        }
    }

    fn run(&self, flags: &str) -> Output {
        self.bench.run(&format!("{} --out run {flags}", self.eval))
    }

    fn kill_at(&self, stage: Stage, flags: &str) {
        self.provider.state().mishap = Some((stage, no_answer()));
        let mut command = self
            .bench
            .command(&format!("{} --batch {flags}", self.eval));
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        wait_for(|| self.provider.state().mishap.is_none().then_some(()));
        child.kill().unwrap();
        child.wait().unwrap();
    }

    /// Checks that the run has each sample's right verdict, and has each reply once.
    #[track_caller]
    fn assert_whole(&self) {
        let results = self.bench.rows("run/results.jsonl");
        let verdicts: Vec<&str> = results
            .iter()
            .map(|result| text(&result["verdict"]))
            .collect();
        assert_eq!(
            verdicts,
            [
                "accepted",
                "accepted",
                "wrong_answer",
                "wrong_answer",
                "accepted",
                "accepted"
            ]
        );
        assert_eq!(self.bench.rows("run/replies.jsonl").len(), 6);
    }
}

#[test]
fn a_batch_gives_the_results_of_ordinary_requests_at_half_the_price() {
    for (name, flags) in [
        ("openai", ""),
        ("openai", "--api responses"),
        ("anthropic", ""),
        ("gemini", ""),
    ] {
        let trial = Trial::new(name);
        let summary = trial.run(&format!("--batch {flags}")).exits(0).json();
        trial.assert_whole();
        assert_eq!(trial.provider.sizes(), [5]);
        assert_eq!(summary["cost"], 1.0 + 5.0 * 0.5);
        assert_eq!(trial.bench.ok("score run --json").json()[0]["cost"], 3.5);
        assert_fits("run-batches", &[trial.bench.json("run/batches.json")]);

        trial
            .bench
            .ok(&format!("{} {flags} --out ordinary", trial.eval));
        let without_price = |run: &str| {
            let mut results = trial.bench.verdicts(run);
            for result in &mut results {
                result["batched"] = Value::Null;
            }
            results
        };
        assert_eq!(without_price("run"), without_price("ordinary"));

        let requests = trial.provider.server.requests().len();
        trial.run(&format!("--batch {flags}")).exits(0);
        assert_eq!(trial.provider.server.requests().len(), requests);
    }
}

fn assert_survives_a_kill_at_each_stage(name: &str) {
    let mut stages = vec![
        Stage::OrdinaryRequest,
        Stage::BeforeCreation,
        Stage::AfterCreation,
        Stage::Waiting,
        Stage::Download,
    ];
    if name == "openai" {
        stages.push(Stage::Upload);
    }
    for stage in stages {
        let trial = Trial::new(name);
        trial.provider.state().uses_file = true;
        trial.kill_at(stage, "--out run");
        if stage == Stage::Waiting {
            let id = &trial.bench.json("run/batches.json")["batches"][0]["id"];
            assert!(text(id).ends_with("batch_0"));
        }
        if stage == Stage::AfterCreation {
            trial.kill_at(Stage::Listing, "--out run");
        }
        trial.run("--batch").exits(0);
        trial.assert_whole();
        let sizes = trial.provider.sizes();
        assert_eq!(sizes.len(), 1, "{stage:?}");
        assert_eq!(
            sizes[0] + trial.provider.state().ordinary.len(),
            6,
            "{stage:?}"
        );
    }
}

#[test]
fn a_killed_openai_batch_is_never_submitted_twice() {
    assert_survives_a_kill_at_each_stage("openai");
}

#[test]
fn a_killed_anthropic_batch_is_never_submitted_twice() {
    assert_survives_a_kill_at_each_stage("anthropic");
}

#[test]
fn a_killed_gemini_batch_is_never_submitted_twice() {
    assert_survives_a_kill_at_each_stage("gemini");
}

#[test]
fn results_that_were_read_in_part_or_in_whole_are_saved_once() {
    let trial = Trial::new("anthropic");
    trial.kill_at(Stage::Waiting, "--out run");
    let ledger = read(trial.bench.path("run/batches.json"));
    let results = trial.provider.state().results(0);
    let broken_off = format!("{}\n{}\n{{\"custom_id", results[0], results[1]);
    trial.provider.state().mishap = Some((Stage::Download, reply(200, broken_off)));
    trial
        .run("--batch")
        .exits(1)
        .says("Run the same command again");
    assert_eq!(trial.bench.rows("run/replies.jsonl").len(), 3);
    trial.run("--batch").exits(0);

    // This is what a kill leaves between the last reply and the ledger's mark.
    trial.bench.write("run/batches.json", ledger);
    assert_eq!(trial.run("--batch").exits(0).json()["spent"], 3.5);
    trial.assert_whole();
    assert_eq!(trial.provider.sizes(), [5]);
}

#[test]
fn a_submission_that_gets_an_error_is_looked_for_before_it_is_repeated() {
    for name in PROVIDERS {
        for (stage, status) in [
            (Stage::AfterCreation, 502),
            (Stage::BeforeCreation, 502),
            (Stage::BeforeCreation, 429),
        ] {
            let trial = Trial::new(name);
            // Another run's batch of the same size comes first in the list.
            trial
                .bench
                .ok(&format!("{} --batch --out other", trial.eval));
            trial.provider.state().mishap = Some((stage, reply(status, "Try later.")));
            trial.run("--batch").exits(0);
            trial.assert_whole();
            assert_eq!(trial.provider.sizes(), [5, 5], "{name} {stage:?}");
        }
    }
}

#[test]
fn a_batch_that_cannot_be_looked_for_is_not_submitted_again() {
    let trial = Trial::new("openai");
    trial.kill_at(Stage::AfterCreation, "--out run");
    trial.provider.state().mishap = Some((Stage::Listing, reply(404, "No such route.")));
    trial
        .run("--batch")
        .exits(1)
        .says("delete run/batches.json");

    let other = Trial::new("openai");
    let elsewhere = format!("{} --batch --out run", other.eval);
    trial
        .bench
        .run(&elsewhere)
        .exits(1)
        .says("this server does not have it");
    assert!(other.provider.sizes().is_empty());
    assert_eq!(trial.provider.sizes(), [5]);
}

#[test]
fn a_refused_submission_leaves_nothing_to_wait_for() {
    let trial = Trial::new("openai");
    trial.provider.state().mishap = Some((
        Stage::BeforeCreation,
        reply(400, "This model has no batches."),
    ));
    trial
        .run("--batch")
        .exits(1)
        .says("This model has no batches.");
    trial.run("").exits(0);
    trial.assert_whole();
    assert_eq!(trial.provider.server.count("batches"), 1);
}

#[test]
fn expired_and_failed_requests_are_asked_again() {
    for name in PROVIDERS {
        let trial = Trial::new(name);
        trial.provider.state().decide = Box::new(|number, path, body| match number {
            0 if body.to_string().contains("p01") => Outcome::Expired,
            0 if body.to_string().contains("p02") => Outcome::Error("It broke."),
            1 if body.to_string().contains("p02") => Outcome::Missing,
            _ => Outcome::Reply(usual_reply(path, body)),
        });
        trial.run("--batch").exits(0);
        trial.assert_whole();
        assert_eq!(trial.provider.sizes(), [5, 4, 2]);
    }
}

#[test]
fn a_request_that_keeps_failing_or_is_filtered_becomes_a_fault() {
    let trial = Trial::new("openai");
    trial.provider.state().decide = Box::new(|_, path, body| {
        if body.to_string().contains("p01") {
            Outcome::Error("It broke.")
        } else if body.to_string().contains("p02") {
            Outcome::Error("The prompt was flagged.")
        } else {
            Outcome::Reply(usual_reply(path, body))
        }
    });
    let summary = trial.run("--batch").exits(3).says("It broke.").json();
    assert_eq!(
        json!([summary["verdicts"], summary["filtered"]]),
        json!([{ "accepted": 2, "fault": 4 }, 2])
    );
    assert_eq!(trial.provider.sizes(), [5, 2, 2]);
}

#[test]
fn a_spending_limit_in_a_batch_stops_the_run_once_the_rest_is_saved() {
    let trial = Trial::new("anthropic");
    trial.provider.state().decide = Box::new(|_, path, body| {
        if body.to_string().contains("p02") {
            Outcome::Error("enforced_spend_limit_reached")
        } else {
            Outcome::Reply(usual_reply(path, body))
        }
    });
    trial.run("--batch").exits(1).says("spending limit");
    assert_eq!(trial.provider.sizes(), [5]);
    assert_eq!(trial.bench.rows("run/replies.jsonl").len(), 4);
}

#[test]
fn the_ordinary_request_shows_what_the_batch_must_leave_out() {
    let trial = Trial::new("openai");
    trial.provider.state().check = Box::new(|_, body| match body.get("temperature") {
        Some(_) => Err("temperature is not supported".to_owned()),
        None => Ok(()),
    });
    let summary = trial.run("--batch").exits(0).json();
    assert_eq!(
        summary["adjustments"],
        json!(["temperature is refused, and is not sent"])
    );
    assert_eq!(trial.provider.sizes(), [5]);

    trial.provider.state().check = Box::new(|_, _| Err("The effort is not known.".to_owned()));
    trial
        .bench
        .run(&format!("{} --batch --out other", trial.eval))
        .exits(1)
        .says("effort");
    assert_eq!(trial.provider.sizes(), [5]);
}

#[test]
fn a_batch_under_way_is_collected_by_any_command_on_its_run() {
    let trial = Trial::new("openai");
    trial.kill_at(Stage::Waiting, "--out run");
    let preview = trial.run("--dry-run").json();
    assert_eq!(
        json!([preview["requests"], preview["in_batches"]]),
        json!([0, 5])
    );
    trial.run("--limit 1").exits(0);
    trial.run("").exits(0);
    trial.assert_whole();
    assert_eq!(trial.provider.state().ordinary.len(), 1);

    trial.kill_at(Stage::Waiting, "");
    let more_samples = trial.eval.replace("--n 2", "--n 3");
    assert_eq!(trial.bench.ok(&more_samples).json()["samples"], 9);
    assert_eq!(trial.provider.sizes(), [5, 5]);
    assert_eq!(trial.provider.state().ordinary.len(), 2 + 3);
}

#[test]
fn a_limit_on_cost_holds_for_batches() {
    let trial = Trial::new("gemini");
    let summary = trial.run("--batch --max-cost 2.2").exits(3).json();
    assert_eq!(summary["spent"], 2.0);
    trial.run("--batch --max-cost 10").exits(0);
    trial.assert_whole();
    assert_eq!(trial.provider.sizes(), [2, 2]);
}

#[test]
fn requests_are_split_at_the_limit_on_size() {
    let trial = Trial::new("gemini");
    let mut rows = Vec::new();
    for id in ["p00", "p01", "p02"] {
        let content = format!("{id} {}", "x".repeat(4_500_000));
        rows.push(json!({ "id": id, "messages": [{ "role": "user", "content": content }] }));
    }
    trial.bench.write_rows("long.jsonl", &rows);
    trial.run("--batch --messages long.jsonl").exits(0);
    trial.assert_whole();
    assert_eq!(trial.provider.sizes(), [4, 1]);
}

#[test]
fn a_first_part_from_gemini_is_completed() {
    let trial = Trial::new("gemini");
    trial.provider.state().decide = Box::new(|_, path, _| {
        let mut part = reply_at(path, "Here it comes.\n");
        part["candidates"][0]["finishReason"] = json!("CONTINUATION");
        part["candidates"][0]["continuationToken"] = json!("more");
        Outcome::Reply(part)
    });
    assert_eq!(trial.run("--batch").exits(0).json()["cut_off"], 0);
    trial.assert_whole();
    assert_eq!(
        trial.provider.state().ordinary[5]["continuationToken"],
        "more"
    );
}

#[test]
fn the_key_does_not_follow_results_to_another_server() {
    let mut trial = Trial::new("anthropic");
    let elsewhere = trial.bench.model(|_, _| reply(200, ""));
    trial.kill_at(Stage::Waiting, "--out run");
    let ended = json!({ "id": "batch_0", "processing_status": "ended", "results_url": format!("{}/results", elsewhere.url) });
    trial.provider.state().mishap = Some((Stage::Waiting, reply(200, ended.to_string())));
    trial.run("--batch").exits(0);
    trial.assert_whole();

    let redirect = reply(302, "").insert_header("location", elsewhere.url.as_str());
    trial.provider.state().mishap = Some((Stage::Download, redirect));
    trial
        .bench
        .run(&format!("{} --batch --out other", trial.eval))
        .exits(1)
        .says("302");
    assert!(elsewhere.requests().is_empty());
}
