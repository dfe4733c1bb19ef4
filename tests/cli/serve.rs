//! The service, through its port.

use serde_json::{Value, json};

use crate::common::*;
use crate::serve_client::{JSON, Response, Service};

const SLEEPS_LONG: &str = "import time\ntime.sleep(500)";

/// A request to grade each program on one test, which wants its input back.
fn echo(programs: &[&str]) -> Value {
    let submission = |code| json!({ "code": code, "tests": [{ "input": "7", "output": "7" }] });
    json!({ "submissions": Vec::from_iter(programs.iter().map(submission)) })
}

fn counts(response: Response) -> Vec<String> {
    let body = response.fits(200, "GradeResponse");
    let results = body["results"].as_array().unwrap().iter();
    results
        .map(|result| {
            format!(
                "{} {}/{}",
                text(&result["verdict"]),
                result["passed"],
                result["total"]
            )
        })
        .collect()
}

#[test]
fn the_service_gives_the_verdicts_of_the_command_line() {
    let bench = Bench::with_sample();
    bench.copy_in("datasets/sample", "sample");
    bench.ok("eval --release latest --answers sample/example-answers.jsonl --out run --all-tests");
    let recorded = bench.rows("run/results.jsonl");
    let service = Service::start(&bench, "--release latest");
    service.get("/health").fits(200, "Health");
    assert_eq!(
        service.get("/openapi.json").body.to_string(),
        rows(in_repository("schema/openapi.json"))[0].to_string()
    );

    let expected = Vec::from_iter(recorded.iter().map(|row| {
        format!(
            "{} {}/{}",
            text(&row["verdict"]),
            row["passed"],
            row["total"]
        )
    }));
    assert!(expected.iter().any(|line| line.starts_with("wrong_answer")));
    let as_code =
        |row: &Value| json!({ "id": row["id"], "code": row["answer"], "language": "python" });
    let as_reply = |row: &Value| json!({ "id": row["id"], "reply": format!("<think>```python\n1 / 0\n```</think>\n```python\n{}\n```", text(&row["answer"])) });
    for submissions in [
        Vec::from_iter(recorded.iter().map(as_code)),
        Vec::from_iter(recorded.iter().map(as_reply)),
    ] {
        let request = json!({ "submissions": submissions, "all_tests": true });
        assert_eq!(counts(service.post("/v1/grade", &request)), expected);
    }

    let listed = service.get("/v1/problems").fits(200, "ProblemList");
    let preview = bench
        .ok("eval --release latest --model local/m --base-url http://127.0.0.1:0/v1 --dry-run")
        .json();
    let problems = listed["problems"].as_array().unwrap();
    assert_eq!(preview["items"], problems.len());
    assert!(
        problems
            .iter()
            .any(|problem| problem["prompt"] == preview["first"]["body"]["messages"])
    );
    let in_go = service
        .get("/v1/problems?language=go")
        .fits(200, "ProblemList");
    assert!(
        in_go["problems"]
            .as_array()
            .unwrap()
            .iter()
            .all(|problem| problem["platform"] != "leetcode")
    );
}

#[test]
fn a_request_may_bring_its_own_tests_and_mix_languages() {
    let bench = Bench::new();
    let service = Service::start(&bench, "");
    let tests = json!([{ "input": "1", "output": "2" }, { "input": "2", "output": "5" }, { "input": "3", "output": "6" }]);
    let mut request = json!({ "submissions": [
        { "tests": tests, "code": "print(2 * int(input()))" },
        { "tests": tests, "language": "cpp", "code": "#include <cstdio>\nint main() { puts(\"6\"); }" },
        { "tests": tests, "function_name": "f", "reply": "```python\nclass Solution:\n  def f(self, a): return 2 * a\n```" },
        { "tests": tests, "checker": { "kind": "float", "absolute": 1.5, "relative": 0 }, "code": "print(2.0 * int(input()))" },
        { "tests": tests, "reply": "I do not know." },
    ] });
    let to_first_failure = [
        "wrong_answer 1/3",
        "wrong_answer 0/3",
        "wrong_answer 1/3",
        "accepted 3/3",
        "no_answer 0/3",
    ];
    assert_eq!(
        counts(service.post("/v1/grade", &request)),
        to_first_failure
    );
    request["all_tests"] = json!(true);
    let on_all = [
        "wrong_answer 2/3",
        "wrong_answer 1/3",
        "wrong_answer 2/3",
        "accepted 3/3",
        "no_answer 0/3",
    ];
    assert_eq!(counts(service.post("/v1/grade", &request)), on_all);
    assert!(counts(service.post("/v1/grade", &echo(&[]))).is_empty());
}

