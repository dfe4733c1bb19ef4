//! Matches input files with output files by their paths alone, and gives each folder's [`Pair`]s.
//!
//! Two layouts are known. Either the inputs and outputs lie in folders of their own, as in `in/01.txt` and
//! `out/01.txt`, or their names tell them apart, as in `01.in` and `01.ans`, or `input01.txt` and `output01.txt`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::text::regex;

/// The files of one test. Either may be missing.
#[derive(Default)]
pub struct Pair {
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
}

/// One folder's pairs, by the test's name.
pub type Pairs = BTreeMap<String, Pair>;

/// What a path says of a file that is half of a test.
struct TestFile<'a> {
    /// The folder of the problem's tests, which is the one above `in/` and `out/` in that layout.
    folder: &'a Path,
    test_name: String,
    is_input: bool,
}

/// `paths` must be sorted. Those that fit neither layout are left out.
pub fn by_folder(paths: &[PathBuf]) -> BTreeMap<&Path, Pairs> {
    let mut folders: BTreeMap<&Path, Pairs> = BTreeMap::new();
    for path in paths {
        let Some(file) = recognise(path) else {
            continue;
        };
        let pairs = folders.entry(file.folder).or_default();
        let pair = pairs.entry(file.test_name).or_default();
        let side = if file.is_input {
            &mut pair.input
        } else {
            &mut pair.output
        };
        // The first file wins. `N.ans` sorts before `N.out`, which may be some program's output when both are there.
        if side.is_none() {
            *side = Some(path.clone());
        }
    }
    folders
}

/// Orders the tests so that `test2` comes before `test10`.
pub fn in_natural_order(pairs: &Pairs) -> Vec<(&String, &Pair)> {
    let mut ordered: Vec<(&String, &Pair)> = pairs.iter().collect();
    // The sort is stable, so names with the same stem and length stay in alphabetical order.
    ordered.sort_by_key(|(name, _)| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem, name.len())
    });
    ordered
}

fn recognise(path: &Path) -> Option<TestFile<'_>> {
    let folder = path.parent()?;
    let file_name = path.file_name()?.to_str()?;
    let folder_name = folder
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default();
    if !regex!(r"(?i)^(in|inputs?|out|outputs?|ans|answers?)$").is_match(folder_name) {
        return recognise_by_name(folder, file_name);
    }
    // `input/input01.txt` and `output/output01.txt` are both test `01`.
    let side_marks = regex!(r"(?i)^(?:in|out)put[-_.]?|\.(?:in|out|ans|txt)$");
    Some(TestFile {
        folder: folder.parent()?,
        test_name: side_marks.replace_all(file_name, "").into_owned(),
        is_input: folder_name.starts_with(['i', 'I']),
    })
}

fn recognise_by_name<'a>(folder: &'a Path, file_name: &str) -> Option<TestFile<'a>> {
    let side_as_extension = regex!(r"(?i)^(?<name>.*)\.(?<side>in|out|ans)(?:\.txt)?$");
    let side_as_prefix = regex!(r"(?i)^(?<side>in|out)put[-_.]?(?<name>[0-9]+)(?:\.txt)?$");
    let found = side_as_extension
        .captures(file_name)
        .or_else(|| side_as_prefix.captures(file_name))?;
    Some(TestFile {
        folder,
        test_name: found["name"].to_owned(),
        is_input: found["side"].eq_ignore_ascii_case("in"),
    })
}
