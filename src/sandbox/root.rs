//! The file system that a jail sees: its runtime, read-only, and an empty scratch folder.
//!
//! [`enter`] builds it in a new tmpfs, which is the working folder during the steps, and then makes that the root.

use std::ffi::CString;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind_recursive, mount_change,
    unmount,
};

use super::read_only::make_read_only;
use super::{JailConfig, scratch};

/// The only folder in which a program can write. It is not `/tmp`, because a runtime may lie under that.
pub const SCRATCH: &str = "/scratch";
/// Without `/dev/random`, Java spends seconds gathering a seed by itself.
pub const DEVICES: [&str; 3] = ["/dev/null", "/dev/random", "/dev/urandom"];

/// No set-user-id bit and no device file works on the file systems that are mounted here.
const SAFE_MOUNT: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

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
    let system_libraries = SYSTEM_LIBRARIES.iter().map(Path::new);
    let mut existing = Vec::new();
    for path in system_libraries.chain(paths.iter().map(PathBuf::as_path)) {
        if let Ok(resolved) = path.canonicalize()
            && let Ok(as_given) = std::path::absolute(path)
        {
            existing.push(resolved);
            existing.push(as_given);
        }
    }
    existing.retain(|path| !path.components().any(|part| part == Component::ParentDir));
    existing.sort();
    existing.dedup_by(|inner, outer| inner.starts_with(outer));
    existing
}

/// A file or folder of the host that the jail shows under the same path.
struct Source<'a> {
    path: &'a Path,
    handle: File,
}

/// Makes the new root and moves into it. The caller is pid 1 of new mount and pid namespaces.
pub fn enter(config: &JailConfig) -> Result<()> {
    mount_change(
        "/",
        MountPropagationFlags::REC | MountPropagationFlags::PRIVATE,
    )
    .context("making mounts private")?;
    rustix::process::umask(Mode::from_raw_mode(0o022));
    // The sources are opened first, because the new root is about to cover /tmp.
    let files = open_sources(config.readable.iter().map(PathBuf::as_path))?;
    let devices = open_sources(DEVICES.map(Path::new))?;
    mount("tmpfs", "/tmp", "tmpfs", SAFE_MOUNT, c"mode=755").context("mounting tmpfs")?;
    std::env::set_current_dir("/tmp")?;

    for source in &files {
        make_mount_point(source)?;
        bind(source)?;
    }
    devices.iter().try_for_each(make_mount_point)?;
    mount_proc()?;
    make_links()?;
    let scratch = Path::new(SCRATCH).strip_prefix("/")?;
    fs::create_dir_all(scratch)?;
    make_read_only(&std::env::current_dir()?).context("making the root read-only")?;
    // gVisor, unlike Linux, refuses to write to a device on a read-only mount.
    devices.iter().try_for_each(bind)?;
    mount_scratch(scratch, config.limits.output_mb)?;

    rustix::process::pivot_root(".", ".").context("pivot_root")?;
    unmount(".", UnmountFlags::DETACH).context("leaving the old root")?;
    rustix::system::sethostname(b"sandbox").context("sethostname")
}

fn open_sources<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<Vec<Source<'a>>> {
    let mut sources = Vec::new();
    for path in paths {
        let descriptor = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            .context(path.display().to_string())?;
        sources.push(Source {
            path,
            handle: File::from(descriptor),
        });
    }
    Ok(sources)
}

fn make_mount_point(source: &Source) -> Result<()> {
    let target = source.path.strip_prefix("/")?;
    if source.handle.metadata()?.is_dir() {
        fs::create_dir_all(target)?;
    } else {
        fs::create_dir_all(target.parent().unwrap_or(target))?;
        File::create(target)?;
    }
    Ok(())
}

fn bind(source: &Source) -> Result<()> {
    let target = source.path.strip_prefix("/")?;
    let opened = format!("/proc/self/fd/{}", source.handle.as_raw_fd());
    mount_bind_recursive(opened, target)
        .with_context(|| format!("binding {}", source.path.display()))
}

/// Programs open /dev/stdin, which leads through /proc. With these options, /proc shows a process nothing but itself.
fn mount_proc() -> Result<()> {
    fs::create_dir("proc")?;
    let flags = SAFE_MOUNT | MountFlags::NOEXEC;
    mount("proc", "proc", "proc", flags, c"subset=pid,hidepid=2").context("mounting /proc")
}

/// Adds the usual names for a process's own descriptors, and lets /tmp lead to the scratch folder if it is free.
fn make_links() -> Result<()> {
    symlink("/proc/self/fd", "dev/fd")?;
    symlink("/proc/self/fd/0", "dev/stdin")?;
    symlink("/proc/self/fd/1", "dev/stdout")?;
    symlink("/proc/self/fd/2", "dev/stderr")?;
    if !Path::new("tmp").exists() {
        symlink(SCRATCH, "tmp")?;
    }
    Ok(())
}

/// Mounts an empty, writable folder that is a little larger than the output limit.
fn mount_scratch(folder: &Path, output_mb: u64) -> Result<()> {
    let size_mb = output_mb + 1;
    let mount_with = |options: String| -> Result<()> {
        Ok(mount(
            "tmpfs",
            folder,
            "tmpfs",
            SAFE_MOUNT,
            CString::new(options)?.as_c_str(),
        )?)
    };
    let sized = format!("mode=777,size={size_mb}m");
    // Older versions of gVisor have no limit on the number of files.
    mount_with(format!("{sized},nr_inodes={}", scratch::MOST_FILES))
        .or_else(|_| mount_with(sized))
        .context("mounting the scratch folder")?;
    Ok(scratch::mark_as_new(&File::open(folder)?)?)
}
