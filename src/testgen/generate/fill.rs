//! Fills one test case a cell at a time: sizes, then lone numbers, then lists row by row.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;

use super::column::{Spot, Style};
use super::edges;
use super::limits::{Column, Limits, Sites, UNBOUNDED, bind};
use super::style::{Odometer, Pattern, Plan, Values};
use crate::testgen::spec::{Data, Env, Expr, Graph, Kind, KnownSums, Miss, Op, Rule, Spec, Val};

/// The most numbers and characters in one input.
pub const MOST_CELLS: usize = 1_300_000;
const TRIES: usize = 12;
/// How far from a proposal a value that meets a rule of parity, divisibility or primality is looked for.
const WALK: i128 = 120;

#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    /// The cells before this one leave it no value. Another try may do better.
    Stuck,
    Unbounded(usize),
}

/// The values that a rule of distinctness has used up.
#[derive(Default)]
struct Used {
    counts: HashMap<i128, usize>,
    /// From each value that is used up, to a higher one that may not be.
    next: HashMap<i128, i128>,
    rows: HashSet<Vec<i128>>,
}

impl Used {
    fn free_from(&mut self, value: i128) -> i128 {
        let passed: Vec<_> =
            std::iter::successors(Some(value), |value| self.next.get(value).copied()).collect();
        let (free, passed) = passed.split_last().unwrap_or((&value, &[]));
        self.next.extend(passed.iter().map(|value| (*value, *free)));
        *free
    }
}

pub struct Filler<'a> {
    spec: &'a Spec,
    sites: &'a Sites<'a>,
    plan: &'a Plan<'a>,
    rng: &'a mut Rng,
    odometer: Option<&'a mut Odometer>,
    data: Data,
    known_sums: KnownSums,
    styles: HashMap<Column, Style>,
    used: Vec<Used>,
    /// Numbers and characters so far.
    earlier: [Vec<i128>; 2],
    /// Which few characters of an alphabet this input favours.
    salt: usize,
    /// How often a value of the example is changed.
    change: f32,
    pub cells: usize,
    room: usize,
}

impl<'a> Filler<'a> {
    pub fn new(
        spec: &'a Spec,
        sites: &'a Sites,
        plan: &'a Plan,
        rng: &'a mut Rng,
        odometer: Option<&'a mut Odometer>,
        room: usize,
    ) -> Self {
        let mut earlier: [Vec<_>; 2] = Default::default();
        let example = plan.example.or_else(|| {
            rng.choice(&spec.examples)?
                .first()
                .filter(|_| rng.u8(..3) == 0)
        });
        for (var, val) in spec.vars.iter().zip(example.into_iter().flatten()) {
            val.each_number(&mut |number| {
                earlier[usize::from(var.kind == Kind::Text)].push(number)
            });
        }
        let change = rng.u8(1..=3) as f32 / (2 + earlier[0].len() + earlier[1].len()) as f32;
        let (data, used) = (
            vec![Val::Unset; spec.vars.len()],
            spec.distinct.iter().map(|_| Used::default()).collect(),
        );
        let salt = if rng.bool() || odometer.is_some() {
            0
        } else {
            rng.usize(..1000)
        };
        Self {
            spec,
            sites,
            plan,
            rng,
            odometer,
            data,
            known_sums: KnownSums::default(),
            styles: HashMap::new(),
            used,
            earlier,
            salt,
            change,
            cells: 0,
            room,
        }
    }

    pub fn fill(&mut self) -> Result<Data, Failure> {
        let late = self.fill_heads()?;
        for group in &self.sites.groups {
            for graph in self.spec.graphs.iter().filter(|graph| {
                graph.ends[0]
                    .place()
                    .is_some_and(|place| group.contains(&place.var))
            }) {
                self.settle_edges(graph).ok_or(Failure::Stuck)?;
            }
            for row in 0..group
                .iter()
                .map(|var| self.data[*var].items().len())
                .max()
                .unwrap_or(0)
            {
                self.fill_row(group, row)?;
            }
        }
        late.into_iter()
            .try_for_each(|var| self.fill_cell(var, &[], true))?;
        self.spec
            .rules
            .iter()
            .for_each(|rule| self.plant(rule).unwrap_or_default());
        Ok(std::mem::take(&mut self.data))
    }

