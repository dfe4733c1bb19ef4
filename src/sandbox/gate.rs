//! The gate, at which a program's process waits for its next input.
//!
//! A program may start no process. It may use one form of `clone` alone, and the kernel holds each such call until the
//! supervisor answers it. See seccomp_unotify(2). A loader is permitted to make one copy of itself. A process that has
//! answered an input is sent back to answer another, or is refused and exits.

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

/// `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`, which tells the kernel that each side sleeps as soon as it has woken the other.
const HAND_OVER_THE_CORE: libc::c_ulong = 1;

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
        // Linux before 6.6 refuses this, and is only slower without it.
        // SAFETY: this request takes its flags by value.
        unsafe {
            libc::ioctl(
                descriptor.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS,
                HAND_OVER_THE_CORE,
            )
        };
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

    /// Lets the call go on and make a copy. It fails if the caller has given up.
    pub fn permit(&self, call: Waiting) -> io::Result<()> {
        self.answer(call, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32)
    }

    /// Makes the call return 0, with no copy made. It fails if the caller has given up.
    pub fn send_back(&self, call: Waiting) -> io::Result<()> {
        self.answer(call, 0, 0)
    }

    /// Makes the call fail, as it does in a jail that has no gate.
    pub fn refuse(&self, call: Waiting) {
        // A caller that has given up needs no answer.
        drop(self.answer(call, -libc::EPERM, 0));
    }

    fn answer(&self, call: Waiting, error: i32, flags: u32) -> io::Result<()> {
        let mut answer = libc::seccomp_notif_resp {
            id: call.id,
            val: 0,
            error,
            flags,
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
