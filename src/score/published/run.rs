//! Reads an `*_eval_all.json` file, which LiveCodeBench's runner or our own `run export` wrote.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};

use super::Published;
use crate::io::input::Record;
use crate::problem::{ItemId, Prediction, Scenario};
use crate::release::answers::{Provenance, Unscored};
use crate::score::results::share_passed;
use crate::score::{Category, ItemResult, ModelResults, Origin};
use crate::text::{Setting, regex};

/// The most that a row's pass@1, from 0 to 1, may have been rounded by.
const MOST_ROUNDING: f64 = 0.0051;

/// `model` is the name to use unless the rows give one.
pub fn read(
    records: impl Iterator<Item = Result<Record>>,
    model: String,
    file_name: &str,
) -> Result<ModelResults> {
    let mut reader = RunReader::default();
    for record in records {
        let record = record?;
        reader
            .add(record.parse()?, file_name)
            .context(record.place)?;
    }
    let RunReader {
        scenario,
        provenance,
        items,
        ids,
        mut unscored,
    } = reader;

    if let Some(provenance) = provenance {
        // The exports of several shards may have been joined, and each lists the others' items.
        unscored.retain(|id, _| !ids.contains(id));
        let unscored = unscored.into_values().map(|item| ItemResult {
            faults: usize::from(item.faults),
            usage: item.usage,
            ..ItemResult::of_info(&item.info)
        });
        let unscored = unscored.collect();
        return Ok(ModelResults::of_own_run(
            provenance, file_name, items, unscored,
        ));
    }
    let cot = scenario == Scenario::Execution && regex!(r"(?i)_cot[._-]").is_match(file_name);
    let category = Category { scenario, cot };
    Ok(ModelResults {
        items,
        ..ModelResults::new(model, category, Origin::LivecodebenchRun, file_name)
    })
}

/// Gathers the rows of one run, and refuses a row that cannot be of it.
#[derive(Default)]
struct RunReader {
    scenario: Scenario,
    /// A file that we exported states what has to be guessed for any other.
    provenance: Option<Provenance>,
    items: Vec<ItemResult>,
    ids: HashSet<ItemId>,
    unscored: BTreeMap<ItemId, Unscored>,
}

impl RunReader {
    fn add(&mut self, row: Published, file_name: &str) -> Result<()> {
        let Some(passes) = &row.graded_list else {
            bail!(
                "it has no graded_list; `eval {}` grades such a file",
                Setting("answers")
            )
        };
        let score = share_passed(passes);
        if let Some(stated) = row.score {
            // The runner writes a share from 0 to 1, and other tools a percentage.
            let agrees = |stated: f64| (stated - score).abs() <= MOST_ROUNDING;
            ensure!(
                agrees(stated) || agrees(stated / 100.0),
                "its pass@1 is {stated}, and its graded_list gives {score}"
            );
        }

        let (scenario, id) = row.scenario_and_id(file_name);
        let provenance = row.contestbench.as_ref().map(|exported| &exported.run);
        if self.items.is_empty() {
            self.scenario = scenario;
            self.provenance = provenance.cloned();
        }
        Provenance::check_same_run(self.provenance.as_ref(), provenance)?;
        ensure!(
            scenario == self.scenario,
            "it is a result of {scenario}, and the first row is one of {}",
            self.scenario
        );
        ensure!(
            self.ids.insert(id.clone()),
            "{id} stands on an earlier line too"
        );
        self.items.push(row.item_result(id, score)?);

        for item in row.contestbench.into_iter().flat_map(|row| row.unscored) {
            let listed = self.unscored.entry(item.info.id.clone());
            let listed = listed.or_insert_with(|| item.clone());
            if item.faults > listed.faults {
                *listed = item;
            }
        }
        Ok(())
    }
}

impl Published {
    /// For a row of a run: its scenario, and the id that its item has in that scenario.
    fn scenario_and_id(&self, file_name: &str) -> (Scenario, ItemId) {
        if let Some(test) = &self.test_id {
            let id = Prediction::id(&self.problem(), &test.0);
            return (Scenario::OutputPrediction, id);
        }
        if let Some(id) = &self.id
            && self.pred_list.is_some()
        {
            return (Scenario::Execution, id.0.as_str().into());
        }
        // A model's own name may hold the word, as RepairLLaMA's does.
        let is_named_as_repair =
            regex!(r"(?i)self[_-]?repair|(^|[._-])repair_eval_all").is_match(file_name);
        if is_named_as_repair || self.original_code_list.is_some() {
            return (Scenario::Repair, self.problem());
        }
        (Scenario::Generation, self.problem())
    }
}
