//! Turns the store's facts into dated, banded problems, and says which of them a release leaves out and why.

mod derived;
mod names;

pub use derived::{derivation_prefix, has_stale_items};
pub use names::Names;

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::{Erratum, Sources};
use crate::language::Language;
use crate::problem::{
    Build, Case, Checker, Content, Difficulty, Evidence, Flag, HelperRole, Helpers, MissingReason,
    Origin, Platform, Problem, Selection, Test, TestSummary, id_key,
};
use crate::statement::read_prose;
use crate::store::{Imported, Store, TestRef};
use crate::text::{digest, to_json};

const QUARANTINED: &str = "quarantined";

/// A problem that a release does not hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub id: String,
    pub platform: Platform,
    /// A flag, or `withdrawn`, `quarantined`, `undated`, `unfinished` or `duplicate`.
    pub reason: String,
    pub detail: String,
}

/// A test that an erratum keeps out of a release.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WithdrawnTest {
    /// The problem's id.
    pub id: String,
    pub digest: String,
    pub origin: Origin,
    pub reason: String,
}

/// One problem of the store.
pub struct StoredProblem {
    pub id: String,
    pub platform: Platform,
    pub content: Content,
    /// Unknown until a listing of its contest arrives.
    pub place: Option<Place>,
    /// Examples first. Withdrawn and repeated tests are not among them.
    pub tests: Vec<TestRef>,
    pub withdrawn: Vec<WithdrawnTest>,
    /// Each example's place on the page, which withdrawing another does not change.
    pub example_numbers: Vec<usize>,
    /// What an imported row says of its tests.
    imported_evidence: Option<Evidence>,
    pub build: Option<Build>,
    /// A checker program or an erratum has settled whether several answers are valid.
    pub is_checker_settled: bool,
    pub helpers: Helpers,
    pub model_written: Vec<HelperRole>,
    pub erratum: Option<String>,
    pub left_out: Option<LeftOut>,
}

/// What a problem owes to the earliest contest that held it.
#[derive(Clone)]
pub struct Place {
    pub contest: String,
    pub date: DateTime<Utc>,
    pub link: String,
    pub difficulty: Difficulty,
    pub provisional: bool,
}

pub struct Catalog<'a> {
    pub store: &'a Store,
    pub sources: &'a Sources,
    ids: Vec<String>,
    /// For each problem that is another one under a second id, the id that counts.
    copies: HashMap<String, String>,
}

impl<'a> Catalog<'a> {
    pub fn new(store: &'a Store, sources: &'a Sources) -> Result<Self> {
        let mut catalog = Self {
            store,
            sources,
            ids: store.ids()?,
            copies: HashMap::new(),
        };
        catalog.copies = catalog.find_copies()?;
        Ok(catalog)
    }

    /// Codeforces gives a shared problem an id in each round. The title and examples show it to be one problem.
    fn find_copies(&self) -> Result<HashMap<String, String>> {
        let mut alike: HashMap<String, Vec<_>> = HashMap::new();
        for id in &self.ids {
            if let Some((platform, content)) = self.store.collected(id)?
                && !content.examples.is_empty()
                && let Some((contest, _)) = self.store.appearances(id)?.first()
            {
                let likeness = digest([
                    platform.to_string(),
                    content.title,
                    to_json(&content.examples),
                ]);
                alike
                    .entry(likeness)
                    .or_default()
                    .push((contest.start, id.len(), id));
            }
        }
        let mut copies = HashMap::new();
        for mut group in alike.into_values() {
            group.sort();
            copies.extend(
                group[1..]
                    .iter()
                    .map(|copy| (copy.2.clone(), group[0].2.clone())),
            );
        }
        Ok(copies)
    }

    /// The id under which a problem is released: its own, unless it is another one under a second id.
    pub fn original_of<'b>(&'b self, id: &'b str) -> &'b str {
        self.copies.get(id).map_or(id, String::as_str)
    }

    /// The selected problems in order of id, read one at a time. An undated one is in every window.
    pub fn selected(&self, selection: &Selection) -> impl Iterator<Item = Result<StoredProblem>> {
        let is_selected = |item: &StoredProblem| match &item.place {
            Some(place) => selection.has(item.platform, place.date, place.difficulty),
            None => selection.has_platform(item.platform),
        };
        self.ids
            .iter()
            .map(|id| self.item(id))
            .filter(move |item| item.as_ref().map_or(true, is_selected))
    }

    pub fn find(&self, id: &str) -> Result<Option<StoredProblem>> {
        let key = id_key(id);
        self.ids
            .iter()
            .find(|held| held.eq_ignore_ascii_case(&key))
            .map(|id| self.item(id))
            .transpose()
    }

    /// The operator's errata that correct nothing, as after a slip of the hand.
    pub fn idle_errata(&self) -> Result<Vec<String>> {
        let mut idle = Vec::new();
        for (id, erratum) in self.sources.errata.own() {
            let Some(item) = self.find(id)? else {
                idle.push(format!("the erratum [{id}] names no problem of the store"));
                continue;
            };
            let withdrawn: Vec<_> = item
                .withdrawn
                .iter()
                .map(|test| (test.origin, test.digest.as_str()))
                .collect();
            for named in erratum.unmatched_withdrawals(&withdrawn) {
                idle.push(format!(
                    "the erratum [{id}] withdraws {named}, which is none of its tests"
                ));
            }
        }
        Ok(idle)
    }

