//! A problem's own time limit. Every time here is for the *standard host*, and the judge scales it for the one it is on.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Content, Problem};
use crate::language::Language;

/// What a problem's limit is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeLimit {
    /// For C++. `None` if the site states none.
    site_ms: Option<u64>,
    /// In any language. `None` if the problem has generated tests, and nobody knows how long they take.
    least_ms: Option<u64>,
}

/// The CPU time of a reference on its slowest test.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReferenceTimes {
    /// How many tests the problem had. Nothing is known of any that were added since.
    pub tests: usize,
    /// That of the fastest reference.
    pub fastest_ms: u64,
    /// That of the fastest in each language, of those that passed every test as an answer would have to.
    pub by_language: BTreeMap<String, u64>,
}

impl TimeLimit {
    /// The limit is never under this many times the fastest reference's time.
    pub const REFERENCE_MULTIPLE: u64 = 2;
    /// The limit, on any host, where the site or the references give nothing to go by.
    pub const USUAL_MS: u64 = 6000;

    /// For a problem whose tests have not been timed.
    pub fn untimed(content: &Content) -> Self {
        Self {
            site_ms: content.time_limit_ms.map(u64::from),
            least_ms: None,
        }
    }

    /// `least_ms` is as in [`Problem::least_time_limit_ms`]. A site's own tests suit its limit, timed or not.
    pub fn new(content: &Content, least_ms: Option<u64>, has_generated_tests: bool) -> Self {
        Self {
            least_ms: least_ms.or((!has_generated_tests).then_some(0)),
            ..Self::untimed(content)
        }
    }

    /// The least limit for a problem whose fastest reference takes this long. Measured times differ from build to build.
    /// So this is 0 where the site's limit is enough, and otherwise whole seconds, and two builds of one store nearly
    /// always give the same release.
    pub fn least_for_reference(content: &Content, fastest_ms: u64) -> u64 {
        let needed_ms = Self::REFERENCE_MULTIPLE * fastest_ms;
        if needed_ms <= content.time_limit_ms.map_or(Self::USUAL_MS, u64::from) {
            return 0;
        }
        needed_ms.next_multiple_of(1000)
    }

    /// The limit on a host whose programs take `host_scale` times as long as on the standard host.
    pub fn cpu_ms(self, language: Language, host_scale: f64) -> u64 {
        let timing = &language.descriptor().timing;
        let scaled = |ms: u64| (ms as f64 * host_scale).ceil() as u64;
        let of_site = match self.site_ms {
            Some(site_ms) => scaled(site_ms * timing.factor),
            None => scaled(Self::USUAL_MS).max(Self::USUAL_MS),
        };
        let least = self.least_ms.map_or(Self::USUAL_MS, scaled);
        of_site.max(least).max(timing.least_ms)
    }
}

impl ReferenceTimes {
    pub fn least_limit_ms(&self, content: &Content) -> u64 {
        TimeLimit::least_for_reference(content, self.fastest_ms)
    }

    /// The languages in which a reference passed every test within the problem's limit.
    pub fn passable_in(&self, content: &Content) -> Vec<Language> {
        let limit = TimeLimit::new(content, Some(self.least_limit_ms(content)), true);
        let is_passable = |language: &Language| {
            let taken_ms = self.by_language.get(&language.to_string());
            taken_ms.is_some_and(|taken_ms| *taken_ms <= limit.cpu_ms(*language, 1.0))
        };
        Language::all().filter(is_passable).collect()
    }
}

impl Problem {
    pub fn time_limit(&self) -> TimeLimit {
        TimeLimit::new(
            &self.content,
            self.least_time_limit_ms,
            self.evidence.is_some(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stating(time_limit_ms: Option<u32>) -> Content {
        Content {
            time_limit_ms,
            ..Content::default()
        }
    }

    fn limits(limit: TimeLimit, host_scale: f64) -> [u64; 3] {
        ["cpp", "java", "python"]
            .map(|name| limit.cpu_ms(Language::named(name).unwrap(), host_scale))
    }

    #[test]
    fn the_sites_limit_is_scaled_for_the_language_and_the_host() {
        let timed = |site_ms| TimeLimit::new(&stating(site_ms), Some(0), true);
        assert_eq!(limits(timed(Some(2000)), 1.0), [2000, 4000, 6000]);
        assert_eq!(limits(timed(Some(2000)), 0.5), [1000, 2000, 6000]);
        assert_eq!(limits(timed(Some(10_000)), 1.5), [15_000, 30_000, 45_000]);
        assert_eq!(limits(timed(None), 0.5), [6000; 3]);
        assert_eq!(limits(timed(None), 2.0), [12_000; 3]);
    }

    #[test]
    fn only_generated_tests_that_were_never_timed_keep_the_usual_limit() {
        let content = stating(Some(1000));
        assert_eq!(limits(TimeLimit::new(&content, None, true), 0.5), [6000; 3]);
        assert_eq!(
            limits(TimeLimit::new(&content, None, false), 1.0),
            [1000, 2000, 6000]
        );
    }

    #[test]
    fn a_slow_reference_raises_the_limit() {
        let content = stating(Some(1000));
        let times = |cpp_ms: u64, python_ms: u64| ReferenceTimes {
            tests: 1,
            fastest_ms: cpp_ms.min(python_ms),
            by_language: [("cpp".to_owned(), cpp_ms), ("python".to_owned(), python_ms)].into(),
        };
        assert_eq!(times(500, 900).least_limit_ms(&content), 0);
        assert_eq!(times(1100, 1900).least_limit_ms(&content), 3000);
        assert_eq!(times(1100, 1900).passable_in(&content).len(), 2);
        assert_eq!(times(1100, 100).passable_in(&content), [Language::DEFAULT]);
    }
}
