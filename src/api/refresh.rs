//! Keeping a home up to date from Rust, as the `refresh` command does.

use std::path::Path;

use super::{Error, Window, on_own_thread};
use crate::collect::{self, ContestFilter, FetchOptions};
use crate::config::Home;
use crate::io::progress::Progress;
use crate::judge;
use crate::refresh::{self, Input};

/// Collects problems into a home, gives them hidden tests, and makes a release if anything changed.
///
/// The home's own files decide the rest, as they do for the command line: which sites are used and how fast, the errata,
/// and the followed sources of solutions.
#[derive(Clone)]
pub struct Refresh {
    home: Home,
    input: Input,
}

/// What a [`Refresh`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refreshed {
    /// The name of the home's latest release, such as `v3`. `None` if the home has nothing to release.
    pub release: Option<String>,
    /// This refresh made that release.
    pub is_new: bool,
    /// How many problems the release holds.
    pub problems: usize,
    /// How many of them have hidden tests.
    pub tested: usize,
    /// One message for each page, site or problem that failed, and for each alarm. The rest of the work was still done.
    pub troubles: Vec<String>,
}

impl Refresh {
    /// Fetches the contests in the window from the sites, at the polite rate that the home's settings give.
    pub fn from_sites(home: impl AsRef<Path>, window: &Window) -> Self {
        let options = FetchOptions {
            extras: true,
            ..FetchOptions::default()
        };
        let filter = ContestFilter {
            selection: window.0.clone(),
            contests: Vec::new(),
        };
        Self::collecting(home.as_ref(), collect::Input::Sites(options), filter)
    }

    /// Reads pages that were saved from a browser, and fetches none. `pages` is a file, a folder or a HAR file.
    pub fn from_saved_pages(home: impl AsRef<Path>, pages: impl AsRef<Path>) -> Self {
        let from = collect::Input::SavedPages(pages.as_ref().to_owned());
        Self::collecting(home.as_ref(), from, ContestFilter::default())
    }

    /// Uses the nine made-up problems that are built in, with no network. The home must hold no real problems.
    /// It also gets `example-answers.jsonl`, which an [`Evaluation`](super::Evaluation) can grade.
    pub fn from_sample(home: impl AsRef<Path>) -> Self {
        Self {
            home: Home::at(home.as_ref()),
            input: Input::Sample,
        }
    }

    fn collecting(home: &Path, from: collect::Input, filter: ContestFilter) -> Self {
        Self {
            home: Home::at(home),
            input: Input::Collect(collect::Request { from, filter }),
        }
    }

    /// Does the work, and returns when it is done.
    pub fn run(&self) -> Result<Refreshed, Error> {
        self.run_with_progress(|_| {})
    }

    /// Like [`Refresh::run`]. `observer` is called, from other threads, as each step starts, advances and ends.
    pub fn run_with_progress(
        &self,
        observer: impl Fn(Progress<'_>) + Sync,
    ) -> Result<Refreshed, Error> {
        let report = on_own_thread(|| {
            let mut judging = judge::Settings::for_home(&self.home);
            judging.tools.allow_faster = true;
            let request = refresh::Request {
                input: self.input.clone(),
                judging,
                assistant: None,
            };
            refresh::refresh(&self.home, request, &observer)
        })?;
        let release = report.release.as_ref();
        let counts = release
            .map(|release| release.counts.clone())
            .unwrap_or_default();
        Ok(Refreshed {
            release: release.map(|release| release.name.clone()),
            is_new: release.is_some_and(|release| release.is_new),
            problems: counts.problems,
            tested: counts.problems - counts.examples_only,
            troubles: report.troubles(),
        })
    }
}
