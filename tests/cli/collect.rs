//! The collectors, against loopback servers that serve the sample's pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use wiremock::{Request, ResponseTemplate};

use crate::common::*;
use crate::server::{Server, reply};

pub fn page(name: &str) -> String {
    read(in_repository(&format!("datasets/sample/pages/{name}")))
}

/// All three sites.
pub fn sites(request: &Request) -> ResponseTemplate {
    let path = request.url.path();
    let last = path.rsplit('/').next().unwrap();
    let body = match path {
        "/api/contest.list" => page("codeforces-contest-list.json"),
        "/api/problemset.problems" => page("codeforces-problemset.json"),
        "/contests/archive" => {
            "<table><tbody><tr><td><time>2025-03-08 21:00:00+0900</time><td><a href='/contests/abc9001'>Sample</a><td>01:40</table>".into()
        }
        "/contests/abc9001/tasks" => {
            let rows = ["A", "B", "C"].map(|label| format!("<tr><td><a href='{path}/abc9001_{}'>{label}</a>", label.to_lowercase()));
            format!("<table><tbody>{}</table>", rows.concat())
        }
        "/graphql" => {
            let variables = request.body_json::<serde_json::Value>().unwrap()["variables"].clone();
            let contest = serde_json::from_str::<serde_json::Value>(&page("leetcode-contest.json")).unwrap()["data"]["contest"].clone();
            match (variables["titleSlug"].as_str(), variables["contestSlug"].is_string()) {
                _ if variables["questionSlug"].is_string() => json!({ "data": { "ugcArticleSolutionArticles": { "edges": [] } } }).to_string(),
                (Some(slug), _) => page(&format!("leetcode-{slug}.json")),
                (_, true) => json!({ "data": { "contestQuestionList": contest["questions"] } }).to_string(),
                _ => json!({ "data": { "allContests": [contest] } }).to_string(),
            }
        }
        _ if path.starts_with("/problemset/problem/") => page(&format!("codeforces-99001-{last}.html")),
        _ if last.starts_with("abc9001_") => page(&format!("atcoder-{last}.html")),
        _ => return reply(404, ""),
    };
    reply(200, body)
}

/// A home whose sites are this server. `change` may give another reply than the usual one.
pub fn served(
    change: impl Fn(&Request, usize) -> Option<ResponseTemplate> + Send + Sync + 'static,
) -> (Bench, Server) {
    let server =
        Server::start(move |request, turn| change(request, turn).unwrap_or_else(|| sites(request)));
    let mut bench = Bench::new();
    bench.env.extend(
        ["LEETCODE", "ATCODER", "CODEFORCES"]
            .map(|site| (format!("CONTESTBENCH_{site}_URL"), server.url.clone())),
    );
    (bench, server)
}

pub fn at(
    path: &'static str,
    response: ResponseTemplate,
) -> impl Fn(&Request, usize) -> Option<ResponseTemplate> {
    move |request, _| request.url.path().contains(path).then(|| response.clone())
}

#[test]
fn a_second_run_fetches_only_what_failed() {
    let mended = Arc::new(AtomicBool::new(false));
    let is_mended = mended.clone();
    let broken = at("abc9001_b", reply(200, "<html><p>Moved</html>"));
    let (bench, server) = served(move |request, turn| {
        broken(request, turn).filter(|_| !is_mended.load(Ordering::Relaxed))
    });
    bench
        .run("collect --rate 1000")
        .exits(3)
        .says("/tasks/abc9001_b?lang=en: the page has no task statement");
    bench.ok("status").says("abc9001_b");
    mended.store(true, Ordering::Relaxed);
    bench
        .ok("collect --rate 1000")
        .says("atcoder: 1 contest, 1 problem new or changed, 2 unchanged");
    assert_eq!(
        (
            server.count("abc9001_a"),
            server.count("abc9001_b"),
            server.count("/problemset/problem/")
        ),
        (1, 2, 3)
    );
    assert_eq!(bench.ok("status --json").json()["failures"], json!([]));
    assert!(server.requests().iter().all(|request| {
        request.headers["user-agent"]
            .as_bytes()
            .starts_with(b"contestbench/")
    }));

    let before = server.requests().len();
    rusqlite::Connection::open(bench.path("home/contestbench.db"))
        .unwrap()
        .execute("DELETE FROM collected", [])
        .unwrap();
    bench
        .ok("collect --reparse")
        .says("leetcode: 0 contests, 3 problems new or changed");
    assert_eq!(server.requests().len(), before);
}

#[test]
fn passing_trouble_is_retried() {
    let trouble = |turn| {
        if turn % 2 == 0 {
            reply(503, "")
        } else {
            reply(429, "").insert_header("Retry-After", "0")
        }
    };
    let (bench, _server) = served(move |_, turn| (turn % 3 == 1).then(|| trouble(turn)));
    bench
        .ok("collect --rate 1000 --platform codeforces")
        .says("3 problems new or changed");
}

