//! Parses the pages that the store keeps again, so that a better parser needs no new requests.

use anyhow::Result;
use tracing::info;

use super::pages::parse_one;
use super::{ContestFilter, Report};
use crate::io::progress::{Observer, Step};
use crate::problem::Platform;
use crate::store::Store;
use crate::text::counted;

/// Parses the kept pages that the filter covers.
pub fn reparse(store: &Store, filter: &ContestFilter, observer: Observer) -> Result<Report> {
    filter.validate()?;
    let mut report = Report::default();
    for platform in filter.platforms() {
        let ids = store.page_ids(platform)?;
        let mut progress = Step::start(observer, platform, Some(ids.len()));
        for id in &ids {
            if filter.covers_problem(store, id)?
                && let Some(page) = store.page(id)?
            {
                let site_report = report.sites.entry(platform).or_default();
                site_report.store_page(store, platform, page)?;
            }
            progress.advance();
        }
    }
    Ok(report)
}

/// Parses every kept page again, once, if an older version of the program read them.
pub fn update_parsed_pages(store: &Store) -> Result<()> {
    if !store.needs_reparse()? {
        return Ok(());
    }
    let mut changed = 0;
    for platform in Platform::all() {
        for id in store.page_ids(platform)? {
            let Some(page) = store.page(&id)? else {
                continue;
            };
            // A page that does not parse has its failure on record already.
            let Ok(content) = parse_one(platform, &page.body, Some(id.as_str())) else {
                continue;
            };
            let has_changed = store.put_page(platform, &page, Some(&content))?;
            if has_changed {
                changed += 1;
            }
        }
    }
    info!(
        "parsed the kept pages again after an upgrade: {} changed",
        counted(changed, "problem")
    );
    store.mark_reparsed()?;
    Ok(())
}
