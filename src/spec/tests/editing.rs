//! Edited, grown and mixed inputs, judged by code that knows nothing of the checker.

use fastrand::Rng;

use super::{is_tree, numbers};
use crate::spec::{Class, Constants, Editor, Generator, Input, Plan, Spec, parse};

const SORTED: &str = "line n, k\nline a[1..n]\n1 <= k <= n <= 3000
    for i in 1..n: 0 <= a[i] <= 10^18\nincreasing(a[i] for i in 1..n)";
const TREE: &str = "line n\nrepeat i in 1..n - 1\nline u[i], v[i]\nend\n2 <= n <= 300
    for i in 1..n - 1: 1 <= u[i] < v[i] <= n\ntree(1..n; (u[i], v[i]) for i in 1..n - 1)";

fn is_sorted(text: &str) -> bool {
    let all = numbers(text);
    let is_increasing = all[2] >= 0 && all[2..].is_sorted_by(|one, next| one < next);
    is_increasing && all.len() as i64 == all[0] + 2 && (1..=all[0]).contains(&all[1])
}

fn is_a_tree(text: &str) -> bool {
    let all = numbers(text);
    all.len() as i64 == 2 * all[0] - 1 && is_tree(1, &all[1..])
}

fn editor(spec: &Spec) -> Editor<'_> {
    let constants = Constants {
        numbers: vec![i128::from(u64::MAX), 77],
        words: vec![vec![120, 121]],
        has_divisors: false,
    };
    Editor::new(spec, constants, 1)
}

fn input(text: &str) -> Input {
    Input::of_text(text.to_owned())
}

#[test]
fn every_way_of_making_an_input_gives_valid_ones() {
    for (text, is_valid) in [(SORTED, is_sorted as fn(&str) -> bool), (TREE, is_a_tree)] {
        let spec = parse(text).unwrap();
        let mut generator = Generator::new(&spec, &[], 1);
        let mut editor = editor(&spec);
        let mut rng = Rng::with_seed(1);
        let mut counts = [0; 3];
        for input in generator.sample(150).unwrap() {
            let plan = Plan::mixed(&mut rng).limited_to(Class::Medium, 40);
            let made = [
                editor.edit(&input),
                generator.make(plan),
                editor.shrink(&input),
            ];
            for (count, made) in counts.iter_mut().zip(made) {
                *count += usize::from(made.is_some());
                assert!(
                    made.is_none_or(|made| is_valid(&made.text)),
                    "{}",
                    input.text
                );
            }
        }
        assert!(
            counts[0] > 40 && counts[1] > 40 && counts[2] > 2,
            "{counts:?}"
        );
    }
}

#[test]
fn growth_reaches_the_bound_and_keeps_values_in_order() {
    let spec = parse(SORTED).unwrap();
    let grown =
        (0..30).filter_map(|seed| editor(&spec).grow(&input("3 2\n1 4 9\n"), Class::Largest, seed));
    let grown = Vec::from_iter(grown);
    assert!(!grown.is_empty());
    assert!(
        grown
            .iter()
            .all(|input| input.text.starts_with("2999 2\n1 4 9 ") && is_sorted(&input.text))
    );
}

#[test]
fn halving_ends_at_inputs_that_differ_by_one() {
    let spec = parse(SORTED).unwrap();
    let mut editor = editor(&spec);
    let [mut below, mut above] = ["2 1\n0 5\n", "2 1\n900 999999\n"].map(input);
    while let Some(middle) = editor
        .halfway(&below, &above)
        .filter(|middle| middle.text != below.text)
    {
        if numbers(&middle.text)[3] < 5000 {
            below = middle;
        } else {
            above = middle;
        }
    }
    let [below, above] = [below, above].map(|input| numbers(&input.text));
    assert_eq!((below[2], below[3], above[3]), (above[2], 4999, 5000));
}

#[test]
fn no_edit_empties_a_list_whose_least_length_is_unsaid() {
    let spec =
        parse("argument int[] a\nlen(a) <= 9\nfor i in 0..len(a) - 1: 1 <= a[i] <= 9").unwrap();
    let mut editor = editor(&spec);
    for _ in 0..300 {
        let made = [editor.edit(&input("[5]")), editor.shrink(&input("[5,6]"))];
        assert!(made.iter().flatten().all(|made| made.text != "[]"));
    }
}

#[test]
fn one_edit_makes_a_string_or_a_grid_the_likeness_of_another() {
    let strings = "line string s\nline string t\n1 <= len(s) <= 9\n1 <= len(t) <= 9
        for i in 1..len(s): s[i] in {'a'..'z'}\nfor i in 1..len(t): t[i] in {'a'..'z'}";
    let grids = "repeat i in 1..2\nline a[i][1..2]\nend\nrepeat i in 1..2\nline b[i][1..2]\nend
        for i in 1..2, j in 1..2: 1 <= a[i][j] <= 999\nfor i in 1..2, j in 1..2: 1 <= b[i][j] <= 999";
    let grid = "11 22\n33 44\n";
    for (text, first, second, likenesses) in [
        (strings, "planz\n", "qqqqq\n", ["qmboa\n", "znalp\n"]),
        (
            grids,
            grid,
            "500 500\n500 500\n",
            ["11 33\n22 44\n", "22 11\n44 33\n"],
        ),
    ] {
        let spec = parse(text).unwrap();
        let mut editor = editor(&spec);
        let original = input(&[first, second].concat());
        let edited = Vec::from_iter((0..8000).filter_map(|_| Some(editor.edit(&original)?.text)));
        for likeness in likenesses {
            assert!(edited.contains(&[first, likeness].concat()), "{likeness}");
        }
    }
}
