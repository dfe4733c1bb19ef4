//! Work that is split by problem, and joined again.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::common::*;
use crate::hidden_tests::{LARGEST, SORTING, largest, solved};
use crate::model::*;

#[test]
fn merged_parts_are_the_single_run_and_can_be_resumed() {
    let mut bench = Bench::holding(
        &["a", "B", "c", "d", "e"].map(|id| problem(id, "Print it.", &[("1", "1"), (id, "c")])),
    );
    bench.ok("release create");
    let model = bench.model(|request, _| says(request, &fenced("print(input())")));
    let evaluate = |flags: &str| {
        bench.ok(&format!(
            "eval --release latest --n 2 {} {flags}",
            model.flags("openai")
        ))
    };
    evaluate("--out whole");
    // Some of these parts are empty.
    (1..=6).for_each(|part| drop(evaluate(&format!("--shard {part}/6 --out parts/{part}"))));
    bench
        .ok("merge parts --out merged")
        .says("pass@1 20.0 over 5 problems");
    bench.ok("merge parts --out merged");
    assert_eq!(bench.verdicts("merged"), bench.verdicts("whole"));
    assert_eq!(
        bench.json("merged/summary.json"),
        bench.json("whole/summary.json")
    );
    evaluate("--out merged");
    assert_eq!(
        (
            model.requests().len(),
            bench.rows("merged/replies.jsonl").len()
        ),
        (20, 10)
    );
}

#[test]
fn gaps_overlaps_and_mixed_settings_are_refused() {
    let bench = Bench::new();
    bench.pose(&problem("a", "Print it.", &[("1", "1")]), &["print(1)"]);
    bench.write_rows(
        "other/answers.jsonl",
        &[json!({ "question_id": "a", "code_list": ["print(2)"] })],
    );
    for (out, flags) in [
        ("one", "answers.jsonl --shard 1/2"),
        ("two", "answers.jsonl --shard 2/2"),
        ("third", "answers.jsonl --shard 2/3"),
        ("slow", "answers.jsonl --shard 2/2 --time-limit 9"),
        ("foreign", "other/answers.jsonl --shard 2/2"),
        ("whole", "answers.jsonl"),
    ] {
        bench.ok(&format!(
            "eval --release release.jsonl --out {out} --answers {flags}"
        ));
    }
    for (parts, cause) in [
        ("one", "part 2 of 2 is missing"),
        ("one two two", "overlap"),
        ("one third", "is one of 3"),
        ("one slow", "limits.cpu_ms"),
        ("one foreign", "graded.answers"),
        ("one two whole", "is a whole run"),
    ] {
        bench
            .run(&format!("merge {parts} --out merged"))
            .exits(1)
            .says(cause);
    }
    assert!(!bench.path("merged").exists());
    bench
        .ok("score one two --since 2025-01-01")
        .says("is only part 1 of 2");
}

#[test]
fn tests_built_in_parts_give_the_same_release() {
    let problems = ["a", "b", "c"].map(|id| largest(id, ""));
    let [whole, first, second, target] = [(); 4].map(|()| solved(&problems, &[LARGEST]));
    let parts = target.path("parts").display().to_string();
    whole.ok("tests build");
    first.ok(&format!("tests build --shard 1/2 --out {parts}/1"));
    target
        .run("merge parts")
        .exits(1)
        .says("part 2 of 2 is missing");
    second.ok(&format!(
        "tests build --shard 2/2 --out {parts}/2 --time-limit 5"
    ));
    target.run("merge parts").exits(1).says("limits.cpu_ms");
    second.ok(&format!("tests build --shard 2/2 --out {parts}/2"));
    assert_fits("tests-part", &target.rows("parts/1/part.json"));
    assert_fits(
        "tests-part-build",
        &["1", "2"]
            .map(|part| target.rows(&format!("parts/{part}/builds.jsonl.zst")))
            .concat(),
    );
    solved(&problems, &["print(5)"])
        .run(&format!("merge {parts}"))
        .exits(1)
        .says("other statements, tests or solutions");
    assert!(target.json("parts/1/part.json")["toolchains"]["python"].is_string());

    // A new problem and a new solution leave out only their own problems.
    let changed = solved(&["a", "b", "c", "d"].map(|id| largest(id, "")), &[LARGEST]);
    changed.write_rows(
        "new.jsonl",
        &[json!({ "question_id": "b", "code_list": [SORTING] })],
    );
    changed.ok("solutions add new.jsonl");
    let merged = changed
        .run(&format!("merge {parts} --json"))
        .exits(3)
        .says("no part has built d")
        .json();
    assert_eq!(
        [&merged["problems"], &merged["changed"], &merged["unbuilt"]],
        [&json!(2), &json!(["b"]), &json!(["d"])]
    );
    changed
        .ok("tests build")
        .says("for 2 problems")
        .says("2 unchanged");

    target.ok("merge parts").says("for 3 problems");
    target.ok("tests build").says("3 unchanged");
    whole.ok("release create");
    target.ok("release create");
    assert_eq!(target.digest("v1"), whole.digest("v1"));
}

