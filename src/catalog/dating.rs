//! Gives a problem the date of the earliest contest that held it, with its link and its difficulty.

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::config::Source;
use crate::problem::{Content, Difficulty, Platform, ProblemId};
use crate::store::{Imported, Store};

#[derive(Clone)]
pub struct Dating {
    pub contest: String,
    /// The contest's start.
    pub date: DateTime<Utc>,
    pub is_contest_over: bool,
    pub link: String,
    pub difficulty: Difficulty,
    /// The difficulty is a guess, until the site rates the problem.
    pub provisional: bool,
}

/// `None` if neither a listing nor an imported row dates the problem. A rating that only a listing has is copied to
/// `content`.
pub fn find(
    store: &Store,
    source: &Source,
    id: &ProblemId,
    platform: Platform,
    content: &mut Content,
    imported: Option<&Imported>,
) -> Result<Option<Dating>> {
    let mut appearances = store.appearances(id)?;
    // Practice sets borrow old problems, and would make them look fresh. Regular rounds share only new ones.
    appearances
        .retain(|(contest, entry)| entry.borrowed_from.is_none() || source.contests.takes(contest));
    if content.rating.is_none() {
        content.rating = appearances
            .iter()
            .find_map(|(_, entry)| entry.rating.clone());
    }
    let Some((contest, entry)) = appearances.first() else {
        return Ok(imported.map(of_imported_row));
    };

    let mut band = source.band(content.rating.as_ref(), contest, &entry.label);
    // An imported row's difficulty is better than a guess from the problem's position.
    if band.provisional
        && let Some(row) = imported
    {
        band.difficulty = row.difficulty;
        band.provisional = row.provisional;
    }
    Ok(Some(Dating {
        contest: contest.id.clone(),
        date: contest.start,
        is_contest_over: contest.is_over(Utc::now()),
        link: format!("{}{}", platform.site(), entry.path),
        difficulty: band.difficulty,
        provisional: band.provisional,
    }))
}

fn of_imported_row(row: &Imported) -> Dating {
    Dating {
        contest: row.contest.clone(),
        date: row.date,
        is_contest_over: true,
        link: row.link.clone(),
        difficulty: row.difficulty,
        provisional: row.provisional,
    }
}
