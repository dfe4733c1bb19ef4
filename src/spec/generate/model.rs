//! What the generator works out about a specification before it chooses any value.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! It fills one *cell* at a time, which is a number, a character or a list's length. The [`Model`] tells it which
//! conditions bear on each cell, and in what order to fill the variables.
//!
//! A *level* is the cells of one variable that have the same number of subscripts. A grid `g` has three: `len(g)`, each
//! `len(g[i])`, and each `g[i][j]`. A *size* is a length, or a number that decides one. A *table* is a list of short
//! rows whose columns have their own rules, such as `[start, end]` pairs. A *query* is a line whose first value, the
//! *tag*, says which of several *forms* it has.
//!
//! Two kinds of condition get special notes, because random values would seldom meet them. A bound on a sum becomes a
//! [`Budget`], and a condition such as `a[i] < a[i + 1]` becomes an [`Order`].

use std::collections::BTreeMap;

use super::lower::{Condition, Distinct, lower, rules_of_one_case};
use super::uniform::is_uniform;
use crate::spec::syntax::{
    Aggregate, Block, Claim, Comparison, Dimension, Expr, Function, Kind, Operator, Place, Rule,
    Spec, Structure, VariableId,
};
use crate::spec::write::variables_in;

/// The step that is reserved for each row when an order joins two columns, since the row then holds two values.
const STEP_ACROSS_COLUMNS: i128 = 2;

/// A variable, and its column if it is a table of short rows.
pub type Column = (VariableId, usize);

pub struct Model<'a> {
    pub spec: &'a Spec,
    /// What one test case must meet.
    pub rules: Vec<Rule>,
    pub conditions: Vec<Condition>,
    pub distinct: Vec<Distinct>,
    /// By variable and then by the number of subscripts.
    levels: Vec<Vec<Level>>,
    pub budgets: Vec<Budget>,
    /// By variable: whether it gives the length of a list or the size of a graph.
    is_size: Vec<bool>,
    /// By variable: see [`Model::makes_room`].
    makes_room: Vec<bool>,
    /// By variable: see [`Model::is_extent`].
    is_extent: Vec<bool>,
    /// By variable: whether rules tell its columns apart.
    is_table: Vec<bool>,
    pub orders: BTreeMap<Column, Order>,
    /// Variables that are filled together, row by row.
    pub groups: Vec<Vec<VariableId>>,
    /// The two columns that look like the ends of edges, if any do.
    pub edge_ends: Option<[Column; 2]>,
}

/// What bears on the numbers of one variable at full depth, or else on the lengths of its lists at one depth.
#[derive(Default)]
pub struct Level {
    pub mentions: Vec<Mention>,
    /// Its cells all have the same limits, or those of each column have.
    pub is_uniform: bool,
    /// The conditions on a whole string, such as that it is one of some words.
    pub whole_mentions: Vec<Mention>,
    /// Positions in [`Model::budgets`].
    pub budgets: Vec<usize>,
    /// For a variable that only some forms of a query have, the tag and its values in those forms.
    pub forms: Option<(VariableId, Vec<Expr>)>,
}

/// One occurrence of a cell in a condition.
pub struct Mention {
    /// A position in [`Model::conditions`].
    pub condition: usize,
    /// The expression in the condition that names the cell, such as `a[i + 1]` or `len(s)`.
    pub site: Expr,
    /// The site does not fix every index of the condition. `a[i]` in a condition over both `i` and `j` is an example:
    /// the cell must meet the condition for every `j`.
    pub is_loose: bool,
}

/// A bound on a sum, which is shared out among the cells as they are filled.
pub struct Budget {
    pub most: Expr,
    /// How many levels draw on it.
    pub sharers: i128,
    pub is_of_absolute_values: bool,
}

/// The direction in which a column is sorted.
#[derive(Clone, Copy)]
pub struct Order {
    pub is_rising: bool,
    /// The difference to reserve between one row and the next: 1 for a strict order, and 0 if items may be equal.
    pub least_step: i128,
}

