//! Proposes the shapes of graphs and binary trees for generated test inputs.
//!
//! When a problem's input must be a graph, [`propose`] builds a tree and then adds random edges until there are enough.
//! The [`Pattern`], which for a list would be the order of its values, selects the tree's shape. On four vertices,
//! `Ascending` gives the path `0-1, 1-2, 2-3`, and `Equal` gives the star `0-1, 0-2, 0-3`.
//!
//! Vertices are numbered from 0. The caller renumbers them and checks the edges against the problem's other rules.

use std::collections::HashSet;

use fastrand::Rng;

use super::plan::Pattern;

/// An edge between near vertices may skip this many, and more in a dense graph.
const LEAST_REACH: usize = 4;

pub type Edge = [usize; 2];

/// What the rules on one list of edges ask for together.
#[derive(Default)]
pub struct Wanted {
    pub is_connected: bool,
    /// Edges lead from the first vertex to the last.
    pub has_path: bool,
    pub is_acyclic: bool,
    /// There is no cycle even if directions are ignored.
    pub is_forest: bool,
    /// The order of an edge's ends matters.
    pub is_directed: bool,
    pub has_no_repeats: bool,
}

/// The parent of a vertex in a tree whose root is 0. Every parent comes before its children.
fn parent_of(child: usize, vertices: usize, pattern: Pattern, rng: &mut Rng) -> usize {
    match pattern {
        // A path.
        Pattern::Ascending | Pattern::CountingUp | Pattern::CountingDown | Pattern::Chained => {
            child - 1
        }
        // A caterpillar: a path with a leaf on each vertex.
        Pattern::Descending => (child - 1) / 2 * 2,
        // A star.
        Pattern::Equal | Pattern::Periodic => 0,
        // A few stars in a row.
        Pattern::Pooled => rng.usize(..child.min(4)),
        // A broom: a path that ends in a star.
        Pattern::Blocks => (child - 1).min(vertices / 2),
        // Three long legs.
        Pattern::Mirror => child.saturating_sub(3),
        // A complete binary tree.
        Pattern::Alternating | Pattern::Parallel => (child - 1) / 2,
        // Deep, with short branches.
        Pattern::Runs | Pattern::Beside => rng.usize(child.saturating_sub(3)..child),
        Pattern::Random | Pattern::Echo | Pattern::Rearranged | Pattern::Shuffled => {
            rng.usize(..child)
        }
    }
}

/// A tree on some or all of the vertices, and then further edges. `None` if there is no such graph.
pub fn propose(
    wanted: &Wanted,
    vertices: usize,
    count: usize,
    pattern: Pattern,
    rng: &mut Rng,
) -> Option<Vec<Edge>> {
    if wanted.is_forest && !wanted.has_path {
        return forest(vertices, count, pattern, rng);
    }
    let mut spanned = vertices.min(count + 1);
    if wanted.is_connected && spanned < vertices {
        return None;
    }
    if !wanted.is_connected && !wanted.has_path && rng.bool() {
        spanned = rng.usize(..=spanned);
    }
    let mut edges: Vec<Edge> = (1..spanned)
        .map(|child| [parent_of(child, vertices, pattern, rng), child])
        .collect();
    if wanted.has_path
        && let Some(last) = edges.last_mut()
    {
        last[1] = vertices - 1;
    }

    let pairs = vertices.checked_sub(1)? * vertices / 2;
    if edges.len() < count && (pairs == 0 || wanted.has_no_repeats && count > pairs) {
        return None;
    }
    let mut taken: HashSet<Edge> = edges.iter().copied().collect();
    // Edges between near vertices keep the graph deep, and give many ways from one end to the other.
    let is_local = matches!(
        pattern,
        Pattern::Beside | Pattern::Runs | Pattern::CountingUp
    );
    let reach = if is_local {
        vertices.min(LEAST_REACH + 4 * count / vertices)
    } else {
        vertices
    };
    while edges.len() < count {
        let from = rng.usize(..vertices);
        let edge = [from, (from + rng.usize(..reach)) % vertices];
        let forwards = [edge[0].min(edge[1]), edge[0].max(edge[1])];
        if edge[0] != edge[1] && (taken.insert(forwards) || !wanted.has_no_repeats) {
            edges.push(if wanted.is_acyclic { forwards } else { edge });
        }
    }
    Some(edges)
}

/// Some of the edges of a tree on all the vertices.
fn forest(vertices: usize, count: usize, pattern: Pattern, rng: &mut Rng) -> Option<Vec<Edge>> {
    if count >= vertices {
        return None;
    }
    let children = rng.choose_multiple(1..vertices, count);
    let edge_to = |child| [parent_of(child, vertices, pattern, rng), child];
    Some(children.into_iter().map(edge_to).collect())
}

/// Which places of a binary tree's level order hold a node.
pub fn binary_tree(nodes: usize, pattern: Pattern, rng: &mut Rng) -> Vec<bool> {
    let mut shape = Vec::new();
    let mut placed = 0;
    // The places that are open to a node: at first the root's, and then two for each node.
    let mut open = 1;
    while placed < nodes {
        let is_wanted = match pattern {
            Pattern::Equal | Pattern::Alternating => true,
            Pattern::Ascending => false,
            Pattern::Descending => shape.len() % 2 == 1,
            _ => rng.u8(..5) < 3,
        };
        let has_node = is_wanted || open == 1;
        shape.push(has_node);
        if has_node {
            placed += 1;
            open += 1;
        } else {
            open -= 1;
        }
    }
    shape
}
