//! Execution items: a verified solution as a plain function, with one call and the value that it returns.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

use crate::judge::{Program, Worker};
use crate::language::Language;
use crate::problem::{Case, Checker, Execution, ItemId, Problem, QuestionBody, Solution};
use crate::text::{digest, regex};

const MOST_ITEMS: usize = 6;
const MOST_CALLS_OF_A_PROGRAM: usize = 3;
const INPUTS_TRIED: usize = 40;
const LONGEST_INPUT: usize = 120;
/// Programs that share this much of their shape are near-copies.
const ALIKE: f64 = 0.75;

/// What `trace.py` prints.
#[derive(Deserialize)]
struct Traced {
    code: String,
    calls: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    input: String,
    output: String,
    numsteps: u64,
}

pub fn items(
    worker: &mut Worker,
    problem: &Problem,
    solutions: &[(Solution, bool)],
    tests: &[Case],
) -> Result<Vec<(ItemId, QuestionBody)>> {
    let Some(function) = problem
        .content
        .function
        .as_ref()
        .filter(|function| function.in_place.is_none())
    else {
        return Ok(Vec::new());
    };
    let tracer = Program::new(Language::DEFAULT, include_str!("trace.py"));
    let small: Vec<_> = tests
        .iter()
        .filter(|case| case.input.len() <= LONGEST_INPUT)
        .take(INPUTS_TRIED)
        .collect();
    let (mut items, mut shapes, mut inputs) = (Vec::new(), Vec::new(), HashSet::new());
    for (solution, is_verified) in solutions {
        // Where any order is right, the order of a set could decide the value, and no reader can trace that.
        if items.len() == MOST_ITEMS
            || problem.content.checker != Checker::Exact && solution.code.contains("set")
        {
            continue;
        }
        let request =
            json!({ "source": solution.code, "name": function.name, "tests": small }).to_string();
        let Ok(printed) = worker.run(&tracer, None, request.as_bytes(), None)?.result else {
            continue;
        };
        let Some(Traced { code, mut calls }) =
            serde_json::from_slice(&printed).context("the tracer's output is not JSON")?
        else {
            continue;
        };
        let (shape, program) = (
            shape(&code),
            Program::new(Language::DEFAULT, &solution.code),
        );
        let is_copy = shapes.iter().any(|known: &HashSet<_>| {
            known.intersection(&shape).count() as f64 >= ALIKE * known.union(&shape).count() as f64
        });
        if calls.is_empty()
            || is_copy
            || !is_verified
                && worker
                    .first_failure(&problem.content, &program, tests, None)?
                    .is_some()
        {
            continue;
        }
        shapes.push(shape);
        let mut outputs = HashSet::new();
        calls.sort_by_key(|call| inputs.contains(&call.input));
        for Call {
            input,
            output,
            numsteps,
        } in calls
        {
            if items.len() == MOST_ITEMS
                || outputs.len() == MOST_CALLS_OF_A_PROGRAM
                // Another program's input is used again only where this program would have no item.
                || inputs.contains(&input) && !outputs.is_empty()
                || outputs.contains(&output)
            {
                continue;
            }
            // The second run is of the very text that a model will see, with no tracer.
            let alone = Program::new(
                Language::DEFAULT,
                format!("{code}\nprint(repr({input}), end='')"),
            );
            if worker
                .run(&alone, None, b"", None)?
                .result
                .is_ok_and(|printed| printed == output.as_bytes())
            {
                let id = format!("{}-{}", problem.id, &digest([&code, &input])[..8]).into();
                outputs.insert(output.clone());
                inputs.insert(input.clone());
                items.push((
                    id,
                    QuestionBody::Execution(Execution {
                        function_name: function.name.clone(),
                        code: code.clone(),
                        input,
                        output,
                        numsteps,
                        author: solution.author,
                        credit: solution.credit(),
                    }),
                ));
            }
        }
    }
    Ok(items)
}

/// The program's runs of three tokens, with every name but a keyword or a method blanked.
fn shape(code: &str) -> HashSet<String> {
    let keyword =
        regex!(r"^(?:for|in|if|else|elif|while|return|def|and|or|not|break|continue|lambda)$");
    let tokens = regex!(r"\.?[A-Za-z_][A-Za-z0-9_]*|[0-9]+|[^\s]")
        .find_iter(code)
        .map(|token| token.as_str());
    let tokens: Vec<_> = tokens
        .map(|token| {
            if token.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !keyword.is_match(token)
            {
                "_"
            } else {
                token
            }
        })
        .collect();
    tokens.windows(3).map(|run| run.join(" ")).collect()
}
