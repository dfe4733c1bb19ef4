//! Execution items: a verified solution as a plain function, with one call and the value that it returns.
//!
//! The tracer, `trace.py`, rewrites each [`Candidate`] as a plain function and finds the calls that a person could follow.
//! A program that is right, and is no near-copy of an earlier one, gives an item for each of a few different calls.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

use crate::judge::{Program, Trial, Worker};
use crate::language::{Function, Language};
use crate::problem::{Case, Checker, Execution, Problem, Question, QuestionBody, Solution};
use crate::text::{digest, regex};

/// These two keep one problem, or one program, from weighing too much in a score.
const MOST_ITEMS: usize = 6;
const MOST_CALLS_OF_A_PROGRAM: usize = 3;
/// The tracer gets this many of the problem's tests, among those whose input is short enough for a person to read.
const INPUTS_TRIED: usize = 40;
const LONGEST_INPUT: usize = 120;
/// Programs that share this much of their shape are near-copies.
const NEAR_COPY_SHARE: f64 = 0.75;
/// How many tokens in a row make one piece of a shape.
const SHAPE_TOKENS: usize = 3;
/// An item's id is its problem's id and this many characters of a digest of its code and call.
const ID_DIGEST_LENGTH: usize = 8;

/// A solution that items may be made from.
pub struct Candidate {
    pub solution: Solution,
    /// A build has already shown that it passes every test.
    pub is_verified: bool,
}

/// What the tracer prints.
#[derive(Deserialize)]
struct Trace {
    /// The solution as a plain function.
    code: String,
    calls: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    /// The call as source code.
    input: String,
    /// The value that it returns, as a literal.
    output: String,
    numsteps: u64,
}

/// The problem's execution items. It has none unless it asks for a function that returns its answer.
pub fn items(
    worker: &mut Worker,
    problem: &Problem,
    candidates: &[Candidate],
    tests: &[Case],
) -> Result<Vec<Question>> {
    let function = match &problem.content.function {
        Some(function) if function.in_place.is_none() => function,
        _ => return Ok(Vec::new()),
    };
    let tracer = Tracer::new(function, tests);
    let mut collector = ItemCollector {
        problem,
        function,
        items: Vec::new(),
        used_inputs: HashSet::new(),
    };
    let mut shapes: Vec<Shape> = Vec::new();
    for candidate in candidates {
        let solution = &candidate.solution;
        if collector.is_full() {
            break;
        }
        // Where any order is right, the order of a set could decide the value, and no reader can trace that.
        if problem.content.checker != Checker::Exact && solution.code.contains("set") {
            continue;
        }
        let Some(trace) = tracer.trace(worker, solution)? else {
            continue;
        };
        let shape = Shape::of(&trace.code);
        let is_copy = shapes.iter().any(|earlier| earlier.is_near(&shape));
        if trace.calls.is_empty() || is_copy || !candidate.passes(worker, problem, tests)? {
            continue;
        }
        shapes.push(shape);
        collector.add_calls(worker, solution, trace)?;
    }
    Ok(collector.items)
}

impl Candidate {
    fn passes(&self, worker: &mut Worker, problem: &Problem, tests: &[Case]) -> Result<bool> {
        if self.is_verified {
            return Ok(true);
        }
        let program = Program::new(Language::DEFAULT, &self.solution.code);
        let failure =
            worker.first_failure(&problem.content, &program, &Vec::from_iter(tests), None)?;
        Ok(failure.is_none())
    }
}

/// Runs `trace.py` on the solutions of one problem.
struct Tracer<'a> {
    program: Program,
    function: &'a Function,
    short_tests: Vec<&'a Case>,
}

impl<'a> Tracer<'a> {
    fn new(function: &'a Function, tests: &'a [Case]) -> Self {
        let short_tests = tests
            .iter()
            .filter(|test| test.input.len() <= LONGEST_INPUT);
        Self {
            program: Program::new(Language::DEFAULT, include_str!("trace.py")),
            function,
            short_tests: short_tests.take(INPUTS_TRIED).collect(),
        }
    }

