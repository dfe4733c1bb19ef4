//! Solutions and official tests that `refresh` collects.

use serde_json::json;

use crate::collect::{at, page, served};
use crate::common::*;
use crate::hidden_tests::inputs;
use crate::server::reply;

fn solution(id: &str) -> String {
    let all = rows(in_repository("datasets/sample/solutions.jsonl"));
    text(&all.iter().find(|row| row["question_id"] == id).unwrap()["code_list"][0]).to_owned()
}

#[test]
fn an_editorial_gives_a_reference_and_a_mirror_gives_tests() {
    let (bench, server) = served(|request, _| {
        Some(match request.url.path() {
            "/contests/abc9001/tasks/abc9001_b/editorial" => {
                reply(200, "<a href='/contests/abc9001/editorial/5'>Editorial</a>")
            }
            "/contests/abc9001/editorial/5" => reply(
                200,
                format!(
                    "<pre>{}</pre><pre>input()\nprint(-1)</pre>",
                    solution("abc9001_b")
                ),
            ),
            "/mirror/abc9001/A/list.txt" => reply(200, "one,4,2\n"),
            "/mirror/abc9001/A/in/one" => reply(200, "1\n3\n"),
            "/mirror/abc9001/A/out/one" => reply(200, "3\n"),
            _ => return None,
        })
    });
    bench.write(
        "home/sources/atcoder.toml",
        format!(
            "tests_mirror = '{}/mirror/{{contest}}/{{label}}'",
            server.url
        ),
    );
    bench
        .ok("refresh --rate 1000 --platform atcoder")
        .says("2 new solutions and 1 official test")
        .says("(0 with examples only)");
    assert_eq!(inputs(&bench, "abc9001_a", "official"), ["1\n3\n"]);
    assert_eq!(
        bench.ok("show abc9001_b --json").json()["evidence"]["references"],
        1
    );
    bench
        .ok("refresh --rate 1000 --platform atcoder")
        .says("nothing has changed");
    assert_eq!(
        (server.count("/editorial/5"), server.count("/in/one")),
        (1, 1)
    );
}

#[test]
fn codeforces_submissions_need_the_opt_in_and_give_only_whole_tests() {
    let submission = json!({
        "href": "/contest/99001/submission/8", "problemName": "(C) Sample", "source": solution("99001_C"), "testCount": "2",
        "input#1": "1 2\r\n", "answer#1": "1\r\n", "input#2": format!("{}...", "7".repeat(511)), "answer#2": "1\r\n",
    });
    let listed = json!({ "status": "OK", "result": [{ "id": 8, "problem": { "index": "C" }, "verdict": "OK", "programmingLanguage": "PyPy 3-64" }] });
    let routes = [
        at("contest.status", reply(200, listed.to_string())),
        at("submitSource", reply(200, submission.to_string())),
        at(
            "/99001/C",
            reply(
                200,
                page("codeforces-99001-C.html") + "<span data-csrf='0f'></span>",
            ),
        ),
    ];
    let (mut bench, server) =
        served(move |request, turn| routes.iter().find_map(|route| route(request, turn)));
    bench.env.push((
        "CONTESTBENCH_CODEFORCES_COOKIE".into(),
        "JSESSIONID=made-up".into(),
    ));
    bench.ok("refresh --rate 1000 --platform codeforces");
    assert!(
        server
            .requests()
            .iter()
            .all(|request| !request.headers.contains_key("cookie"))
    );

    bench.write("home/sources/codeforces.toml", "use_cookie = true");
    bench
        .ok("refresh --rate 1000 --platform codeforces")
        .says("1 new solution and 1 official test");
    assert_eq!(
        server.requests().last().unwrap().headers["cookie"],
        "JSESSIONID=made-up"
    );
    assert_eq!(inputs(&bench, "99001_C", "official"), ["1 2\n"]);
    assert!(!inputs(&bench, "99001_C", "generated").is_empty());
    assert!(
        !bench
            .snapshot("home")
            .iter()
            .any(|(_, content)| String::from_utf8_lossy(content).contains("JSESSIONID"))
    );
}
