//! Constraints that are easily read as stronger or weaker than they are.

use super::{all_inputs, atcoder, atcoder_with_story, numbers};
use crate::spec::Spec;

fn of_lists(constraint: &str) -> Spec {
    let bounds = "- $2 \\le K \\le N \\le 9$\n- $0 \\le A_i \\le 9$\n- $0 \\le T_i \\le 1$";
    let format = "N K\nA_1 \\ldots A_N\nT_1 \\ldots T_N";
    atcoder(
        format,
        &format!("{bounds}\n- {constraint}"),
        "3 2\n1 2 3\n0 1 1\n",
    )
}

fn of_graph(story: &str, constraint: &str) -> Spec {
    let bounds = "- $2 \\le N \\le 9$\n- $0 \\le M \\le 9$\n- $1 \\le u_i, v_i \\le N$";
    let format = "N M\nu_1 v_1\n\\vdots\nu_M v_M";
    atcoder_with_story(
        story,
        format,
        &format!("{bounds}\n- {constraint}"),
        "3 2\n1 2\n2 3\n",
    )
}

const UNDIRECTED: &str = "You are given an undirected graph.";
const DIRECTED: &str = "You are given a directed graph.";

#[track_caller]
fn assert_tells_apart(spec: &Spec, valid: &str, invalid: &str) {
    assert!(spec.unread.is_empty(), "{spec}");
    assert!(spec.check_text(valid).is_ok(), "{valid}\n{spec}");
    assert!(spec.check_text(invalid).is_err(), "{invalid}\n{spec}");
}

#[test]
fn a_condition_on_two_positions_holds_only_where_it_is_said_to() {
    for (constraint, valid, invalid) in [
        (r"$A_i \ne A_j$ for $j = i+1$", "1 2 1", "2 1 1"),
        (r"If $i + 2 = j$, then $A_i \ne A_j$.", "1 1 2", "1 2 1"),
        (r"$A_i \ne A_j$ if $|i - j| = 1$", "1 2 1", "1 1 2"),
        (r"$A_i \ne A_j$ ($1 \le i < j \le K$)", "1 2 2", "1 1 2"),
        (r"$A_i \ne A_j$ ($2 \le i < j \le N$)", "1 1 2", "1 2 2"),
        (
            r"$A_i \ne A_j$ ($1 \le i \le K < j \le N$)",
            "1 1 2",
            "1 2 1",
        ),
        (r"$A_i$ are distinct ($1 \le i \le K$)", "1 2 2", "1 1 2"),
        // The last list is 0 0 1 here.
        (
            r"If $T_i = 1$, then $A_i \ne A_j$ ($i \ne j$)",
            "1 1 2",
            "1 2 1",
        ),
        (
            r"If $T_i = 0$ and $T_j = 1$, then $A_i \ne A_j$",
            "1 1 2",
            "1 2 2",
        ),
        (
            r"If $T_i = 0$ and $T_j = 0$, then $A_i \ne A_j$ ($i \ne j$)",
            "1 2 2",
            "1 1 2",
        ),
        (
            r"If $A_i > 0$, then $A_i \ne A_j$ ($i \ne j$)",
            "0 0 1",
            "0 1 1",
        ),
    ] {
        let [valid, invalid] = [valid, invalid].map(|list| format!("3 2\n{list}\n0 0 1\n"));
        assert_tells_apart(&of_lists(constraint), &valid, &invalid);
    }
}

#[test]
fn every_two_positions_still_make_a_distinct_list() {
    for scope in [
        r"$i \ne j$",
        r"$1 \le i < j \le N$",
        r"$i > j$",
        r"$1 \le i, j \le N$, $i \ne j$",
    ] {
        let spec = of_lists(&format!(r"$A_i \ne A_j$ ({scope})"));
        assert!(
            spec.to_string().contains("\ndistinct(A[i] for i in 1..N)"),
            "{spec}"
        );
    }
}

