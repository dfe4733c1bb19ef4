//! A regular expression is compiled on first use, and a rare branch may not run for months. This compiles them all.

use regex::Regex;

use super::source_files;

#[test]
fn every_pattern_in_the_source_compiles() {
    let literal = Regex::new(r##"(?s)regex!\(\s*r(?:"([^"]*)"|#"(.*?)"#)"##).unwrap();
    let mut count = 0;
    for file in source_files() {
        for found in literal.captures_iter(&file.text) {
            let (_, [pattern]) = found.extract();
            if let Err(error) = Regex::new(pattern) {
                panic!("{}: {error}", file.path.display());
            }
            count += 1;
        }
    }
    assert!(count > 50);
}
