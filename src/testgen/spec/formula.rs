//! Parses plain maths, such as `1 <= l_i < r_i <= min(2N, nums.length)`, over a specification's variables.
//!
//! Every function gives `None` for what it does not understand in full.

use super::{Expr, Kind, Op, Place, Spec};
use crate::util::regex;

/// Comma-separated expressions that fill the text.
pub fn list(spec: &Spec, text: &str) -> Option<Vec<Expr>> {
    let mut parser = Parser {
        spec,
        rest: text,
        in_bars: false,
    };
    let mut items = vec![parser.sum()?];
    while parser.eat(", and ") || parser.eat(",") || parser.eat("and ") {
        items.push(parser.sum()?);
    }
    parser.is_done().then_some(items)
}

pub fn expr(spec: &Spec, text: &str) -> Option<Expr> {
    list(spec, text).filter(|items| items.len() == 1)?.pop()
}

pub fn condition(spec: &Spec, text: &str) -> Option<Expr> {
    let mut parser = Parser {
        spec,
        rest: text,
        in_bars: false,
    };
    let mut any = vec![parser.conjunction()?];
    while parser.eat("or ") {
        any.push(parser.conjunction()?);
    }
    joined(Op::Or, any).filter(|_| parser.is_done())
}

/// A free subscript. Letters share a slot only where statements do not use them together.
pub fn index(letter: &str) -> Option<Expr> {
    ["i", "j", "k", "lhr", "wc", "q"]
        .iter()
        .position(|letters| letter.len() == 1 && letters.contains(letter))
        .map(Expr::Index)
}

pub fn joined(op: Op, parts: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    parts
        .into_iter()
        .reduce(|left, right| Expr::op(op, left, right))
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Is(Op),
    /// `>` or `>=`.
    Reversed(Op),
}

/// One operand of a comparison: an expression, a tuple of them, or none for `...`.
type Operand = Vec<Expr>;

#[derive(Clone, Copy)]
struct Parser<'a> {
    spec: &'a Spec,
    rest: &'a str,
    in_bars: bool,
}

