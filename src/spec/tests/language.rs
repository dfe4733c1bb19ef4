//! Parsing, printing and checking.

use crate::spec::parse;
use crate::text::regex;

#[test]
fn the_examples_in_the_manual_print_as_they_are_written_and_give_inputs() {
    let manual = include_str!("../../../docs/specifications.md");
    let examples: Vec<_> = regex!(r"(?s)```spec\n(.*?)```")
        .captures_iter(manual)
        .collect();
    assert_eq!(examples.len(), 2);
    for example in examples {
        let spec = parse(&example[1]).unwrap();
        assert_eq!(spec.to_string(), example[1]);
        let inputs = crate::spec::Generator::new(&spec, &[], 1)
            .sample(20)
            .unwrap();
        assert_eq!(inputs.len(), 20);
    }
}

#[test]
fn comments_and_unread_sentences_survive_printing() {
    let text = "# The number of cards.\nline n\n\n# From the story.\n1 <= n <= 9\n\n# unread: n is lucky\n";
    let spec = parse(text).unwrap();
    assert_eq!(spec.unread, ["n is lucky"]);
    assert_eq!(spec.comments.len(), 2);
    assert_eq!(parse(&spec.to_string()).unwrap(), spec);
}

#[test]
fn an_error_gives_its_line_its_column_and_its_cause() {
    for (text, line, column, cause) in [
        ("", 1, 1, "expected `line`, `repeat` or `argument`"),
        (
            "line n\n1 <= m <= 9",
            2,
            6,
            "`m` is neither a declared variable",
        ),
        ("line n\nn = 3", 2, 3, "equality is written `==`"),
        ("line n\nn <= 2e5", 2, 6, "10^5 for 1e5"),
        ("line n, n", 1, 9, "`n` is declared already"),
        ("line n\nline a[1..n]\na <= 5", 3, 1, "add a subscript"),
        (
            "line n\nrepeat i in 1..n\n  line x\nend",
            3,
            8,
            "write x[i]",
        ),
        (
            "line n\nrepeat i in 1..n\n  line x[i]",
            4,
            1,
            "expected `end`",
        ),
        ("line n\ntotal(n) <= 9", 2, 1, "it needs `cases`"),
        ("line n\nsorted(n)", 2, 1, "`sorted` is none of"),
        ("line n\ntree(1..n; n)", 2, 1, "`tree` takes pairs"),
        (
            "line n\nline a[1..n]\ndistinct(a)",
            3,
            1,
            "the items that differ",
        ),
        ("line n\nn not in {3}", 2, 3, "`not` comes first"),
        ("line string s\ns[1] != \"c\"", 2, 1, "single quotes"),
        (
            "line string s\ns[1] in {0, 1}",
            2,
            10,
            "s[1] is a character",
        ),
        ("line n\n'1' <= n", 2, 1, "n is a number"),
        ("line char c\nc == ‘a’", 2, 6, "typographic quote"),
        (
            "line n\n1 <= n\nline m",
            3,
            1,
            "declarations come before all rules",
        ),
    ] {
        let error = parse(text).unwrap_err();
        assert_eq!((error.line, error.column), (line, column), "{error}");
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn an_input_of_the_wrong_form_is_told_where_and_why() {
    for (text, input, cause) in [
        (
            "argument int[] a",
            "a = [1]",
            "line 1 is not one JSON value",
        ),
        (
            "argument int[] a",
            "[1,null]",
            "line 1: a is not of the type int[]",
        ),
        (
            "line n\nline m",
            "1\n",
            "it ends too soon: line 2 should hold m",
        ),
        (
            "cases t\nline n\ntotal(n) <= 5",
            "3\n3\n3\n1",
            "at test case 2",
        ),
    ] {
        let error = parse(text).unwrap().check_text(input).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn an_error_shows_only_its_part_of_a_long_line() {
    let (sum, name) = ("1, ".repeat(20_000), "x".repeat(50_000));
    for (line, shown) in [
        (format!("n in {{{sum}?, {sum}1}}"), "1, ?, 1"),
        (format!("{name} <= 9"), "xxx"),
    ] {
        let message = parse(&format!("line n\n{line}")).unwrap_err().to_string();
        assert!(message.len() < 1500 && message.contains(shown), "{message}");
    }
}

#[test]
fn deep_nesting_is_an_error_and_no_crash() {
    let text = format!("line n\n{}n{} <= 9", "(".repeat(5000), ")".repeat(5000));
    assert!(parse(&text).unwrap_err().message.contains("too deeply"));
}

#[test]
fn each_structure_tells_a_valid_input_from_an_invalid_one() {
    const LIST: &str = "line n\nline a[1..n]";
    const TWO_LISTS: &str = "line n, m\nline a[1..n]\nline b[1..m]";
    const PAIRS: &str = "line n, m\nrepeat i in 1..m\nline u[i], v[i]\nend";
    let of_list = |start: &str| format!("{LIST}\n{start}a[i] for i in 1..n)");
    let of_lists =
        |name: &str| format!("{TWO_LISTS}\n{name}(a[i] for i in 1..n; b[i] for i in 1..m)");
    let of_pairs = |start: &str| format!("{PAIRS}\n{start}(u[i], v[i]) for i in 1..m)");
    let of_string = "line string s\nbrackets(s[i] for i in 1..len(s))".to_owned();
    let of_rows = "argument int[][] a\ngrid(a[i] for i in 0..len(a) - 1)".to_owned();
    for (text, valid, invalid) in [
        (of_list("distinct("), "3\n5 1 2", "3\n5 1 5"),
        (of_list("increasing("), "2\n1 2", "2\n2 2"),
        (of_list("non_decreasing("), "2\n2 2", "2\n2 1"),
        (of_list("decreasing("), "2\n2 1", "2\n2 2"),
        (of_list("non_increasing("), "2\n2 2", "2\n1 2"),
        (of_list("permutation(1..n; "), "3\n3 1 2", "3\n0 1 2"),
        (of_list("covers(1..2; "), "3\n2 1 2", "3\n2 2 2"),
        (of_list("evenly(1..2; "), "4\n2 1 1 2", "4\n2 1 2 2"),
        (of_lists("rearrangement"), "2 2\n1 2\n2 1", "2 2\n1 2\n2 2"),
        (
            of_lists("subsequence"),
            "3 2\n1 2 3\n1 3",
            "3 2\n1 2 3\n3 1",
        ),
        (of_string, "(())()", "())("),
        (of_rows, "[[1,2],[3,4]]", "[[1,2],[3]]"),
        (
            of_pairs("no_three_collinear("),
            "0 3\n0 0\n1 1\n2 3",
            "0 3\n0 0\n1 1\n3 3",
        ),
        (
            of_pairs("tree(1..n; "),
            "4 3\n1 2\n3 2\n2 4",
            "4 3\n1 2\n2 3\n3 1",
        ),
        (
            of_pairs("rooted_tree(1..n; "),
            "3 2\n1 2\n2 3",
            "3 2\n1 2\n3 2",
        ),
        (
            of_pairs("connected(1..n; "),
            "3 3\n1 2\n2 3\n3 1",
            "3 2\n1 2\n2 1",
        ),
        (of_pairs("simple(1..n; "), "3 2\n1 2\n2 3", "3 2\n1 2\n2 1"),
        (
            of_pairs("dag(1..n; "),
            "3 3\n1 2\n2 3\n1 3",
            "3 3\n1 2\n2 3\n3 1",
        ),
        (
            of_pairs("forest(1..n; "),
            "4 2\n1 2\n4 3",
            "4 3\n1 2\n2 3\n1 3",
        ),
        (of_pairs("path(1..n; "), "3 2\n1 2\n2 3", "3 2\n1 2\n3 2"),
    ] {
        let spec = parse(&text).unwrap();
        spec.check_text(valid).expect(&text);
        let error = spec.check_text(invalid).expect_err(&text).to_string();
        assert!(error.contains(text.lines().last().unwrap()), "{error}");
    }
}

#[test]
fn a_broken_rule_is_named_with_its_values() {
    let text = "cases t\nline n\nline a[1..n]\nfor i in 1..n: 1 <= a[i] <= n\ntotal(n) <= 4";
    let spec = parse(text).unwrap();
    let error_for = |input: &str| format!("{:#}", spec.check_text(input).unwrap_err());
    assert_eq!(
        error_for("2\n1\n1\n2\n1 3\n"),
        "test case 2: it breaks `for i in 1..n: 1 <= a[i] <= n`, where i = 2, a[i] = 3, n = 2"
    );
    assert_eq!(
        error_for("2\n2\n1 1\n3\n1 1 1\n"),
        "it breaks `total(n) <= 4` at test case 2"
    );
    for malformed in [
        "1\n2\n1\n",
        "1\n1\n1 1\n",
        "1\n1\nx\n",
        "1\n1\n1\n1\n1\n",
        "1\n99999999999999\n1\n",
    ] {
        assert!(spec.check_text(malformed).is_err(), "{malformed}");
    }
}

#[test]
fn an_assumed_rule_steers_inputs_and_rejects_none() {
    let spec = parse("line n\n1 <= n <= 500\nassume n % 2 == 0").unwrap();
    spec.check_text("3").unwrap();
    for input in super::all_inputs(&spec) {
        assert_eq!(super::numbers(&input)[0] % 2, 0);
    }
}
