//! `tests/fixtures/format-2` is a home whose store has format 2, with a followed repository, a credited execution item
//! and a withdrawn test. Every later version must open it, whole. Never rewrite it.

use serde_json::json;

use crate::common::*;
use crate::repositories::listed;

const COMMIT: &str = "2ec02e4edab22cf3f440fbf6827a7a90f179a3a6";

fn bench() -> Bench {
    Bench::with_home("tests/fixtures/format-2")
}

#[test]
fn the_store_still_holds_its_release() {
    let bench = bench();
    bench.ok("release create");
    bench.ok("release diff v1 latest").says(
        "0 added, 0 withdrawn, 0 corrected; derived items: 0 added, 0 withdrawn, 0 corrected",
    );
}

#[test]
fn its_pages_are_parsed_again_after_the_upgrade() {
    let bench = bench();
    bench
        .ok("release create")
        .says("may have missed several right answers");
    bench
        .ok("collect --reparse")
        .says("parsed the kept pages again after an upgrade");
    assert!(!bench.ok("release create").stderr.contains("--reparse"));
}

#[test]
fn the_store_still_holds_its_repository() {
    let bench = bench();
    let source = &bench.ok("solutions sources --json").json()[0];
    assert_eq!(source["address"], "http://127.0.0.1:0/solutions");
    assert_eq!(source["follow"], true);
    assert_eq!(source["licence"], "MIT");
    assert_eq!(source["commit"], COMMIT);

    // A third file for this problem was removed.
    let solutions: Vec<_> = listed(&bench, "99001_C")
        .iter()
        .map(|solution| json!([solution["path"], solution["verified"], solution["wrong"]]))
        .collect();
    assert_eq!(solutions.len(), 2);
    assert!(solutions.contains(&json!(["99001/C.py", true, false])));
    assert!(solutions.contains(&json!(["99001/C_WA.py", false, true])));
}

#[test]
fn the_release_is_whole_and_keeps_its_credit() {
    let bench = bench();
    bench.ok("release verify v1");
    bench.ok("release export v1 --scenario execution --format livecodebench --out items.jsonl");
    assert_eq!(bench.rows("items.jsonl").len(), 3);
    assert!(read(bench.path("items.jsonl.NOTICE.md")).contains(COMMIT));
}
