//! Asks the present references about the generated tests that a problem already has.
//!
//! Scores on two releases compare only where the tests are the same, so tests stay for as long as they are upheld.

use anyhow::Result;

use super::added_inputs::CONFIRMING_VOTERS;
use super::inputs::ORDINARY_INPUTS;
use super::panel::{Panel, Vote};
use super::suite::{AgreedTest, Suite};
use crate::judge::Worker;
use crate::problem::{Evidence, MissingReason};
use crate::spec::{Class, Input};

pub enum Confirmation {
    /// The tests stand, except any on which the references now split, and any from hardening that too few of them answer.
    Upheld(Suite),
    /// The references disagree on too many inputs, with no clear majority.
    Split(MissingReason),
    /// For some test, no reference gives the expected output any more, or a majority gives another.
    Overturned,
}

/// Has the panel vote on the problem's `tests_to_confirm`, of which `evidence` is the record.
pub fn confirm(
    worker: &mut Worker,
    panel: &mut Panel,
    evidence: &Evidence,
) -> Result<Confirmation> {
    let problem = panel.problem;
    let mut suite = Suite::default();
    for test in &problem.tests_to_confirm {
        let found_in = evidence.model_behind(test);
        let voters = if problem.is_withdrawn(test) {
            None
        } else {
            match suite.vote(worker, panel, &Input::of_text(test.input.clone()))? {
                Vote::Agreed { answer, voters } | Vote::TooFewAnswers { answer, voters } => {
                    if !problem.accepts(worker, &test.input, &test.output, &answer)? {
                        return Ok(Confirmation::Overturned);
                    }
                    if found_in.is_some() && voters < CONFIRMING_VOTERS {
                        continue;
                    }
                    Some(voters)
                }
                Vote::Unanswered => return Ok(Confirmation::Overturned),
                Vote::Split(_) => continue,
            }
        };
        suite.tests.push(AgreedTest {
            case: test.clone(),
            purpose: evidence.purpose_of(test),
            found_in: found_in.map(str::to_owned),
            voters,
            kills: 0,
        });
    }
    if suite.splits.is_empty() {
        return Ok(Confirmation::Upheld(suite));
    }

    // Without a specification that can be trusted alone, the small tests stand in for ordinary inputs.
    let specification = problem.specification.assuming(&evidence.inferred_rules)?;
    let ordinary = if specification.gaps().is_empty() && problem.helpers.validator.is_none() {
        specification.generator().quick_sample(ORDINARY_INPUTS)
    } else {
        let tests = problem.tests_to_confirm.iter();
        tests
            .map(|test| Input::of_text(test.input.clone()))
            .filter(|input| input.class < Class::Large)
            .collect()
    };
    Ok(match suite.fatal_split(worker, panel, &ordinary)? {
        Some(missing_reason) => Confirmation::Split(missing_reason),
        None => Confirmation::Upheld(suite),
    })
}
