//! What a build of many problems reports. Each problem gives an [`Outcome`], and they add up to a [`BuildSummary`].

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::build_output::BuildOutput;
use super::phases::{Phase, PhaseTimes};
use crate::language::MissingTool;
use crate::problem::{MissingReason, ProblemId};

/// What one run did to the problems in its scope.
#[derive(Default, Serialize)]
pub struct BuildSummary {
    /// How many problems got tests in this run.
    pub problems: usize,
    /// How many tests those problems got.
    pub tests: usize,
    /// Problems whose last build still stands.
    pub unchanged: usize,
    /// Problems whose solutions or known tests changed, and whose generated tests were upheld and kept.
    pub confirmed: usize,
    /// Problems of this run that got no tests, by what they lack.
    pub lacking: BTreeMap<&'static str, usize>,
    /// The median time of the problems that got tests.
    pub median_seconds: Option<f64>,
    /// The workers' time in each phase, over all problems.
    pub phase_seconds: BTreeMap<Phase, f64>,
    /// For each header that the host lacks, how many solutions failed because of it.
    pub missing_headers: BTreeMap<String, usize>,
    /// One message for each build or request to a model that ended in an error.
    pub failures: Vec<String>,
}

impl BuildSummary {
    /// `skipped` names the problems whose last build stood at first. Some may have been built since, with a model's help.
    pub(super) fn of(
        outcomes: BTreeMap<ProblemId, Outcome>,
        skipped: &[ProblemId],
        failures: Vec<String>,
    ) -> Self {
        let unchanged = skipped.iter().filter(|id| !outcomes.contains_key(*id));
        let mut summary = Self {
            unchanged: unchanged.count(),
            failures,
            ..Self::default()
        };
        let mut seconds = Vec::new();
        for outcome in outcomes.into_values() {
            if let Some(missing_reason) = outcome.missing_reason {
                *summary.lacking.entry(missing_reason).or_default() += 1;
            }
            for header in outcome.missing_headers {
                *summary.missing_headers.entry(header).or_default() += 1;
            }
            for (phase, time) in &outcome.times {
                *summary.phase_seconds.entry(*phase).or_default() += time.as_secs_f64();
            }
            if outcome.is_confirmed {
                summary.confirmed += 1;
            } else if outcome.tests > 0 {
                summary.problems += 1;
                summary.tests += outcome.tests;
                seconds.push(outcome.times.values().sum::<Duration>().as_secs_f64());
            }
        }
        seconds.sort_by(f64::total_cmp);
        summary.median_seconds = seconds.get(seconds.len() / 2).copied();
        summary
    }
}

/// What one problem's build adds to the summary.
pub struct Outcome {
    tests: usize,
    is_confirmed: bool,
    missing_reason: Option<&'static str>,
    missing_headers: Vec<String>,
    times: PhaseTimes,
}

impl Outcome {
    pub fn of(output: &BuildOutput, times: PhaseTimes) -> Self {
        let build = &output.build;
        let mut missing_headers = Vec::new();
        for rejection in &build.rejected {
            if let Some(MissingTool::Header(header)) = &rejection.missing {
                missing_headers.push(header.clone());
            }
        }
        Self {
            tests: output.tests.len(),
            is_confirmed: output.is_confirmed,
            missing_reason: build.missing_reason.as_ref().map(MissingReason::kind),
            missing_headers,
            times,
        }
    }
}
