//! The commands in `docs/examples` and on the page about LiveCodeBench's leaderboard, run as they stand.

use std::path::Path;

use serde_json::{Value, json};

use crate::collect::{at, served};
use crate::common::*;
use crate::git::Repository;
use crate::model::*;
use crate::server::reply;

/// Runs a script in which `contestbench` is the program under test.
fn shell(bench: &Bench, script: &str) -> Output {
    let folder = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    Output::of(
        bench
            .program("bash")
            .args(["-euc", script])
            .env("PATH", path),
    )
}

#[test]
fn each_daily_job_ends_well_although_leetcode_bars_robots() {
    for (file, starts, count) in [
        ("crontab", "17 4 * * * ", 1),
        ("contestbench.service", "ExecStart=", 1),
        ("github-actions.yml", "- run: ", 3),
    ] {
        let (mut bench, _sites) = served(at(
            "robots.txt",
            reply(200, "User-agent: *\nDisallow: /graphql"),
        ));
        for site in ["atcoder", "codeforces"] {
            bench.write(&format!("home/sources/{site}.toml"), "rate = 1000");
        }
        let solutions =
            Repository::with(&bench, "solutions", &[("atcoder/abc9001/a.py", "print(0)")]).url();
        bench.env.push(("URL".to_owned(), solutions));

        let example = read(in_repository(&format!("docs/examples/{file}")));
        let commands = example
            .lines()
            .filter_map(|line| line.trim().strip_prefix(starts));
        let own: Vec<&str> = commands
            .filter(|command| command.contains("contestbench "))
            .collect();
        assert_eq!(own.len(), count, "{file}");
        for _day in 0..2 {
            shell(&bench, &own.join("\n")).exits(0);
        }
        bench.ok("release verify latest");
    }
}

/// The dataset has the real statements and dates of v6. Its tests are made up, so that one reply solves every problem.
#[test]
#[ignore = "needs ../shared and LiveCodeBench's package"]
fn shared_v6_gets_a_ranked_score_beside_the_leaderboard_by_the_manual() {
    let mut bench = Bench::new();
    let model = bench.model(|request, _| says(request, ECHO));
    let problems = rows(shared("livecodebench/problems.jsonl"));
    for version in 3..=6 {
        let mut file = Vec::new();
        for real in problems
            .iter()
            .filter(|real| real["first_release"] == format!("release_v{version}"))
        {
            let mut row = echo(text(&real["question_id"]));
            for field in ["question_content", "contest_date", "platform", "difficulty"] {
                row[field] = real[field].clone();
            }
            file.push(row);
        }
        bench.write_rows(&format!("test{version}.jsonl"), &file);
    }
    let leaderboard = read(shared(
        "livecodebench/leaderboard/performances_generation_v6.json",
    ));
    bench.write("performances_generation.json", leaderboard);
    bench.copy_in("scripts", "scripts");

    // The first block of commands downloads what was just written.
    let page = read(in_repository("docs/livecodebench.md"));
    let blocks = page
        .split("```sh\n")
        .skip(2)
        .map(|rest| rest.split("```").next().unwrap());
    let script = blocks
        .collect::<String>()
        .replace("--model ", &format!("--base-url {} --model ", model.url))
        .replace("--format markdown", "--json > scores.json");
    shell(&bench, &script).exits(0).says("454 requests to make");

    let scores = bench.json("scores.json");
    let row_of = |origin: &str| {
        let score = scores
            .as_array()
            .unwrap()
            .iter()
            .find(|score| score["origin"] == origin)
            .unwrap();
        json!([
            score["problems"],
            score["coverage"],
            score["rank"] != Value::Null
        ])
    };
    assert_eq!(row_of("contestbench"), json!([454, 1.0, true]));
    assert_eq!(row_of("livecodebench-leaderboard"), json!([454, 1.0, true]));
}
