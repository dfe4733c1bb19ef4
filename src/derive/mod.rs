//! Derives execution and output-prediction items from problems. The same store gives the same items.
//!
//! For each problem that a release would hold, `derivation` reads what its items are made from, unless the stored ones
//! are up to date. `prediction` makes items from the examples, and `execution` makes items from the solutions on one of
//! the judge's workers. The items then replace the problem's earlier ones, and a [`DeriveSummary`] counts them.

mod derivation;
mod execution;
mod prediction;

use anyhow::Result;
use serde::Serialize;
use tracing::{debug, warn};

use crate::catalog::{Catalog, StoredProblem};
use crate::config::Home;
use crate::io::progress::{Observer, Step};
use crate::judge::{self, Judge, Worker};
use crate::language::Language;
use crate::problem::{ProblemId, Question, Scenario, Selection};
use crate::store::Store;
use derivation::Derivation;

/// What one run did, and what the store holds after it.
#[derive(Default, Serialize)]
pub struct DeriveSummary {
    /// Problems whose items were derived in this run.
    pub problems: usize,
    /// Problems whose items were up to date.
    pub unchanged: usize,
    /// How many items of each kind the store now holds.
    pub execution: usize,
    pub output_prediction: usize,
    /// One message for each problem whose derivation ended in an error.
    pub failures: Vec<String>,
}

/// What a worker hands back for one problem.
struct FinishedDerivation {
    id: ProblemId,
    basis: String,
    items: Result<Vec<Question>>,
}

/// Like [`derive()`], for a caller that has only a home and the judge's settings.
pub fn derive_in_home(
    home: &Home,
    settings: judge::Settings,
    selection: &Selection,
    observer: Observer,
) -> Result<DeriveSummary> {
    let judge = Judge::ready_for(settings, Language::DEFAULT)?;
    derive(&Catalog::open(home)?, &judge, selection, observer)
}

/// Derives the items of each selected problem that needs it, and stores them as soon as they are done.
pub fn derive(
    catalog: &Catalog,
    judge: &Judge,
    selection: &Selection,
    observer: Observer,
) -> Result<DeriveSummary> {
    let store = &catalog.store;
    let mut progress = Step::start(observer, "deriving", None);

    let mut unchanged = 0;
    let mut read_derivation = |problem: StoredProblem| {
        if problem.left_out.is_some() {
            return Ok(None);
        }
        let derivation = Derivation::read_if_outdated(store, &problem)?;
        if derivation.is_none() {
            unchanged += 1;
        }
        Ok(derivation)
    };
    let derivations = catalog
        .selected(selection)
        .filter_map(|problem| problem.and_then(&mut read_derivation).transpose());

    let mut summary = DeriveSummary::default();
    judge.for_each(derivations, derive_problem, |finished| {
        progress.advance();
        summary.record(store, finished)
    })?;
    summary.unchanged = unchanged;
    summary.count_items(store)?;
    Ok(summary)
}

fn derive_problem(worker: &mut Worker, derivation: Derivation) -> FinishedDerivation {
    debug!("deriving the items of {}", derivation.problem.id);
    let items = derivation.items(worker);
    FinishedDerivation {
        id: derivation.problem.id,
        basis: derivation.basis,
        items,
    }
}

impl DeriveSummary {
    /// Stores a problem's items, or notes its failure.
    fn record(&mut self, store: &Store, finished: FinishedDerivation) -> Result<()> {
        let id = finished.id;
        match finished.items {
            Ok(items) => {
                self.problems += 1;
                store.put_derived(&id, &finished.basis, &items)?;
            }
            Err(error) => {
                warn!("{id}: {error:#}");
                self.failures.push(format!("{id}: {error:#}"));
            }
        }
        Ok(())
    }

    fn count_items(&mut self, store: &Store) -> Result<()> {
        for stored in store.questions()? {
            if stored.question.scenario() == Scenario::Execution {
                self.execution += 1;
            } else {
                self.output_prediction += 1;
            }
        }
        Ok(())
    }
}
