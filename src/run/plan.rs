//! Which items a run takes, and for each sample whether its answer is here or has to be asked for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use chrono::NaiveDate;

use super::record::{Given, Identity, SavedReply};
use super::replies;
use super::summary::NotGraded;
use crate::judge::{Outcome, Verdict};
use crate::llm::{Client, Prompt, Style, extract};
use crate::problem::{ItemId, ItemInfo, Scenario, Selection};
use crate::release::Release;
use crate::release::answers::{AnswerRow, Answers};
use crate::scenario::{Item, repair};
use crate::text::{counted, digest, some_of, to_json};

#[derive(Clone, Copy)]
pub enum Source<'a> {
    File(&'a Answers),
    Model(&'a Client, &'a Prompt),
}

pub struct Evaluation<'a> {
    pub release: &'a Release,
    pub selection: Selection,
    pub limit: Option<usize>,
    pub identity: Identity,
    pub style: Style,
    pub source: Source<'a>,
    /// The programs that repair starts from.
    pub earlier: Option<&'a Answers>,
    pub cutoff: Option<NaiveDate>,
    pub out: PathBuf,
}

pub struct Posed<'a> {
    pub item: Item<'a>,
    pub info: ItemInfo,
    pub samples: Vec<Sample>,
}

pub enum Sample {
    Given(Given),
    Wanted { prompt: Arc<str>, asked: String },
    Fault(String),
}

/// By an item's place and a sample's.
pub type Outcomes = BTreeMap<(usize, usize), Outcome>;

