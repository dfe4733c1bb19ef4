//! Verdicts that are known already: one append-only file for each set of tests and way of judging.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::{Judge, Outcome, Task, Verdict, check};
use crate::problem::{Checker, Language};
use crate::text::{digest, to_json};

/// Everything that decides a verdict, apart from the program, the problem and the runtime.
static RULES: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
    digest(
        [env!("CARGO_PKG_VERSION"), include_str!("worker.rs")]
            .into_iter()
            .chain(check::SOURCE),
    )
});

pub struct Cache {
    file: PathBuf,
}

impl Cache {
    /// `None` when the cache is off.
    pub fn of(judge: &Judge, task: &Task, language: Language) -> Result<Option<Self>> {
        if !judge.settings.cache_verdicts {
            return Ok(None);
        }
        let checker_runtime = match task.checker {
            Checker::Program { language, .. } => judge.runtime(*language)?.fingerprint(),
            _ => "",
        };
        let how = to_json(&(
            task.checker,
            task.function,
            judge.settings.limits,
            judge.sandbox.isolation,
        ));
        let key = digest([
            &RULES,
            judge.runtime(language)?.fingerprint(),
            checker_runtime,
            &task.tests_digest,
            &how,
        ]);
        Ok(Some(Self {
            file: judge
                .settings
                .cache_folder
                .join("verdicts")
                .join(&key[..40]),
        }))
    }

    /// The outcomes by program digest. A line that a crash cut short is passed over.
    pub fn read(&self) -> HashMap<String, Outcome> {
        let bytes = fs::read(&self.file).unwrap_or_default();
        bytes
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }

    /// A cache that cannot be written costs only time, so errors are dropped.
    pub fn add(&self, program: &str, outcome: &Outcome) {
        if outcome.verdict == Verdict::Fault {
            return;
        }
        let open = || File::options().create(true).append(true).open(&self.file);
        let file = open().or_else(|_| {
            self.file
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| open())
        });
        // One write, so that two processes cannot interleave. It starts a line, in case the last was cut short.
        drop(file.and_then(|mut file| {
            file.write_all(format!("\n{}", to_json(&(program, outcome))).as_bytes())
        }));
    }
}
