//! Seeded properties, over specifications and statements that are put together at random.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::{atcoder, codeforces, leetcode};
use crate::spec::{Generator, Spec, parse};

const DECLARATIONS: &str = "cases t\nline n, k, real(2) x\nline a[1..n]\nline string s
    repeat i in 1..n - 1\nline u[i], v[i]\nend";
const BOUNDS: &str = "1 <= t <= 3\n2 <= n <= 40\n1 <= k <= 50\n0 <= x <= 1.5\n1 <= len(s) <= 40
    for i in 1..n: -9 <= a[i] <= 99\nfor i in 1..len(s): s[i] in {'(', ')', 'a'..'c'}
    for i in 1..n - 1: 1 <= u[i] <= n and 1 <= v[i] <= n";
/// All of these can hold together with the bounds.
const RULES: &[&str] = &[
    "n / 2 <= k",
    "len(s) == 2 * floor(n / 2)",
    "total(n) <= 90",
    "distinct(a[i] for i in 1..n)",
    "non_decreasing(a[i] for i in 1..n)",
    "sum(a[i] for i in 1..n) % k == 0",
    "count(a[i] > 0 for i in 1..n) >= 1",
    "brackets(s[i] for i in 1..len(s))",
    "tree(1..n; (u[i], v[i]) for i in 1..n - 1)",
    "for i in 1..n - 1: u[i] < v[i]",
    "assume is_prime(k)",
];
const WORDS: &[&str] = &[
    "N",
    "A_i",
    "A_{i+1}",
    "S",
    "S_{i}",
    "|S|",
    "A_1",
    "A_N",
    "1",
    "0",
    "10^{99}",
    "<=",
    "<",
    "!=",
    "=",
    ",",
    "...",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "+",
    "/",
    "é",
    "$",
    "`",
    "_",
    "is",
    "are",
    "distinct",
    "a permutation",
    "or",
    "and",
    "sum",
    "of length",
    "contains exactly one",
    "starts with",
    "The next line contains",
    "there is",
    "a tree",
];

/// The text of a number, with more parentheses than it needs.
fn number() -> impl Strategy<Value = String> {
    let leaf = select(
        &[
            "n",
            "k",
            "x",
            "7",
            "-3",
            "0.25",
            "a[1]",
            "len(s)",
            "s[n] - 'a'",
        ][..],
    );
    leaf.prop_map(str::to_owned)
        .prop_recursive(3, 12, 2, |inner| {
            let operator = select(&["+", "-", "*", "/", "%", "^"][..]);
            prop_oneof![
                (inner.clone(), operator, inner.clone())
                    .prop_map(|(left, sign, right)| format!("({left}) {sign} ({right})")),
                inner.clone().prop_map(|number| format!("-({number})")),
                inner.clone().prop_map(|number| format!("a[{number}]")),
                (inner.clone(), inner).prop_map(|(one, other)| format!("min({one}, {other})")),
            ]
        })
}

fn condition() -> impl Strategy<Value = String> {
    let sign = select(&["<", "<=", "==", "!=", ">=", ">"][..]);
    let leaf = prop_oneof![
        (number(), sign, number()).prop_map(|(left, sign, right)| format!("{left} {sign} {right}")),
        (number(), number()).prop_map(|(value, last)| format!("{value} in {{0, 2..{last}}}")),
        number().prop_map(|bound| format!("count(a[j] < {bound} for j in 1..n if j != k) == 1")),
        Just(r"s[n] in {'\'', 'a'..'b'}".to_owned()),
        Just(r#"s in {"a\"b", "\\"}"#.to_owned()),
    ];
    leaf.prop_recursive(3, 8, 2, |inner| {
        let word = select(&["and", "or"][..]);
        prop_oneof![
            (inner.clone(), word, inner.clone())
                .prop_map(|(left, word, right)| format!("({left}) {word} ({right})")),
            inner
                .clone()
                .prop_map(|condition| format!("not ({condition})")),
            (inner.clone(), inner)
                .prop_map(|(guard, claim)| format!("if ({guard}) then ({claim})")),
        ]
    })
}

fn jumble() -> impl Strategy<Value = String> {
    prop::collection::vec(select(WORDS), 1..9).prop_map(|words| words.join(" "))
}

/// Gives the number of inputs.
fn check_some_inputs(spec: &Spec, seed: u64) -> usize {
    let inputs = Generator::new(spec, &[], seed)
        .sample(4)
        .unwrap_or_default();
    for input in &inputs {
        spec.check_text(&input.text).expect(&input.text);
        assert_eq!(spec.encode(&spec.decode(&input.text).unwrap()), input.text);
    }
    inputs.len()
}

proptest! {
    #![proptest_config(crate::checks::seeded(96))]

    #[test]
    fn printing_and_then_parsing_is_the_identity(condition in condition(), rules in subsequence(RULES, 0..4)) {
        let spec = parse(&format!("{DECLARATIONS}\n{}\n{condition}", rules.join("\n"))).unwrap();
        prop_assert_eq!(parse(&spec.to_string()).unwrap(), spec);
    }

    #[test]
    fn rules_that_can_be_met_give_inputs_that_validate(rules in subsequence(RULES, 0..6), seed: u64) {
        let spec = parse(&format!("{DECLARATIONS}\n{BOUNDS}\n{}", rules.join("\n"))).unwrap();
        prop_assert_eq!(check_some_inputs(&spec, seed), 4);
    }

    #[test]
    fn whatever_any_condition_gives_validates(condition in condition(), seed: u64) {
        let spec = parse(&format!("line n, k, real(2) x\nline a[1..n]\nline string s
            1 <= n <= 4\n1 <= k <= 9\n0 <= x <= 1\nlen(s) == n
            for i in 1..n: 0 <= a[i] <= 4 and s[i] in {{'a'..'c'}}\nif k > 4 then ({condition})")).unwrap();
        prop_assert!(check_some_inputs(&spec, seed) > 0);
    }

    #[test]
    fn any_spelling_of_a_bound_is_read_exactly(
        low in -1000i64..1000,
        width in 0i64..1000,
        sign in select(&["\\le", "\\leq", "≤", "<="][..]),
    ) {
        let high = low + width;
        let spec = atcoder("X", &format!("- ${low} {sign} X {sign} {high}$"), &format!("{low}\n"));
        for value in [low - 1, low, high, high + 1] {
            prop_assert_eq!(spec.check_text(&value.to_string()).is_ok(), (low..=high).contains(&value));
        }
    }

    #[test]
    fn a_jumble_of_words_is_read_to_a_specification_that_parses(words in jumble()) {
        let constraints = format!("- 1 <= N, A_i, |S| <= 5\n- S is a string of digits.\n- {words}");
        for spec in [
            atcoder("N S\nA_1 ... A_N", &constraints, "2 11\n1 2\n"),
            atcoder(&words, &constraints, "2 11\n1 2\n"),
            leetcode("N: int, A: List[int], S: str", &constraints, "2\n[1,2]\n\"11\""),
            codeforces(&format!("The first line contains an integer $N$ ({words}). {words}"), "2\n"),
        ] {
            prop_assert_eq!(parse(&spec.to_string()).unwrap(), spec);
        }
    }
}
