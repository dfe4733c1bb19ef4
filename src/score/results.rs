//! The form that results take in memory, wherever they were read from.
//!
//! A [`ModelResults`] holds one [`ItemResult`] for each item that a model answered. An item is a problem, or one of
//! several questions that were derived from a problem.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Serialize;

use crate::judge::Outcome;
use crate::problem::{
    Difficulty, ItemId, ItemInfo, Platform, Price, ProblemId, Scenario, Selection, Usage,
};
use crate::release::answers::{Generator, Provenance};
use crate::run::Summary;
use crate::text::{Setting, WebLink, counted, display_as_serde};

/// What a model was asked to do. Results are ranked against each other only within one category.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Category {
    pub scenario: Scenario,
    /// The model was asked to reason before it answered ("chain of thought").
    pub cot: bool,
}

/// Where results come from. Each origin has its own prompts, tests and grader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Contestbench,
    /// An `*_eval_all.json` file.
    LivecodebenchRun,
    /// A `performances_*.json` file.
    LivecodebenchLeaderboard,
}

display_as_serde!(Origin);

/// What a cutoff rests on.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CutoffBasis {
    /// The operator's file of models, if there is a cutoff at all.
    Operator,
    /// The word of whoever made the run.
    SelfDeclared,
    /// A leaderboard file's estimate.
    Estimate,
    /// A date that a leaderboard file gives most of its models, and so is unlikely to be true of each.
    Placeholder,
}

/// One model's results in one category, from one source.
pub struct ModelResults {
    pub model: String,
    pub category: Category,
    pub origin: Origin,
    /// The name of the file or folder that the results were read from. With the model and the category, it identifies them.
    pub source: String,
    /// The name of the release that a run of our own was graded on.
    pub release: Option<String>,
    pub release_digest: Option<String>,
    /// The last day of the model's training data, as claimed.
    pub cutoff: Option<NaiveDate>,
    pub cutoff_basis: CutoffBasis,
    /// The run was verified in this home.
    pub verified: bool,
    /// The day that the model came out.
    pub released: Option<NaiveDate>,
    pub profile: Profile,
    /// What its tokens cost.
    pub price: Option<Price>,
    /// In repair of another model's programs, that model.
    pub generator: Option<Generator>,
    /// The items that have a score.
    pub items: Vec<ItemResult>,
    /// The items that it was asked to cover and has no score for: they were not taken, or every sample is a fault.
    pub unscored: Vec<ItemResult>,
    /// What a run of our own selected. It takes everything for any other results.
    pub selection: Selection,
    /// How many more items it lacks, whose dates are not known.
    pub undated_missing: usize,
    /// Set if it is known to lack items, but not how many.
    pub partial_because: Option<String>,
    /// The settings that should be equal for two scores to be compared, by name, as far as they are known.
    pub conditions: BTreeMap<String, String>,
    /// What a reader of its score should know.
    pub notes: Vec<String>,
    /// Only results that were read from a run's folder have one.
    pub summary: Option<Summary>,
}

/// What a leaderboard says about a model, besides its results.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub maker: Option<String>,
    pub open_weights: Option<bool>,
    pub link: Option<WebLink>,
}

/// How one model did on one item.
pub struct ItemResult {
    pub id: ItemId,
    /// The problem that the item comes from. The statistics treat the items of one problem as one observation.
    pub problem: ProblemId,
    pub title: String,
    /// The problem on its own site, as the source gives it. Nothing has checked that this is a web address.
    pub link: Option<String>,
    pub platform: Platform,
    /// It is empty if the results do not give it.
    pub contest: String,
    pub difficulty: Option<Difficulty>,
    pub day: NaiveDate,
    /// The share of the samples that passed, from 0 to 1.
    pub score: f64,
    /// Whether each sample passed. Empty where only the score was published.
    pub passes: Vec<bool>,
    /// How many samples are faults. They are not among `passes`.
    pub faults: usize,
    /// In our own repair runs, whether each failing program was mended.
    pub repairs: Vec<bool>,
    /// The item's tests rest on model-written references alone.
    pub model_tests: bool,
    /// The item's generated tests are graded as weak.
    pub weak_tests: bool,
    /// The tokens of its samples. Only a run that asked a model knows them.
    pub usage: Usage,
    /// Empty unless the item was read from a run's folder. Unlike `passes`, this includes samples that hit a fault.
    pub samples: Vec<Sample>,
}

