//! Rules that are proposed from inputs alone.

use crate::spec::parse;

#[track_caller]
fn check(declarations: &str, input: &str, proposed: &[&str], not_proposed: &[&str]) {
    let spec = parse(declarations).unwrap();
    let shapes = spec.shapes_of(&spec.decode(input).unwrap());
    let texts = Vec::from_iter(shapes.iter().map(|shape| shape.text.as_str()));
    for (starts, is_proposed) in [(proposed, true), (not_proposed, false)] {
        for start in starts {
            assert_eq!(
                texts.iter().any(|text| text.starts_with(start)),
                is_proposed,
                "{start} in {texts:#?}"
            );
        }
    }
}

#[test]
fn a_list_gets_the_structures_that_it_has() {
    let list = "line n\nline a[1..n]";
    let exactly_one = "count(a[i] == 1 for i in 1..n) == 1";
    let at_least_one = "count(a[i] == 1 for i in 1..n) >= 1";
    check(
        list,
        "3\n1 2 3",
        &["distinct", "increasing", "permutation(1..n;", exactly_one],
        &["non_increasing", at_least_one],
    );
    check(
        list,
        "3\n2 1 0",
        &[
            "decreasing",
            "permutation(0..n - 1;",
            "for i in 1..n: a[i] != i",
        ],
        &["non_decreasing"],
    );
    check(
        list,
        "3\n1 1 2",
        &["non_decreasing", at_least_one],
        &["distinct", "increasing", "permutation"],
    );
    check(
        "line n\nline p[2..n]",
        "4\n1 1 3",
        &["rooted_tree(1..n;"],
        &[],
    );
    check("line string s", "(())", &["brackets"], &["distinct"]);
    let grid = "line n\nrepeat i in 1..n\n  line string s[i]\nend";
    check(
        grid,
        "2\n.S\n..",
        &["count(s[i][j] == 'S' for i in 1..n, j in 1..len(s[i])) == 1"],
        &[],
    );
}

#[test]
fn two_columns_get_the_structures_of_a_graph() {
    let edges = "line n, m\nrepeat i in 1..m\n  line u[i], v[i]\nend";
    check(
        edges,
        "3 2\n1 2\n1 3",
        &[
            "tree(1..n;",
            "simple(1..n;",
            "forest(1..n;",
            "for i in 1..m: u[i] <= v[i]",
        ],
        &["connected"],
    );
    check(
        edges,
        "3 4\n1 2\n1 3\n3 2\n1 2",
        &[
            "connected(1..n;",
            "dag(1..n;",
            "for i in 1..m: u[i] != v[i]",
        ],
        &["tree", "simple", "distinct"],
    );
    check(
        "argument int[][] edges",
        "[[0,1],[2,1]]",
        &["tree(0..len(edges); (edges[i][0], edges[i][1])"],
        &[],
    );
}
