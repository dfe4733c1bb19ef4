//! What a window lacks: failures, contests with no problems, and problems that are listed and not collected.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::catalog::Catalog;
use crate::problem::{Contest, ContestEntry, Difficulty, Platform, ProblemId, Selection};
use crate::store::{Failure, KnownContest};

/// A finished contest for which the store has no list of problems.
#[derive(Serialize)]
pub struct EmptyContest {
    pub platform: Platform,
    pub contest: String,
    pub date: DateTime<Utc>,
}

/// A problem that its contest lists, and of which the store has no statement.
pub struct Uncollected {
    pub platform: Platform,
    pub contest: Contest,
    pub entry: ContestEntry,
    pub difficulty: Difficulty,
}

/// The failures that belong to the selection. One that has no date, such as a whole site's, is in every window.
pub fn failures(catalog: &Catalog, selection: &Selection) -> Result<Vec<Failure>> {
    let mut selected = Vec::new();
    for failure in catalog.store.failures()? {
        if selection.has_platform(failure.platform) && is_selected(catalog, selection, &failure)? {
            selected.push(failure);
        }
    }
    Ok(selected)
}

fn is_selected(catalog: &Catalog, selection: &Selection, failure: &Failure) -> Result<bool> {
    if let Some(id) = failure.subject.strip_prefix("contest ") {
        let contests = catalog.store.contests(failure.platform)?;
        let known = contests.iter().find(|known| known.contest.id == id);
        return Ok(selection.has_contest(id)
            && known.is_none_or(|known| selection.has_date(known.contest.start)));
    }

    // The other subjects end with a problem's id.
    let id = &ProblemId::from(failure.subject.rsplit(' ').next().unwrap_or_default());
    if let Some(dating) = catalog.find(id)?.and_then(|problem| problem.dating) {
        return Ok(selection.has(
            failure.platform,
            &dating.contest,
            dating.date,
            dating.difficulty,
        ));
    }
    let appearances = catalog.store.appearances(id)?;
    let Some((contest, entry)) = appearances.first() else {
        return Ok(true);
    };
    let difficulty = listed_difficulty(catalog, failure.platform, contest, entry);
    Ok(selection.has(failure.platform, &contest.id, contest.start, difficulty))
}

fn listed_difficulty(
    catalog: &Catalog,
    platform: Platform,
    contest: &Contest,
    entry: &ContestEntry,
) -> Difficulty {
    let source = catalog.sources.of(platform);
    source
        .band(entry.rating.as_ref(), contest, &entry.label)
        .difficulty
}

/// With no first day in the selection, the list starts at the earliest contest that was collected.
pub fn empty_contests(catalog: &Catalog, selection: &Selection) -> Result<Vec<EmptyContest>> {
    let mut empty = Vec::new();
    for platform in Platform::all().filter(|platform| selection.has_platform(*platform)) {
        let filter = &catalog.sources.of(platform).contests;
        let contests = catalog.store.contests(platform)?;
        let first_taken = contests.iter().find(|known| known.was_taken);
        let since = selection
            .since
            .or(first_taken.map(|known| known.contest.start.date_naive()))
            .unwrap_or(filter.since);
        for KnownContest { contest, .. } in contests {
            let is_wanted = filter.takes(&contest)
                && contest.start.date_naive() >= since
                && selection.has_date(contest.start)
                && selection.has_contest(&contest.id)
                && contest.is_over(Utc::now());
            if is_wanted && catalog.store.count_entries(platform, &contest.id)? == 0 {
                empty.push(EmptyContest {
                    platform,
                    contest: contest.id,
                    date: contest.start,
                });
            }
        }
    }
    Ok(empty)
}

/// Codeforces lists every problem that it has ever had, so a contest that no collection went through counts only when
/// the selection has a first day, or names it.
pub fn uncollected(catalog: &Catalog, selection: &Selection) -> Result<Vec<Uncollected>> {
    let store = &catalog.store;
    let mut uncollected = Vec::new();
    for platform in Platform::all().filter(|platform| selection.has_platform(*platform)) {
        let filter = &catalog.sources.of(platform).contests;
        for KnownContest { contest, was_taken } in store.contests(platform)? {
            let is_asked_for = (selection.since.is_some() || !selection.contests.is_empty())
                && filter.takes(&contest)
                && contest.is_over(Utc::now());
            if !(was_taken || is_asked_for) || !selection.has_date(contest.start) {
                continue;
            }
            for entry in store.entries(&contest.id)? {
                if store.is_collected(&entry.problem)? || store.imported(&entry.problem)?.is_some()
                {
                    continue;
                }
                let difficulty = listed_difficulty(catalog, platform, &contest, &entry);
                let is_repeated = uncollected
                    .iter()
                    .any(|other: &Uncollected| other.entry.problem == entry.problem);
                if selection.has(platform, &contest.id, contest.start, difficulty) && !is_repeated {
                    uncollected.push(Uncollected {
                        platform,
                        contest: contest.clone(),
                        entry,
                        difficulty,
                    });
                }
            }
        }
    }
    Ok(uncollected)
}
