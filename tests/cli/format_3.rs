//! `tests/fixtures/format-3` is a home whose store has format 3, with a followed repository, a credited execution item
//! and a withdrawn test. Every later version must open it, whole. Never rewrite it.

use crate::common::*;

#[test]
fn the_store_still_holds_its_release_and_its_repository() {
    let bench = Bench::with_home("tests/fixtures/format-3");
    bench.ok("release verify v1");
    bench.ok("release create");
    bench.ok("release diff v1 latest").says(
        "0 added, 0 withdrawn, 0 corrected; derived items: 0 added, 0 withdrawn, 0 corrected",
    );
    let source = &bench.ok("solutions sources --json").json()[0];
    assert_eq!(source["licence"], "MIT");
}
