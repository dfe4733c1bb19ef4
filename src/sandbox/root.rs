//! The file system that a jail sees: its runtime, read-only, and an empty scratch folder.

use std::ffi::CString;
use std::fs::{self, File, FileTimes};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind_recursive, mount_change,
    unmount,
};

use super::JailConfig;

/// Not `/tmp`, because a runtime may lie under that.
pub const SCRATCH: &str = "/scratch";
pub const DEVICES: [&str; 2] = ["/dev/null", "/dev/urandom"];

/// What any dynamically linked program needs. Debian reaches BLAS through `/etc/alternatives`.
const SYSTEM_LIBRARIES: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/nix/store",
];

/// The paths that exist, as given and as resolved, without those that lie inside another.
pub fn with_system_libraries(paths: &[PathBuf]) -> Vec<PathBuf> {
    let given = SYSTEM_LIBRARIES
        .iter()
        .map(PathBuf::from)
        .chain(paths.iter().cloned());
    let mut paths: Vec<_> = given
        .filter_map(|path| Some([path.canonicalize().ok()?, std::path::absolute(path).ok()?]))
        .flatten()
        .collect();
    paths.retain(|path| {
        !path
            .components()
            .any(|part| part == std::path::Component::ParentDir)
    });
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

/// Makes the new root and moves into it. The caller is pid 1 of new mount and pid namespaces.
pub fn enter(config: &JailConfig) -> Result<()> {
    mount_change(
        "/",
        MountPropagationFlags::REC | MountPropagationFlags::PRIVATE,
    )
    .context("making mounts private")?;
    rustix::process::umask(Mode::from_raw_mode(0o022));
    // Opened first, because the new root is about to cover /tmp.
    let open = |path: &Path| {
        rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).map(File::from)
    };
    let paths = config
        .readable
        .iter()
        .map(PathBuf::as_path)
        .chain(DEVICES.map(Path::new));
    let sources: Vec<_> = paths
        .map(|path| Ok((path, open(path).context(path.display().to_string())?)))
        .collect::<Result<_>>()?;
    let plain = MountFlags::NOSUID | MountFlags::NODEV;
    mount("tmpfs", "/tmp", "tmpfs", plain, c"mode=755").context("mounting tmpfs")?;
    std::env::set_current_dir("/tmp")?;

    for (path, source) in &sources {
        let target = path.strip_prefix("/")?;
        if source.metadata()?.is_dir() {
            fs::create_dir_all(target)?;
        } else {
            fs::create_dir_all(target.parent().unwrap_or(target))?;
            File::create(target)?;
        }
        let bind = mount_bind_recursive(format!("/proc/self/fd/{}", source.as_raw_fd()), target);
        bind.with_context(|| format!("binding {}", path.display()))?;
    }
    // Programs open /dev/stdin, which leads through /proc. It shows a process nothing but itself.
    fs::create_dir("proc")?;
    mount(
        "proc",
        "proc",
        "proc",
        plain | MountFlags::NOEXEC,
        c"subset=pid,hidepid=2",
    )
    .context("mounting /proc")?;
    for (link, target) in [
        ("fd", "fd"),
        ("stdin", "fd/0"),
        ("stdout", "fd/1"),
        ("stderr", "fd/2"),
    ] {
        std::os::unix::fs::symlink(
            Path::new("/proc/self").join(target),
            Path::new("dev").join(link),
        )?;
    }
    if !Path::new("tmp").exists() {
        std::os::unix::fs::symlink(SCRATCH, "tmp")?;
    }
    let scratch = Path::new(SCRATCH).strip_prefix("/")?;
    fs::create_dir_all(scratch)?;
    make_read_only(Path::new(".")).context("making the root read-only")?;
    let options = CString::new(format!(
        "mode=777,size={}m,nr_inodes=1024",
        config.limits.output_mb + 1
    ))?;
    mount("tmpfs", scratch, "tmpfs", plain, options.as_c_str())
        .context("mounting the scratch folder")?;
    // No program can set a file's time, so any other time here shows that one left something behind.
    File::open(scratch)?.set_times(FileTimes::new().set_modified(UNIX_EPOCH))?;

    rustix::process::pivot_root(".", ".").context("pivot_root")?;
    unmount(".", UnmountFlags::DETACH).context("leaving the old root")?;
    rustix::system::sethostname(b"sandbox").context("sethostname")
}

/// Covers every mount under the path too.
fn make_read_only(path: &Path) -> std::io::Result<()> {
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
