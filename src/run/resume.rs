//! Finds the run that a request goes on with, so that no reply is paid for twice and none is taken for another model's.
//!
//! A request can continue a run if their settings are equal, or would be under the defaults that the run was made with.
//! It may also ask for more samples. A provider's name for a model always means the same one. At the operator's own
//! address it may mean the next checkpoint by now, so a finished run is continued there only if its folder is named.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tracing::{info, warn};

use super::evaluation::{Evaluation, Source};
use super::folder::Run;
use super::record::{Asking, Identity};
use super::replies::Origins;
use super::request::ModelRequest;
use super::summary::Summary;
use crate::io::files;
use crate::judge::Verdict;
use crate::text::{Setting, UsageError, changed_fields, counted, regex};

/// Where a run is written, and under which settings.
pub struct Destination {
    pub identity: Identity,
    pub out: PathBuf,
}

/// The name of a run's folder in the home, as in `local-m-generation-0a1b2c3d-2`.
struct FolderName {
    stem: String,
    digest: String,
    /// From 1, among the runs that have the same stem and digest.
    number: usize,
}

/// For a folder that the operator names. If its run cannot be continued, claiming the folder will say why.
pub fn in_named_folder(mut identity: Identity, model: &ModelRequest, out: &Path) -> Destination {
    if let Ok(recorded) = Run::identity_at(out) {
        // A command that leaves the number of samples out must not buy more of them.
        if let (Some(asking), Some(earlier)) = (&mut identity.asking, &recorded.asking)
            && model.samples.is_none()
            && asking.n.is_some()
            && earlier.n.is_some()
        {
            asking.n = earlier.n;
        }
        identity = continued(&identity, model, &recorded, out);
    }
    Destination {
        identity,
        out: out.to_owned(),
    }
}

/// For a folder under `runs`, which `name_of` names. `address` is where the requests go.
pub fn in_home(
    wanted: Identity,
    model: &ModelRequest,
    address: &str,
    runs: &Path,
    name_of: impl Fn(&Identity) -> String,
) -> Result<Destination> {
    for (folder, recorded) in fitting_runs(&wanted, model, runs, &name_of) {
        let origins = Origins::of(&folder)?;
        // An older reply does not record its address.
        if !origins.addresses.is_empty() && !origins.addresses.contains(address) {
            continue;
        }
        if model.transport.base_url.is_some()
            && origins.has_replies()
            && let Ok(summary) = Run::summary_at(&folder)
        {
            ensure_no_faults(&summary, &folder)?;
            info!(
                "{} is finished, and its server may have another model by now, so this is a new run; {} with that folder continues it",
                folder.display(),
                Setting("out")
            );
            break;
        }
        return Ok(Destination {
            identity: continued(&wanted, model, &recorded, &folder),
            out: folder,
        });
    }

    let name = name_of(&wanted);
    let mut out = runs.join(&name);
    let mut number = 1;
    while Run::is_at(&out) {
        number += 1;
        out = runs.join(format!("{name}-{number}"));
    }
    Ok(Destination {
        identity: wanted,
        out,
    })
}

/// If the run has faults, the operator may want either to try those again or to evaluate another model, and has to say which.
fn ensure_no_faults(summary: &Summary, folder: &Path) -> Result<()> {
    let faults = summary.totals.count_of(Verdict::Fault);
    let out = Setting("out");
    ensure!(
        faults == 0,
        UsageError(format!(
            "an earlier run ended with {}, and its server may have another model by now: to try them again, add {out} {}; for a new run, name another {out}",
            counted(faults, "fault"),
            folder.display()
        ))
    );
    Ok(())
}

