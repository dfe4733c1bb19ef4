//! The jails that one worker keeps between programs.
//!
//! Building a jail takes far longer than running a short test in it. A jail's limits are fixed when it is built, so
//! there is one for each toolchain, purpose and set of limits that is in use.

use anyhow::{Context, Result};
use tracing::debug;

use super::host::Host;
use crate::language::{Language, Runtime, Toolchain};
use crate::sandbox::{ATTACHED_FILES, Jail, JailConfig, Limits, Server};

/// Each jail holds two idle processes and a dozen descriptors. The toolchains bound the number of jails with the judge's
/// own limits. Of those with a submission's limits, a worker keeps only this many, and takes down the one unused for longest.
const MOST_WITH_OTHER_LIMITS: usize = 6;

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

/// The most recently used jail is last.
#[derive(Default)]
pub struct Jails(Vec<KeptJail>);

struct KeptJail {
    toolchain: Toolchain,
    purpose: Purpose,
    jail: Jail,
}

impl Jails {
    pub fn get(
        &mut self,
        host: &Host,
        toolchain: Toolchain,
        purpose: Purpose,
    ) -> Result<&mut Jail> {
        let position = self
            .0
            .iter()
            .position(|kept| kept.toolchain == toolchain && kept.purpose == purpose);
        let kept = match position {
            Some(position) => self.0.remove(position),
            None => {
                let runtime = host.runtime(toolchain)?;
                debug!("new jail for {}: {purpose:?}", runtime.name);
                let jail =
                    host.sandbox
                        .jail(config_for(host, &runtime, toolchain.language, purpose)?)?;
                KeptJail {
                    toolchain,
                    purpose,
                    jail,
                }
            }
        };
        let has_other_limits = |kept: &KeptJail| matches!(kept.purpose, Purpose::Program(limits) if limits != host.settings.limits);
        let others: Vec<usize> = (0..self.0.len())
            .filter(|index| has_other_limits(&self.0[*index]))
            .collect();
        if has_other_limits(&kept) && others.len() == MOST_WITH_OTHER_LIMITS {
            self.0.remove(others[0]);
        }
        Ok(&mut self.0.push_mut(kept).jail)
    }

    /// Ends every process that holds a loaded program.
    pub fn unload(&mut self) {
        for kept in &mut self.0 {
            kept.jail.unload();
        }
    }
}

fn config_for(
    host: &Host,
    runtime: &Runtime,
    language: Language,
    purpose: Purpose,
) -> Result<JailConfig> {
    // A launcher may need the prepared files too.
    if let Some(compiler) = &runtime.compiler {
        host.prepare(compiler)?;
    }
    match purpose {
        Purpose::Compiler => {
            let compiler = runtime
                .compiler
                .as_ref()
                .context("the language has no compiler")?;
            Ok(compiler.jail.clone())
        }
        Purpose::Program(limits) => Ok(runtime.jail(Limits {
            cpu_ms: limits.cpu_ms + language.descriptor().time_allowance_ms,
            ..limits
        })),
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

    #[test]
    fn many_different_limits_do_not_pile_up_jails() {
        let home = tempfile::tempdir().unwrap();
        let host = Host::new(Settings::for_home(&Home::at(home.path()))).unwrap();
        let toolchain = Language::DEFAULT.standard_toolchain();
        let usual = Purpose::Program(host.settings.limits);
        let mut jails = Jails::default();
        jails.get(&host, toolchain, usual).unwrap();
        for cpu_ms in 100..120 {
            let limits = Limits {
                cpu_ms,
                ..Limits::default()
            };
            jails
                .get(&host, toolchain, Purpose::Program(limits))
                .unwrap();
        }
        assert_eq!(jails.0.len(), 1 + MOST_WITH_OTHER_LIMITS);
        assert_eq!(jails.0[0].purpose, usual);
    }
}
