//! The job that cron runs: collect problems, read the followed sources of solutions, build tests, derive items, and make
//! a release if anything changed.
//!
//! Each step stores its work as it goes, so a refresh that is cut short loses little. A problem or a site that fails is
//! named in the [`Refreshed`] report and stops nothing else.

mod alarms;
mod changes;
pub mod sample;

use anyhow::Result;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::collect;
use crate::config::{Home, Sources};
use crate::derive::{DeriveSummary, derive};
use crate::io::files::{self, Busy};
use crate::io::progress::Observer;
use crate::judge::{self, Judge};
use crate::language::Language;
use crate::problem::Selection;
use crate::release::{self, Created};
use crate::solutions::{self, Followed};
use crate::status::ProblemRow;
use crate::testgen::{self, Assistant, BuildSummary, Scope};
use changes::Before;

pub struct Request<'a> {
    pub input: Input,
    pub judging: judge::Settings,
    /// A model that is asked for what a problem lacks.
    pub assistant: Option<Assistant<'a>>,
}

#[derive(Clone)]
pub enum Input {
    /// The made-up problems that are built into the program.
    Sample,
    Collect(collect::Request),
}

#[derive(Serialize)]
pub struct Refreshed {
    pub collected: collect::Report,
    /// The sources of solutions that are followed.
    pub followed: Vec<Followed>,
    pub built: BuildSummary,
    pub derived: DeriveSummary,
    /// Null if the store has nothing to release.
    pub release: Option<Created>,
    /// What needs a person's attention.
    pub alarms: Vec<String>,
    /// The problems that are new, or whose state has changed.
    pub problems: Vec<ProblemRow>,
}

impl Refreshed {
    /// One message for each failure of any step, and for each alarm.
    pub fn troubles(&self) -> Vec<String> {
        let mut troubles = self.collected.unreadable.clone();
        for site in self.collected.sites.values() {
            troubles.extend(site.failures.iter().map(ToString::to_string));
        }
        for source in &self.followed {
            if let Some(cause) = &source.failure {
                troubles.push(format!("{}: {cause}", source.address));
            }
        }
        troubles.extend_from_slice(&self.built.failures);
        troubles.extend_from_slice(&self.derived.failures);
        troubles.extend_from_slice(&self.alarms);
        troubles
    }
}

/// Fails at once with [`Busy`] if another refresh is running in the home.
pub fn refresh(home: &Home, request: Request, observer: Observer) -> Result<Refreshed> {
    let judge = Judge::ready_for(request.judging, Language::DEFAULT)?;
    let busy = Busy(format!(
        "another refresh is running in {}, so this one leaves",
        home.path().display()
    ));
    let _lock = files::try_lock(&home.path().join("refresh.lock"), busy)?;
    // A mistake in the settings should stop the work before anything is written.
    Sources::load(home)?;
    let before = Before::read(home)?;

    let collected = match &request.input {
        Input::Sample => sample::collect(home)?,
        Input::Collect(collecting) => collect::collect(home, collecting, observer)?,
    };
    let catalog = Catalog::open(home)?;
    let alarms = alarms::raise(&collected, &catalog)?;
    let followed = solutions::follow(home, &catalog)?;
    let everything = Selection::default();
    let built = testgen::build(
        &catalog,
        &judge,
        &Scope::default(),
        request.assistant,
        observer,
    )?;
    let derived = derive(&catalog, &judge, &everything, observer)?;
    let release = release::create(home, &everything, observer)?;

    let has_new_release = release.as_ref().is_some_and(|release| release.is_new);
    let problems = before.changed_problems(&catalog, has_new_release)?;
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
