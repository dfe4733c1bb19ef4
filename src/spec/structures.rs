//! Tests whether lists have a structure, such as being sorted, a permutation or a tree.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. A *structure* is a rule about whole lists, as in `tree(1..n; (u[i], v[i]) for i in 1..n -
//! 1)`. The `1..n` is its *span*, which gives the allowed values or vertices.
//!
//! The caller evaluates the lists to [`Tuples`] and calls [`holds`]. The edges `(1, 2)` and `(2, 3)` arrive as the
//! values `[1, 2, 2, 3]` with the width 2. Costly tests spend steps of an [`Effort`], and fail when its limit on work
//! is reached.

use std::collections::{HashMap, HashSet};

use super::evaluate::{Effort, Evaluated};
use super::number::gcd;
use super::syntax::Structure;
use super::value::code_of;

/// The items of one list, with the parts of each tuple side by side.
pub struct Tuples {
    pub width: usize,
    pub values: Vec<i128>,
}

/// `span` is the first and last value or vertex, for a structure that takes them.
pub fn holds(
    structure: Structure,
    span: (i128, i128),
    lists: &[Tuples],
    effort: &Effort,
) -> Evaluated<bool> {
    let values: Vec<i128> = lists
        .iter()
        .flat_map(|list| list.values.iter().copied())
        .collect();
    let (first, last) = span;
    let span_size = last.saturating_sub(first).saturating_add(1).max(0);
    if structure.takes_span() && values.iter().any(|value| !(first..=last).contains(value)) {
        return Ok(false);
    }
    if structure.is_graph() {
        effort.spend(u64::try_from(span_size).unwrap_or(u64::MAX))?;
        let edges: Vec<_> = values
            .chunks(2)
            .map(|ends| ((ends[0] - first) as usize, (ends[1] - first) as usize))
            .collect();
        return Ok(is_graph(structure, span_size as usize, &edges));
    }
    if let Some(order) = structure.order() {
        return Ok(values
            .windows(2)
            .all(|pair| order.holds(pair[0].cmp(&pair[1]))));
    }
    Ok(match structure {
        Structure::Distinct => {
            let tuples = Vec::from_iter(values.chunks(lists[0].width));
            tuples.len() as i128 == count_different(tuples)
        }
        Structure::Permutation => {
            values.len() as i128 == span_size && count_different(values) == span_size
        }
        Structure::Covers => count_different(values) == span_size,
        Structure::Evenly => {
            let counts = counts(&values);
            counts.len() as i128 == span_size
                && counts
                    .values()
                    .all(|count| count * counts.len() == values.len())
        }
        Structure::Rearrangement => counts(&lists[0].values) == counts(&lists[1].values),
        Structure::Subsequence => {
            let mut whole = lists[0].values.iter();
            lists[1]
                .values
                .iter()
                .all(|wanted| whole.any(|value| value == wanted))
        }
        Structure::Brackets => is_balanced(&values),
        Structure::NoThreeCollinear => has_no_three_collinear(&values, effort)?,
        // The remaining structure is `Grid`, whose items are the lengths of its rows. They must all be equal.
        _ => values.windows(2).all(|pair| pair[0] == pair[1]),
    })
}

fn count_different<T: Ord>(mut items: Vec<T>) -> i128 {
    items.sort_unstable();
    items.dedup();
    items.len() as i128
}

fn counts(values: &[i128]) -> HashMap<i128, usize> {
    let mut counts = HashMap::new();
    for value in values {
        *counts.entry(*value).or_default() += 1;
    }
    counts
}

fn is_balanced(characters: &[i128]) -> bool {
    let mut open = 0;
    for character in characters {
        if *character == code_of('(') {
            open += 1;
        } else if *character == code_of(')') && open > 0 {
            open -= 1;
        } else {
            return false;
        }
    }
    open == 0
}

