//! A run's folder: held by one process while it is written, and read whole afterwards.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::batch_ledger::BATCHES;
use super::doubts;
use super::record::{FORMAT, GradedSample, Identity};
use super::replies::REPLIES;
use super::resume;
use super::sent_prompts::SENT_PROMPTS;
use super::summary::{Summary, Totals};
use crate::io::files;
use crate::io::input::{self, Records};
use crate::problem::ItemInfo;
use crate::text::{Setting, digest, to_json};

const IDENTITY: &str = "run.json";
const ITEMS: &str = "items.jsonl";
const MISSING: &str = "missing.jsonl";
pub(super) const RESULTS: &str = "results.jsonl";
const DIFFERENCES: &str = "differences.jsonl";
/// It names a path of one machine, so it is kept out of the summary, which people pass on.
const RELEASE_PATH: &str = ".release-path";
pub(super) const SUMMARY: &str = "summary.json";

/// The files that a run's score rests on or is explained by. They are what is passed on, and what is verified.
pub const CONTENT_FILES: [&str; 7] = [
    IDENTITY,
    SUMMARY,
    ITEMS,
    MISSING,
    RESULTS,
    REPLIES,
    SENT_PROMPTS,
];

/// A finished run.
pub struct Run {
    pub summary: Summary,
    pub items: Vec<ItemInfo>,
    /// Each item's samples together, in the order of `items`.
    pub results: Vec<GradedSample>,
    /// The selected items that the run does not take. They count against its coverage.
    pub missing: Vec<ItemInfo>,
    /// Where its release was, if that was named by its path.
    pub release_path: Option<PathBuf>,
}

impl Run {
    /// Fills in all of the summary that follows from the results, except the number of missing items.
    pub fn sum_up(&mut self) {
        self.summary.totals = Totals::of(&self.items, &self.results);
        let usage = GradedSample::usage(&self.results);
        self.summary.cost = self.summary.price.and_then(|price| usage.cost(&price));
        self.summary.doubts = doubts::find(&self.summary, &self.results);
        self.summary.results_digest = Some(self.digest());
    }

    /// Takes the hidden tests that programs fail on out of the results, and out of all in the summary that quotes them.
    pub(super) fn withhold_hidden_tests(&mut self) {
        for sample in &mut self.results {
            sample.outcome.withhold_hidden_test();
        }
        self.summary.totals.faults = Totals::of(&self.items, &self.results).faults;
        self.summary.doubts = doubts::find(&self.summary, &self.results);
    }

    /// Stands for all that a score depends on. It must come out the same in every version, so it names each field.
    fn digest(&self) -> String {
        let of_item = |item: &ItemInfo| {
            let kind = (
                item.platform,
                item.difficulty,
                item.model_tests,
                item.weak_tests,
            );
            to_json(&(&item.id, &item.problem, item.date.timestamp(), kind))
        };
        let of_sample = |sample: &GradedSample| {
            to_json(&(
                &sample.id,
                sample.sample,
                sample.outcome.verdict,
                sample.answer.kept,
            ))
        };
        digest([
            digest(self.items.iter().map(of_item)),
            digest(self.missing.iter().map(of_item)),
            digest(self.results.iter().map(of_sample)),
        ])
    }

    pub fn is_at(path: &Path) -> bool {
        path.join(IDENTITY).exists()
    }

    pub fn identity_at(path: &Path) -> Result<Identity> {
        input::read_versioned(&path.join(IDENTITY), FORMAT)
    }

    pub fn is_finished(path: &Path) -> bool {
        path.join(SUMMARY).exists()
    }

    pub(super) fn ensure_at(path: &Path) -> Result<()> {
        ensure!(
            Self::is_at(path),
            "{} is not a run: it has no {IDENTITY}",
            path.display()
        );
        Ok(())
    }

    /// The summary alone. The results hold every program, and are slow to read.
    pub fn summary_at(path: &Path) -> Result<Summary> {
        Self::ensure_at(path)?;
        ensure!(
            Self::is_finished(path),
            "the run {} is not finished: run its `eval` command again",
            path.display()
        );
        input::read_versioned(&path.join(SUMMARY), FORMAT)
    }

    pub fn items_at(path: &Path) -> Result<Vec<ItemInfo>> {
        Records::read_all(&path.join(ITEMS))
    }

    /// Fails if the run's files do not agree with each other.
    pub fn open(path: &Path) -> Result<Self> {
        let run = Self::read(path)?;
        if let Some(cause) = run.disagreement() {
            bail!(
                "the run {} was changed after it was graded: {cause}; run its `eval` command again",
                path.display()
            );
        }
        Ok(run)
    }

