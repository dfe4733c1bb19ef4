//! Scores as Markdown, LaTeX and CSV.

use serde_json::json;

use crate::common::*;
use crate::model::*;

/// The run `whole` passes the easy problem and one of two hard ones. The run `part` has only the easy one.
fn bench() -> Bench {
    let mut problems = [echo("a"), echo("b"), echo("c")];
    problems[1]["difficulty"] = json!("hard");
    problems[2]["difficulty"] = json!("hard");
    let bench = Bench::holding(&problems);
    bench.ok("release create");
    let answers = [
        ("a", "print(input())"),
        ("b", "print(input())"),
        ("c", "print(0)"),
    ]
    .map(|(id, program)| json!({ "question_id": id, "code_list": [program] }));
    bench.write_rows("answers.jsonl", &answers);
    bench.ok(r"eval --release v1 --answers answers.jsonl --out whole --name a_b|c&<i>\input{x}%");
    bench.ok("eval --release v1 --answers answers.jsonl --out part --name part --limit 1");
    bench
}

#[test]
fn markdown_has_the_difficulties_side_by_side_and_says_why_a_row_has_no_rank() {
    let markdown = bench()
        .ok("score whole part --format markdown --by platform,difficulty")
        .stdout;
    for part in [
        "| Rank | Model | Easy | Medium | Hard | Overall | 95% interval | Problems | atcoder |\n|---|---|--:|",
        r"| 1 | a\_b\|c\&\<i\>\\input{x}% | 100.0 | - | 50.0 | 66.7 | 15.9 to 95.5 | 3 | 66.7 |",
        "| - | part | 100.0 | - | - | 100.0 |",
        "\n\n- part: ",
    ] {
        assert!(markdown.contains(part), "no {part:?} in:\n{markdown}");
    }
}

#[test]
fn latex_has_the_same_with_every_name_as_plain_text() {
    let latex = bench().ok("score whole part --format latex").stdout;
    for part in [
        r"\begin{tabular}{llrrrrrr}",
        r"Rank & Model & Easy & Medium & Hard & Overall & 95\% interval & Problems \\",
        r"1 & a\_b\textbar{}c\&\textless{}i\textgreater{}\textbackslash{}input\{x\}\% & 100.0 & - & 50.0 & 66.7 &",
        "\\end{tabular}\n\\par{\\footnotesize part: ",
    ] {
        assert!(latex.contains(part), "no {part:?} in:\n{latex}");
    }
}

#[test]
fn csv_values_are_rounded() {
    bench()
        .ok("score whole part --csv")
        .says(",all,3,66.67,15.94,95.47,1,false,1,0,")
        .says(",false,0.3333,0,");
}
