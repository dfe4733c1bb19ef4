//! What the store holds and lacks.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::NaiveDate;
use serde::Serialize;

use crate::catalog::{Catalog, LeftOut};
use crate::problem::{Platform, Selection};
use crate::store::Failure;

#[derive(Default, Serialize)]
pub struct Status {
    pub platforms: BTreeMap<Platform, Holdings>,
    pub left_out: Vec<LeftOut>,
    pub failures: Vec<Failure>,
}

#[derive(Default, Serialize)]
pub struct Holdings {
    pub problems: usize,
    /// The rest of the counts are of these.
    pub releasable: usize,
    pub examples_only: usize,
    pub provisional: usize,
    pub first_date: Option<NaiveDate>,
    pub last_date: Option<NaiveDate>,
}

impl Status {
    pub fn of(catalog: &Catalog, selection: &Selection) -> Result<Self> {
        let mut status = Self { failures: catalog.store.failures()?, ..Self::default() };
        status.failures.retain(|failure| selection.has_platform(failure.platform));
        for item in catalog.selected(selection) {
            let item = item?;
            let holdings = status.platforms.entry(item.platform).or_default();
            holdings.problems += 1;
            let (Some(place), None) = (&item.place, &item.left_out) else {
                status.left_out.extend(item.left_out);
                continue;
            };
            let day = place.date.date_naive();
            holdings.releasable += 1;
            holdings.examples_only += usize::from(item.examples_only());
            holdings.provisional += usize::from(place.provisional);
            holdings.first_date = Some(holdings.first_date.map_or(day, |first| first.min(day)));
            holdings.last_date = holdings.last_date.max(Some(day));
        }
        Ok(status)
    }
}
