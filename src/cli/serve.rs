//! `serve`: the judge as an HTTP service.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::output::say;
use super::{Done, flags, signals};
use crate::config::Home;
use crate::release::Release;
use crate::serve::{Server, Settings, Stopper};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench serve --release latest
  CONTESTBENCH_TOKEN=$(openssl rand -hex 24) contestbench serve --listen 0.0.0.0:8080")]
pub struct Args {
    /// The release whose problems may be named by id: latest, v3, v2..v3, a folder, an archive or a LiveCodeBench file
    #[arg(long, value_name = "R")]
    release: Option<String>,
    /// Also grade problems that have no hidden tests, or weak ones
    #[arg(long, requires = "release")]
    include_examples_only: bool,
    /// Also grade problems whose generated tests are graded as weak
    #[arg(long, requires = "release")]
    include_weak_tests: bool,
    /// Let results show the hidden test that a program fails on, and all of its error
    #[arg(long, requires = "release")]
    with_hidden_tests: bool,
    /// The host and port; port 0 takes any that is free
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    listen: String,
    /// What clients must send; needed on any address but loopback. Other users can read a flag, so prefer the variable
    #[arg(long, env = "CONTESTBENCH_TOKEN", hide_env_values = true, value_parser = token)]
    token: Option<String>,
    /// Programs that may be waiting or running; further requests are told to try again
    #[arg(long, default_value_t = 4096, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    queue: u32,
    /// The largest body of a request
    #[arg(long, default_value_t = 64, value_name = "MIB", value_parser = clap::value_parser!(u16).range(1..=2048))]
    max_body: u16,
    /// How long a request to /run_code may wait for a worker before it is told to try again
    #[arg(long, default_value = "10", value_name = "SECONDS", value_parser = flags::millis)]
    max_wait: u64,
    /// Memory for tests and compiled programs that are kept between requests
    #[arg(long, default_value_t = 512, value_name = "MIB")]
    cache_size: u32,
    /// Also stop when standard input closes, as it does when the program that started the service ends
    #[arg(long)]
    stop_with_stdin: bool,
    #[command(flatten)]
    judging: flags::Judging,
}

fn token(text: &str) -> Result<String> {
    anyhow::ensure!(
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic()),
        "it must be one word of ASCII characters"
    );
    Ok(text.to_owned())
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let release = self.release.as_deref();
        let server = Server::bind(Settings {
            listen: self.listen,
            token: self.token,
            release: release.map(|name| Release::open(home, name)).transpose()?,
            include_examples_only: self.include_examples_only,
            include_weak_tests: self.include_weak_tests,
            with_hidden_tests: self.with_hidden_tests,
            judging: self
                .judging
                .settings(home, release.map(Path::new).as_slice()),
            queue: self.queue,
            max_body_bytes: usize::from(self.max_body) << 20,
            max_wait: Duration::from_millis(self.max_wait),
            cache_bytes: u64::from(self.cache_size) << 20,
        })?;
        signals::leave_to_the_service();
        if self.stop_with_stdin {
            stop_when_stdin_closes(server.stopper());
        }
        say!("listening on http://{}", server.address()?);
        server.run()?;
        Ok(Done::Fully)
    }
}

fn stop_when_stdin_closes(stopper: Stopper) {
    std::thread::spawn(move || {
        // An error in reading means the same as its end.
        drop(std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
        stopper.stop();
    });
}
