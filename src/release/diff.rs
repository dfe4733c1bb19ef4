//! What one release adds, withdraws and corrects against another, and why.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::Release;
use crate::catalog::WithdrawnTest;
use crate::problem::{Origin, Problem, ProblemId};
use crate::text::{changed_fields, counted, some_of};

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
    pub id: ProblemId,
    pub why: String,
    /// The tests of the earlier release that an erratum withdraws from the later one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withdrawn_tests: Vec<WithdrawnTest>,
}

impl Change {
    fn of(problem: &Problem, why: String) -> Self {
        Self {
            id: problem.id.clone(),
            why,
            withdrawn_tests: Vec::new(),
        }
    }
}

pub fn diff(before: &Release, after: &Release) -> Result<Diff> {
    let old = problems_by_id(before);
    let new = problems_by_id(after);
    let was_out = reasons_left_out(before)?;
    let is_out = reasons_left_out(after)?;
    let withdrawn_tests = after.withdrawn_tests()?;

    let mut diff = Diff::default();
    for (key, problem) in &new {
        match (old.get(key), was_out.get(key)) {
            (Some(earlier), _) if earlier == problem => {}
            (Some(earlier), _) => {
                let tests =
                    TestChanges::between(before, earlier, after, problem, &withdrawn_tests)?;
                let why = corrections(earlier, problem, &tests);
                diff.corrected.push(Change {
                    withdrawn_tests: tests.withdrawn,
                    ..Change::of(problem, why)
                });
            }
            (None, Some(reason)) => {
                let why = format!("no longer left out ({reason})");
                diff.added.push(Change::of(problem, why));
            }
            (None, None) => {
                let day = problem.date.date_naive();
                let why = format!(
                    "from {} {}, held on {day}",
                    problem.platform, problem.contest
                );
                diff.added.push(Change::of(problem, why));
            }
        }
    }
    for (key, problem) in old.iter().filter(|(key, _)| !new.contains_key(*key)) {
        let why = is_out
            .get(key)
            .cloned()
            .unwrap_or_else(|| format!("{} does not hold it", after.name));
        diff.withdrawn.push(Change::of(problem, why));
    }

    count_item_changes(before, after, &mut diff);
    Ok(diff)
}

fn count_item_changes(before: &Release, after: &Release, diff: &mut Diff) {
    let mut unmatched: BTreeMap<_, _> = before
        .questions
        .iter()
        .map(|question| (question.key(), &question.body))
        .collect();
    for question in &after.questions {
        match unmatched.remove(&question.key()) {
            None => diff.items_added += 1,
            Some(earlier) if *earlier != question.body => diff.items_corrected += 1,
            Some(_) => {}
        }
    }
    diff.items_withdrawn = unmatched.len();
}

fn problems_by_id(release: &Release) -> BTreeMap<ProblemId, &Problem> {
    let problems = release.problems.iter();
    problems
        .map(|problem| (problem.id.clone(), problem))
        .collect()
}

fn reasons_left_out(release: &Release) -> Result<BTreeMap<ProblemId, String>> {
    let mut reasons = BTreeMap::new();
    for left_out in release.left_out()? {
        let reason = format!("{}: {}", left_out.reason, left_out.detail);
        reasons.insert(left_out.id.clone(), reason);
    }
    Ok(reasons)
}

/// What became of the tests that a problem had in the earlier release.
#[derive(Default)]
struct TestChanges {
    withdrawn: Vec<WithdrawnTest>,
    /// Some went for another cause than an erratum, and others came.
    were_replaced: bool,
}

impl TestChanges {
    fn between(
        old_release: &Release,
        before: &Problem,
        new_release: &Release,
        after: &Problem,
        all_withdrawn: &[WithdrawnTest],
    ) -> Result<Self> {
        let mut changes = Self::default();
        if before.tests == after.tests {
            return Ok(changes);
        }
        let old = test_digests(old_release, before)?;
        let new = test_digests(new_release, after)?;
        let mut lost: HashSet<_> = old.difference(&new).collect();
        for test in all_withdrawn.iter().filter(|test| test.id == after.id) {
            if lost.remove(&test.digest) {
                changes.withdrawn.push(test.clone());
            }
        }
        let has_same_counts = before.tests.origins == after.tests.origins;
        changes.were_replaced = has_same_counts && changes.withdrawn.is_empty()
            || !lost.is_empty() && !new.is_subset(&old);
        Ok(changes)
    }

    /// One sentence for each reason that tests were withdrawn for.
    fn withdrawals(&self) -> Vec<String> {
        let mut by_reason: BTreeMap<(&str, Origin), Vec<String>> = BTreeMap::new();
        for test in &self.withdrawn {
            by_reason
                .entry((&test.reason, test.origin))
                .or_default()
                .push(format!("{:.12}", test.digest));
        }
        let mut sentences = Vec::new();
        for ((reason, origin), digests) in by_reason {
            sentences.push(format!(
                "withdrew {} ({}): {reason}",
                counted(digests.len(), &format!("{origin} test")),
                some_of(&digests)
            ));
        }
        sentences
    }
}

fn test_digests(release: &Release, problem: &Problem) -> Result<HashSet<String>> {
    let mut digests = HashSet::new();
    release.read_tests(problem, &mut |test| {
        digests.insert(test.case.digest());
        Ok(())
    })?;
    Ok(digests)
}

/// Everything that changed in a problem, in words.
fn corrections(before: &Problem, after: &Problem, tests: &TestChanges) -> String {
    let shown = |problem: &Problem| {
        let mut fields = json!(problem);
        fields["tests"] = json!(problem.tests.origins);
        fields["erratum"].take();
        // New tests always come with new evidence, so that is not listed as a change of its own.
        if before.tests != after.tests {
            fields["evidence"].take();
        }
        fields
    };
    let mut changes = changed_fields(&shown(before), &shown(after));
    if tests.were_replaced {
        changes.push("its tests were replaced".to_owned());
    }
    changes.extend(tests.withdrawals());
    if before.erratum != after.erratum {
        match &after.erratum {
            None => changes.push("its erratum was removed".to_owned()),
            Some(reason) if tests.withdrawn.iter().any(|test| test.reason == *reason) => {}
            Some(reason) => changes.push(format!("erratum: {reason}")),
        }
    }
    changes.join("; ")
}