#[test]
fn what_cannot_be_graded_is_refused_with_its_cause() {
    let bench = Bench::holding(&[
        problem("abc9001_a", "Print it.", &[("1", "1"), ("2", "2")]),
        problem("abc9001_b", "Print it too.", &[("1", "1")]),
    ]);
    bench.ok("release create");
    let service = Service::start(&bench, "--release v1 --queue 3 --max-body 1 --go ./none");
    let test = json!({ "input": "", "output": "" });
    let of_function = |name, input, output| json!({ "function_name": name, "tests": [{ "input": input, "output": output }], "code": "" });
    let cases = [
        (of_function("f", "1, 2", "3"), 422, "one JSON value"),
        (of_function("f", "1\n2", "True"), 422, "one JSON value"),
        (of_function("", "1\n2", "3"), 422, "function_name is empty"),
        (
            json!({ "id": "none", "code": "" }),
            404,
            "v1 has no problem none",
        ),
        (
            json!({ "id": "abc9001_b", "code": "" }),
            422,
            "--include-examples-only",
        ),
        (json!({ "id": "abc9001_a" }), 422, "either code or reply"),
        (
            json!({ "id": "abc9001_a", "tests": [test], "code": "" }),
            422,
            "either id or tests",
        ),
        (
            json!({ "id": "abc9001_a", "code": 1 }),
            422,
            "submissions[1].code",
        ),
        (
            json!({ "id": "abc9001_a", "code": "", "langauge": "cpp" }),
            422,
            "langauge",
        ),
        (
            json!({ "id": "abc9001_a", "code": "", "language": "kotlin" }),
            422,
            "unknown language",
        ),
        (
            json!({ "id": "abc9001_a", "code": "", "language": "go" }),
            501,
            "no usable Go",
        ),
        (
            json!({ "tests": [], "code": "" }),
            422,
            "submissions[1]: tests is empty",
        ),
        (
            json!({ "tests": vec![&test; 2001], "code": "" }),
            413,
            "2001 tests",
        ),
        (
            json!({ "tests": [test], "code": "", "checker": { "kind": "program", "language": "java", "source": "" } }),
            422,
            "a checker cannot be written in",
        ),
        (
            json!({ "tests": [test], "code": " ".repeat(9 << 20) }),
            413,
            "--max-body",
        ),
    ];
    for (submission, status, cause) in cases {
        let request =
            json!({ "submissions": [{ "id": "abc9001_a", "code": "print(input())" }, submission] });
        service.post("/v1/grade", &request).refuses(status, cause);
    }
    service
        .post("/v1/grade", &echo(&[""; 4]))
        .refuses(413, "--queue holds 3");
    Response::read(service.send("POST /v1/grade", &[JSON], "{")).refuses(422, "EOF");
    service.get("/v1/grade").refuses(405, "another method");
    service.get("/v2/grade").refuses(404, "no such route");
    service.wait_until_it_holds(0);
}

#[test]
fn damaged_tests_are_a_fault_and_not_a_failure() {
    let bench = Bench::holding(&[problem("abc9001_a", "Print it.", &[("1", "1"), ("2", "2")])]);
    bench.ok("release create");
    let service = Service::start(&bench, "--release v1");
    let tests_file = files(bench.path("home/releases/v1/tests")).remove(0);
    let moved = bench.path("moved");
    let request = json!({ "submissions": [{ "id": "abc9001_a", "code": "print(input())" }] });
    std::fs::rename(&tests_file, &moved).unwrap();
    assert_eq!(
        counts(service.post("/v1/grade", &request)),
        ["fault null/null"]
    );
    std::fs::rename(&moved, &tests_file).unwrap();
    assert_eq!(
        counts(service.post("/v1/grade", &request)),
        ["accepted 2/2"]
    );
}

#[test]
fn a_web_page_cannot_submit() {
    let bench = Bench::new();
    let service = Service::start(&bench, "");
    let body = echo(&["print(7)"]).to_string();
    for route in ["POST /v1/grade", "POST /run_code"] {
        let post = |headers: &[&str]| Response::read(service.send(route, headers, &body));
        post(&[JSON, "Origin: http://localhost:3000"]).refuses(403, "web pages");
        post(&[JSON, "Host: localhost.example.com"]).refuses(403, "loopback");
        post(&["Content-Type: text/plain"]).refuses(415, "application/json");
        post(&[]).refuses(415, "application/json");
    }
    let preflight = Response::read(service.send("OPTIONS /v1/grade", &["Origin: null"], ""));
    assert!(preflight.status == 403 && !preflight.head.contains("access-control"));
    for host in ["Host: localhost:1", "Host: [::1]:1"] {
        assert_eq!(
            counts(Response::read(service.send(
                "POST /v1/grade",
                &[JSON, host],
                &body
            ))),
            ["accepted 1/1"]
        );
    }
}

