//! Asks a model for what rules cannot do. Nothing that it writes is trusted: the next build checks it like any other.
//!
//! A problem's last build says what it lacks, and so which [`HelperRole`]s the [`Assistant`] asks for. Programs are asked
//! for here, and specifications in `assist_spec`. The store records each request, so that none is made twice.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::json;
use tracing::warn;

use crate::catalog::{Catalog, StoredProblem};
use crate::judge::{Judge, Worker};
use crate::language::Language;
use crate::llm::{Client, Conversation, Prompt, Style, extract, problem_values};
use crate::problem::{
    Author, Checker, Content, Exclusion, Flag, HelperRole, MissingReason, ProblemId, Solution,
};
use crate::store::Store;

/// A model is asked for several solutions to a problem, so that they can check each other.
const SOLUTIONS: usize = 3;

/// A model that helps with a build.
pub struct Assistant<'a> {
    pub client: &'a Client,
    /// The name under which the store records what the model was asked.
    pub model: &'a str,
}

/// One program that the model is asked for.
#[derive(Clone)]
struct Request {
    id: ProblemId,
    role: HelperRole,
}

/// The programs that would let the problem have tests.
fn wanted_roles(problem: &StoredProblem) -> &'static [HelperRole] {
    if lacks_only_a_checker(problem) {
        return &[HelperRole::Checker];
    }
    if !problem.is_gradable() {
        return &[];
    }
    match problem.missing_reason() {
        Some(MissingReason::Solution { .. }) => &[HelperRole::Solution],
        Some(MissingReason::Specification { .. }) => {
            &[HelperRole::Generator, HelperRole::Validator]
        }
        _ => &[],
    }
}

fn lacks_only_a_checker(problem: &StoredProblem) -> bool {
    let Some(left_out) = &problem.left_out else {
        return false;
    };
    let flags = &problem.content.flags;
    let has_no_other_flag = flags.len() == 1 && flags.contains(&Flag::SeveralAnswers);
    left_out.reason == Exclusion::Flagged(Flag::SeveralAnswers) && has_no_other_flag
}