/// Two neighbours in a chain of comparisons, such as `n <= 10` in `1 <= n <= 10`.
#[derive(Clone, Copy)]
struct Link<'a> {
    lesser: &'a Expr,
    greater: &'a Expr,
    is_strict: bool,
    is_equal: bool,
}

impl<'a> Model<'a> {
    pub fn new(spec: &'a Spec, case_count: i128) -> Self {
        let rules = rules_of_one_case(spec, case_count);
        let lowered = lower(spec, &rules);
        let levels_of = |depth: usize| (0..=depth).map(|_| Level::default()).collect();
        let mut model = Self {
            spec,
            rules,
            conditions: Vec::new(),
            distinct: lowered.distinct,
            levels: spec
                .variables
                .iter()
                .map(|variable| levels_of(variable.depth()))
                .collect(),
            budgets: Vec::new(),
            is_size: vec![false; spec.variables.len()],
            makes_room: vec![false; spec.variables.len()],
            is_extent: vec![false; spec.variables.len()],
            is_table: vec![false; spec.variables.len()],
            orders: BTreeMap::new(),
            groups: Vec::new(),
            edge_ends: None,
        };
        for (number, condition) in lowered.conditions.iter().enumerate() {
            model.note_mentions(number, condition);
        }
        model.conditions = lowered.conditions.clone();
        let links = || {
            lowered
                .conditions
                .iter()
                .flat_map(|each| links_of(&each.holds))
        };
        for link in links() {
            model.note_link(link);
        }
        model.note_layout();
        for link in links().filter(|link| !link.is_equal) {
            model.note_room(link);
            model.note_extent(link);
        }
        model.form_groups();
        model.edge_ends = model.find_edge_ends();
        model.note_uniform_levels();
        model
    }

    pub fn level(&self, variable: VariableId, depth: usize) -> &Level {
        &self.levels[variable][depth]
    }

    fn level_mut(&mut self, place: &Place) -> &mut Level {
        &mut self.levels[place.variable][place.subscripts.len()]
    }

    /// Whether the level holds lengths, or numbers that decide lengths.
    pub fn is_size(&self, variable: VariableId, depth: usize) -> bool {
        depth < self.spec.variables[variable].depth() || self.is_size[variable]
    }

    /// Whether the variable is a lone number in a product that bounds a size, as `n` is in `m <= n * (n - 1)`. A large
    /// input needs it to be large.
    pub fn makes_room(&self, variable: VariableId) -> bool {
        self.makes_room[variable]
    }

    /// An *extent* is a lone number that is no size, and bounds the items of a list, as `n` does in `1 <= u[i] <= n`.
    pub fn is_extent(&self, variable: VariableId) -> bool {
        self.is_extent[variable]
    }

    /// The first two columns of one row that have the same lone number in their bounds, as the ends of an edge have. `None`
    /// if a rule describes a graph, since that is built as a whole.
    fn find_edge_ends(&self) -> Option<[Column; 2]> {
        let is_graph = |rule: &Rule| matches!(rule.claim, Claim::Structure { structure, .. } if structure.is_graph());
        if self.rules.iter().any(is_graph) {
            return None;
        }
        let mut bounded: Vec<(Column, VariableId)> = Vec::new();
        for condition in &self.conditions {
            let places = condition
                .holds
                .outer_parts()
                .into_iter()
                .filter_map(Expr::place);
            let (lone, items): (Vec<_>, Vec<_>) =
                places.partition(|place| self.spec.variables[place.variable].depth() == 0);
            for place in items {
                let column = match place.subscripts[..] {
                    [Expr::Index(_)] if self.spec.is_cell(place) => (place.variable, 0),
                    [Expr::Index(_), Expr::Integer(column)] => {
                        self.column(place.variable, (column - self.spec.origin()) as usize)
                    }
                    _ => continue,
                };
                bounded.extend(lone.iter().map(|lone| (column, lone.variable)));
            }
        }
        bounded.sort_unstable();
        let is_in_row = |one: VariableId, other: VariableId| {
            self.groups
                .iter()
                .any(|group| group.contains(&one) && group.contains(&other))
        };
        bounded.iter().find_map(|(first, bound)| {
            let is_second = |(column, other): &&(Column, VariableId)| {
                column > first && other == bound && is_in_row(first.0, column.0)
            };
            Some([*first, bounded.iter().find(is_second)?.0])
        })
    }

