//! Verdicts that are known already. There is one append-only file for each set of tests and way of judging them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::host::Host;
use super::{Outcome, Task, Verdict};
use crate::language::Language;
use crate::problem::Checker;
use crate::sandbox::Limits;
use crate::text::{digest, to_json};

/// The modules that have a part in a verdict. They count whole, so that no file can be forgotten.
static DECIDING_CODE: [Dir; 3] = [
    include_dir!("$CARGO_MANIFEST_DIR/src/judge"),
    include_dir!("$CARGO_MANIFEST_DIR/src/language"),
    include_dir!("$CARGO_MANIFEST_DIR/src/sandbox"),
];

/// A digest of that code, so that a change of rule forgets the verdicts that the old one gave.
static RULES: LazyLock<String> = LazyLock::new(|| {
    let sources = DECIDING_CODE.iter().flat_map(sources_under);
    digest(sources.chain([env!("CARGO_PKG_VERSION")]))
});

fn sources_under(folder: &'static Dir) -> Vec<&'static str> {
    let own = folder.files().filter_map(|file| file.contents_utf8());
    own.chain(folder.dirs().flat_map(sources_under)).collect()
}

#[derive(Clone)]
pub struct VerdictCache {
    file: PathBuf,
}

impl VerdictCache {
    /// `None` if the cache is off, or if a toolchain is missing, which grading then reports.
    pub fn open(
        host: &Host,
        task: &Task,
        language: Language,
        limits: Limits,
        all_tests: bool,
    ) -> Option<Self> {
        if !host.settings.cache_verdicts {
            return None;
        }
        let runtime_of = |language: Language| host.runtime(language.standard_toolchain()).ok();
        let checker_fingerprint = match &task.checker {
            Checker::Program { language, source } => {
                let runtime = runtime_of(*language)?;
                digest([&runtime.fingerprint, &runtime.digest_with_modules(source)])
            }
            _ => String::new(),
        };
        let conditions = to_json(&(
            &task.checker,
            &task.function,
            limits,
            all_tests,
            host.sandbox.isolation,
        ));
        let key = digest([
            &*RULES,
            &runtime_of(language)?.fingerprint,
            &checker_fingerprint,
            &task.tests_digest,
            &conditions,
        ]);
        Some(Self {
            file: host.settings.cache_folder.join("verdicts").join(&key[..40]),
        })
    }

    /// What a program's outcome is kept under.
    pub fn key(host: &Host, language: Language, source: &str) -> String {
        match host.runtime(language.standard_toolchain()) {
            Ok(runtime) if host.settings.cache_verdicts => runtime.digest_with_modules(source),
            _ => digest([source]),
        }
    }

    /// The outcomes by [`VerdictCache::key`]. A line that a crash cut short is skipped.
    pub fn read(&self) -> HashMap<String, Outcome> {
        let bytes = fs::read(&self.file).unwrap_or_default();
        bytes
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }

    /// Neither a fault nor a time-out is kept, since the next try may succeed. A cache that cannot be written costs
    /// only time, so errors are dropped.
    pub fn add(&self, source_digest: &str, outcome: &Outcome) {
        if outcome.verdict != Verdict::Fault && !outcome.depends_on_timing {
            // The entry starts a new line, in case the last one was cut short.
            drop(self.append(&format!("\n{}", to_json(&(source_digest, outcome)))));
        }
    }

    /// Makes a single write, so that the entries of two processes cannot interleave.
    fn append(&self, entry: &str) -> io::Result<()> {
        if let Some(folder) = self.file.parent() {
            fs::create_dir_all(folder)?;
        }
        File::options()
            .create(true)
            .append(true)
            .open(&self.file)?
            .write_all(entry.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_covers_the_sandbox_and_the_folders_within_a_module() {
        let sources = Vec::from_iter(DECIDING_CODE.iter().flat_map(sources_under));
        for source in [
            include_str!("../sandbox/report.rs"),
            include_str!("../sandbox/seccomp.rs"),
            include_str!("../sandbox/jail/loader.rs"),
            include_str!("../language/python/prelude.py"),
            include_str!("check/text.rs"),
        ] {
            assert!(sources.contains(&source));
        }
    }
}
