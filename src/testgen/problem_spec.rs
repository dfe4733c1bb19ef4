//! A problem's specification, whoever wrote it, and whether tests can be built from it.
//!
//! A [`ProblemSpec`] joins a [`Spec`] to the problem's examples, which it must accept, and to the problem's seed. It is
//! *usable* if it accepts the examples, and *full* if it also leaves no sentence unread and gives new inputs.

use anyhow::{Context, Result, ensure};

use crate::catalog::StoredProblem;
use crate::problem::{Content, ProblemId};
use crate::spec::{self, Generator, Spec};
use crate::statement;
use crate::text::{regex, stable_hash};

/// How many inputs are asked for to show that a specification gives any.
const PROOF_INPUTS: usize = 3;

#[derive(Clone)]
pub struct ProblemSpec {
    pub spec: Spec,
    /// The inputs of the problem's examples.
    examples: Vec<String>,
    seed: u64,
}

/// The seed of all random choices for a problem, so that every host generates the same tests.
pub fn seed_of(id: &ProblemId) -> u64 {
    stable_hash(&id.to_lowercase())
}

impl ProblemSpec {
    /// The specification that an erratum or a model gives, or else the one that is read from the statement.
    pub fn of(problem: &StoredProblem) -> Result<Self> {
        let Some(text) = &problem.helpers.spec else {
            return Ok(Self::from_statement(problem));
        };
        let spec =
            spec::parse(text).with_context(|| format!("the specification of {}", problem.id))?;
        Ok(Self::new(problem, spec))
    }

    pub fn from_statement(problem: &StoredProblem) -> Self {
        let content = &problem.content;
        Self::new(problem, spec::read(content, &example_inputs(content)))
    }

    pub fn new(problem: &StoredProblem, spec: Spec) -> Self {
        Self {
            spec,
            examples: example_inputs(&problem.content),
            seed: seed_of(&problem.id),
        }
    }

    /// The same with further rules, which generated inputs keep to and other inputs need not.
    pub fn assuming(&self, rules: &[String]) -> Result<Self> {
        if rules.is_empty() {
            return Ok(self.clone());
        }
        let assumed: String = rules
            .iter()
            .map(|rule| format!("\nassume {rule}"))
            .collect();
        Ok(Self {
            spec: spec::parse(&format!("{}{assumed}", self.spec))?,
            examples: self.examples.clone(),
            seed: self.seed,
        })
    }

    /// A generator with the problem's own seed.
    pub fn generator(&self) -> Generator<'_> {
        self.generator_with_seed(self.seed)
    }

    pub fn generator_with_seed(&self, seed: u64) -> Generator<'_> {
        Generator::new(&self.spec, &self.examples, seed)
    }

    /// Whether its declarations and rules can be used, although sentences may be unread. The error says why not.
    pub fn check_examples(&self) -> Result<()> {
        ensure!(
            !self.spec.variables.is_empty(),
            "the specification declares no input"
        );
        ensure!(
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

    /// Why it is not full, as far as can be told without generating inputs.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        for sentence in &self.spec.unread {
            gaps.push(format!("not understood: {sentence}"));
        }
        if gaps.is_empty()
            && let Err(error) = self.check_examples()
        {
            gaps.push(format!("{error:#}"));
        }
        gaps
    }

    /// Why it is not full. The list is empty if it is.
    pub fn shortcomings(&self) -> Vec<String> {
        let mut causes = self.gaps();
        if causes.is_empty()
            && let Err(error) = self.generator().sample(PROOF_INPUTS)
        {
            causes.push(format!("{error:#}"));
        }
        causes
    }
}

fn example_inputs(content: &Content) -> Vec<String> {
    if !content.examples.is_empty() {
        return content
            .examples
            .iter()
            .map(|example| example.input.clone())
            .collect();
    }
    // A row that was imported without its tests still shows their inputs in its statement.
    let text = content.statement.replace('\r', "");
    if let Some(function) = &content.function {
        let examples = statement::examples::read(&text, Some(function), "");
        return examples
            .into_iter()
            .flatten()
            .map(|example| example.input)
            .collect();
    }
    regex!(r"(?s)Sample Input [0-9]+:?\n+(.*?)\n+Sample Output")
        .captures_iter(&text)
        .map(|found| found[1].replace("\n\n", "\n"))
        .collect()
}
