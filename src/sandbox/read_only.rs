//! Makes a tree of mounts read-only.

use std::ffi::{CString, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{StatVfsMountFlags, statvfs};
use rustix::mount::{MountFlags, mount_remount};

/// In a user namespace, a remount that would drop one of these is refused. Those on access times are kept unasked.
const KEPT_FLAGS: [(StatVfsMountFlags, MountFlags); 2] = [
    (StatVfsMountFlags::NODEV, MountFlags::NODEV),
    (StatVfsMountFlags::NOEXEC, MountFlags::NOEXEC),
];

/// Makes the mount at `root` read-only, and every mount under it.
pub fn make_read_only(root: &Path) -> Result<()> {
    // gVisor and Linux before 5.12 lack the call, and some containers' filters refuse it.
    set_attributes(root).or_else(|_| remount_each(root))
}

fn remount_each(root: &Path) -> Result<()> {
    let mut points = mount_points()?;
    points.retain(|point| point.starts_with(root));
    points.sort();
    for point in points {
        // The list also has the mounts that `root` covers. Their paths lead nowhere, or into a mount that came earlier.
        let Ok(found) = statvfs(&point) else {
            continue;
        };
        if found.f_flag.contains(StatVfsMountFlags::RDONLY) {
            continue;
        }
        let mut flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID;
        for (present, kept) in KEPT_FLAGS {
            flags.set(kept, found.f_flag.contains(present));
        }
        mount_remount(&point, flags, "").with_context(|| point.display().to_string())?;
    }
    Ok(())
}

/// See proc_pid_mountinfo(5).
fn mount_points() -> Result<Vec<PathBuf>> {
    const MOUNT_POINT: usize = 4;

    let table = fs::read("/proc/self/mountinfo")?;
    let mut points = Vec::new();
    for line in table.split(|byte| *byte == b'\n') {
        if let Some(field) = line.split(|byte| *byte == b' ').nth(MOUNT_POINT) {
            points.push(unescaped(field).context("a mount point cannot be read")?);
        }
    }
    Ok(points)
}

/// The table writes a space, a tab, a line feed or a backslash as a backslash and three octal digits.
fn unescaped(field: &[u8]) -> Option<PathBuf> {
    let mut parts = field.split(|byte| *byte == b'\\');
    let mut path = parts.next()?.to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(3)?;
        path.push(u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok()?);
        path.extend(rest);
    }
    Some(OsString::from_vec(path).into())
}

fn set_attributes(path: &Path) -> std::io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let change = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: both pointers are valid for the call, and the size is that of `change`.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &raw const change,
            size_of_val(&change),
        )
    };
    if result < 0 {
        Err(std::io::Error::last_os_error())
    } else {
        Ok(())
    }
}
