//! Reads LiveCodeBench's published results as [`ModelResults`]. There are two kinds of file.
//!
//! An `*_eval_all.json` file is one model's run, with a verdict for each sample. A `performances_*.json` file is a
//! [`Leaderboard`] of many models, with only a score for each item. The rows of both are read as [`Published`].
//! Neither kind states its scenario, so that is inferred from the rows' fields and the file's name.

mod leaderboard;
mod run;

use std::path::Path;

use anyhow::{Context, Result};
use chrono::NaiveDate;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use self::leaderboard::Leaderboard;
use super::{ItemResult, ModelResults};
use crate::io::input::{self, Id, Records};
use crate::problem::{ItemId, Platform, ProblemId};
use crate::release::answers::{Exported, model_name};
use crate::release::problem_link;
use crate::text::from_word;

/// A row of either kind of file.
#[derive(Deserialize)]
struct Published {
    question_id: Id,
    question_title: Option<String>,
    /// No score needs this, so a value of any kind is taken.
    contest_id: Option<Value>,
    model: Option<String>,
    date: Option<Value>,
    contest_date: Option<Value>,
    platform: Option<String>,
    difficulty: Option<String>,
    /// The id of an execution item.
    #[serde(alias = "sample_id")]
    id: Option<Id>,
    /// Which of the problem's tests an output prediction is about.
    test_id: Option<Id>,
    #[serde(rename = "pass@1", alias = "Pass@1")]
    score: Option<f64>,
    #[serde(rename = "Pass@1-COT")]
    cot_score: Option<f64>,
    /// Whether each sample passed.
    graded_list: Option<Vec<bool>>,
    pred_list: Option<IgnoredAny>,
    original_code_list: Option<IgnoredAny>,
    /// What we add to each row when we export a run in this format.
    contestbench: Option<Exported>,
}

/// Reads a file of either kind.
pub fn read(path: &Path) -> Result<Vec<ModelResults>> {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut records = Records::open(path)?;
    let first = records
        .next()
        .with_context(|| format!("{} holds no results", path.display()))??;

    let leaderboard: Leaderboard = first.parse()?;
    if let Some(rows) = &leaderboard.performances {
        return leaderboard::read(rows, &leaderboard.models, &file_name)
            .context(path.display().to_string());
    }
    let records = std::iter::once(Ok(first)).chain(records);
    Ok(vec![run::read(records, model_name(path), &file_name)?])
}

/// A date is published as text or as a timestamp, and a timestamp may be written as a float.
fn parse_day(value: &Value) -> Result<NaiveDate> {
    let text = match value.as_str() {
        Some(text) => text.to_owned(),
        None => value.to_string(),
    };
    Ok(input::parse_date(text.trim_end_matches(".0"))?.date_naive())
}

impl Published {
    fn problem(&self) -> ProblemId {
        self.question_id.0.as_str().into()
    }

    /// `None` for a LeetCode problem without a title, because the site has no address for its internal number.
    fn link(&self, platform: Platform) -> Option<String> {
        let title = self.question_title.as_deref().unwrap_or_default();
        if platform == Platform::Leetcode && title.is_empty() {
            return None;
        }
        Some(problem_link(
            platform,
            &self.problem(),
            &self.contest(),
            title,
        ))
    }

    /// An id such as `abc301_a` starts with its contest. One of LeetCode's gives none.
    fn contest(&self) -> String {
        match self.contest_id.as_ref().and_then(Value::as_str) {
            Some(contest) if !contest.is_empty() => contest.to_owned(),
            _ => self
                .problem()
                .as_str()
                .rsplit_once('_')
                .unwrap_or_default()
                .0
                .to_owned(),
        }
    }

    fn item_result(&self, id: ItemId, score: f64) -> Result<ItemResult> {
        let problem = self.problem();
        let platform = match &self.platform {
            Some(name) => from_word(name).context("platform")?,
            None => Platform::of_id(&problem),
        };
        let difficulty = match &self.difficulty {
            Some(name) => Some(from_word(name).context("difficulty")?),
            None => None,
        };
        let date = self.contest_date.as_ref().or(self.date.as_ref());
        let day = parse_day(date.context("it has no date")?)?;
        let exported = self.contestbench.as_ref();
        let passes = self.graded_list.clone().unwrap_or_default();
        let kept = exported.iter().flat_map(|exported| &exported.kept);
        let repairs = kept
            .zip(&passes)
            .filter(|(kept, _)| **kept == Some(false))
            .map(|(_, passed)| *passed)
            .collect();
        Ok(ItemResult {
            id,
            problem,
            title: self.question_title.clone().unwrap_or_default(),
            link: self.link(platform),
            platform,
            contest: self.contest(),
            difficulty,
            day,
            score,
            passes,
            faults: exported.map_or(0, |exported| exported.faults.len()),
            repairs,
            model_tests: exported.is_some_and(|exported| exported.model_tests),
            weak_tests: exported.is_some_and(|exported| exported.weak_tests),
            usage: exported.map(|exported| exported.usage).unwrap_or_default(),
            samples: Vec::new(),
        })
    }
}
