//! Asks a model for a problem's specification, and shows it the error if its first try cannot be used.

use anyhow::{Result, bail, ensure};
use serde_json::json;
use tracing::warn;

use super::assist::{Assistant, PLAIN_PYTHON};
use super::specified::Specified;
use crate::catalog::{Catalog, StoredProblem};
use crate::llm::{Prompt, extract};
use crate::problem::HelperRole;
use crate::spec;
use crate::text::regex;

const MANUAL: &str = include_str!("../../docs/specifications.md");
/// The part of the manual that describes the language lies between these headings.
const LANGUAGE_SECTIONS: [&str; 2] = ["## The language", "## How statements are read"];
/// How many inputs are made to compare a model's specification with what was read.
const COMPARED_INPUTS: usize = 60;

/// A specification that could not be used.
struct Attempt {
    text: String,
    error: String,
}

impl Assistant<'_> {
    /// Stores a usable specification, or else only that the model was asked.
    pub(super) fn ask_for_specs(
        &self,
        catalog: &Catalog,
        items: &[StoredProblem],
        failures: &mut Vec<String>,
    ) -> Result<()> {
        let template = Prompt::built_in(include_str!("assist_spec.jinja"), PLAIN_PYTHON);
        let manual = MANUAL
            .split(LANGUAGE_SECTIONS[1])
            .next()
            .and_then(|start| start.split(LANGUAGE_SECTIONS[0]).nth(1));
        let mut waiting: Vec<(&StoredProblem, Option<Attempt>)> =
            items.iter().map(|item| (item, None)).collect();
        while !waiting.is_empty() {
            let mut prompts = Vec::new();
            for (position, (item, attempt)) in waiting.iter().enumerate() {
                let values = json!({
                    "statement": item.content.statement,
                    "example": item.content.examples.first(),
                    "partial": Specified::from_statement(&item.id, &item.content).spec.to_string(),
                    "attempt": attempt.as_ref().map(|attempt| &attempt.text),
                    "error": attempt.as_ref().map(|attempt| &attempt.error),
                    "manual": manual.unwrap_or(MANUAL).trim(),
                });
                prompts.push((position, template.render(values)?));
            }
            let mut again = Vec::new();
            self.client
                .ask_all(prompts.into_iter(), |position, reply| {
                    let (item, earlier) = &waiting[position];
                    let text = match reply {
                        Ok(reply) => last_block(&extract::without_reasoning(&reply.text)),
                        Err(cause) => {
                            warn!("{}: no spec: {cause}", item.id);
                            failures.push(format!("{}: no spec: {cause}", item.id));
                            return Ok(());
                        }
                    };
                    match check(item, &text, earlier.is_some()) {
                        Ok(()) => catalog.store.put_assist(
                            &item.id,
                            HelperRole::Spec,
                            self.model,
                            Some(&text),
                        )?,
                        Err(error) if earlier.is_none() => again.push((
                            *item,
                            Some(Attempt {
                                text,
                                error: format!("{error:#}"),
                            }),
                        )),
                        Err(error) => {
                            warn!(
                                "{}: the model's specification cannot be used: {error:#}",
                                item.id
                            );
                            catalog.store.put_assist(
                                &item.id,
                                HelperRole::Spec,
                                self.model,
                                None,
                            )?;
                        }
                    }
                    Ok(())
                })?;
            waiting = again;
        }
        Ok(())
    }
}

/// The last fenced block of a reply, or all of it if it has none.
fn last_block(reply: &str) -> String {
    let blocks = regex!(r"(?ms)^[ \t]*```[^\n]*\n(.*?)^[ \t]*```").captures_iter(reply);
    let text = blocks.last().map_or(reply, |block| {
        block.get(1).map_or("", |inner| inner.as_str())
    });
    format!("{}\n", text.trim())
}

/// A model's specification must be full, and must keep to the rules that were read from the statement.
fn check(item: &StoredProblem, text: &str, is_second_try: bool) -> Result<()> {
    let written = Specified::new(&item.id, &item.content, spec::parse(text)?);
    let shortcomings = written.shortcomings();
    ensure!(shortcomings.is_empty(), "{}", shortcomings.join("; "));

    let read = Specified::from_statement(&item.id, &item.content);
    if read.check_examples().is_err() {
        return Ok(());
    }
    for input in written.generator().sample(COMPARED_INPUTS)? {
        if let Err(error) = read.spec.check_text(&input.text) {
            bail!(
                "it allows the input {:?}, which the statement does not: {error:#}",
                input.text
            );
        }
    }
    // Many unread sentences restrict nothing, so a model that insists on that is believed.
    if !is_second_try
        && !read.spec.unread.is_empty()
        && let Ok(inputs) = read.generator().sample(COMPARED_INPUTS)
    {
        ensure!(
            inputs
                .iter()
                .any(|input| written.spec.check_text(&input.text).is_err()),
            "it rejects none of {} inputs that were made without the unread sentences. If those restrict the input, \
             add rules for them. If they restrict nothing, give the same specification again.",
            inputs.len()
        );
    }
    Ok(())
}
