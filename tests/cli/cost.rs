//! Prices, the cost of a run, its estimate, and the limit on it.

use serde_json::{Value, json};

use crate::common::*;
use crate::model::*;
use crate::provider_replies::*;
use crate::server::{Server, reply};

/// At these prices a reply costs 600 * 500 + 400 * 250 + 300 * 2,000 dollars in a million, which is one dollar.
pub const A_DOLLAR_A_REPLY: &str = "price = { input = 500, cached = 250, output = 2000 }";

fn priced_model(bench: &mut Bench) -> Server {
    bench.write(
        "home/models.toml",
        format!("['openai/org/tiny']\n{A_DOLLAR_A_REPLY}"),
    );
    bench.model(|request, _| reply(200, reply_at(request.url.path(), ECHO).to_string()))
}

#[test]
fn the_summary_and_the_score_have_the_tokens_and_the_cost() {
    let mut late = echo("late");
    late["contest_date"] = json!("2025-06-01T00:00:00");
    let mut bench = Bench::holding(&[echo("a"), echo("b"), late]);
    bench.ok("release create");
    let model = priced_model(&mut bench);
    let eval = format!(
        "eval --release v1 --n 2 --name Tiny --out run {}",
        model.flags("openai")
    );
    bench
        .ok(&eval)
        .says("2400 of the input cached, 1200 of the output reasoning")
        .says("cost $6.00");
    assert_fits("run-summary", &[bench.json("run/summary.json")]);
    assert_fits("run-prompt", &bench.rows("run/sent-prompts.jsonl"));

    let score = &bench.ok("score run --json --since 2025-05-01").json()[0];
    assert_eq!(
        json!([score["tokens"], score["cost"]]),
        json!([tokens(2), 2.0])
    );
    bench.ok("run export run --out run_eval_all.json");
    for path in ["run", "run_eval_all.json"] {
        bench.ok(&format!("score {path}")).says("$6.00");
    }
    bench.ok("score run --csv").says("6000,2400,1800,1200,6");

    // The present price overrides the recorded one, which stands where there is no other.
    bench.write("new.toml", "[tiny]\nprice = { input = 1000, output = 0 }");
    assert_eq!(
        bench
            .ok("score run --json --models new.toml --until 2025-02-01")
            .json()[0]["cost"],
        4.0
    );
    std::fs::remove_file(bench.path("home/models.toml")).unwrap();
    assert_eq!(bench.ok("score run --json").json()[0]["cost"], 6.0);
    let mut reworded = echo("a");
    reworded["question_content"] = json!("Print it.");
    bench.write_rows("reworded.jsonl", &[reworded]);
    bench.ok("import reworded.jsonl");
    bench.ok("release create");
    bench
        .ok(&eval.replace("v1", "v2"))
        .says("cost $6.00; $8.00 with the replies that are not used");
}

#[test]
fn a_faulty_price_is_refused_with_its_file() {
    let bench = Bench::of_echoes(1);
    let eval = "eval --release v1 --model openai/m --dry-run --max-cost 5";
    bench.run(eval).exits(2).says("needs the model's price");
    for (price, cause) in [
        ("{ input = -1, output = 2 }", "not negative"),
        ("{ input = nan, output = 2 }", "must be a number"),
        ("{ input = 1 }", "missing field `output`"),
        (
            "{ input = 1, output = 2, cache = 1 }",
            "unknown field `cache`",
        ),
        ("{ input = 1, output = 2, batch_share = 50 }", "from 0 to 1"),
    ] {
        bench.write("home/models.toml", format!("['openai/m']\nprice = {price}"));
        bench.run(eval).exits(1).says("models.toml").says(cause);
    }
}

