//! Every command that selects problems takes `--contest`.

use serde_json::json;

use crate::hidden_tests::{LARGEST, largest, solved};

#[test]
fn each_command_takes_only_the_named_contests_and_refuses_an_unknown_one() {
    let problems = ["abc1", "abc2", "abc3"].map(|contest| {
        let mut row = largest(&format!("{contest}_a"), "");
        row["contest_id"] = json!(contest);
        row
    });
    let bench = solved(&problems, &[LARGEST]);
    bench
        .ok("tests build --contest ABC1,abc2")
        .says("for 2 problems");
    let status = bench.ok("status --contest abc3 --json").json();
    assert_eq!(status["platforms"]["atcoder"]["problems"], 1);
    let specs = bench.ok("tests specs --contest abc3 --json").json();
    assert_eq!(specs["platforms"]["atcoder"]["statements"], 1);
    bench.ok("derive --contest abc1");
    bench.ok("release create --contest abc1 --contest abc2");
    assert_eq!(bench.rows("home/releases/v1/problems.jsonl.zst").len(), 2);
    bench.ok("release export v1 --format livecodebench --contest abc2 --out two.jsonl");
    assert_eq!(bench.rows("two.jsonl").len(), 1);

    let answers = [("abc1_a", LARGEST), ("abc2_a", "print(5)")];
    let answers = answers.map(|(id, code)| json!({ "question_id": id, "code_list": [code] }));
    bench.write_rows("answers.jsonl", &answers);
    let eval = "eval --release v1 --answers answers.jsonl";
    bench.ok(&format!("{eval} --contest abc1 --out one"));
    assert_eq!(bench.rows("one/results.jsonl").len(), 1);
    bench.ok("score one").says("run on abc1 only");
    bench.ok(&format!("{eval} --out both"));
    for (contest, score) in [("abc1", 100.0), ("abc2", 0.0)] {
        let scores = bench
            .ok(&format!("score both --contest {contest} --json"))
            .json();
        assert_eq!(scores[0]["pass_at_1"], score);
    }

    for command in [
        "tests build",
        "tests specs",
        "status",
        "derive",
        "release create",
        "release export v1 --format livecodebench --out none.jsonl",
        eval,
        "score both",
        "compare both one",
        "contamination both",
        "report both --out page.html",
    ] {
        bench
            .run(&format!("{command} --contest abc1,abc99"))
            .exits(1)
            .says("there is no contest abc99");
    }
    bench
        .run("tests build --problem abc1_a --contest abc1")
        .exits(2);
}
