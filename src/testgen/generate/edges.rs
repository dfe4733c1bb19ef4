//! Proposes a graph's edges: a path, a star, a binary tree or a random tree, and then further edges.

use std::collections::HashSet;

use fastrand::Rng;

use super::style::Pattern;
use crate::testgen::spec::{Graph, Reach};

/// Vertices are numbered from 0. `None` if there is no such graph.
pub fn propose(
    graph: &Graph,
    vertices: usize,
    count: usize,
    pattern: Pattern,
    rng: &mut Rng,
) -> Option<Vec<[usize; 2]>> {
    let mut names: Vec<_> = (0..vertices).collect();
    if rng.bool() {
        // In a directed graph everything is reached from the first vertex, so that one stays.
        rng.shuffle(names.get_mut(usize::from(graph.directed)..)?);
    }
    let spanned = match graph.reach {
        Reach::Anything => rng.usize(..=vertices.min(count + 1)),
        Reach::Last => vertices.min(count + 1),
        Reach::All => vertices,
    };
    let parent = |child: usize, rng: &mut Rng| match pattern {
        Pattern::Ascending | Pattern::Descending => child - 1,
        Pattern::Equal | Pattern::Mirror => 0,
        Pattern::Alternating => (child - 1) / 2,
        Pattern::Runs => rng.usize(child.saturating_sub(3)..child),
        Pattern::Random | Pattern::Echo => rng.usize(..child),
    };
    let mut edges: Vec<_> = (1..spanned)
        .map(|child| [names[parent(child, rng)], names[child]])
        .collect();
    let key = |[from, to]: [usize; 2]| {
        if graph.directed {
            [from, to]
        } else {
            [from.min(to), from.max(to)]
        }
    };
    let mut taken: HashSet<_> = edges.iter().copied().map(key).collect();
    let possible = vertices * vertices.checked_sub(1)? / if graph.directed { 1 } else { 2 };
    if edges.len() > count
        || edges.len() < count && (possible == 0 || graph.simple && count > possible)
    {
        return None;
    }
    while edges.len() < count {
        let edge = [rng.usize(..vertices), rng.usize(..vertices)];
        if edge[0] != edge[1] && (taken.insert(key(edge)) || !graph.simple) {
            edges.push(edge);
        }
    }
    if rng.bool() {
        rng.shuffle(&mut edges);
        edges
            .iter_mut()
            .filter(|_| !graph.directed && rng.bool())
            .for_each(|edge| edge.reverse());
    }
    Some(edges)
}
