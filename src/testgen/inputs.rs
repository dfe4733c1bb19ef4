//! A problem's candidate inputs: from its statement, or from a generator and a validator that were written for it.

use std::collections::HashSet;

use anyhow::Result;

use super::generate::{self, Class, Input};
use super::spec::{self, Spec};
use super::survey::{full, seed};
use crate::judge::{Program, Worker};
use crate::problem::{Content, Helpers, Language};

/// How often a generator is run for each class, and the size that it is asked for.
const ASKED: [(Class, usize, usize); 5] = [
    (Class::Tiny, 60, 3),
    (Class::Small, 80, 10),
    (Class::Medium, 20, 100),
    (Class::Large, 3, 2000),
    (Class::Largest, 4, 1_000_000_000),
];

pub struct Candidates {
    pub inputs: Vec<Input>,
    /// Large inputs take long to make, so they wait until the small ones have been agreed on.
    spec: Option<Spec>,
    seed: u64,
    validator: Option<Program>,
}

fn program((language, source): &(Language, String)) -> Program {
    Program::new(*language, source).cached()
}

/// The inner error is why there are none.
pub fn candidates(
    worker: &mut Worker,
    id: &str,
    content: &Content,
    helpers: &Helpers,
) -> Result<Result<Candidates, Vec<String>>> {
    let mut found = Candidates {
        inputs: Vec::new(),
        spec: None,
        seed: seed(id),
        validator: helpers.validator.as_ref().map(program),
    };
    for (example, number) in content.examples.iter().zip(1..) {
        if !found.accepts(worker, &example.input)? {
            return Ok(Err(vec![format!("the validator rejects example {number}")]));
        }
    }
    let (mut causes, mut is_full) = (Vec::new(), true);
    match full(id, content) {
        Ok((spec, inputs)) => (found.spec, found.inputs) = (Some(spec), inputs),
        Err(lacking) => (causes, is_full) = (lacking, false),
    }
    // A validator stands in for the sentences that were not understood.
    if !is_full && found.validator.is_some() {
        found.spec = spec::read(content).ok();
        found.inputs = found
            .spec
            .as_ref()
            .and_then(|spec| generate::small(spec, found.seed).ok())
            .unwrap_or_default();
    }
    if let Some(generator) = helpers.generator.as_ref().map(program) {
        let mut seen: HashSet<_> = found
            .inputs
            .iter()
            .map(|input| input.text.clone())
            .collect();
        let mut first_failure = None;
        for ((class, size), seed) in ASKED
            .into_iter()
            .flat_map(|(class, count, size)| std::iter::repeat_n((class, size), count))
            .zip(1..)
        {
            match worker
                .run(
                    &generator,
                    None,
                    format!("{seed} {size}\n").as_bytes(),
                    None,
                )?
                .result
                .map(String::from_utf8)
            {
                Ok(Ok(text)) => {
                    let text = if content.function.is_some() {
                        text.trim().to_owned()
                    } else {
                        text
                    };
                    match found
                        .spec
                        .as_ref()
                        .map_or(Ok(()), |spec| spec.check_text(&text))
                    {
                        Ok(()) => found
                            .inputs
                            .extend(seen.insert(text.clone()).then_some(Input { class, text })),
                        Err(error) => {
                            first_failure = first_failure.or(Some(format!(
                                "an input of the generator is not valid: {error:#}"
                            )))
                        }
                    }
                }
                Ok(Err(_)) => {
                    first_failure = Some("the generator prints bytes that are not UTF-8".to_owned())
                }
                Err((verdict, error)) => {
                    first_failure = Some(format!(
                        "the generator failed on seed {seed}: {verdict}: {error}"
                    ));
                    break;
                }
            }
        }
        first_failure
            .iter()
            .for_each(|failure| crate::progress::warn(format_args!("{id}: {failure}")));
        causes.extend(first_failure);
    }
    let made = std::mem::take(&mut found.inputs);
    causes.extend((!made.is_empty()).then(|| "the validator rejects every input".to_owned()));
    found.inputs = found.valid(worker, made)?;
    found.inputs.sort_by_key(|input| input.class);
    Ok(if found.inputs.is_empty() {
        Err(causes)
    } else {
        Ok(found)
    })
}

impl Candidates {
    fn accepts(&self, worker: &mut Worker, input: &str) -> Result<bool> {
        self.validator.as_ref().map_or(Ok(true), |validator| {
            Ok(worker
                .run(validator, None, input.as_bytes(), None)?
                .result
                .is_ok())
        })
    }

    fn valid(&self, worker: &mut Worker, inputs: Vec<Input>) -> Result<Vec<Input>> {
        inputs
            .into_iter()
            .filter_map(|input| {
                self.accepts(worker, &input.text)
                    .map(|valid| valid.then_some(input))
                    .transpose()
            })
            .collect()
    }

    pub fn large(&self, worker: &mut Worker) -> Result<Vec<Input>> {
        self.valid(
            worker,
            self.spec
                .as_ref()
                .map(|spec| generate::large(spec, self.seed))
                .unwrap_or_default(),
        )
    }
}
