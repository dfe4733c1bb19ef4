//! What goes with a run's score wherever that is shown: whose it is, what it was asked to cover, and how it was graded.

use std::collections::BTreeMap;

use super::doubts;
use super::folder::Run;
use super::summary::Summary;
use crate::problem::Selection;
use crate::release::answers::Provenance;
use crate::text::{Setting, counted, digest, some_of};

/// How many hex digits of a digest tell releases and prompts apart.
const DIGEST_DIGITS: usize = 12;

impl Run {
    pub fn provenance(&self) -> Provenance {
        let summary = &self.summary;
        let Summary {
            identity,
            conditions,
            ..
        } = summary;
        // An older run did not record which items it lacks, so its settings have to tell.
        let mut left_out = summary.not_graded.problems_without_answer.len();
        let mut partial_because = self.why_partial();
        if let Some(missing) = summary.missing {
            left_out = missing;
            partial_because = None;
        }
        Provenance {
            model: identity.model.clone(),
            scenario: identity.scenario,
            cot: identity.cot,
            cutoff: conditions.cutoff,
            language: Some(identity.language),
            release: Some(conditions.release.clone()),
            release_digest: Some(conditions.release_digest.clone()),
            selection: Some(self.selection().clone()),
            asked: Some(self.items.len() + left_out),
            partial_because,
            generator: summary.generator.clone(),
            conditions: comparable_settings(summary),
            notes: self.notes(),
            price: summary.price,
        }
    }

    /// What it was asked to cover.
    pub(super) fn selection(&self) -> &Selection {
        match &self.summary.inherited {
            Some(inherited) => &inherited.selection,
            None => &self.summary.conditions.selection,
        }
    }

    /// Set if the run is a shard, or stopped at a limit.
    pub fn why_partial(&self) -> Option<String> {
        if let Some(shard) = self.summary.identity.shard {
            return Some(format!(
                "is only part {} of {}; `merge` joins the parts",
                shard.part, shard.of
            ));
        }
        // A limit that the run did not reach left nothing out.
        let limit = self.summary.conditions.limit?;
        if limit != self.items.len() || self.summary.missing == Some(0) {
            return None;
        }
        Some(format!("was run with {} {limit}", Setting("limit")))
    }

    /// The doubts are sought anew, because the summary of an older run has none.
    fn notes(&self) -> Vec<String> {
        let summary = &self.summary;
        let mut notes: Vec<String> = doubts::find(summary, &self.results)
            .into_iter()
            .map(|doubt| doubt.finding)
            .collect();
        notes.extend(narrowing(self.selection()));
        let unfit = summary.not_graded.other_language.len();
        if unfit > 0 {
            notes.push(format!(
                "{} left out that cannot be asked in {}",
                counted(unfit, "problem"),
                Vec::from_iter(
                    summary
                        .languages()
                        .iter()
                        .map(|language| language.descriptor().title)
                )
                .join(" or ")
            ));
        }
        let asked_again = self
            .results
            .iter()
            .filter(|sample| sample.answer.asked_again)
            .count();
        if asked_again > 0 {
            notes.push(format!(
                "{} asked again with a higher cap",
                counted(asked_again, "cut-off sample")
            ));
        }
        // The addresses themselves are left out, since a score is published and they may be private.
        if summary.addresses.len() > 1 {
            notes.push(format!(
                "its replies came from {} servers",
                summary.addresses.len()
            ));
        }
        notes
    }
}

/// A window of dates is what every score has, but a score on the easy problems alone is easily misread.
fn narrowing(selection: &Selection) -> Option<String> {
    let difficulties = selection.difficulties.iter().map(ToString::to_string);
    let platforms = selection.platforms.iter().map(ToString::to_string);
    let kinds: Vec<String> = difficulties
        .chain(platforms)
        .chain(selection.contests.clone())
        .collect();
    (!kinds.is_empty()).then(|| format!("run on {} only", some_of(&kinds)))
}

/// Sampling is not among these, because each model is run as its makers advise.
fn comparable_settings(summary: &Summary) -> BTreeMap<String, String> {
    let Summary {
        identity,
        conditions,
        ..
    } = summary;
    let short = |digest: &str| digest.chars().take(DIGEST_DIGITS).collect::<String>();
    let mut settings = vec![("release", short(&conditions.release_digest))];
    if identity.scenario.asks_for_programs() {
        let limits = conditions.limits;
        let languages = Vec::from_iter(summary.languages().iter().map(ToString::to_string));
        settings.push(("language", languages.join(", ")));
        settings.push(("interpreter", conditions.interpreter.clone()));
        let times = match conditions.own_time_limits {
            None => format!(
                "{} ms of CPU, {} ms of waiting",
                limits.cpu_ms, limits.wall_ms
            ),
            Some(own) if own.has_fixed_wall_limit => {
                format!(
                    "each problem's time limit, {} ms of waiting",
                    limits.wall_ms
                )
            }
            Some(_) => "each problem's time limit".to_owned(),
        };
        let sizes = format!(
            "{} MiB, {} MiB of output",
            limits.memory_mb, limits.output_mb
        );
        settings.push(("limits", format!("{times}, {sizes}")));
    }
    if let Some(asking) = &identity.asking {
        // A system message is a part of the prompt.
        let prompt = match &asking.system {
            Some(system) => digest([&asking.prompt, system]),
            None => asking.prompt.clone(),
        };
        settings.push(("prompt", short(&prompt)));
        if let Some(feedback) = asking.feedback {
            settings.push(("feedback", feedback.to_string()));
        }
    }
    if let Some(generator) = &summary.generator {
        let is_own = generator.model.eq_ignore_ascii_case(&identity.model);
        let whose = if is_own { "its own" } else { &generator.model };
        settings.push(("programs", whose.to_owned()));
    }
    let inherited = summary
        .inherited
        .iter()
        .flat_map(|earlier| earlier.asking.clone());
    settings
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .chain(inherited)
        .collect()
}
