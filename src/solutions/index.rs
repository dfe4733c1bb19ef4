//! The names by which people call the store's problems: ids, titles, numbers, and positions in contests.
//!
//! The [`Index`] is built once from the catalog. Each way of looking a name up gives [`ProblemKey`]s, which lead to
//! [`KnownProblem`]s.

use std::collections::HashMap;

use anyhow::Result;

use crate::catalog::{Catalog, StoredProblem};
use crate::collect;
use crate::problem::{Platform, ProblemId, Selection};
use crate::text::regex;

/// LeetCode shows a number from here up until a contest's problem gets its lasting one.
const FIRST_PROVISIONAL_NUMBER: u32 = 100_000;

pub struct KnownProblem {
    /// The id under which it is released.
    pub id: ProblemId,
    pub platform: Platform,
    pub title: String,
    /// The method that a function problem asks for.
    pub method: Option<String>,
    /// The lasting number that LeetCode shows, where it is known.
    pub displayed_number: Option<u32>,
}

/// An index into [`Index::problems`].
pub type ProblemKey = usize;

/// A problem's position in one contest.
#[derive(PartialEq)]
struct Position {
    /// In lower case.
    label: String,
    key: ProblemKey,
}

#[derive(Default)]
pub struct Index {
    pub problems: Vec<KnownProblem>,
    ids: HashMap<ProblemId, ProblemKey>,
    /// LeetCode's ids and displayed numbers. The two ranges overlap.
    numbers: HashMap<u32, Vec<ProblemKey>>,
    /// LeetCode's titles and slugs.
    titles: HashMap<String, Vec<ProblemKey>>,
    /// By a position in any contest and a title, as in `A. Short Sort`.
    labelled_titles: HashMap<(String, String), Vec<ProblemKey>>,
    /// By a contest's id or name, each problem's position.
    positions: HashMap<String, Vec<Position>>,
}

/// Only the letters and digits, in lower case, so that `Two Sum`, `two-sum` and `TwoSum` are the same.
pub fn compact(text: &str) -> String {
    text.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

/// The same for `ABC 070` and `abc70`, and for `weekly-contest-450` and `Weekly450`.
fn contest_key(text: &str) -> String {
    let text = compact(text).replace("weeklycontest", "weekly");
    regex!(r"(^|[^0-9])0+([0-9])")
        .replace_all(&text, "$1$2")
        .into_owned()
}

impl Index {
    pub fn of(catalog: &Catalog) -> Result<Self> {
        let mut index = Self::default();
        for problem in catalog.selected(&Selection::default()) {
            index.add(catalog, &problem?)?;
        }
        Ok(index)
    }

    fn add(&mut self, catalog: &Catalog, problem: &StoredProblem) -> Result<()> {
        let title = &problem.content.title;
        let mut displayed_number = None;
        if problem.platform == Platform::Leetcode
            && let Some(page) = catalog.store.page(&problem.id)?
        {
            displayed_number = collect::displayed_number(&page.body)
                .filter(|number| *number < FIRST_PROVISIONAL_NUMBER);
        }
        let function = problem.content.function.as_ref();
        let key = self.add_problem(
            problem.id.as_str(),
            KnownProblem {
                id: catalog.original_of(&problem.id).to_owned(),
                platform: problem.platform,
                title: title.clone(),
                method: function.map(|function| function.name.clone()),
                displayed_number,
            },
        );

        let appearances = catalog.store.appearances(&problem.id)?;
        for (contest, entry) in &appearances {
            self.add_position(&contest.id, &entry.label, key);
            self.add_position(&contest.name, &entry.label, key);
            if problem.platform == Platform::Leetcode {
                let slug = entry.path.trim_start_matches("/problems/");
                self.titles.entry(compact(slug)).or_default().push(key);
            }
        }
        // An imported problem has no listing, so its id has to give its position.
        if appearances.is_empty()
            && let Some((contest, label)) = problem.id.as_str().rsplit_once('_')
        {
            self.add_position(contest, label, key);
        }
        Ok(())
    }

    /// Gives the problem's key. `id` is its own, which differs from the released one for a duplicate.
    pub fn add_problem(&mut self, id: &str, problem: KnownProblem) -> ProblemKey {
        let key = self.problems.len();
        match id.parse() {
            Ok(number) => self.numbers.entry(number).or_default().push(key),
            Err(_) => {
                self.ids.insert(id.into(), key);
            }
        }
        if let Some(number) = problem.displayed_number {
            self.numbers.entry(number).or_default().push(key);
        }
        if problem.platform == Platform::Leetcode {
            self.titles
                .entry(compact(&problem.title))
                .or_default()
                .push(key);
        }
        self.problems.push(problem);
        key
    }

    pub fn add_position(&mut self, contest: &str, label: &str, key: ProblemKey) {
        let position = Position {
            label: label.to_lowercase(),
            key,
        };
        let positions = self.positions.entry(contest_key(contest)).or_default();
        if !positions.contains(&position) {
            positions.push(position);
        }
        let labelled_title = (compact(label), compact(&self.problems[key].title));
        self.labelled_titles
            .entry(labelled_title)
            .or_default()
            .push(key);
    }

    /// Ids that are only a number are found by [`Self::with_number`].
    pub fn with_id(&self, id: &str) -> Option<ProblemKey> {
        self.ids.get(&id.into()).copied()
    }

    pub fn with_number(&self, number: u32) -> &[ProblemKey] {
        self.numbers.get(&number).map_or(&[], Vec::as_slice)
    }

    pub fn with_title(&self, title: &str) -> &[ProblemKey] {
        let title = compact(title);
        if title.is_empty() {
            return &[];
        }
        self.titles.get(&title).map_or(&[], Vec::as_slice)
    }

    /// A title that is only punctuation, such as `~`, is never found, because every bare label would name it.
    pub fn with_labelled_title(&self, label: &str, title: &str) -> &[ProblemKey] {
        let title = compact(title);
        if title.is_empty() {
            return &[];
        }
        self.labelled_titles
            .get(&(compact(label), title))
            .map_or(&[], Vec::as_slice)
    }

    /// The problems that a position in a contest may mean. A position need not be the id's suffix: `arc065_c` is
    /// problem E of its contest.
    pub fn at_position(&self, contest: &str, label: &str) -> Vec<ProblemKey> {
        let Some(positions) = self.positions.get(&contest_key(contest)) else {
            return Vec::new();
        };
        let with_label = |matches: &dyn Fn(&str) -> bool| -> Vec<ProblemKey> {
            let found = positions.iter().filter(|position| matches(&position.label));
            found.map(|position| position.key).collect()
        };
        let label = label.to_lowercase();
        let letters = label.trim_end_matches(|c: char| c.is_ascii_digit());

        // LeetCode's Q1 is also written 1 or A.
        let as_question = match label.as_bytes() {
            [digit @ b'1'..=b'9'] => format!("q{}", char::from(*digit)),
            [letter @ b'a'..=b'h'] => format!("q{}", letter - b'a' + 1),
            _ => label.clone(),
        };
        let exact = with_label(&|known| known == label || known == as_question);
        if !exact.is_empty() {
            return exact;
        }
        // Where a contest has an F, `f2` is a second attempt at it.
        if letters != label {
            return with_label(&|known| known == letters);
        }
        // Where it has a C1 and a C2, `c` may be either. The caller reports that.
        let versions =
            with_label(&|known| known.trim_end_matches(|c: char| c.is_ascii_digit()) == label);
        if versions.len() > 1 {
            versions
        } else {
            Vec::new()
        }
    }
}