    pub fn item(&self, id: &str) -> Result<StoredProblem> {
        let imported = self.store.imported(id)?;
        let collected = self.store.collected(id)?;
        // A statement that has gone behind the paywall is still whole in the imported row.
        let collected = collected
            .filter(|(_, content)| imported.is_none() || !content.flags.contains(&Flag::Paid));
        let (platform, mut content) = collected
            .or_else(|| imported.as_ref().map(|row| (row.platform, content_of(row))))
            .with_context(|| format!("{id} is no longer in the store"))?;

        let source = self.sources.of(platform);
        let mut appearances = self.store.appearances(id)?;
        // Practice sets borrow old problems, and would make them look fresh. Regular rounds share only new ones.
        appearances.retain(|(contest, entry)| {
            entry.borrowed_from.is_none() || source.contests.takes(contest)
        });
        content.rating = content.rating.or_else(|| {
            appearances
                .iter()
                .find_map(|(_, entry)| entry.rating.clone())
        });
        let imported_evidence = imported.as_ref().and_then(|row| row.evidence.clone());
        let mut place = imported.map(|row| Place {
            contest: row.contest,
            date: row.date,
            link: row.link,
            difficulty: row.difficulty,
            provisional: row.provisional,
        });
        if let Some((contest, entry)) = appearances.first() {
            let (difficulty, provisional) = match (
                source.band(content.rating.as_ref(), contest, &entry.label),
                place,
            ) {
                (band, Some(imported)) if band.provisional => {
                    (imported.difficulty, imported.provisional)
                }
                (band, _) => (band.difficulty, band.provisional),
            };
            let link = format!("{}{}", platform.site(), entry.path);
            place = Some(Place {
                contest: contest.id.clone(),
                date: contest.start,
                link,
                difficulty,
                provisional,
            });
        }

        let erratum = self.sources.errata.of(id);
        erratum
            .iter()
            .for_each(|erratum| erratum.correct(&mut content));
        let reason_to_withdraw =
            |test: &TestRef| erratum?.reason_to_withdraw(test.origin, &test.digest);
        let example = |case: &Case| TestRef {
            origin: Origin::Example,
            digest: case.digest(),
        };
        let mut tests = Vec::new();
        let mut withdrawn = Vec::new();
        let examples = content.examples.iter().map(example);
        for test in examples.chain(self.store.test_refs(id)?) {
            match reason_to_withdraw(&test) {
                None => tests.push(test),
                Some(reason) => withdrawn.push(WithdrawnTest {
                    id: id.to_owned(),
                    digest: test.digest,
                    origin: test.origin,
                    reason: reason.to_owned(),
                }),
            }
        }
        let mut seen = HashSet::new();
        tests.retain(|test| seen.insert(test.digest.clone()));
        let (examples, example_numbers) = content
            .examples
            .into_iter()
            .zip(0..)
            .filter(|(case, _)| reason_to_withdraw(&example(case)).is_none())
            .unzip();
        content.examples = examples;
        let mut helpers = erratum
            .map(|erratum| erratum.helpers.clone())
            .unwrap_or_default();
        let model_written = take_assists(self.store.assists(id)?, &mut content, &mut helpers);
        content.flags.remove(&Flag::NoExamples);
        content
            .flags
            .extend(tests.is_empty().then_some(Flag::NoExamples));

        let build = self.store.build(id)?.map(|(build, _)| build);
        let is_checker_settled = matches!(content.checker, Checker::Program { .. })
            || erratum.is_some_and(Erratum::settles_checker);
        // Trusted tests make up for references that disagree, but not for a checker that refuses right answers.
        let is_doubted = |missing_reason: &&MissingReason| match missing_reason {
            MissingReason::SeveralAnswers { .. } => !is_checker_settled,
            MissingReason::Agreement { .. } => {
                tests.iter().all(|test| test.origin == Origin::Example)
            }
            _ => false,
        };
        let reason = if let Some(erratum) = erratum.filter(|erratum| erratum.withdraw) {
            Some(("withdrawn".to_owned(), erratum.reason.clone()))
        } else if let Some(first) = self.copies.get(id) {
            Some((
                "duplicate".to_owned(),
                format!("it is the same problem as {first}"),
            ))
        } else if let Some(flag) = content.flags.first() {
            Some((flag.to_string(), flag.explanation().to_owned()))
        } else if let Some(missing_reason) = build
            .as_ref()
            .and_then(|build| build.missing_reason.as_ref())
            .filter(is_doubted)
        {
            Some((QUARANTINED.to_owned(), missing_reason.to_string()))
        } else if place.is_none() {
            Some((
                "undated".to_owned(),
                "no listing of the contest that first held it has been collected".to_owned(),
            ))
        } else {
            let running = appearances
                .first()
                .filter(|(contest, _)| !contest.is_over(Utc::now()));
            running.map(|(contest, _)| {
                (
                    "unfinished".to_owned(),
                    format!("contest {} is not over", contest.id),
                )
            })
        };
        let left_out = reason.map(|(reason, detail)| LeftOut {
            id: id.to_owned(),
            platform,
            reason,
            detail,
        });
        Ok(StoredProblem {
            id: id.to_owned(),
            platform,
            content,
            place,
            tests,
            withdrawn,
            example_numbers,
            imported_evidence,
            build,
            is_checker_settled,
            helpers,
            model_written,
            erratum: erratum.map(|erratum| erratum.reason.clone()),
            left_out,
        })
    }
}

