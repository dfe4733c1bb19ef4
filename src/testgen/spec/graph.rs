//! Constraints on a list of edges as a whole.

use super::{Block, Distinct, Env, Expr, Op, Place, Rule, Spec};
use crate::util::regex;

#[derive(Clone, Debug)]
pub struct Graph {
    pub ends: [Expr; 2],
    /// The numbers of the first and last vertex.
    pub first: i128,
    pub last: Expr,
    pub directed: bool,
    pub reach: Reach,
    pub simple: bool,
}

/// What can be reached from the first vertex.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Reach {
    Anything,
    Last,
    All,
}

/// What a sentence says of a graph, before it is known which variables are its edges.
#[derive(Clone, Debug)]
pub struct Claim {
    var: Option<usize>,
    tree: bool,
    simple: bool,
    reach: Reach,
}

impl Claim {
    pub fn tree(var: Option<usize>) -> Self {
        Self {
            var,
            tree: true,
            simple: false,
            reach: Reach::All,
        }
    }

    pub fn read(spec: &Spec, sentence: &str) -> Option<Vec<Self>> {
        let named = regex!(
            r"^(?:the )?([A-Za-z0-9]+)(?: and ([A-Za-z0-9]+))? (?:represents?|forms?) (?:an? )?(?:valid )?(?:undirected )?trees?$"
        );
        let named = named.captures(sentence).and_then(|found| {
            found
                .iter()
                .skip(1)
                .flatten()
                .map(|name| spec.var(name.as_str()))
                .collect::<Option<Vec<_>>>()
        });
        if let Some(vars) = named {
            return Some(vars.into_iter().map(|var| Self::tree(Some(var))).collect());
        }
        let text = sentence.to_lowercase();
        let text =
            regex!(r"^(?:in|for) the given graph, (?:it is guaranteed that )?").replace(&text, "");
        let described = regex!(
            r"(?x) ^ (?:the\s|these\s)? (?:given\s|input\s)? (?:graph|edges|roads) (?:\sgiven\sin\sthe\sinput|\sin\sthe\sinput)? \s (?:is|forms?|represents?)
              (?: ,?\s (?:an?|and|valid|simple|connected|undirected|directed|weighted|[a-z]-vertex|graph|tree) )+ $"
        );
        let no_repeats = regex!(
            r"(?x) ^ (?: there\sare\sno | the\s(?:given\s)?graph\s(?:has\sno|contains\sno|does\snot\s(?:contain|have)(?:\sany)?) )
              (?: ,?\s (?:and|or|no|nor|multi-edges|(?:repeated|duplicate|multiple|parallel)\s(?:edges|roads)|self[-\s]loops) )+ $
            | ^ there\sis\sat\smost\sone\s(?:edge|road)\sbetween\s(?:any\stwo|any\spair\sof|each\spair\sof)\s[a-z]+ $"
        );
        let all = regex!(
            r"(?x) ^ it\sis\spossible\sto\s(?:travel|go|move|get)\s(?:between\s(?:any\stwo|any\spair\sof|every\spair\sof)\s[a-z]+|from\s(?:any\s[a-z]+|[a-z]+\s1)\sto\s(?:any|every)\sother\s[a-z]+)(?:\s(?:using|by|via)\s[a-z\s]+)? $
            | ^ (?:any\spair\sof|any\stwo|all)\s[a-z]+\s(?:can\sbe\sreached|are\sreachable)\sfrom\seach\sother(?:\s(?:using|by|via)\s[a-z\s]+)? $"
        );
        let last = regex!(
            r"^(?:there is a path from [a-z]+ 1 to [a-z]+ n|[a-z]+ n (?:is reachable|can be reached) from [a-z]+ 1)$"
        );
        let (is_described, plain) = (
            described.is_match(&text),
            Self {
                var: None,
                tree: false,
                simple: false,
                reach: Reach::Anything,
            },
        );
        Some(vec![match () {
            _ if is_described && text.contains("tree") => Self::tree(None),
            _ if is_described => Self {
                simple: text.contains("simple"),
                reach: if text.contains("connected") {
                    Reach::All
                } else {
                    Reach::Anything
                },
                ..plain
            },
            _ if no_repeats.is_match(&text) => Self {
                simple: true,
                ..plain
            },
            _ if all.is_match(&text) => Self {
                reach: Reach::All,
                ..plain
            },
            _ if last.is_match(&text) => Self {
                reach: Reach::Last,
                ..plain
            },
            _ => return None,
        }])
    }

