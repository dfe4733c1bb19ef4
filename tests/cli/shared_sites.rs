//! The collectors, against real saved responses.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::common::*;

const LEETCODE: &str = "--rate 500 --platform leetcode --ignore-robots leetcode";
const CONTESTS: &str = "--rate 500 --contest abc259 --contest abc321 --contest 2051 --contest 1996";

pub fn under_server(bench: &Bench, options: &str, arguments: &str) -> Output {
    let mut command = bench.program("python3");
    command
        .arg(shared("sites/serve.py"))
        .args(options.split_whitespace())
        .args(["--", BINARY]);
    Output::of(command.args(arguments.split_whitespace()))
}

pub fn collected() -> Bench {
    let bench = Bench::new();
    under_server(&bench, "", &format!("collect {LEETCODE}"))
        .exits(0)
        .says("54 contests, 216 problems");
    under_server(&bench, "", &format!("collect {CONTESTS}"))
        .exits(3)
        .says("abc259_d")
        .says("codeforces: 2 contests, 2 problems");
    bench.ok("release create");
    bench
}

#[test]
#[ignore = "needs ../shared"]
fn real_pages_agree_with_livecodebench_and_real_programs_are_graded() {
    let bench = collected();
    let theirs = rows(shared("livecodebench/problems.jsonl"));
    let with_examples: HashMap<_, _> = rows(shared("livecodebench/derived/release.jsonl"))
        .into_iter()
        .map(|row| (row["question_id"].clone(), row))
        .collect();
    let (mut compared, mut differing) = (0, Vec::new());
    for ours in bench
        .rows("home/releases/v1/problems.jsonl.zst")
        .iter()
        .filter(|problem| problem["platform"] == "leetcode")
    {
        let same_slug = |row: &&Value| {
            text(&ours["link"]).ends_with(&format!("/{}/", text(&row["question_title"])))
        };
        let Some(row) = theirs
            .iter()
            .find(same_slug)
            .or(theirs.iter().find(|row| row["question_id"] == ours["id"]))
        else {
            continue;
        };
        let day = |value: &Value| text(value)[..10].parse::<chrono::NaiveDate>().unwrap();
        let values = |cases: &Value| -> Vec<Value> {
            let sides = cases
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|case| [text(&case["input"]), text(&case["output"])]);
            sides
                .flat_map(|side| {
                    side.lines()
                        .map(|line| serde_json::from_str(line).unwrap_or(json!(line)))
                        .collect::<Vec<_>>()
                })
                .collect()
        };
        let examples = with_examples
            .get(&row["question_id"])
            .map(|row| values(&serde_json::from_str(text(&row["public_test_cases"])).unwrap()));
        compared += 1;
        if ours["id"] != row["question_id"]
            || (day(&ours["date"]) - day(&row["contest_date"]))
                .num_days()
                .abs()
                > 1
            || ours["difficulty"] != row["difficulty"]
            || text(&ours["starter_code"]).trim() != text(&row["starter_code"]).trim()
            || examples.is_some_and(|examples| examples != values(&ours["examples"]))
        {
            differing.push(ours["id"].clone());
        }
    }
    println!("{compared} compared; differing: {differing:?}");
    assert!(compared > 100 && differing.len() * 50 <= compared);
    let answers = shared(
        "livecodebench/generation/O1-Mini-2024-09-12/Scenario.codegeneration_1_0.2_eval_all.json",
    );
    let summary = bench
        .ok(&format!(
            "eval --release latest --include-examples-only --answers {answers} --json"
        ))
        .json();
    println!(
        "{} problems, pass@1 {}",
        summary["problems"], summary["pass_at_1"]
    );
    assert!(
        summary["problems"].as_u64().unwrap() > 50 && summary["pass_at_1"].as_f64().unwrap() > 70.0
    );
}

