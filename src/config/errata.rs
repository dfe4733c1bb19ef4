//! Corrections to single problems. `sources/errata.toml` describes the keys.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::Home;
use crate::io::input;
use crate::language::Language;
use crate::problem::{Checker, Content, Flag, HelperProgram, Helpers, Origin, ProblemId, Unit};
use crate::text::from_word;

/// A shorter start of a digest could name a test by accident.
const FEWEST_DIGEST_DIGITS: usize = 8;

pub struct Errata(BTreeMap<ProblemId, Erratum>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Erratum {
    pub reason: String,
    #[serde(default)]
    pub withdraw: bool,
    #[serde(default)]
    withdraw_tests: Vec<Withdrawal>,
    #[serde(default)]
    flags: Vec<Flag>,
    #[serde(default)]
    clear_flags: Vec<Flag>,
    #[serde(rename = "checker")]
    written_checker: Option<WrittenChecker>,
    #[serde(skip)]
    pub checker: Option<Checker>,
    generator: Option<PathBuf>,
    validator: Option<PathBuf>,
    spec: Option<PathBuf>,
    /// The generator and the validator. The catalog adds the specification, once it has parsed `spec_file`.
    #[serde(skip)]
    pub helpers: Helpers,
    #[serde(skip)]
    pub spec_file: Option<PathBuf>,
    /// It is in the home's file, and not only among the built-in ones.
    #[serde(skip)]
    is_own: bool,
    /// Its `withdraw_tests` is in the home's file.
    #[serde(skip)]
    has_own_withdrawals: bool,
}

/// One entry of `withdraw_tests`. It names an origin, or the start of a test's digest.
#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "each of withdraw_tests must be a text, or { test = \"...\", reason = \"...\" }"
)]
enum Withdrawal {
    Plain(String),
    Explained { test: String, reason: String },
}

impl Withdrawal {
    fn test(&self) -> &str {
        match self {
            Self::Plain(test) | Self::Explained { test, .. } => test,
        }
    }

    fn check(&self) -> Result<()> {
        let test = self.test();
        if let Self::Explained { reason, .. } = self {
            ensure!(!reason.trim().is_empty(), "the reason for {test} is empty");
        }
        let is_digest = test.len() >= FEWEST_DIGEST_DIGITS
            && test
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        ensure!(
            is_digest || self.origin().is_some(),
            "{test:?} is neither an origin nor a test's digest"
        );
        Ok(())
    }

    fn origin(&self) -> Option<Origin> {
        from_word(self.test()).ok()
    }

    fn matches(&self, origin: Origin, digest: &str) -> bool {
        digest.starts_with(self.test()) || self.origin() == Some(origin)
    }
}

/// A checker as the file writes it, where a program is a path and not its source.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum WrittenChecker {
    Exact,
    Float {
        #[serde(default)]
        absolute: f64,
        #[serde(default)]
        relative: f64,
    },
    Unordered {
        #[serde(default)]
        unit: Unit,
    },
    CaseInsensitive,
    Program {
        file: PathBuf,
    },
}

impl WrittenChecker {
    fn into_checker(self, folder: &Path) -> Result<Checker> {
        Ok(match self {
            Self::Exact => Checker::Exact,
            Self::CaseInsensitive => Checker::CaseInsensitive,
            Self::Unordered { unit } => Checker::Unordered { unit },
            Self::Float { absolute, relative } => {
                let is_usable = |bound: f64| bound.is_finite() && bound >= 0.0;
                ensure!(
                    is_usable(absolute) && is_usable(relative) && absolute + relative > 0.0,
                    "a float checker needs absolute or relative above 0"
                );
                Checker::Float { absolute, relative }
            }
            Self::Program { file } => {
                let HelperProgram { language, source } = read_program(folder, &file)?;
                Checker::Program { language, source }
            }
        })
    }
}

