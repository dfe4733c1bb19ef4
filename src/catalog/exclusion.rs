//! Decides whether a release may hold a problem, and gives the reason if it may not.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::StoredProblem;
use crate::config::Erratum;
use crate::problem::{Exclusion, MissingReason, Platform, ProblemId};

/// A problem that a release does not hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub id: ProblemId,
    pub platform: Platform,
    /// A flag, or `withdrawn`, `quarantined`, `undated`, `unfinished` or `duplicate`.
    #[schemars(with = "String")]
    pub reason: Exclusion,
    pub detail: String,
}

/// Where several reasons apply, the first of them is given. `original` is set if the problem is a copy of another.
pub fn find(
    problem: &StoredProblem,
    erratum: Option<&Erratum>,
    original: Option<&ProblemId>,
) -> Option<LeftOut> {
    let left_out = |reason, detail| {
        Some(LeftOut {
            id: problem.id.clone(),
            platform: problem.platform,
            reason,
            detail,
        })
    };
    if let Some(erratum) = erratum
        && erratum.withdraw
    {
        return left_out(Exclusion::Withdrawn, erratum.reason.clone());
    }
    if let Some(original) = original {
        return left_out(
            Exclusion::Duplicate,
            format!("it is the same problem as {original}"),
        );
    }
    if let Some(flag) = problem.content.flags.first() {
        return left_out(Exclusion::Flagged(*flag), flag.explanation().to_owned());
    }
    if let Some(reason) = problem.missing_reason()
        && is_in_doubt(problem, reason)
    {
        return left_out(Exclusion::Quarantined, reason.to_string());
    }
    match &problem.dating {
        None => left_out(
            Exclusion::Undated,
            "no listing of the contest that first held it has been collected".to_owned(),
        ),
        Some(dating) if !dating.is_contest_over => left_out(
            Exclusion::Unfinished,
            format!("contest {} is not over", dating.contest),
        ),
        Some(_) => None,
    }
}

/// Official or imported tests make up for references that disagree, but not for a checker that refuses right answers.
fn is_in_doubt(problem: &StoredProblem, reason: &MissingReason) -> bool {
    match reason {
        MissingReason::SeveralAnswers { .. } => !problem.is_checker_settled,
        MissingReason::Agreement { .. } => problem.examples_only(),
        MissingReason::Solution { .. } | MissingReason::Specification { .. } => false,
    }
}