impl<'a> Evaluation<'a> {
    fn file(&self) -> Option<&'a Answers> {
        if let Source::File(answers) = self.source {
            Some(answers)
        } else {
            None
        }
    }

    /// Stands for the answers that came from a file, and the programs that repair starts from.
    pub(super) fn answers_digest(&self) -> Option<String> {
        let digests: Vec<_> = self
            .file()
            .into_iter()
            .chain(self.earlier)
            .map(Answers::digest)
            .collect();
        (!digests.is_empty()).then(|| digest(digests))
    }

    /// The items that the run takes, with no samples yet.
    pub(super) fn items(&self) -> Result<(Vec<Posed<'a>>, NotGraded)> {
        let (release, scenario, mut left) =
            (self.release, self.identity.scenario, NotGraded::default());
        let (selected, held): (Vec<_>, HashSet<_>) = if scenario.asks_for_programs() {
            let selected = release.select(&self.selection);
            left.examples_only = selected
                .examples_only
                .iter()
                .map(|problem| problem.id.clone())
                .collect();
            (
                selected.problems.into_iter().map(Item::Problem).collect(),
                release
                    .problems
                    .iter()
                    .map(|problem| problem.id.clone())
                    .collect(),
            )
        } else {
            let held = release
                .select_questions(scenario, &Selection::default())
                .into_iter()
                .map(|question| question.info.id.clone());
            (
                release
                    .select_questions(scenario, &self.selection)
                    .into_iter()
                    .map(Item::Question)
                    .collect(),
                held.collect(),
            )
        };
        let (files, mut posed): (Vec<_>, _) = (
            self.file().into_iter().chain(self.earlier).collect(),
            Vec::new(),
        );
        for (item, info) in selected.into_iter().map(|item| (item, item.info())) {
            if let Item::Problem(problem) = item
                && problem.content.starter_in(self.identity.language).is_none()
            {
                left.other_language.push(info.id);
            } else if files
                .iter()
                .all(|answers| answers.rows.contains_key(&info.id.clone()))
            {
                posed.push(Posed {
                    item,
                    info,
                    samples: Vec::new(),
                });
            } else {
                left.problems_without_answer.push(info.id);
            }
        }
        posed.sort_by_cached_key(|posed| posed.info.id.clone());
        posed.truncate(self.limit.unwrap_or(usize::MAX));
        let taken: HashSet<_> = posed.iter().map(|posed| posed.info.id.clone()).collect();
        for (key, answer) in files
            .iter()
            .take(1)
            .flat_map(|answers| &answers.rows)
            .filter(|(key, _)| !taken.contains(*key))
        {
            let list = if held.contains(key) {
                &mut left.answers_outside_selection
            } else {
                &mut left.answers_without_problem
            };
            list.push(answer.id.clone());
        }
        if posed.is_empty() {
            let cause = if held.is_empty() {
                format!("{} has no items for {scenario}", release.name)
            } else if left.examples_only.iter().any(|id| {
                files
                    .iter()
                    .all(|answers| answers.rows.contains_key(&id.clone()))
            }) {
                format!(
                    "{} with no hidden tests left out; --include-examples-only takes them",
                    counted(left.examples_only.len(), "problem")
                )
            } else if left.answers_outside_selection.is_empty() && !files.is_empty() {
                format!(
                    "{} holds none of the answers' ids ({})",
                    release.name,
                    some_of(&left.answers_without_problem)
                )
            } else {
                format!(
                    "the selection takes no item that can be answered; {}",
                    release.describe()
                )
            };
            bail!("there is nothing to grade: {cause}");
        }
        posed.retain(|posed| {
            self.identity
                .shard
                .is_none_or(|shard| shard.has(&posed.info.problem))
        });
        Ok((posed, left))
    }

    pub(super) fn given(&self, item: Item, SavedReply { reply, asked, .. }: &SavedReply) -> Given {
        let kept = self.earlier.map(|_| false);
        Given {
            answer: item.extract(&reply.text, self.style),
            kept,
            asked: Some(asked.clone()),
            adjustments: reply.adjustments.clone(),
            cut_off: reply.cut_off,
            tokens: Some(reply.tokens),
            passed_in_file: None,
        }
    }

    fn in_file(&self, item: Item, row: &AnswerRow, sample: usize) -> Given {
        let text = &row.samples[sample];
        let answer = match item {
            _ if row.are_raw => item.extract(text, self.style),
            Item::Question(_)
                if !item.asks_for_output() && text.trim_start().starts_with("assert ") =>
            {
                extract::value(text)
            }
            _ => text.clone(),
        };
        Given {
            answer,
            passed_in_file: row.passed.as_ref().map(|passed| passed[sample]),
            ..Given::default()
        }
    }

    /// The programs that repair starts from.
    pub(super) fn earlier_programs(&self, posed: &Posed) -> Option<Vec<String>> {
        let row = self.earlier?.rows.get(&posed.info.id.clone())?;
        Some(
            (0..row.samples.len())
                .map(|sample| self.in_file(posed.item, row, sample).answer)
                .collect(),
        )
    }

    /// Gives each item its samples. `before` has the verdicts of the programs that repair starts from.
    pub(super) fn fill(&self, posed: &mut [Posed], before: &Outcomes) -> Result<()> {
        let items: HashMap<_, _> = posed
            .iter()
            .map(|posed| (posed.info.id.clone(), posed.item))
            .collect();
        let mut replies = replies::read(&self.out, |kept| {
            Some(self.given(*items.get(&kept.id)?, kept))
        })?;
        let asking = self.identity.asking.as_ref();
        for (place, posed) in posed.iter_mut().enumerate() {
            let (
                programs,
                Posed {
                    item,
                    info,
                    samples,
                },
            ) = (self.earlier_programs(posed).unwrap_or_default(), posed);
            let row = |answers: Option<&'a Answers>| answers?.rows.get(&info.id.clone());
            let (row, earlier) = (row(self.file()), row(self.earlier));
            let count = earlier
                .or(row)
                .map_or(asking.and_then(|asking| asking.n).unwrap_or(1), |row| {
                    row.samples.len()
                });
            ensure!(
                row.is_none_or(|row| row.samples.len() == count),
                "{} needs {}, one for each program of the run",
                info.id,
                counted(count, "answer")
            );
            let mut shared: Option<Arc<str>> = None;
            for sample in 0..count {
                let failed = programs.get(sample).zip(before.get(&(place, sample)));
                samples.push(match (failed, self.source, row) {
                    (Some((_, outcome)), ..)
                        if outcome.verdict == Verdict::Fault
                            || earlier.is_some_and(|earlier| earlier.faults.contains(&sample)) =>
                    {
                        Sample::Fault("the sample is a fault in the generation run".to_owned())
                    }
                    (Some((program, outcome)), ..) if outcome.verdict == Verdict::Accepted => {
                        Sample::Given(Given {
                            answer: program.clone(),
                            kept: Some(true),
                            ..Given::default()
                        })
                    }
                    (_, _, Some(row)) => Sample::Given(Given {
                        kept: failed.map(|_| false),
                        ..self.in_file(*item, row, sample)
                    }),
                    (_, Source::Model(_, template), _) => {
                        // Not the prompt, whose failing test may change with the release: a program gets one try.
                        let asked = digest([
                            to_json(&item.values(self.style.language)),
                            failed.map(|failed| failed.0.clone()).unwrap_or_default(),
                        ])[..16]
                            .to_owned();
                        match (
                            replies.remove(&(info.id.clone(), sample, asked.clone())),
                            failed.zip(asking.and_then(|asking| asking.feedback)),
                        ) {
                            (Some(given), _) => Sample::Given(given),
                            (None, Some(((program, outcome), feedback))) => Sample::Wanted {
                                prompt: template
                                    .render(repair::values(
                                        *item,
                                        self.style.language,
                                        program,
                                        outcome,
                                        feedback,
                                    ))?
                                    .into(),
                                asked,
                            },
                            (None, None) => Sample::Wanted {
                                prompt: {
                                    let prompt = shared.take().map_or_else(
                                        || {
                                            template
                                                .render(item.values(self.style.language))
                                                .map(Arc::from)
                                        },
                                        Ok,
                                    )?;
                                    shared.insert(prompt).clone()
                                },
                                asked,
                            },
                        }
                    }
                    (_, Source::File(_), None) => bail!("{} has no answer", info.id),
                });
            }
        }
        Ok(())
    }

    /// In a file of repairs, a program that passes and is the same as its original was kept.
    pub(super) fn was_kept(
        &self,
        id: &ItemId,
        sample: usize,
        given: &Given,
        outcome: &Outcome,
    ) -> Option<bool> {
        let originals = self
            .file()
            .filter(|_| self.identity.scenario == Scenario::Repair)?
            .rows
            .get(&id.clone())?
            .originals
            .as_ref()?;
        Some(
            outcome.verdict == Verdict::Accepted && originals[sample].trim() == given.answer.trim(),
        )
    }
}
