//! A release as one `.tar.zst` file.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Release;
use super::export::notice;
use super::manifest::{MANIFEST, is_file_name, tests_file};
use super::writer::Writer;
use crate::io::files;
use crate::problem::{Origin, Problem, Question, TestSummary};

const NOTICE_FILE: &str = "NOTICE.md";
/// Its files are compressed already, so a real archive barely grows.
const MOST_GROWTH: u64 = 20;
const SLACK_BYTES: u64 = 64 << 20;

pub fn write(
    release: &Release,
    problems: &[&Problem],
    questions: &[&Question],
    out: &Path,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (mut writer, mut kept) = (Writer::new(folder.path())?, Vec::new());
    for problem in problems {
        // A LiveCodeBench file does not say what its tests are until they are read.
        let mut tests = Vec::new();
        writer.file("next", |out| {
            release.read_tests(problem, &mut |test| {
                tests.push((test.origin, test.case.digest()));
                files::json_line(out, &test)
            })
        })?;
        let examples_only = tests.iter().all(|(origin, _)| *origin == Origin::Example);
        let problem = Problem {
            tests: TestSummary::of(tests.iter().map(|(origin, digest)| (*origin, &**digest))),
            examples_only,
            ..(*problem).clone()
        };
        fs::rename(
            folder.path().join("next"),
            folder.path().join(tests_file(&problem)),
        )?;
        let sha256 = writer.files.remove("next").unwrap_or_default();
        writer.files.insert(tests_file(&problem), sha256);
        kept.push(problem);
    }
    let mut withdrawn = release.withdrawn_tests()?;
    withdrawn.retain(|test| kept.iter().any(|problem| problem.id == test.id));
    writer.withdrawn_tests(&withdrawn)?;
    let names = writer.finish(
        &kept,
        &questions
            .iter()
            .map(|question| (*question).clone())
            .collect::<Vec<_>>(),
        &[],
    )?;
    fs::write(folder.path().join(NOTICE_FILE), notice(questions))?;
    files::replace(out, |out| {
        let mut tar = tar::Builder::new(zstd::Encoder::new(out, 1)?);
        tar.mode(tar::HeaderMode::Deterministic);
        names
            .iter()
            .map(String::as_str)
            .chain([NOTICE_FILE])
            .try_for_each(|name| tar.append_path_with_name(folder.path().join(name), name))?;
        Ok(tar.into_inner()?.finish().map(drop)?)
    })
}

pub fn is_one(path: &Path) -> bool {
    let mut start = [0; 262];
    path.is_file()
        && File::open(path)
            .and_then(zstd::Decoder::new)
            .and_then(|mut tar| tar.read_exact(&mut start))
            .is_ok()
        && start.ends_with(b"ustar")
}

/// Only plain files with a release's own names are written, so nothing can land outside the folder.
pub fn unpack(path: &Path) -> Result<TempDir> {
    let unpack = || {
        let (folder, file) = (tempfile::tempdir()?, File::open(path)?);
        let mut room = file.metadata()?.len() * MOST_GROWTH + SLACK_BYTES;
        fs::create_dir(folder.path().join("tests"))?;
        for entry in tar::Archive::new(zstd::Decoder::new(file)?.take(room)).entries()? {
            let mut entry = entry?;
            let (name, kind) = (
                String::from_utf8_lossy(&entry.path_bytes()).into_owned(),
                entry.header().entry_type(),
            );
            if kind.is_dir() {
                continue;
            }
            // A release folder that was packed by hand has its own name in front.
            let inside = [
                &*name,
                name.split_once('/')
                    .filter(|(first, _)| !matches!(*first, "" | ".."))
                    .map_or("", |(_, rest)| rest),
            ];
            let inside = inside.into_iter().find(|name| {
                kind.is_file() && (is_file_name(name) || [MANIFEST, NOTICE_FILE].contains(name))
            });
            let inside = inside
                .with_context(|| format!("it holds {name:?}, which is no file of a release"))?;
            ensure!(
                entry.size() <= room,
                "it unpacks to over {MOST_GROWTH} times its size"
            );
            room -= entry.size();
            std::io::copy(&mut entry, &mut File::create(folder.path().join(inside))?)
                .with_context(|| name.clone())?;
        }
        Ok(folder)
    };
    unpack().with_context(|| format!("cannot unpack {}", path.display()))
}
