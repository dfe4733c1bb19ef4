//! The public Rust API, called from this test program. That also shows that the sandbox needs no set-up in `main`.

use std::sync::Mutex;

use contestbench::{ErrorKind, Evaluation, Judge, Program, Refresh, Release};
use serde_json::json;

use crate::common::*;
use crate::model::*;
use crate::server::{Server, reply};

const ECHO: &str = "print(input())";

fn released_bench() -> Bench {
    let problems =
        ["a_A", "b_B"].map(|id| problem(id, &format!("Echo {id}."), &[("1", "1"), ("2", "2")]));
    let bench = Bench::holding(&problems);
    bench.ok("release create");
    bench
}

#[test]
fn one_judge_serves_several_threads() {
    let bench = released_bench();
    let judge = Judge::new(&Release::open(bench.path("home"), "latest").unwrap()).unwrap();
    let grade = |source: &str| judge.grade("A_a", &Program::new("python", source)).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert!(grade(ECHO).is_accepted));
            scope.spawn(|| assert_eq!(grade("print(1)").failing_test, Some(1)));
            scope.spawn(|| assert!(grade("1 / 0").error.unwrap().contains("ZeroDivisionError")));
        }
    });

    let peeking = format!("open({:?})", bench.path("home/releases/v1/manifest.json"));
    assert!(grade(&peeking).error.unwrap().contains("manifest.json"));
}

#[test]
fn a_program_that_cannot_be_judged_is_an_error_and_no_verdict() {
    let bench = released_bench();
    let judge = Judge::new(&Release::open(bench.path("home"), "latest").unwrap()).unwrap();
    let echo = Program::new("python", ECHO);
    let error = |id, program: &Program| judge.grade(id, program).unwrap_err();

    assert!(error("c_C", &echo).to_string().contains("no problem c_C"));
    assert_eq!(
        error("a_A", &Program::new("cobol", ECHO)).kind(),
        ErrorKind::Usage
    );
    assert_eq!(
        error("a_A", &echo.clone().memory_limit(1)).kind(),
        ErrorKind::Usage
    );
    assert!(judge.grade("a_A", &echo).unwrap().is_accepted);

    for file in files(bench.path("home/releases/v1/tests")) {
        std::fs::write(file, "").unwrap();
    }
    assert!(error("a_A", &echo).to_string().contains("is damaged"));
}

#[test]
fn a_problem_with_no_hidden_tests_is_graded_only_on_request() {
    let bench = Bench::holding(&[problem("a_A", "Echo.", &[("1", "1")])]);
    bench.ok("release create");
    let judge = Judge::new(&Release::open(bench.path("home"), "latest").unwrap()).unwrap();
    let cheat = Program::new("python", "print(1)");
    assert_eq!(
        judge.grade("a_A", &cheat).unwrap_err().kind(),
        ErrorKind::Usage
    );
    assert!(
        judge
            .include_examples_only()
            .grade("a_A", &cheat)
            .unwrap()
            .is_accepted
    );
}

#[test]
fn the_command_line_resumes_a_run_that_the_library_made() {
    let bench = released_bench();
    let body = json!({ "choices": [{ "message": { "content": fenced(ECHO) } }] });
    let model = Server::start(move |_, _| reply(200, body.to_string()));
    let evaluation = Evaluation::of_model(bench.path("home"), "latest", "local/org/tiny")
        .base_url(&model.url)
        .accept_finish_reason("none")
        .n(3);

    let finished_steps = Mutex::new(Vec::new());
    let observer = |progress: contestbench::Progress| {
        if progress.is_finished {
            finished_steps
                .lock()
                .unwrap()
                .push((progress.done, progress.total));
        }
    };
    // A caller may be inside an async runtime of its own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let run = runtime
        .block_on(async { evaluation.run_with_progress(observer) })
        .unwrap();
    assert_eq!((run.pass_at_1, run.items, run.faults), (Some(100.0), 2, 0));
    assert_eq!(*finished_steps.lock().unwrap(), [(6, Some(6)); 2]);

    bench.ok(&format!(
        "eval --release latest --n 3 --out {} {}",
        run.folder.display(),
        model.flags("local")
    ));
    let reusing = evaluation.reuse(&run.folder).out(bench.path("again"));
    assert_eq!(reusing.run().unwrap().pass_at_1, Some(100.0));
    assert_eq!(model.requests().len(), 6);
}

#[test]
fn a_setting_that_cannot_apply_is_refused_by_its_own_name() {
    let bench = released_bench();
    let model = |name| Evaluation::of_model(bench.path("home"), "latest", name);
    for (evaluation, setting) in [
        (model("local/tiny"), "'base_url'"),
        (model("openai/tiny").scenario("repair"), "'from_run'"),
        (model("openai/tiny").scenario("guessing"), "'scenario'"),
        (model("openai/tiny").n(0), "'n'"),
        (
            Evaluation::of_answers(bench.path("home"), "latest", "answers.jsonl").n(2),
            "'n'",
        ),
    ] {
        let error = evaluation.run().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Usage, "{error}");
        assert!(error.to_string().contains(setting), "{error}");
    }
}

#[test]
fn a_refresh_says_when_another_holds_the_home() {
    let bench = Bench::new();
    bench.write("home/refresh.lock", "");
    let lock = std::fs::File::open(bench.path("home/refresh.lock")).unwrap();
    lock.lock().unwrap();
    let error = Refresh::from_sample(bench.path("home")).run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Busy);
}

#[test]
fn the_verbose_log_names_each_request_and_never_the_key() {
    let mut bench = released_bench();
    let model = bench.model(|request, _| says(request, &fenced(ECHO)));
    let command = |flags| {
        format!(
            "eval --release latest --out run {flags} {}",
            model.flags("openai")
        )
    };
    assert!(!bench.ok(&command("--n 1")).stderr.contains("debug:"));
    let log = bench.ok(&command("--n 2 -v")).stderr;
    assert_eq!(log.matches("debug: POST").count(), 2, "{log}");
    assert!(!log.contains(KEY));
}
