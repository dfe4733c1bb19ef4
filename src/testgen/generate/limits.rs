//! What the rules allow one cell to be, given the cells that are filled already.

use std::collections::HashMap;

use fastrand::Rng;

use crate::testgen::spec::{Env, Expr, Kind, Op, Place, Rule, Spec, Val};

/// Beyond any bound that a statement gives.
pub const UNBOUNDED: i128 = 1 << 100;

/// A variable and a depth in it: its values at full depth, and otherwise the lengths of its lists.
type Level = (usize, usize);
/// A variable, and its column if it is a table of short rows.
pub type Column = (usize, usize);

/// What is worked out once for a specification.
#[derive(Default)]
pub struct Sites<'a> {
    /// Where each level occurs in the rules.
    mentions: HashMap<Level, Vec<(&'a Rule, &'a Expr)>>,
    /// The bounds on a level's sum.
    budgets: HashMap<Level, Vec<&'a Expr>>,
    /// Numbers that give the length of a list or the size of a graph.
    pub sizes: Vec<usize>,
    tables: Vec<usize>,
    /// Columns whose items are in order: whether they rise, and the least step from one row to the next.
    pub chains: HashMap<Column, (bool, i128)>,
    /// Variables that share rules row by row, and so are filled together.
    pub groups: Vec<Vec<usize>>,
}

fn level(site: &Expr) -> Option<Level> {
    site.place().map(|place| (place.var, place.subs.len()))
}

impl<'a> Sites<'a> {
    pub fn of(spec: &'a Spec) -> Self {
        let mut sites = Self::default();
        let is_cell = |part: &&Expr| {
            matches!(part, Expr::Len(_)) || part.place().is_some_and(|place| spec.is_leaf(place))
        };
        for rule in &spec.rules {
            for site in rule.holds.parts(false).into_iter().filter(is_cell) {
                sites
                    .mentions
                    .entry(level(site).unwrap_or_default())
                    .or_default()
                    .push((rule, site));
                let has_columns = |place: &&Place| {
                    spec.vars[place.var].kind == Kind::Number
                        && matches!(place.subs[..], [Expr::Index(_), Expr::Num(_)])
                };
                sites
                    .tables
                    .extend(site.place().filter(has_columns).map(|place| place.var));
            }
            match &rule.holds {
                Expr::Op(Op::Le, sum, bound) if let Expr::Sum(term) = &**sum => level(term)
                    .into_iter()
                    .for_each(|term| sites.budgets.entry(term).or_default().push(bound)),
                Expr::Op(Op::Eq, left, right)
                    if matches!(**left, Expr::Len(_)) || matches!(**right, Expr::Len(_)) =>
                {
                    sites.note_sizes(&rule.holds)
                }
                _ => {}
            }
        }
        for graph in &spec.graphs {
            sites.note_sizes(&graph.last);
            sites.tables.extend(
                graph.ends[1]
                    .place()
                    .filter(|place| place.subs.len() == 2)
                    .map(|place| place.var),
            );
        }
        spec.rules
            .iter()
            .for_each(|rule| sites.note_chain(rule).unwrap_or_default());

        sites.groups = (0..spec.vars.len())
            .filter(|var| !spec.vars[*var].dims.is_empty())
            .map(|var| vec![var])
            .collect();
        let tuples = spec
            .distinct
            .iter()
            .flat_map(|distinct| &distinct.tuples)
            .map(|tuple| tuple.iter().collect());
        for exprs in spec.rules.iter().map(Rule::exprs).chain(tuples) {
            let places = exprs
                .iter()
                .flat_map(|expr| expr.parts(false))
                .filter_map(Expr::place);
            let by_row: Vec<_> = places
                .filter(|place| {
                    place
                        .subs
                        .first()
                        .is_some_and(|sub| sub.shifted_index().is_some())
                })
                .map(|place| place.var)
                .collect();
            sites.join(&by_row);
        }
        (0..spec.vars.len()).for_each(|var| {
            spec.presence(var)
                .into_iter()
                .for_each(|(tag, _)| sites.join(&[tag, var]))
        });
        sites
    }

