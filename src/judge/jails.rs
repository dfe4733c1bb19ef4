//! The jails that one worker keeps between programs.
//!
//! Building a jail takes far longer than running a short test in it. A jail's limits on memory and output are fixed when
//! it is built, so there are jails for each toolchain, purpose and set of those limits that is in use. A jail holds one
//! loaded program at most, so programs that take turns get a jail each.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result};
use tracing::debug;

use super::Program;
use super::host::Host;
use crate::language::{Runtime, Toolchain};
use crate::sandbox::{ATTACHED_FILES, Jail, JailConfig, Limits, Server};

/// Each jail holds two idle processes and a dozen descriptors. A worker keeps only this many for programs, and takes
/// down the one that has been unused for longest.
const MOST_FOR_PROGRAMS: usize = 12;
/// The loaded programs that wait while another runs may hold this much memory together.
const MOST_HELD_MB: u64 = 512;
/// Each run brings its own limits on time. A jail allows at least this much, so that one jail serves all usual limits.
const LEAST_TIME_OF_JAIL_MS: u64 = 1 << 15;

/// A checker has limits of its own, so that the operator's choice for programs cannot make it fail.
const CHECKER_LIMITS: Limits = Limits {
    cpu_ms: 30_000,
    wall_ms: 30_000,
    memory_mb: 2048,
    output_mb: 64,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Compiler,
    Program(Limits),
    Checker,
}

impl Purpose {
    /// The purpose of a jail that can give a run these limits.
    pub fn for_run(limits: Limits) -> Self {
        let time_ms = limits.cpu_ms.next_power_of_two().max(LEAST_TIME_OF_JAIL_MS);
        Self::Program(Limits {
            cpu_ms: time_ms,
            wall_ms: time_ms,
            ..limits
        })
    }
}

#[derive(Default)]
pub struct Jails {
    /// The most recently used is last.
    kept: Vec<KeptJail>,
    /// How long the compilers' jails have been at work.
    pub time_compiling: Duration,
}

struct KeptJail {
    toolchain: Toolchain,
    purpose: Purpose,
    jail: Jail,
    /// The program that it was last given. This lapses when that program is dropped.
    holder: Weak<()>,
}

impl KeptJail {
    fn holds(&self, program: &Program) -> bool {
        self.holder.as_ptr() == Arc::as_ptr(&program.life)
    }

    fn is_free(&self) -> bool {
        self.holder.strong_count() == 0 || !self.jail.holds_program()
    }
}

impl Jails {
    /// A jail for a run in a new process. If another is free, the program's loader is left alone.
    pub fn get(&mut self, host: &Host, program: &Program, purpose: Purpose) -> Result<&mut Jail> {
        self.take(host, program, purpose, |jail| !jail.has_loader())
    }

    /// The jail that holds the program loaded, or else one that holds nothing.
    pub fn holding(
        &mut self,
        host: &Host,
        program: &Program,
        purpose: Purpose,
    ) -> Result<&mut Jail> {
        self.take(host, program, purpose, Jail::holds_program)
    }

    /// The jail that was asked for last, with what its last run wrote.
    pub fn last(&self) -> Option<&Jail> {
        self.kept.last().map(|kept| &kept.jail)
    }

    /// Ends every process that holds a loaded program.
    pub fn unload(&mut self) {
        for kept in &mut self.kept {
            kept.jail.unload();
        }
    }

    /// Takes a jail of the program's own that `suits`, or else a free one, any other of its own, or a new one.
    fn take(
        &mut self,
        host: &Host,
        program: &Program,
        purpose: Purpose,
        suits: impl Fn(&Jail) -> bool,
    ) -> Result<&mut Jail> {
        let toolchain = program.toolchain;
        let find = |is_wanted: &dyn Fn(&KeptJail) -> bool| {
            let is_of_kind =
                |kept: &KeptJail| kept.toolchain == toolchain && kept.purpose == purpose;
            self.kept
                .iter()
                .rposition(|kept| is_of_kind(kept) && is_wanted(kept))
        };
        let own = find(&|kept| kept.holds(program) && suits(&kept.jail));
        let found = own
            .or_else(|| find(&KeptJail::is_free))
            .or_else(|| find(&|kept| kept.holds(program)));
        let mut kept = match found {
            Some(position) => self.kept.remove(position),
            None => self.make(host, toolchain, purpose)?,
        };
        if !kept.holds(program) {
            kept.jail.unload();
            kept.holder = Arc::downgrade(&program.life);
        }

        let mut held_mb = 0;
        for other in self.kept.iter_mut().rev() {
            held_mb += other.jail.held_mb();
            if held_mb > MOST_HELD_MB && purpose != Purpose::Checker {
                other.jail.unload();
            }
        }
        Ok(&mut self.kept.push_mut(kept).jail)
    }

    fn make(&mut self, host: &Host, toolchain: Toolchain, purpose: Purpose) -> Result<KeptJail> {
        let is_for_programs = |kept: &KeptJail| matches!(kept.purpose, Purpose::Program(_));
        if self
            .kept
            .iter()
            .filter(|kept| is_for_programs(kept))
            .count()
            >= MOST_FOR_PROGRAMS
            && let Some(oldest) = self.kept.iter().position(is_for_programs)
        {
            self.kept.remove(oldest);
        }
        let runtime = host.runtime(toolchain)?;
        debug!("new jail for {}: {purpose:?}", runtime.name);
        Ok(KeptJail {
            toolchain,
            purpose,
            jail: host.sandbox.jail(config_for(host, &runtime, purpose)?)?,
            holder: Weak::new(),
        })
    }
}

fn config_for(host: &Host, runtime: &Runtime, purpose: Purpose) -> Result<JailConfig> {
    // A launcher may need the prepared files too.
    if let Some(compiler) = &runtime.compiler {
        host.prepare(compiler, "")?;
    }
    match purpose {
        Purpose::Compiler => {
            let compiler = runtime
                .compiler
                .as_ref()
                .context("the language has no compiler")?;
            Ok(compiler.jail.clone())
        }
        Purpose::Program(limits) => Ok(runtime.jail(limits)),
        Purpose::Checker => {
            let mut config = runtime.jail(CHECKER_LIMITS);
            // An executable's arguments are fixed with its jail. An interpreter is given them with each run.
            if let Server::Executable(arguments) = &mut config.server {
                arguments.extend(ATTACHED_FILES.map(str::to_owned));
            }
            Ok(config)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Home;
    use crate::judge::Settings;
    use crate::language::Language;

    fn count_jails(limits: impl Iterator<Item = Limits>) -> usize {
        let home = tempfile::tempdir().unwrap();
        let host = Host::new(Settings::for_home(&Home::at(home.path()))).unwrap();
        let program = Program::new(Language::DEFAULT, "pass");
        let mut jails = Jails::default();
        for limits in limits {
            jails
                .get(&host, &program, Purpose::for_run(limits))
                .unwrap();
        }
        jails.kept.len()
    }

    #[test]
    fn one_jail_serves_all_usual_limits_on_time() {
        let limits = (1..16).map(|seconds| Limits {
            cpu_ms: seconds * 1000,
            wall_ms: seconds * 1000,
            ..Limits::default()
        });
        assert_eq!(count_jails(limits), 1);
    }

    #[test]
    fn many_different_limits_do_not_pile_up_jails() {
        let limits = (100..130).map(|memory_mb| Limits {
            memory_mb,
            ..Limits::default()
        });
        assert_eq!(count_jails(limits), MOST_FOR_PROGRAMS);
    }
}