    fn is_size(&self, var: usize, depth: usize) -> bool {
        depth < self.spec.vars[var].dims.len() || self.sites.sizes.contains(&var)
    }

    /// Lone numbers and outer lengths. One that has no bound yet waits for the others, or is given back for after the lists.
    fn fill_heads(&mut self) -> Result<Vec<usize>, Failure> {
        let vars = 0..self.spec.vars.len();
        let first_rows = vars
            .clone()
            .filter(|var| self.sites.names_first_row(*var))
            .map(|var| (var, vec![0]));
        let mut waiting: Vec<_> = vars
            .map(|var| (var, Vec::new()))
            .chain(first_rows)
            .collect();
        waiting.sort_by_key(|(var, path)| {
            (
                !self.is_size(*var, path.len()),
                !self.spec.vars[*var].dims.is_empty(),
            )
        });
        while let Some(&(first, _)) = waiting.first() {
            let mut filled = None;
            for (must, at) in [false, true]
                .into_iter()
                .flat_map(|must| (0..waiting.len()).map(move |at| (must, at)))
            {
                let (var, path) = waiting[at].clone();
                if path.len() <= self.data[var].items().len() {
                    match self.fill_cell(var, &path, must) {
                        Err(Failure::Unbounded(_)) => continue,
                        outcome => filled = Some(outcome.map(|()| at)?),
                    }
                    break;
                }
            }
            match filled {
                Some(at) => drop(waiting.remove(at)),
                None if self.is_size(first, 0) => return Err(Failure::Unbounded(first)),
                None => break,
            }
        }
        Ok(waiting.into_iter().map(|(var, _)| var).collect())
    }

    fn node(&mut self, var: usize, path: &[usize]) -> &mut Val {
        path.iter().fold(&mut self.data[var], |val, position| {
            if let Val::List(items) = val {
                &mut items[*position]
            } else {
                val
            }
        })
    }

    fn fill_row(&mut self, group: &[usize], row: usize) -> Result<(), Failure> {
        let present: Vec<_> = group
            .iter()
            .copied()
            .filter(|var| row < self.data[*var].items().len())
            .collect();
        let blank: Vec<_> = present
            .iter()
            .map(|var| self.node(*var, &[row]).clone())
            .collect();
        for attempt in 0..if self.odometer.is_some() {
            1
        } else {
            3 * TRIES
        } {
            match present
                .iter()
                .try_for_each(|var| self.fill_tree(*var, &mut vec![row]))
            {
                Ok(()) if self.is_new_row(&present, row) => return Ok(()),
                Err(failure) if failure != Failure::Stuck || self.cells > self.room => {
                    return Err(failure);
                }
                _ => present
                    .iter()
                    .zip(&blank)
                    .for_each(|(var, blank)| *self.node(*var, &[row]) = blank.clone()),
            }
            self.known_sums.forget(&present);
            // The pattern or the narrow range may be what keeps repeating a row.
            for (_, style) in self
                .styles
                .iter_mut()
                .filter(|(column, _)| attempt % 4 == 3 && present.contains(&column.0))
            {
                style.pattern = Pattern::Random;
                style.values = if let Values::Low(width) = style.values {
                    Values::Low((2 * width).min(1 << 40))
                } else {
                    Values::Any
                };
            }
        }
        Err(Failure::Stuck)
    }

    fn is_new_row(&mut self, vars: &[usize], row: usize) -> bool {
        let env = Env::new(self.spec, &self.data);
        self.spec
            .distinct
            .iter()
            .zip(&mut self.used)
            .all(|(distinct, used)| {
                distinct
                    .tuples
                    .iter()
                    .filter(|tuple| {
                        distinct.times == 1
                            && (tuple.len() > 1
                                || tuple[0]
                                    .place()
                                    .is_some_and(|place| !self.spec.is_leaf(place)))
                    })
                    .all(|tuple| {
                        let site = tuple[0].place().filter(|place| vars.contains(&place.var));
                        site.and_then(|site| distinct.key(&bind(env, site, &[row])?, tuple).ok())
                            .is_none_or(|key| used.rows.insert(key))
                    })
            })
    }

