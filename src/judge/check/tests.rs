use super::*;
use crate::problem::Unit;

const FLOAT: Checker = Checker::Float {
    absolute: 1e-6,
    relative: 1e-6,
};

#[track_caller]
fn check(checker: &Checker, is_function: bool, expected: &str, right: &[&str], wrong: &[&str]) {
    for (answers, verdict) in [(right, true), (wrong, false)] {
        for answer in answers {
            assert_eq!(
                passes(checker, is_function, expected.as_bytes(), answer.as_bytes()),
                verdict,
                "{answer:?}"
            );
        }
    }
}

#[test]
fn exact_text_ignores_only_spacing() {
    let wrong = [
        "1 02",
        "102 a",
        "1 2\na",
        "1.0 02\na",
        "1 02\nA",
        "1 02\na\na",
        "",
    ];
    check(
        &Checker::Exact,
        false,
        "1 02\na\n",
        &["1  02 \r\n\na", "\n 1\t02\na\n\n", "1 02 a", "1\n02\na"],
        &wrong,
    );
    check(&Checker::Exact, false, "", &["\n"], &["0"]);
    check(
        &Checker::CaseInsensitive,
        false,
        "Yes\n",
        &["yES"],
        &["Yes.", "No"],
    );
}

#[test]
fn floats_pass_within_either_bound() {
    check(
        &FLOAT,
        false,
        "0.5",
        &["0.500001", "5e-1", "0.499999"],
        &["0.500002", "nan", "inf", "half", "0.5 0.5"],
    );
    check(
        &FLOAT,
        false,
        "2000000",
        &["2000001.5"],
        &["2000001", "2000003.0"],
    );
    check(&FLOAT, false, "0", &["-0", "-0.0000001"], &["1"]);
    check(
        &Checker::Float {
            absolute: 1e-6,
            relative: 0.0,
        },
        false,
        "1000.0",
        &["1000"],
        &["1000.0001"],
    );
    check(
        &FLOAT,
        true,
        "[0.5, 2.00000]",
        &["[0.5000001,2]"],
        &["[NaN,2]", "[0.5]", "[\"0.5\",2]", "[1e999,2]"],
    );
}

#[test]
fn order_is_free_only_where_the_unit_says() {
    let free = |unit| Checker::Unordered { unit };
    check(
        &free(Unit::Items),
        false,
        "1 2\n3 4",
        &["3 4\n1 2", "3 4 1 2"],
        &["2 1\n3 4", "1 2\n1 2"],
    );
    check(
        &free(Unit::Inner),
        false,
        "2\n3 4",
        &["2\n4 3", "2\n4\n3", "2 4 3"],
        &["3\n2 4", "3 4\n2"],
    );
    check(
        &free(Unit::Items),
        true,
        "[[1,2],[10,3]]",
        &["[[1e1,3],[1,2]]"],
        &["[[2,1],[10,3]]", "[[1,2],[1,2]]"],
    );
    check(
        &free(Unit::Both),
        true,
        "[[1,2],[3]]",
        &["[[3],[2,1]]"],
        &["[[1],[2,3]]"],
    );
    check(&free(Unit::Both), true, "[\"ab\"]", &[], &["[\"ba\"]"]);
    check(
        &free(Unit::Items),
        true,
        "\"abb\"",
        &["\"bab\""],
        &["\"aab\""],
    );
}

#[test]
fn values_keep_their_type_and_every_digit() {
    let big = "123456789012345678901234567890";
    check(
        &Checker::Exact,
        true,
        big,
        &[&format!(" {big}")],
        &["123456789012345678901234567891", "1.2345678901234568e29"],
    );
    check(
        &Checker::Exact,
        true,
        "1",
        &["1.0"],
        &["true", "\"1\"", "[1]", "1.0000001", ""],
    );
    check(&Checker::Exact, true, "\"é\"", &["\"\\u00e9\""], &["é"]);
    check(
        &Checker::Exact,
        true,
        "[]",
        &[],
        &["null", &format!("{}{}", "[".repeat(500), "]".repeat(500))],
    );
}

proptest::proptest! {
    #![proptest_config(crate::checks::seeded(200))]

    #[test]
    fn spacing_never_matters_and_one_changed_number_always_does(numbers in proptest::collection::vec(-99i64..99, 1..9), place in 0usize..9, gap in "[ \t\r\n]{1,3}") {
        let (mut changed, json) = (numbers.clone(), |numbers: &[i64]| format!("{numbers:?}"));
        changed[place % numbers.len()] += 1;
        let line = |numbers: &[i64], gap: &str| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(gap);
        for checker in [Checker::Exact, FLOAT, Checker::CaseInsensitive, Checker::Unordered { unit: Unit::Both }] {
            check(&checker, false, &line(&numbers, " "), &[&format!("{gap}{}\r\n\n", line(&numbers, &gap))], &[&line(&changed, " ")]);
            check(&checker, true, &json(&numbers), &[&json(&numbers).replace(' ', &gap)], &[&json(&changed)]);
        }
    }
}
