//! Reads a `performances_*.json` file, which has many models' scores on each item.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::Value;

use super::{Published, parse_day};
use crate::problem::{ItemId, Prediction, Scenario};
use crate::score::{Category, CutoffBasis, ItemResult, ModelResults, Origin, Profile};

/// A published pass@1 may exceed 100 by a rounding error.
const HIGHEST_SCORE: f64 = 100.000_001;

/// Fewer models than this may well share a true cutoff, as the sizes of one model do.
const FEWEST_WITH_A_PLACEHOLDER: usize = 5;

/// The whole of a `performances_*.json` file.
#[derive(Deserialize)]
pub(super) struct Leaderboard {
    /// `None` if the record is not a leaderboard after all, but the first row of a run.
    pub performances: Option<Vec<Published>>,
    #[serde(default)]
    pub models: Vec<Listed>,
}

/// A model in a leaderboard's list of models.
#[derive(Deserialize)]
pub(super) struct Listed {
    model_repr: String,
    /// An estimate of the cutoff, despite its name.
    release_date: Option<Value>,
    link: Option<Value>,
}

/// The results are sorted by the name of the model.
pub(super) fn read(
    rows: &[Published],
    models: &[Listed],
    file_name: &str,
) -> Result<Vec<ModelResults>> {
    let first = rows.first().context("it holds no results")?;
    let mut reader = LeaderboardReader {
        scenario: leaderboard_scenario(first, file_name),
        items: BTreeMap::new(),
        row_counts: HashMap::new(),
    };
    for (index, row) in rows.iter().enumerate() {
        reader.add(row, index + 1)?;
    }

    let mut all = Vec::new();
    for (Contestant { model, category }, items) in reader.items {
        let origin = Origin::LivecodebenchLeaderboard;
        let listed = models.iter().find(|listed| listed.model_repr == model);
        let date = listed.and_then(|listed| listed.release_date.as_ref());
        let cutoff = date.map(parse_day).transpose()?;
        // The scores are still good without a link, so one that is not a web address is left out.
        let link = listed.and_then(|listed| listed.link.as_ref()?.as_str()?.parse().ok());
        all.push(ModelResults {
            cutoff,
            cutoff_basis: basis_of(cutoff, models),
            profile: Profile {
                link,
                ..Profile::default()
            },
            items,
            ..ModelResults::new(model.to_owned(), category, origin, file_name)
        });
    }
    Ok(all)
}

fn leaderboard_scenario(first_row: &Published, file_name: &str) -> Scenario {
    if first_row.id.is_some() {
        Scenario::Execution
    } else if name_contains(file_name, "repair") {
        // Repair's rows look like generation's, so only the file's name tells them apart.
        Scenario::Repair
    } else if name_contains(file_name, "testgen") || first_row.platform.is_none() {
        Scenario::OutputPrediction
    } else {
        Scenario::Generation
    }
}

fn name_contains(file_name: &str, word: &str) -> bool {
    file_name.to_lowercase().contains(word)
}

/// A date that most of the listed models have is taken for a placeholder.
fn basis_of(cutoff: Option<NaiveDate>, models: &[Listed]) -> CutoffBasis {
    let sharing = models
        .iter()
        .filter_map(|listed| parse_day(listed.release_date.as_ref()?).ok())
        .filter(|day| Some(*day) == cutoff)
        .count();
    if sharing >= FEWEST_WITH_A_PLACEHOLDER && 2 * sharing > models.len() {
        CutoffBasis::Placeholder
    } else {
        CutoffBasis::Estimate
    }
}

/// Whose score a leaderboard gives. One row can score a model both with and without reasoning.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Contestant<'a> {
    model: &'a str,
    category: Category,
}

/// Sorts the rows of a leaderboard by whose they are.
struct LeaderboardReader<'a> {
    scenario: Scenario,
    items: BTreeMap<Contestant<'a>, Vec<ItemResult>>,
    /// How many rows each model has had so far for each published id.
    row_counts: HashMap<(&'a str, ItemId), usize>,
}

impl<'a> LeaderboardReader<'a> {
    fn add(&mut self, row: &'a Published, row_number: usize) -> Result<()> {
        let place = || format!("row {row_number} of performances");
        let model = row.model.as_deref();
        let model = model.context("it has no model").with_context(place)?;

        let published_id = row.id.as_ref().unwrap_or(&row.question_id);
        let mut id = ItemId::from(published_id.0.as_str());
        let row_count = self.row_counts.entry((model, id.clone())).or_default();
        let earlier_rows = *row_count;
        *row_count += 1;
        if self.scenario == Scenario::OutputPrediction {
            // The predictions of one problem all have the problem's id, so they are numbered in order.
            id = Prediction::id(&row.problem(), earlier_rows);
        } else if earlier_rows > 0 {
            bail!("{}: {model} has an earlier row for {id}", place());
        }

        ensure!(
            row.score.is_some() || row.cot_score.is_some(),
            "{}: it has no pass@1",
            place()
        );
        for (cot, score) in [(false, row.score), (true, row.cot_score)] {
            // A negative score stands for one that was not measured.
            let Some(score) = score.filter(|score| *score >= 0.0) else {
                continue;
            };
            ensure!(score <= HIGHEST_SCORE, "{}: pass@1 is {score}", place());
            let item = row
                .item_result(id.clone(), (score / 100.0).min(1.0))
                .with_context(place)?;
            let category = Category {
                scenario: self.scenario,
                cot,
            };
            let contestant = Contestant { model, category };
            self.items.entry(contestant).or_default().push(item);
        }
        Ok(())
    }
}