#[test]
fn a_long_retry_after_or_a_bot_check_stops_that_site_alone() {
    for (response, message) in [
        (
            reply(429, "").insert_header("Retry-After", "86400"),
            "left alone for 86400 s",
        ),
        (
            reply(403, "").insert_header("cf-mitigated", "challenge"),
            "atcoder answered with a bot check",
        ),
    ] {
        let (bench, server) = served(at("/tasks/", response));
        bench
            .run("collect --rate 1000")
            .exits(3)
            .says(message)
            .says("codeforces: 1 contest, 3 problems");
        assert_eq!(server.count("/tasks/"), 1);
    }
}

#[test]
fn robots_txt_is_obeyed_until_the_operator_opts_in() {
    let (bench, server) = served(at(
        "robots.txt",
        reply(200, "User-agent: *\nDisallow: /graphql"),
    ));
    bench
        .run("collect --rate 1000 --platform leetcode")
        .exits(1)
        .says("--ignore-robots leetcode");
    assert_eq!(server.count("graphql"), 0);
    bench
        .ok("collect --rate 1000 --platform leetcode --ignore-robots leetcode")
        .says("3 problems");
}

#[test]
fn an_oversized_reply_is_a_named_failure() {
    let (bench, _server) = served(at("abc9001_a", reply(200, " ".repeat(2 << 20))));
    bench.write("home/sources/atcoder.toml", "max_reply_mb = 1");
    bench
        .run("collect --rate 1000 --platform atcoder")
        .exits(3)
        .says("over the limit of 1 MiB");
}

#[test]
fn a_rating_replaces_the_provisional_band_in_the_next_release() {
    let rated = page("codeforces-problemset.json")
        .replace(r#""index": "C","#, r#""index": "C", "rating": 1500,"#);
    let rated = at("problemset.problems", reply(200, rated));
    let (bench, _server) = served(move |request, turn| rated(request, turn).filter(|_| turn > 5));
    for (version, band) in [
        ("v1", json!(["medium", true])),
        ("v2", json!(["hard", false])),
    ] {
        bench
            .ok("refresh --rate 1000 --platform codeforces")
            .says(&format!("released {version}"));
        let problem = &bench.rows(&format!("home/releases/{version}/problems.jsonl.zst"))[2];
        assert_eq!(json!([problem["difficulty"], problem["provisional"]]), band);
    }
}

#[test]
fn a_problem_is_dated_by_its_earliest_contest_and_unfinished_ones_wait() {
    let contest = |id, start| json!({ "id": id, "name": "Round (Div. 2)", "phase": "FINISHED", "durationSeconds": 7200, "startTimeSeconds": start });
    let contests = json!({ "result": [contest(7, 1_750_000_000u32), contest(8, 1_700_000_000), contest(9, 4_000_000_000)] });
    let problems = json!({ "result": { "problems": ([7, 8, 9].map(|id| json!({ "contestId": id, "index": "A" }))) } });
    let (contests, problems) = (
        at("contest.list", reply(200, contests.to_string())),
        at("problemset.problems", reply(200, problems.to_string())),
    );
    let (bench, server) =
        served(move |request, turn| contests(request, turn).or_else(|| problems(request, turn)));
    bench.ok("refresh --rate 1000 --platform codeforces");
    let released = bench.rows("home/releases/v1/problems.jsonl.zst");
    assert_eq!(
        (released.len(), &released[0]["date"]),
        (1, &json!("2023-11-14T22:13:20Z"))
    );
    assert_eq!(
        released[0]["link"],
        "https://codeforces.com/problemset/problem/8/A"
    );
    assert_eq!(server.count("/problem/9/"), 0);
}

#[test]
fn saved_pages_and_a_har_file_give_what_the_site_gives() {
    let (fetched, _server) = served(|_, _| None);
    fetched.ok("refresh --rate 1000");
    let (saved, archived) = (Bench::new(), Bench::new());
    let mut entries = Vec::new();
    for file in files(in_repository("datasets/sample/pages")) {
        saved.write(
            &format!("pages/{}", file.file_name().unwrap().display()),
            read(&file),
        );
        entries.push(json!({ "request": { "url": "https://example.com/" }, "response": { "status": 200, "content": { "text": read(&file) } } }));
    }
    archived.write(
        "pages",
        json!({ "log": { "entries": entries } }).to_string(),
    );
    for bench in [saved, archived] {
        bench.ok("refresh --from pages");
        assert_eq!(bench.digest("v1"), fetched.digest("v1"));
    }
}

#[test]
fn an_atcoder_statement_that_is_wrapped_twice_is_one_task() {
    let plain = page("atcoder-abc9001_a.html");
    let opening = r#"<div id="task-statement">"#;
    let wrapped = plain
        .replace(opening, &opening.repeat(2))
        .replace("</body>", "</div></body>");
    let shown = [plain, wrapped].map(|body| {
        let bench = Bench::new();
        bench.write("page.html", body);
        bench.ok("collect --from page.html");
        bench.ok("show abc9001_a --json").json()
    });
    assert_eq!(shown[0], shown[1]);
}
