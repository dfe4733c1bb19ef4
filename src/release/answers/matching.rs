//! Finds the item that each row of a file answers, and refuses the rows that are about something else.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail, ensure};
use tracing::{info, warn};

use super::row::{Claims, FileRow, Key};
use super::{AnswerFile, Answers, SubmittedSample};
use crate::problem::{ItemId, Question, QuestionBody, Scenario, Selection};
use crate::release::{Release, runner};
use crate::statement::{without_bait, without_examples};
use crate::text::{counted, excerpt, some_of};

/// How many characters of a contradicting value a message shows.
const QUOTED_CHARACTERS: usize = 60;

impl AnswerFile {
    /// Takes the rows' ids as they stand, for use without a release.
    pub fn by_id(self) -> Result<Answers> {
        let mut answers = Answers::default();
        for row in self.rows {
            let Key::Id(id) = &row.key else {
                bail!("{}: an answer needs question_id", row.place);
            };
            answers.add(id.clone(), row)?;
        }
        Ok(answers)
    }

    /// The selection matters only to a bare list of lists, whose rows have no ids.
    pub fn match_to(self, release: &Release, selection: &Selection) -> Result<Answers> {
        let mut index = Index::of(release, self.scenario);
        let order = self.order_of_lists(release, selection, &index)?;
        let mut answers = Answers {
            provenance: self.provenance,
            ..Answers::default()
        };
        let mut retitled = BTreeSet::new();
        for row in self.rows {
            let id = match &row.key {
                Key::Id(id) => index.resolve(id),
                Key::Position(position) => order[*position].clone(),
                Key::Call { code, input } => index.next_with_content(code, input, &row.place),
                Key::Example { statement, output } => {
                    let statement = without_bait(&without_examples(statement));
                    index.next_with_content(&statement, output, &row.place)
                }
            };
            if let Some(item) = index.claims.get(&id) {
                if let Some(cause) = contradiction(&row.claims, item) {
                    let cause = format!("{}: {cause}", row.place);
                    answers.contradicted.entry(id.clone()).or_insert(cause);
                } else if has_other_title(&row.claims, item) {
                    retitled.insert(id.clone());
                }
            }
            answers.add(id, row)?;
        }
        // Sites do rename and translate problems, so a title is no ground for a refusal.
        if !retitled.is_empty() {
            warn!(
                "{} and {} give other titles to {}, so the answers may be for other problems: {}",
                self.name,
                release.name,
                counted(retitled.len(), "item"),
                some_of(&Vec::from_iter(retitled))
            );
        }
        for id in answers.contradicted.keys() {
            answers.rows.remove(id);
        }
        Ok(answers)
    }

    /// The item for each position in a bare list of lists. It is empty for any other file.
    fn order_of_lists(
        &self,
        release: &Release,
        selection: &Selection,
        index: &Index,
    ) -> Result<Vec<ItemId>> {
        let is_list = |row: &FileRow| matches!(row.key, Key::Position(_));
        if !self.rows.iter().any(is_list) {
            return Ok(Vec::new());
        }
        ensure!(
            self.rows.iter().all(is_list),
            "{} mixes bare lists with rows that have ids",
            self.name
        );
        let orders = runner::possible_orders(release, self.scenario, selection);
        let Some(order) = orders.iter().find(|order| order.len() == self.rows.len()) else {
            bail!(
                "{} has {} with no ids, and {} of {} are selected: select the items that the lists were made for, or give each row its id",
                self.name,
                counted(self.rows.len(), "list"),
                counted(orders[0].len(), "item"),
                release.name
            );
        };
        if self.scenario.asks_for_programs() {
            self.check_order(order, index)?;
        }
        info!(
            "{} has no ids, so its lists are taken in LiveCodeBench's order, from {} to {}",
            self.name,
            order[0],
            order[order.len() - 1]
        );
        Ok(order.clone())
    }

    /// Programs for a function problem name its function, which shows when the lists are in another order.
    fn check_order(&self, order: &[ItemId], index: &Index) -> Result<()> {
        let mut checked = 0;
        let mut misplaced = 0;
        for (row, id) in self.rows.iter().zip(order) {
            let texts = || row.samples.iter().map(|sample| sample.text());
            let name = index
                .claims
                .get(id)
                .and_then(|item| item.function_name.as_ref());
            if let Some(name) = name
                && texts().any(|text| !text.trim().is_empty())
            {
                checked += 1;
                if !texts().any(|text| text.contains(name)) {
                    misplaced += 1;
                }
            }
        }
        ensure!(
            2 * misplaced <= checked,
            "{}: {misplaced} of {checked} lists for function problems never name their function, so the lists are not in order of question_id: give each row its id",
            self.name
        );
        Ok(())
    }
}

