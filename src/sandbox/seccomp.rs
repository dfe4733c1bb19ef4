//! The system calls that a jail may make.
//!
//! The long allowlist is installed once, in the server, and every child inherits it. Each child adds only a short
//! list of refusals, because installing a filter costs time in proportion to its length.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::gate::COPY_FLAGS;
use super::{Isolation, JailConfig, Server};

/// Not here, and so refused:
/// - sockets, and `io_uring`, which can open them: the network and the host's services;
/// - `kill` and its kin, `ptrace`, `process_vm_*`, `pidfd_*`: other processes;
/// - `setsid`, `setpgid`: a way out of the group that the keeper kills;
/// - `memfd_create`, System V and POSIX IPC, keyrings: memory that no limit counts, or that outlives a test;
/// - `chmod`, `chown`, `utimensat`, `truncate`, extended attributes: changes that Landlock does not cover;
/// - `flock`: a way to stall the host's programs;
/// - scheduling, mounts, namespaces, modules, `bpf`, `perf_event_open`, `userfaultfd`: nothing a solution needs.
#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Open files.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close, SYS_close_range,
    SYS_dup, SYS_dup3, SYS_pipe2, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_getdents64, SYS_ppoll, SYS_pselect6,
    // Paths. The mounts and Landlock decide which.
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_readlinkat, SYS_faccessat, SYS_faccessat2, SYS_getcwd, SYS_chdir,
    SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_umask,
    // Its own memory.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync,
    // Its own threads and signals.
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_exit,
    SYS_exit_group, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_restart_syscall, SYS_setitimer, SYS_getitimer,
    // Clocks and facts.
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_getrusage, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_uname,
    SYS_sysinfo, SYS_getrandom, SYS_getcpu,
    // For the server. A child gives up what it could misuse.
    SYS_execve, SYS_execveat, SYS_wait4, SYS_prctl, SYS_seccomp,
];

/// Older forms of the same calls, which only x86-64 has.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_OLD: &[c_long] = &[
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_mkdir, SYS_rmdir,
    SYS_unlink, SYS_rename, SYS_renameat, SYS_alarm, SYS_pause, SYS_time, SYS_arch_prctl, SYS_getrlimit, SYS_vfork,
];
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_OLD: &[c_long] = &[];

/// For a runtime with an event loop. With no socket to wait on, these reach nothing outside the process.
#[rustfmt::skip]
const EVENT_LOOP: &[c_long] = &[
    SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2,
    #[cfg(target_arch = "x86_64")]
    SYS_epoll_wait,
];

/// The argument at `position`, under `mask`, equals `value`.
fn masked(position: u8, mask: c_int, value: c_int) -> Result<SeccompCondition> {
    let compare = SeccompCmpOp::MaskedEq(u64::from(mask as u32));
    Ok(SeccompCondition::new(
        position,
        SeccompCmpArgLen::Dword,
        compare,
        u64::from(value as u32),
    )?)
}

/// Rules of which any one may hold, each a mask and a value for the argument at `position`.
fn any_of(position: u8, cases: &[(c_int, c_int)]) -> Result<Vec<SeccompRule>> {
    cases
        .iter()
        .map(|(mask, value)| Ok(SeccompRule::new(vec![masked(position, *mask, *value)?])?))
        .collect()
}

fn compile(
    rules: BTreeMap<c_long, Vec<SeccompRule>>,
    listed: SeccompAction,
    others: SeccompAction,
) -> Result<BpfProgram> {
    Ok(
        SeccompFilter::new(rules, others, listed, std::env::consts::ARCH.try_into()?)?
            .try_into()?,
    )
}

