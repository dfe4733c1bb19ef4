//! `tests harden`: reads the programs of runs and files of answers, and searches for inputs that break those that passed.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, flags};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::judge::Judge;
use crate::language::Language;
use crate::release::answers::model_name;
use crate::run::{Run, RunFolder, is_bundle_name};
use crate::testgen::attempts::{self, Attempt};
use crate::testgen::harden::{Entrant, Hardened, Request, harden};
use crate::text::counted;

#[derive(clap::Args)]
pub struct Args {
    /// Runs, bundles, or files of answers such as *_eval_all.json
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON, with each program that fails and its test
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: flags::Effort,
    #[command(flatten)]
    selection: flags::Problems,
    #[command(flatten)]
    judging: flags::Judging,
    #[command(flatten)]
    references: flags::References,
    #[command(flatten)]
    caching: flags::Caching,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let catalog = Catalog::open(home)?;
        let mut request = Request {
            attempts: Vec::new(),
            entrants: Vec::new(),
            selection: self.selection.selection()?,
            effort: self.effort.effort.unwrap_or(1),
        };
        for path in &self.paths {
            let (model, attempts) = read(&catalog, path)?;
            let start = request.attempts.len();
            request.attempts.extend(attempts);
            request.entrants.push(Entrant {
                model,
                source: path.display().to_string(),
                attempts: start..request.attempts.len(),
            });
        }

        let secrets = Vec::from_iter(self.paths.iter().map(PathBuf::as_path));
        let settings = self
            .references
            .apply(self.judging.settings(home, &secrets))?;
        let judge = Judge::ready_for(self.caching.apply(settings), Language::DEFAULT)?;
        let hardened = harden(home, &catalog, &judge, &request, &show_progress)?;
        if self.json {
            output::json(&hardened)?;
        } else {
            print(&hardened)?;
        }
        Ok(Done::with_failures(hardened.failures.len()))
    }
}

/// The name of the model, and its programs.
fn read(catalog: &Catalog, path: &Path) -> Result<(String, Vec<Attempt>)> {
    if !path.is_dir() && !is_bundle_name(path) {
        let (model, attempts) = attempts::read(catalog, path)?;
        return Ok((model.unwrap_or_else(|| model_name(path)), attempts));
    }
    let run = Run::open(RunFolder::open(path)?.path())?;
    let identity = run.summary.identity;
    ensure!(
        identity.scenario.asks_for_programs(),
        "{} is a run of {}, which has no programs",
        path.display(),
        identity.scenario
    );
    let judged = run
        .results
        .into_iter()
        .filter(|sample| sample.passed().is_some());
    let attempts = judged.map(|sample| Attempt {
        passed: sample.passed(),
        id: sample.id,
        sample: sample.sample,
        language: sample.answer.language.unwrap_or(identity.language),
        code: sample.answer.text,
    });
    Ok((identity.model, attempts.collect()))
}

fn print(hardened: &Hardened) -> Result<()> {
    say!(
        "of {} that had passed, the store's tests caught {}, and the search broke {} of {}",
        counted(hardened.programs, "program"),
        hardened.caught,
        hardened.broken,
        hardened.searched
    );
    for (lack, count) in &hardened.unsearched {
        say!(
            "{} not searched against, for lack of {lack}",
            counted(*count, "program")
        );
    }
    let mut rows = Vec::new();
    for score in &hardened.scores {
        let moved = score.after - score.before;
        rows.push(vec![
            score.model.clone(),
            score.source.clone(),
            score.problems.to_string(),
            format!("{:.1}", score.before),
            format!("{:.1}", score.after),
            if moved == 0.0 {
                "no".to_owned()
            } else {
                format!("{moved:+.1}")
            },
        ]);
    }
    output::table(
        &["model", "source", "problems", "before", "after", "moved"],
        &rows,
    )?;
    say!(
        "{} for {} will be in the next release",
        counted(hardened.tests, "new test"),
        counted(hardened.problems, "problem")
    );
    Ok(())
}
