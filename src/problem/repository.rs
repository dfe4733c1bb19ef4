//! Where a solution was published, and on what terms.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Author, Platform};
use crate::text::display_as_serde;

/// The licences that let a changed copy be shared, given credit. Those that restrict commercial use or changes are not
/// here, and nor are the GNU licences, whose terms would reach the rest of an export.
const LICENCES_TO_REPUBLISH: [&str; 17] = [
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC-BY-3.0",
    "CC-BY-4.0",
    "CC-BY-SA-3.0",
    "CC-BY-SA-4.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unlicense",
    "UPL-1.0",
    "WTFPL",
    "Zlib",
];

/// A folder or git repository that the operator has named as a source of solutions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repository {
    /// A git URL, or the full path of a folder.
    pub address: String,
    /// What a credit calls it. This is never a path on the operator's machine, unless that was given as a URL.
    pub public_name: String,
    /// Sources with the same owner share one vote.
    pub owner: String,
    /// Its paths are matched only to problems of this platform.
    pub platform: Option<Platform>,
    pub author: Author,
    /// Every `refresh` reads it again.
    pub follow: bool,
    /// The commit that was read last.
    pub commit: Option<String>,
    /// An SPDX identifier.
    pub licence: Option<String>,
    /// The operator named the licence, so the repository's own file does not decide it.
    pub licence_is_named: bool,
    /// The copyright line of its licence file.
    pub copyright: Option<String>,
    /// It is a folder with neither git nor a licence, which is taken to be one that the operator has filled by hand.
    /// The programs in it may be anyone's.
    pub is_own_folder: bool,
    /// The files that were ambiguous or unreadable when it was last read, each with the cause.
    pub passed_over: Vec<String>,
    /// Why the last try to read it failed.
    pub failure: Option<String>,
}

/// What a file's path says of the program in it. Of one author's files, those that sort first are tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    Accepted,
    None,
    Wrong,
}

display_as_serde!(Claim);

/// The place of a solution in a [`Repository`].
#[derive(Clone, Debug, PartialEq)]
pub struct Provenance {
    pub repository: Repository,
    pub commit: Option<String>,
    pub path: String,
    pub claim: Claim,
}

/// The acknowledgement that goes with a republished program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Credit {
    pub repository: String,
    pub commit: Option<String>,
    pub path: String,
    /// An SPDX identifier.
    pub licence: String,
    /// The copyright line of the repository's licence file.
    pub copyright: Option<String>,
}

/// The identifier in its usual letter case, if it is that of a licence which allows republishing.
pub fn licence_to_republish(identifier: &str) -> Option<&'static str> {
    LICENCES_TO_REPUBLISH
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(identifier))
}

impl Repository {
    /// Whether execution items, which show a program, may be made from it.
    pub fn may_be_republished(&self) -> bool {
        let licence = self.licence.as_deref();
        licence.and_then(licence_to_republish).is_some()
    }
}

impl Provenance {
    /// For [`super::Solution::origin`].
    pub fn origin(&self) -> String {
        if self.repository.is_own_folder {
            format!("file {}", self.path.rsplit('/').next().unwrap_or_default())
        } else {
            format!("repository {}", self.repository.public_name)
        }
    }

    /// The file's page, on the hosts whose form of address is known.
    pub fn link(&self) -> Option<String> {
        let mut url = url::Url::parse(&self.repository.public_name).ok()?;
        if !matches!(url.host_str()?, "github.com" | "gitlab.com") {
            return None;
        }
        url.path_segments_mut()
            .ok()?
            .extend(["blob", self.commit.as_ref()?])
            .extend(self.path.split('/'));
        Some(url.into())
    }

    /// `None` for a source with no licence.
    pub fn credit(&self) -> Option<Credit> {
        Some(Credit {
            repository: self.repository.public_name.clone(),
            commit: self.commit.clone(),
            path: self.path.clone(),
            licence: self.repository.licence.clone()?,
            copyright: self.repository.copyright.clone(),
        })
    }
}

impl std::fmt::Display for Credit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "adapted from {} in {}",
            self.path, self.repository
        )?;
        if let Some(commit) = &self.commit {
            write!(formatter, " at commit {commit}")?;
        }
        let licence = &self.licence;
        write!(
            formatter,
            ", under {licence} (https://spdx.org/licenses/{licence}.html)"
        )?;
        if let Some(copyright) = &self.copyright {
            write!(formatter, ". {copyright}")?;
        }
        Ok(())
    }
}