impl Errata {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.errata();
        let written: BTreeMap<String, Erratum> = super::sources::read_merged(&path)?;
        let own: toml::Table = if path.exists() {
            input::read_text(&path)?.parse()?
        } else {
            toml::Table::new()
        };
        let mut errata = BTreeMap::new();
        for (id, mut erratum) in written {
            let context = || format!("{}, [{id}]", path.display());
            erratum.is_own = own.contains_key(&id);
            erratum.has_own_withdrawals = own
                .get(&id)
                .is_some_and(|entry| entry.get("withdraw_tests").is_some());
            erratum.finish(&home.sources()).with_context(context)?;
            if errata.insert(id.as_str().into(), erratum).is_some() {
                bail!(
                    "{}: the same id stands elsewhere in another letter case",
                    context()
                );
            }
        }
        Ok(Self(errata))
    }

    pub fn of(&self, id: &ProblemId) -> Option<&Erratum> {
        self.0.get(id)
    }

    /// Those that are in the home's file, and not only among the built-in ones.
    pub fn own(&self) -> impl Iterator<Item = (&ProblemId, &Erratum)> {
        self.0.iter().filter(|(_, erratum)| erratum.is_own)
    }
}

impl Erratum {
    /// Checks the entry and reads its files, whose paths start from `folder`.
    fn finish(&mut self, folder: &Path) -> Result<()> {
        ensure!(!self.reason.trim().is_empty(), "the reason is empty");
        for withdrawal in &self.withdraw_tests {
            withdrawal.check()?;
        }
        if let Some(file) = &self.generator {
            self.helpers.generator = Some(read_program(folder, file)?);
        }
        if let Some(file) = &self.validator {
            self.helpers.validator = Some(read_program(folder, file)?);
        }
        self.spec_file = self.spec.as_ref().map(|file| folder.join(file));
        if let Some(written) = self.written_checker.take() {
            self.checker = Some(written.into_checker(folder)?);
        }
        Ok(())
    }

    /// Corrects the checker and flags.
    pub fn correct(&self, content: &mut Content) {
        content.flags.extend(&self.flags);
        content
            .flags
            .retain(|flag| !self.clear_flags.contains(flag));
        if let Some(checker) = &self.checker {
            content.set_checker(checker.clone());
        }
    }

    /// Whether it names the checker, or says that only one answer is valid.
    pub fn settles_checker(&self) -> bool {
        self.checker.is_some() || self.clear_flags.contains(&Flag::SeveralAnswers)
    }

    /// What the operator's `withdraw_tests` names that is none of these tests. Generated tests come and go with builds,
    /// so withdrawing all of them stands even while there are none.
    pub fn unmatched_withdrawals(&self, tests: &[(Origin, &str)]) -> Vec<&str> {
        let mut unmatched = Vec::new();
        for withdrawal in &self.withdraw_tests {
            let is_matched = tests
                .iter()
                .any(|(origin, digest)| withdrawal.matches(*origin, digest));
            if self.has_own_withdrawals
                && !is_matched
                && withdrawal.origin() != Some(Origin::Generated)
            {
                unmatched.push(withdrawal.test());
            }
        }
        unmatched
    }

    /// Why it withdraws the test, or `None` if it does not. An entry for the one test goes before one for its origin.
    pub fn reason_to_withdraw(&self, origin: Origin, digest: &str) -> Option<&str> {
        let withdrawal = self
            .withdraw_tests
            .iter()
            .filter(|withdrawal| withdrawal.matches(origin, digest))
            .min_by_key(|withdrawal| withdrawal.origin().is_some())?;
        match withdrawal {
            Withdrawal::Plain(_) => Some(&self.reason),
            Withdrawal::Explained { reason, .. } => Some(reason),
        }
    }
}

fn read_program(folder: &Path, file: &Path) -> Result<HelperProgram> {
    let language = Language::of_file(file).with_context(|| {
        format!(
            "{} does not end in {}",
            file.display(),
            Language::usual_extensions()
        )
    })?;
    Ok(HelperProgram {
        language,
        source: input::read_text(&folder.join(file))?,
    })
}
