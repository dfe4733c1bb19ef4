//! Whether the items that were derived from a problem still match it.

use anyhow::Result;

use crate::problem::{Content, Problem};
use crate::store::Store;
use crate::text::{digest, to_json};

/// The store keeps a digest of what each problem's items were derived from, and this is its first half. It covers the
/// problem's own text. Items from another text may be wrong, whereas items from other solutions are only old.
pub fn derivation_prefix(problem: &Problem) -> String {
    let Content {
        statement,
        starter_code,
        examples,
        checker,
        ..
    } = &problem.content;
    digest([to_json(&(statement, starter_code, examples, checker))])
}

/// Whether the problem was corrected after its items were derived.
pub fn has_stale_items(store: &Store, problem: &Problem) -> Result<bool> {
    let derivation = store.derivation(&problem.id)?;
    Ok(derivation.is_some_and(|basis| !basis.starts_with(&derivation_prefix(problem))))
}
