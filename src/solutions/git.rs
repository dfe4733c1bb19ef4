//! Reads a git repository's objects with the system's `git`, and keeps a small copy of a remote one.
//!
//! Nothing is ever checked out, so no hook, filter, submodule or link of a repository comes into play. A copy holds the
//! newest commit and its trees, and of the files only those that were asked for.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::io::files;
use crate::text::{digest, excerpt};

/// A server that stalls must not hold up a `refresh` for ever.
const DEADLINE: Duration = Duration::from_secs(600);

/// These override the settings of the user and of the repository.
const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    // Give up on a transfer that has been silent for a minute.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
];

/// Set inside git's own hooks and aliases, where they would point our commands at another repository.
const INHERITED_LOCATIONS: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
];

pub struct Git {
    folder: PathBuf,
    /// Held on our own copy of a remote repository, which is the only kind that may use the network.
    copy_lock: Option<File>,
}

/// An ordinary file of a commit.
pub struct Blob {
    pub path: String,
    pub id: String,
}

impl Git {
    /// `folder` is a bare repository, or the `.git` of a checkout.
    pub fn local(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            copy_lock: None,
        }
    }

    /// Where the copy of a remote repository lies.
    pub fn folder_of_copy(cache: &Path, address: &str) -> PathBuf {
        cache.join("repositories").join(&digest([address])[..16])
    }

    /// Brings our copy of a remote repository up to date, and gives it with its newest commit.
    pub fn fetch(cache: &Path, address: &str) -> Result<(Self, String)> {
        let folder = Self::folder_of_copy(cache, address);
        let git = Self {
            copy_lock: Some(files::wait_for_lock(&folder.with_extension("lock"))?),
            folder,
        };
        // A killed git leaves lock files that would stop every later one. No other process is using the copy now.
        if git.folder.exists() && files::under(&git.folder)?.iter().any(|file| is_lock(file)) {
            std::fs::remove_dir_all(&git.folder)?;
        }
        std::fs::create_dir_all(&git.folder)?;
        git.text(&["init", "--quiet", "--bare", "--template="])?;
        git.text(&["config", "remote.origin.url", address])?;

        let fetch = [
            "fetch",
            "--quiet",
            "--no-tags",
            "origin",
            "+HEAD:refs/heads/newest",
        ];
        match git.text(&[&fetch[..], &["--depth=1", "--filter=blob:none"]].concat()) {
            // A plain file server can only give everything.
            Err(error) if error.to_string().contains("does not support shallow") => {
                git.text(&fetch)?
            }
            outcome => outcome?,
        };
        let commit = git.commit("refs/heads/newest")?;
        Ok((git, commit))
    }

    pub fn commit(&self, name: &str) -> Result<String> {
        self.text(&["rev-parse", "--verify", &format!("{name}^{{commit}}")])
    }

    /// The address that a local repository was cloned from.
    pub fn origin(&self) -> Option<String> {
        self.text(&["config", "--get", "remote.origin.url"]).ok()
    }

    /// The commit's ordinary files. Links and submodules are left out.
    pub fn blobs(&self, commit: &str) -> Result<Vec<Blob>> {
        let listing = self.text(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let mut blobs = Vec::new();
        for line in listing.split('\0') {
            // A line is `MODE TYPE ID\tPATH`. The modes of ordinary files are 100644 and 100755.
            if let Some((metadata, path)) = line.split_once('\t')
                && let [mode, "blob", id] = metadata.split(' ').collect::<Vec<_>>()[..]
                && mode.starts_with("100")
            {
                blobs.push(Blob {
                    path: path.to_owned(),
                    id: id.to_owned(),
                });
            }
        }
        Ok(blobs)
    }

    /// The content of these files of the commit, by id. One that the repository lacks is not among them.
    /// Of a file that is longer than `limit`, one byte more than that is given.
    pub fn read(&self, commit: &str, ids: &[&str], limit: u64) -> Result<HashMap<String, Vec<u8>>> {
        if self.copy_lock.is_some() {
            self.fetch_missing(commit, ids)?;
        }
        let mut output = BufReader::new(self.run(&["cat-file", "--batch"], &as_lines(ids))?);
        let mut contents = HashMap::new();
        for id in ids {
            let mut header = String::new();
            output.read_line(&mut header)?;
            let [_, "blob", size] = header.split_whitespace().collect::<Vec<_>>()[..] else {
                continue;
            };
            let size: u64 = size.parse()?;
            let mut content = vec![0; size.min(limit + 1) as usize];
            output.read_exact(&mut content)?;
            // A newline follows each object.
            output.seek_relative((size - content.len() as u64 + 1) as i64)?;
            contents.insert((*id).to_owned(), content);
        }
        Ok(contents)
    }

    /// Asks for all of them at once. Left to itself, git would make one request for each.
    fn fetch_missing(&self, commit: &str, ids: &[&str]) -> Result<()> {
        let objects = self.text(&[
            "rev-list",
            "--objects",
            "--no-walk",
            "--missing=print",
            commit,
        ])?;
        let missing: HashSet<&str> = objects
            .lines()
            .filter_map(|line| line.strip_prefix('?'))
            .collect();
        let to_fetch: Vec<&str> = ids
            .iter()
            .copied()
            .filter(|id| missing.contains(id))
            .collect();
        if !to_fetch.is_empty() {
            // Telling the server which commit we have would make it leave out that commit's files.
            let no_negotiation = ["-c", "fetch.negotiationAlgorithm=noop"];
            let fetch = [
                "fetch",
                "--quiet",
                "--no-tags",
                "--filter=blob:none",
                "--stdin",
                "origin",
            ];
            self.run(
                &[&no_negotiation[..], &fetch].concat(),
                &as_lines(&to_fetch),
            )?;
        }
        Ok(())
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        read_trimmed(self.run(arguments, "")?)
    }

    /// Runs git, and gives a file that holds what it printed.
    fn run(&self, arguments: &[&str], input: &str) -> Result<File> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut stdout = tempfile::tempfile()?;
        let mut stderr = tempfile::tempfile()?;

        let mut command = Command::new("git");
        for setting in SETTINGS {
            command.args(["-c", setting]);
        }
        for variable in INHERITED_LOCATIONS {
            command.env_remove(variable);
        }
        // A local repository's settings could name a command as the way to fetch an object that it lacks.
        let protocols = match self.copy_lock {
            Some(_) => "https:http:ssh:git:file",
            None => "none",
        };
        let child = command
            .arg("--git-dir")
            .arg(&self.folder)
            .args(arguments)
            .env("GIT_ALLOW_PROTOCOL", protocols)
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("LC_ALL", "C")
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()
            .context("cannot run git; is it installed?")?;
        let status = wait_until_deadline(child)?;

        stderr.rewind()?;
        let message = read_trimmed(stderr)?
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        ensure!(status.success(), "git failed: {}", excerpt(&message, 400));
        stdout.rewind()?;
        Ok(stdout)
    }
}

fn is_lock(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| extension == "lock")
}

fn as_lines(ids: &[&str]) -> String {
    ids.iter().flat_map(|id| [id, "\n"]).collect()
}

fn read_trimmed(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
}

fn wait_until_deadline(mut child: Child) -> Result<ExitStatus> {
    let started = Instant::now();
    while started.elapsed() < DEADLINE {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill()?;
    child.wait()?;
    bail!("git did not finish within {} s", DEADLINE.as_secs())
}
