//! A program's source, with what the compiler made of it once it has been compiled.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::Process;
use crate::language::{Language, Toolchain, Variant};

/// Bytecode or an executable, or else what the compiler said.
pub(super) type Compiled = Result<Vec<u8>, String>;

pub struct Program {
    /// By this a jail knows which program it holds, and whether that has been dropped.
    pub(super) life: Arc<()>,
    pub toolchain: Toolchain,
    pub source: String,
    /// What the compiler makes of it is kept in the cache folder.
    pub(super) is_cached: bool,
    /// Its input's last line keeps the end that it was given, or none.
    pub(super) takes_open_last_line: bool,
    /// It reports on standard error, so all of that is kept.
    pub(super) reports: bool,
    pub(super) compiled: OnceLock<Compiled>,
    /// Each is set once that kind of process has proved unfit for it.
    shuns_sharing: AtomicBool,
    shuns_copies: AtomicBool,
    /// Set once it has given a right answer in a copy, which shows that loading it early does it no harm.
    pub(super) works_in_copies: AtomicBool,
    /// Set once it, its compiler or a checker has met a limit that it might not meet at another time.
    pub(super) depends_on_timing: AtomicBool,
}

impl Program {
    pub fn new(language: Language, source: impl Into<String>) -> Self {
        Self {
            life: Arc::default(),
            shuns_sharing: AtomicBool::new(false),
            shuns_copies: AtomicBool::new(false),
            works_in_copies: AtomicBool::new(false),
            depends_on_timing: AtomicBool::new(false),
            toolchain: language.standard_toolchain(),
            source: source.into(),
            is_cached: false,
            takes_open_last_line: false,
            reports: false,
            compiled: OnceLock::new(),
        }
    }

    /// The same program for another toolchain of its language.
    pub fn under(mut self, variant: Variant) -> Self {
        self.toolchain.variant = variant;
        self
    }

    /// The same program, to be compiled once for all commands that use this cache folder.
    pub fn cached(self) -> Self {
        Self {
            is_cached: true,
            ..self
        }
    }

    /// The same program, for which no line feed is added after the last line of its input.
    pub fn taking_open_last_line(self) -> Self {
        Self {
            takes_open_last_line: true,
            ..self
        }
    }

    /// The same program, of whose standard error much more is kept.
    pub fn reporting(self) -> Self {
        Self {
            reports: true,
            ..self
        }
    }

    /// The same program with the last byte of `marker` changed in its executable, or in its source if it has none. `None`
    /// if it does not compile, or if the marker is not there.
    pub fn patched(&self, marker: &[u8], last_byte: u8) -> Option<Self> {
        let patch = |bytes: &[u8]| {
            let start = bytes
                .windows(marker.len())
                .position(|part| part == marker)?;
            let mut bytes = bytes.to_vec();
            bytes[start + marker.len() - 1] = last_byte;
            Some(bytes)
        };
        let like =
            |source: &str| Self::new(self.toolchain.language, source).under(self.toolchain.variant);
        let Some(compiled) = self.compiled.get() else {
            return Some(like(str::from_utf8(&patch(self.source.as_bytes())?).ok()?));
        };
        let patched = like(&self.source);
        patched.set_compiled(Ok(patch(compiled.as_ref().ok()?)?));
        Some(patched)
    }

    /// True until a run has shown that it does not compile.
    pub fn compiles(&self) -> bool {
        !matches!(self.compiled.get(), Some(Err(_)))
    }

    /// The bytes of its source and of what that has been compiled to.
    pub fn size(&self) -> usize {
        let compiled = self
            .compiled
            .get()
            .and_then(|compiled| compiled.as_ref().ok());
        self.source.len() + compiled.map_or(0, Vec::len)
    }

    /// Its later inputs will not run in that kind of process. A new process is never ruled out.
    pub fn rule_out(&self, process: Process) {
        match process {
            Process::Shared => self.shuns_sharing.store(true, Ordering::Relaxed),
            Process::Copy => self.shuns_copies.store(true, Ordering::Relaxed),
            Process::New => {}
        }
    }

    pub(super) fn may_run_in(&self, process: Process) -> bool {
        match process {
            Process::Shared => !self.shuns_sharing.load(Ordering::Relaxed),
            Process::Copy => !self.shuns_copies.load(Ordering::Relaxed),
            Process::New => true,
        }
    }

    /// Keeps the first result. Another worker may have compiled the same source meanwhile.
    pub(super) fn set_compiled(&self, compiled: Compiled) {
        self.compiled.get_or_init(|| compiled);
    }
}
