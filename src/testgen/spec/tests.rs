use proptest::prelude::*;

use super::*;
use crate::problem::{Case, Content, Function};
use crate::testgen::generate;

fn content(statement: String, example: &str, signature: Option<&str>) -> Content {
    let function = signature.and_then(|signature| {
        Function::from_starter("f", &format!("def f(self, {signature}) -> int:"))
    });
    Content {
        statement,
        examples: vec![Case {
            input: example.into(),
            output: String::new(),
        }],
        function,
        ..Content::default()
    }
}

fn atcoder(format: &str, constraints: &str, example: &str) -> Content {
    content(
        format!(
            "### Constraints\n\n{constraints}\n\n### Input\n\nThe input is given in this format:\n\n```\n{format}\n```\n\n### Output"
        ),
        example,
        None,
    )
}

fn leetcode(signature: &str, constraints: &str, example: &str) -> Content {
    content(
        format!("Solve it.\n\n**Constraints:**\n\n{constraints}"),
        example,
        Some(signature),
    )
}

fn numbers(text: &str) -> Vec<i64> {
    text.split(|c: char| !c.is_ascii_digit() && c != '-')
        .filter_map(|word| word.parse().ok())
        .collect()
}

/// The validator must refuse each invalid input, and `is_valid`, which knows nothing of it, must hold for all it generates.
#[track_caller]
fn check(content: &Content, invalid: &[&str], is_valid: impl Fn(&str) -> bool) -> Vec<String> {
    let spec = read(content).unwrap();
    assert_eq!(spec.unread, [""; 0]);
    invalid
        .iter()
        .for_each(|input| assert!(spec.check_text(input).is_err(), "{input}"));
    let inputs: Vec<_> = generate::small(&spec, 1)
        .unwrap()
        .into_iter()
        .chain(generate::large(&spec, 1))
        .map(|input| input.text)
        .collect();
    inputs
        .iter()
        .for_each(|input| assert!(is_valid(input), "{input}"));
    assert!(inputs.len() > 50, "{}", inputs.len());
    inputs
}

#[test]
fn a_bound_on_each_item_may_be_the_sum_of_a_long_list() {
    let cases = [
        ("A_1 + \\dots + A_N", 0, "2\n3 5\n9 1"),
        ("B_1 + \\dots + B_N", 1, "2\n3 5\n100 1"),
    ];
    for (bound, summed, invalid) in cases {
        let constraints = format!(
            "- $1 \\leq N \\leq 20000$\n- $1 \\leq A_i \\leq 9$\n- $1 \\leq B_j \\leq \\min(99, {bound})$\n- $1 \\leq B_j \\leq 99$"
        );
        let format = "N\nA_1 \\ldots A_N\nB_1 \\ldots B_N";
        let content = atcoder(format, &constraints, "2\n3 5\n8 1\n");
        let inputs = check(&content, &[invalid], |input| {
            let values = numbers(input);
            let lists: Vec<_> = values[1..].chunks(values[0] as usize).collect();
            let sum: i64 = lists[summed].iter().sum();
            lists[1].iter().all(|b| *b <= sum.min(99))
        });
        assert!(inputs.iter().any(|input| input.starts_with("20000\n")));
    }
}

#[test]
fn dependent_bounds_order_and_the_largest_size() {
    let constraints = r"- $1 \leq K \leq N \leq 2 \times 10^3$
- $0 \le A_1 < A_2 < \dots < A_N \le 10^9$
- $N$ is even.";
    let inputs = check(
        &atcoder("N K\nA_1 \\ldots A_N", constraints, "2 1\n3 5\n"),
        &["2 3\n3 5", "2 1\n5 5", "1 1\n3", "2 1\n3"],
        |input| {
            let all = numbers(input);
            all[0] % 2 == 0
                && (1..=all[0]).contains(&all[1])
                && all.len() as i64 == all[0] + 2
                && all[2..].is_sorted_by(|a, b| a < b)
                && all[2] >= 0
        },
    );
    assert!(inputs.iter().any(|input| input.starts_with("2000 ")));
}

