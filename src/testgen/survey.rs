//! Finds out which problems have a full specification. No program is run.
//!
//! Each selected problem is counted in the [`Share`] of its platform, and the [`Survey`] says what stops the others.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::problem_spec::ProblemSpec;
use crate::catalog::{Catalog, StoredProblem};
use crate::config::Home;
use crate::io::progress::{Observer, Step};
use crate::problem::{MissingReason, Platform, ProblemId, Selection};

#[derive(Default, Serialize)]
pub struct Survey {
    pub platforms: BTreeMap<Platform, Share>,
    /// For each problem with no full specification, the sentences that were not understood, or another cause.
    pub lacking: BTreeMap<ProblemId, Vec<String>>,
    /// The problems whose inputs come from an erratum or a model, and not from the statement alone.
    pub mended: BTreeSet<ProblemId>,
}

/// How many statements a platform has, and how many of them have a full specification.
#[derive(Default, Serialize)]
pub struct Share {
    pub statements: usize,
    pub full: usize,
    /// The same two counts, for the problems on which programs can be graded.
    pub gradable: usize,
    pub gradable_full: usize,
}

impl Share {
    fn add(&mut self, is_gradable: bool, is_full: bool) {
        self.statements += 1;
        if is_full {
            self.full += 1;
        }
        if is_gradable {
            self.gradable += 1;
        }
        if is_gradable && is_full {
            self.gradable_full += 1;
        }
    }
}

pub fn survey(home: &Home, selection: &Selection, observer: Observer) -> Result<Survey> {
    let catalog = Catalog::open(home)?;
    let mut survey = Survey::default();
    let mut progress = Step::start(observer, "reading", None);
    for problem in catalog.selected(selection) {
        let problem = problem?;
        let causes = ProblemSpec::of(&problem)?.shortcomings();
        let is_full = causes.is_empty();
        let share = survey.platforms.entry(problem.platform).or_default();
        share.add(problem.is_gradable(), is_full);

        if is_full {
            if problem.helpers.spec.is_some() {
                survey.mended.insert(problem.id);
            }
        } else if has_working_helper_programs(&problem) {
            survey.mended.insert(problem.id);
        } else {
            survey.lacking.insert(problem.id, causes);
        }
        progress.advance();
    }
    Ok(survey)
}

/// Only a build shows whether a generator or a validator works, so it is taken to work until a build with it has failed.
fn has_working_helper_programs(problem: &StoredProblem) -> bool {
    let helpers = &problem.helpers;
    if helpers.generator.is_none() && helpers.validator.is_none() {
        return false;
    }
    let gave_no_inputs = matches!(
        problem.missing_reason(),
        Some(MissingReason::Specification { .. })
    );
    let had_these_helpers = problem
        .build
        .as_ref()
        .is_some_and(|build| build.helpers == helpers.digest());
    !(gave_no_inputs && had_these_helpers)
}
