//! A problem's specification, whoever wrote it, and whether tests can be built from it.

use anyhow::{Context, Result};

use crate::problem::{Content, Helpers, ProblemId};
use crate::spec::{self, Generator, Spec};
use crate::text::{regex, stable_hash};

/// How many inputs show that a specification gives any.
const PROOF_INPUTS: usize = 3;

pub struct Specified {
    pub spec: Spec,
    /// The inputs of the problem's examples.
    pub examples: Vec<String>,
    seed: u64,
}

pub fn seed_of(id: &ProblemId) -> u64 {
    stable_hash(&id.to_lowercase())
}

impl Specified {
    /// The specification that an erratum or a model gives, or else the one that is read from the statement.
    pub fn of(id: &ProblemId, content: &Content, helpers: &Helpers) -> Result<Self> {
        match &helpers.spec {
            Some(text) => {
                let spec =
                    spec::parse(text).with_context(|| format!("the specification of {id}"))?;
                Ok(Self::new(id, content, spec))
            }
            None => Ok(Self::from_statement(id, content)),
        }
    }

    pub fn from_statement(id: &ProblemId, content: &Content) -> Self {
        Self::new(id, content, spec::read(content, &example_inputs(content)))
    }

    pub fn new(id: &ProblemId, content: &Content, spec: Spec) -> Self {
        Self {
            spec,
            examples: example_inputs(content),
            seed: seed_of(id),
        }
    }

    pub fn generator(&self) -> Generator<'_> {
        Generator::new(&self.spec, &self.examples, self.seed)
    }

    /// Whether its declarations and rules can be used, although sentences may be unread. The error says why not.
    pub fn check_examples(&self) -> Result<()> {
        anyhow::ensure!(
            !self.spec.variables.is_empty(),
            "the specification declares no input"
        );
        anyhow::ensure!(
            !self.examples.is_empty(),
            "the statement has no examples to check a specification against"
        );
        for (input, number) in self.examples.iter().zip(1..) {
            self.spec
                .check_text(input)
                .with_context(|| format!("the specification does not accept example {number}"))?;
        }
        Ok(())
    }

    /// What stands between it and tests, as far as can be told without generating any.
    pub fn gaps(&self) -> Vec<String> {
        if self.spec.unread.is_empty() {
            return self
                .check_examples()
                .err()
                .map(|error| format!("{error:#}"))
                .into_iter()
                .collect();
        }
        self.spec
            .unread
            .iter()
            .map(|sentence| format!("not understood: {sentence}"))
            .collect()
    }

    /// Why it is not full. A full one leaves nothing unread, accepts every example, and gives new inputs.
    pub fn shortcomings(&self) -> Vec<String> {
        let mut causes = self.gaps();
        if causes.is_empty() {
            causes.extend(
                self.generator()
                    .sample(PROOF_INPUTS)
                    .err()
                    .map(|error| format!("{error:#}")),
            );
        }
        causes
    }
}

/// A row that was imported without its tests still shows their inputs in its statement.
fn example_inputs(content: &Content) -> Vec<String> {
    if !content.examples.is_empty() {
        return content
            .examples
            .iter()
            .map(|example| example.input.clone())
            .collect();
    }
    let statement = content.statement.replace('\r', "");
    match &content.function {
        Some(function) => {
            let examples = crate::statement::examples::read(&statement, Some(function), "");
            examples
                .into_iter()
                .flatten()
                .map(|example| example.input)
                .collect()
        }
        None => regex!(r"(?s)Sample Input [0-9]+:?\n+(.*?)\n+Sample Output")
            .captures_iter(&statement)
            .map(|found| found[1].replace("\n\n", "\n"))
            .collect(),
    }
}
