//! The supervisor's end of the control socket. The [module above](super) lists its messages.

use std::io::IoSliceMut;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendFlags, Shutdown,
    SocketFlags, SocketType, recvmsg, send, shutdown, socketpair,
};

use super::files::above_jail_fds;

/// The longest message that is read. Only the cause of a failure could be longer.
const MESSAGE_BYTES: usize = 2048;

pub struct Control(OwnedFd);

pub struct Message {
    /// It is empty if the other side is gone.
    pub text: String,
    pub descriptor: Option<OwnedFd>,
}

impl Control {
    /// A new socket, and the end of it that the jail gets.
    pub fn pair() -> Result<(Self, OwnedFd)> {
        let (near_end, far_end) = socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        Ok((Self(near_end), above_jail_fds(far_end)?))
    }

    pub fn send(&self, message: &str) -> Result<()> {
        send(&self.0, message.as_bytes(), SendFlags::NOSIGNAL)
            .context("the jail's server is gone")?;
        Ok(())
    }

    /// Whoever waits for a request then reads the end of the file. The server can still write, since an error of its
    /// would land in the last program's standard error.
    pub fn hang_up(&self) {
        let _ = shutdown(&self.0, Shutdown::Write);
    }

    /// The next message, or `None` after the timeout.
    pub fn receive(&self, timeout: Duration) -> Result<Option<Message>> {
        let [is_readable] = wait_until_readable([self.as_fd()], timeout)?;
        if !is_readable {
            return Ok(None);
        }
        let mut bytes = [0; MESSAGE_BYTES];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut enclosed = RecvAncillaryBuffer::new(&mut space);
        let received = recvmsg(
            &self.0,
            &mut [IoSliceMut::new(&mut bytes)],
            &mut enclosed,
            RecvFlags::CMSG_CLOEXEC,
        )
        .context("the jail's server is gone")?;
        let descriptor = enclosed.drain().find_map(|item| match item {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        Ok(Some(Message {
            text: String::from_utf8_lossy(&bytes[..received.bytes]).into_owned(),
            descriptor,
        }))
    }
}

impl AsFd for Control {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Waits until one of the descriptors can be read or has hung up, and says of each whether it has.
pub fn wait_until_readable<const N: usize>(
    descriptors: [BorrowedFd; N],
    timeout: Duration,
) -> Result<[bool; N]> {
    let timeout = Timespec::try_from(timeout)?;
    let mut polled = descriptors.map(|one| PollFd::from_borrowed_fd(one, PollFlags::IN));
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))?;
    Ok(polled.map(|one| !one.revents().is_empty()))
}
