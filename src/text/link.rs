//! An address that is safe to put on a web page.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

/// A whole `http`, `https` or `mailto` address. Other schemes, such as `javascript`, could run code in a reader's browser.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct WebLink(String);

impl FromStr for WebLink {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https" | "mailto") => Ok(Self(url.into())),
            _ => Err(format!(
                "{text:?} is not a whole address that starts with https://, http:// or mailto:"
            )),
        }
    }
}

impl TryFrom<String> for WebLink {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
