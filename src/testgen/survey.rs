//! Which problems have a full specification. No program is run.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::specified::Specified;
use crate::catalog::Catalog;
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

#[derive(Default, Serialize)]
pub struct Share {
    pub statements: usize,
    pub full: usize,
    /// The same two counts, for the problems on which programs can be graded.
    pub gradable: usize,
    pub gradable_full: usize,
}

pub fn survey(catalog: &Catalog, selection: &Selection, observer: Observer) -> Result<Survey> {
    let mut survey = Survey::default();
    let mut progress = Step::start(observer, "reading", None);
    for item in catalog.selected(selection) {
        let item = item?;
        let causes = Specified::of(&item.id, &item.content, &item.helpers)?.shortcomings();
        let share = survey.platforms.entry(item.platform).or_default();
        share.statements += 1;
        share.full += usize::from(causes.is_empty());
        share.gradable += usize::from(item.is_gradable());
        share.gradable_full += usize::from(item.is_gradable() && causes.is_empty());

        // Whether a generator or a validator does its job shows only in a build.
        let has_programs = item.helpers.generator.is_some() || item.helpers.validator.is_some();
        let missing_reason = item
            .build
            .as_ref()
            .and_then(|build| build.missing_reason.as_ref());
        let has_failed = matches!(missing_reason, Some(MissingReason::Specification { .. }))
            && item
                .build
                .as_ref()
                .is_some_and(|build| build.helpers == item.helpers.digest());
        if causes.is_empty() {
            survey
                .mended
                .extend(item.helpers.spec.is_some().then_some(item.id));
        } else if has_programs && !has_failed {
            survey.mended.insert(item.id);
        } else {
            survey.lacking.insert(item.id, causes);
        }
        progress.advance();
    }
    Ok(survey)
}
