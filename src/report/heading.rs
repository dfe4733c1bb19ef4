//! What stands at the top of the page: its title, the operator's links, and where the results come from.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::Serialize;

use crate::release::Release;
use crate::score::{ModelResults, Origin};
use crate::text::WebLink;

/// What the operator says about the page.
pub struct About {
    pub title: String,
    /// Where a reader gets the problems and the runs.
    pub data: Option<WebLink>,
    /// What a reader should cite.
    pub citation: Option<WebLink>,
    /// Where a reader submits a model.
    pub submit: Option<WebLink>,
}

/// The values that `page.html` fills its heading with.
#[derive(Serialize)]
pub struct Heading<'a> {
    title: &'a str,
    links: Vec<Link<'a>>,
    /// Those that runs of our own were graded on.
    releases: BTreeSet<NamedRelease<'a>>,
    /// The day of the newest problem in LiveCodeBench's leaderboard files, if there are any.
    published_until: Option<NaiveDate>,
    /// The same for the files of LiveCodeBench's runner.
    runner_until: Option<NaiveDate>,
}

#[derive(Serialize)]
struct Link<'a> {
    label: &'static str,
    address: &'a WebLink,
}

/// A release does not record when it was made, so it is dated by its newest problem.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct NamedRelease<'a> {
    newest: Option<NaiveDate>,
    name: &'a str,
}

impl<'a> Heading<'a> {
    /// `at_hand` has those of the results' releases that could be opened.
    pub fn new(about: &'a About, all: &'a [ModelResults], at_hand: &[&Release]) -> Self {
        let mut links = Vec::new();
        for (label, address) in [
            ("Data", &about.data),
            ("Cite", &about.citation),
            ("Submit a model", &about.submit),
        ] {
            if let Some(address) = address {
                links.push(Link { label, address });
            }
        }
        let newest_from = |origin| newest_day(all, |results| results.origin == origin);
        Self {
            title: &about.title,
            links,
            releases: named_releases(all, at_hand),
            published_until: newest_from(Origin::LivecodebenchLeaderboard),
            runner_until: newest_from(Origin::LivecodebenchRun),
        }
    }
}

/// A release that is not at hand is dated by the newest problem that its runs were asked.
fn named_releases<'a>(all: &'a [ModelResults], at_hand: &[&Release]) -> BTreeSet<NamedRelease<'a>> {
    let mut releases = BTreeSet::new();
    for results in all {
        let Some(name) = &results.release else {
            continue;
        };
        let digest = &results.release_digest;
        let release = at_hand
            .iter()
            .find(|release| Some(&release.digest) == digest.as_ref());
        let newest = match release {
            Some(release) => release.last_day(),
            None => newest_day(all, |other| other.release_digest == *digest),
        };
        releases.insert(NamedRelease { newest, name });
    }
    releases
}

fn newest_day(all: &[ModelResults], is_taken: impl Fn(&ModelResults) -> bool) -> Option<NaiveDate> {
    all.iter()
        .filter(|results| is_taken(results))
        .flat_map(ModelResults::asked)
        .map(|item| item.day)
        .max()
}
