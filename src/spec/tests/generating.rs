//! Generated inputs, judged by code that knows nothing of the checker.

use std::collections::HashSet;

use super::{all_inputs, is_tree, numbers};
use crate::spec::{Generator, Input, parse};

fn inputs_of(text: &str) -> Vec<String> {
    all_inputs(&parse(text).unwrap())
}

#[test]
fn dependent_bounds_and_order_hold_up_to_the_largest_size() {
    let inputs = inputs_of(
        "line n, k\nline a[1..n]\n1 <= k <= n <= 2000\nn % 2 == 0
         for i in 1..n: 0 <= a[i] <= 10^9\nincreasing(a[i] for i in 1..n)",
    );
    for input in &inputs {
        let all = numbers(input);
        assert!(all[0] % 2 == 0 && (1..=all[0]).contains(&all[1]), "{input}");
        assert_eq!(all.len() as i64, all[0] + 2);
        assert!(all[2] >= 0 && all[2..].is_sorted_by(|one, next| one < next));
    }
    assert!(inputs.iter().any(|input| input.starts_with("2000 ")));
}

#[test]
fn a_bound_on_each_item_may_be_the_sum_of_a_long_list() {
    let inputs = inputs_of(
        "line n\nline a[1..n]\nline b[1..n]\n1 <= n <= 5000\nfor i in 1..n: 1 <= a[i] <= 9
         for i in 1..n: 1 <= b[i] <= min(99, sum(a[j] for j in 1..n))",
    );
    for input in &inputs {
        let all = numbers(input);
        let (a, b) = all[1..].split_at(all[0] as usize);
        let most = a.iter().sum::<i64>().min(99);
        assert!(b.iter().all(|item| (1..=most).contains(item)), "{input}");
    }
    assert!(inputs.iter().any(|input| input.starts_with("5000\n")));
}

#[test]
fn the_largest_inputs_include_a_sorted_one_where_distinct_values_have_no_room() {
    let inputs = inputs_of(
        "line n\nrepeat i in 1..n\nline a[i], b[i]\nend\n1 <= n <= 500
         for i in 1..n: 1 <= a[i] <= 2 * n\nfor i in 1..n: 1 <= b[i] <= 2 * n
         distinct(a[i] for i in 1..n; b[j] for j in 1..n)",
    );
    let in_order = Vec::from_iter(1..=1000);
    assert!(inputs.iter().any(|input| numbers(input)[1..] == in_order));
}

#[test]
fn the_largest_trees_include_a_path_and_a_star() {
    let inputs = inputs_of(
        "line n\nrepeat i in 1..n - 1\nline u[i], v[i]\nend\n2 <= n <= 300
         for i in 1..n - 1: 1 <= u[i] < v[i] <= n\ntree(1..n; (u[i], v[i]) for i in 1..n - 1)",
    );
    let mut greatest_degrees = Vec::new();
    for input in &inputs {
        let all = numbers(input);
        assert!(is_tree(1, &all[1..]), "{input}");
        assert!(all[1..].chunks(2).all(|edge| edge[0] < edge[1]));
        if all[0] == 300 {
            let degree = |vertex| all[1..].iter().filter(|end| **end == vertex).count();
            greatest_degrees.extend((1..=300).map(degree).max());
        }
    }
    assert!(greatest_degrees.contains(&2) && greatest_degrees.contains(&299));
}

#[test]
fn a_large_tree_whose_sum_is_divisible_is_built_and_not_waited_for() {
    let inputs = inputs_of(
        "argument int n\nargument int[][] edges\nargument int[] values\nargument int k
         1 <= n <= 3000\nlen(edges) == n - 1\nlen(values) == n\n1 <= k <= 10^9
         for i in 0..len(edges) - 1: len(edges[i]) == 2
         tree(0..n - 1; (edges[i][0], edges[i][1]) for i in 0..len(edges) - 1)
         for i in 0..n - 1: 0 <= values[i] <= 10^9\nsum(values[i] for i in 0..n - 1) % k == 0",
    );
    let mut large_and_varied = 0;
    for input in &inputs {
        let lines: Vec<_> = input.lines().map(numbers).collect();
        let (values, k) = (&lines[2], lines[3][0]);
        assert!(is_tree(0, &lines[1]));
        assert_eq!(values.iter().sum::<i64>() % k, 0);
        if lines[0] == [3000] && k > 1 && values.iter().any(|value| value % k != 0) {
            large_and_varied += 1;
        }
    }
    assert!(large_and_varied >= 2, "{large_and_varied}");
}

