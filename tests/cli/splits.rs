//! Parquet exports with a training split, a test split and prompts.

use serde_json::json;

use crate::common::*;
use crate::model::*;

const EXPORT: &str = "release export v1 --format parquet --out dataset";

fn bench() -> Bench {
    let mut problems = [echo("a"), echo("b"), echo("c")];
    problems[0]["contest_date"] = json!("2025-03-01T00:00:00");
    problems[1]["contest_date"] = json!("2025-02-28T23:59:59");
    let bench = Bench::holding(&problems);
    bench.ok("derive");
    bench.ok("release create");
    bench
}

#[test]
fn a_split_is_refused_where_it_cannot_apply_and_leaves_with_its_export() {
    let bench = bench();
    bench
        .run(&format!("{EXPORT} --split-at 2026-01-01"))
        .exits(1)
        .says("leaves the test split empty");
    bench
        .run(&format!("{EXPORT} --split-at 2020-01-01"))
        .exits(1)
        .says("from 2025-01-04 to 2025-03-01");
    bench
        .run(&format!("{EXPORT} --with-prompt --for-runner"))
        .exits(2);
    bench
        .run(&format!("{EXPORT} --with-prompt --scenario repair"))
        .exits(2);
    bench
        .run("release export v1 --format archive --out a.tar.zst --split-at 2025-03-01")
        .exits(2);
    assert!(!bench.path("dataset").exists());

    bench.ok(&format!("{EXPORT} --split-at 2025-03-01"));
    assert!(read(bench.path("dataset/README.md")).contains("the 2 rows before 2025-03-01"));
    let exported = bench.snapshot("dataset");
    bench.write(
        "faulty.jinja",
        "{{ statement }}{% if title == 'a' %}{{ nothing }}{% endif %}",
    );
    bench
        .run(&format!("{EXPORT} --prompt faulty.jinja"))
        .exits(1)
        .says("faulty.jinja");
    assert!(bench.snapshot("dataset") == exported);
    bench.ok(EXPORT);
    assert!(!bench.path("dataset/data/train.parquet").exists());
}

#[test]
#[ignore = "needs the datasets package"]
fn the_splits_load_with_the_prompts_that_an_evaluation_sends() {
    let bench = bench();
    bench.write(
        "own.jinja",
        "{% block system %}Hurry.{% endblock %}{{ statement }}",
    );
    for (number, flags) in ["", "--prompt own.jinja", "--scenario output-prediction"]
        .iter()
        .enumerate()
    {
        bench.ok(&format!("{EXPORT} --split-at 2025-03-01 {flags}"));
        let program = "import datasets, json\n\
                       splits = datasets.load_dataset('dataset')\n\
                       ids = {name: sorted(split['question_id']) for name, split in splits.items()}\n\
                       print(json.dumps([ids, splits['test'][0]['prompt'], len(splits['train'][1]['prompt'])]))";
        let mut python = bench.program("python3");
        python
            .args(["-c", program])
            .env("HF_HOME", bench.path(&format!("cache{number}")))
            .env("HF_HUB_OFFLINE", "1");
        let preview = bench
            .ok(&format!(
                "eval --release v1 --model openai/m --dry-run --problem a {flags}"
            ))
            .json();
        let messages = &preview["first"]["body"]["messages"];
        assert_eq!(
            Output::of(&mut python).exits(0).json(),
            json!([{ "train": ["b", "c"], "test": ["a"] }, messages, messages.as_array().unwrap().len()])
        );
    }
}
