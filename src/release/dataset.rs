//! A Hugging Face dataset: a Parquet file for each split, and a card.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;
use serde_json::{Value, json};

use super::export::{Contents, Target, notice};
use super::parquet::{self, DATE, PROMPT, Row};
use crate::io::files;
use crate::problem::{ItemInfo, Question, Scenario};
use crate::text::{Setting, counted};

const TRAIN: &str = "train";
const TEST: &str = "test";
/// A card with these words is ours, and may be replaced.
const CARD_MARK: &str = "Exported by contestbench";

struct Split {
    name: &'static str,
    /// The places of its items in the export.
    indexes: Vec<usize>,
}

fn data_file(split: &str) -> String {
    format!("data/{split}.parquet")
}

/// Whether the folder holds an export already.
pub fn is_at(folder: &Path) -> bool {
    folder.join(data_file(TEST)).is_file()
}

/// `row_at` gives the JSON object for the item at a place in `contents`. All must have the same fields.
pub fn write(
    row_at: &mut dyn FnMut(usize) -> Result<Value>,
    contents: &Contents,
    digest: &str,
    scenario: Scenario,
    target: &Target,
) -> Result<()> {
    let out = target.out;
    let card = out.join("README.md");
    let old_card = std::fs::read_to_string(&card).ok();
    ensure!(
        old_card
            .as_ref()
            .is_none_or(|text| text.contains(CARD_MARK)),
        "{} is not an export's card: name another {}",
        card.display(),
        Setting("out")
    );
    let items = contents.items();
    let splits = split(&items, target.split_at)?;
    // A template may fail on any item, and that must not leave the splits of two exports side by side.
    let prompts = prompts(contents, target)?;

    // An earlier export's training split may overlap this one's test split.
    let old_training = out.join(data_file(TRAIN));
    if old_card.is_some_and(|text| text.contains(&data_file(TRAIN))) && old_training.exists() {
        std::fs::remove_file(&old_training)
            .with_context(|| format!("cannot replace {}", old_training.display()))?;
    }
    let mut columns = Vec::new();
    for split in &splits {
        let rows = split.indexes.iter().map(|&index| {
            let Value::Object(mut row) = row_at(index)? else {
                bail!("a row is not an object")
            };
            if !target.for_runner {
                add_sources(
                    &mut row,
                    &items[index],
                    contents.questions.get(index).copied(),
                );
            } else if !scenario.asks_for_programs() {
                row.insert(DATE.to_owned(), json!(items[index].date.timestamp_millis()));
            }
            if let Some(prompt) = prompts.get(index) {
                row.insert(PROMPT.to_owned(), prompt.clone());
            }
            Ok(row)
        });
        columns = parquet::write(&out.join(data_file(split.name)), rows)?;
    }

    let (first_day, last_day) = first_and_last_day(&items);
    let names: Vec<String> = columns.iter().map(|name| format!("`{name}`")).collect();
    let data_files: Vec<String> = splits
        .iter()
        .map(|split| {
            format!(
                "  - split: {}\n    path: {}",
                split.name,
                data_file(split.name)
            )
        })
        .collect();
    let mut text = format!(
        include_str!("card.md"),
        data_files = data_files.join("\n"),
        mark = CARD_MARK,
        scenario = scenario,
        rows = items.len(),
        first = first_day,
        last = last_day,
        digest = digest,
        names = names.join(", "),
        extras = describe_extras(&splits, target),
        notice = notice(&contents.questions, target.for_runner)
    );
    if target.for_runner {
        text += &contents.sources();
    }
    files::write(&card, text)
}

/// A derived item has its problem's date, so no problem has items in both splits.
fn split(items: &[ItemInfo], split_at: Option<NaiveDate>) -> Result<Vec<Split>> {
    let all = 0..items.len();
    let Some(day) = split_at else {
        return Ok(vec![Split {
            name: TEST,
            indexes: all.collect(),
        }]);
    };
    let (before, after) = all.partition(|index| items[*index].date.date_naive() < day);
    let splits = vec![
        Split {
            name: TRAIN,
            indexes: before,
        },
        Split {
            name: TEST,
            indexes: after,
        },
    ];
    if let Some(empty) = splits.iter().find(|split| split.indexes.is_empty()) {
        let (first_day, last_day) = first_and_last_day(items);
        bail!(
            "{} {day} leaves the {} split empty: the rows are from {first_day} to {last_day}",
            Setting("split_at"),
            empty.name
        );
    }
    Ok(splits)
}

fn first_and_last_day(items: &[ItemInfo]) -> (NaiveDate, NaiveDate) {
    let days = || items.iter().map(|item| item.date.date_naive());
    (
        days().min().unwrap_or_default(),
        days().max().unwrap_or_default(),
    )
}

/// Each item's prompt, or none at all if the export has no such column.
fn prompts(contents: &Contents, target: &Target) -> Result<Vec<Value>> {
    let Some(prompter) = target.prompter else {
        return Ok(Vec::new());
    };
    let of_problems = contents
        .problems
        .iter()
        .map(|problem| prompter.for_problem(problem));
    let of_questions = contents
        .questions
        .iter()
        .map(|question| prompter.for_question(question));
    of_problems.chain(of_questions).collect()
}

/// The card's lines on the prompt and the splits, each after a line break.
fn describe_extras(splits: &[Split], target: &Target) -> String {
    let mut text = String::new();
    if target.prompter.is_some() {
        text += "\n`prompt` is what a model is asked, as a list of messages that each have a `role` and a `content`.";
    }
    if let (Some(day), [train, test]) = (target.split_at, splits) {
        text += &format!(
            "\n\nThe `train` split has the {} before {day}, and the `test` split the {} from that day on.",
            counted(train.indexes.len(), "row"),
            counted(test.indexes.len(), "row")
        );
    }
    text
}

/// Adds the columns that say where an item came from, which LiveCodeBench's rows lack.
fn add_sources(row: &mut Row, item: &ItemInfo, question: Option<&Question>) {
    row.insert("link".to_owned(), json!(item.link));
    row.insert("platform".to_owned(), json!(item.platform));
    if let Some(question) = question
        && question.scenario() == Scenario::Execution
    {
        let credit = question
            .credit()
            .map(ToString::to_string)
            .unwrap_or_default();
        row.insert("credit".to_owned(), json!(credit));
    }
}
