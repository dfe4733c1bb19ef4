//! Signs that a site has changed or shut us out. Without these, a daily job could go on for months and collect nothing.

use anyhow::Result;
use chrono::Utc;
use tracing::warn;

use crate::catalog::Catalog;
use crate::collect::Report;

/// Logs and returns the alarms for the sites to which a request was made.
pub fn raise(report: &Report, catalog: &Catalog) -> Result<Vec<String>> {
    let mut alarms = Vec::new();
    for (platform, site) in &report.sites {
        if site.requests == 0 {
            continue;
        }
        if site.unparsed > 0 && site.unparsed >= site.stored {
            alarms.push(format!(
                "{platform}: {} of {} fetched pages did not parse, so the site may have changed",
                site.unparsed,
                site.unparsed + site.stored
            ));
        }
        if let Some(stop) = site
            .failures
            .iter()
            .find(|failure| failure.subject == "site")
        {
            alarms.push(format!("{platform}: {}", stop.cause));
        }
        // A limit of 0 turns this alarm off.
        let limit = catalog.sources.of(*platform).stale_after_days;
        if limit > 0
            && let Some(last_new_page) = catalog.store.last_new_page(*platform)?
        {
            let days = (Utc::now() - last_new_page).num_days();
            if days >= i64::from(limit) {
                alarms.push(format!("{platform} has given no new problem for {days} days (stale_after_days is {limit})"));
            }
        }
    }
    for alarm in &alarms {
        warn!("ALARM: {alarm}");
    }
    Ok(alarms)
}
