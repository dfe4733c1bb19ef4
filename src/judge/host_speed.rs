//! How fast this host runs programs, beside the standard host.
//!
//! The measure is the CPU time of a fixed piece of work. It is kept in the cache folder for each kind of processor, so
//! that one host gives the same limits from run to run.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use rustix::time::{ClockId, clock_gettime};

use crate::io::files;
use crate::text::digest;

/// What the work takes on the standard host, which is about as fast as AtCoder's judge. `docs/measurements.md` gives the
/// method.
const STANDARD_TIME: Duration = Duration::from_micros(7500);
/// The work is to compress this much text, which branches and reads memory much as contest programs do.
const TEXT_BYTES: usize = 400_000;
const COMPRESSION_LEVEL: i32 = 7;
/// Other work on the host only ever adds time, so the least of several tries counts.
const TRIES: usize = 8;
/// A scale is rounded up to a multiple of this, since the measure is no more exact.
const STEP: f64 = 0.25;
/// One piece of work cannot speak for all programs, so a fast host takes away no more than this leaves.
const LEAST_SCALE: f64 = 0.75;
const MOST_SCALE: f64 = 8.0;

/// How many times as long a program takes here as on the standard host.
pub fn host_scale(cache_folder: &Path) -> f64 {
    let file = cache_folder.join("speed").join(&processor_digest()[..16]);
    let kept = std::fs::read_to_string(&file).ok();
    if let Some(scale) = kept.and_then(|text| text.trim().parse().ok())
        && (LEAST_SCALE..=MOST_SCALE).contains(&scale)
    {
        return scale;
    }
    // Only a want of memory could stop the work.
    let Ok(time) = time_of_work() else {
        return 1.0;
    };
    tracing::debug!("the work by which hosts are compared takes {time:?}");
    let scale = scale_for(time);
    // A cache that cannot be written costs only time.
    drop(files::write(&file, scale.to_string()));
    scale
}

fn scale_for(time: Duration) -> f64 {
    let steps = (time.div_duration_f64(STANDARD_TIME) / STEP).ceil();
    (steps * STEP).clamp(LEAST_SCALE, MOST_SCALE)
}

/// Machines that share a home may differ. x86 names its processor in one line, and Arm in several.
fn processor_digest() -> String {
    let report = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let first_core = report.lines().take_while(|line| !line.is_empty());
    let is_name = |line: &&str| line.starts_with("model") || line.starts_with("CPU ");
    digest(
        first_core
            .filter(is_name)
            .chain([env!("CARGO_PKG_VERSION")]),
    )
}

fn time_of_work() -> Result<Duration> {
    let mut rng = Rng::with_seed(0);
    let text = Vec::from_iter((0..TEXT_BYTES).map(|_| rng.u8(b'a'..=b'h')));
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime));
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
    let mut least = Duration::MAX;
    for _ in 0..TRIES {
        let started = now()?;
        compressor.compress(&text)?;
        least = least.min(now()? - started);
    }
    Ok(least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_is_rounded_up_and_bounded() {
        let scales = [0.1, 1.0, 1.1, 100.0].map(|ratio| scale_for(STANDARD_TIME.mul_f64(ratio)));
        assert_eq!(scales, [LEAST_SCALE, 1.0, 1.25, MOST_SCALE]);
    }
}
