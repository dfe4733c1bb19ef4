use super::*;
use crate::language::Function;
use crate::problem::Case;

fn read(statement: &str, output: &str, returns: Option<&str>) -> Content {
    let mut content = Content {
        statement: statement.to_owned(),
        examples: vec![Case {
            input: "1\n".to_owned(),
            output: output.to_owned(),
        }],
        function: returns.map(|kind| Function {
            returns: kind.to_owned().into(),
            ..Function::default()
        }),
        ..Content::default()
    };
    read_prose(&mut content);
    content
}

fn has(statement: &str, flag: Flag) -> bool {
    read(statement, "1\n", None).flags.contains(&flag)
}

#[test]
fn tolerances_are_read_with_their_kind() {
    for (statement, absolute, relative) in [
        (
            "It is correct if its absolute or relative error is at most $10 ^ {-7}$.",
            1e-7,
            1e-7,
        ),
        (
            "We accept an absolute error of $5 \\times 10^{-3}$.",
            5e-3,
            0.0,
        ),
        ("The relative error must not exceed 1e-9.", 0.0, 1e-9),
        (
            "Values within `10^{-4}` of the truth will be accepted.",
            1e-4,
            1e-4,
        ),
        ("Print it with a precision of 0.001.", 1e-3, 1e-3),
        ("Print at least 8 digits after the point.", 1e-8, 1e-8),
    ] {
        assert_eq!(
            read(statement, "0.5\n", None).checker,
            Checker::Float { absolute, relative },
            "{statement}"
        );
    }
    assert_eq!(
        read("Return the mean.", "0.5", Some("double"))
            .checker
            .kind(),
        "float"
    );
    assert_eq!(
        read(
            "An error may occur. Print X to the third decimal place.",
            "0.500\n",
            None
        )
        .checker,
        Checker::Exact
    );
}

#[test]
fn any_order_counts_only_for_the_answer() {
    let unordered = |unit| Checker::Unordered { unit };
    assert_eq!(
        read(
            "Return the indices in **any order**.",
            "[1]",
            Some("integer[]")
        )
        .checker,
        unordered(Unit::Items)
    );
    assert_eq!(
        read("You may print them in any order.", "2\n1 2\n", None).checker,
        unordered(Unit::Inner)
    );
    assert_eq!(
        read("Print the pairs in any order.", "1 2\n", None).checker,
        unordered(Unit::Items)
    );
    for statement in [
        "You may swap them in any order.",
        "Return the minimum cost to visit all in any order.",
    ] {
        assert_eq!(
            read(statement, "[1]", Some("integer[]")).checker,
            Checker::Exact,
            "{statement}"
        );
    }
    assert!(has(
        "For each test case, print a list. It can be output in any order.",
        Flag::SeveralAnswers
    ));
}

#[test]
fn any_case_is_not_several_answers() {
    for statement in [
        "You can print each letter in any case.",
        "The judge is case-insensitive. If the answer is Yes, any of yes and YES will be accepted.",
    ] {
        let content = read(statement, "Yes\n", None);
        assert_eq!(
            (content.checker, content.flags.len()),
            (Checker::CaseInsensitive, 0),
            "{statement}"
        );
    }
    assert_eq!(
        read("In any case, print Yes.", "Yes\n", None).checker,
        Checker::Exact
    );
}

#[test]
fn several_answers_are_told_from_tie_breaks() {
    for statement in [
        "If there are several, output any.",
        "If multiple routes exist, any of them will be accepted.",
        "Your task is to find any such tree.",
        "Print one such pair.",
        "Any valid colouring will be accepted.",
    ] {
        assert!(has(statement, Flag::SeveralAnswers), "{statement}");
    }
    for statement in [
        "If there are multiple such strings, return the smallest one.",
        "Apply any of the operations any number of times.",
        "Do not print any blank lines.",
        "Print one line.",
        "Print it.\n### Examples\nYou could print any of them.",
        "~~Print any answer.~~ Print the least.",
    ] {
        assert!(!has(statement, Flag::SeveralAnswers), "{statement}");
    }
}

