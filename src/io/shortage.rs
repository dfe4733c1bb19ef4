//! Tells a host that has run short of something for the moment from one that lacks a tool.

use std::io;

use crate::text::regex;

/// Whether descriptors, memory or processes ran out, for this process or for a tool that says so in its message.
pub fn is_shortage(error: &anyhow::Error) -> bool {
    let is_known_code = |error: &io::Error| {
        matches!(
            error.raw_os_error(),
            Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM | libc::EAGAIN)
        )
    };
    let words =
        regex!(r"(?i)too many open files|cannot allocate memory|resource temporarily unavailable");
    error.chain().any(|cause| {
        cause.downcast_ref().is_some_and(is_known_code) || words.is_match(&cause.to_string())
    })
}