impl Parser<'_> {
    fn is_done(&self) -> bool {
        self.rest.trim().is_empty()
    }

    fn eat(&mut self, word: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(word)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        parse(&mut ahead).inspect(|_| *self = ahead)
    }

    fn take(&mut self, pattern: &regex::Regex) -> Option<String> {
        let found = pattern.find(self.rest)?;
        self.rest = &self.rest[found.end()..];
        Some(found.as_str().trim().to_owned())
    }

    fn relation(&mut self) -> Option<Relation> {
        use Relation::*;
        let spellings = [
            ("<=", Is(Op::Le)),
            (">=", Reversed(Op::Le)),
            ("<", Is(Op::Lt)),
            (">", Reversed(Op::Lt)),
            ("==", Is(Op::Eq)),
            ("=", Is(Op::Eq)),
            ("!=", Is(Op::Ne)),
        ];
        spellings
            .into_iter()
            .find(|(word, _)| self.eat(word))
            .map(|(_, relation)| relation)
    }

    fn conjunction(&mut self) -> Option<Expr> {
        let mut all = vec![self.chain()?];
        while self.eat(", and ") || self.eat(",") || self.eat(";") || self.eat("and ") {
            all.push(self.chain()?);
        }
        joined(Op::And, all)
    }

    fn chain(&mut self) -> Option<Expr> {
        let (mut groups, mut relations) = (vec![self.group(&[], &[])?], Vec::new());
        if self.eat("in ") {
            let set =
                self.attempt(|parser| parser.expect("{").and_then(|()| parser.arguments("}")))?;
            let set: Vec<_> = set
                .iter()
                .map(|item| {
                    if let Expr::Num(number) = item {
                        Some(*number)
                    } else {
                        None
                    }
                })
                .collect::<Option<_>>()?;
            return joined(
                Op::And,
                groups
                    .concat()
                    .concat()
                    .into_iter()
                    .map(|item| Expr::In(item.into(), set.clone())),
            );
        }
        while let Some(relation) = self.relation() {
            relations.push(relation);
            let is_character = matches!(&groups.last()?[0][..], [Expr::At(place)] if self.spec.vars[place.var].kind == Kind::Text && self.spec.is_leaf(place));
            let literal = is_character
                .then(|| self.attempt(|parser| parser.take(regex!(r"^ ?[^ ](?: |$)"))))
                .flatten();
            groups.push(match literal {
                Some(literal) => vec![vec![Expr::Num(u32::from(literal.chars().next()?).into())]],
                None => self.group(&groups, &relations)?,
            });
        }
        compare(self.spec, groups, relations)
    }

    /// Operands that share their place in a chain. A comma may instead start the next chain, as in `1 <= a <= N, 1 <= b`.
    fn group(&mut self, before: &[Vec<Operand>], relations: &[Relation]) -> Option<Vec<Operand>> {
        let mut group = vec![self.operand()?];
        let is_number = |operand: &Operand| matches!(operand[..], [Expr::Num(_)]);
        let is_closed = matches!(relations, [Relation::Is(Op::Eq | Op::Ne)])
            || relations.len() > 1 && is_number(&group[0]);
        let continues = |next: &Operand| {
            !is_closed && !is_number(next) && !before.iter().flatten().any(|seen| seen == next)
        };
        while let Some(next) = self.attempt(|parser| {
            let next = parser
                .expect(",")
                .and_then(|()| parser.operand())
                .filter(continues)?;
            (relations.len() < 2 || !parser.rest.trim_start().starts_with("!=")).then_some(next)
        }) {
            group.push(next);
        }
        Some(group)
    }

    fn operand(&mut self) -> Option<Operand> {
        if self.eat("...") {
            return Some(Vec::new());
        }
        let tuple = |open, close| {
            move |parser: &mut Self| {
                parser
                    .expect(open)
                    .and_then(|()| parser.arguments(close))
                    .filter(|items| items.len() > 1)
            }
        };
        self.attempt(tuple("(", ")"))
            .or_else(|| self.attempt(tuple("[", "]")))
            .or_else(|| Some(vec![self.sum()?]))
    }

    fn arguments(&mut self, close: &str) -> Option<Vec<Expr>> {
        let mut items = vec![self.sum()?];
        while self.eat(",") {
            items.push(self.sum()?);
        }
        self.expect(close).map(|()| items)
    }

    fn sum(&mut self) -> Option<Expr> {
        let mut value = if self.eat("-") {
            Expr::op(Op::Sub, Expr::Num(0), self.product()?)
        } else {
            self.product()?
        };
        while let Some((_, op)) = [("+", Op::Add), ("-", Op::Sub)]
            .into_iter()
            .find(|(sign, _)| self.eat(sign))
        {
            value = Expr::op(op, value, self.product()?);
        }
        Some(value)
    }

    fn product(&mut self) -> Option<Expr> {
        // `1.5 * 10^5` is whole only once it is multiplied out.
        let decimal = self.attempt(|parser| {
            let (whole, tenths) = parser
                .take(regex!(r"^ *[0-9]+\.[0-9]{1,6}"))?
                .split_once('.')
                .map(|(a, b)| (format!("{a}{b}"), b.len()))?;
            let scaled = Expr::op(
                Op::Mul,
                Expr::Num(whole.parse().ok()?),
                parser.expect("*").and_then(|()| parser.power())?,
            );
            Some(Expr::op(
                Op::Div,
                scaled,
                Expr::Num(10i128.pow(tenths as u32)),
            ))
        });
        let mut value = decimal.or_else(|| self.power())?;
        loop {
            if let Some((_, op)) = [("*", Op::Mul), ("/", Op::Div), ("%", Op::Mod)]
                .into_iter()
                .find(|(sign, _)| self.eat(sign))
            {
                value = Expr::op(op, value, self.power()?);
            } else if regex!(r"^(?: ?[A-Z]|[a-z(])").is_match(self.rest)
                && let Some(factor) = self.attempt(|parser| {
                    parser
                        .power()
                        .filter(|factor| !matches!(factor, Expr::Index(_)))
                })
            {
                value = Expr::op(Op::Mul, value, factor);
            } else {
                return Some(value);
            }
        }
    }

    fn power(&mut self) -> Option<Expr> {
        let base = self.atom()?;
        Some(if self.eat("^") {
            Expr::op(Op::Pow, base, self.atom()?)
        } else {
            base
        })
    }

    fn atom(&mut self) -> Option<Expr> {
        self.rest = self.rest.trim_start();
        if let Some(number) = self.take(regex!(r"^[0-9]+")) {
            return number.parse().ok().map(Expr::Num);
        }
        if let Some(quoted) = self.take(regex!(r#"^(?:'.'|".")"#)) {
            return Some(Expr::Num(u32::from(quoted.chars().nth(1)?).into()));
        }
        for (open, close) in [("(", ")"), ("{", "}"), ("floor(", ")")] {
            if self.eat(open) {
                return self
                    .arguments(close)
                    .filter(|items| items.len() == 1)?
                    .pop();
            }
        }
        if let Some(call) = self.take(regex!(r"^(?:min|max) ?[({]")) {
            let items = self
                .arguments(if call.ends_with('(') { ")" } else { "}" })
                .filter(|items| items.len() > 1)?;
            return joined(
                if call.starts_with("min") {
                    Op::Min
                } else {
                    Op::Max
                },
                items,
            );
        }
        if self.eat("frac") {
            return Some(Expr::op(Op::Div, self.atom()?, self.atom()?));
        }
        if let Some(signs) = self.take(regex!(
            r"^(?:sum(?:_\{[^{}]*\}\^(?:\{[^{}]*\}|[A-Za-z0-9])|\b) ?)+"
        )) {
            let term = self.product()?;
            // A sum over `j` alone holds row by row. Naming the row beside the sum binds `i` there.
            let row = term
                .place()
                .filter(|place| place.subs.len() == 2 && signs.matches('=').count() == 1);
            let row = row.map(|place| {
                Expr::op(
                    Op::Mul,
                    Expr::Num(0),
                    Expr::Len(Place {
                        var: place.var,
                        subs: place.subs[..1].to_vec(),
                    }),
                )
            });
            (row.is_none() || signs.contains("{j")).then_some(())?;
            return joined(Op::Add, [Expr::Sum(term.into())].into_iter().chain(row));
        }
        if !self.in_bars && self.eat("|") {
            self.in_bars = true;
            let inner = self.sum()?;
            self.in_bars = false;
            return self.expect("|").map(|()| match inner {
                Expr::At(place) if !self.spec.is_leaf(&place) => Expr::Len(place),
                number => Expr::op(
                    Op::Max,
                    number.clone(),
                    Expr::op(Op::Sub, Expr::Num(0), number),
                ),
            });
        }
        self.attempt(Self::variable)
            .or_else(|| index(&self.take(regex!(r"^[a-z]\b"))?))
    }

    fn variable(&mut self) -> Option<Expr> {
        let (spec, rest) = (self.spec, self.rest);
        let starts = |name: &str| {
            let braced = name
                .split_once('_')
                .map(|(base, sub)| format!("{base}_{{{sub}}}"));
            let after = rest
                .strip_prefix(name)
                .or_else(|| rest.strip_prefix(&braced?))?;
            // `HW` is a product, but `nums` does not start with `n`.
            let glued = after.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit());
            (!glued
                || spec.layout.is_some()
                    && name.len() == 1
                    && regex!(r"^[a-z]\b").is_match(after)
                    && spec.var(&after[..1]).is_some())
            .then_some(after)
        };
        let (var, after) = (0..spec.vars.len())
            .filter_map(|var| Some((var, starts(&spec.vars[var].name)?)))
            .min_by_key(|found| found.1.len())?;
        self.rest = after;
        let mut place = Place {
            var,
            subs: Vec::new(),
        };
        loop {
            if let Some(close) = [("_{", "}"), ("[", "]")]
                .into_iter()
                .find_map(|(open, close)| {
                    self.rest
                        .strip_prefix(open)
                        .map(|rest| (self.rest = rest, close).1)
                })
            {
                place.subs.extend(self.arguments(close)?);
            } else if let Some(sub) = self.take(regex!(r"^_(?:[0-9]+|[A-Za-z])")) {
                // In `A_i`, a list that happens to be called `i` is not meant.
                place.subs.push(
                    expr(spec, &sub[1..])
                        .filter(|sub| !sub.has_index())
                        .or_else(|| index(&sub[1..]))?,
                );
            } else {
                break;
            }
        }
        let (kind, rank) = (spec.vars[var].kind, spec.vars[var].dims.len());
        if self.eat(".length") {
            return (place.subs.len() < rank).then_some(Expr::Len(place));
        }
        if place.subs.is_empty() && (kind != Kind::Text || rank > 1) {
            place = spec.deepened(place, rank - usize::from(kind == Kind::Text));
        }
        (place.subs.len() <= rank).then_some(Expr::At(place))
    }
}

