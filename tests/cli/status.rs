//! What a maintainer reads each week: the state of each problem, and what a site would not give.

use serde_json::{Value, json};

use crate::collect::{at, page, served};
use crate::common::*;
use crate::repositories::{sample_solution, with_pages};
use crate::server::reply;

fn row<'a>(summary: &'a Value, id: &str) -> &'a Value {
    let rows = summary["problems"].as_array().unwrap();
    rows.iter().find(|row| row["id"] == id).unwrap()
}

fn ids(summary: &Value) -> Vec<&str> {
    let rows = summary["problems"].as_array().unwrap();
    rows.iter().map(|row| text(&row["id"])).collect()
}

#[test]
fn each_problem_has_a_state_a_cause_and_a_next_step() {
    let bench = with_pages();
    bench.write("mine/99001_A.py", sample_solution("99001_A"));
    bench.write("mine/99001_B.py", "print(-1)");
    bench.ok("solutions add mine");
    bench.ok("tests build");
    bench.write("later/99001_C.py", sample_solution("99001_C"));
    bench.ok("solutions add later");
    let erratum = "[abc9001_b]\nreason = 'It was leaked.'\nwithdraw = true";
    bench.write("home/sources/errata.toml", erratum);

    let status = bench.ok("status --problems --json").json();
    for (id, state, cause, next) in [
        ("99001_A", "tested", "generated tests, 1 reference", None),
        (
            "99001_B",
            "no_solution",
            "none of its solutions passes",
            Some("solutions list 99001_B"),
        ),
        (
            "99001_C",
            "not_built",
            "not been tried",
            Some("tests build --problem 99001_C"),
        ),
        (
            "abc9001_a",
            "no_solution",
            "it has no solution",
            Some("solutions add PATH_OR_URL"),
        ),
        ("abc9001_b", "left_out", "It was leaked.", None),
    ] {
        let row = row(&status, id);
        assert_eq!(row["state"], state, "{row}");
        assert_eq!(row["tested"], state == "tested");
        assert!(text(&row["cause"]).contains(cause), "{row}");
        assert_eq!(
            row["next"],
            json!(next.map(|next| format!("contestbench {next}")))
        );
    }

    let output = bench
        .ok("status --problems --since 2025-05-01 --until 2025-05-31")
        .says("codeforces 99001, 2025-05-14: 1 of 3 tested")
        .says("1 of 3 problems with hidden tests");
    assert!(!output.stdout.contains("abc9001"));
}

#[test]
fn refresh_ends_with_the_problems_that_are_new_or_changed() {
    let bench = with_pages();
    let first = bench.ok("refresh --from pages");
    assert!(
        first
            .stdout
            .ends_with("0 of 9 new or changed problems with hidden tests\n")
    );
    assert!(ids(&bench.ok("refresh --from pages --json").json()).is_empty());

    bench.write("mine/99001_A.py", sample_solution("99001_A"));
    bench.ok("solutions add mine");
    let summary = bench.ok("refresh --from pages --json").json();
    assert_eq!(ids(&summary), ["99001_A"]);
    assert_eq!(row(&summary, "99001_A")["tested"], true);
}

#[test]
fn failures_belong_to_the_window_of_their_contest() {
    let problem = at("abc9001_b", reply(404, ""));
    let (bench, _server) = served(problem);
    bench.run("collect --rate 1000").exits(3);
    let failures = |window: &str| {
        let status = bench.ok(&format!("status --json {window}")).json();
        status["failures"].as_array().unwrap().len()
    };
    assert_eq!(failures("--since 2025-03-08 --until 2025-03-08"), 1);
    assert_eq!(failures("--since 2025-03-09"), 0);
    assert_eq!(failures("--until 2025-03-07"), 0);
    let status = bench.ok("status --problems --json").json();
    assert_eq!(row(&status, "abc9001_b")["state"], "not_collected");
}

/// The sample's list of Codeforces contests, with a later round.
fn contests_with_round(id: u32) -> String {
    let mut contests: Value = serde_json::from_str(&page("codeforces-contest-list.json")).unwrap();
    let mut later = contests["result"][0].clone();
    later["id"] = json!(id);
    later["startTimeSeconds"] = json!(1_750_000_000);
    contests["result"].as_array_mut().unwrap().push(later);
    contests.to_string()
}

#[test]
fn a_contest_with_no_problems_yet_is_named_in_json() {
    let (bench, _server) = served(at("contest.list", reply(200, contests_with_round(99002))));
    let summary = bench
        .ok("refresh --rate 1000 --platform codeforces --json")
        .json();
    let tally = &summary["collected"]["sites"]["codeforces"];
    assert_eq!(tally["contests_without_problems"], json!(["99002"]));
    let empty = |window: &str| {
        let status = bench.ok(&format!("status --json {window}")).json();
        status["contests_without_problems"].clone()
    };
    assert_eq!(empty("")[0]["contest"], "99002");
    assert_eq!(empty("--until 2025-05-31"), json!([]));
}

#[test]
fn refused_pages_keep_their_listing_and_are_named_for_saving() {
    let challenge = reply(403, "").insert_header("cf-mitigated", "challenge");
    for (refusal, requests) in [(challenge, 1), (reply(403, "Forbidden"), 3)] {
        let (bench, server) = served(at("/problemset/problem/", refusal));
        let addresses = ["A", "B", "C"]
            .map(|index| format!("https://codeforces.com/problemset/problem/99001/{index}"));
        let mut output = bench
            .run("collect --rate 1000 --platform codeforces")
            .exits(3)
            .says("collect --from");
        for address in &addresses {
            output = output.says(address);
        }
        assert_eq!(server.count("/problemset/problem/"), requests);
        bench.ok("status --problems").says(&addresses[2]);

        // The listing dates a page that is saved alone.
        bench.write("saved/A.html", page("codeforces-99001-A.html"));
        bench.ok("collect --from saved");
        bench.ok("show 99001_A").says("2025-05-14");
        let summary = bench
            .run("refresh --rate 1000 --platform codeforces --json")
            .exits(3)
            .json();
        let tally = &summary["collected"]["sites"]["codeforces"];
        assert_eq!(tally["pages_to_save"], json!(addresses[1..]));
    }
}
