//! The steps that take a process from the operator's privileges to none.
//!
//! The keeper chooses an [`Identity`] and calls [`enter_namespaces`]. The server that it forks then calls [`confine`],
//! which lists the remaining steps in their order.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use rustix::process::{Gid, Resource, Rlimit, Signal, Uid};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags};

use super::keeper::KeeperSetup;
use super::{ADDRESS_SLACK_MB, Isolation, Server, gate, root, seccomp};

const NOBODY: u32 = 65534;
/// Under root each jail gets a user of its own above this one, so that no jail shares its thread limit.
const FIRST_JAIL_USER: u32 = 2_000_000_000;
const MOST_THREADS: u64 = 256;
/// Room for the threads that other programs of a shared user start after they have been counted.
const SHARED_USER_MARGIN: u64 = 4 * MOST_THREADS;
const MOST_OPEN_FILES: u64 = 256;
/// The permission bit that lets any user pass through a folder.
const OTHERS_MAY_ENTER: u32 = 0o001;

/// The user that a jail runs as.
pub struct Identity {
    /// The user that root becomes. An ordinary user stays who they are.
    new_user: Option<u32>,
    /// How many threads of other programs count against the jail's limit.
    other_threads: u64,
}

impl Identity {
    pub fn choose(setup: &KeeperSetup) -> Result<Self> {
        let own = rustix::process::geteuid();
        let can_switch = rustix::thread::capabilities(None)?
            .effective
            .contains(CapabilitySet::SETUID | CapabilitySet::SETGID);
        let candidates = [FIRST_JAIL_USER + std::process::id(), NOBODY];
        let new_user = if own.is_root() && can_switch {
            candidates
                .into_iter()
                .find(|id| is_mapped("uid_map", *id) && is_mapped("gid_map", *id))
        } else {
            None
        };
        // The kernel limits the threads of a user, so other programs of the same user count too.
        let shared_user = match new_user {
            Some(NOBODY) => Some(NOBODY),
            None if setup.isolation == Isolation::Landlock => Some(own.as_raw()),
            _ => None,
        };
        Ok(Self {
            new_user,
            other_threads: shared_user.map_or(0, |user| threads_of(user) + SHARED_USER_MARGIN),
        })
    }
}

/// Whether the id exists in this user namespace. `map` is "uid_map" or "gid_map".
fn is_mapped(map: &str, id: u32) -> bool {
    // A kernel with no user namespaces has no maps, and every id is real.
    let Ok(text) = fs::read_to_string(Path::new("/proc/self").join(map)) else {
        return true;
    };
    text.lines().any(|line| {
        let range: Vec<u64> = line
            .split_whitespace()
            .filter_map(|number| number.parse().ok())
            .collect();
        matches!(range[..], [first, _, count] if (first..first + count).contains(&id.into()))
    })
}

fn threads_of(user: u32) -> u64 {
    let Ok(processes) = fs::read_dir("/proc") else {
        return 0;
    };
    let mut threads = 0;
    for process in processes.flatten() {
        if let Ok(folder) = fs::metadata(process.path().join("task"))
            && folder.uid() == user
        {
            // A folder has two links of its own and one for each folder in it, which here is a thread.
            threads += folder.nlink().saturating_sub(2);
        }
    }
    threads
}

/// Gives the caller new namespaces. Its next child is then pid 1 of the jail.
pub fn enter_namespaces(identity: &Identity) -> Result<()> {
    let user = rustix::process::geteuid().as_raw();
    let group = rustix::process::getegid().as_raw();
    let mut flags = UnshareFlags::NEWNS
        | UnshareFlags::NEWPID
        | UnshareFlags::NEWNET
        | UnshareFlags::NEWIPC
        | UnshareFlags::NEWUTS;
    flags.set(UnshareFlags::NEWUSER, identity.new_user.is_none());
    // SAFETY: the descriptor table is not among what is unshared.
    unsafe { rustix::thread::unshare_unsafe(flags) }.context("unshare")?;
    if identity.new_user.is_none() {
        let files = [
            ("setgroups", "deny".to_owned()),
            ("uid_map", format!("{NOBODY} {user} 1")),
            ("gid_map", format!("{NOBODY} {group} 1")),
        ];
        for (name, text) in files {
            fs::write(Path::new("/proc/self").join(name), text).context(name)?;
        }
    }
    Ok(())
}

/// What a confined process has.
pub struct Confined {
    pub working_folder: PathBuf,
    pub has_gate: bool,
}

/// Confines the calling process for good.
pub fn confine(setup: &KeeperSetup, identity: &Identity) -> Result<Confined> {
    let config = &setup.config;
    rustix::process::setsid().context("setsid")?;
    // When memory runs out, the kernel should pick a jail. Some containers refuse even this.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    if setup.isolation == Isolation::Namespaces {
        root::enter(config).context("building the jail's root")?;
    }
    if let (Some(folder), Some(user)) = (&setup.host_scratch, identity.new_user) {
        std::os::unix::fs::chown(folder, Some(user), Some(user))
            .context("handing over the scratch folder")?;
    }
    let folder = setup.host_scratch.clone().unwrap_or(root::SCRATCH.into());
    std::env::set_current_dir(&folder).context("chdir")?;
    restrict_files(setup, &folder).context("Landlock")?;
    drop_privileges(setup, identity).context("dropping privileges")?;
    // A change of user clears the death signal, so the signal is set afterwards.
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    set_limits(setup, identity)?;
    let may_load = matches!(
        config.server,
        Server::Interpreter(_) | Server::Executable(_)
    );
    let has_gate = may_load && gate::install()?;
    seccompiler::apply_filter(&seccomp::for_server(config, setup.isolation)?).context("seccomp")?;
    Ok(Confined {
        working_folder: folder,
        has_gate,
    })
}

