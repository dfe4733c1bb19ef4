//! The cron job: collect problems and solutions, build tests, derive, and release if anything changed.

pub mod sample;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use chrono::Utc;
use serde::Serialize;
use tracing::warn;

use crate::catalog::Catalog;
use crate::collect::Report;
use crate::config::{Home, Sources};
use crate::derive::{Derived, derive};
use crate::io::files;
use crate::io::progress::Observer;
use crate::judge::Judge;
use crate::problem::{ProblemId, Selection};
use crate::release::{self, Created, Folder};
use crate::solutions::{self, Followed};
use crate::status::{ProblemRow, State, problem_rows};
use crate::store::Store;
use crate::testgen::{self, Assistant, Built, Scope};

#[derive(Serialize)]
pub struct Refreshed {
    pub collected: Report,
    /// The sources of solutions that are followed.
    pub followed: Vec<Followed>,
    pub built: Built,
    pub derived: Derived,
    /// Null if the store has nothing to release.
    pub release: Option<Created>,
    /// What needs a person's attention.
    pub alarms: Vec<String>,
    /// The problems that are new, or whose state has changed.
    pub problems: Vec<ProblemRow>,
}

impl Refreshed {
    pub fn troubles(&self) -> usize {
        self.collected.failures()
            + self
                .followed
                .iter()
                .filter(|source| source.failure.is_some())
                .count()
            + self.built.failures.len()
            + self.derived.failures.len()
            + self.alarms.len()
    }
}

pub fn refresh(
    home: &Home,
    judge: &Judge,
    assistant: Option<Assistant>,
    collect: impl FnOnce(&Sources) -> Result<Report>,
    observer: Observer,
) -> Result<Refreshed> {
    let busy = files::Busy(format!(
        "another refresh is running in {}, so this one leaves",
        home.path().display()
    ));
    let _lock = files::try_lock(&home.path().join("refresh.lock"), busy)?;
    let sources = Sources::load(home)?;
    let before = Before::read(home)?;
    let (collected, store) = (collect(&sources)?, Store::open(home)?);
    let alarms = alarms(&collected, &store, &sources)?;
    alarms.iter().for_each(|alarm| warn!("ALARM: {alarm}"));
    let (catalog, all) = (Catalog::open(home)?, Selection::default());
    let followed = solutions::follow(home, &catalog)?;
    let built = testgen::build(&catalog, judge, &Scope::default(), assistant, observer)?;
    let derived = derive(&catalog, judge, &all, observer)?;
    let release = release::create(home, &all, observer)?;

    let has_new_release = release.as_ref().is_some_and(|release| release.is_new);
    let mut problems = problem_rows(&catalog, &all)?;
    problems.retain(|row| {
        before.rows.get(&row.id) != Some(row)
            || has_new_release
                && row.state != State::NotCollected
                && !before.released.contains(&row.id)
    });
    Ok(Refreshed {
        collected,
        followed,
        built,
        derived,
        release,
        alarms,
        problems,
    })
}

/// The home as a refresh finds it, which tells afterwards what is new.
#[derive(Default)]
struct Before {
    rows: HashMap<ProblemId, ProblemRow>,
    /// The problems that the latest release holds or leaves out. One that was collected since is still new.
    released: HashSet<ProblemId>,
}

impl Before {
    fn read(home: &Home) -> Result<Self> {
        let mut before = Self::default();
        if !home.store().exists() {
            return Ok(before);
        }
        for row in problem_rows(&Catalog::open(home)?, &Selection::default())? {
            before.rows.insert(row.id.clone(), row);
        }
        // There may be no release yet. A damaged one is reported when the next is made.
        if let Ok(ids) = Folder::find(home, "latest").and_then(|latest| latest.known_ids()) {
            before.released = ids;
        }
        Ok(before)
    }
}

fn alarms(report: &Report, store: &Store, sources: &Sources) -> Result<Vec<String>> {
    let mut alarms = Vec::new();
    for (platform, tally) in report.sites.iter().filter(|(_, tally)| tally.requests > 0) {
        if tally.unparsed > 0 && tally.unparsed >= tally.stored {
            alarms.push(format!(
                "{platform}: {} of {} fetched pages did not parse, so the site may have changed",
                tally.unparsed,
                tally.unparsed + tally.stored
            ));
        }
        if let Some(stop) = tally
            .failures
            .iter()
            .find(|failure| failure.subject == "site")
        {
            alarms.push(format!("{platform}: {}", stop.cause));
        }
        let (days, most) = (
            store
                .last_new_page(*platform)?
                .map(|time| (Utc::now() - time).num_days()),
            sources.of(*platform).stale_after_days,
        );
        if let Some(days) = days.filter(|days| most > 0 && *days >= most.into()) {
            alarms.push(format!(
                "{platform} has given no new problem for {days} days (stale_after_days is {most})"
            ));
        }
    }
    Ok(alarms)
}
