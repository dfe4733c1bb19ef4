//! How many programs this machine can run at once.

use std::path::Path;

use crate::sandbox::{ADDRESS_SLACK_MB, Limits};

/// One worker for each core, or fewer if their programs could use more than the free memory. At least one.
pub fn workers_that_fit(limits: Limits) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let bytes_for_each = (limits.memory_mb + ADDRESS_SLACK_MB) << 20;
    let usable_bytes = cgroup_limits().into_iter().chain(available_bytes()).min();
    match usable_bytes {
        Some(bytes) => ((bytes / bytes_for_each) as usize).clamp(1, cores),
        None => cores,
    }
}

fn available_bytes() -> Option<u64> {
    let report = std::fs::read_to_string("/proc/meminfo").ok()?;
    let amount = report
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let kibibytes: u64 = amount.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes << 10)
}

/// The memory limit, in bytes, of each control group that this process is in and of their parents. Slurm and
/// containers set these.
fn cgroup_limits() -> Vec<u64> {
    let memberships = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let mut limits = Vec::new();
    for (controllers, group) in memberships.lines().filter_map(|line| line.split_once(":/")) {
        // Version 1 of control groups has a tree for each controller, and version 2 has a single tree.
        let (root, file) = if controllers.contains("memory") {
            ("/sys/fs/cgroup/memory", "memory.limit_in_bytes")
        } else {
            ("/sys/fs/cgroup", "memory.max")
        };
        for folder in Path::new(group).ancestors() {
            let text = std::fs::read_to_string(Path::new(root).join(folder).join(file))
                .unwrap_or_default();
            // A group with no limit says `max`.
            if let Ok(limit) = text.trim().parse() {
                limits.push(limit);
            }
        }
    }
    limits
}
