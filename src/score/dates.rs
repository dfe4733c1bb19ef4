//! Gives a problem one day, where results date it a day or two apart.
//!
//! Sources write a contest's start in different time zones, and one leaderboard file may even use several. A window that
//! began between two such days would hold the problem for some models and not for others, and none of the others could
//! be ranked.

use std::collections::{BTreeSet, HashMap};

use chrono::{NaiveDate, TimeDelta};
use tracing::warn;

use super::ModelResults;
use crate::problem::{ProblemId, Scenario};
use crate::text::{Setting, counted, some_of};

/// Time zones and rounding explain a gap of this size. A greater one means that one of the days is wrong.
const MOST_APART: TimeDelta = TimeDelta::days(2);

/// The days that the results of each scenario give each problem.
type Days = HashMap<(Scenario, ProblemId), BTreeSet<NaiveDate>>;

/// The earliest day wins, so that no problem is taken to come after a cutoff when it may not.
pub fn reconcile(all: &mut [ModelResults]) {
    let days = days_given(all);
    for results in all {
        let scenario = results.category.scenario;
        for item in results.items.iter_mut().chain(&mut results.unscored) {
            let given = &days[&(scenario, item.problem.clone())];
            if let Some(earliest) = given.iter().find(|day| item.day - **day <= MOST_APART) {
                item.day = *earliest;
            }
        }
    }
}

/// Names the problems that still have several days, because those are too far apart to choose between.
pub fn warn_of_conflicts(all: &[ModelResults]) {
    let days = days_given(all);
    let problems: BTreeSet<&ProblemId> = days
        .iter()
        .filter(|(_, given)| given.len() > 1)
        .map(|((_, problem), _)| problem)
        .collect();
    if !problems.is_empty() {
        warn!(
            "the results disagree on the dates of {} ({}), so each is scored by its own; {} takes the dates from a release",
            counted(problems.len(), "problem"),
            some_of(&Vec::from_iter(problems)),
            Setting("release")
        );
    }
}

fn days_given(all: &[ModelResults]) -> Days {
    let mut days = Days::new();
    for results in all {
        for item in results.asked() {
            let key = (results.category.scenario, item.problem.clone());
            days.entry(key).or_default().insert(item.day);
        }
    }
    days
}
