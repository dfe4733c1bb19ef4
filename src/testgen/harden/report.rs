//! What hardening has found, and what that does to each score.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use tracing::warn;

use super::Request;
use crate::judge::{Outcome, Verdict};
use crate::problem::ProblemId;

/// One run, or one file of answers.
pub struct Entrant {
    pub model: String,
    /// Its path.
    pub source: String,
    /// The positions of its programs in the request.
    pub attempts: Range<usize>,
}

#[derive(Default, Serialize)]
pub struct Hardened {
    /// The programs that had passed, and are for selected problems of the store.
    pub programs: usize,
    /// Those of them that the store's tests caught before any search.
    pub caught: usize,
    /// Those that were searched against, and how many of them the new tests break.
    pub searched: usize,
    pub broken: usize,
    /// The programs that were not searched against, by what their problems lack.
    pub unsearched: BTreeMap<&'static str, usize>,
    /// How many new tests there are, and for how many problems.
    pub tests: usize,
    pub problems: usize,
    pub scores: Vec<MovedScore>,
    /// One for each program that is caught or broken.
    pub findings: Vec<Finding>,
    /// One message for each problem or program that ended in an error.
    pub failures: Vec<String>,
}

/// An entrant's pass@1 over all its problems, from 0 to 100.
#[derive(Serialize)]
pub struct MovedScore {
    pub model: String,
    pub source: String,
    pub problems: usize,
    /// By its own verdicts, or by the store's earlier tests where it has none.
    pub before: f64,
    pub after: f64,
}

#[derive(Serialize)]
pub struct Finding {
    pub source: String,
    pub id: ProblemId,
    pub sample: usize,
    /// It fails a test that this search has found.
    pub is_new: bool,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Hardened {
    /// The outcomes are by the position of the attempt.
    pub(super) fn add_outcomes(
        &mut self,
        request: &Request,
        mut on_present_tests: BTreeMap<usize, Outcome>,
        mut on_new_tests: BTreeMap<usize, Outcome>,
    ) {
        for entrant in &request.entrants {
            // For each problem, whether each program passed before and passes now.
            let mut verdicts: BTreeMap<&ProblemId, Vec<[bool; 2]>> = BTreeMap::new();
            for position in entrant.attempts.clone() {
                let attempt = &request.attempts[position];
                let is_new = on_new_tests.contains_key(&position);
                let outcome = on_new_tests
                    .remove(&position)
                    .or(on_present_tests.remove(&position));
                let passes = match outcome.as_ref().map(|outcome| outcome.verdict) {
                    Some(Verdict::Fault) => {
                        let (id, sample) = (&attempt.id, attempt.sample);
                        let cause = outcome
                            .as_ref()
                            .and_then(|outcome| outcome.error.as_deref());
                        let failure = format!(
                            "{}: {id} #{sample} could not be judged: {}",
                            entrant.source,
                            cause.unwrap_or_default()
                        );
                        warn!("{failure}");
                        self.failures.push(failure);
                        attempt.passed
                    }
                    Some(verdict) => Some(verdict == Verdict::Accepted),
                    None => attempt.passed,
                };
                let Some(passes) = passes else { continue };
                let passed = attempt.passed.unwrap_or(passes || is_new);
                verdicts
                    .entry(&attempt.id)
                    .or_default()
                    .push([passed, passes]);

                let Some(outcome) = outcome.filter(|_| passed) else {
                    continue;
                };
                self.programs += 1;
                if !passes {
                    self.broken += usize::from(is_new);
                    self.caught += usize::from(!is_new);
                    self.findings.push(Finding {
                        source: entrant.source.clone(),
                        id: attempt.id.clone(),
                        sample: attempt.sample,
                        is_new,
                        outcome,
                    });
                }
            }
            let [before, after] = [0, 1].map(|when| {
                let share = |of_problem: &Vec<[bool; 2]>| {
                    let passing = of_problem.iter().filter(|verdict| verdict[when]);
                    passing.count() as f64 / of_problem.len() as f64
                };
                100.0 * verdicts.values().map(share).sum::<f64>() / verdicts.len().max(1) as f64
            });
            self.scores.push(MovedScore {
                model: entrant.model.clone(),
                source: entrant.source.clone(),
                problems: verdicts.len(),
                before,
                after,
            });
        }
    }
}
