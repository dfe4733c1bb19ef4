//! Compiles a program in its compiler's jail, and tells an error in the source from a compiler that was kept from
//! finishing.

use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::{Result, bail};

use super::Program;
use super::compiled::CachedProgram;
use super::host::Host;
use super::jails::{Jails, Purpose};
use super::program::Compiled;
use super::run::error_text;
use crate::language::Function;
use crate::sandbox::{End, RunRequest, SIGNAL_STATUS_BASE, Stream};
use crate::text::regex;

/// Does nothing if that is done, or if the language has no separate compiler. An error is the host's fault.
pub(super) fn compile(
    host: &Host,
    jails: &mut Jails,
    program: &Program,
    function: Option<&Function>,
    abandon: Option<&dyn Fn() -> bool>,
) -> Result<()> {
    if program.compiled.get().is_some() {
        return Ok(());
    }
    let runtime = host.runtime(program.toolchain)?;
    let Some(compiler) = &runtime.compiler else {
        return Ok(());
    };
    let source = (compiler.whole_source)(&program.source, function)?;
    let cache = CachedProgram::of(&host.settings.cache_folder, &runtime.fingerprint, &source);
    if program.is_cached
        && let Some(compiled) = cache.read()
    {
        program.set_compiled(compiled);
        return Ok(());
    }

    let started = Instant::now();
    host.prepare(compiler, &source)?;
    let jail = jails.get(host, program, Purpose::Compiler)?;
    let exit = jail.run(RunRequest {
        stdin: source.as_bytes(),
        abandon,
        ..RunRequest::default()
    })?;
    let compiled = match exit.end {
        End::Status(0) => Ok(jail.read(Stream::Stdout)?),
        end => Err(error_text(jail, end)?),
    };
    jails.time_compiling += started.elapsed();
    if let Err(error) = &compiled
        && is_hosts_doing(exit.end, error)
    {
        bail!(
            "the compiler could not finish, perhaps because the host is short of memory or disk: {error}"
        );
    }
    if !matches!(exit.end, End::Status(_)) {
        program.depends_on_timing.store(true, Ordering::Relaxed);
    }
    if program.is_cached && will_repeat(&compiled, exit.end) {
        cache.write(&compiled);
    }
    program.set_compiled(compiled);
    Ok(())
}

/// Whether the compiler was killed, crashed, or was refused what it needs, so that nothing is known of the source.
fn is_hosts_doing(end: End, error: &str) -> bool {
    // A compiler's driver says what became of the commands that it started. GCC, Clang and rustc word that differently.
    let of_a_command = regex!(
        r"(?x) (?:Killed|Terminated|Hangup|Interrupt|Quit) \ signal\ terminated\ program
          | terminated\ with\ signal\ (?:1|2|3|9|15)\b
          | unable\ to\ execute\ command | \ failed:\ signal:
          | internal\ compiler\ error
          | :\ (?:No\ space\ left\ on\ device | Disk\ quota\ exceeded | Resource\ temporarily\ unavailable)"
    );
    match end {
        End::Status(status) => status > SIGNAL_STATUS_BASE || of_a_command.is_match(error),
        End::Signal(_) | End::WallLimit => true,
        End::CpuLimit | End::MemoryLimit | End::OutputLimit => false,
    }
}

/// Of a compiler's failures, only an error in the source is sure to happen again. Next time a limit may not be hit, and
/// a header whose absence was fatal may have been installed.
fn will_repeat(compiled: &Compiled, end: End) -> bool {
    match compiled {
        Ok(_) => true,
        Err(error) => {
            end == End::Status(1) && error.contains(" error: ") && !error.contains("fatal error")
        }
    }
}