/// The runs in the home that the request could continue. Those with the most samples come first, and of them the latest.
fn fitting_runs(
    wanted: &Identity,
    model: &ModelRequest,
    runs: &Path,
    name_of: impl Fn(&Identity) -> String,
) -> Vec<(PathBuf, Identity)> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(runs).into_iter().flatten().flatten() {
        let folder = entry.path();
        let Ok(recorded) = Run::identity_at(&folder) else {
            continue;
        };
        // A folder that the operator has named may hold a repeat that is meant to be independent.
        let (Some(name), Some(own_name)) = (
            FolderName::parse(&files::name_of(&folder)),
            FolderName::parse(&name_of(&recorded)),
        ) else {
            continue;
        };
        // A run keeps its name as it gains samples. A repair cannot, and its digest stands for the run that it starts from.
        let is_named_so = name.stem == own_name.stem
            && (wanted.samples().is_some() || name.digest == own_name.digest);
        let fits = continuation(wanted, model, &recorded)
            .is_some_and(|continued| conflicts(&recorded, &continued).is_empty());
        if is_named_so && fits {
            found.push((name.number, folder, recorded));
        }
    }
    found.sort_by_key(|(number, _, recorded)| Reverse((recorded.samples(), *number)));
    found
        .into_iter()
        .map(|(_, folder, recorded)| (folder, recorded))
        .collect()
}

impl FolderName {
    fn parse(name: &str) -> Option<Self> {
        let parts = regex!(r"^(.*?)-([0-9a-f]{8})(?:-([0-9]{1,7}))?$").captures(name)?;
        Some(Self {
            stem: parts[1].to_owned(),
            digest: parts[2].to_owned(),
            number: parts
                .get(3)
                .map_or(Ok(1), |number| number.as_str().parse())
                .ok()?,
        })
    }
}

/// The identity under which the request asks as the `recorded` run did, whatever their numbers of samples.
fn continuation(wanted: &Identity, model: &ModelRequest, recorded: &Identity) -> Option<Identity> {
    let (asking, earlier) = (wanted.asking.as_ref()?, recorded.asking.as_ref()?);
    let former_sampling = asking.sampling.with_former_defaults(model.defaulted);
    if earlier.sampling != asking.sampling && earlier.sampling != former_sampling {
        return None;
    }
    Some(Identity {
        asking: Some(Asking {
            sampling: earlier.sampling.clone(),
            edition: earlier.edition.clone(),
            ..asking.clone()
        }),
        ..wanted.clone()
    })
}

/// The wanted identity, with the defaults and the edition of the run in `folder` if that asks alike.
pub fn continued(
    wanted: &Identity,
    model: &ModelRequest,
    recorded: &Identity,
    folder: &Path,
) -> Identity {
    let Some(continued) = continuation(wanted, model, recorded) else {
        return wanted.clone();
    };
    if continued
        .asking
        .as_ref()
        .is_some_and(|asking| asking.sampling != model.sampling)
    {
        info!(
            "{} has replies that were asked for under other defaults than a new run gets, and those are kept",
            folder.display()
        );
    }
    continued
}

/// The settings in which `identity` differs from that of a run, and which the run cannot take on.
pub fn conflicts(recorded: &Identity, identity: &Identity) -> Vec<String> {
    let mut grown = recorded.clone();
    if let Some(earlier) = &mut grown.asking {
        earlier.n = earlier.n.max(identity.samples());
    }
    changed_fields(&grown, identity)
}

/// Says how old the run's replies are and where they came from, if the server may have another model by now.
pub fn describe_saved_replies(evaluation: &Evaluation) -> Result<()> {
    let (Source::Model { client, .. }, Some(model)) =
        (&evaluation.source, evaluation.request.model())
    else {
        return Ok(());
    };
    let origins = Origins::of(&evaluation.out)?;
    let address = client.address();
    for earlier in origins
        .addresses
        .iter()
        .filter(|earlier| **earlier != address)
    {
        warn!("saved replies came from {earlier}, not from {address}, and are used again");
    }
    if let Some(age) = origins.age()
        && model.transport.base_url.is_some()
    {
        warn!(
            "{} goes on with its saved replies, which are {age}; if the server has another model or checkpoint by now, name another {}",
            evaluation.out.display(),
            Setting("out")
        );
    }
    Ok(())
}