impl Answers {
    fn add(&mut self, id: ItemId, row: FileRow) -> Result<()> {
        // An item may also have a row for each language.
        let is_other_language = |earlier: &SubmittedSample| {
            row.samples
                .iter()
                .all(|sample| sample.language.is_some() && sample.language != earlier.language)
        };
        ensure!(
            row.may_repeat
                || self
                    .rows
                    .get(&id)
                    .into_iter()
                    .flatten()
                    .all(is_other_language),
            "{}: {id} has answers on an earlier line too: put them in one list",
            row.place
        );
        self.rows.entry(id).or_default().extend(row.samples);
        Ok(())
    }
}

/// The items that a release has for one scenario.
#[derive(Default)]
struct Index {
    /// What a row may rightly say of each item.
    claims: HashMap<ItemId, Claims>,
    /// The other ids that tools know an item by.
    aliases: HashMap<ItemId, ItemId>,
    /// The items by their code and call, or by their statement and output.
    by_content: HashMap<[String; 2], Vec<ItemId>>,
}

impl Index {
    fn of(release: &Release, scenario: Scenario) -> Self {
        let mut index = Self::default();
        if !scenario.asks_for_programs() {
            for question in release.select_questions(scenario, &Selection::default()) {
                index.add_question(question);
            }
            return index;
        }
        for problem in &release.problems {
            let function = problem.content.function.as_ref();
            let claims = Claims {
                title: Some(problem.content.title.clone()),
                function_name: function.map(|function| function.name.clone()),
                ..Claims::default()
            };
            index.claims.insert(problem.id.clone(), claims);
            // LiveCodeBench-Pro writes a Codeforces id such as 2121_A as 2121A.
            let joined = problem.id.as_str().replace('_', "");
            index.aliases.insert(joined.into(), problem.id.clone());
        }
        index
    }

    fn add_question(&mut self, question: &Question) {
        let id = &question.info.id;
        let mut claims = Claims {
            problem: Some(question.info.problem.clone()),
            title: Some(question.info.title.clone()),
            ..Claims::default()
        };
        let content = match &question.body {
            QuestionBody::Execution(item) => {
                claims.function_name = Some(item.function_name.clone());
                claims.code = Some(item.code.clone());
                claims.input = Some(item.input.clone());
                self.aliases.insert(runner::execution_id(id), id.clone());
                content_key(&item.code, &item.input)
            }
            QuestionBody::OutputPrediction(item) => {
                claims.function_name = item.function_name.clone();
                claims.input = Some(item.input.clone());
                content_key(&without_bait(&item.statement), &item.output)
            }
        };
        self.claims.insert(id.clone(), claims);
        self.by_content.entry(content).or_default().push(id.clone());
    }

    fn resolve(&self, id: &ItemId) -> ItemId {
        match self.aliases.get(id) {
            Some(own) if !self.claims.contains_key(id) => own.clone(),
            _ => id.clone(),
        }
    }

    /// Items with the same content have the same right answer, so rows are dealt out to them in turn. A row with no item
    /// goes by its place.
    fn next_with_content(&mut self, first: &str, second: &str, place: &str) -> ItemId {
        let Some(ids) = self.by_content.get_mut(&content_key(first, second)) else {
            return place.into();
        };
        let next = ids[0].clone();
        ids.rotate_left(1);
        next
    }
}

fn content_key(first: &str, second: &str) -> [String; 2] {
    [without_spaces(first), without_spaces(second)]
}

/// Tools change line endings and the spaces in a list, and neither makes it another item.
fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// One title may be a slug, or have the problem's letter in front of it.
fn has_other_title(row: &Claims, item: &Claims) -> bool {
    let letters = |claims: &Claims| {
        let mut title = claims.title.as_deref().unwrap_or_default().to_lowercase();
        title.retain(char::is_alphanumeric);
        title
    };
    let (in_row, in_release) = (letters(row), letters(item));
    !in_row.contains(&in_release) && !in_release.contains(&in_row)
}

/// The first thing that a row says of its item which the release says otherwise.
fn contradiction(row: &Claims, item: &Claims) -> Option<String> {
    let problem = |claims: &Claims| claims.problem.as_ref().map(ItemId::to_lowercase);
    let fields = [
        ("question_id", &problem(row), &problem(item)),
        ("function", &row.function_name, &item.function_name),
        ("input", &row.input, &item.input),
        ("code", &row.code, &item.code),
    ];
    for (name, in_row, in_release) in fields {
        if let (Some(in_row), Some(in_release)) = (in_row, in_release)
            && !in_release.is_empty()
            && without_spaces(in_row) != without_spaces(in_release)
        {
            return Some(format!(
                "its {name} is {:?}, and the release has {:?}",
                excerpt(in_row, QUOTED_CHARACTERS),
                excerpt(in_release, QUOTED_CHARACTERS)
            ));
        }
    }
    None
}