/// One answer of a model, and how it was graded.
pub struct Sample {
    pub outcome: Outcome,
    pub answer: String,
}

impl ItemResult {
    /// An item with no samples yet.
    pub fn of_info(info: &ItemInfo) -> Self {
        Self {
            id: info.id.clone(),
            problem: info.problem.clone(),
            title: info.title.clone(),
            link: Some(info.link.clone()),
            platform: info.platform,
            contest: info.contest.clone(),
            difficulty: Some(info.difficulty),
            day: info.date.date_naive(),
            score: 0.0,
            passes: Vec::new(),
            faults: 0,
            repairs: Vec::new(),
            model_tests: info.model_tests,
            weak_tests: info.weak_tests,
            usage: Usage::default(),
            samples: Vec::new(),
        }
    }

    /// Its score if every fault were a failure, and if every fault were a pass.
    pub fn score_range(&self) -> [f64; 2] {
        if self.faults == 0 {
            return [self.score; 2];
        }
        let passed = self.passes.iter().filter(|passed| **passed).count();
        let samples = self.passes.len() + self.faults;
        [passed, passed + self.faults].map(|count| count as f64 / samples as f64)
    }

    /// Whether the selection takes this item. An item of unknown difficulty fails any filter on difficulty.
    pub fn is_in(&self, selection: &Selection) -> bool {
        let has_difficulty = selection.difficulties.is_empty()
            || self
                .difficulty
                .is_some_and(|own| selection.difficulties.contains(&own));
        selection.has_day(self.day)
            && selection.has_platform(self.platform)
            && selection.has_contest(&self.contest)
            && has_difficulty
            && !(selection.exclude_model_tests && self.model_tests)
            && !(selection.exclude_weak_tests && self.weak_tests)
    }
}

impl ModelResults {
    /// Results with no items yet.
    pub fn new(model: String, category: Category, origin: Origin, source: &str) -> Self {
        Self {
            model,
            category,
            origin,
            source: source.to_owned(),
            release: None,
            release_digest: None,
            cutoff: None,
            cutoff_basis: CutoffBasis::Operator,
            verified: false,
            released: None,
            profile: Profile::default(),
            price: None,
            generator: None,
            items: Vec::new(),
            unscored: Vec::new(),
            selection: Selection::default(),
            undated_missing: 0,
            partial_because: None,
            conditions: BTreeMap::from([("origin".to_owned(), origin.to_string())]),
            notes: Vec::new(),
            summary: None,
        }
    }

    /// The results of one of our own runs, whether from its folder or from an export.
    pub fn of_own_run(
        run: Provenance,
        source: &str,
        items: Vec<ItemResult>,
        unscored: Vec<ItemResult>,
    ) -> Self {
        let category = Category {
            scenario: run.scenario,
            cot: run.cot,
        };
        let mut results = Self::new(run.model, category, Origin::Contestbench, source);
        // An export of format 1 does not name its release, so it cannot be taken to share another run's.
        results
            .conditions
            .insert("release".to_owned(), "unknown".to_owned());
        results.conditions.extend(run.conditions);
        let listed = items.len() + unscored.len();
        let generator_cutoff = run
            .generator
            .as_ref()
            .and_then(|generator| generator.cutoff);
        Self {
            release: run.release,
            release_digest: run.release_digest,
            cutoff: run.cutoff,
            cutoff_basis: match run.cutoff.or(generator_cutoff) {
                Some(_) => CutoffBasis::SelfDeclared,
                None => CutoffBasis::Operator,
            },
            generator: run
                .generator
                .filter(|generator| !generator.model.eq_ignore_ascii_case(&results.model)),
            undated_missing: run.asked.unwrap_or(0).saturating_sub(listed),
            partial_because: run.partial_because,
            notes: run.notes,
            price: run.price,
            selection: run.selection.unwrap_or_default(),
            items,
            unscored,
            ..results
        }
    }