    pub fn is_table(&self, variable: VariableId) -> bool {
        self.is_table[variable]
    }

    pub fn column(&self, variable: VariableId, position: usize) -> Column {
        (variable, if self.is_table[variable] { position } else { 0 })
    }

    /// The column of the cell at `path`. Only a table, such as a list of `[start, end]` pairs, has several.
    pub fn column_of(&self, variable: VariableId, path: &[usize]) -> Column {
        let is_innermost = path.len() == self.spec.variables[variable].depth();
        let last_index = path.last().filter(|_| is_innermost);
        self.column(variable, last_index.copied().unwrap_or(0))
    }

    /// Whether some list holds rows whose length can vary, so that a few long rows are a shape of their own.
    pub fn has_long_rows(&self) -> bool {
        let mut variables = self.spec.variables.iter().enumerate();
        variables.any(|(id, variable)| variable.depth() > 1 && !self.is_table[id])
    }

    /// Whether some rule is about the length of the variable's first row, as `len(grid[0]) <= 100` is.
    pub fn names_first_row(&self, variable: VariableId) -> bool {
        let first_row =
            Expr::Length(Place::whole(variable).item(Expr::Integer(self.spec.origin())));
        let mut mentions = self.levels[variable]
            .get(1)
            .into_iter()
            .flat_map(|level| &level.mentions);
        mentions.any(|mention| mention.site == first_row)
    }

    /// Files the condition under the level of each cell that it names. `number` is its position in `conditions`.
    fn note_mentions(&mut self, number: usize, condition: &Condition) {
        let mut sites: Vec<Expr> = Vec::new();
        for part in condition.holds.outer_parts() {
            for site in [part.clone()].into_iter().chain(last_of_prefix(part)) {
                if site.place().is_some() && !sites.contains(&site) {
                    sites.push(site);
                }
            }
        }
        for site in sites {
            let Some(place) = site.place().cloned() else {
                continue;
            };
            let indices: Vec<char> = place
                .subscripts
                .iter()
                .filter_map(Expr::shifted_index)
                .map(|(index, _)| index)
                .collect();
            let is_loose = condition
                .ranges
                .iter()
                .any(|range| !indices.contains(&range.index));
            let is_whole = matches!(site, Expr::Place(_)) && !self.spec.is_cell(&place);
            if matches!(place.subscripts[..], [Expr::Index(_), Expr::Integer(_)]) {
                self.is_table[place.variable] |=
                    self.spec.variables[place.variable].kind != Kind::String;
            }
            let mention = Mention {
                condition: number,
                site,
                is_loose,
            };
            let level = self.level_mut(&place);
            if is_whole {
                level.whole_mentions.push(mention)
            } else {
                level.mentions.push(mention)
            }
        }
    }

    /// Notes the sizes, budgets and orders that the link gives.
    fn note_link(&mut self, link: Link) {
        self.note_budget(link.lesser, link.greater);
        if !link.is_equal {
            self.note_order(link);
            return;
        }
        self.note_budget(link.greater, link.lesser);
        let is_length = |term: &Expr| matches!(term.without_offset().0, Expr::Length(_));
        if is_length(link.lesser) || is_length(link.greater) {
            self.note_sizes(link.lesser);
            self.note_sizes(link.greater);
        }
    }

