//! Finds problems that the store holds under two ids.
//!
//! Codeforces gives a problem that two rounds share an id in each. The same title and examples show it to be one problem.

use std::collections::HashMap;

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::problem::ProblemId;
use crate::store::Store;
use crate::text::{digest, to_json};

struct Candidate<'a> {
    id: &'a ProblemId,
    first_held: DateTime<Utc>,
}

/// For each copy, the id of the original. That is the one from the earliest contest, and then the one with the lowest id.
pub fn find_originals(store: &Store, ids: &[ProblemId]) -> Result<HashMap<ProblemId, ProblemId>> {
    let mut groups: HashMap<String, Vec<Candidate>> = HashMap::new();
    for id in ids {
        if let Some((platform, content)) = store.collected(id)?
            && !content.examples.is_empty()
            && let Some((contest, _)) = store.appearances(id)?.first()
        {
            let likeness = digest([
                platform.to_string(),
                content.title,
                to_json(&content.examples),
            ]);
            groups.entry(likeness).or_default().push(Candidate {
                id,
                first_held: contest.start,
            });
        }
    }

    let mut originals = HashMap::new();
    for mut group in groups.into_values() {
        // Comparing the lengths first puts 999_A before 1000_A.
        group.sort_by_key(|candidate| {
            (
                candidate.first_held,
                candidate.id.as_str().len(),
                candidate.id.as_str(),
            )
        });
        for copy in &group[1..] {
            originals.insert(copy.id.clone(), group[0].id.clone());
        }
    }
    Ok(originals)
}