    /// The model's name, and in a repair of another model's programs that one's too.
    pub fn label(&self) -> String {
        model_label(&self.model, self.generator_name())
    }

    pub fn generator_name(&self) -> Option<&str> {
        Some(&self.generator.as_ref()?.model)
    }

    /// The items that it was asked to cover, with a score or without.
    pub fn asked(&self) -> impl Iterator<Item = &ItemResult> {
        self.items.iter().chain(&self.unscored)
    }

    /// Those of [`Self::asked`] that the selection takes.
    pub fn asked_in<'a>(&'a self, selection: &Selection) -> impl Iterator<Item = &'a ItemResult> {
        self.asked().filter(|item| item.is_in(selection))
    }

    /// Makes each fault a sample that failed.
    pub fn count_faults_as_wrong(&mut self) {
        self.items
            .extend(self.unscored.extract_if(.., |item| item.faults > 0));
        let mut count = 0;
        for item in self.items.iter_mut().filter(|item| item.faults > 0) {
            let failures = vec![false; std::mem::take(&mut item.faults)];
            count += failures.len();
            if self.category.scenario == Scenario::Repair {
                item.repairs.extend(&failures);
            }
            item.passes.extend(failures);
            item.score = share_passed(&item.passes);
        }
        if count > 0 {
            self.notes
                .push(format!("{} counted as wrong", counted(count, "fault")));
        }
    }

    /// The items that the selection takes.
    pub fn items_in(&self, selection: &Selection) -> Vec<&ItemResult> {
        self.items
            .iter()
            .filter(|item| item.is_in(selection))
            .collect()
    }
}

/// Names both models if one repairs the programs of another.
pub fn model_label(model: &str, generator: Option<&str>) -> String {
    match generator {
        Some(generator) if !generator.eq_ignore_ascii_case(model) => {
            format!("{model} repairing {generator}")
        }
        _ => model.to_owned(),
    }
}

/// Splits results into one slice for each category. They must be sorted by category, as the loader leaves them.
pub fn by_category(all: &[ModelResults]) -> impl Iterator<Item = &[ModelResults]> {
    all.chunk_by(|a, b| a.category == b.category)
}

/// The share of samples that passed, or 0 if there are none.
pub fn share_passed(passes: &[bool]) -> f64 {
    let passed = passes.iter().filter(|passed| **passed).count();
    passed as f64 / passes.len().max(1) as f64
}

/// Fails if the selection takes nothing, with a message that says what the results do hold.
pub fn ensure_any_selected(all: &[ModelResults], selection: &Selection) -> Result<()> {
    let items = || all.iter().flat_map(|results| &results.items);
    ensure!(
        selection.difficulties.is_empty() || items().any(|item| item.difficulty.is_some()),
        "the results give no difficulty; {} takes it from a release",
        Setting("release")
    );
    ensure!(
        selection.contests.is_empty() || items().any(|item| !item.contest.is_empty()),
        "the results give no contests; {} takes them from a release",
        Setting("release")
    );
    let asked = all.iter().flat_map(ModelResults::asked);
    selection.check_contests(asked.map(|item| item.contest.as_str()), "the results")?;
    let first = items().map(|item| item.day).min().unwrap_or_default();
    let last = items().map(|item| item.day).max().unwrap_or_default();
    ensure!(
        items().any(|item| item.is_in(selection)),
        "no problem is selected: the results have problems from {first} to {last}"
    );
    selection.warn_if_it_ends_long_after(last);
    Ok(())
}
