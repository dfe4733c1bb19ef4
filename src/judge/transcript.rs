//! A run for a caller that judges the output itself, and so wants all that the program wrote.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{Program, RunFailure, Trial, Verdict, Worker};
use crate::sandbox::{Limits, Stream};

/// How much is kept of standard error, and of an output that passed its limit, in characters.
const KEPT_CHARACTERS: usize = 1 << 16;

pub struct Transcript {
    /// The language has a compiler apart from its interpreter.
    pub has_compiler: bool,
    /// `None` if the program exited with status 0. It is a fault if the host lacks what the program needs.
    pub failure: Option<RunFailure>,
    pub stdout: String,
    pub stderr: String,
    pub cpu: Duration,
}

impl Worker {
    /// Runs a program on one input. An error is a fault of the host, or means that `abandon` said yes.
    pub fn transcribe(
        &mut self,
        program: &Program,
        input: &[u8],
        limits: Limits,
        abandon: &dyn Fn() -> bool,
    ) -> Result<Transcript> {
        let trial = Trial {
            abandon: Some(abandon),
            ..Trial::new(None, input, limits)
        };
        let run = self.run(program, trial)?;
        let mut transcript = Transcript {
            has_compiler: self.host.runtime(program.toolchain)?.compiler.is_some(),
            failure: run.result.err(),
            stdout: String::new(),
            stderr: String::new(),
            cpu: run.cpu,
        };
        let verdict = transcript.failure.as_ref().map(|failure| failure.verdict);
        if verdict != Some(Verdict::CompileError) {
            let jail = self.jails.last().context("the run has left no jail")?;
            transcript.stdout = match verdict {
                Some(Verdict::OutputLimit) => jail.tail(Stream::Stdout, KEPT_CHARACTERS)?,
                _ => String::from_utf8_lossy(&jail.read(Stream::Stdout)?).into_owned(),
            };
            transcript.stderr = jail.tail(Stream::Stderr, KEPT_CHARACTERS)?;
        }
        // A probe is a run too, so the streams had to be read first.
        if let Some(failure) = &mut transcript.failure
            && let Some(lack) = self.lack_behind(program, &failure.error)?
        {
            failure.verdict = Verdict::Fault;
            failure.error = lack.to_string();
        }
        Ok(transcript)
    }
}