    /// Like [`Run::open`], but takes a run whose verdicts have been changed.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let summary = Self::summary_at(path)?;
        let items = Self::items_at(path)?;
        let results: Vec<GradedSample> = Records::read_all(&path.join(RESULTS))?;
        let is_whole = results.len() == summary.totals.samples
            && results
                .chunk_by(|a, b| a.id == b.id)
                .map(|samples| &samples[0].id)
                .eq(items.iter().map(|item| &item.id));
        ensure!(
            is_whole,
            "{} is damaged: it does not have the samples that {SUMMARY} and {ITEMS} name",
            path.join(RESULTS).display()
        );
        let missing = match summary.missing {
            Some(1..) => Records::read_all(&path.join(MISSING))?,
            _ => Vec::new(),
        };
        Ok(Self {
            summary,
            items,
            results,
            missing,
            release_path: fs::read_to_string(path.join(RELEASE_PATH))
                .ok()
                .map(PathBuf::from),
        })
    }

    /// How the summary and the other files disagree, if they do. This notices an edit, but cannot expose a forgery.
    pub(super) fn disagreement(&self) -> Option<String> {
        let stated = &self.summary.totals;
        let found = Totals::of(&self.items, &self.results);
        let shown =
            |score: Option<f64>| score.map_or("none".to_owned(), |score| format!("{score:.1}"));
        if shown(found.pass_at_1) != shown(stated.pass_at_1) {
            return Some(format!(
                "{RESULTS} gives pass@1 {}, and {SUMMARY} says {}",
                shown(found.pass_at_1),
                shown(stated.pass_at_1)
            ));
        }
        if found.verdicts != stated.verdicts {
            return Some(format!(
                "{RESULTS} has other verdicts than {SUMMARY} counts"
            ));
        }
        if let Some(recorded) = &self.summary.results_digest
            && *recorded != self.digest()
        {
            return Some(format!(
                "{RESULTS}, {ITEMS} or {MISSING} does not match the digest in {SUMMARY}"
            ));
        }
        None
    }

    /// Each item with its samples.
    pub fn by_item(&self) -> impl Iterator<Item = (&ItemInfo, &[GradedSample])> {
        self.items
            .iter()
            .zip(self.results.chunk_by(|a, b| a.id == b.id))
    }
}

/// A run's folder while this process holds its lock.
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Fails unless the folder is free, or is a run that can go on with this identity.
    pub fn check(path: &Path, identity: &Identity) -> Result<()> {
        if Run::is_at(path) {
            let changes = resume::conflicts(&Run::identity_at(path)?, identity);
            ensure!(
                changes.is_empty(),
                "{} is a run with other settings ({}): name another {}",
                path.display(),
                changes.join("; "),
                Setting("out")
            );
        } else if let Some(name) = [
            ITEMS,
            MISSING,
            RESULTS,
            REPLIES,
            SENT_PROMPTS,
            BATCHES,
            DIFFERENCES,
            SUMMARY,
        ]
        .iter()
        .find(|name| path.join(name).exists())
        {
            bail!(
                "{} holds a {name} that is not a run's: name another {}",
                path.display(),
                Setting("out")
            );
        }
        Ok(())
    }

    /// Locks the folder for this process, and records the identity in it.
    pub fn claim(path: &Path, identity: &Identity) -> Result<Self> {
        let busy = files::Busy(format!(
            "another process is working on the run {}",
            path.display()
        ));
        let lock = files::try_lock(&path.join(".lock"), busy)?;
        // An attempt that got no reply and no result, as with a mistyped model, may be replaced by any other run.
        let is_blank = [RESULTS, REPLIES, BATCHES]
            .iter()
            .all(|name| !files::has_content(&path.join(name)));
        if !(is_blank && Run::is_at(path)) {
            Self::check(path, identity)?;
        }
        files::write_json(&path.join(IDENTITY), identity)?;
        Ok(Self {
            path: path.to_owned(),
            _lock: lock,
        })
    }

    /// Makes the run unfinished. Its replies stay.
    pub fn reopen(&self) -> Result<()> {
        for name in [SUMMARY, DIFFERENCES, MISSING, RELEASE_PATH] {
            let path = self.path.join(name);
            if path.exists() {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot replace {}", path.display()))?;
            }
        }
        Ok(())
    }

    pub fn finish(&self, run: &Run) -> Result<()> {
        // The summary marks a run as finished, so the old one goes first and the new one is written last.
        self.reopen()?;
        files::write_json_lines(&self.path.join(ITEMS), &run.items)?;
        files::write_json_lines(&self.path.join(RESULTS), &run.results)?;
        if let Some(path) = run.release_path.as_deref().and_then(Path::to_str) {
            files::write(&self.path.join(RELEASE_PATH), path)?;
        }
        if !run.missing.is_empty() {
            files::write_json_lines(&self.path.join(MISSING), &run.missing)?;
        }
        if run.summary.totals.verdicts_differing.is_some() {
            files::write_json_lines(
                &self.path.join(DIFFERENCES),
                run.results.iter().filter_map(GradedSample::difference),
            )?;
        }
        files::write_json(&self.path.join(SUMMARY), &run.summary)
    }
}
