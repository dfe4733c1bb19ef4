//! Fetches official tests from a [`Mirror`], where each problem has a folder with `list.txt` beside `in/` and `out/`.

use anyhow::{Result, ensure};
use tracing::warn;

use super::FetchOptions;
use super::client::{Client, Request, is_not_found};
use super::test_list::{self, ListedTest};
use crate::config::Source;
use crate::problem::{Case, ContestEntry, Platform};

pub struct Mirror {
    client: Client,
    /// From the first slash, with `{contest}`, `{label}` and `{id}` to be filled in.
    folder_template: String,
}

impl Mirror {
    /// The source's mirror, if it names one.
    pub fn of(platform: Platform, source: &Source, options: &FetchOptions) -> Result<Option<Self>> {
        // The path starts at the third slash, after the two of `https://`.
        let Some((path_start, _)) = source.tests_mirror.match_indices('/').nth(2) else {
            return Ok(None);
        };
        let (origin, folder_template) = source.tests_mirror.split_at(path_start);

        // The choice to disregard the site's robots.txt does not extend to its mirror.
        let mut source = source.clone();
        source.url = origin.to_owned();
        source.ignore_robots = false;
        let options = FetchOptions {
            ignore_robots: Vec::new(),
            ..options.clone()
        };
        Ok(Some(Self {
            client: options.client(platform, &source)?,
            folder_template: folder_template.trim_end_matches('/').to_owned(),
        }))
    }

    /// The problem's tests. Those that are listed but missing are left out, with a warning.
    pub fn tests(&mut self, entry: &ContestEntry) -> Result<Vec<Case>> {
        let folder = self
            .folder_template
            .replace("{contest}", &entry.contest)
            .replace("{label}", &entry.label)
            .replace("{id}", entry.problem.as_str());
        let list_request = Request::get(format!("{folder}/list.txt"));

        let mut tests = Vec::new();
        let mut missing = 0;
        for listed in self.client.read(&list_request, test_list::parse)? {
            match self.fetch_test(&folder, &listed) {
                Ok(test) => tests.push(test),
                Err(error) if is_not_found(&error) => missing += 1,
                Err(error) => return Err(error),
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

    fn fetch_test(&mut self, folder: &str, listed: &ListedTest) -> Result<Case> {
        let name = &listed.name;
        let input = self.fetch_file(format!("{folder}/in/{name}"), listed.input_bytes)?;
        let output = self.fetch_file(format!("{folder}/out/{name}"), listed.output_bytes)?;
        Ok(Case { input, output })
    }

    fn fetch_file(&mut self, path: String, listed_bytes: usize) -> Result<String> {
        self.client.read(&Request::get(path), |text| {
            ensure!(
                text.len() == listed_bytes,
                "it has {} bytes, and list.txt says {listed_bytes}",
                text.len()
            );
            Ok(text.replace("\r\n", "\n"))
        })
    }
}
