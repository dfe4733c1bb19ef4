//! Lets a person try out one problem's specification: read it, sample inputs from it, and check an input against it.
//!
//! Each function takes a [`SpecSource`], which names the problem and perhaps a draft. Nothing is stored or run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tracing::warn;

use super::problem_spec::ProblemSpec;
use crate::catalog::{Catalog, read_spec};
use crate::config::Home;
use crate::io::input;
use crate::problem::ProblemId;

/// Which specification is looked at.
pub struct SpecSource {
    pub id: ProblemId,
    /// A file whose specification takes the place of the problem's own.
    pub file: Option<PathBuf>,
}

impl SpecSource {
    fn load(&self, home: &Home) -> Result<ProblemSpec> {
        let problem = Catalog::open(home)?.require(&self.id)?;
        match &self.file {
            Some(file) => Ok(ProblemSpec::new(&problem, read_spec(file)?)),
            None => ProblemSpec::of(&problem),
        }
    }
}

/// A specification as a person reads it.
pub struct Description {
    pub text: String,
    /// The sentences of the statement that were not understood.
    pub unread: Vec<String>,
    /// Why the specification is not full. It is empty for a full one.
    pub shortcomings: Vec<String>,
}

pub fn describe(home: &Home, source: &SpecSource) -> Result<Description> {
    let specification = source.load(home)?;
    Ok(Description {
        shortcomings: specification.shortcomings(),
        text: specification.spec.to_string(),
        unread: specification.spec.unread,
    })
}

/// Which inputs [`sample`] makes.
pub struct SampleRequest {
    pub count: usize,
    pub seed: u64,
    /// The largest inputs are made in place of small ones.
    pub is_large: bool,
}

/// Different inputs that the specification allows. There may be fewer than were asked for.
pub fn sample(home: &Home, source: &SpecSource, request: &SampleRequest) -> Result<Vec<String>> {
    let specification = source.load(home)?;
    sample_from(&specification, request).with_context(|| format!("{} gives no inputs", source.id))
}

fn sample_from(specification: &ProblemSpec, request: &SampleRequest) -> Result<Vec<String>> {
    // An input from a partial reading may be invalid, and nothing in it would show that.
    let gaps = specification.gaps();
    if !gaps.is_empty() {
        bail!("{}", gaps.join("; "));
    }
    let mut generator = specification.generator_with_seed(request.seed);
    let inputs = if request.is_large {
        generator.largest(request.count)?
    } else {
        generator.sample(request.count)?
    };
    if inputs.len() < request.count {
        warn!("only {} different inputs were found", inputs.len());
    }
    Ok(inputs.into_iter().map(|input| input.text).collect())
}

/// Fails unless the file is known to be a valid input. The path `-` stands for standard input.
pub fn check(home: &Home, source: &SpecSource, file: &Path) -> Result<()> {
    let id = &source.id;
    let specification = source.load(home)?;
    let text = input::read_text_or_standard_input(file, input::TEXT_LIMIT)?;
    specification
        .check_examples()
        .with_context(|| format!("{id} has no usable specification, so no input can be checked"))?;
    specification
        .spec
        .check_text(&text)
        .with_context(|| format!("{} is not a valid input of {id}", file.display()))?;
    if let Some(sentence) = specification.spec.unread.first() {
        bail!(
            "{} breaks no rule, but cannot be called valid while a sentence is unread: {sentence}",
            file.display()
        );
    }
    Ok(())
}