    fn note_sizes(&mut self, expr: &Expr) {
        self.sizes.extend(
            expr.parts(false)
                .into_iter()
                .filter(|part| matches!(part, Expr::At(_)))
                .filter_map(Expr::place)
                .map(|place| place.var),
        );
    }

    fn note_chain(&mut self, rule: &Rule) -> Option<()> {
        let Expr::Op(op @ (Op::Le | Op::Lt), low, high) = &rule.holds else {
            return None;
        };
        let shift = |place: &Place| {
            place
                .subs
                .iter()
                .filter_map(Expr::shifted_index)
                .map(|sub| sub.1)
                .reduce(|a, b| a + b)
        };
        let (low, high) = (low.place()?, high.place()?);
        let step = shift(high)? - shift(low)?;
        let columns = [low, high].map(|place| {
            self.column(
                place.var,
                if let [_, Expr::Num(column)] = place.subs[..] {
                    column as usize
                } else {
                    0
                },
            )
        });
        let least = if columns[0] == columns[1] {
            i128::from(*op == Op::Lt)
        } else {
            2
        };
        for column in columns.into_iter().filter(|_| step != 0) {
            let chain = self.chains.entry(column).or_insert((step > 0, least));
            chain.1 = chain.1.max(least);
        }
        Some(())
    }

    fn join(&mut self, vars: &[usize]) {
        let mut joined: Vec<_> = self
            .groups
            .extract_if(.., |group| group.iter().any(|var| vars.contains(var)))
            .flatten()
            .collect();
        joined.sort_unstable();
        self.groups.extend((!joined.is_empty()).then_some(joined));
        self.groups.sort();
    }

    pub fn is_table(&self, var: usize) -> bool {
        self.tables.contains(&var)
    }

    pub fn column(&self, var: usize, position: usize) -> Column {
        (var, if self.is_table(var) { position } else { 0 })
    }

    /// Whether some rule is about the length of the variable's first row, as `n == grid[0].length` is.
    pub fn names_first_row(&self, var: usize) -> bool {
        self.mentions
            .get(&(var, 1))
            .into_iter()
            .flatten()
            .any(|(_, site)| matches!(site, Expr::Len(place) if place.subs == [Expr::Num(0)]))
    }
}

pub struct Limits<'a, 'b> {
    pub low: i128,
    pub high: i128,
    pub set: Option<&'a [i128]>,
    /// It stands in a comparison that cannot be worked out yet, and that may bound it.
    pub is_entangled: bool,
    cell: &'b Val,
    /// The rules that are about this cell, each with its subscripts bound.
    rules: Vec<(&'a Rule, Env<'b>)>,
}

/// Binds the site's free subscripts so that it names the cell at `path`.
pub fn bind<'b>(mut env: Env<'b>, site: &Place, path: &[usize]) -> Option<Env<'b>> {
    for (depth, (sub, position)) in site.subs.iter().zip(path).enumerate() {
        match sub.shifted_index() {
            Some((index, shift)) if env.index[index].is_none() => {
                env.index[index] = Some(
                    (env.spec.vars[site.var].dims[depth].first + *position as i128 - shift) as i32,
                )
            }
            _ => (env.position(site.var, depth, sub) == Ok(*position)).then_some(())?,
        }
    }
    Some(env)
}

