//! The files of a source, whether it is a folder, a checkout, a bare repository or a URL.
//!
//! A [`Tree`] lists paths, and reads each as [`Text`]: from disk where the files are there, and otherwise from the
//! commit.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::address;
use super::git::Git;
use crate::io::input;

/// No judge accepts a program of this size.
const FILE_LIMIT: u64 = 1 << 20;

pub struct Tree {
    /// From the repository's root, with `/` between the parts. Hidden files and folders are left out.
    pub paths: Vec<String>,
    /// Whether it is under git, even if it has no commit yet.
    pub is_under_git: bool,
    /// The address by which others know it: its own, or the one that it was cloned from.
    pub upstream: String,
    /// The folder that the paths start from, where the files are on disk.
    folder: Option<PathBuf>,
    commit: Option<Commit>,
}

struct Commit {
    git: Git,
    id: String,
    /// By path.
    blob_ids: BTreeMap<String, String>,
}

/// A checkout that a folder is part of.
struct Checkout<'a> {
    root: &'a Path,
    /// `None` if git cannot read one.
    commit: Option<Commit>,
}

pub struct Text {
    pub content: String,
    /// The commit that holds this content. A checkout's file may have been edited since.
    pub commit: Option<String>,
}

impl Commit {
    fn read(git: Git, id: String) -> Result<Self> {
        let blob_ids = git
            .blobs(&id)?
            .into_iter()
            .map(|blob| (blob.path, blob.id))
            .collect();
        Ok(Self { git, id, blob_ids })
    }

    fn head_of(git_folder: &Path) -> Result<Self> {
        let git = Git::local(git_folder);
        let id = git.commit("HEAD")?;
        Self::read(git, id)
    }
}

impl Tree {
    /// `address` is a git URL or the full path of a folder. A remote repository is copied into `cache`.
    pub fn open(address: &str, cache: &Path) -> Result<Self> {
        if address::is_url(address) {
            let (git, id) = Git::fetch(cache, address)?;
            return Ok(Self::of_commit(Commit::read(git, id)?, address.to_owned()));
        }
        let folder = Path::new(address);
        if folder.join("HEAD").is_file() && folder.join("objects").is_dir() {
            let commit = Commit::head_of(folder)?;
            let upstream = commit.git.origin().unwrap_or_else(|| address.to_owned());
            return Ok(Self::of_commit(commit, upstream));
        }
        Self::of_folder(folder)
    }

    fn of_commit(commit: Commit, upstream: String) -> Self {
        let is_visible = |path: &&String| !path.split('/').any(|part| part.starts_with('.'));
        Self {
            paths: commit.blob_ids.keys().filter(is_visible).cloned().collect(),
            is_under_git: true,
            upstream,
            folder: None,
            commit: Some(commit),
        }
    }

    fn of_folder(folder: &Path) -> Result<Self> {
        let checkout = checkout_that_tracks(folder);
        let is_under_git = checkout.is_some();
        let Checkout { root, commit } = checkout.unwrap_or(Checkout {
            root: folder,
            commit: None,
        });

        let mut files = Vec::new();
        list_files(folder, &mut files)?;
        // The licence of a part of a checkout lies at the checkout's root.
        if root != folder {
            for entry in fs::read_dir(root)? {
                let entry = entry?;
                if super::licence::is_licence_file(&entry.file_name().to_string_lossy()) {
                    files.push(entry.path());
                }
            }
        }
        let mut paths = Vec::new();
        for file in files {
            paths.push(file.strip_prefix(root)?.to_string_lossy().into_owned());
        }
        paths.sort();

        let origin = commit.as_ref().and_then(|commit| commit.git.origin());
        Ok(Self {
            paths,
            is_under_git,
            upstream: origin.unwrap_or_else(|| root.to_string_lossy().into_owned()),
            folder: Some(root.to_owned()),
            commit,
        })
    }

    pub fn commit(&self) -> Option<&str> {
        self.commit.as_ref().map(|commit| commit.id.as_str())
    }