/// Uses a model's work where the operator has given none, and names those that are used.
fn take_assists(
    mut assists: BTreeMap<HelperRole, String>,
    content: &mut Content,
    helpers: &mut Helpers,
) -> Vec<HelperRole> {
    let mut used = Vec::new();
    if let Some(source) = assists
        .remove(&HelperRole::Checker)
        .filter(|_| content.flags.contains(&Flag::SeveralAnswers))
    {
        content.set_checker(Checker::Program {
            language: Language::DEFAULT,
            source,
        });
        used.push(HelperRole::Checker);
    }
    // The operator's generator or validator was written to go with what is read from the statement.
    let is_mended = helpers.digest().is_some();
    if let Some(text) = assists.remove(&HelperRole::Spec).filter(|_| !is_mended) {
        helpers.spec = Some(text);
        used.push(HelperRole::Spec);
    }
    // Nothing vouches for a model's generator but a validator.
    let has_validator = helpers.validator.is_some() || assists.contains_key(&HelperRole::Validator);
    for (role, helper) in [
        (HelperRole::Generator, &mut helpers.generator),
        (HelperRole::Validator, &mut helpers.validator),
    ] {
        if let Some(source) = assists
            .remove(&role)
            .filter(|_| helper.is_none() && has_validator)
        {
            *helper = Some((Language::DEFAULT, source));
            used.push(role);
        }
    }
    used
}

/// An imported row's content, with the checker that the row names or else the one that its prose calls for.
pub fn content_of(row: &Imported) -> Content {
    let mut content = row.content.clone();
    read_prose(&mut content);
    if let Some(checker) = &row.checker {
        content.set_checker(checker.clone());
    }
    content
}

impl StoredProblem {
    /// The tests with their data, read one at a time.
    pub fn read_tests<'b>(&'b self, store: &'b Store) -> impl Iterator<Item = Result<Test>> + 'b {
        self.tests.iter().map(|test| {
            let example =
                |case: &&Case| test.origin == Origin::Example && case.digest() == test.digest;
            let case = match self.content.examples.iter().find(example) {
                Some(example) => example.clone(),
                None => store.test(&self.id, test)?,
            };
            Ok(Test {
                origin: test.origin,
                case,
            })
        })
    }

    pub fn has_tests(&self, origin: Origin) -> bool {
        self.tests.iter().any(|test| test.origin == origin)
    }

    /// Whether programs can be graded on it, or could be if its references agreed.
    pub fn is_gradable(&self) -> bool {
        self.left_out
            .as_ref()
            .is_none_or(|left_out| left_out.reason == QUARANTINED)
    }

    /// Whether its solutions suggest that an example's output is only one of several right answers.
    pub fn may_have_several_answers(&self) -> bool {
        let missing_reason = self
            .build
            .as_ref()
            .and_then(|build| build.missing_reason.as_ref());
        matches!(missing_reason, Some(MissingReason::SeveralAnswers { .. }))
    }

    pub fn examples_only(&self) -> bool {
        self.tests.iter().all(|test| test.origin == Origin::Example)
    }

    pub fn test_summary(&self) -> TestSummary {
        TestSummary::of(
            self.tests
                .iter()
                .map(|test| (test.origin, test.digest.as_str())),
        )
    }

    /// How far its generated tests can be trusted, or those that an imported row says were generated.
    pub fn evidence(&self) -> Option<Evidence> {
        let built = self
            .build
            .as_ref()
            .and_then(|build| build.evidence.clone())
            .filter(|_| self.has_tests(Origin::Generated));
        let imported = self
            .imported_evidence
            .clone()
            .filter(|_| self.has_tests(Origin::Imported));
        built
            .into_iter()
            .chain(imported)
            .max_by_key(|evidence| evidence.model_written)
    }

    /// The record that a release would hold, if the problem has a date.
    pub fn problem(&self) -> Option<Problem> {
        let Place {
            contest,
            date,
            link,
            difficulty,
            provisional,
        } = self.place.clone()?;
        Some(Problem {
            id: self.id.clone(),
            platform: self.platform,
            contest,
            date,
            link,
            difficulty,
            provisional,
            content: self.content.clone(),
            examples_only: self.examples_only(),
            tests: self.test_summary(),
            spec: self.build.as_ref().and_then(|build| build.spec.clone()),
            erratum: self.erratum.clone(),
            model_written: self.model_written.clone(),
            evidence: self.evidence(),
        })
    }
}