impl<'a, 'b> Limits<'a, 'b> {
    /// `count` is about how many cells the level has.
    pub fn of(
        sites: &Sites<'a>,
        env: Env<'b>,
        (var, path): (usize, &[usize]),
        is_size: bool,
        count: i128,
        rng: &mut Rng,
    ) -> Self {
        let cell = path
            .iter()
            .fold(&env.data[var], |val, position| &val.items()[*position]);
        let mut limits = Self {
            low: -UNBOUNDED,
            high: UNBOUNDED,
            set: None,
            is_entangled: false,
            cell,
            rules: Vec::new(),
        };
        let mut tangled = Vec::new();
        for &(rule, site) in sites.mentions.get(&(var, path.len())).into_iter().flatten() {
            if let Some(env) = site.place().and_then(|place| bind(env, place, path)) {
                limits.rules.push((rule, env));
                if rule
                    .guard
                    .as_ref()
                    .is_none_or(|guard| env.eval(guard).is_ok_and(|holds| holds != 0))
                {
                    limits.narrow(&rule.holds, site, &env, rng, &mut |part| {
                        tangled.push((part, env))
                    });
                }
            }
        }
        if is_size {
            // An empty list is never assumed to be allowed.
            limits.low = if limits.low == -UNBOUNDED {
                1.min(limits.high)
            } else {
                limits.low
            }
            .max(0);
        }
        for bound in sites
            .budgets
            .get(&(var, path.len()))
            .into_iter()
            .flatten()
            .filter_map(|bound| env.eval(bound).ok())
        {
            limits.high = limits.high.min((bound / count.max(1)).max(limits.low));
        }
        tangled
            .into_iter()
            .for_each(|(part, env)| limits.solve(part, &env));
        limits
    }

    fn narrow(
        &mut self,
        condition: &'a Expr,
        site: &Expr,
        env: &Env,
        rng: &mut Rng,
        tangled: &mut impl FnMut(&'a Expr),
    ) {
        match condition {
            Expr::Op(Op::And, left, right) => [left, right]
                .into_iter()
                .for_each(|part| self.narrow(part, site, env, rng, tangled)),
            Expr::Op(Op::Or, ..) => {
                let branches = condition.split(Op::Or);
                self.narrow(
                    branches[rng.usize(..branches.len())],
                    site,
                    env,
                    rng,
                    tangled,
                );
            }
            Expr::In(item, set)
                if **item == *site && self.set.is_none_or(|known| set.len() < known.len()) =>
            {
                self.set = Some(set)
            }
            Expr::Op(op @ (Op::Le | Op::Lt | Op::Eq), left, right) => {
                let (gap, is_left) = (i128::from(*op == Op::Lt), **left == *site);
                match (is_left || **right == *site)
                    .then(|| env.eval(if is_left { right } else { left }))
                {
                    Some(Ok(bound)) => {
                        self.high = if is_left || *op == Op::Eq {
                            self.high.min(bound.saturating_sub(gap))
                        } else {
                            self.high
                        };
                        self.low = if !is_left || *op == Op::Eq {
                            self.low.max(bound.saturating_add(gap))
                        } else {
                            self.low
                        };
                    }
                    Some(Err(_)) => {}
                    None => tangled(condition),
                }
            }
            _ => {}
        }
    }

    /// Narrows by a comparison with the cell somewhere inside it, such as `H * W <= 200`, by bisection.
    fn solve(&mut self, comparison: &Expr, env: &Env<'b>) {
        let Expr::Op(op, left, right) = comparison else {
            return;
        };
        if comparison
            .parts(false)
            .iter()
            .any(|part| matches!(part, Expr::Op(Op::Mod, ..)))
        {
            return;
        }
        for (left, right) in [(left, right), (right, left)]
            .into_iter()
            .take(if *op == Op::Eq { 2 } else { 1 })
        {
            let holds = |value| {
                let env = Env {
                    trial: Some((self.cell, value)),
                    ..*env
                };
                Some(
                    env.eval(left).ok()?.saturating_add((*op == Op::Lt).into())
                        <= env.eval(right).ok()?,
                )
            };
            let (mut low, mut high) = (self.low, self.high);
            let Some((at_low, at_high)) = holds(low).zip(holds(high)) else {
                return self.is_entangled = true;
            };
            while at_low != at_high && high - low > 1 {
                let middle = low.midpoint(high);
                *(if holds(middle) == Some(at_low) {
                    &mut low
                } else {
                    &mut high
                }) = middle;
            }
            match (at_low, at_high) {
                (true, false) => self.high = low,
                (false, true) => self.low = high,
                _ => {}
            }
        }
    }

    /// Whether no rule that can be worked out yet is against the value.
    pub fn allow(&self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
            && self.rules.iter().all(|(rule, env)| {
                rule.holds_in(&Env {
                    trial: Some((self.cell, value)),
                    ..*env
                }) != Ok(false)
            })
    }
}
