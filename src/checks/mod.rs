//! Tests of the source tree as a whole, and the settings that property tests share.

mod layers;
mod patterns;
mod schemas;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

use crate::io::files;

/// Makes a property test try the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

struct SourceFile {
    /// The path from `src/`.
    path: PathBuf,
    text: String,
}

/// Every Rust file under `src/`.
fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for path in files::under(&root).unwrap() {
        if path.extension().is_some_and(|extension| extension == "rs") {
            sources.push(SourceFile {
                text: std::fs::read_to_string(&path).unwrap(),
                path: path.strip_prefix(&root).unwrap().to_owned(),
            });
        }
    }
    sources
}
