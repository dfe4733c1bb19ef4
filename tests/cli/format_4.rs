//! `tests/fixtures/format-4` is a home whose store has format 4, with an added input and one that hardening found. Every
//! later version must open it, whole. Never rewrite it.

use crate::common::*;

#[test]
fn the_store_still_holds_its_release_and_its_added_inputs() {
    let bench = Bench::with_home("tests/fixtures/format-4");
    bench.ok("release verify v1");
    bench.ok("release create");
    bench
        .ok("release diff v1 latest")
        .says("0 added, 0 withdrawn, 0 corrected");
    bench.ok("tests build --force");
    bench
        .ok("show a --tests")
        .says("added")
        .says("hardening, found in fixture");
}