/// It saves the command of the Nth job as `jobN`, and runs none.
fn install_sbatch(bench: &mut Bench) {
    let sbatch = "#!/bin/sh\nfor last; do :; done\necho \"$*\" >> submitted\nprintf '%s\\n' \"$last\" > job$(wc -l < submitted)\necho '41;cluster'";
    bench.write("bin/sbatch", sbatch);
    std::fs::set_permissions(bench.path("bin/sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!(
        "{}:{}",
        bench.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    bench.env.push(("PATH".into(), path));
}

fn run_job(bench: &Bench, name: &str, task: &str) -> Output {
    Output::of(
        bench
            .program("sh")
            .arg(name)
            .env("SLURM_ARRAY_TASK_ID", task),
    )
}

#[test]
fn the_commands_that_go_to_sbatch_build_the_tests_and_none_twice() {
    let problems = ["a", "b", "c", "d"].map(|id| largest(id, ""));
    let [whole, mut bench] = [(); 2].map(|()| solved(&problems, &[LARGEST]));
    install_sbatch(&mut bench);
    for flags in [
        "--shard 1/2",
        "--problem a",
        "--model openai/a",
        "--out parts",
    ] {
        bench
            .run(&format!("tests build --slurm 2 {flags}"))
            .exits(2);
    }
    bench
        .ok("tests build --slurm 2 --sbatch=--mem=4G --json --jobs 1")
        .says("\"array\": \"41\"");
    assert!(read(bench.path("submitted")).contains("--array=1-2"));
    let built_first = run_job(&bench, "job1", "1").exits(0).json()["problems"]
        .as_u64()
        .unwrap();
    assert!((1..4).contains(&built_first));
    run_job(&bench, "job2", "")
        .exits(1)
        .says("part 2 of 2 is missing");

    bench.ok("tests build --slurm 3 --json");
    run_job(&bench, "job1", "2")
        .exits(1)
        .says("there is no store");
    let built = ["1", "2", "3"].map(|task| {
        run_job(&bench, "job3", task).exits(0).json()["problems"]
            .as_u64()
            .unwrap()
    });
    assert_eq!(built.iter().sum::<u64>(), 4 - built_first);
    run_job(&bench, "job4", "").exits(0).says("for 4 problems");
    assert!(
        !files(bench.path("home/parts"))
            .iter()
            .any(|file| file.ends_with("store-copy.db"))
    );
    whole.ok("tests build");
    whole.ok("release create");
    bench.ok("release create");
    assert_eq!(bench.digest("v1"), whole.digest("v1"));
}

#[test]
fn a_build_that_failed_in_a_part_is_named_and_the_rest_are_merged() {
    let bench = solved(&["a", "b"].map(|id| largest(id, "")), &[LARGEST]);
    bench.write("home/sources/refuses.py", "raise SystemExit(1)");
    bench.write(
        "home/sources/errata.toml",
        "[b]\nreason = \"Broken.\"\nchecker = { kind = \"program\", file = \"refuses.py\" }",
    );
    bench.run("tests build --shard 1/1 --out part").exits(3);
    bench
        .run("merge part")
        .exits(3)
        .says("for 1 problem")
        .says("b: the checker rejects");
}

/// `tests/slurm/run` does this on a real cluster.
#[test]
fn the_commands_that_go_to_sbatch_make_the_run() {
    let mut bench = Bench::with_sample();
    let model = bench.model(|request, _| match body(request)["temperature"].is_null() {
        true => says(request, &fenced("print(input())")),
        false => crate::server::reply(400, "temperature is not supported"),
    });
    install_sbatch(&mut bench);
    let command = format!(
        "eval --release=latest --n 1 {} --name it's$HOME",
        model.flags("openai")
    );
    bench.ok(&format!("{command} --out whole"));
    bench
        .ok(&format!(
            "{command} --slurm 2 --sbatch --mem=4G --out runs/run"
        ))
        .says("job array 41");
    let submitted = read(bench.path("submitted"));
    assert!(
        [
            "--array=1-2",
            "--dependency=afterany:41",
            "--mem=4G",
            "--release=v1"
        ]
        .iter()
        .all(|part| submitted.contains(part))
    );

    let job = |name, task| run_job(&bench, name, task);
    job("job1", "1").exits(0);
    job("job2", "").exits(1).says("not finished");
    // Another split takes over the replies, and how they were got.
    bench.ok(&format!("{command} --slurm 3 --out runs/run"));
    for (name, task) in [("job3", "1"), ("job3", "2"), ("job3", "3"), ("job4", "")] {
        job(name, task).exits(0);
    }
    assert_eq!(
        model
            .requests()
            .iter()
            .filter(|request| body(request)["temperature"].is_null())
            .count(),
        16
    );
    assert_eq!(
        bench.json("runs/run/summary.json"),
        bench.json("whole/summary.json")
    );
    assert_eq!(
        bench
            .ok("score runs --json")
            .json()
            .as_array()
            .unwrap()
            .len(),
        1
    );
}