    fn fill_tree(&mut self, var: usize, path: &mut Vec<usize>) -> Result<(), Failure> {
        if *self.node(var, path) == Val::Unset {
            self.fill_cell(var, path, true)?;
        }
        (0..self.node(var, path).items().len()).try_for_each(|position| {
            path.push(position);
            let filled = self.fill_tree(var, path);
            path.pop();
            filled
        })
    }

    /// Sets one number, one length, or one string that is from a list. `must` lets a value whose bound depends on later ones be chosen.
    fn fill_cell(&mut self, var: usize, path: &[usize], must: bool) -> Result<(), Failure> {
        let described = &self.spec.vars[var];
        let is_absent = |(tag, forms): (usize, Vec<i128>)| {
            !forms
                .iter()
                .any(|form| self.data[tag].items()[path[0]] == Val::Int(*form))
        };
        let val = if path.len() == 1 && self.spec.presence(var).is_some_and(is_absent) {
            Val::Absent
        } else if !described.words.is_empty() && path.len() + 1 == described.dims.len() {
            let last = described.words.len() as i128 - 1;
            let values = if let Values::Low(width) = self.plan.values {
                Values::Low(width.max(3))
            } else {
                Values::Any
            };
            let pick = self.odometer.as_mut().map_or_else(
                || values.draw(self.rng, 0, last),
                |odometer| odometer.pick(0, last),
            );
            Val::text(&described.words[(pick as usize + self.salt) % described.words.len()])
        } else if path.len() == described.dims.len() {
            Val::Int(self.choose(var, path, must)?)
        } else {
            let length = self.choose(var, path, must)? as usize;
            self.cells = self.cells.saturating_add(length);
            if self.cells > self.room {
                return Err(Failure::Stuck);
            }
            Val::List(vec![Val::Unset; length])
        };
        *self.node(var, path) = val;
        Ok(())
    }