/// Three points lie on one line exactly when two of them are in the same or opposite direction from the third. So each
/// point's directions to the earlier points are reduced to lowest terms, and must all differ.
fn has_no_three_collinear(coordinates: &[i128], effort: &Effort) -> Evaluated<bool> {
    let points: Vec<&[i128]> = coordinates.chunks(2).collect();
    for (position, point) in points.iter().enumerate() {
        effort.spend(position as u64)?;
        let mut directions = HashSet::new();
        for other in &points[..position] {
            let across = other[0].saturating_sub(point[0]);
            let up = other[1].saturating_sub(point[1]);
            // Opposite directions lie on one line, so each is turned to point right, or else up.
            let sign = if (across, up) < (0, 0) { -1 } else { 1 };
            let divisor = sign * gcd(across, up);
            if divisor == 0 || !directions.insert((across / divisor, up / divisor)) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Whether the edges form the given kind of graph. Vertices are numbered from 0.
fn is_graph(structure: Structure, vertices: usize, edges: &[(usize, usize)]) -> bool {
    let is_connected = || {
        let both_ways: Vec<_> = edges
            .iter()
            .flat_map(|&(from, to)| [(from, to), (to, from)])
            .collect();
        reached_from_first(vertices, &both_ways)
            .iter()
            .all(|is_reached| *is_reached)
    };
    let is_tree = || edges.len() + 1 == vertices && is_connected();
    match structure {
        Structure::Connected => is_connected(),
        Structure::Tree => is_tree(),
        Structure::RootedTree => {
            let mut children = HashSet::new();
            is_tree() && edges.iter().all(|(_, child)| children.insert(*child))
        }
        Structure::Simple => {
            let mut seen = HashSet::new();
            edges
                .iter()
                .all(|&(from, to)| from != to && seen.insert((from.min(to), from.max(to))))
        }
        Structure::Forest => is_forest(vertices, edges),
        Structure::Dag => is_acyclic(vertices, edges),
        // The remaining structure is `Path`, in which the last vertex must be reachable from the first.
        _ => reached_from_first(vertices, edges).last() == Some(&true),
    }
}

fn successors(vertices: usize, edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut successors = vec![Vec::new(); vertices];
    for &(from, to) in edges {
        successors[from].push(to);
    }
    successors
}

fn reached_from_first(vertices: usize, edges: &[(usize, usize)]) -> Vec<bool> {
    let successors = successors(vertices, edges);
    let mut is_reached = vec![false; vertices];
    let mut waiting = if vertices == 0 { Vec::new() } else { vec![0] };
    while let Some(vertex) = waiting.pop() {
        if !is_reached[vertex] {
            is_reached[vertex] = true;
            waiting.extend(&successors[vertex]);
        }
    }
    is_reached
}

/// Joins the ends of each edge into one group, which is known by its leader. An edge within a group closes a cycle.
fn is_forest(vertices: usize, edges: &[(usize, usize)]) -> bool {
    let mut leaders: Vec<usize> = (0..vertices).collect();
    for &(from, to) in edges {
        let [one, other] = [from, to].map(|mut vertex| {
            while leaders[vertex] != vertex {
                leaders[vertex] = leaders[leaders[vertex]];
                vertex = leaders[vertex];
            }
            vertex
        });
        if one == other {
            return false;
        }
        leaders[one] = other;
    }
    true
}

/// Takes away the vertices that no edge enters, for as long as there are any. A cycle is what would remain.
fn is_acyclic(vertices: usize, edges: &[(usize, usize)]) -> bool {
    let successors = successors(vertices, edges);
    let mut entering = vec![0; vertices];
    for &(_, to) in edges {
        entering[to] += 1;
    }
    let mut free: Vec<usize> = (0..vertices)
        .filter(|vertex| entering[*vertex] == 0)
        .collect();
    let mut removed = 0;
    while let Some(vertex) = free.pop() {
        removed += 1;
        for &next in &successors[vertex] {
            entering[next] -= 1;
            if entering[next] == 0 {
                free.push(next);
            }
        }
    }
    removed == vertices
}