    fn note_room(&mut self, link: Link) {
        let is_size = |place: &Place| self.is_size(place.variable, place.subscripts.len());
        if !link.lesser.place().is_some_and(is_size) {
            return;
        }
        let parts = link.greater.outer_parts().into_iter();
        let products = parts.filter(|part| matches!(part, Expr::Binary(Operator::Multiply, ..)));
        for factor in products.flat_map(Expr::outer_parts) {
            if let Expr::Place(place) = factor {
                self.makes_room[place.variable] |= place.subscripts.is_empty();
            }
        }
    }

    fn note_extent(&mut self, link: Link) {
        if let (Expr::Place(item), Expr::Place(bound)) =
            (link.lesser, link.greater.without_offset().0)
            && !item.subscripts.is_empty()
            && bound.subscripts.is_empty()
        {
            self.is_extent[bound.variable] = !self.is_size(bound.variable, 0);
        }
    }

    fn note_sizes(&mut self, expr: &Expr) {
        for part in expr.outer_parts() {
            if let Expr::Place(place) = part {
                self.is_size[place.variable] = true;
            }
        }
    }

    /// Records `sum <= most` as a budget, if the left side consists of nothing but sums.
    fn note_budget(&mut self, sum: &Expr, most: &Expr) {
        let mut terms = Vec::new();
        for part in sum.outer_parts() {
            match part {
                Expr::Aggregate(Aggregate::Sum, items) => {
                    terms.extend(items.tuple[0].outer_parts())
                }
                Expr::Binary(Operator::Add, ..) => {}
                _ => return,
            }
        }
        let places: Vec<&Place> = terms.iter().filter_map(|term| term.place()).collect();
        for place in &places {
            let number = self.budgets.len();
            self.level_mut(place).budgets.push(number);
        }
        if !places.is_empty() {
            self.budgets.push(Budget {
                most: most.clone(),
                sharers: places.len() as i128,
                is_of_absolute_values: terms
                    .iter()
                    .any(|term| matches!(term, Expr::Call(Function::Abs, _))),
            });
        }
    }

    /// Notes that one row is below another, as in `a[i] < a[i + 1]` or `last[i] <= first[i + 1]`.
    fn note_order(&mut self, link: Link) {
        let (Expr::Place(lesser), Expr::Place(greater)) = (link.lesser, link.greater) else {
            return;
        };
        let shift = |place: &Place| {
            let shifts = place
                .subscripts
                .iter()
                .filter_map(Expr::shifted_index)
                .map(|(_, shift)| shift);
            shifts.reduce(i128::saturating_add)
        };
        let (Some(from), Some(to)) = (shift(lesser), shift(greater)) else {
            return;
        };
        let columns = [lesser, greater].map(|place| match place.subscripts[..] {
            [_, Expr::Integer(column)] => {
                self.column(place.variable, (column - self.spec.origin()) as usize)
            }
            _ => (place.variable, 0),
        });
        let least_step = if columns[0] == columns[1] {
            i128::from(link.is_strict)
        } else {
            STEP_ACROSS_COLUMNS
        };
        if from == to {
            return;
        }
        for column in columns {
            let order = self.orders.entry(column).or_insert(Order {
                is_rising: from < to,
                least_step,
            });
            order.least_step = order.least_step.max(least_step);
        }
    }

    /// Marks the variables that decide a length or the size of a structure, and notes which forms of a query have each
    /// variable.
    fn note_layout(&mut self) {
        let spec = self.spec;
        for variable in &spec.variables {
            for span in variable.dimensions.iter().filter_map(Dimension::span) {
                self.note_sizes(&span.count());
            }
        }
        for rule in &spec.rules {
            if let Claim::Structure {
                span: Some(span), ..
            } = &rule.claim
            {
                self.note_sizes(&span.count());
            }
        }
        for (tag, forms) in spec.queries() {
            let depth = spec.variables[tag].dimensions.len();
            for form in forms {
                for field in &form.fields {
                    let having = self.levels[*field][depth]
                        .forms
                        .get_or_insert((tag, Vec::new()));
                    having.1.push(form.tag.clone());
                }
            }
        }
    }

