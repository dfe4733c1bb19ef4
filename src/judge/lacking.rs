//! Finds out whether a program failed because this host lacks something that the contest sites provide.

use std::fmt;

use anyhow::Result;

use super::jails::Purpose;
use super::{Program, RunFailure, Trial, Worker};
use crate::language::{Facility, FailedProgram, MissingTool, Toolchain};
use crate::sandbox::Limits;
use crate::text::{digest, regex};

/// What the host lacks, with what the operator can do about it.
pub struct Lack {
    pub tool: MissingTool,
    advice: String,
    /// The line of the program's error that names a missing header or package, if there is one.
    quoted: Option<String>,
}

impl Lack {
    pub(super) fn of(facility: Facility) -> Self {
        Self {
            tool: facility.tool,
            advice: facility.advice,
            quoted: None,
        }
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tool, advice, .. } = self;
        write!(
            formatter,
            "this host lacks {tool}, which contest sites provide: {advice}"
        )?;
        // The program's own words go on a line of their own, so that they can be withheld.
        match &self.quoted {
            Some(line) => write!(formatter, ".\n{line}"),
            None => Ok(()),
        }
    }
}

impl Worker {
    /// For a program that has failed with this standard error. `None` means that the failure is its own.
    pub fn lack_behind(&mut self, program: &Program, error: &str) -> Result<Option<Lack>> {
        let toolchain = program.toolchain;
        let failed = FailedProgram {
            source: &program.source,
            error,
            compiles: program.compiles(),
        };
        let errors = &toolchain.language.descriptor().errors;
        for facility in (errors.suspected_facilities)(&failed) {
            if !self.has(toolchain, &facility)? {
                let quoted = error
                    .lines()
                    .find(|line| (errors.missing_tool)(line).is_some());
                return Ok(Some(Lack {
                    quoted: quoted.map(str::to_owned),
                    ..Lack::of(facility)
                }));
            }
        }
        if failed.compiles && self.lacks_tmp_for(program)? {
            return Ok(Some(Lack {
                tool: MissingTool::Feature("a /tmp for programs".to_owned()),
                advice: "it takes the `namespaces` sandbox, and a toolchain outside /tmp"
                    .to_owned(),
                quoted: None,
            }));
        }
        Ok(None)
    }

    /// Runs the facility's probe, and gives what it printed. The operator's limits on programs must not make it fail.
    pub(super) fn probe(
        &mut self,
        toolchain: Toolchain,
        facility: &Facility,
    ) -> Result<Result<Vec<u8>, RunFailure>> {
        let probe = Program::new(toolchain.language, &facility.probe).under(toolchain.variant);
        let trial = Trial::new(None, b"", Limits::default());
        Ok(self.run_in_new_process(&probe, trial)?.result)
    }

    fn has(&mut self, toolchain: Toolchain, facility: &Facility) -> Result<bool> {
        let key = digest([&self.host.runtime(toolchain)?.fingerprint, &facility.probe]);
        if let Some(has) = self.host.probed.get(&key) {
            return Ok(has);
        }
        let has = self.probe(toolchain, facility)?.is_ok();
        self.host.probed.insert(key, has);
        Ok(has)
    }

    /// A program that asks the system for a temporary file gets one in any jail. This one names `/tmp` itself.
    fn lacks_tmp_for(&mut self, program: &Program) -> Result<bool> {
        if !regex!(r#"["'`]/tmp\b|\btmpnam\b"#).is_match(&program.source) {
            return Ok(false);
        }
        let purpose = Purpose::for_run(self.host.settings.limits);
        Ok(!self.jails.get(&self.host, program, purpose)?.has_tmp())
    }
}
