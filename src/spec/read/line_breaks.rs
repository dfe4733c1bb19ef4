//! Proposes other line breaks for a layout, which is the arrangement of the variables on the input's lines.
//!
//! A statement may show `N` and `M` on two lines although its examples have them on one. When the layout that was read
//! does not fit the examples, the caller tries these variants in order and keeps the first that does.

use crate::spec::syntax::Block;

/// The layouts that differ from this one by joining some neighbouring lines, or by breaking one line in two.
pub fn variants_of(layout: &[Block]) -> Vec<Vec<Block>> {
    let mut variants = Vec::new();
    let with = |start: usize, end: usize, blocks: &[Block]| {
        [&layout[..start], blocks, &layout[end + 1..]].concat()
    };
    for (start, block) in layout.iter().enumerate() {
        match block {
            Block::Line(fields) => {
                for middle in 1..fields.len() {
                    let halves = [&fields[..middle], &fields[middle..]]
                        .map(|half| Block::Line(half.to_vec()));
                    variants.push(with(start, start, &halves));
                }
                let mut joined = fields.clone();
                for (end, next) in layout.iter().enumerate().skip(start + 1) {
                    let Block::Line(more) = next else {
                        break;
                    };
                    joined.extend(more);
                    variants.push(with(start, end, &[Block::Line(joined.clone())]));
                }
            }
            Block::Loop { range, body } => {
                for body in variants_of(body) {
                    let range = range.clone();
                    variants.push(with(start, start, &[Block::Loop { range, body }]));
                }
            }
            Block::Query { .. } => {}
        }
    }
    variants
}