#[test]
fn a_construction_has_several_answers_unless_only_its_value_is_printed_or_ties_are_broken() {
    let is_flagged = |statement: &str, output: &str| {
        read(statement, output, None)
            .flags
            .contains(&Flag::SeveralAnswers)
    };
    for (statement, output) in [
        (
            "Construct an array whose neighbours are coprime.\n### Output\nPrint the array.",
            "2 3\n",
        ),
        ("You may construct any tower that stands.", "2 3\n"),
        (
            "There is a unique path between two vertices. Your task is to find any such tree.",
            "2 3\n",
        ),
        (
            "All values are unique. Construct an array from them.",
            "2 3\n",
        ),
        (
            "Construct a string that is lexicographically smaller than S.",
            "ab\n",
        ),
        ("If it can be done, show one example.", "Yes\n1 2\n"),
        (
            "Find a set of lamps such that all is lit.\nOutput\nPrint a string of 0 and 1.",
            "010\n",
        ),
        (
            "Sort it.\n### Output\nPrint an integer $k$ ($0 \\le k \\le n$), the number of swaps. Then print the swaps.",
            "1\n2\n",
        ),
        (
            "Sort it.\n### Sample Input 1\n1\nOther outputs, such as 2 1, are also accepted.",
            "1 2\n",
        ),
    ] {
        assert!(is_flagged(statement, output), "{statement}");
    }
    for (statement, output) in [
        (
            "Constructing any tower is simple, so count them.\n### Output\nPrint the number of towers.",
            "4\n",
        ),
        (
            "Your task is to find any such string. That is too easy.\n### Output\nPrint the number of such strings.",
            "4\n",
        ),
        (
            "You need to construct an array.\n### Output\nPrint the maximum possible sum.",
            "4\n",
        ),
        (
            "Say whether you can.\n### Output\nPrint YES if it is possible to construct a tree.",
            "YES\nNO\n",
        ),
        (
            "Construct an array. It can be proved that it is unique.",
            "1 2\n",
        ),
        (
            "Construct an array. Print the lexicographically smallest one.",
            "1 2\n",
        ),
        (
            "Count.\n### Output\nThe i-th line $(1 \\le i \\le Q)$ should contain an integer.",
            "1 2\n",
        ),
    ] {
        assert!(!is_flagged(statement, output), "{statement}");
    }
}

#[test]
fn letter_case_may_be_freed_in_passing() {
    for statement in [
        "Print \"`YES`\" (case insensitive) if so.",
        "Capitalization doesn't matter.",
    ] {
        assert_eq!(
            read(statement, "YES\n", None).checker,
            Checker::CaseInsensitive,
            "{statement}"
        );
    }
    for statement in [
        "The grader is case-sensitive.",
        "Names are compared case-insensitively. Print the first.",
    ] {
        assert_eq!(
            read(statement, "YES\n", None).checker,
            Checker::Exact,
            "{statement}"
        );
    }
}

#[test]
fn only_the_members_of_a_returned_group_may_be_reordered() {
    let checker = |statement: &str| read(statement, "[[1,2]]", Some("integer[][]")).checker;
    assert_eq!(
        checker("Group the equal words together. You can return the answer in any order."),
        Checker::Unordered { unit: Unit::Both }
    );
    assert_eq!(
        checker(
            "A group of friends lends money. Return all pairs [lender, borrower] in any order."
        ),
        Checker::Unordered { unit: Unit::Items }
    );
}

#[test]
fn interaction_language_and_pictures_are_flagged() {
    assert!(has("**This is an interactive task.**", Flag::Interactive));
    assert!(!has(
        "This is not an interactive problem. Five cards make a flush.",
        Flag::Interactive
    ));
    assert!(has(
        "### Problem Statement\n整数 $N$ が与えられるので、答えを出力してください。",
        Flag::NoEnglish
    ));
    assert!(has(
        "See ![](https://a.example/1.png)\n### Sample Input 1\n1",
        Flag::Image
    ));
    assert!(!has(
        "Print it.\n\n![](https://a.example/1.png) The first test case.",
        Flag::Image
    ));
    assert!(!has(
        "Print it.\n### Sample Input 1\n![](https://a.example/1.png)",
        Flag::Image
    ));
}
