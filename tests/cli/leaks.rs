//! Hidden tests stay out of what is passed on, and strangers' text cannot steer the terminal.

use serde_json::json;

use crate::common::*;
use crate::model::*;
use crate::serve_client::Service;

const HIDDEN: &str = "8675309";

/// Each passes the example, and shows the hidden test's input in another way. The last fails the example.
const PROGRAMS: [&str; 4] = [
    "a = input()\nprint(a if a == '1' else a + '0')",
    "a = input()\nassert a == '1', a\nprint(a)",
    "import sys\na = input()\nprint(a) if a == '1' else sys.exit(a)",
    "print(2)",
];

fn bench() -> Bench {
    let bench = Bench::holding(&[problem("a", "Print it.", &[("1", "1"), (HIDDEN, HIDDEN)])]);
    bench.ok("release create");
    bench
}

#[test]
fn the_service_says_only_which_hidden_test_failed() {
    let bench = bench();
    let by_id = json!({ "submissions": PROGRAMS.map(|code| json!({ "id": "a", "code": code })) });
    let service = Service::start(&bench, "--release v1");
    let body = service.post("/v1/grade", &by_id).fits(200, "GradeResponse");
    assert!(!body.to_string().contains(HIDDEN), "{body}");
    let results = &body["results"];
    assert_eq!(
        results[0]["failing_test"],
        json!({ "index": 1, "origin": "imported" })
    );
    assert_eq!(results[1]["error"], "AssertionError");
    assert_eq!(results[3]["failing_test"]["output"], "2\n");

    let own = json!({ "submissions": [{ "tests": [{ "input": HIDDEN, "output": "1" }], "code": PROGRAMS[0] }] });
    let willing = Service::start(&bench, "--release v1 --with-hidden-tests");
    for response in [
        service.post("/v1/grade", &own),
        willing.post("/v1/grade", &by_id),
    ] {
        assert!(text(&response.body["results"][0]["failing_test"]["input"]).contains(HIDDEN));
    }
}

#[test]
fn a_bundle_and_an_export_hold_no_hidden_test_and_lose_no_verdict() {
    let mut bench = bench();
    let model =
        bench.model(|request, turn| says(request, &fenced(PROGRAMS[turn % PROGRAMS.len()])));
    let eval = format!("eval --release v1 {}", model.flags("openai"));
    bench.ok(&format!("{eval} --n 4 --out run"));
    bench.ok(&format!(
        "{eval} --scenario repair --from-run run --out repair"
    ));
    for run in ["run", "repair"] {
        for (flag, is_held) in [("--with-hidden-tests", true), ("", false)] {
            bench.ok(&format!("run bundle {run} --out run.tar.zst {flag}"));
            let packed =
                zstd::decode_all(std::fs::File::open(bench.path("run.tar.zst")).unwrap()).unwrap();
            assert_eq!(String::from_utf8_lossy(&packed).contains(HIDDEN), is_held);
            bench
                .ok("run verify run.tar.zst")
                .says("the same verdicts for 4 samples");
            bench.ok(&format!("run export {run} --out run_eval_all.json {flag}"));
            assert_eq!(
                read(bench.path("run_eval_all.json")).contains(HIDDEN),
                is_held
            );
        }
        assert!(read(bench.path(&format!("{run}/results.jsonl"))).contains(HIDDEN));
    }
    bench.ok("run show run.tar.zst a").says("(withheld)");
}

#[test]
fn no_command_prints_an_escape_sequence_raw() {
    const STEERING: &str = "x\u{1b}]0;title\u{7}\u{9b}2J\u{202e}";
    let mut row = problem(
        "a",
        &format!("Print {STEERING}."),
        &[("1", "1"), ("2", STEERING)],
    );
    row["question_title"] = json!(STEERING);
    let bench = Bench::holding(&[row]);
    bench.ok("release create");
    bench.write_rows(
        "answers.jsonl",
        &[json!({ "question_id": "a", "code_list": [format!("print(input()) # {STEERING}")] })],
    );
    for command in [
        &format!("eval --release v1 --answers answers.jsonl --out run --name {STEERING}"),
        &format!("eval --release v1 --answers {STEERING}"),
        &format!("score --{STEERING}"),
        "show a --tests",
        "show a --json",
        "compare run run",
        "score run",
        "score run --csv",
        "score run --json",
        "score run --format markdown",
        "run show run a",
    ] {
        let output = bench.run(command);
        let printed = output.stdout + &output.stderr;
        assert!(
            !printed.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']),
            "{printed:?}"
        );
        assert!(printed.contains("2J"), "{command}: {printed}");
    }
    assert_eq!(bench.ok("score run --json").json()[0]["model"], STEERING);
}