#[test]
fn the_estimate_goes_by_the_replies_that_the_run_has() {
    let mut bench = Bench::of_echoes(3);
    let model = priced_model(&mut bench);
    let eval = format!(
        "eval --release v1 --n 2 --max-tokens 5000 --out run {}",
        model.flags("openai")
    );
    let estimate = || {
        bench
            .ok(&format!("{eval} --dry-run"))
            .says("about $")
            .json()["estimate"]
            .clone()
    };
    assert_eq!(estimate()["output_tokens"], 6 * 4000);

    bench.ok(&format!("{eval} --limit 1"));
    let estimate = estimate();
    assert_eq!(estimate["output_tokens"], 4 * 300);
    let input_cost = estimate["input_tokens"].as_f64().unwrap() * 500.0 / 1e6;
    assert!(input_cost > 0.0);
    assert!((estimate["cost"].as_f64().unwrap() - input_cost - 2.4).abs() < 1e-9);
    assert!((estimate["cost_at_cap"].as_f64().unwrap() - input_cost - 40.0).abs() < 1e-9);
}

#[test]
fn a_limit_on_cost_stops_the_run_and_a_higher_one_resumes_it() {
    let mut bench = Bench::of_echoes(10);
    let model = priced_model(&mut bench);
    let eval = format!(
        "eval --release v1 --n 2 --out run --json {}",
        model.flags("openai")
    );
    for _ in 0..2 {
        let stopped = bench
            .run(&format!("{eval} --max-cost 4.5"))
            .exits(3)
            .says("the run has cost $4.00");
        assert_eq!(
            stopped.json()["verdicts"],
            json!({ "accepted": 4, "fault": 16 })
        );
        assert_eq!(model.requests().len(), 4);
    }
    assert_eq!(bench.ok("score run --json").json()[0]["rank"], Value::Null);
    assert_eq!(
        bench.ok(&format!("{eval} --max-cost 20")).json()["spent"],
        20.0
    );
    assert_eq!(model.requests().len(), 20);
}

#[test]
fn a_server_that_counts_no_tokens_never_seems_free() {
    let mut bench = Bench::of_echoes(5);
    priced_model(&mut bench);
    let model = bench.model(|request, _| {
        let mut uncounted = reply_at(request.url.path(), ECHO);
        uncounted["usage"].take();
        reply(200, uncounted.to_string())
    });
    let eval = format!(
        "eval --release v1 --n 1 --out run {}",
        model.flags("openai")
    );
    bench
        .run(&format!("{eval} --max-cost 100"))
        .exits(3)
        .says("does not count tokens");
    assert_eq!(model.requests().len(), 1);
    bench.ok(&eval).says("the cost is not known");
    assert_eq!(bench.ok("score run --json").json()[0]["cost"], Value::Null);
    assert_eq!(
        bench.ok("score run --json").json()[0]["tokens"],
        Value::Null
    );
}

#[test]
fn tries_that_fail_are_paid_for_too() {
    let mut bench = Bench::of_echoes(4);
    priced_model(&mut bench);
    // Two tries in three end badly.
    let model = bench.model(|request, count| {
        let mut answer = reply_at(request.url.path(), ECHO);
        if count % 3 != 2 {
            answer["choices"][0]["finish_reason"] = json!("abort");
        }
        reply(200, answer.to_string())
    });
    let eval = format!(
        "eval --release v1 --n 1 --concurrency 1 --json {}",
        model.flags("openai")
    );
    let stopped = bench
        .run(&format!("{eval} --out run --max-cost 4.5"))
        .exits(3)
        .json();
    assert_eq!(stopped["spent"], 4.0);
    assert_eq!(model.requests().len(), 4);
    let summary = bench.ok(&format!("{eval} --out run")).json();
    assert_eq!(
        json!([summary["cost"], summary["spent"]]),
        json!([4.0, 12.0])
    );

    bench.ok(&format!("{eval} --shard 1/2 --out parts/1 --retries 2"));
    bench.run(&format!("{eval} --shard 2/2 --out parts/2 --retries 0"));
    bench.ok(&format!("{eval} --shard 2/2 --out parts/2"));
    assert_eq!(
        bench.ok("merge parts --out whole --json").json()["spent"],
        12.0
    );
}