    /// Adds the claim to the specification, once its other rules give the vertices' numbers.
    pub fn settle(&self, spec: &mut Spec, directed: bool) -> Option<()> {
        let at = |var, subs: &[Expr]| {
            Expr::At(Place {
                var,
                subs: subs.to_vec(),
            })
        };
        let row = Expr::Index(0);
        if let Some(parent) = self.var.filter(|var| spec.vars[*var].dims.len() == 1) {
            let last = Expr::Len(Place {
                var: parent,
                subs: Vec::new(),
            })
            .plus(-1);
            let ends = [at(parent, std::slice::from_ref(&row)), row.clone()];
            spec.rules.push(Rule {
                guard: None,
                holds: Expr::op(Op::Lt, ends[0].clone(), row),
                is_hint: true,
            });
            spec.graphs.push(Graph {
                ends,
                first: 0,
                last,
                directed: false,
                reach: Reach::All,
                simple: false,
            });
            return Some(());
        }
        let candidates: Vec<_> = match &spec.layout {
            Some(layout) => {
                let pairs = layout.iter().filter_map(|block| {
                    if let Block::Rows(lines) = block {
                        lines[0].first_chunk::<2>()
                    } else {
                        None
                    }
                });
                pairs
                    .map(|pair| pair.map(|var| at(var, std::slice::from_ref(&row))))
                    .collect()
            }
            None => {
                let tables = (0..spec.vars.len()).filter(|var| {
                    spec.vars[*var].dims.len() == 2 && self.var.is_none_or(|named| named == *var)
                });
                tables
                    .map(|var| [0, 1].map(|column| at(var, &[row.clone(), Expr::Num(column)])))
                    .collect()
            }
        };
        let (ends, (first, last)) = candidates
            .into_iter()
            .find_map(|ends| vertices(spec, &ends).map(|found| (ends, found)))?;
        let (count, edges) = (
            last.clone().plus(1 - first),
            Expr::Len(Place {
                var: ends[0].place()?.var,
                subs: Vec::new(),
            }),
        );
        let directed = directed && !self.tree;
        // Whether a directed graph's "connected" is weak or strong cannot be told.
        (!directed || self.reach != Reach::All).then_some(())?;
        if self.tree {
            spec.add(Expr::op(Op::Eq, edges, count.plus(-1)));
        }
        if self.simple {
            spec.add(Expr::op(Op::Ne, ends[0].clone(), ends[1].clone()));
            spec.distinct.push(Distinct {
                unordered: !directed,
                ..Distinct::of(ends.to_vec())
            });
        }
        match spec.graphs.iter_mut().find(|known| known.ends == ends) {
            Some(known) => {
                (known.simple, known.reach) = (
                    known.simple || self.simple,
                    if known.reach > self.reach {
                        known.reach
                    } else {
                        self.reach
                    },
                )
            }
            None => spec.graphs.push(Graph {
                ends,
                first,
                last,
                directed,
                reach: self.reach,
                simple: self.simple,
            }),
        }
        Some(())
    }
}

/// The least that the first end may be, and the most that the second may be, if that is not a constant.
fn vertices(spec: &Spec, ends: &[Expr; 2]) -> Option<(i128, Expr)> {
    let is_end = |expr: &Expr, end: &Expr| matches!((expr, end), (Expr::At(a), Expr::At(b)) if a.var == b.var && a.subs.iter().zip(&b.subs).all(|(a, b)| a == b || matches!(a, Expr::Index(_))));
    let comparisons = || {
        spec.rules.iter().filter_map(|rule| {
            if let Expr::Op(op @ (Op::Le | Op::Lt), low, high) = &rule.holds {
                Some((i128::from(*op == Op::Lt), &**low, &**high))
            } else {
                None
            }
        })
    };
    let first = comparisons().find_map(|(gap, low, high)| {
        if let (Expr::Num(low), true) = (low, is_end(high, &ends[0])) {
            Some(low + gap)
        } else {
            None
        }
    })?;
    let is_size = |expr: &Expr| !expr.has_index() && !matches!(expr, Expr::Num(_));
    let last = comparisons()
        .find(|(_, low, high)| is_end(low, &ends[1]) && is_size(high))
        .map(|(gap, _, high)| high.clone().plus(-gap))?;
    Some((first, last))
}

impl Graph {
    pub fn holds_in(&self, env: &Env) -> bool {
        let Some(count) = env
            .eval(&self.last)
            .ok()
            .and_then(|last| usize::try_from(last - self.first + 1).ok())
        else {
            return false;
        };
        if self.reach == Reach::Anything {
            return true;
        }
        if !(1..=1 << 22).contains(&count) {
            return false;
        }
        let mut next = vec![Vec::new(); count];
        let listed = env.each(&[&self.ends[0], &self.ends[1]], &mut |env| {
            let vertex = |end| {
                usize::try_from(env.eval(end).ok()? - self.first)
                    .ok()
                    .filter(|vertex| *vertex < count)
            };
            // A root's parent is -1.
            if let (Some(from), Some(to)) = (vertex(&self.ends[0]), vertex(&self.ends[1])) {
                next[from].push(to);
                next[to].extend((!self.directed).then_some(from));
            }
            Ok(())
        });
        let (mut seen, mut waiting) = (vec![false; count], vec![0]);
        while let Some(vertex) = waiting.pop() {
            seen[vertex] = true;
            waiting.append(&mut next[vertex]);
        }
        listed.is_ok()
            && if self.reach == Reach::All {
                !seen.contains(&false)
            } else {
                seen[count - 1]
            }
    }
}