/// Limits with Landlock which files can be opened. Under namespaces the mounts already do that, so there a kernel
/// without Landlock is no error.
fn restrict_files(setup: &KeeperSetup, scratch: &Path) -> Result<()> {
    let abi = ABI::V6;
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(
            &setup.config.readable,
            AccessFs::from_read(abi),
        ))?
        .add_rules(path_beneath_rules(
            root::DEVICES,
            AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate,
        ))?
        .add_rules(path_beneath_rules([scratch], AccessFs::from_all(abi)))?
        .restrict_self()?;
    let enforced = status.ruleset != RulesetStatus::NotEnforced;
    ensure!(
        enforced || setup.isolation == Isolation::Namespaces,
        "the kernel does not offer it"
    );
    Ok(())
}

fn drop_privileges(setup: &KeeperSetup, identity: &Identity) -> Result<()> {
    let mut kept = CapabilitySet::empty();
    if let Some(user) = identity.new_user {
        kept = capability_to_reach_files(setup)?;
        let group = Gid::from_raw(user);
        let user = Uid::from_raw(user);
        rustix::thread::set_keep_capabilities(true)?;
        rustix::thread::set_thread_groups(&[])?;
        rustix::thread::set_thread_res_gid(group, group, group)?;
        rustix::thread::set_thread_res_uid(user, user, user)?;
    }
    rustix::thread::set_capabilities(
        None,
        CapabilitySets {
            effective: kept,
            permitted: kept,
            inheritable: kept,
        },
    )?;
    if !kept.is_empty() {
        rustix::thread::configure_capability_in_ambient_set(kept, true)?;
    }
    Ok(rustix::thread::set_no_new_privs(true)?)
}

/// The capability that the jail's new user needs to reach its files, which is usually none.
///
/// Without mounts of its own, a jail finds a runtime under root's home behind a folder that other users cannot enter.
/// Landlock still decides what can be opened.
fn capability_to_reach_files(setup: &KeeperSetup) -> Result<CapabilitySet> {
    let is_closed = |folder: &Path| {
        fs::metadata(folder).is_ok_and(|found| found.mode() & OTHERS_MAY_ENTER == 0)
    };
    let mut paths = setup.config.readable.iter().chain(&setup.host_scratch);
    if paths.any(|path| path.ancestors().skip(1).any(is_closed)) {
        let held = rustix::thread::capabilities(None)?.permitted;
        for capability in [CapabilitySet::DAC_READ_SEARCH, CapabilitySet::DAC_OVERRIDE] {
            if held.contains(capability) {
                return Ok(capability);
            }
        }
    }
    Ok(CapabilitySet::empty())
}

/// Sets every resource limit but the one on CPU time. Each child sets that itself, because the server's time adds up
/// over its runs.
fn set_limits(setup: &KeeperSetup, identity: &Identity) -> Result<()> {
    let limits = setup.config.limits;
    let policy = setup.config.policy;
    for (resource, wanted) in [
        (
            Resource::As,
            (limits.memory_mb + ADDRESS_SLACK_MB + policy.reserved_mb) << 20,
        ),
        // One byte more than the cap proves that the cap was passed.
        (Resource::Fsize, (limits.output_mb << 20) + 1),
        (Resource::Nproc, MOST_THREADS + identity.other_threads),
        (Resource::Nofile, MOST_OPEN_FILES),
        // 1, unlike 0, also stops a dump that would be piped to a crash reporter.
        (Resource::Core, 1),
    ] {
        let allowed = rustix::process::getrlimit(resource)
            .maximum
            .unwrap_or(u64::MAX);
        // A lower limit on memory or output would silently change verdicts, so it is an error.
        let changes_verdicts = matches!(resource, Resource::As | Resource::Fsize);
        ensure!(
            wanted <= allowed || !changes_verdicts,
            "the hard ulimit on {resource:?} is {allowed}, and {wanted} is needed"
        );
        let limit = Some(wanted.min(allowed));
        rustix::process::setrlimit(
            resource,
            Rlimit {
                current: limit,
                maximum: limit,
            },
        )
        .with_context(|| format!("limiting {resource:?}"))?;
    }
    // gVisor has no such limit. It is only a second guard, since a program can queue no signal.
    let pending = Some(MOST_THREADS);
    let _ = rustix::process::setrlimit(
        Resource::Sigpending,
        Rlimit {
            current: pending,
            maximum: pending,
        },
    );
    // Programs often raise the stack's limit to its hard limit, so the hard limit is left as it is.
    let maximum = rustix::process::getrlimit(Resource::Stack).maximum;
    let current = Some(maximum.unwrap_or(u64::MAX).min(policy.stack_mb << 20));
    rustix::process::setrlimit(Resource::Stack, Rlimit { current, maximum })
        .context("limiting the stack")
}
