//! How a message names a setting that its reader can change.
//!
//! The library does not know who calls it. It names a setting as `Setting("base_url")`, and the caller decides how
//! that is spelt: the command line spells it as a flag, and a Rust program sees the name of the method that sets it.

use std::fmt;
use std::sync::OnceLock;

static SPELLING: OnceLock<fn(&str) -> String> = OnceLock::new();

/// The name of a setting, in snake case.
#[derive(Clone, Copy)]
pub struct Setting(pub &'static str);

impl Setting {
    /// Chooses how every later message spells a setting. Only the first call has an effect.
    pub fn spell_with(spelling: fn(&str) -> String) {
        SPELLING.get_or_init(|| spelling);
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match SPELLING.get() {
            Some(spell) => formatter.write_str(&spell(self.0)),
            None => write!(formatter, "'{}'", self.0),
        }
    }
}
