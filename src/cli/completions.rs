//! `completions`: prints a script that completes commands and flags in a shell.

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, Done, output};

#[derive(clap::Args)]
#[command(after_help = "Example:
  contestbench completions bash > ~/.local/share/bash-completion/completions/contestbench")]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Result<Done> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "contestbench", &mut script);
        output::line(String::from_utf8(script)?.trim_end())?;
        Ok(Done::Fully)
    }
}