    fn choose(&mut self, var: usize, path: &[usize], must: bool) -> Result<i128, Failure> {
        let (is_size, spec) = (self.is_size(var, path.len()), self.spec);
        let (env, is_leaf) = (
            Env::new(spec, &self.data).remembering(&self.known_sums),
            path.len() == spec.vars[var].dims.len(),
        );
        let column = self.sites.column(
            var,
            if is_leaf {
                path.last().copied().unwrap_or(0)
            } else {
                0
            },
        );
        let list_at = |depth: usize| {
            path[..depth]
                .iter()
                .fold(&self.data[var], |val, position| &val.items()[*position])
                .items()
        };
        let count = (0..path.len())
            .map(|depth| list_at(depth).len() as i128)
            .product();
        let depth = if self.sites.is_table(var) {
            0
        } else {
            path.len().saturating_sub(1)
        };
        let (position, list) = path
            .get(depth)
            .map_or((0, &[][..]), |position| (*position, list_at(depth)));
        let number = |val: Option<&Val>| {
            if let Val::Int(number) = val? {
                Some(*number)
            } else {
                None
            }
        };
        let copied = self.plan.example.and_then(|example| {
            path.iter()
                .try_fold(&example[var], |val, position| val.items().get(*position))
        });
        let copied = if is_leaf {
            number(copied)
        } else {
            copied.map(|list| list.items().len() as i128)
        };
        let is_own = |tuple: &Vec<Expr>| matches!(&tuple[..], [Expr::At(place)] if is_leaf && place.var == var && spec.is_leaf(place) && bind(env, place, path).is_some());
        let distinct = spec
            .distinct
            .iter()
            .position(|distinct| distinct.tuples.iter().any(is_own));
        if let Some(rule) = distinct.filter(|rule| spec.distinct[*rule].per_row && position == 0) {
            self.used[rule] = Used::default();
        }
        let style = self
            .styles
            .entry(column)
            .or_insert_with(|| Style::new(self.plan, spec.vars[var].dims.is_empty(), self.rng));
        let earlier = &mut self.earlier[usize::from(spec.vars[var].kind == Kind::Text)];

        for attempt in 0..TRIES {
            let limits = Limits::of(self.sites, env, (var, path), is_size, count, self.rng);
            let Limits {
                low, mut high, set, ..
            } = limits;
            if high == UNBOUNDED && must && limits.is_entangled {
                high = low + self.plan.size.min(100_000);
            }
            if set.is_none() && (low == -UNBOUNDED || high == UNBOUNDED) {
                return Err(Failure::Unbounded(var));
            }
            if low > high {
                continue;
            }
            let (rng, opposite) = (&mut *self.rng, number(list.iter().nth_back(position)));
            let spot = Spot {
                low,
                high,
                position: position as i128,
                length: list.len() as i128,
                opposite,
                earlier,
            };
            let settled = style
                .fixed
                .get(position)
                .copied()
                .filter(|_| is_leaf)
                .or(copied.filter(|_| rng.f32() >= self.change));
            let proposal = match (self.odometer.as_mut().filter(|_| attempt == 0), set) {
                _ if low == high => low,
                _ if let Some(settled) = settled.filter(|_| attempt == 0) => settled,
                (Some(odometer), Some(set)) => {
                    set[odometer.pick(0, set.len() as i128 - 1) as usize]
                }
                (Some(odometer), None) => odometer.pick(
                    low,
                    if is_size {
                        high.min(low + self.plan.size)
                    } else {
                        high
                    },
                ),
                (_, None) if is_size => {
                    let most = high.min(if low < self.plan.size {
                        self.plan.size
                    } else {
                        low + self.plan.size.min(low / 2 + 2)
                    });
                    if self.plan.full && attempt == 0 {
                        most
                    } else {
                        rng.i128(low..=most).max(rng.i128(low..=most))
                    }
                }
                (_, None) if let Some(chain) = self.sites.chains.get(&column) => {
                    style.in_order(&spot, *chain, rng)
                }
                _ if let Some(next) = style
                    .follow(&spot, rng)
                    .filter(|next| attempt == 0 && limits.allow(*next)) =>
                {
                    next
                }
                (_, Some(set)) => {
                    let last = set.len() as i128 - 1;
                    // Every character of a short alphabet has a meaning, and most letters of a long one are alike.
                    let values = match style.values {
                        Values::Low(width) if attempt < 2 && (last > 5 || width == 1) => {
                            Values::Low(width)
                        }
                        _ => Values::Any,
                    };
                    set[(values.draw(rng, 0, last) as usize + self.salt) % set.len()]
                }
                (_, None) => match style.values {
                    Values::Low(width) if distinct.is_some() => {
                        Values::Low(width.max(count)).draw(rng, low, high)
                    }
                    Values::Edge | Values::High
                        if distinct.is_some() && count > 4 || attempt > 3 =>
                    {
                        rng.i128(low..=high)
                    }
                    values => values.draw(rng, low, high),
                },
            };
            let steps = if set.is_some() || attempt == 0 {
                0
            } else {
                WALK
            };
            let mut near = (0..=2 * steps).map(|step| {
                proposal
                    + if step % 2 == 0 {
                        step / 2
                    } else {
                        -(step + 1) / 2
                    }
            });
            let found = near.find_map(|mut value| {
                if let Some(used) = distinct.map(|rule| &mut self.used[rule]) {
                    let (first, last) = set.map_or((low, high), |set| (set[0], set[set.len() - 1]));
                    value = Some(used.free_from(value))
                        .filter(|free| *free <= last)
                        .unwrap_or_else(|| used.free_from(first));
                }
                Some(value).filter(|value| {
                    limits.allow(*value)
                        && (attempt + 1 == TRIES || !is_rationed(spec, var, *value))
                })
            });
            let Some(value) = found else { continue };
            if let Some(rule) = distinct
                && *self.used[rule]
                    .counts
                    .entry(value)
                    .and_modify(|count| *count += 1)
                    .or_insert(1)
                    >= spec.distinct[rule].times
            {
                self.used[rule].next.insert(value, value + 1);
            }
            if is_leaf {
                style.record(value);
                earlier.push(value);
            }
            return Ok(value);
        }
        Err(Failure::Stuck)
    }

