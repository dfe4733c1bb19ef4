//! The items that one tab of the page lists, each with its title, its link and the evidence for its tests.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;
use serde::Serialize;
use tracing::warn;

use super::evidence::{KnownTests, TestEvidence};
use crate::problem::{Difficulty, ItemId, Platform, ProblemId, Scenario, Selection};
use crate::release::Release;
use crate::score::{ItemResult, ModelResults};
use crate::text::{Setting, WebLink, counted};

#[derive(Serialize)]
pub struct PageItem {
    id: ItemId,
    /// In lower case, so that the page can group items by it.
    problem: String,
    title: String,
    link: Option<WebLink>,
    platform: Platform,
    difficulty: Option<Difficulty>,
    day: NaiveDate,
    /// Only a scenario that asks for programs runs them on tests.
    tests: Option<TestEvidence>,
}

/// What makes two items the same on the page. The id is not enough, because sources may disagree on the rest, and each
/// is then scored by its own account. The day comes first so that keys sort by it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemKey {
    day: NaiveDate,
    id: ItemId,
    platform: Platform,
    difficulty: Option<Difficulty>,
}

impl ItemKey {
    pub fn of(item: &ItemResult) -> Self {
        Self {
            day: item.day,
            id: item.id.clone(),
            platform: item.platform,
            difficulty: item.difficulty,
        }
    }
}

/// Lists the items of each tab.
pub struct ItemLister<'a> {
    selection: &'a Selection,
    release: Option<&'a Release>,
    tests: KnownTests,
    /// For each problem, the item that says most about it. A source that gives no title gets it from one that does.
    best_described: HashMap<&'a ProblemId, &'a ItemResult>,
}

impl<'a> ItemLister<'a> {
    pub fn new(
        all: &'a [ModelResults],
        selection: &'a Selection,
        release: Option<&'a Release>,
        tests: KnownTests,
    ) -> Self {
        let mut best_described: HashMap<&ProblemId, &ItemResult> = HashMap::new();
        for item in all.iter().flat_map(|results| results.asked_in(selection)) {
            let best = best_described.entry(&item.problem).or_insert(item);
            if best.title.is_empty() {
                *best = item;
            }
        }
        Self {
            selection,
            release,
            tests,
            best_described,
        }
    }

    pub fn warn_of_missing_links(&self) {
        let items = self.best_described.values();
        let count = items.filter(|item| item.link.is_none()).count();
        if count > 0 {
            warn!(
                "no link is known for {}, which the results give by number alone; {} takes titles and links from a release",
                counted(count, "LeetCode problem"),
                Setting("release")
            );
        }
    }

    /// The selected items that any of these results was asked to cover. If there are any, the release's other items
    /// are listed too, because they count against coverage.
    pub fn list(&self, rivals: &[ModelResults], scenario: Scenario) -> BTreeMap<ItemKey, PageItem> {
        let mut items = BTreeMap::new();
        for results in rivals {
            for item in results.asked_in(self.selection) {
                items
                    .entry(ItemKey::of(item))
                    .or_insert_with(|| self.page_item(item, scenario));
            }
        }
        if let Some(release) = self.release
            && !items.is_empty()
        {
            for info in release.items(scenario, self.selection) {
                let item = ItemResult::of_info(&info);
                items
                    .entry(ItemKey::of(&item))
                    .or_insert_with(|| self.page_item(&item, scenario));
            }
        }
        items
    }

    fn page_item(&self, item: &ItemResult, scenario: Scenario) -> PageItem {
        let described = self.best_described.get(&item.problem).unwrap_or(&item);
        PageItem {
            id: item.id.clone(),
            problem: item.problem.to_lowercase(),
            title: described.title.clone(),
            link: described.link.as_ref().and_then(|link| link.parse().ok()),
            platform: item.platform,
            difficulty: item.difficulty,
            day: item.day,
            tests: self.tests.of(item).filter(|_| scenario.asks_for_programs()),
        }
    }
}
