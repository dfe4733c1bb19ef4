//! Keeps the JSON files in `schema/` equal to the types. `UPDATE_SCHEMAS=1 cargo test schemas` rewrites them.

use std::path::Path;

use schemars::schema_for;

use crate::{catalog, problem, release, run, score, serve, testgen};

#[test]
fn schemas_are_current() {
    for (name, schema) in [
        ("parse", schema_for!(problem::Content)),
        ("release-manifest", schema_for!(release::Manifest)),
        ("release-problem", schema_for!(problem::Problem)),
        ("release-test", schema_for!(problem::Test)),
        ("release-left-out", schema_for!(catalog::LeftOut)),
        (
            "release-withdrawn-test",
            schema_for!(catalog::WithdrawnTest),
        ),
        ("release-question", schema_for!(problem::Question)),
        ("run-reply", schema_for!(run::SavedReply)),
        ("run-prompt", schema_for!(run::SentPrompt)),
        ("run-batches", schema_for!(run::Ledger)),
        ("score", schema_for!(Vec<score::Score>)),
        ("compare", schema_for!(score::compare::Comparison)),
        (
            "contamination",
            schema_for!(Vec<score::contamination::Finding>),
        ),
        ("tests-part", schema_for!(testgen::part::Part)),
        ("tests-part-build", schema_for!(testgen::part::Row)),
        ("run", schema_for!(run::Identity)),
        ("run-item", schema_for!(problem::ItemInfo)),
        ("run-result", schema_for!(run::GradedSample)),
        ("run-difference", schema_for!(run::Difference)),
        ("run-summary", schema_for!(run::Summary)),
    ] {
        assert_is_current(&format!("{name}.schema.json"), schema.as_value());
    }
    assert_is_current("openapi.json", &serve::description());
}

fn assert_is_current(name: &str, wanted: &serde_json::Value) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("schema")
        .join(name);
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        crate::io::files::write_json(&path, wanted).unwrap();
    }
    let written: serde_json::Value =
        serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
    assert!(written == *wanted, "{} is out of date", path.display());
}