    fn settle_edges(&mut self, graph: &Graph) -> Option<()> {
        let (Some([from, to]), None) = (
            graph.ends[0]
                .place()
                .zip(graph.ends[1].place())
                .map(<[_; 2]>::from),
            self.plan.example,
        ) else {
            return Some(());
        };
        let vertices = usize::try_from(
            Env::new(self.spec, &self.data).eval(&graph.last).ok()? - graph.first + 1,
        )
        .ok()
        .filter(|count| *count <= MOST_CELLS)?;
        let pattern = self.plan.pattern.unwrap_or_else(|| Pattern::pick(self.rng));
        let mut edges = edges::propose(
            graph,
            vertices,
            self.data[from.var].items().len(),
            pattern,
            self.rng,
        )?;
        let is_ordered = |rule: &Rule| matches!(&rule.holds, Expr::Op(Op::Le | Op::Lt, low, high) if **low == graph.ends[0] && **high == graph.ends[1]);
        if self.spec.rules.iter().any(is_ordered) {
            edges.iter_mut().for_each(|edge| edge.sort_unstable());
        }
        for (side, place) in [from, to].into_iter().enumerate() {
            let mut style = Style::new(self.plan, false, self.rng);
            style.fixed = edges
                .iter()
                .map(|edge| edge[side] as i128 + graph.first)
                .collect();
            self.styles
                .insert(self.sites.column(place.var, side), style);
        }
        Some(())
    }

    /// Writes a value that must occur some number of times over cells chosen at random.
    fn plant(&mut self, rule: &Rule) -> Option<()> {
        let (site, value, wanted, is_most) = quota(rule)?;
        let (env, mut planted) = (Env::new(self.spec, &self.data), Vec::new());
        let listed = env.each(&rule.exprs(), &mut |env| {
            let mut paths = Vec::new();
            env.each(&[site], &mut |env| {
                let path = |place: &crate::testgen::spec::Place| {
                    place
                        .subs
                        .iter()
                        .enumerate()
                        .map(|(depth, sub)| env.position(place.var, depth, sub))
                        .collect::<Result<Vec<_>, _>>()
                };
                paths.extend(
                    site.place()
                        .filter(|_| env.eval(site).is_ok())
                        .map(path)
                        .transpose()?,
                );
                Ok(())
            })?;
            let wanted = env.eval(wanted)?.clamp(0, paths.len() as i128) as usize;
            let count = if is_most {
                self.rng.usize(..=wanted)
            } else if rule.holds_in(env)? {
                0
            } else {
                wanted
            };
            let value = env.eval(value)?;
            planted.extend(
                self.rng
                    .choose_multiple(paths, count)
                    .into_iter()
                    .map(|path| (path, value)),
            );
            Ok::<_, Miss>(())
        });
        let var = site.place().filter(|_| listed.is_ok())?.var;
        planted
            .into_iter()
            .for_each(|(path, value)| *self.node(var, &path) = Val::Int(value));
        Some(())
    }
}

/// For a rule on how often a cell has a value: the cell, the value, the count, and whether that is only an upper bound.
fn quota(rule: &Rule) -> Option<(&Expr, &Expr, &Expr, bool)> {
    let Expr::Op(op @ (Op::Le | Op::Eq), left, right) = &rule.holds else {
        return None;
    };
    let (condition, wanted, is_most) = match (&**left, &**right) {
        (Expr::Sum(condition), wanted) => (condition, wanted, *op == Op::Le),
        (wanted, Expr::Sum(condition)) => (condition, wanted, false),
        _ => return None,
    };
    match &**condition {
        Expr::Op(Op::Eq, site, value) | Expr::Op(Op::Le, value, site)
            if matches!(**site, Expr::At(_)) && !value.has_index() =>
        {
            Some((site, value, wanted, is_most))
        }
        _ => None,
    }
}

/// Whether a rule caps how often the value occurs. It is then planted afterwards.
fn is_rationed(spec: &Spec, var: usize, value: i128) -> bool {
    let caps = spec.rules.iter().filter(
        |rule| matches!(&rule.holds, Expr::Op(_, count, _) if matches!(**count, Expr::Sum(_))),
    );
    caps.filter_map(quota).any(|(site, rationed, ..)| {
        *rationed == Expr::Num(value) && site.place().is_some_and(|place| place.var == var)
    })
}