/// Anything else fails with ENOSYS, on which the C library falls back from `clone3` and other new calls.
pub fn for_server(config: &JailConfig, isolation: Isolation) -> Result<BpfProgram> {
    let policy = config.policy;
    let event_loop = if policy.has_event_loop {
        EVENT_LOOP
    } else {
        &[]
    };
    let mut rules: BTreeMap<_, _> = ALLOWED
        .iter()
        .chain(ALLOWED_OLD)
        .chain(event_loop)
        .map(|call| (*call, Vec::new()))
        .collect();
    let namespaces = CLONE_NEWUSER
        | CLONE_NEWNS
        | CLONE_NEWPID
        | CLONE_NEWNET
        | CLONE_NEWIPC
        | CLONE_NEWUTS
        | CLONE_NEWCGROUP;
    rules.insert(SYS_clone, any_of(0, &[(namespaces, 0)])?);
    // Shared anonymous memory stays allocated after most of it is unmapped, and so escapes the limit.
    rules.insert(SYS_mmap, any_of(3, &[(MAP_SHARED, 0), (MAP_ANONYMOUS, 0)])?);
    // A file with no name would take the host's disk and leave no sign. The libraries then make one with a name.
    let refused = match isolation {
        Isolation::Landlock => O_TMPFILE & !O_DIRECTORY,
        Isolation::Namespaces => 0,
    };
    // Early Landlock lets a file that is opened for reading be truncated.
    let opens = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)]
        .map(|(mask, value)| (mask | refused, value));
    rules.insert(SYS_openat, any_of(2, &opens)?);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_open, any_of(1, &opens)?);
    // No locks, leases or signals, and no flags that would stay on the streams for the next program.
    rules.insert(
        SYS_fcntl,
        any_of(
            1,
            &[F_GETFD, F_SETFD, F_GETFL, F_DUPFD, F_DUPFD_CLOEXEC].map(|command| (!0, command)),
        )?,
    );
    rules.insert(
        SYS_ioctl,
        any_of(
            1,
            &[TCGETS, TIOCGWINSZ, FIOCLEX, FIONCLEX, FIONREAD]
                .map(|request| (!0, request as c_int)),
        )?,
    );
    if policy.has_socket_pairs {
        let local_stream = vec![
            masked(0, !0, AF_UNIX)?,
            masked(1, !SOCK_CLOEXEC, SOCK_STREAM)?,
        ];
        rules.insert(SYS_socketpair, vec![SeccompRule::new(local_stream)?]);
    }
    // Linkers reserve space for their output, and compilers set flags on their own pipes. Neither runs a program's code.
    if matches!(config.server, Server::Tool(_)) {
        rules.insert(SYS_fallocate, Vec::new());
        rules
            .entry(SYS_fcntl)
            .or_default()
            .extend(any_of(1, &[(!0, F_SETFL)])?);
        rules
            .entry(SYS_ioctl)
            .or_default()
            .extend(any_of(1, &[(!0, FIONBIO as c_int)])?);
    }
    // Its own limits only.
    rules.insert(SYS_prlimit64, any_of(0, &[(!0, 0)])?);
    compile(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(ENOSYS as u32),
    )
}

/// Holds at the [gate](super::gate) each `clone` that would make a copy.
pub fn for_gate() -> Result<BpfProgram> {
    let rules = BTreeMap::from([(SYS_clone, any_of(0, &[(!0, COPY_FLAGS)])?)]);
    // The library cannot write this action, so it writes another in its place.
    let mut filter = compile(rules, SeccompAction::Trace(0), SeccompAction::Allow)?;
    for instruction in &mut filter {
        if instruction.k == SECCOMP_RET_TRACE {
            instruction.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    Ok(filter)
}

/// The argument at `position` is not `value`.
fn differs(position: u8, value: c_int) -> Result<SeccompCondition> {
    Ok(SeccompCondition::new(
        position,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::Ne,
        u64::from(value as u32),
    )?)
}

/// In a jail that has a gate, the `clone` that makes a copy is left for the gate to decide.
pub fn for_child(server: &Server, has_gate: bool) -> Result<BpfProgram> {
    // A lower CPU limit would end the program with a kill that looks like the host's.
    let sets_limit = SeccompCondition::new(2, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?;
    let sets_cpu_limit = SeccompRule::new(vec![masked(1, !0, RLIMIT_CPU as c_int)?, sets_limit])?;
    // With `prctl` or `seccomp` it could undo its death with the server, or ask to be killed. A copy has to ask for
    // that death anew, so that one use stays.
    let other_prctl = vec![
        SeccompRule::new(vec![differs(0, PR_SET_PDEATHSIG)?])?,
        SeccompRule::new(vec![differs(1, SIGKILL)?])?,
    ];
    let mut rules = BTreeMap::from([
        (SYS_prlimit64, vec![sets_cpu_limit]),
        (SYS_prctl, other_prctl),
        (SYS_seccomp, vec![]),
    ]);
    if !matches!(server, Server::Tool(_)) {
        // A second process would have limits of its own.
        let mut starts_process = vec![masked(0, CLONE_THREAD, 0)?];
        if has_gate {
            starts_process.push(differs(0, COPY_FLAGS)?);
        }
        rules.extend([
            (SYS_clone, vec![SeccompRule::new(starts_process)?]),
            (SYS_execve, vec![]),
        ]);
        #[cfg(target_arch = "x86_64")]
        rules.insert(SYS_vfork, vec![]);
    }
    if matches!(server, Server::Interpreter(_)) {
        rules.insert(SYS_execveat, vec![]);
    }
    compile(
        rules,
        SeccompAction::Errno(EPERM as u32),
        SeccompAction::Allow,
    )
}

/// The filter as the kernel lays it out in memory.
pub fn to_hex(filter: &BpfProgram) -> String {
    let mut bytes = Vec::new();
    for instruction in filter {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    hex::encode(bytes)
}
