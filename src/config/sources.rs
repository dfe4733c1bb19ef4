//! The settings in `sources/*.toml`: embedded defaults, overridden key by key from the home.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;
use regex::Regex;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use toml::{Table, Value};

use super::{Errata, Home};
use crate::io::{files, input};
use crate::problem::{Contest, Difficulty, Platform, Rating};

static DEFAULTS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/sources");

/// The rates that can be asked for, in requests a second.
pub const RATES: std::ops::RangeInclusive<f64> = 0.0001..=100_000.0;

pub struct Sources {
    platforms: BTreeMap<Platform, Source>,
    pub errata: Errata,
}

/// One platform's settings. The comments in `sources/NAME.toml` describe each key.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub url: String,
    pub enabled: bool,
    pub ignore_robots: bool,
    pub rate: f64,
    pub timeout_seconds: u32,
    pub retries: u32,
    pub max_reply_mb: u32,
    pub stale_after_days: u32,
    pub solutions: bool,
    #[serde(default)]
    pub use_cookie: bool,
    pub tests_mirror: String,
    pub contests: Filter,
    difficulty: Bands,
    #[serde(default)]
    provisional: Vec<Positions>,
}

/// Which of a platform's contests are collected.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    #[serde(deserialize_with = "input::toml_day")]
    pub since: NaiveDate,
    id: Pattern,
    name: Pattern,
    except_name: Pattern,
}

/// The highest rating of an easy problem, and of a medium one.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bands {
    easy: Rating,
    medium: Rating,
}

/// For contests whose name matches, the last letter of an easy problem and of a medium one. It serves until the site
/// rates the problem.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Positions {
    contest: Pattern,
    easy: Option<char>,
    medium: Option<char>,
}

/// A problem's difficulty.
pub struct Band {
    pub difficulty: Difficulty,
    /// It is a guess from the problem's position in its contest, because the site has not rated it yet.
    pub provisional: bool,
}

#[derive(Clone, Debug)]
struct Pattern(Regex);

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Regex::new(&String::deserialize(deserializer)?)
            .map(Self)
            .map_err(D::Error::custom)
    }
}

impl Sources {
    pub fn load(home: &Home) -> Result<Self> {
        let folder = home.sources();
        refuse_unknown_files(&folder)?;
        let mut platforms = BTreeMap::new();
        for platform in Platform::all() {
            platforms.insert(platform, Source::load(&folder, platform)?);
        }
        Ok(Self {
            platforms,
            errata: Errata::load(home)?,
        })
    }

    pub fn of(&self, platform: Platform) -> &Source {
        &self.platforms[&platform]
    }
}

/// A settings file with a misspelt name would otherwise be ignored without a word.
fn refuse_unknown_files(folder: &Path) -> Result<()> {
    let Ok(entries) = folder.read_dir() else {
        return Ok(());
    };
    for entry in entries.flatten() {
        let path = entry.path();
        let is_toml = path
            .extension()
            .is_some_and(|extension| extension == "toml");
        if is_toml && !DEFAULTS.contains(entry.file_name()) {
            let known: Vec<_> = DEFAULTS
                .files()
                .map(|file| file.path().to_string_lossy())
                .collect();
            bail!(
                "{} is not a settings file: the names are {}",
                path.display(),
                known.join(", ")
            );
        }
    }
    Ok(())
}

impl Source {
    /// `CONTESTBENCH_PLATFORM_URL` in the environment overrides the address in the file.
    fn load(folder: &Path, platform: Platform) -> Result<Self> {
        let path = folder.join(format!("{platform}.toml"));
        let mut source: Self = read_merged(&path)?;
        source.check().with_context(|| path.display().to_string())?;
        let variable = format!("CONTESTBENCH_{}_URL", platform.to_string().to_uppercase());
        if let Some(url) = std::env::var(&variable).ok().filter(|url| !url.is_empty()) {
            source.url = url;
            source.check().context(variable)?;
        }
        Ok(source)
    }

    fn check(&self) -> Result<()> {
        let is_web = |url: &str| {
            url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        };
        let mirror = &self.tests_mirror;
        ensure!(
            mirror.is_empty() || is_web(mirror) && mirror.contains("/{"),
            "tests_mirror must be an address with {{contest}} and {{label}}, or {{id}}, in its path"
        );
        ensure!(
            is_web(&self.url),
            "url must be an http or https address, not {:?}",
            self.url
        );
        ensure!(
            RATES.contains(&self.rate),
            "rate must be from {} to {}",
            RATES.start(),
            RATES.end()
        );
        ensure!(
            self.timeout_seconds > 0 && self.max_reply_mb > 0,
            "timeout_seconds and max_reply_mb must be above 0"
        );
        Ok(())
    }

    /// `label` is the problem's position in its contest, such as `C2`.
    pub fn band(&self, rating: Option<&Rating>, contest: &Contest, label: &str) -> Band {
        let difficulty = match rating {
            Some(rating) => self.difficulty_by_rating(rating),
            None => self.difficulty_by_position(contest, label),
        };
        Band {
            difficulty,
            provisional: rating.is_none(),
        }
    }

