//! Finds the run that a request goes on with, so that no reply is paid for twice.
//!
//! A request continues a run if their settings are equal, or would be under the defaults that the run was made with.
//! It may also ask for more samples, or raise the cap on tokens. The name of a folder in the home depends on those two
//! settings, so there such a request makes a run of its own, and the other runs are its `siblings`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tracing::info;

use super::folder::Run;
use super::record::{Asking, Identity};
use super::replies;
use super::request::ModelRequest;
use crate::io::files;
use crate::text::{changed_fields, regex};

/// Where a run is written, and under which settings.
pub struct Destination {
    pub identity: Identity,
    pub out: PathBuf,
    /// Other runs whose replies this one may use.
    pub siblings: Vec<PathBuf>,
}

/// For a folder that the operator names. If its run cannot be continued, claiming the folder will say why.
pub fn in_named_folder(wanted: Identity, model: &ModelRequest, out: &Path) -> Result<Destination> {
    let mut identity = wanted;
    if let Ok(recorded) = Run::identity_at(out) {
        // A command that leaves the number of samples out must not buy more of them.
        if let (Some(asking), Some(earlier)) = (&mut identity.asking, &recorded.asking)
            && model.samples.is_none()
            && asking.n.is_some()
            && earlier.n.is_some()
        {
            asking.n = earlier.n;
        }
        if let Some(continued) = continuation(&identity, model, &recorded, out)? {
            report_former_defaults(&identity, &continued, out);
            identity = continued;
        }
    }
    Ok(Destination {
        identity,
        out: out.to_owned(),
        siblings: Vec::new(),
    })
}

/// For a folder under `runs`, which `name_of` names.
pub fn in_home(
    wanted: Identity,
    model: &ModelRequest,
    runs: &Path,
    name_of: impl Fn(&Identity) -> String,
) -> Result<Destination> {
    let mut related = Vec::new();
    let mut own = None;
    for (folder, recorded) in runs_under(runs) {
        // A folder that the operator has named may hold a repeat that is meant to be independent.
        if !is_named_like(&folder, &name_of(&recorded)) || !replies::exist(&folder) {
            continue;
        }
        let Some(continued) = continuation(&wanted, model, &recorded, &folder)? else {
            continue;
        };
        if folder == runs.join(name_of(&continued)) {
            own = Some(continued);
        } else {
            related.push((folder, continued));
        }
    }

    let is_new = own.is_none();
    let likeliest = related.first().map(|(_, continued)| continued.clone());
    let mut identity = own.or(likeliest).unwrap_or_else(|| wanted.clone());
    let mut siblings = Vec::new();
    for (folder, continued) in related {
        let (Some(asking), Some(other)) = (&mut identity.asking, continued.asking) else {
            continue;
        };
        // Replies that were drawn under a lower cap are used only by a run that records that cap.
        let records_its_caps = other
            .earlier_caps
            .iter()
            .all(|cap| asking.earlier_caps.contains(cap));
        let asks_alike = other.sampling == asking.sampling && other.edition == asking.edition;
        if asks_alike && (is_new || records_its_caps) {
            asking.add_earlier_caps(&other.earlier_caps);
            siblings.push(folder);
        }
    }
    let out = runs.join(name_of(&identity));
    report_former_defaults(&wanted, &identity, &out);
    Ok(Destination {
        identity,
        out,
        siblings,
    })
}

/// Whether the names differ at most in the digest at their end. That stands for more than the identity, such as the run
/// that a repair starts from.
fn is_named_like(folder: &Path, name: &str) -> bool {
    let stem = |name: &str| Some(regex!(r"^(.*)-[0-9a-f]{8}$").captures(name)?[1].to_owned());
    stem(&files::name_of(folder)) == stem(name)
}

/// The runs of models in a folder. Those with the highest cap, and among them the most samples, come first.
fn runs_under(runs: &Path) -> Vec<(PathBuf, Identity)> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(runs).into_iter().flatten().flatten() {
        if let Ok(identity) = Run::identity_at(&entry.path()) {
            found.push((entry.path(), identity));
        }
    }
    found.sort_by_key(|(_, identity)| {
        let asking = identity.asking.as_ref();
        Reverse(asking.map(|asking| (asking.sampling.cap(), asking.n)))
    });
    found
}

/// The identity under which the request can use the replies of the run in `folder`, whatever their numbers of samples.
fn continuation(
    wanted: &Identity,
    model: &ModelRequest,
    recorded: &Identity,
    folder: &Path,
) -> Result<Option<Identity>> {
    let (Some(asking), Some(earlier)) = (&wanted.asking, &recorded.asking) else {
        return Ok(None);
    };
    let former_sampling = asking.sampling.with_former_defaults(model.defaulted);
    for sampling in [asking.sampling.clone(), former_sampling] {
        let mut candidate = Asking {
            sampling,
            edition: earlier.edition.clone(),
            earlier_caps: earlier.earlier_caps.clone(),
            ..asking.clone()
        };
        let mut unchanged = Asking {
            n: earlier.n,
            ..candidate.clone()
        };
        let changes_cap = candidate.sampling.max_tokens != earlier.sampling.max_tokens;
        if changes_cap {
            unchanged.sampling.max_tokens = earlier.sampling.max_tokens;
            unchanged.sampling.default_cap = earlier.sampling.default_cap;
            candidate.earlier_caps.push(earlier.sampling.cap());
        }
        if with_asking(wanted, unchanged) == *recorded
            && (!changes_cap || is_higher_cap(candidate.sampling.max_tokens, earlier, folder)?)
        {
            return Ok(Some(with_asking(wanted, candidate)));
        }
    }
    Ok(None)
}

fn with_asking(identity: &Identity, asking: Asking) -> Identity {
    Identity {
        asking: Some(asking),
        ..identity.clone()
    }
}

fn is_higher_cap(max_tokens: Option<u64>, earlier: &Asking, folder: &Path) -> Result<bool> {
    let Some(max_tokens) = max_tokens else {
        return Ok(false);
    };
    if let Some(cap) = earlier.sampling.cap() {
        return Ok(max_tokens > cap);
    }
    // The run sent no cap. If the server had one of its own, the replies show it.
    let replies = replies::read(folder, |saved| {
        Some((saved.reply.cut_off, saved.reply.tokens.output))
    })?;
    let any_is_cut_off = replies.values().any(|(cut_off, _)| *cut_off);
    Ok(any_is_cut_off && replies.values().all(|(_, length)| *length < max_tokens))
}

fn report_former_defaults(wanted: &Identity, continued: &Identity, folder: &Path) {
    let (Some(wanted), Some(continued)) = (&wanted.asking, &continued.asking) else {
        return;
    };
    if wanted.sampling != continued.sampling {
        info!(
            "{} has replies that were asked for under other defaults than a new run gets, and those are kept",
            folder.display()
        );
    }
}

/// The settings in which `identity` differs from that of a run, and which the run cannot take on.
pub fn conflicts(recorded: &Identity, identity: &Identity) -> Vec<String> {
    let mut grown = recorded.clone();
    if let (Some(earlier), Some(asking)) = (&mut grown.asking, &identity.asking) {
        earlier.n = earlier.n.max(asking.n);
        if asking.earlier_caps.contains(&earlier.sampling.cap()) {
            earlier.sampling.max_tokens = asking.sampling.max_tokens;
            earlier.sampling.default_cap = asking.sampling.default_cap;
        }
        earlier.earlier_caps = asking.earlier_caps.clone();
    }
    changed_fields(&grown, identity)
}
