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
use crate::io::input;
use crate::problem::{Contest, Difficulty, Platform, Rating};

static DEFAULTS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/sources");

/// The rates that can be asked for, in requests a second.
pub const RATES: std::ops::RangeInclusive<f64> = 0.0001..=100_000.0;

pub struct Sources {
    platforms: BTreeMap<Platform, Source>,
    pub errata: Errata,
}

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

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    #[serde(deserialize_with = "input::toml_day")]
    pub since: NaiveDate,
    id: Pattern,
    name: Pattern,
    except_name: Pattern,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bands {
    easy: Rating,
    medium: Rating,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Positions {
    contest: Pattern,
    easy: Option<char>,
    medium: Option<char>,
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
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|end| end == "toml")
                && !DEFAULTS.contains(entry.file_name())
            {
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
        let platforms =
            Platform::all().map(|platform| Ok((platform, Source::load(&folder, platform)?)));
        Ok(Self {
            platforms: platforms.collect::<Result<_>>()?,
            errata: Errata::load(home)?,
        })
    }

    pub fn of(&self, platform: Platform) -> &Source {
        &self.platforms[&platform]
    }
}

impl Source {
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

    /// The band of a problem, and whether it is provisional. `label` is its position in the contest, such as `C2`.
    pub fn band(
        &self,
        rating: Option<&Rating>,
        contest: &Contest,
        label: &str,
    ) -> (Difficulty, bool) {
        let band = |easy, medium| match (easy, medium) {
            (true, _) => Difficulty::Easy,
            (_, true) => Difficulty::Medium,
            _ => Difficulty::Hard,
        };
        if let Some(rating) = rating {
            let within = |bound: &Rating| match (rating, bound) {
                (Rating::Number(rating), Rating::Number(bound)) => rating <= bound,
                (Rating::Label(rating), Rating::Label(bound)) => rating.eq_ignore_ascii_case(bound),
                _ => false,
            };
            return (
                band(
                    within(&self.difficulty.easy),
                    within(&self.difficulty.medium),
                ),
                false,
            );
        }
        let rule = self
            .provisional
            .iter()
            .find(|rule| rule.contest.0.is_match(&contest.name));
        let letter = label
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .parse::<char>()
            .ok();
        let up_to = |last: Option<char>| {
            letter
                .zip(last)
                .is_some_and(|(letter, last)| letter <= last)
        };
        (
            rule.map_or(Difficulty::Hard, |rule| {
                band(up_to(rule.easy), up_to(rule.medium))
            }),
            true,
        )
    }
}

impl Filter {
    /// Whether the contest is of a kind that is taken, whatever its date.
    pub fn takes(&self, contest: &Contest) -> bool {
        self.id.0.is_match(&contest.id)
            && self.name.0.is_match(&contest.name)
            && (self.except_name.0.as_str().is_empty()
                || !self.except_name.0.is_match(&contest.name))
    }
}

/// The embedded file of that name, under the keys of the file at `path` if there is one.
pub(super) fn read_merged<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let default = path
        .file_name()
        .and_then(|name| DEFAULTS.get_file(name)?.contents_utf8());
    let mut table: Table = default.unwrap_or_default().parse()?;
    let context = || path.display().to_string();
    if path.exists() {
        merge(
            &mut table,
            input::read_text(path)?.parse().with_context(context)?,
        );
    }
    table
        .try_into()
        .map_err(|error: toml::de::Error| {
            anyhow::anyhow!(error.to_string().trim().replace('\n', " "))
        })
        .with_context(context)
}

fn merge(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            // A table with a kind is one value: keys of another kind must not linger in it.
            (Some(Value::Table(base)), Value::Table(change)) if !change.contains_key("kind") => {
                merge(base, change)
            }
            (_, change) => drop(base.insert(key, change)),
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
            sources.of(Platform::Codeforces).band(
                rating.map(Rating::Number).as_ref(),
                &contest(name),
                label,
            )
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