/// Every comparison that a chain implies, and not only those of neighbours, so that each value has its bounds.
fn compare(
    spec: &Spec,
    mut groups: Vec<Vec<Operand>>,
    mut relations: Vec<Relation>,
) -> Option<Expr> {
    let mut all = Vec::new();
    if relations
        .iter()
        .any(|relation| matches!(relation, Relation::Reversed(_)))
    {
        groups.reverse();
        let flipped = |relation: &Relation| match *relation {
            Relation::Reversed(op) | Relation::Is(op @ (Op::Eq | Op::Ne)) => Some(Relation::Is(op)),
            Relation::Is(_) => None,
        };
        relations = relations.iter().rev().map(flipped).collect::<Option<_>>()?;
    }
    let mut ops: Vec<_> = relations
        .iter()
        .map(|(Relation::Is(op) | Relation::Reversed(op))| *op)
        .collect();
    if let Some(dots) = groups.iter().position(|group| group[0].is_empty()) {
        all.extend(collapse_run(&mut groups, &mut ops, dots)?);
    }
    for (from, to) in
        (0..groups.len()).flat_map(|from| (from + 1..groups.len()).map(move |to| (from, to)))
    {
        let between = &ops[from..to];
        let op = [Op::Ne, Op::Lt, Op::Le, Op::Eq]
            .into_iter()
            .find(|op| between.contains(op))?;
        for (left, right) in groups[from]
            .iter()
            .flat_map(|left| groups[to].iter().map(move |right| (left, right)))
        {
            // `1 <= u_i < v_i <= N` says nothing of N when there is no u_i.
            let is_item = |operand: &Operand| {
                operand
                    .iter()
                    .flat_map(|expr| expr.parts(false))
                    .any(|part| part.place().is_some() && part.has_index())
            };
            let skips_items = !is_item(left)
                && !is_item(right)
                && groups[from + 1..to].iter().flatten().any(is_item);
            if between.len() == 1 || op != Op::Ne && !skips_items {
                all.push(relate(spec, op, left, right)?);
            }
        }
    }
    joined(Op::And, all)
}