#[test]
fn each_property_of_a_graph_bans_only_what_it_names() {
    let a_loop = "2 1\n1 1\n";
    let repeated = "2 2\n1 2\n1 2\n";
    let reversed = "2 2\n1 2\n2 1\n";
    let triangle = "3 3\n1 2\n2 3\n1 3\n";
    let no_reversals = r"$(u_i, v_i) \ne (u_j, v_j)$ and $(u_i, v_i) \ne (v_j, u_j)$ for $i \ne j$";
    for (story, constraint, valid, invalid) in [
        (
            UNDIRECTED,
            "The graph has no multiple edges.",
            a_loop,
            reversed,
        ),
        (
            UNDIRECTED,
            "There may be self-loops, but there are no multiple edges.",
            a_loop,
            repeated,
        ),
        (
            UNDIRECTED,
            "There may be multiple edges, and there are no self-loops.",
            repeated,
            a_loop,
        ),
        (
            UNDIRECTED,
            "The graph has no cycles.",
            "3 1\n3 1\n",
            triangle,
        ),
        (DIRECTED, "The graph has no cycles.", triangle, reversed),
        (
            DIRECTED,
            "The graph has no multiple edges.",
            reversed,
            repeated,
        ),
        (
            DIRECTED,
            "Any two vertices are connected by at most one edge.",
            "3 0\n",
            reversed,
        ),
        (DIRECTED, no_reversals, triangle, reversed),
        (
            "You are given an undirected graph. Make it a directed one.",
            "The graph is simple.",
            triangle,
            reversed,
        ),
        (
            "The $i$-th road leads from town $u_i$ to town $v_i$.",
            "The graph is simple.",
            reversed,
            repeated,
        ),
    ] {
        assert_tells_apart(&of_graph(story, constraint), valid, invalid);
    }
}

#[test]
fn what_the_language_cannot_say_of_a_graph_is_unread() {
    for (story, constraint) in [
        (
            DIRECTED,
            "It is possible to travel between any two vertices.",
        ),
        (DIRECTED, "Vertex $M$ is reachable from vertex $1$."),
        (UNDIRECTED, "Vertex $N$ is reachable from vertex $1$."),
        (
            UNDIRECTED,
            "Any two vertices are connected by exactly one path.",
        ),
        (UNDIRECTED, "The graph may not contain self-loops."),
        (DIRECTED, r"$(u_i, v_i) \ne (v_j, u_j)$ for $i \ne j$"),
    ] {
        assert_eq!(of_graph(story, constraint).unread.len(), 1, "{constraint}");
    }
}

#[test]
fn generated_graphs_have_the_loops_that_are_allowed_and_forests_are_not_all_trees() {
    let inputs = |constraint| -> Vec<Vec<i64>> {
        let spec = of_graph(UNDIRECTED, constraint);
        all_inputs(&spec)
            .iter()
            .map(|input| numbers(input))
            .collect()
    };
    let has_loop = |all: &Vec<i64>| all[2..].chunks(2).any(|ends| ends[0] == ends[1]);
    assert!(
        inputs("The graph has no multiple edges.")
            .iter()
            .any(has_loop)
    );
    let forests = inputs("The graph has no cycles.");
    assert!(forests.iter().any(|all| all[0] == 9 && all[1] == 8));
    assert!(forests.iter().any(|all| (2..all[0] - 1).contains(&all[1])));
}

#[test]
fn a_bound_covers_every_item_although_the_queries_have_an_i() {
    let format = "N Q\nA_1 \\ldots A_N\n\\mathrm{query}_1\n\\vdots\n\\mathrm{query}_Q\n```\n\n\
        Each query has this form:\n\n```\ni x";
    let constraints =
        "- $1 \\le N, Q \\le 9$\n- $3 \\le A_i \\le 5$\n- $1 \\le i \\le N$\n- $1 \\le x \\le 9$";
    let spec = atcoder(format, constraints, "2 1\n3 4\n2 7\n");
    assert_tells_apart(&spec, "2 1\n3 4\n1 7\n", "2 1\n3 6\n1 7\n");
    assert_tells_apart(&spec, "2 1\n3 4\n1 7\n", "2 1\n3 4\n3 7\n");
}
