//! Removes the temporary files, such as an unpacked bundle, before a signal ends the command.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::io::temporary;

static IS_SERVING: AtomicBool = AtomicBool::new(false);

pub fn start_watching() -> Result<()> {
    let ignored = ignored_signals().unwrap_or(0);
    let watched = [SIGHUP, SIGINT, SIGTERM].into_iter();
    let mut signals = Signals::new(watched.filter(|signal| ignored >> (signal - 1) & 1 == 0))?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            if signal == SIGHUP || !IS_SERVING.load(Ordering::SeqCst) {
                temporary::remove_all_and_end(|| drop(emulate_default_handler(signal)));
            }
        }
    })?;
    Ok(())
}

/// The service stops in good order on SIGINT and SIGTERM, and its files are removed as it returns.
pub fn leave_to_the_service() {
    IS_SERVING.store(true, Ordering::SeqCst);
}

/// A bit for each signal that this process was started to ignore, as by `nohup`. Those must stay ignored.
fn ignored_signals() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
