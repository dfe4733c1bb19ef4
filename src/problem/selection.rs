//! Which problems a command works on.

use anyhow::{Result, ensure};
use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::{Difficulty, ItemInfo, Platform, Problem};
use crate::text::some_of;

/// The sites hold contests every week, so a window with more empty days than this at its end is not what it seems.
const MOST_EMPTY_DAYS: i64 = 31;

/// Which problems a command works on. An empty list or a missing date excludes nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Selection {
    /// The first UTC day.
    pub since: Option<NaiveDate>,
    /// The last UTC day.
    pub until: Option<NaiveDate>,
    pub platforms: Vec<Platform>,
    pub difficulties: Vec<Difficulty>,
    /// In lower case. A problem is of the earliest contest that held it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contests: Vec<String>,
    pub include_examples_only: bool,
    /// Leave out problems whose tests rest on model-written references alone.
    pub exclude_model_tests: bool,
    /// Leave out problems whose generated tests are graded as weak.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exclude_weak_tests: bool,
}

impl Selection {
    /// Unlike the default, this also takes the problems that have no hidden tests.
    pub fn everything() -> Self {
        Self {
            include_examples_only: true,
            ..Self::default()
        }
    }

    pub fn has_date(&self, date: DateTime<Utc>) -> bool {
        self.has_day(date.date_naive())
    }

    pub fn has_day(&self, day: NaiveDate) -> bool {
        self.since.is_none_or(|since| since <= day) && self.until.is_none_or(|until| day <= until)
    }

    pub fn has_platform(&self, platform: Platform) -> bool {
        self.platforms.is_empty() || self.platforms.contains(&platform)
    }

    pub fn has_contest(&self, contest: &str) -> bool {
        let is_named = |named: &String| named.eq_ignore_ascii_case(contest);
        self.contests.is_empty() || self.contests.iter().any(is_named)
    }

    /// A mistyped contest would otherwise select nothing, in silence. `holder` says whose the `known` ones are.
    pub fn check_contests<'a>(
        &self,
        known: impl Iterator<Item = &'a str>,
        holder: &str,
    ) -> Result<()> {
        let mut unknown = self.contests.clone();
        for contest in known {
            unknown.retain(|named| !named.eq_ignore_ascii_case(contest));
        }
        ensure!(
            unknown.is_empty(),
            "there is no contest {} in {holder}",
            some_of(&unknown)
        );
        Ok(())
    }

    pub fn has(
        &self,
        platform: Platform,
        contest: &str,
        date: DateTime<Utc>,
        difficulty: Difficulty,
    ) -> bool {
        self.has_date(date)
            && self.has_contest(contest)
            && self.has_platform(platform)
            && (self.difficulties.is_empty() || self.difficulties.contains(&difficulty))
    }

    /// Whether the problem is selected, if it has hidden tests.
    pub fn covers(&self, problem: &Problem) -> bool {
        self.has_item(&problem.info())
    }

    pub fn has_item(&self, item: &ItemInfo) -> bool {
        self.has(item.platform, &item.contest, item.date, item.difficulty)
            && !(self.exclude_model_tests && item.model_tests)
            && !(self.exclude_weak_tests && item.weak_tests)
    }

    /// What this selection and the other both take. They must have something in common.
    pub fn within(&self, other: &Self) -> Self {
        Self {
            since: self.since.max(other.since),
            until: self.until.into_iter().chain(other.until).min(),
            platforms: in_both(&self.platforms, &other.platforms),
            difficulties: in_both(&self.difficulties, &other.difficulties),
            contests: in_both(&self.contests, &other.contests),
            include_examples_only: self.include_examples_only && other.include_examples_only,
            exclude_model_tests: self.exclude_model_tests || other.exclude_model_tests,
            exclude_weak_tests: self.exclude_weak_tests || other.exclude_weak_tests,
        }
    }

    /// `newest` is the day of the newest problem that there is to select from.
    pub fn warn_if_it_ends_long_after(&self, newest: NaiveDate) {
        if let Some(until) = self.until
            && (until - newest).num_days() > MOST_EMPTY_DAYS
        {
            warn!(
                "the window ends on {until}, but the newest problem is from {newest}, so the score says nothing of the days after that"
            );
        }
    }
}

/// An empty list stands for every value.
fn in_both<T: Clone + PartialEq>(a: &[T], b: &[T]) -> Vec<T> {
    if a.is_empty() {
        return b.to_vec();
    }
    let is_in_b = |value: &&T| b.is_empty() || b.contains(value);
    a.iter().filter(is_in_b).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_the_window_are_whole_days() {
        let day = "2024-03-10".parse().ok();
        let window = Selection {
            since: day,
            until: day,
            ..Selection::default()
        };
        let has = |time: &str| window.has_date(time.parse().unwrap());
        assert!(has("2024-03-10T00:00:00Z") && has("2024-03-10T23:59:59Z"));
        assert!(!has("2024-03-09T23:59:59Z") && !has("2024-03-11T00:00:00Z"));
    }
}
