//! Contests, and the problems that their listings name.

use chrono::{DateTime, Utc};

use super::{ProblemId, Rating};

#[derive(Clone, Debug, PartialEq)]
pub struct Contest {
    pub id: String,
    pub name: String,
    pub start: DateTime<Utc>,
    /// Unknown while the site says that the contest is not over.
    pub end: Option<DateTime<Utc>>,
}

impl Contest {
    pub fn is_over(&self, now: DateTime<Utc>) -> bool {
        self.end.is_some_and(|end| end <= now)
    }
}

/// One problem's place in one contest.
#[derive(Clone, Debug, PartialEq)]
pub struct ContestEntry {
    pub contest: String,
    pub problem: ProblemId,
    /// Its position as the site shows it, such as `C2`.
    pub label: String,
    /// Its address on the site, from the first slash.
    pub path: String,
    /// Set where the listing, and not the page, has the rating.
    pub rating: Option<Rating>,
    /// The contest that the problem's id points to, when that is another one.
    pub borrowed_from: Option<String>,
}
