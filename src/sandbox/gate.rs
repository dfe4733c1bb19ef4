//! The gate, through which the supervisor lets a loader make one copy of itself at a time.
//!
//! A program may start no process, and a loader holds a program. So it may use one form of `clone` alone, and the
//! kernel holds each such call until the supervisor permits it. See seccomp_unotify(2).

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

use anyhow::{Context, Result};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

use super::keeper::inherited;
use super::{fd, seccomp};

/// The flags of the `clone` that makes a copy. The copy becomes a child of the server, which reports on it as on any
/// other. The loader stands still until the copy has ended.
pub const COPY_FLAGS: i32 = libc::CLONE_PARENT | libc::CLONE_VFORK | libc::SIGCHLD;

/// The message with which the supervisor is handed the gate.
pub const MESSAGE: &str = "gate";

/// The supervisor's side of the gate.
pub struct Gate(OwnedFd);

/// A call that waits at the gate.
#[derive(Clone, Copy)]
pub struct Waiting {
    id: u64,
    /// The caller, by the number that the supervisor knows it by.
    pub process: u32,
}

/// Puts the calling process and all its descendants behind a gate, and hands that to the supervisor.
///
/// It returns false on a host that allows no gate, such as a container whose manager has one of its own.
pub fn install() -> Result<bool> {
    let mut filter = seccomp::for_gate()?;
    let program = libc::sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_mut_ptr().cast(),
    };
    // SAFETY: `program` describes `filter`, whose instructions have the kernel's layout, and the kernel copies both.
    let descriptor = unsafe {
        libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &raw const program,
        )
    };
    if descriptor < 0 {
        return Ok(false);
    }
    // SAFETY: the kernel has just opened it, so nothing else owns it.
    let gate = unsafe { OwnedFd::from_raw_fd(descriptor as i32) };

    let descriptors = [gate.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut enclosed = SendAncillaryBuffer::new(&mut space);
    enclosed.push(SendAncillaryMessage::ScmRights(&descriptors));
    sendmsg(
        inherited(fd::CONTROL),
        &[IoSlice::new(MESSAGE.as_bytes())],
        &mut enclosed,
        SendFlags::NOSIGNAL,
    )
    .context("handing over the gate")?;
    Ok(true)
}

impl Gate {
    pub fn new(descriptor: OwnedFd) -> Self {
        Self(descriptor)
    }

    /// Takes the call that has made the gate readable. It fails if the caller has given up since.
    pub fn take_call(&self) -> io::Result<Waiting> {
        // SAFETY: all zeroes is a valid `seccomp_notif`, and is what the kernel asks for.
        let mut call = unsafe { std::mem::zeroed::<libc::seccomp_notif>() };
        // SAFETY: this request writes one `seccomp_notif`.
        let result = unsafe {
            libc::ioctl(
                self.0.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_RECV,
                &raw mut call,
            )
        };
        if result < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Waiting {
            id: call.id,
            process: call.pid,
        })
    }

    /// Lets the call go on. It fails if the caller has given up.
    pub fn permit(&self, call: Waiting) -> io::Result<()> {
        let mut answer = libc::seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: 0,
            flags: libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        };
        // SAFETY: this request reads one `seccomp_notif_resp`.
        let result = unsafe {
            libc::ioctl(
                self.0.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SEND,
                &raw mut answer,
            )
        };
        if result < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    }
}

impl AsFd for Gate {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
