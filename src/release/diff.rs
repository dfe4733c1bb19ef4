//! What one release adds, withdraws and corrects against another, and why.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{Release, Tests};
use crate::problem::{Problem, id_key};
use crate::util::changed_fields;

#[derive(Default, Serialize)]
pub struct Diff {
    pub added: Vec<Change>,
    pub withdrawn: Vec<Change>,
    pub corrected: Vec<Change>,
    /// Of execution and output-prediction items.
    pub items_added: usize,
    pub items_withdrawn: usize,
    pub items_corrected: usize,
}

#[derive(Serialize)]
pub struct Change {
    pub id: String,
    pub why: String,
}

pub fn diff(before: &Release, after: &Release) -> Result<Diff> {
    let by_id = |release: &Release| {
        release
            .problems
            .iter()
            .enumerate()
            .map(|(place, problem)| (id_key(&problem.id), place))
            .collect::<BTreeMap<_, _>>()
    };
    let reasons = |release: &Release| {
        let left_out = if let Tests::Folder(folder) = &release.tests {
            folder.left_out()?
        } else {
            Vec::new()
        };
        anyhow::Ok(
            left_out
                .into_iter()
                .map(|left| {
                    (
                        id_key(&left.id),
                        format!("{}: {}", left.reason, left.detail),
                    )
                })
                .collect::<BTreeMap<_, _>>(),
        )
    };
    let (old, new, was_out, is_out, mut diff) = (
        by_id(before),
        by_id(after),
        reasons(before)?,
        reasons(after)?,
        Diff::default(),
    );
    for (key, problem) in new
        .iter()
        .map(|(key, place)| (key, &after.problems[*place]))
    {
        let (list, why) = match (
            old.get(key).map(|place| &before.problems[*place]),
            was_out.get(key),
        ) {
            (Some(earlier), _) if earlier == problem => continue,
            (Some(earlier), _) => (&mut diff.corrected, corrections(earlier, problem)),
            (None, Some(reason)) => (&mut diff.added, format!("no longer left out ({reason})")),
            (None, None) => (
                &mut diff.added,
                format!(
                    "from {} {}, held on {}",
                    problem.platform,
                    problem.contest,
                    problem.date.date_naive()
                ),
            ),
        };
        list.push(Change {
            id: problem.id.clone(),
            why,
        });
    }
    for (key, place) in old.iter().filter(|(key, _)| !new.contains_key(*key)) {
        let why = is_out
            .get(key)
            .cloned()
            .unwrap_or_else(|| format!("{} does not hold it", after.name));
        diff.withdrawn.push(Change {
            id: before.problems[*place].id.clone(),
            why,
        });
    }
    let [old, new] = [before, after].map(|release| {
        let asks = release
            .questions
            .iter()
            .map(|question| ((question.scenario(), &question.about.id), &question.ask));
        asks.collect::<BTreeMap<_, _>>()
    });
    let shared = new.keys().filter(|id| old.contains_key(*id)).count();
    let items_corrected = new
        .iter()
        .filter(|(id, ask)| old.get(*id).is_some_and(|earlier| earlier != *ask))
        .count();
    Ok(Diff {
        items_added: new.len() - shared,
        items_withdrawn: old.len() - shared,
        items_corrected,
        ..diff
    })
}

fn corrections(before: &Problem, after: &Problem) -> String {
    let shown = |problem: &Problem| {
        let mut fields = json!(problem);
        fields["tests"] = json!(problem.tests.origins);
        fields["evidence"].take();
        fields["erratum"].take();
        fields
    };
    let mut changes = changed_fields(&shown(before), &shown(after));
    if before.tests.origins == after.tests.origins
        && (before.tests != after.tests || before.evidence != after.evidence)
    {
        changes.push("its tests were replaced".to_owned());
    }
    if before.erratum != after.erratum {
        changes.push(after.erratum.as_ref().map_or_else(
            || "its erratum was removed".to_owned(),
            |reason| format!("erratum: {reason}"),
        ));
    }
    changes.join("; ")
}