#[test]
fn an_address_other_than_loopback_needs_a_token() {
    let mut bench = Bench::new();
    bench
        .run("serve --listen 0.0.0.0:0")
        .exits(2)
        .says("needs --token");
    bench
        .run("serve --listen 8080")
        .exits(2)
        .says("a host and a port");
    bench
        .env
        .push(("CONTESTBENCH_TOKEN".into(), "made-up".into()));
    let service = Service::start(&bench, "");
    let body = echo(&["print(7)"]).to_string();
    let post = |header| {
        Response::read(service.send(
            "POST /v1/grade",
            &[JSON, "Host: judge.example.com", header],
            &body,
        ))
    };
    for wrong in [
        "Accept: */*",
        "Authorization: Bearer made",
        "Authorization: Basic bWFkZS11cDo=",
    ] {
        post(wrong).refuses(401, "token");
    }
    // The second is `user:made-up`.
    for right in [
        "Authorization: Bearer made-up",
        "Authorization: Basic dXNlcjptYWRlLXVw",
    ] {
        assert_eq!(counts(post(right)), ["accepted 1/1"]);
    }
    service.get("/v1/problems").refuses(401, "token");
    service.get("/health").fits(200, "Health");
    bench
        .run(&format!("serve --listen {}", service.address))
        .exits(1)
        .says("cannot listen on");
}

#[test]
fn overload_is_refused_and_a_client_that_leaves_frees_its_work() {
    let bench = Bench::new();
    let service = Service::start(&bench, "--jobs 1 --queue 3 --max-wait 0.3 --time-limit 600");
    let run_code = json!({ "code": "print(7)", "language": "python" });
    // A request can overtake one that has been admitted and is still being read.
    let first_refusal = || {
        wait_for(|| {
            Some(service.post("/run_code", &run_code)).filter(|response| response.status != 200)
        })
    };
    let running = service.start_post("/v1/grade", &echo(&[SLEEPS_LONG]));
    service.wait_until_it_holds(1);
    let waiting = service.start_post("/v1/grade", &echo(&[SLEEPS_LONG; 2]));
    service.wait_until_it_holds(3);
    service
        .post("/v1/grade", &echo(&["print(7)"]))
        .refuses(503, "queue is full");
    service
        .post("/run_code", &run_code)
        .refuses(504, "queue is full");

    drop(waiting);
    service.wait_until_it_holds(1);
    first_refusal().refuses(504, "no worker became free");
    drop(running);
    // The only worker would otherwise be asleep for minutes, and every try would be refused.
    let is_served = || (service.post("/run_code", &run_code).status == 200).then_some(());
    assert!((0..100).find_map(|_| is_served()).is_some());

    let running = service.start_post(
        "/run_code",
        &json!({ "code": SLEEPS_LONG, "language": "python", "run_timeout": 120 }),
    );
    service.wait_until_it_holds(1);
    first_refusal().refuses(504, "no worker became free");
    drop(running);
    assert!((0..100).find_map(|_| is_served()).is_some());
}

#[test]
fn sigterm_drains_and_a_second_one_does_not_wait() {
    let bench = Bench::new();
    let mut service = Service::start(&bench, "--jobs 1 --time-limit 600");
    let in_hand = service.start_post(
        "/v1/grade",
        &echo(&["import time\ntime.sleep(1)\nprint(7)"; 3]),
    );
    service.wait_until_it_holds(3);
    service.terminate();
    assert_eq!(counts(Response::read(in_hand)), ["accepted 1/1"; 3]);
    assert!(service.process.wait().unwrap().success());

    let mut service = Service::start(&bench, "--jobs 1 --time-limit 600");
    let _in_hand = service.start_post("/v1/grade", &echo(&[SLEEPS_LONG]));
    service.wait_until_it_holds(1);
    service.terminate();
    wait_for(|| (service.get("/health").status == 503).then_some(()));
    service
        .post("/v1/grade", &echo(&["print(7)"]))
        .refuses(503, "stopping");
    service
        .post("/run_code", &json!({ "code": "", "language": "python" }))
        .refuses(504, "stopping");
    service.terminate();
    assert_eq!(
        wait_for(|| service.process.try_wait().unwrap()).code(),
        Some(1)
    );
}

#[test]
fn the_service_can_end_with_the_program_that_started_it() {
    let bench = Bench::new();
    let mut service = Service::start(&bench, "--stop-with-stdin");
    service.get("/health").fits(200, "Health");
    drop(service.process.stdin.take());
    assert!(wait_for(|| service.process.try_wait().unwrap()).success());
}

