//! Asks a model for what rules cannot do. Nothing that it writes is trusted: the next build checks it like any other.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::json;
use tracing::warn;

use crate::catalog::{Catalog, StoredProblem};
use crate::judge::{Judge, Worker};
use crate::language::Language;
use crate::llm::{Client, Prompt, Style, extract, problem_values};
use crate::problem::{
    Author, Checker, Content, Exclusion, Flag, HelperRole, MissingReason, Solution,
};

/// Several, so that they can agree or not.
const SOLUTIONS: usize = 3;

pub struct Assistant<'a> {
    pub client: &'a Client,
    pub model: &'a str,
}

pub const PLAIN_PYTHON: Style = Style {
    language: Language::DEFAULT,
    base: false,
    cot: false,
};

fn wanted(item: &StoredProblem) -> &'static [HelperRole] {
    let lacks_only_a_checker = item.content.flags.iter().eq([&Flag::SeveralAnswers])
        && item
            .left_out
            .as_ref()
            .is_some_and(|left_out| left_out.reason == Exclusion::Flagged(Flag::SeveralAnswers));
    match item
        .build
        .as_ref()
        .and_then(|build| build.missing_reason.as_ref())
    {
        _ if lacks_only_a_checker => &[HelperRole::Checker],
        _ if !item.is_gradable() => &[],
        Some(MissingReason::Solution { .. }) => &[HelperRole::Solution],
        Some(MissingReason::Specification { .. }) => {
            &[HelperRole::Generator, HelperRole::Validator]
        }
        _ => &[],
    }
}

impl Assistant<'_> {
    /// Asks for what each problem lacks, once for each model. Counts the problems for which that changed something.
    pub fn help(
        &self,
        catalog: &Catalog,
        judge: &Judge,
        items: impl Iterator<Item = Result<StoredProblem>>,
        failures: &mut Vec<String>,
    ) -> Result<usize> {
        // A specification can be read and checked, so it is asked for before a generator is.
        let mut need_specs = Vec::new();
        let mut need_programs = Vec::new();
        for item in items {
            let item = item?;
            let could_use_spec =
                wanted(&item).contains(&HelperRole::Generator) && item.helpers.digest().is_none();
            if could_use_spec
                && !catalog
                    .store
                    .was_asked(&item.id, HelperRole::Spec, self.model)?
            {
                need_specs.push(item);
            } else if !wanted(&item).is_empty() {
                need_programs.push(item);
            }
        }
        self.ask_for_specs(catalog, &need_specs, failures)?;
        Ok(need_specs.len() + self.ask_for_programs(catalog, judge, &need_programs, failures)?)
    }

    fn ask_for_programs(
        &self,
        catalog: &Catalog,
        judge: &Judge,
        items: &[StoredProblem],
        failures: &mut Vec<String>,
    ) -> Result<usize> {
        let template = Prompt::built_in(include_str!("assist.jinja"), PLAIN_PYTHON);
        let mut prompts = Vec::new();
        for item in items {
            let StoredProblem { id, content, .. } = item;
            for &role in wanted(item) {
                if !catalog.store.was_asked(id, role, self.model)? {
                    let values = json!({
                        "role": role,
                        "statement": content.statement,
                        "starter_code": content.starter_code,
                        "example": content.examples.first(),
                    });
                    let (prompt, count) = if role == HelperRole::Solution {
                        (
                            Prompt::for_programs(PLAIN_PYTHON)
                                .render(problem_values(content, Language::DEFAULT))?,
                            SOLUTIONS,
                        )
                    } else {
                        (template.render(values)?, 1)
                    };
                    prompts.extend(std::iter::repeat_n(((id.clone(), role), prompt), count));
                }
            }
        }
        let mut helped = 0;
        let mut solutions = HashMap::<_, Vec<_>>::new();
        self.client
            .ask_all(prompts.into_iter(), |(id, role), reply| {
                let content = catalog.problem(&id)?.content;
                let function = content
                    .function
                    .as_ref()
                    .filter(|_| role == HelperRole::Solution)
                    .map(|function| &*function.name);
                let code = match reply {
                    Ok(reply) => extract::program(
                        &extract::without_reasoning(&reply.text),
                        Language::DEFAULT,
                        function,
                    ),
                    Err(cause) => {
                        warn!("{id}: no {role}: {cause}");
                        failures.push(format!("{id}: no {role}: {cause}"));
                        return Ok(());
                    }
                };
                let is_usable = !code.trim().is_empty()
                    && (role != HelperRole::Checker || {
                        let (content, code) = (content.clone(), code.clone());
                        judge.on_worker(move |worker| is_sound(worker, &content, &code))?
                    });
                if role != HelperRole::Solution {
                    helped += usize::from(is_usable);
                    return Ok(catalog.store.put_assist(
                        &id,
                        role,
                        self.model,
                        Some(&*code).filter(|_| is_usable),
                    )?);
                }
                // They are stored together, or a run that was cut short would leave one with none to check it.
                let own = solutions.entry(id.clone()).or_default();
                let origin = format!("model {}", self.model);
                own.push(is_usable.then_some(Solution {
                    language: Language::DEFAULT,
                    code,
                    origin,
                    link: None,
                    author: Author::Model,
                    wrong: false,
                    provenance: None,
                }));
                if own.len() == SOLUTIONS {
                    helped += catalog
                        .store
                        .add_solutions(&id, &own.drain(..).flatten().collect::<Vec<_>>())?;
                    catalog.store.put_assist(&id, role, self.model, None)?;
                }
                Ok(())
            })?;
        Ok(helped)
    }
}

/// A checker must accept each example's own output, and reject silence, nonsense and one value too many.
fn is_sound(worker: &mut Worker, content: &Content, code: &str) -> bool {
    let checker = Checker::Program {
        language: Language::DEFAULT,
        source: code.to_owned(),
    };
    content.examples.iter().all(|example| {
        let (input, expected) = (example.input.as_bytes(), example.output.trim());
        let answers = [
            (format!("{expected}\n"), true),
            (String::new(), false),
            ("nonsense".to_owned(), false),
            (format!("{expected}\n987654321\n"), false),
        ];
        answers.iter().all(|(answer, is_right)| {
            worker
                .ask_checker(&checker, input, expected.as_bytes(), answer.as_bytes())
                .is_ok_and(|passes| passes == *is_right)
        })
    })
}