    fn difficulty_by_rating(&self, rating: &Rating) -> Difficulty {
        let is_within = |bound: &Rating| match (rating, bound) {
            (Rating::Number(rating), Rating::Number(bound)) => rating <= bound,
            (Rating::Label(rating), Rating::Label(bound)) => rating.eq_ignore_ascii_case(bound),
            _ => false,
        };
        if is_within(&self.difficulty.easy) {
            Difficulty::Easy
        } else if is_within(&self.difficulty.medium) {
            Difficulty::Medium
        } else {
            Difficulty::Hard
        }
    }

    fn difficulty_by_position(&self, contest: &Contest, label: &str) -> Difficulty {
        let rule = self
            .provisional
            .iter()
            .find(|rule| rule.contest.0.is_match(&contest.name));
        let letter = label
            .trim_end_matches(|last: char| last.is_ascii_digit())
            .parse::<char>();
        let (Some(rule), Ok(letter)) = (rule, letter) else {
            return Difficulty::Hard;
        };
        if rule.easy.is_some_and(|last| letter <= last) {
            Difficulty::Easy
        } else if rule.medium.is_some_and(|last| letter <= last) {
            Difficulty::Medium
        } else {
            Difficulty::Hard
        }
    }
}

impl Filter {
    /// Whether the contest is of a kind that is taken, whatever its date.
    pub fn takes(&self, contest: &Contest) -> bool {
        let exception = &self.except_name.0;
        let is_excepted = !exception.as_str().is_empty() && exception.is_match(&contest.name);
        self.id.0.is_match(&contest.id) && self.name.0.is_match(&contest.name) && !is_excepted
    }
}

/// Reads the built-in file that has the same name as `path`, overridden by the file at `path` if there is one.
pub(super) fn read_merged<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let built_in = DEFAULTS
        .get_file(files::name_of(path))
        .and_then(|file| file.contents_utf8());
    let mut table: Table = built_in.unwrap_or_default().parse()?;
    let context = || path.display().to_string();
    if path.exists() {
        let overrides = input::read_text(path)?.parse().with_context(context)?;
        merge(&mut table, overrides);
    }
    let on_one_line =
        |error: toml::de::Error| anyhow::anyhow!(error.to_string().trim().replace('\n', " "));
    table.try_into().map_err(on_one_line).with_context(context)
}

fn merge(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            // A table with a `kind`, such as a checker, is replaced whole, so that no key of the old kind stays.
            (Some(Value::Table(base)), Value::Table(change)) if !change.contains_key("kind") => {
                merge(base, change)
            }
            (_, change) => {
                base.insert(key, change);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_file(name: &str, text: &str) -> Result<Sources> {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        std::fs::create_dir(home.sources()).unwrap();
        std::fs::write(home.sources().join(name), text).unwrap();
        Sources::load(&home)
    }

    fn contest(name: &str) -> Contest {
        Contest {
            id: "1".into(),
            name: name.into(),
            start: Default::default(),
            end: None,
        }
    }

    #[test]
    fn the_home_overrides_single_keys() {
        let sources =
            with_file("atcoder.toml", "rate = 2\n[contests]\nsince = 2020-01-02").unwrap();
        let atcoder = sources.of(Platform::Atcoder);
        assert_eq!(
            (atcoder.rate, atcoder.contests.since.to_string()),
            (2.0, "2020-01-02".into())
        );
        assert!(!atcoder.contests.takes(&contest("any")));
    }

    #[test]
    fn mistakes_name_their_file() {
        for (name, text, cause) in [
            ("atcoder.toml", "rat = 2", "unknown field `rat`"),
            ("atcoder.toml", "rate = 0", "rate must be"),
            ("atcoder.toml", "\nrate = ", "line 2"),
            ("atcodr.toml", "", "not a settings file"),
            (
                "errata.toml",
                "[x]\nwithdraw = true",
                "missing field `reason`",
            ),
        ] {
            let error = format!("{:#}", with_file(name, text).err().unwrap());
            assert!(error.contains(name) && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn codeforces_is_banded_by_rating_or_else_by_position() {
        let sources = with_file("notes.txt", "").unwrap();
        let band = |rating: Option<u32>, name, label| {
            let rating = rating.map(Rating::Number);
            let band =
                sources
                    .of(Platform::Codeforces)
                    .band(rating.as_ref(), &contest(name), label);
            (band.difficulty, band.provisional)
        };
        assert_eq!(
            band(Some(800), "Round (Div. 1)", "F"),
            (Difficulty::Easy, false)
        );
        assert_eq!(
            band(Some(1000), "Round (Div. 1)", "F"),
            (Difficulty::Medium, false)
        );
        assert_eq!(
            band(Some(1100), "Round (Div. 4)", "A"),
            (Difficulty::Hard, false)
        );
        assert_eq!(
            band(None, "Round (Div. 3)", "C2"),
            (Difficulty::Medium, true)
        );
        assert_eq!(
            band(None, "Round (Div. 1 + Div. 2)", "A"),
            (Difficulty::Easy, true)
        );
        assert_eq!(band(None, "Round (Div. 1)", "A"), (Difficulty::Hard, true));
    }
}