/// Turns `A_1 < A_2 < ... < A_N` into one operand, `A_i`, and gives the rules that this loses.
fn collapse_run(
    groups: &mut Vec<Vec<Operand>>,
    ops: &mut Vec<Op>,
    dots: usize,
) -> Option<Vec<Expr>> {
    let item = |at: usize| Some(groups.get(at)?.first()?.first()?.clone());
    let (next, order) = (item(dots + 1)?, *ops.get(dots)?);
    let var = next.place()?.var;
    let is_member = |at: &usize| matches!(item(*at), Some(Expr::At(place)) if place.var == var);
    let (start, end) = (
        (0..dots).rev().take_while(is_member).last()?,
        (dots + 1..groups.len()).take_while(is_member).last()?,
    );
    let (first, last) = (item(start)?, item(end)?);
    let depth = first.place()?.subs.len().checked_sub(1)?;
    let at = |shift| {
        Some(Expr::At(Place {
            var,
            subs: [
                &first.place()?.subs[..depth],
                &[Expr::Index(depth).plus(shift)],
            ]
            .concat(),
        }))
    };
    // A chain that was written with `>` has been reversed, and its first item is now the list's last.
    let rising = matches!(first.place()?.subs[depth], Expr::Num(0..=2));
    let mut lost = vec![Expr::op(order, at((!rising).into())?, at(rising.into())?)];
    for (op, neighbour, member) in [
        (start.checked_sub(1), start.wrapping_sub(1), &first),
        (Some(end), end + 1, &last),
    ] {
        if let Some(op) = op.filter(|op| ops.get(*op) == Some(&Op::Eq)) {
            lost.push(Expr::op(Op::Eq, member.clone(), item(neighbour)?));
            ops[op] = Op::Le;
        }
    }
    groups.splice(start..=end, [vec![vec![at(0)?]]]);
    ops.drain(start..end);
    Some(lost)
}

fn relate(spec: &Spec, op: Op, left: &Operand, right: &Operand) -> Option<Expr> {
    let is_list = |expr: &Expr| matches!(expr, Expr::At(place) if !spec.is_leaf(place));
    match (&left[..], &right[..]) {
        ([Expr::At(row)], items) if items.len() > 1 && !spec.is_leaf(row) => {
            let column = |at: usize| {
                Expr::At(Place {
                    var: row.var,
                    subs: [&row.subs[..], &[Expr::Num(at as i128)]].concat(),
                })
            };
            relate(spec, op, &(0..items.len()).map(column).collect(), right)
        }
        ([left], [right]) if is_list(left) || is_list(right) => {
            (is_list(left) && is_list(right) && matches!(op, Op::Eq | Op::Ne))
                .then(|| Expr::op(op, left.clone(), right.clone()))
        }
        // `|x| <= c` bounds x on both sides.
        ([Expr::Op(Op::Max, one, other)], [bound]) if matches!(op, Op::Le | Op::Lt) => joined(
            Op::And,
            [one, other].map(|side| Expr::op(op, (**side).clone(), bound.clone())),
        ),
        ([left], [right]) => Some(Expr::op(op, left.clone(), right.clone())),
        _ if left.len() == right.len() && matches!(op, Op::Eq | Op::Ne) => joined(
            if op == Op::Eq { Op::And } else { Op::Or },
            left.iter()
                .zip(right)
                .map(|(a, b)| Expr::op(op, a.clone(), b.clone())),
        ),
        _ => None,
    }
}