#[test]
#[ignore = "needs ../shared"]
fn spoiled_replies_change_nothing() {
    let (calm, spoiled) = (collected(), Bench::new());
    under_server(&spoiled, "--fail-every 6", &format!("collect {LEETCODE}")).exits(0);
    under_server(&spoiled, "--fail-every 6", &format!("collect {CONTESTS}")).exits(3);
    spoiled.ok("release create");
    assert_eq!(spoiled.digest("v1"), calm.digest("v1"));
}

#[test]
#[ignore = "needs ../shared"]
fn a_gate_stops_the_site_and_the_rate_is_kept() {
    let bench = Bench::new();
    let arguments =
        "collect --rate 10 --ignore-robots leetcode --contest weekly-contest-400 --contest 1996";
    under_server(&bench, "--gate leetcode --log log.jsonl", arguments)
        .exits(3)
        .says("leetcode answered with a bot check");
    let times = |site| {
        bench
            .rows("log.jsonl")
            .iter()
            .filter(|row| row["site"] == site)
            .map(|row| row["at"].as_f64().unwrap())
            .collect::<Vec<_>>()
    };
    assert!((1..=4).contains(&times("leetcode").len()));
    // A busy machine can delay the first request, so it is left out.
    assert!(times("codeforces")[3] - times("codeforces")[1] > 0.1);
}

#[test]
#[ignore = "needs ../shared"]
fn every_saved_problem_parses_and_matches_other_parsers() {
    let bench = Bench::new();
    let (mut parsed, mut compared) = (HashMap::new(), 0);
    for site in ["atcoder", "codeforces", "leetcode"] {
        for line in read(shared(&format!("sites/{site}/INDEX.tsv"))).lines() {
            let [path, _, kind, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
                continue;
            };
            let parse = || {
                bench.run(&format!(
                    "parse {} --platform {site} --json",
                    shared(&format!("sites/{site}/{path}"))
                ))
            };
            match kind {
                "task" | "statement_fragment" | "statement-fragment" | "problem-raw"
                | "problem-rendered" | "question-com" => {
                    let name = path.rsplit_once('.').unwrap().0;
                    parsed.insert(
                        if site == "atcoder" {
                            name.rsplit('/').next().unwrap()
                        } else {
                            name
                        }
                        .to_owned(),
                        parse().exits(0).json(),
                    );
                }
                "gate" => drop(parse().exits(1).says("bot check")),
                "error_404" | "error_429" | "login" | "task_list" | "status-page-raw" => {
                    drop(parse().exits(1).says(path))
                }
                _ => {}
            }
        }
    }
    for file in files(shared("sites/atcoder/expected"))
        .into_iter()
        .chain(files(shared("sites/codeforces")))
    {
        let path = file.display().to_string();
        let name = path
            .rsplit_once("/expected/")
            .or(path.rsplit_once("/codeforces/"))
            .unwrap()
            .1
            .split('.')
            .next()
            .unwrap();
        let Some(ours) = parsed.get(name).filter(|_| path.ends_with(".json")) else {
            continue;
        };
        let theirs: Value = serde_json::from_str(&read(&file)).unwrap();
        let side = |cases: &Value, keys: &[&str]| -> Vec<String> {
            let text = |case: &Value| {
                case.as_str()
                    .or(keys.iter().find_map(|key| case[key].as_str()))
                    .map(|text| text.trim().replace('\r', ""))
            };
            cases
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(text)
                .collect()
        };
        let cases = [
            "/tests",
            "/expected/tests",
            "/result/0/tests",
            "/test_suite/cases",
            "/sample_inputs",
        ]
        .iter()
        .find_map(|place| theirs.pointer(place));
        let Some(cases) = cases else { continue };
        assert_eq!(
            side(&ours["examples"], &["input", "in"]),
            side(cases, &["input", "in"]),
            "{path}"
        );
        if theirs["sample_inputs"].is_null() {
            assert_eq!(
                side(&ours["examples"], &["output", "out", "expected"]),
                side(cases, &["output", "out", "expected"]),
                "{path}"
            );
        }
        compared += 1;
    }
    assert!(
        parsed.len() > 280 && compared > 15,
        "{} parsed, {compared} compared",
        parsed.len()
    );
}
