//! Brings problems into the store: from the sites, from saved pages, or again from kept replies.
//!
//! Each platform has a folder that implements `Site`, which knows the site's addresses and markup. [`collect`] drives
//! those through one polite `Client` each, or gives them pages that the operator saved in a browser, or the pages that
//! the store has kept. In each case a [`ContestFilter`] chooses the contests,
//! a page is stored together with the content parsed from it, and a [`Report`] says what happened.
//!
//! [`official`] adds tests from files that a contest's organisers published.

mod atcoder;
mod client;
mod codeforces;
mod crawl;
mod filter;
mod gate;
mod leetcode;
mod limits;
mod mirror;
pub mod official;
mod pages;
mod reparse;
mod report;
mod request;
mod saved;
mod site;
mod test_list;

pub use crawl::FetchOptions;
pub use filter::ContestFilter;
pub use leetcode::displayed_number;
pub use pages::parse_file;

pub use report::{Report, SiteReport};
pub use request::{Input, Request, collect};
pub use saved::from_documents;