#[test]
fn trees_include_paths_and_stars() {
    let constraints =
        "- 2 \\leq N \\leq 300\n- 1 \\leq u_i < v_i \\leq N\n- The given graph is a tree.";
    let inputs = check(
        &atcoder(
            "N\nu_1 v_1\n\\vdots\nu_{N-1} v_{N-1}",
            constraints,
            "2\n1 2\n",
        ),
        &["4\n1 2\n2 3\n1 3"],
        |input| {
            let all = numbers(input);
            let mut colour: Vec<_> = (0..=all[0]).collect();
            all[1..].chunks(2).all(|edge| {
                let [from, to] = [edge[0], edge[1]].map(|vertex| colour[vertex as usize]);
                colour
                    .iter_mut()
                    .filter(|own| **own == from)
                    .for_each(|own| *own = to);
                from != to && edge[0] < edge[1]
            })
        },
    );
    let degree = |input: &String| {
        (1..=300)
            .map(|vertex| {
                numbers(input)[1..]
                    .iter()
                    .filter(|end| **end == vertex)
                    .count()
            })
            .max()
            .unwrap()
    };
    let degrees: Vec<_> = inputs
        .iter()
        .filter(|input| input.starts_with("300\n"))
        .map(degree)
        .collect();
    assert!(
        degrees.contains(&2) && degrees.contains(&299),
        "{degrees:?}"
    );
}

#[test]
fn grids_and_queries() {
    let format = "H W Q\nS_1\n\\vdots\nS_H\n\\mathrm{query}_1\n\\vdots\n\\mathrm{query}_Q\n```\n\nEach query has one of these forms:\n\n```\n1 x\n2 l r";
    let constraints = "- 1 \\le H, W, Q \\le 30\n- S_i is a string of length W consisting of `.`, `#` and `G`.
- There is exactly one pair (i, j) such that S_{i,j} = `G`.
- For queries of the first type, 1 \\le x \\le H.\n- For queries of the second type, 1 \\le l \\le r \\le W.";
    let invalid = [
        "1 2 1\n.#\n1 1",
        "1 2 1\nGx\n1 1",
        "1 2 1\nG.\n1 2",
        "1 2 1\nG.\n2 2 1",
        "1 2 1\nG.\n3 1",
    ];
    check(
        &atcoder(format, constraints, "1 2 2\nG#\n1 1\n2 1 2\n"),
        &invalid,
        |input| {
            let (size, lines) = (numbers(input), input.lines().collect::<Vec<_>>());
            let (grid, queries) = lines[1..].split_at(size[0] as usize);
            let fits = |query: &&str| match numbers(query)[..] {
                [1, x] => (1..=size[0]).contains(&x),
                [2, l, r] => 1 <= l && l <= r && r <= size[1],
                _ => false,
            };
            input.matches('G').count() == 1
                && grid.iter().all(|row| row.len() as i64 == size[1])
                && queries.iter().all(fits)
        },
    );
}

#[test]
fn codeforces_prose_with_a_sum_over_the_cases() {
    let statement = r"### Input

The first line contains an integer $t$ ($1 \le t \le 100$) — the number of test cases.

The first line of each test case contains one integer $n$ ($1 \le n \le 500$).

The second line contains $n$ distinct integers $p_1, p_2, \ldots, p_n$ ($1 \le p_i \le n$).

It is guaranteed that the sum of $n$ over all test cases does not exceed $500$.

### Output";
    check(
        &content(statement.into(), "2\n1\n1\n2\n2 1\n", None),
        &["1\n2\n1 1", "2\n1\n1"],
        |input| {
            let mut lists: Vec<_> = input.lines().skip(2).step_by(2).map(numbers).collect();
            lists.iter_mut().for_each(|list| list.sort());
            lists.concat().len() <= 500
                && lists
                    .iter()
                    .all(|list| list.iter().copied().eq(1..=list.len() as i64))
        },
    );
}

#[test]
fn codeforces_lead_ins_are_no_constraints() {
    let statement = r"### Input

The first line contains $t$ ($1 \le t \le 9$) — the number of the test cases. This is followed by their description. Each test case is described as follows.

Each test case is given as a line of two integers $a$ and $b$ ($1 \le a < b \le 50$). The numbers are separated by a space.

### Output";
    check(
        &content(statement.into(), "2\n1 2\n3 9\n", None),
        &["1\n2 2", "2\n1 2"],
        |input| {
            input
                .lines()
                .skip(1)
                .map(numbers)
                .all(|pair| pair[0] < pair[1])
        },
    );
}

