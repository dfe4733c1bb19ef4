//! The steps that take a process from the operator's privileges to none.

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
use super::{ADDRESS_SLACK_MB, Isolation, root, seccomp};

const NOBODY: u32 = 65534;
/// Under root each jail gets a user of its own above this one, so that no jail shares its thread limit.
const FIRST_JAIL_USER: u32 = 2_000_000_000;
const MOST_THREADS: u64 = 256;
const MOST_OPEN_FILES: u64 = 256;
/// Cached recursion in CPython takes about a kilobyte of C stack for each level.
const STACK_BYTES: u64 = 1 << 30;

pub struct Identity {
    /// The user that root becomes. An ordinary user stays who they are.
    new_user: Option<u32>,
    /// How many threads of other programs count against the jail's limit.
    other_threads: u64,
}

impl Identity {
    pub fn choose(setup: &KeeperSetup) -> Result<Self> {
        let mapped = |id: u32| ["uid_map", "gid_map"].iter().all(|map| is_mapped(map, id));
        let own = rustix::process::geteuid();
        let can_switch = rustix::thread::capabilities(None)?
            .effective
            .contains(CapabilitySet::SETUID | CapabilitySet::SETGID);
        let new_user = [FIRST_JAIL_USER + std::process::id(), NOBODY]
            .into_iter()
            .find(|id| own.is_root() && can_switch && mapped(*id));
        let shared_user = match new_user {
            Some(user) => Some(user).filter(|user| *user == NOBODY),
            None => Some(own.as_raw()).filter(|_| setup.isolation == Isolation::Landlock),
        };
        Ok(Self {
            new_user,
            other_threads: shared_user.map_or(0, |user| threads_of(user) + 4 * MOST_THREADS),
        })
    }
}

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
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let folders = processes.filter_map(|process| fs::metadata(process.path().join("task")).ok());
    folders
        .filter(|folder| folder.uid() == user)
        .map(|folder| folder.nlink().saturating_sub(2))
        .sum()
}

/// After this, the caller's next child is pid 1 of the jail.
pub fn enter_namespaces(identity: &Identity) -> Result<()> {
    let (user, group) = (
        rustix::process::geteuid().as_raw(),
        rustix::process::getegid().as_raw(),
    );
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

/// Confines the calling process for good, and returns its working folder.
pub fn confine(setup: &KeeperSetup, identity: &Identity) -> Result<PathBuf> {
    let config = &setup.config;
    rustix::process::setsid().context("setsid")?;
    // When memory runs out, the kernel should pick a jail. Some containers refuse even this.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    let scratch = match setup.isolation {
        Isolation::Namespaces => {
            root::enter(config).context("building the jail's root")?;
            Some(PathBuf::from(root::SCRATCH))
        }
        Isolation::Landlock => setup.host_scratch.clone(),
    };
    if let (Some(folder), Some(user)) = (&setup.host_scratch, identity.new_user) {
        std::os::unix::fs::chown(folder, Some(user), Some(user))
            .context("handing over the scratch folder")?;
    }
    let folder = scratch.clone().unwrap_or_else(|| "/".into());
    std::env::set_current_dir(&folder).context("chdir")?;
    restrict_files(setup, scratch.as_deref()).context("Landlock")?;
    drop_privileges(setup, identity).context("dropping privileges")?;
    // A change of user clears this, so it comes after.
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    set_limits(setup, identity)?;
    seccompiler::apply_filter(&seccomp::for_server()?).context("seccomp")?;
    Ok(folder)
}

/// Under namespaces this is a second wall, and a kernel without Landlock is fine.
fn restrict_files(setup: &KeeperSetup, scratch: Option<&Path>) -> Result<()> {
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
        .add_rules(path_beneath_rules(scratch, AccessFs::from_all(abi)))?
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
        // With no mounts to bring it out, a runtime under root's home is behind a closed folder.
        // Landlock still decides what can be opened.
        let is_closed =
            |folder: &Path| fs::metadata(folder).is_ok_and(|found| found.mode() & 0o001 == 0);
        let mut paths = setup.config.readable.iter().chain(&setup.host_scratch);
        if paths.any(|path| path.ancestors().skip(1).any(is_closed)) {
            let held = rustix::thread::capabilities(None)?.permitted;
            let ways = [CapabilitySet::DAC_READ_SEARCH, CapabilitySet::DAC_OVERRIDE];
            kept = ways
                .into_iter()
                .find(|way| held.contains(*way))
                .unwrap_or(kept);
        }
        let (user, group) = (Uid::from_raw(user), Gid::from_raw(user));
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

/// The CPU limit is not here: each child sets its own, because the server's time adds up.
fn set_limits(setup: &KeeperSetup, identity: &Identity) -> Result<()> {
    let limits = setup.config.limits;
    for (resource, wanted) in [
        (Resource::As, (limits.memory_mb + ADDRESS_SLACK_MB) << 20),
        // One byte more than the cap proves that the cap was passed.
        (Resource::Fsize, (limits.output_mb << 20) + 1),
        (Resource::Nproc, MOST_THREADS + identity.other_threads),
        (Resource::Nofile, MOST_OPEN_FILES),
        (Resource::Sigpending, MOST_THREADS),
        // 1, unlike 0, also stops a dump that would be piped to a crash reporter.
        (Resource::Core, 1),
    ] {
        let allowed = rustix::process::getrlimit(resource)
            .maximum
            .unwrap_or(u64::MAX);
        // Less room than was asked for would change verdicts without a word.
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
    // Programs often raise this one to its hard limit, so that stays.
    let maximum = rustix::process::getrlimit(Resource::Stack).maximum;
    let current = Some(maximum.map_or(STACK_BYTES, |maximum| maximum.min(STACK_BYTES)));
    rustix::process::setrlimit(Resource::Stack, Rlimit { current, maximum })
        .context("limiting the stack")
}