    /// `None` if the solution is not fit for an item, or if it makes the tracer crash or hit a limit.
    fn trace(&self, worker: &mut Worker, solution: &Solution) -> Result<Option<Trace>> {
        let request = json!({
            "source": solution.code,
            "name": self.function.name,
            "tests": self.short_tests,
        });
        let request = request.to_string();
        let trial = Trial::new(None, request.as_bytes(), worker.limits());
        let run = worker.run(&self.program, trial)?;
        let Ok(printed) = run.result else {
            return Ok(None);
        };
        serde_json::from_slice(&printed).context("the tracer's output is not JSON")
    }
}

/// The items of one problem so far.
struct ItemCollector<'a> {
    problem: &'a Problem,
    function: &'a Function,
    items: Vec<Question>,
    used_inputs: HashSet<String>,
}

impl ItemCollector<'_> {
    fn is_full(&self) -> bool {
        self.items.len() == MOST_ITEMS
    }

    /// Adds items for a few of a program's calls, each with a different value.
    fn add_calls(&mut self, worker: &mut Worker, solution: &Solution, trace: Trace) -> Result<()> {
        let Trace { code, mut calls } = trace;
        calls.sort_by_key(|call| self.used_inputs.contains(&call.input));
        let mut outputs = HashSet::new();
        for call in calls {
            if self.is_full() || outputs.len() == MOST_CALLS_OF_A_PROGRAM {
                break;
            }
            // Another program's input is used again only where this program would have no item.
            if self.used_inputs.contains(&call.input) && !outputs.is_empty() {
                continue;
            }
            if outputs.contains(&call.output) || !holds_without_tracer(worker, &code, &call)? {
                continue;
            }
            outputs.insert(call.output.clone());
            self.used_inputs.insert(call.input.clone());
            self.items.push(self.item(solution, &code, call));
        }
        Ok(())
    }

    fn item(&self, solution: &Solution, code: &str, call: Call) -> Question {
        let digest = digest([code, call.input.as_str()]);
        let id = format!("{}-{}", self.problem.id, &digest[..ID_DIGEST_LENGTH]);
        Question {
            info: self.problem.info_for_item(id.into()),
            body: QuestionBody::Execution(Execution {
                function_name: self.function.name.clone(),
                code: code.to_owned(),
                input: call.input,
                output: call.output,
                numsteps: call.numsteps,
                author: solution.author,
                credit: solution.credit(),
            }),
        }
    }
}

/// Runs the very text that a model will see, and says whether the call gives the value that was traced.
fn holds_without_tracer(worker: &mut Worker, code: &str, call: &Call) -> Result<bool> {
    let source = format!("{code}\nprint(repr({}), end='')", call.input);
    let program = Program::new(Language::DEFAULT, source);
    let run = worker.run(&program, Trial::new(None, b"", worker.limits()))?;
    Ok(run
        .result
        .is_ok_and(|printed| printed == call.output.as_bytes()))
}

/// A program's short runs of tokens, with every name but a keyword or a method blanked. Renaming does not change it.
struct Shape(HashSet<String>);

impl Shape {
    fn of(code: &str) -> Self {
        // A name with or without a dot before it, a number, or any other single character.
        let token_pattern = regex!(r"\.?[A-Za-z_][A-Za-z0-9_]*|[0-9]+|[^\s]");
        let keyword =
            regex!(r"^(?:for|in|if|else|elif|while|return|def|and|or|not|break|continue|lambda)$");
        let mut tokens = Vec::new();
        for found in token_pattern.find_iter(code) {
            let token = found.as_str();
            let is_name = token.starts_with(|first: char| first.is_alphabetic() || first == '_');
            if is_name && !keyword.is_match(token) {
                tokens.push("_");
            } else {
                tokens.push(token);
            }
        }
        Self(
            tokens
                .windows(SHAPE_TOKENS)
                .map(|run| run.join(" "))
                .collect(),
        )
    }

    fn is_near(&self, other: &Self) -> bool {
        let in_both = self.0.intersection(&other.0).count();
        let in_either = self.0.union(&other.0).count();
        in_both as f64 >= NEAR_COPY_SHARE * in_either as f64
    }
}
