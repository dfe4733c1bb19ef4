//! A model that writes what rules cannot.

use serde_json::json;

use crate::common::*;
use crate::hidden_tests::{LARGEST, inputs, largest, solved};
use crate::model::*;
use crate::specs::{EVEN_SUM, LUCKY, has_even_sum};

#[test]
fn a_models_solutions_and_generator_are_checked_and_marked() {
    let mut bench = Bench::holding(&[largest("a", "- A is a lucky sequence.")]);
    let model = bench.model(|request, turn| {
        let code = match prompt(request) {
            asked if asked.starts_with("Write a specification") => "I cannot.",
            asked if asked.starts_with("Write a generator") => {
                "seed, size = map(int, input().split())\nprint(2)\nprint(seed, 77)"
            }
            asked if asked.starts_with("Write a validator") => {
                "input()\nraise SystemExit(sum(map(int, input().split())) % 2)"
            }
            _ if turn == 0 => "input()\nprint(4)",
            _ => LARGEST,
        };
        says(request, &fenced(code))
    });
    for _ in 0..2 {
        bench.ok(&format!("tests build {}", model.flags("openai")));
        assert_eq!(model.requests().len(), 7);
    }
    assert!(inputs(&bench, "a", "generated").len() > 20);
    bench.ok("release create");
    let released = &bench.rows("home/releases/v1/problems.jsonl.zst")[0];
    assert_eq!(
        json!([
            released["model_written"],
            released["evidence"]["model_written"],
            released["evidence"]["references"]
        ]),
        json!([["generator", "validator"], true, 1])
    );
    bench.write_rows(
        "answers.jsonl",
        &[json!({ "question_id": "a", "code_list": [LARGEST] })],
    );
    bench
        .ok("eval --release v1 --answers answers.jsonl --out run")
        .says("model-written references alone");
    bench.ok("score run").says("100% model-written tests");
    bench
        .run("score run --exclude-model-tests")
        .exits(1)
        .says("no problem is selected");
    bench
        .run("eval --release v1 --answers answers.jsonl --exclude-model-tests")
        .exits(1)
        .says("nothing to grade");
}

#[test]
fn a_models_checker_is_used_only_if_it_can_reject() {
    let sound = "import sys\nn, answer = (open(name).read().split() for name in sys.argv[1:3])\n\
                 sys.exit(len(answer) != 2 or sum(map(int, answer)) != int(n[0]))";
    for (checker, is_released) in [(sound, true), ("import sys\nsys.exit(0)", false)] {
        let statement = "Print two numbers with this sum. If there are multiple solutions, you may print any of them.";
        let mut bench = Bench::holding(&[problem("a", statement, &[("10\n", "5 5\n")])]);
        let model = bench.model(move |request, _| says(request, &fenced(checker)));
        bench.ok(&format!("tests build {}", model.flags("anthropic")));
        assert_eq!(
            bench.ok("show a --json").json()["left_out"].is_null(),
            is_released
        );
    }
}

#[test]
fn solutions_are_asked_for_again_unless_all_of_them_came() {
    let mut bench = Bench::holding(&[largest("a", "")]);
    let model = bench.model(|request, turn| {
        if turn == 1 {
            crate::server::reply(500, "")
        } else {
            says(request, &fenced(LARGEST))
        }
    });
    let command = format!("tests build --retries 0 {}", model.flags("openai"));
    bench.run(&command).exits(3);
    bench.ok(&command).says("for 1 problem");
    assert_eq!(model.requests().len(), 6);
}

#[test]
fn a_model_is_asked_for_a_specification_first_and_is_shown_its_error() {
    let misspelt = EVEN_SUM.replace("sum(", "add(");
    let too_wide = EVEN_SUM.replace("<= 100", "<= 1000");
    let silent = EVEN_SUM.replace("sum(", "# sum(");
    for (first_try, error) in [
        (misspelt, "line 6, column 1: `add` is none of"),
        (too_wide, "which the statement does not"),
        (silent, "it rejects none of"),
    ] {
        let mut bench = solved(&[largest("a", LUCKY)], &[LARGEST]);
        let model = bench.model(move |request, _| {
            let is_second_try = prompt(request).contains("Your first try");
            says(
                request,
                &fenced(if is_second_try { EVEN_SUM } else { &first_try }),
            )
        });
        bench.ok(&format!("tests build {}", model.flags("openai")));
        let prompts: Vec<_> = model.requests().iter().map(prompt).collect();
        assert_eq!(prompts.len(), 2);
        assert!(
            prompts[0].contains("# unread: A is a lucky sequence")
                && prompts[0].contains("rooted_tree")
        );
        assert!(prompts[1].contains(error), "{}", prompts[1]);

        let generated = inputs(&bench, "a", "generated");
        assert!(generated.len() > 20 && generated.iter().all(|input| has_even_sum(input)));
        bench.ok("release create");
        let released = &bench.rows("home/releases/v1/problems.jsonl.zst")[0];
        assert_eq!(
            json!([released["model_written"], released["spec"]]),
            json!([["spec"], EVEN_SUM])
        );
    }
}
