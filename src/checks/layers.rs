//! Holds the architecture that `docs/architecture.md` draws: which modules may use which, and what only one may know.

use std::collections::BTreeSet;

use super::{SourceFile, source_files};
use crate::language::Language;
use crate::text::regex;

/// From the top down. A module may use those of any lower layer.
const LAYERS: [&[&str]; 7] = [
    &["cli", "api", "serve"],
    &["score", "report"],
    &["run", "scenario"],
    &[
        "refresh",
        "status",
        "collect",
        "solutions",
        "testgen",
        "derive",
    ],
    &["catalog", "release", "store"],
    &["judge", "llm", "spec", "statement"],
    &["config", "problem", "language", "sandbox", "io", "text"],
];

/// The only uses within a layer. They form no cycle.
const WITHIN_A_LAYER: [(&str, &[&str]); 13] = [
    ("cli", &["serve"]),
    ("report", &["score"]),
    ("run", &["scenario"]),
    (
        "refresh",
        &["status", "collect", "solutions", "testgen", "derive"],
    ),
    ("solutions", &["collect"]),
    ("release", &["catalog", "store"]),
    ("catalog", &["store"]),
    ("spec", &["statement"]),
    ("config", &["problem", "language", "io", "text"]),
    ("problem", &["language", "text"]),
    ("language", &["sandbox", "io", "text"]),
    ("sandbox", &["text"]),
    ("io", &["text"]),
];

/// Lower modules that these must still not use. The evaluator and the service read releases and never the store, scoring never runs a
/// program, and the data layer neither runs programs nor asks models.
const KEPT_APART: [(&[&str], &[&str]); 3] = [
    (
        &["run", "scenario", "serve"],
        &[
            "store",
            "catalog",
            "collect",
            "solutions",
            "testgen",
            "derive",
            "refresh",
            "status",
        ],
    ),
    (&["score", "report"], &["store", "catalog", "sandbox"]),
    (
        &["catalog", "release", "store"],
        &["judge", "llm", "sandbox"],
    ),
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn may_use(user: &str, used: &str) -> bool {
    let is_kept_apart = KEPT_APART
        .iter()
        .any(|(users, barred)| users.contains(&user) && barred.contains(&used));
    let is_listed = WITHIN_A_LAYER
        .iter()
        .any(|(listed, allowed)| *listed == user && allowed.contains(&used));
    let is_lower = layer_of(used).is_some() && layer_of(used) > layer_of(user);
    user == used || is_listed || (is_lower && !is_kept_apart)
}

impl SourceFile {
    /// The folder under `src/` that it is in.
    fn module(&self) -> &str {
        self.path.iter().next().unwrap().to_str().unwrap()
    }

    /// Its code, without comments and without the unit tests at its end.
    fn code(&self) -> String {
        let before_tests = self.text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        regex!(r"(?m)^\s*//.*$")
            .replace_all(before_tests, "")
            .into_owned()
    }

    /// The top-level modules that it names, through `crate::` or through enough `super::` to reach the root.
    fn used_modules(&self) -> BTreeSet<String> {
        let depth = self.path.iter().count() - usize::from(self.path.ends_with("mod.rs"));
        let code = self.code().replace(&"super::".repeat(depth), "crate::");
        let mut used = BTreeSet::new();
        for path in regex!(r"\bcrate::(?:(?<one>\w+)|\{(?<several>[^;]*)\};)").captures_iter(&code)
        {
            let names = path.name("one").or(path.name("several")).unwrap().as_str();
            let first_segments =
                regex!(r"(?:^|,)\s*(\w+)(?:::(?:\{[^}]*\}|[\w:]+))?").captures_iter(names);
            used.extend(first_segments.map(|name| name[1].to_owned()));
        }
        used
    }
}

/// The files of the product itself. A test may use whatever it likes.
fn product_files() -> Vec<SourceFile> {
    let is_test = regex!(r"^checks/|/tests/|_tests\.rs$|^judge/(check/)?tests\.rs$");
    let mut files = source_files();
    files.retain(|file| {
        !is_test.is_match(file.path.to_str().unwrap())
            && !["lib.rs", "main.rs"].contains(&file.module())
    });
    files
}

/// Fails with a line for each match of the pattern outside the owners' folders.
fn assert_only_in(owners: &[&str], pattern: &regex::Regex) {
    let mut strays = Vec::new();
    for file in product_files() {
        if !owners.contains(&file.module()) {
            for found in pattern.find_iter(&file.code()) {
                strays.push(format!("{}: {}", file.path.display(), found.as_str()));
            }
        }
    }
    assert!(
        strays.is_empty(),
        "only {owners:?} may have these:\n{}",
        strays.join("\n")
    );
}

#[test]
fn no_import_points_upwards() {
    let mut breaches = Vec::new();
    for file in product_files() {
        assert!(
            layer_of(file.module()).is_some(),
            "{} is in no layer",
            file.path.display()
        );
        for used in file.used_modules() {
            if !may_use(file.module(), &used) {
                breaches.push(format!("{} uses {used}", file.path.display()));
            }
        }
    }
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

#[test]
fn an_import_is_seen_however_it_is_written() {
    let file = SourceFile {
        path: "store/tests.rs".into(),
        text: "use crate::{judge::{Task, Verdict}, run};\nuse super::super::cli;\nfn f() { crate::score::g() }".into(),
    };
    let used = file.used_modules();
    assert_eq!(Vec::from_iter(&used), ["cli", "judge", "run", "score"]);
    assert!(!used.iter().any(|module| may_use("store", module)));
}

#[test]
fn only_the_store_knows_sqlite() {
    assert_only_in(&["store"], regex!(r"\brusqlite\b"));
}

#[test]
fn only_the_command_line_prints_or_parses_arguments() {
    assert_only_in(
        &["cli"],
        regex!(r"\b(?:e?print(?:ln)?!|clap|indicatif|ExitCode|env::args)"),
    );
    // A process inside a jail uses its own standard streams.
    assert_only_in(&["cli", "sandbox"], regex!(r"io::std(?:out|err)\b"));
}

#[test]
fn only_the_command_line_knows_flags() {
    // git, sbatch and the compilers have options of these names too.
    let shared_with_other_programs = ["quiet", "version", "help", "batch"];
    let mut flags = crate::cli::flag_names();
    flags.retain(|flag| !shared_with_other_programs.contains(&flag.as_str()));
    let any_flag = format!(r"--(?:{})(?:[^\w=-]|$)", Vec::from_iter(flags).join("|"));
    assert_only_in(&["cli"], &regex::Regex::new(&any_flag).unwrap());
}

#[test]
fn every_setting_that_a_message_names_has_a_flag() {
    let flags = crate::cli::flag_names();
    let mut count = 0;
    for file in product_files() {
        for setting in regex!(r#"Setting\("(\w+)"\)"#).captures_iter(&file.code()) {
            assert!(
                flags.contains(&setting[1].replace('_', "-")),
                "{}: {}",
                file.path.display(),
                &setting[0]
            );
            count += 1;
        }
    }
    assert!(count > 20);
}

/// The exceptions are the command line's flags for tools, and the names that LeetCode gives its starter code.
#[test]
fn only_descriptors_name_a_language() {
    let names: Vec<String> = Language::all()
        .map(|language| language.to_string())
        .collect();
    let quoted_name = regex::Regex::new(&format!(r#""(?:{})""#, names.join("|"))).unwrap();
    assert_only_in(&["language", "cli", "collect"], &quoted_name);
}
