//! A release as one `.tar.zst` file.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Release;
use super::export::notice;
use super::manifest::{MANIFEST, content_digest, is_file_name, tests_file};
use super::writer::Writer;
use crate::io::temporary::TemporaryFolder;
use crate::io::{files, tar_file};
use crate::problem::{Origin, Problem, Question, TestSummary};

const NOTICE_FILE: &str = "NOTICE.md";
/// A release's files are compressed already, so a real archive barely grows when it is unpacked. One that grows more
/// than this many times, with some slack for small ones, is refused before it can fill the disk.
const MOST_GROWTH: u64 = 20;
const SLACK_BYTES: u64 = 64 << 20;
/// The fastest level, since there is little left to compress.
const ZSTD_LEVEL: i32 = 1;
/// A tar file has these letters at this offset.
const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_OFFSET: usize = 257;

/// Writes a new release that holds these problems and items of `release`, and gives its digest.
pub fn write(
    release: &Release,
    problems: &[&Problem],
    questions: &[&Question],
    out: &Path,
) -> Result<String> {
    let folder = TemporaryFolder::new()?;
    let mut writer = Writer::new(folder.path())?;
    let mut kept = Vec::new();
    for problem in problems {
        kept.push(copy_tests(release, problem, &mut writer)?);
    }
    let mut withdrawn = release.withdrawn_tests()?;
    withdrawn.retain(|test| kept.iter().any(|problem| problem.id == test.id));
    writer.withdrawn_tests(&withdrawn)?;
    let owned_questions: Vec<Question> = questions.iter().copied().cloned().collect();
    let mut names = writer.finish(&kept, &owned_questions, &[])?;
    fs::write(folder.path().join(NOTICE_FILE), notice(questions, false))?;
    names.push(NOTICE_FILE.to_owned());

    files::replace(out, |out| {
        let mut tar = tar::Builder::new(zstd::Encoder::new(out, ZSTD_LEVEL)?);
        tar.mode(tar::HeaderMode::Deterministic);
        for name in &names {
            tar.append_path_with_name(folder.path().join(name), name)?;
        }
        tar.into_inner()?.finish()?;
        Ok(())
    })?;
    Ok(content_digest(&kept, &owned_questions))
}

/// Writes a problem's tests, and gives the problem with an exact summary of them. A LiveCodeBench file does not say
/// what its tests are until they are read, so their file gets its name afterwards.
fn copy_tests(release: &Release, problem: &Problem, writer: &mut Writer) -> Result<Problem> {
    let unnamed = "next";
    let mut digests = Vec::new();
    writer.file(unnamed, |out| {
        release.read_tests(problem, &mut |test| {
            digests.push((test.origin, test.case.digest()));
            files::json_line(out, &test)
        })
    })?;
    let problem = Problem {
        tests: TestSummary::of(
            digests
                .iter()
                .map(|(origin, digest)| (*origin, digest.as_str())),
        ),
        examples_only: digests.iter().all(|(origin, _)| *origin == Origin::Example),
        ..problem.clone()
    };
    writer.rename(unnamed, &tests_file(&problem))?;
    Ok(problem)
}

/// Whether the file is a tar file compressed with zstd. A dataset of JSON Lines may be compressed in the same way.
pub fn is_archive(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let mut start = [0; TAR_MAGIC_OFFSET + TAR_MAGIC.len()];
    let read = File::open(path)
        .and_then(zstd::Decoder::new)
        .and_then(|mut tar| tar.read_exact(&mut start));
    read.is_ok() && start.ends_with(TAR_MAGIC)
}

/// Only plain files with a release's own names are written, so nothing can land outside the folder.
pub fn unpack(path: &Path) -> Result<TemporaryFolder> {
    let folder = TemporaryFolder::new()?;
    let file = File::open(path)?;
    let room = file.metadata()?.len() * MOST_GROWTH + SLACK_BYTES;
    let too_large = format!("it unpacks to over {MOST_GROWTH} times its size");
    fs::create_dir(folder.path().join("tests"))?;
    tar_file::each_entry(zstd::Decoder::new(file)?, room, &too_large, |entry| {
        if entry.kind.is_dir() {
            return Ok(());
        }
        let name = entry.path.to_string_lossy();
        let (Some(inner_name), true) = (name_in_release(&name), entry.kind.is_file()) else {
            bail!("it holds {name:?}, which is no file of a release");
        };
        let mut target = File::create(folder.path().join(inner_name))?;
        std::io::copy(entry.content, &mut target).with_context(|| name.to_string())?;
        Ok(())
    })?;
    Ok(folder)
}

/// A release folder that someone packed with `tar` has its own name in front of each file's, and that is taken off.
fn name_in_release(name: &str) -> Option<&str> {
    let is_known = |name: &str| is_file_name(name) || name == MANIFEST || name == NOTICE_FILE;
    if is_known(name) {
        return Some(name);
    }
    let (folder, rest) = name.split_once('/')?;
    (!matches!(folder, "" | "..") && is_known(rest)).then_some(rest)
}