#[test]
fn run_code_answers_as_sandbox_fusion_does() {
    let bench = Bench::new();
    let service = Service::start(&bench, "--output-limit 1");
    let run = |language: &str, code: &str| {
        let request = json!({ "code": code, "language": language, "stdin": "é\n", "run_timeout": 0.5, "memory_limit_MB": 100, "compile_timeout": 10, "files": {} });
        let body = service
            .post("/run_code", &request)
            .fits(200, "RunCodeResponse");
        let (compiled, ran) = (&body["compile_result"], &body["run_result"]);
        (
            json!([
                body["status"],
                compiled["return_code"],
                ran["status"],
                ran["return_code"],
                body["message"]
            ]),
            body,
        )
    };
    let (summary, body) = run(
        "python",
        "import sys\nprint(input())\nprint('note', file=sys.stderr)",
    );
    assert_eq!(summary, json!(["Success", null, "Finished", 0, ""]));
    assert_eq!(
        (
            text(&body["run_result"]["stdout"]),
            text(&body["run_result"]["stderr"])
        ),
        ("é\n", "note\n")
    );
    let (summary, body) = run("python", "print(1)\nexit(4)");
    assert_eq!(
        (summary, text(&body["run_result"]["stdout"])),
        (json!(["Failed", null, "Finished", 4, ""]), "1\n")
    );
    // The second time, the error comes from the cache.
    for _ in 0..2 {
        let (summary, body) = run("python", "print(");
        assert_eq!(summary, json!(["Failed", null, "Finished", 1, ""]));
        assert!(text(&body["run_result"]["stderr"]).contains("SyntaxError"));
    }
    assert_eq!(
        run("python", "while True: pass").0,
        json!(["Failed", null, "TimeLimitExceeded", null, "time_limit"])
    );
    assert_eq!(
        run("python", "a = b'x' * (150 << 20)").0,
        json!(["Failed", null, "Finished", -1, "memory_limit"])
    );
    assert_eq!(
        run("python", "while True: print('x' * 9999)").0,
        json!(["Failed", null, "Finished", -1, "output_limit"])
    );
    assert_eq!(
        run("cpp", "int main() { nothing; }").0,
        json!(["Failed", 1, null, null, ""])
    );

    // The time of compiling is in the program, so it shows whether that happened again.
    let stamped =
        "#include <cstdio>\n#include <unistd.h>\nint main() { puts(__TIME__); usleep(200000); }";
    let (summary, first) = run("cpp", stamped);
    assert_eq!(summary, json!(["Success", 0, "Finished", 0, ""]));
    for _ in 0..6 {
        assert_eq!(
            run("cpp", stamped).1["run_result"]["stdout"],
            first["run_result"]["stdout"]
        );
    }

    for (field, value, cause) in [
        ("language", json!("lua"), "unknown language"),
        ("files", json!({ "a": "" }), "not supported"),
        ("run_timeout", json!(1e9), "run_timeout"),
    ] {
        let mut request = json!({ "code": "", "language": "python" });
        request[field] = value;
        service.post("/run_code", &request).refuses(422, cause);
    }
}

#[test]
fn both_routes_normalise_input_and_tell_a_missing_package_from_a_failure() {
    let bench = Bench::new();
    bench.empty_venv();
    let service = Service::start(&bench, "--python venv/bin/python");
    let programs = ["print(len(sys.stdin.readline()[:-1]))", "import numpy"];
    let tests = ["abc\r\n", "abc"].map(|input| json!({ "input": input, "output": "3" }));
    let submissions = programs.map(|code| json!({ "code": code, "tests": tests }));
    let graded = service.post("/v1/grade", &json!({ "submissions": submissions }));
    let results = &graded.fits(200, "GradeResponse")["results"];
    assert_eq!(
        json!([results[0]["verdict"], results[1]["verdict"]]),
        json!(["accepted", "fault"])
    );

    let [length, lacking] = programs.map(|code| {
        let request = json!({ "code": code, "language": "python", "stdin": "abc\r\n" });
        service
            .post("/run_code", &request)
            .fits(200, "RunCodeResponse")
    });
    assert_eq!(length["run_result"]["stdout"], "3\n");
    assert_eq!(lacking["status"], "SandboxError");
    let wrapper = "_SANDBOX_FN_NAME = 'f'\nprint(sys.stdin.read().split('\\n'))";
    let request = json!({ "code": wrapper, "language": "python", "stdin": "1\r\n2" });
    let wrapped = service
        .post("/run_code", &request)
        .fits(200, "RunCodeResponse");
    assert_eq!(wrapped["run_result"]["stdout"], "['1', '2']\n");
    assert!(text(&lacking["message"]).contains("lacks the package numpy"));
}
