//! A program's source, with what the compiler made of it once it has been compiled.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::language::{Language, Toolchain, Variant};

/// Bytecode or an executable, or else what the compiler said.
pub(super) type Compiled = Result<Vec<u8>, String>;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

pub struct Program {
    /// No other program of this process has it.
    pub(super) id: u64,
    pub toolchain: Toolchain,
    pub source: String,
    /// What the compiler makes of it is kept in the cache folder.
    pub(super) is_cached: bool,
    /// Its input's last line keeps the end that it was given, or none.
    pub(super) takes_open_last_line: bool,
    pub(super) compiled: OnceLock<Compiled>,
    /// What its loader is told, or `None` if it gets no loader.
    pub(super) load_message: OnceLock<Option<String>>,
    /// Set once its tests must no longer run in copies of one process.
    pub(super) needs_own_processes: AtomicBool,
    /// Set once it, its compiler or a checker has met a limit that it might not meet at another time.
    pub(super) depends_on_timing: AtomicBool,
}

impl Program {
    pub fn new(language: Language, source: impl Into<String>) -> Self {
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            load_message: OnceLock::new(),
            needs_own_processes: AtomicBool::new(false),
            depends_on_timing: AtomicBool::new(false),
            toolchain: language.standard_toolchain(),
            source: source.into(),
            is_cached: false,
            takes_open_last_line: false,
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

    /// Keeps the first result. Another worker may have compiled the same source meanwhile.
    pub(super) fn set_compiled(&self, compiled: Compiled) {
        self.compiled.get_or_init(|| compiled);
    }
}