    fn note_uniform_levels(&mut self) {
        for variable in 0..self.levels.len() {
            for depth in 1..self.levels[variable].len() {
                let mut mentions = self.level(variable, depth).mentions.iter();
                self.levels[variable][depth].is_uniform =
                    mentions.all(|mention| is_uniform(self, mention));
            }
        }
    }

    /// Variables are filled together if they stand in one loop, or if a rule joins them through one index.
    fn form_groups(&mut self) {
        let spec = self.spec;
        let mut joined: Vec<Vec<VariableId>> = Vec::new();
        for (id, variable) in spec.variables.iter().enumerate() {
            if variable.depth() > 0 {
                joined.push(vec![id]);
            }
        }
        for block in &spec.layout {
            if let Block::Loop { body, .. } = block {
                joined.push(variables_in(body));
            }
        }
        for condition in &self.conditions {
            joined.push(variables_by_row(&[&condition.holds]));
        }
        for items in self.distinct.iter().flat_map(|distinct| &distinct.lists) {
            joined.push(variables_by_row(&items.tuple.iter().collect::<Vec<_>>()));
        }
        for mut group in joined.into_iter().filter(|group| !group.is_empty()) {
            let is_joined =
                |other: &mut Vec<VariableId>| other.iter().any(|variable| group.contains(variable));
            let others: Vec<_> = self.groups.extract_if(.., is_joined).flatten().collect();
            group.extend(others);
            group.sort_unstable();
            group.dedup();
            self.groups.push(group);
        }
        let is_copy = |group: &Vec<VariableId>| {
            group
                .iter()
                .any(|variable| is_copied_from_another(spec, *variable))
        };
        self.groups.sort_by_key(|group| (is_copy(group), group[0]));
    }
}

/// Terms that are only said to differ make no link.
fn links_of(condition: &Expr) -> Vec<Link<'_>> {
    let Expr::Compare(terms, comparisons) = condition else {
        return Vec::new();
    };
    let mut links = Vec::new();
    for (pair, comparison) in terms.windows(2).zip(comparisons) {
        let (lesser, greater) = match comparison {
            Comparison::Unequal => continue,
            Comparison::AtLeast | Comparison::Greater => (&pair[1], &pair[0]),
            _ => (&pair[0], &pair[1]),
        };
        links.push(Link {
            lesser,
            greater,
            is_strict: matches!(comparison, Comparison::Less | Comparison::Greater),
            is_equal: *comparison == Comparison::Equal,
        });
    }
    links
}

/// For a sum over `1..i`, returns the parts of its item at `i`. That item is the last of the sum to be filled, so it is
/// the one that must make the condition hold.
fn last_of_prefix(part: &Expr) -> Vec<Expr> {
    if let Expr::Aggregate(_, items) = part
        && let [range] = &items.ranges[..]
        && range.span.last.shifted_index().is_some()
    {
        let last = items.tuple[0].with_index(range.index, &range.span.last);
        return last.outer_parts().into_iter().cloned().collect();
    }
    Vec::new()
}

/// The variables whose first subscript is an index, as in `a[i]` or `a[i + 1]`.
fn variables_by_row(exprs: &[&Expr]) -> Vec<VariableId> {
    let places = exprs
        .iter()
        .flat_map(|expr| expr.outer_parts())
        .filter_map(Expr::place);
    let is_by_row = |place: &&Place| {
        place
            .subscripts
            .first()
            .and_then(Expr::shifted_index)
            .is_some()
    };
    places
        .filter(is_by_row)
        .map(|place| place.variable)
        .collect()
}

/// Whether the variable is a rearrangement or subsequence of another list, which must then be filled first.
fn is_copied_from_another(spec: &Spec, variable: VariableId) -> bool {
    spec.rules.iter().any(|rule| match &rule.claim {
        Claim::Structure {
            structure: Structure::Rearrangement | Structure::Subsequence,
            lists,
            ..
        } => lists[1].tuple[0].mentions(variable),
        _ => false,
    })
}
