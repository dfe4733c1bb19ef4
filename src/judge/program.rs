//! A program's source, with what the compiler made of it once it has been compiled.

use std::sync::OnceLock;

use crate::language::{Language, Toolchain, Variant};

/// Bytecode or an executable, or else what the compiler said.
pub(super) type Compiled = Result<Vec<u8>, String>;

pub struct Program {
    pub toolchain: Toolchain,
    pub source: String,
    /// What the compiler makes of it is kept in the cache folder.
    pub(super) is_cached: bool,
    pub(super) compiled: OnceLock<Compiled>,
}

impl Program {
    pub fn new(language: Language, source: impl Into<String>) -> Self {
        Self {
            toolchain: language.standard_toolchain(),
            source: source.into(),
            is_cached: false,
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

    /// True until a run has shown that it does not compile.
    pub fn compiles(&self) -> bool {
        !matches!(self.compiled.get(), Some(Err(_)))
    }

    /// Keeps the first result. Another worker may have compiled the same source meanwhile.
    pub(super) fn set_compiled(&self, compiled: Compiled) {
        self.compiled.get_or_init(|| compiled);
    }
}
