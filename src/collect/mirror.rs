//! A mirror of official tests: `list.txt` beside `in/` and `out/`.

use anyhow::{Context, Result, ensure};
use reqwest::StatusCode;
use tracing::warn;

use super::FetchOptions;
use super::client::{Client, Request, refusal};
use crate::config::Source;
use crate::problem::{Case, ContestEntry, Platform};

pub struct Mirror {
    client: Client,
    /// From the first slash, with `{contest}`, `{label}` and `{id}` to be filled in.
    folder: String,
}

impl Mirror {
    pub fn of(platform: Platform, source: &Source, options: &FetchOptions) -> Result<Option<Self>> {
        let Some(at) = source
            .tests_mirror
            .match_indices('/')
            .nth(2)
            .map(|(at, _)| at)
        else {
            return Ok(None);
        };
        let (origin, folder) = source.tests_mirror.split_at(at);
        let mut source = source.clone();
        // An opt-in for the site says nothing of its mirror.
        (source.url, source.ignore_robots) = (origin.to_owned(), false);
        let client = FetchOptions {
            ignore_robots: Vec::new(),
            ..options.clone()
        }
        .client(platform, &source)?;
        Ok(Some(Self {
            client,
            folder: folder.trim_end_matches('/').to_owned(),
        }))
    }

    pub fn tests(&mut self, entry: &ContestEntry) -> Result<Vec<Case>> {
        let folder = self
            .folder
            .replace("{contest}", &entry.contest)
            .replace("{label}", &entry.label)
            .replace("{id}", entry.problem.as_str());
        let (mut tests, mut missing) = (Vec::new(), 0);
        for (name, sizes) in self
            .client
            .read(&Request::get(format!("{folder}/list.txt")), listed_tests)?
        {
            let mut side = |side: &str, size: usize| {
                self.client
                    .read(&Request::get(format!("{folder}/{side}/{name}")), |text| {
                        ensure!(
                            text.len() == size,
                            "it has {} bytes, and list.txt says {size}",
                            text.len()
                        );
                        Ok(text.replace("\r\n", "\n"))
                    })
            };
            match side("in", sizes[0]).and_then(|input| {
                Ok(Case {
                    input,
                    output: side("out", sizes[1])?,
                })
            }) {
                Err(error) if refusal(&error) == Some(StatusCode::NOT_FOUND) => missing += 1,
                test => tests.push(test?),
            }
        }
        if missing > 0 {
            warn!(
                "{}: the mirror lacks {missing} of the tests that it lists",
                entry.problem
            );
        }
        Ok(tests)
    }
}

/// Each line of a `list.txt` is a test's name, then the sizes of its input and output in bytes.
pub fn listed_tests(list: &str) -> Result<Vec<(String, [usize; 2])>> {
    let test = |line: &str| match line.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [name, input, output] => {
            Some((name.to_owned(), [input.parse().ok()?, output.parse().ok()?]))
        }
        _ => None,
    };
    let lines = list
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty());
    lines
        .map(|(line, number)| {
            test(line).with_context(|| format!("line {number} is not a name and two sizes"))
        })
        .collect()
}
