//! Scoring finished runs from Rust.

use std::path::{Path, PathBuf};

use super::{Error, Window};
use crate::score::{Inputs, load, table};

/// One model's result in one scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Score {
    /// As its run or file names it.
    pub model: String,
    /// `generation`, `repair`, `execution` or `output-prediction`.
    pub scenario: String,
    /// In execution, the model was asked to reason first.
    pub cot: bool,
    /// How many problems it has in the window.
    pub problems: usize,
    /// From 0 to 100. `None` over no problems.
    pub pass_at_1: Option<f64>,
    /// 95%, over problems.
    pub interval: Option<[f64; 2]>,
    /// Its training cutoff is on or after the window's start. `None` if the cutoff is unknown.
    pub overlaps_cutoff: Option<bool>,
}

/// Scores runs, `*_eval_all.json` and `performances_*.json` files, or folders of them: by scenario, best first.
pub fn score(paths: &[impl AsRef<Path>], window: &Window) -> Result<Vec<Score>, Error> {
    let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    let inputs = Inputs {
        paths: &paths,
        release: None,
        models_file: None,
        scenario: None,
        models: &[],
    };
    let scores = load(&inputs).and_then(|entries| table(&entries, &window.0, false, &[], None));
    let own = |held: crate::score::Score| Score {
        model: held.model,
        scenario: held.scenario.to_string(),
        cot: held.cot,
        problems: held.estimate.problems,
        pass_at_1: held.estimate.pass_at_1,
        interval: held.estimate.interval,
        overlaps_cutoff: held.overlaps_cutoff,
    };
    Ok(scores.map_err(Error)?.into_iter().map(own).collect())
}