#[test]
fn leetcode_names_and_columns() {
    let constraints =
        "- `1 <= n == s.length <= 50`\n- `s` consists of lowercase English letters.\n- `1 <= queries.length <= 50`
- `queries[i] = [l_i, r_i]`\n- `0 <= l_i <= r_i < n`\n- All `queries[i]` are unique.";
    let invalid = [
        "\"ab\"\n[[0,2]]",
        "\"aB\"\n[[0,1]]",
        "\"ab\"\n[[0,1],[0,1]]",
        "\"ab\"\n[[0]]",
    ];
    check(
        &leetcode(
            "s: str, queries: List[List[int]]",
            constraints,
            "\"ab\"\n[[0,1]]",
        ),
        &invalid,
        |input| {
            let (text, queries) = input.split_once('\n').unwrap();
            let queries: Vec<[usize; 2]> = serde_json::from_str(queries).unwrap();
            queries.iter().all(|query| {
                query[0] <= query[1]
                    && query[1] < text.len() - 2
                    && queries.iter().filter(|other| *other == query).count() == 1
            })
        },
    );
}

#[test]
fn a_grid_is_rectangular_although_no_constraint_says_so() {
    let constraints =
        "- 1 <= grid.length <= 20\n- 1 <= grid[i].length <= 20\n- 0 <= grid[i][j] <= 1";
    check(
        &leetcode("grid: List[List[int]]", constraints, "[[0,1],[1,1]]"),
        &[],
        |input| {
            serde_json::from_str::<Vec<Vec<u8>>>(input)
                .unwrap()
                .windows(2)
                .all(|rows| rows[0].len() == rows[1].len())
        },
    );
}

#[test]
fn no_constraint_is_dropped_or_weakened_in_silence() {
    for sentence in [
        "nums has exactly one dominant element",
        "1 <= m <= 10",
        "For every j, there is at least one i such that nums[i] = j",
        "nums.length is a multiple of 2, and each item is used once",
        "nums contains only good numbers",
    ] {
        let spec = read(&leetcode(
            "nums: List[int]",
            &format!("- 1 <= nums.length, nums[i] <= 9\n- {sentence}."),
            "[1,2]",
        ))
        .unwrap();
        assert_eq!(spec.unread, [sentence]);
    }
    let story = atcoder("N", "- 1 \\le N \\le 9", "3\n");
    let story = Content {
        statement: format!(
            "Originally there was exactly one rectangle of cookies.\n\n{}",
            story.statement
        ),
        ..story
    };
    assert_eq!(read(&story).unwrap().unread.len(), 1);
}

#[test]
fn a_specification_that_refuses_an_example_or_lacks_a_bound_is_not_used() {
    assert!(
        format!(
            "{:#}",
            read(&leetcode("n: int", "- 5 <= n <= 9", "3")).unwrap_err()
        )
        .contains("does not accept example 1")
    );
    assert!(
        generate::small(&read(&leetcode("n: int", "- 1 <= n", "3")).unwrap(), 1)
            .err()
            .unwrap()
            .to_string()
            .contains("bounds n")
    );
}

proptest! {
    #![proptest_config(crate::util::seeded(48))]

    #[test]
    fn any_spelling_of_a_bound_is_read_exactly(low in -1000i64..1000, width in 0i64..1000, sign in prop::sample::select(&["\\le", "\\leq", "≤", "<="][..])) {
        let high = low + width;
        let spec = read(&atcoder("X", &format!("- ${low} {sign} X {sign} {high}$"), &format!("{low}\n"))).unwrap();
        for value in [low - 1, low, high, high + 1] {
            prop_assert_eq!(spec.check_text(&value.to_string()).is_ok(), (low..=high).contains(&value));
        }
    }

    #[test]
    fn a_jumble_of_constraint_words_never_crashes_the_reader(words in prop::collection::vec(prop::sample::select(&[
        "N", "A_i", "A_{i+1}", "S", "S_{i}", "|S|", "A_1", "A_N", "1", "0", "10^{99}", "<=", "<", "!=", "=", ",", "...", "(", ")", "+", "/", "é",
        "is", "are", "distinct", "a permutation", "or", "and", "sum", "of length", "contains exactly one", "starts with",
    ][..]), 1..9)) {
        let constraints = format!("- 1 <= N, A_i, |S| <= 5\n- S is a string of digits.\n- {}", words.join(" "));
        if let Ok(spec) = read(&atcoder("N S\nA_1 ... A_N", &constraints, "2 11\n1 2\n")) {
            for input in generate::small(&spec, 1).unwrap_or_default() {
                prop_assert!(spec.check_text(&input.text).is_ok());
            }
        }
    }
}