#[test]
fn a_total_is_spent_on_one_large_case_and_on_many_small_ones() {
    let inputs = inputs_of(
        "cases t\nline n\nline p[1..n]\n1 <= t <= 100\n1 <= n <= 5000
         permutation(1..n; p[i] for i in 1..n)\ntotal(n) <= 5000",
    );
    for input in &inputs {
        let mut lists: Vec<_> = input.lines().skip(2).step_by(2).map(numbers).collect();
        assert!(lists.concat().len() <= 5000);
        for list in &mut lists {
            list.sort();
            assert!(list.iter().copied().eq(1..=list.len() as i64));
        }
    }
    assert!(inputs.iter().any(|input| input.starts_with("1\n5000\n")));
    assert!(inputs.iter().any(|input| input.starts_with("100\n")));
}

#[test]
fn the_seed_alone_decides_the_inputs() {
    let spec = parse("line n\nline a[1..n]\n1 <= n <= 99\nfor i in 1..n: 1 <= a[i] <= 99").unwrap();
    let texts = |seed| {
        let inputs = Generator::new(&spec, &[], seed).sample(30).unwrap();
        inputs
            .into_iter()
            .map(|input| input.text)
            .collect::<Vec<_>>()
    };
    assert_eq!(texts(1), texts(1));
    assert_ne!(texts(1), texts(2));
}

