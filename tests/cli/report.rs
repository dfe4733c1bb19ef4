//! What `report` puts into its page. `tests/page` opens such pages in browsers.

use serde_json::{Value, json};

use crate::common::*;

/// Runs `report`, and gives the data of the page's first tab.
pub fn first_tab(bench: &Bench, arguments: &str) -> Value {
    bench.ok(&format!("report {arguments} --out page.html"));
    let page = read(bench.path("page.html"));
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    let (data, _) = rest.split_once("</script>").unwrap();
    serde_json::from_str::<Value>(data).unwrap()[0].take()
}

fn each(rows: &Value, name: &str) -> Value {
    let rows = rows.as_array().unwrap();
    rows.iter().map(|row| row[name].clone()).collect()
}

/// A leaderboard file, in which each model solves each problem.
fn leaderboard(bench: &Bench, models: &[Value], problems: &[(&str, &str)]) {
    let mut rows = Vec::new();
    for model in models {
        for (id, platform) in problems {
            rows.push(json!({ "question_id": id, "platform": platform, "model": model["model_repr"], "date": "2024-06-01", "pass@1": 100 }));
        }
    }
    let file = json!({ "performances": rows, "models": models });
    bench.write("performances_a.json", file.to_string());
}

#[test]
fn a_model_has_its_maker_and_a_link_that_cannot_run_code() {
    let bench = Bench::new();
    let models = [
        json!({ "model_repr": "a", "link": "https://example.org/listed" }),
        json!({ "model_repr": "b", "link": " JavaScript:alert(1)" }),
        json!({ "model_repr": "c", "link": "https://example.org/listed" }),
        json!({ "model_repr": "d", "link": 0 }),
    ];
    leaderboard(&bench, &models, &[("1", "leetcode")]);
    bench.write(
        "home/models.toml",
        "[a]\nmaker = 'Acme'\n[C]\nopen_weights = true\nlink = 'https://example.org/own'",
    );
    let entries = &first_tab(&bench, "performances_a.json")["entries"];
    assert_eq!(each(entries, "maker"), json!(["Acme", null, null, null]));
    assert_eq!(
        each(entries, "openWeights"),
        json!([null, null, true, null])
    );
    assert_eq!(
        each(entries, "link"),
        json!([
            "https://example.org/listed",
            null,
            "https://example.org/own",
            null
        ])
    );

    bench.write("home/models.toml", "[a]\nlink = 'example.org/own'");
    bench
        .run("report performances_a.json --out page.html")
        .exits(1)
        .says("models.toml")
        .says("line 2")
        .says("starts with https://");
}

#[test]
fn a_problem_links_to_its_site_or_the_operator_is_told_why_not() {
    let bench = Bench::new();
    let problems = [
        ("1873_A", "codeforces"),
        ("3100", "leetcode"),
        ("abc301_a", "atcoder"),
    ];
    leaderboard(&bench, &[json!({ "model_repr": "a" })], &problems);
    let links = |arguments| each(&first_tab(&bench, arguments)["items"], "link");
    assert_eq!(
        links("performances_a.json"),
        json!([
            "https://codeforces.com/problemset/problem/1873/A",
            null,
            "https://atcoder.jp/contests/abc301/tasks/abc301_a"
        ])
    );
    bench
        .ok("report performances_a.json --out page.html")
        .says("no link is known for 1 LeetCode problem");

    let titled = json!({ "question_id": 3100, "question_title": "two-sum", "contest_date": "2024-06-01", "graded_list": [true] });
    bench.write_rows("b_selfrepair_eval_all.json", &[titled]);
    assert_eq!(
        links("performances_a.json b_selfrepair_eval_all.json")[1],
        "https://leetcode.com/problems/two-sum/"
    );

    let row = |(id, contest)| json!({ "question_id": id, "contest_id": contest, "contest_date": "2024-06-01", "graded_list": [true] });
    let contests = [
        ("arc058_a", json!("abc042")),
        ("arc059_a", json!("")),
        ("arc060_a", json!([])),
    ];
    bench.write_rows("c_eval_all.json", &contests.map(row));
    assert_eq!(
        links("c_eval_all.json"),
        json!([
            "https://atcoder.jp/contests/abc042/tasks/arc058_a",
            "https://atcoder.jp/contests/arc059/tasks/arc059_a",
            "https://atcoder.jp/contests/arc060/tasks/arc060_a"
        ])
    );

    let linked = |id, link| {
        let mut row = problem(id, "Do it.", &[("1", "1")]);
        row["metadata"] = json!({ "link": link });
        row
    };
    let release = [
        linked("3100", "https://example.org/3100"),
        linked("abc301_a", "javascript:alert(1)"),
    ];
    bench.write_rows("release.jsonl", &release);
    assert_eq!(
        links("performances_a.json --release release.jsonl"),
        json!(["https://example.org/3100", null])
    );
}

#[test]
fn the_evidence_for_tests_comes_from_the_release_that_a_run_was_graded_on() {
    let bench = Bench::with_sample();
    bench.ok("eval --release v1 --answers home/example-answers.jsonl --out run");
    let items = &first_tab(&bench, "run")["items"];
    let tests = each(items, "tests");
    let tests = tests.as_array().unwrap();
    assert!(
        tests
            .iter()
            .all(|of| text(&of["text"]).starts_with("In v1: "))
    );
    let generated = tests.iter().find(|of| of["grade"].is_string()).unwrap();
    for fact in [" generated tests, ", " reference", "% of mutants caught"] {
        assert!(text(&generated["text"]).contains(fact), "{generated}");
    }

    // Another home's v1 says nothing about this run.
    let other = Bench::holding(&[problem(
        text(&items[0]["id"]),
        "Do it.",
        &[("1", "1"), ("2", "2")],
    )]);
    other.ok("release create");
    let run = bench.path("run");
    let items = &first_tab(&other, run.to_str().unwrap())["items"];
    assert_eq!(
        items[0]["tests"]["text"],
        "Generated, from model-written references alone."
    );
}

#[test]
fn the_heading_has_the_operators_title_and_links() {
    let bench = Bench::new();
    leaderboard(
        &bench,
        &[json!({ "model_repr": "a" })],
        &[("1", "leetcode")],
    );
    let report = "report performances_a.json --out page.html";
    bench.ok(&format!(
        "{report} --title Mine&Yours --submit-url mailto:us@example.org"
    ));
    let page = read(bench.path("page.html"));
    assert!(page.contains("<title>Mine&amp;Yours</title>"));
    assert!(page.contains(r#"<a href="mailto:us@example.org">Submit a model</a>"#));
    assert!(!page.contains(">Cite</a>"));

    for address in ["javascript:alert(1)", "example.org/data"] {
        bench
            .run(&format!("{report} --data-url {address}"))
            .exits(2)
            .says("--data-url")
            .says("starts with https://");
    }
}