impl Assistant<'_> {
    /// Asks for what each problem lacks, once for each model. Returns 0 if another round would change nothing.
    pub(super) fn help(
        &self,
        catalog: &Catalog,
        judge: &Judge,
        problems: impl Iterator<Item = Result<StoredProblem>>,
        failures: &mut Vec<String>,
    ) -> Result<usize> {
        let store = &catalog.store;
        let mut need_specs = Vec::new();
        let mut need_programs = Vec::new();
        for problem in problems {
            let problem = problem?;
            let roles = wanted_roles(&problem);
            // A specification can be read and checked, so it is asked for before a generator is.
            let could_use_spec =
                roles.contains(&HelperRole::Generator) && problem.helpers.digest().is_none();
            if could_use_spec && !store.was_asked(&problem.id, HelperRole::Spec, self.model)? {
                need_specs.push(problem);
            } else if !roles.is_empty() {
                need_programs.push(problem);
            }
        }
        self.ask_for_specs(store, &need_specs, failures)?;
        let new_programs = self.ask_for_programs(catalog, judge, &need_programs, failures)?;
        Ok(need_specs.len() + new_programs)
    }

    /// Stores the usable programs among the model's replies, and counts them.
    fn ask_for_programs(
        &self,
        catalog: &Catalog,
        judge: &Judge,
        problems: &[StoredProblem],
        failures: &mut Vec<String>,
    ) -> Result<usize> {
        let store = &catalog.store;
        let prompts = self.program_prompts(store, problems)?;
        let mut stored = 0;
        // A problem's solutions are stored together, or a run that was cut short would leave one with none to check it.
        let mut waiting_solutions: HashMap<ProblemId, Vec<Option<String>>> = HashMap::new();
        self.client.ask_all(prompts.into_iter(), |request, reply| {
            let Request { id, role } = request;
            let content = catalog.problem(&id)?.content;
            let code = match reply {
                Ok(reply) => usable_program(judge, content, role, &reply.text)?,
                Err(cause) => {
                    warn!("{id}: no {role}: {cause}");
                    failures.push(format!("{id}: no {role}: {cause}"));
                    return Ok(());
                }
            };
            if role == HelperRole::Solution {
                let replies = waiting_solutions.entry(id.clone()).or_default();
                replies.push(code);
                if replies.len() == SOLUTIONS {
                    stored += self.store_solutions(store, &id, std::mem::take(replies))?;
                }
            } else {
                store.put_assist(&id, role, self.model, code.as_deref())?;
                if code.is_some() {
                    stored += 1;
                }
            }
            Ok(())
        })?;
        Ok(stored)
    }

    /// A prompt for each wanted program that this model has not been asked for yet.
    fn program_prompts(
        &self,
        store: &Store,
        problems: &[StoredProblem],
    ) -> Result<Vec<(Request, Conversation)>> {
        let mut prompts = Vec::new();
        for problem in problems {
            for &role in wanted_roles(problem) {
                if store.was_asked(&problem.id, role, self.model)? {
                    continue;
                }
                let request = Request {
                    id: problem.id.clone(),
                    role,
                };
                let prompt = program_prompt(&problem.content, role)?;
                let count = if role == HelperRole::Solution {
                    SOLUTIONS
                } else {
                    1
                };
                prompts.extend(std::iter::repeat_n((request, prompt), count));
            }
        }
        Ok(prompts)
    }

    /// Stores the code of the replies that had any, and that the model was asked. Counts the new solutions.
    fn store_solutions(
        &self,
        store: &Store,
        id: &ProblemId,
        replies: Vec<Option<String>>,
    ) -> Result<usize> {
        let mut solutions = Vec::new();
        for code in replies.into_iter().flatten() {
            solutions.push(Solution {
                language: Language::DEFAULT,
                code,
                origin: format!("model {}", self.model),
                link: None,
                author: Author::Model,
                wrong: false,
                provenance: None,
            });
        }
        let added = store.add_solutions(id, &solutions)?;
        store.put_assist(id, HelperRole::Solution, self.model, None)?;
        Ok(added)
    }
}

fn program_prompt(content: &Content, role: HelperRole) -> Result<Conversation> {
    if role == HelperRole::Solution {
        let values = problem_values(content, Language::DEFAULT);
        return Prompt::for_programs(Style::DEFAULT).render(values);
    }
    let values = json!({
        "role": role,
        "statement": content.statement,
        "starter_code": content.starter_code,
        "example": content.examples.first(),
    });
    Prompt::built_in(include_str!("assist.jinja"), Style::DEFAULT).render(values)
}

/// The program in a reply. `None` if there is none, or if it is a checker that fails its trial.
fn usable_program(
    judge: &Judge,
    content: Content,
    role: HelperRole,
    reply: &str,
) -> Result<Option<String>> {
    let function_name = match &content.function {
        Some(function) if role == HelperRole::Solution => Some(function.name.as_str()),
        _ => None,
    };
    let code = extract::program(reply, Language::DEFAULT, function_name);
    if code.trim().is_empty() {
        return Ok(None);
    }
    if role == HelperRole::Checker {
        let checker = Checker::Program {
            language: Language::DEFAULT,
            source: code.clone(),
        };
        if !judge.on_worker(move |worker| is_sound(worker, &content, &checker))? {
            return Ok(None);
        }
    }
    Ok(Some(code))
}

/// A checker must accept each example's own output, and reject silence, nonsense and one value too many.
fn is_sound(worker: &mut Worker, content: &Content, checker: &Checker) -> bool {
    for example in &content.examples {
        let input = example.input.as_bytes();
        let expected = example.output.trim();
        let trials = [
            (format!("{expected}\n"), true),
            (String::new(), false),
            ("nonsense".to_owned(), false),
            (format!("{expected}\n987654321\n"), false),
        ];
        for (answer, is_right) in trials {
            let verdict =
                worker.ask_checker(checker, input, expected.as_bytes(), answer.as_bytes());
            if verdict.ok() != Some(is_right) {
                return false;
            }
        }
    }
    true
}
