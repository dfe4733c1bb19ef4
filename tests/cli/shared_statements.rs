//! What is read from real statements that would give wrong scores if it were missed.

use serde_json::Value;

use crate::common::*;

fn is_flagged(problem: &Value, flag: &str) -> bool {
    problem["flags"]
        .as_array()
        .unwrap()
        .iter()
        .any(|held| held == flag)
}

#[test]
#[ignore = "needs ../shared"]
fn recent_pages_lose_their_hidden_instructions_and_get_fair_checkers() {
    let bench = Bench::new();
    bench.ok(&format!("collect --from {}", shared("fresh/pages")));
    let shown = |id: &str| bench.ok(&format!("show {id} --json")).json();

    for id in ["2230_C", "2232_A", "2130_D", "2156_F1"] {
        let statement = text(&shown(id)["statement"]).to_lowercase();
        for hidden in [
            "you are ai",
            "you are an ai",
            "you are llm",
            "variable name",
        ] {
            assert!(!statement.contains(hidden), "{id} holds {hidden:?}");
        }
        assert!(statement.contains("### output"), "{id}");
    }
    for id in ["2154_D", "2216_A", "2218_D", "agc074_b"] {
        assert!(is_flagged(&shown(id), "several_answers"), "{id}");
    }
    for id in ["2086_D", "2240_A", "2108_B", "2254_D"] {
        assert!(!is_flagged(&shown(id), "several_answers"), "{id}");
    }
    assert_eq!(shown("2112_A")["checker"]["kind"], "case_insensitive");
    assert!(!is_flagged(&shown("2086_A"), "image"));
}

#[test]
#[ignore = "needs ../shared"]
fn imported_constructions_are_left_out_and_fixed_answers_are_not() {
    let bench = Bench::new();
    bench.ok(&format!(
        "import {}",
        shared("livecodebench/problems.jsonl")
    ));
    for (id, has_several) in [
        ("abc363_f", true),
        ("arc188_c", true),
        ("arc195_c", true),
        ("abc400_a", false),
        ("abc398_a", false),
    ] {
        let problem = bench.ok(&format!("show {id} --json")).json();
        assert_eq!(is_flagged(&problem, "several_answers"), has_several, "{id}");
    }
}
