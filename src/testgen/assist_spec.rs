//! Asks a model for a problem's specification, and shows it the error if its first try cannot be used.
//!
//! Each [`Request`] goes out with the manual of the language and what could be read from the statement. A reply is
//! checked against the examples and against that partial reading before it is stored.

use anyhow::{Result, bail, ensure};
use serde_json::json;
use tracing::warn;

use super::assist::Assistant;
use super::problem_spec::ProblemSpec;
use crate::catalog::StoredProblem;
use crate::llm::{Conversation, Prompt, Style, extract};
use crate::problem::HelperRole;
use crate::spec;
use crate::store::Store;
use crate::text::regex;

const MANUAL: &str = include_str!("../../docs/specifications.md");
/// The part of the manual that describes the language lies between these two headings.
const LANGUAGE_HEADING: &str = "## The language";
const HEADING_AFTER_LANGUAGE: &str = "## How statements are read";
/// How many inputs are made to compare a model's specification with what was read.
const COMPARED_INPUTS: usize = 60;

/// One request for a problem's specification.
struct Request<'a> {
    problem: &'a StoredProblem,
    /// Set on the second try, which is the last.
    first_try: Option<FailedTry>,
}

/// A specification that could not be used.
struct FailedTry {
    text: String,
    error: String,
}

impl Assistant<'_> {
    /// For each problem, stores a usable specification, or else only that the model was asked.
    pub(super) fn ask_for_specs(
        &self,
        store: &Store,
        problems: &[StoredProblem],
        failures: &mut Vec<String>,
    ) -> Result<()> {
        let mut requests = Vec::new();
        for problem in problems {
            requests.push(Request {
                problem,
                first_try: None,
            });
        }
        while !requests.is_empty() {
            requests = self.send_spec_requests(store, &requests, failures)?;
        }
        Ok(())
    }

    /// Returns the requests for a second try.
    fn send_spec_requests<'a>(
        &self,
        store: &Store,
        requests: &[Request<'a>],
        failures: &mut Vec<String>,
    ) -> Result<Vec<Request<'a>>> {
        let mut prompts = Vec::new();
        for (index, request) in requests.iter().enumerate() {
            prompts.push((index, request.prompt()?));
        }
        let mut retries = Vec::new();
        self.client.ask_all(prompts.into_iter(), |index, reply| {
            let problem = requests[index].problem;
            let is_second_try = requests[index].first_try.is_some();
            let id = &problem.id;
            let text = match reply {
                Ok(reply) => last_block(&extract::without_reasoning(&reply.text)),
                Err(cause) => {
                    warn!("{id}: no spec: {cause}");
                    failures.push(format!("{id}: no spec: {cause}"));
                    return Ok(());
                }
            };
            match check(problem, &text, is_second_try) {
                Ok(()) => store.put_assist(id, HelperRole::Spec, self.model, Some(&text))?,
                Err(error) if is_second_try => {
                    warn!("{id}: the model's specification cannot be used: {error:#}");
                    store.put_assist(id, HelperRole::Spec, self.model, None)?;
                }
                Err(error) => {
                    let error = format!("{error:#}");
                    let first_try = Some(FailedTry { text, error });
                    retries.push(Request { problem, first_try });
                }
            }
            Ok(())
        })?;
        Ok(retries)
    }
}

impl Request<'_> {
    fn prompt(&self) -> Result<Conversation> {
        let content = &self.problem.content;
        let first_try = self.first_try.as_ref();
        let values = json!({
            "statement": content.statement,
            "example": content.examples.first(),
            "partial": ProblemSpec::from_statement(self.problem).spec.to_string(),
            "attempt": first_try.map(|failed| &failed.text),
            "error": first_try.map(|failed| &failed.error),
            "manual": language_manual().trim(),
        });
        Prompt::built_in(include_str!("assist_spec.jinja"), Style::DEFAULT).render(values)
    }
}

/// The part of the manual that describes the language, or all of it if that part is not found.
fn language_manual() -> &'static str {
    let before_end = MANUAL
        .split(HEADING_AFTER_LANGUAGE)
        .next()
        .unwrap_or(MANUAL);
    before_end.split(LANGUAGE_HEADING).nth(1).unwrap_or(MANUAL)
}

/// The last fenced block of a reply, or all of it if it has none.
fn last_block(reply: &str) -> String {
    // An opening fence with any label, the block's lines, and a closing fence. Either fence may be indented.
    let fenced_block = regex!(r"(?ms)^[ \t]*```[^\n]*\n(.*?)^[ \t]*```");
    match fenced_block.captures_iter(reply).last() {
        Some(block) => format!("{}\n", block[1].trim()),
        None => format!("{}\n", reply.trim()),
    }
}

/// A model's specification must be full, and must keep to the rules that were read from the statement.
fn check(problem: &StoredProblem, text: &str, is_second_try: bool) -> Result<()> {
    let written = ProblemSpec::new(problem, spec::parse(text)?);
    let shortcomings = written.shortcomings();
    ensure!(shortcomings.is_empty(), "{}", shortcomings.join("; "));

    let read = ProblemSpec::from_statement(problem);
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
        let rejects_some = inputs
            .iter()
            .any(|input| written.spec.check_text(&input.text).is_err());
        ensure!(
            rejects_some,
            "it rejects none of {} inputs that were made without the unread sentences. If those restrict the input, \
             add rules for them. If they restrict nothing, give the same specification again.",
            inputs.len()
        );
    }
    Ok(())
}
