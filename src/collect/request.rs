//! One call for every way of collecting.

use std::path::PathBuf;

use anyhow::Result;

use super::{ContestFilter, FetchOptions, Report, crawl, reparse, saved};
use crate::config::{Home, Sources};
use crate::io::progress::Observer;
use crate::store::{Kind, Store};

#[derive(Clone)]
pub struct Request {
    pub from: Input,
    pub filter: ContestFilter,
}

/// Where the pages come from.
#[derive(Clone)]
pub enum Input {
    Sites(FetchOptions),
    /// A file or folder of pages that were saved from a browser, or a HAR file.
    SavedPages(PathBuf),
    /// The pages that the store holds already, to be parsed again.
    Store,
}

/// A page or a site that fails is named in the report, and the others go on.
pub fn collect(home: &Home, request: &Request, observer: Observer) -> Result<Report> {
    let sources = Sources::load(home)?;
    let filter = &request.filter;
    let report = match &request.from {
        Input::Sites(options) => crawl::from_sites(home, &sources, filter, options, observer)?,
        Input::SavedPages(path) => {
            saved::from_path(&Store::open_for(home, Kind::Real)?, path, filter)?
        }
        Input::Store => reparse::reparse(&Store::open(home)?, filter, observer)?,
    };
    reparse::update_parsed_pages(&Store::open(home)?)?;
    Ok(report)
}
