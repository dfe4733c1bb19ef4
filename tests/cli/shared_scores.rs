//! Scores and contamination, against the published leaderboard.

use crate::common::*;

fn leaderboard(name: &str) -> String {
    shared(&format!(
        "livecodebench/leaderboard/performances_{name}.json"
    ))
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_figures_come_out() {
    let (window, before, after) = (
        "--since 2024-08-01 --until 2025-05-01",
        "--platform leetcode --until 2023-08-31",
        "--platform leetcode --since 2023-09-01",
    );
    for (file, flags, figures) in [
        (
            "generation_v6",
            window,
            &[("O4-Mini (High)", "73.3"), ("DeepSeek-V3", "27.2")][..],
        ),
        (
            "generation_v1",
            before,
            &[
                ("DSCoder-33b-Ins", "53.7"),
                ("DSCoder-33b-Base", "56.2"),
                ("GPT-4-Turbo-1106", "36.2"),
            ],
        ),
        (
            "generation_v1",
            after,
            &[
                ("DSCoder-33b-Ins", "17.7"),
                ("DSCoder-33b-Base", "6.0"),
                ("GPT-4-Turbo-1106", "40.4"),
            ],
        ),
    ] {
        let scores = Bench::new()
            .ok(&format!("score {} {flags} --json", leaderboard(file)))
            .json();
        for (model, figure) in figures {
            let score = scores
                .as_array()
                .unwrap()
                .iter()
                .find(|score| score["model"] == *model)
                .unwrap();
            assert_eq!(
                format!("{:.1}", score["pass_at_1"].as_f64().unwrap()),
                *figure,
                "{model}"
            );
            assert!(flags != window || score["problems"] == 454);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_known_contamination_is_flagged_and_no_more() {
    let findings = Bench::new()
        .ok(&format!(
            "contamination {} --json",
            leaderboard("generation_v1")
        ))
        .json();
    for (model, platform, is_flagged) in [
        ("DSCoder-33b-Ins", "leetcode", true),
        ("DSCoder-33b-Base", "leetcode", true),
        ("GPT-4-Turbo-1106", "leetcode", false),
        ("DSCoder-33b-Ins", "atcoder", false),
    ] {
        let found = findings
            .as_array()
            .unwrap()
            .iter()
            .find(|found| found["model"] == model && found["platform"] == platform)
            .unwrap();
        assert_eq!(found["flagged"], is_flagged, "{found}");
        assert!(!is_flagged || ("2023-08-15".."2023-09-30").contains(&text(&found["change_at"])));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_published_file_is_read_as_its_scenario() {
    let scored = Bench::new().ok(&format!("score {} --json", shared("livecodebench")));
    assert_eq!(scored.stderr.matches("may be a placeholder").count(), 6);
    for score in scored.json().as_array().unwrap() {
        let kinds = [
            ("repair", "repair"),
            ("execution", "execution"),
            ("testgen", "output-prediction"),
            ("generation", "generation"),
        ];
        assert_eq!(
            score["scenario"],
            kinds
                .iter()
                .find(|kind| text(&score["source"]).contains(kind.0))
                .unwrap()
                .1
        );
    }
}