#[test]
fn rules_that_give_no_input_say_why() {
    for (text, cause) in [
        ("line n\n1 <= n", "no rule bounds n"),
        ("line n\n1 <= n <= 9\nn > 9", "no new input"),
    ] {
        let spec = parse(text).unwrap();
        let error = Generator::new(&spec, &[], 1).small().err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_largest_grids_include_one_of_a_single_character_and_one_of_nearly_that() {
    let inputs = inputs_of(
        "line h\nrepeat i in 1..h\nline string c[i]\nend\n1 <= h <= 60\nfor i in 1..h: len(c[i]) == 60
         for i in 1..h, j in 1..60: c[i][j] in {'.'} or c[i][j] in {'#'}",
    );
    let largest = inputs.iter().filter(|input| input.starts_with("60\n"));
    let rarer = |input: &String| input.matches('.').count().min(input.matches('#').count());
    let counts = Vec::from_iter(largest.map(rarer));
    assert!(counts.contains(&0), "{counts:?}");
    assert!(
        counts.iter().any(|count| (90..360).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn the_largest_inputs_include_a_budget_that_lasts_far_into_the_list() {
    let inputs = inputs_of(
        "line n, k\nline a[1..n]\n1 <= n <= 20000\n1 <= k <= 5 * 10^7\nfor i in 1..n: 1 <= a[i] <= 10^9",
    );
    let runs_out_midway = |input: &String| {
        let all = numbers(input);
        let total: i64 = all[2..].iter().sum();
        all[0] == 20_000 && (total / 4..total * 3 / 4).contains(&all[1])
    };
    assert!(inputs.iter().any(runs_out_midway));
}

#[test]
fn a_number_that_makes_room_for_a_list_is_large_in_the_largest_inputs() {
    let spec = parse(
        "line n, m\nrepeat i in 1..m\nline s[i], t[i]\nend\n2 <= n <= 70\n1 <= m <= n * (n - 1)
         for i in 1..m: 1 <= s[i] <= n\nfor i in 1..m: 1 <= t[i] <= n\nfor i in 1..m: s[i] != t[i]
         distinct((s[i], t[i]) for i in 1..m)",
    )
    .unwrap();
    for input in Generator::new(&spec, &[], 0).largest(8).unwrap() {
        let all = numbers(&input.text);
        assert!(all[0] == 70 && all[1] > 1000, "{:?}", &all[..2]);
    }
}

#[test]
fn rows_that_look_like_edges_form_a_path_in_one_of_the_largest_inputs() {
    let inputs = inputs_of(
        "line n, m\nrepeat i in 1..m\nline u[i], v[i], w[i]\nend\n2 <= n <= 500\n1 <= m <= 500
         for i in 1..m: 1 <= u[i] <= n\nfor i in 1..m: 1 <= v[i] <= n\nfor i in 1..m: 1 <= w[i] <= 10^9",
    );
    let is_long_path = |input: &String| {
        let all = numbers(input);
        let mut rows = all[2..].chunks(3).zip(1..);
        all[1] == 499 && rows.all(|(row, vertex)| row[..2] == [vertex, vertex + 1])
    };
    assert!(inputs.iter().any(is_long_path));
}

#[test]
fn the_largest_graphs_include_a_deep_one_with_twice_as_many_edges_as_vertices() {
    let inputs = inputs_of(
        "line n, m\nrepeat i in 1..m\nline u[i], v[i]\nend\n1 <= n <= 900\n1 <= m <= 900
         connected(1..n; (u[i], v[i]) for i in 1..m)",
    );
    assert!(inputs.iter().any(|input| input.starts_with("450 900\n")));
}

#[test]
fn long_queries_cover_the_greatest_range_although_no_list_has_that_length() {
    for most in [5000, 1_000_000_000] {
        let inputs = inputs_of(&format!(
            "line n, q\nrepeat i in 1..q\nline l[i], r[i]\nend\n1 <= n <= {most}\n1 <= q <= 400
             for i in 1..q: 1 <= l[i] <= r[i] <= n"
        ));
        let has_long_queries = |input: &String| {
            let all = numbers(input);
            let mut queries = all[2..].chunks(2);
            all[..2] == [most, 400] && queries.all(|ends| ends[1] - ends[0] > most * 3 / 4)
        };
        assert!(inputs.iter().any(has_long_queries), "{most}");
    }
}

#[test]
fn strings_whose_lengths_have_a_bounded_sum_come_in_many_lengths() {
    let inputs = inputs_of(
        "line q\nrepeat i in 1..q\nline string t[i]\nend\n1 <= q <= 10000
         for i in 1..q: 1 <= len(t[i]) <= 10000\nsum(len(t[i]) for i in 1..q) <= 10000
         for i in 1..q, j in 1..len(t[i]): t[i][j] in {'a'..'z'}",
    );
    let lengths = |input: &String| HashSet::<_>::from_iter(input.lines().map(str::len)).len();
    assert!(inputs.iter().map(lengths).max() > Some(70));
}

#[test]
fn the_largest_inputs_include_permutations_where_no_rule_asks_for_them() {
    let inputs = inputs_of("line n\nline a[1..n]\n1 <= n <= 3000\nfor i in 1..n: 1 <= a[i] <= n");
    let is_shuffled = |input: &String| {
        let items = &numbers(input)[1..];
        let falls = items.windows(2).filter(|pair| pair[0] > pair[1]).count();
        HashSet::<_>::from_iter(items).len() == 3000 && (1000..2000).contains(&falls)
    };
    assert!(inputs.iter().any(is_shuffled));
}

#[test]
fn a_rule_on_the_pairs_of_two_lists_still_lets_one_of_them_be_long() {
    let inputs = inputs_of(
        "line n, m\nline a[1..n]\nline b[1..m]\n1 <= n <= 30000\n1 <= m <= 30000
         for i in 1..n: 1 <= a[i] <= 10^9\nfor i in 1..m: 1 <= b[i] <= 10^9
         for i in 1..n, j in 1..m: a[i] != b[j]",
    );
    assert!(inputs.iter().any(|input| input.starts_with("30000 1\n")));
}

#[test]
fn one_of_the_largest_inputs_has_every_value_at_its_bound() {
    let spec = parse(
        "line n, q\nline a[1..n]\nline x[1..q]\n1 <= n <= 300\n1 <= q <= 300
         for i in 1..n: 1 <= a[i] <= n\nfor i in 1..q: 1 <= x[i] <= n",
    )
    .unwrap();
    for seed in 0..10 {
        let inputs = Generator::new(&spec, &[], seed).largest(3).unwrap();
        assert!(
            inputs
                .iter()
                .any(|input| numbers(&input.text) == [300; 602])
        );
    }
}

#[test]
fn an_input_whose_text_would_be_too_long_is_shortened_no_more_than_it_must_be() {
    let lists = "line n\nline a[1..n]\n1 <= n <= 400000\nfor i in 1..n: 10^17 <= a[i] < 10^18";
    let rows = "line n\nrepeat i in 1..2\nline a[i][1..n]\nend\n1 <= n <= 200000
        for i in 1..2, j in 1..n: 10^17 <= a[i][j] < 10^18";
    for text in [lists, rows] {
        let spec = parse(text).unwrap();
        let largest = Generator::new(&spec, &[], 1).largest(1).unwrap();
        let share = largest[0].text.len() as f64 / Input::MOST_BYTES as f64;
        assert!((0.9..=1.0).contains(&share), "{share}");
    }
}
