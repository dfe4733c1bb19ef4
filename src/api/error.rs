//! The one error that every public function gives.

use std::fmt;

use crate::io::files::Busy;
use crate::sandbox::NoSandbox;
use crate::text::UsageError;

/// Why a call failed. Its message names the file and the cause.
#[derive(Debug)]
pub struct Error(pub(super) anyhow::Error);

/// The kinds of failure that a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The settings contradict each other or cannot apply, so trying again cannot help.
    Usage,
    /// Another process is refreshing the same home, or writing the same run. A later try may work.
    Busy,
    /// This host offers no sandbox, so it can run no program.
    NoSandbox,
    /// Any other failure. A later version may give some of these a kind of their own.
    Other,
}

impl Error {
    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        if self.0.is::<UsageError>() {
            ErrorKind::Usage
        } else if self.0.is::<Busy>() {
            ErrorKind::Busy
        } else if self.0.is::<NoSandbox>() {
            ErrorKind::NoSandbox
        } else {
            ErrorKind::Other
        }
    }

    pub(super) fn usage(cause: impl fmt::Display) -> Self {
        Self(UsageError(cause.to_string()).into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
}

impl std::error::Error for Error {}