    /// The names of the folders that lead to the root, which may say what a path does not, as in `abc400/` for `a.py`.
    pub fn leading_folders(&self) -> Option<&Path> {
        if self.is_under_git {
            None
        } else {
            self.folder.as_deref()
        }
    }

    /// Where a file lies on disk, if it does. It is an error if a link leads out of the tree.
    pub fn file_on_disk(&self, path: &str) -> Option<Result<PathBuf>> {
        let root = self.folder.as_ref()?;
        let resolve = || {
            let file = root.join(path).canonicalize()?;
            ensure!(
                file.starts_with(root),
                "it is a link that leads out of the folder"
            );
            ensure!(file.is_file(), "it is not a file");
            Ok(file)
        };
        Some(resolve())
    }

    /// The text of each of these files, in order. The outer error is a failure of the whole repository.
    pub fn read(&self, paths: &[&str]) -> Result<Vec<Result<Text>>> {
        let committed = self.read_committed(paths)?;
        let mut texts = Vec::new();
        for path in paths {
            texts.push(self.read_one(path, committed.get(path).map(Vec::as_slice)));
        }
        Ok(texts)
    }

    /// The file on disk comes first. `committed` is what the commit holds at that path.
    fn read_one(&self, path: &str, committed: Option<&[u8]>) -> Result<Text> {
        let in_commit = committed.map(|bytes| self.decode(bytes.to_vec()));
        let commit = self.commit().map(str::to_owned);
        let Some(file) = self.file_on_disk(path) else {
            let content = in_commit.context("the repository lacks its content")??;
            return Ok(Text { content, commit });
        };
        let content = self.decode(input::read_capped(File::open(file?)?, FILE_LIMIT)?)?;
        let is_committed = matches!(in_commit, Some(Ok(text)) if text == content);
        Ok(Text {
            content,
            commit: if is_committed { commit } else { None },
        })
    }

    /// Repositories hold programs with comments in older encodings, such as Shift JIS, and the operator cannot save
    /// those again. A program does not depend on its comments.
    fn decode(&self, bytes: Vec<u8>) -> Result<String> {
        if self.is_under_git {
            input::lossy_text_of(bytes, FILE_LIMIT)
        } else {
            input::text_of(bytes, FILE_LIMIT)
        }
    }

    /// By path, the bytes of those of the files that the commit holds.
    fn read_committed<'a>(&self, paths: &[&'a str]) -> Result<HashMap<&'a str, Vec<u8>>> {
        let Some(commit) = &self.commit else {
            return Ok(HashMap::new());
        };
        let id_of = |path: &str| commit.blob_ids.get(path).map(String::as_str);
        let ids: Vec<&str> = paths.iter().filter_map(|path| id_of(path)).collect();
        let contents = commit.git.read(&commit.id, &ids, FILE_LIMIT)?;

        let mut by_path = HashMap::new();
        for path in paths {
            if let Some(content) = id_of(path).and_then(|id| contents.get(id)) {
                by_path.insert(*path, content.clone());
            }
        }
        Ok(by_path)
    }
}

/// The checkout whose root is the folder, or whose commit has files in it.
///
/// A folder that merely lies inside some checkout, as a download in a project does, has nothing to do with that
/// project's owner or licence.
fn checkout_that_tracks(folder: &Path) -> Option<Checkout<'_>> {
    let root = folder.ancestors().find(|root| root.join(".git").exists())?;
    let commit = Commit::head_of(&root.join(".git")).ok();
    let inside = folder.strip_prefix(root).ok()?;
    let is_tracked = |commit: &Commit| {
        commit
            .blob_ids
            .keys()
            .any(|path| Path::new(path).starts_with(inside))
    };
    if root == folder || commit.as_ref().is_some_and(is_tracked) {
        Some(Checkout { root, commit })
    } else {
        None
    }
}

/// A link is listed like a file, and never entered.
fn list_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let context = || format!("cannot read {}", folder.display());
    for entry in fs::read_dir(folder).with_context(context)? {
        let entry = entry.with_context(context)?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if entry.file_type().with_context(context)?.is_dir() {
            list_files(&entry.path(), files)?;
        } else {
            files.push(entry.path());
        }
    }
    Ok(())
}
