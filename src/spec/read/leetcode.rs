//! Declares the variables of a LeetCode problem, as the first step in reading its specification.
//!
//! The variables are the arguments of the function. The constraints and the story (the text before them) add aliases,
//! which are further names for lengths and columns. After `n == nums.length`, `n` means the length of `nums`. After
//! `edges[i] = [u_i, v_i]`, `u_i` means `edges[i][0]`, and a rule says that each row has two items.
//!
//! A table is a list of rows. Rows may have several forms, told apart by a tag, such as the 1 of `[1, l, r]`. A
//! column's guard is the condition that a row has its tag. The row index is a placeholder for the current row of a
//! table or of a repeated input line.
//!
//! The result is a [`Draft`]: the declarations, and the passages (pieces of text) still to be read as rules.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::draft::{Draft, Passage, Role};
use super::fields::Field;
use super::indices::row_index;
use super::names::{Alias, Names};
use super::sentences::{Sections, Sentence, sentences};
use super::tokens::{Backticks, Class, Token};
use crate::language::{Function, ValueType};
use crate::spec::syntax::{
    Claim, Comparison, Dimension, Expr, Kind, Place, Range, Rule, VariableId,
};
use crate::text::regex;

/// LeetCode shows a double with this many decimal places.
const DOUBLE_PLACES: u32 = 5;

/// Declares a variable for each parameter, and collects the constraints that are to be read.
pub fn draft(function: &Function, sections: &Sections) -> Draft {
    let mut draft = Draft::default();
    for param in &function.params {
        let Some(kind) = kind_of(&param.value_type) else {
            let type_name = param.value_type.to_string();
            return unreadable(format!("the type {type_name:?} of {}", param.name));
        };
        let variable = draft.names.declare(
            &param.name,
            kind,
            vec![Dimension::Array; param.value_type.depth()],
            false,
        );
        if matches!(kind, Kind::ListNode | Kind::TreeNode) {
            define_nodes(&mut draft.names, variable);
        }
    }

    let listed = sections.constraints.unwrap_or_default();
    let listed = regex!(r"(?im)^[ *]*follow[- ]?up")
        .split(listed)
        .next()
        .unwrap_or_default();
    let constraints = sentences(listed, Backticks::Formulas);
    let story = sentences(sections.story, Backticks::Formulas);
    let mut tables = Vec::new();
    for sentence in &constraints {
        match draft.define_rows(&sentence.tokens) {
            Some((table, length)) if length + 1 >= sentence.tokens.len() => tables.push(table),
            _ => draft.add(sentence, Role::Constraint),
        }
    }
    for sentence in &story {
        define_rows_from_story(&mut draft, &sentence.tokens, &constraints, &mut tables);
    }
    define_lengths(&mut draft.names, &constraints, &story);
    draft
}

/// A draft with no variables, whose only passage is reported as not understood.
fn unreadable(text: String) -> Draft {
    let passage = Passage {
        tokens: Vec::new(),
        text,
        visible: 0,
        role: Role::Layout,
    };
    Draft {
        passages: vec![passage],
        ..Draft::default()
    }
}

/// Looks for definitions such as `edges[i] = [u, v]` anywhere in a sentence of the story. `tables` holds the variables
/// whose rows are defined already. A variable is passed over if a constraint gives its rows several forms.
fn define_rows_from_story(
    draft: &mut Draft,
    tokens: &[Token],
    constraints: &[Sentence],
    tables: &mut Vec<VariableId>,
) {
    for (start, name) in tokens.iter().enumerate() {
        let Some(variable) = draft.names.variable(&name.text, usize::MAX) else {
            continue;
        };
        let is_varied = |constraint| has_several_forms(constraint, name);
        if tables.contains(&variable) || constraints.iter().any(is_varied) {
            continue;
        }
        if let Some((table, _)) = draft.define_rows(&tokens[start..]) {
            tables.push(table);
        }
    }
}

fn kind_of(value_type: &ValueType) -> Option<Kind> {
    match value_type.innermost() {
        ValueType::Integer | ValueType::Long => Some(Kind::Integer),
        ValueType::Double => Some(Kind::Real(DOUBLE_PLACES)),
        ValueType::Boolean => Some(Kind::Boolean),
        ValueType::Character => Some(Kind::Character),
        ValueType::String => Some(Kind::String),
        ValueType::ListNode => Some(Kind::ListNode),
        ValueType::TreeNode if value_type.depth() == 0 => Some(Kind::TreeNode),
        _ => None,
    }
}

/// `Node.val` stands for the value of every node.
fn define_nodes(names: &mut Names, variable: VariableId) {
    let node = Expr::Place(Place::whole(variable).item(Expr::Index(row_index())));
    for name in ["Node", "node"] {
        names.define(name, node.clone());
    }
}

/// Whether a constraint allows the table's rows several lengths, so that one row in the story is not the form of all.
fn has_several_forms(constraint: &Sentence, table: &Token) -> bool {
    constraint.tokens[0].text == table.text && constraint.tokens.iter().any(|token| token.is("or"))
}

/// One column of a row as it is written: a name, or the tag that this form of row has.
enum Column {
    Named(Field),
    Tag(i128),
}

/// `queries[i] = [1, l_i, r_i]`, or `point = [x, y]` for a list that is one row.
fn row(cursor: &mut Cursor) -> Parsed<(Place, Vec<Column>)> {
    let list = cursor.named()?;
    let list = cursor.names.list_in(&list).ok_or(Mismatch)?;
    require(matches!(list.subscripts[..], [] | [Expr::Index(_)]))?;
    let row = list.prefix(0);
    let row = if list.subscripts.is_empty() {
        row
    } else {
        row.item(Expr::Index(row_index()))
    };
    cursor.expect("(=|is [of the form]|is a pair)")?;
    let columns = cursor.bracketed("[", "]", |cursor| {
        cursor.separated(",", |cursor| {
            match cursor.attempt(|cursor| cursor.take(Class::Number)) {
                Some(tag) => tag.text.parse().map(Column::Tag).map_err(|_| Mismatch),
                None => cursor.single_field().map(Column::Named),
            }
        })
    })?;
    require(
        columns
            .iter()
            .any(|column| matches!(column, Column::Named(_))),
    )?;
    Ok((row, columns))
}

impl Draft {
    /// Names the columns of the rows that the tokens start with, and adds the rule on the rows' length. Gives the
    /// table and the number of tokens that were read.
    fn define_rows(&mut self, tokens: &[Token]) -> Option<(VariableId, usize)> {
        let mut cursor = Cursor::new(&self.names, tokens);
        cursor.eat("(each|either)");
        let forms = cursor.separated("[,] or [,]", row).ok()?;
        let length = cursor.position;
        let mut shapes = Vec::new();
        for (row, columns) in &forms {
            let cell = |position: usize| Expr::Place(row.item(Expr::Integer(position as i128)));
            let mut tags = Vec::new();
            for (position, column) in columns.iter().enumerate() {
                if let Column::Tag(tag) = column {
                    tags.push(Expr::compare(
                        cell(position),
                        Comparison::Equal,
                        Expr::Integer(*tag),
                    ));
                }
            }
            let guard = (forms.len() > 1 && !tags.is_empty()).then(|| Expr::all(tags.clone()));
            for (position, column) in columns.iter().enumerate() {
                if let Column::Named(field) = column {
                    let name = if row.subscripts.is_empty() {
                        field.first.full_name()
                    } else {
                        field.first.name.clone()
                    };
                    let subscript = field.first.subscript(0, &self.names).ok();
                    self.names.define_column(Alias {
                        name,
                        meaning: cell(position),
                        guard: guard.clone(),
                        subscript,
                    });
                }
            }
            tags.insert(
                0,
                Expr::compare(
                    Expr::Length(row.clone()),
                    Comparison::Equal,
                    Expr::Integer(columns.len() as i128),
                ),
            );
            shapes.push(Expr::all(tags));
        }
        let row = &forms[0].0;
        let table = row.prefix(0);
        let ranges = row.subscripts.iter().map(|_| Range {
            index: row_index(),
            span: self.names.spec.span_of(&table),
        });
        self.rules.push(Rule::new(
            ranges.collect(),
            Claim::Condition(Expr::any(shapes)),
        ));
        Some((table.variable, length))
    }
}

/// Gives a meaning to names such as `n` that are no argument. A plain equality counts before one with an offset, and
/// the constraints before the story.
fn define_lengths(names: &mut Names, constraints: &[Sentence], story: &[Sentence]) {
    for allows_offset in [false, true] {
        for sentence in constraints {
            for (name, meaning) in equalities_in(names, &sentence.tokens, allows_offset) {
                names.define(&name, meaning);
            }
        }
        if allows_offset {
            break;
        }
        for sentence in story {
            for (name, meaning) in lengths_in_story(names, &sentence.tokens) {
                names.define(&name, meaning);
            }
        }
    }
    // Where nothing says what n is, it is the length of the only list.
    if let [list] = names.lists()[..] {
        names.define("n", Expr::Length(Place::whole(list)));
    }
}

/// A name that is not known yet, and what is added to it.
fn new_name(cursor: &mut Cursor) -> Parsed<(String, i128)> {
    let name = &cursor.take(Class::Word)?.text;
    require(
        !cursor.names.is_known(name)
            && !matches!(name.as_str(), "i" | "j")
            && !cursor.sees("(_|.|*|^|/)")
            && !cursor.sees_symbol("["),
    )?;
    let offset = cursor.attempt(|cursor| {
        let sign = if cursor.eat("+") {
            1
        } else {
            cursor.expect("-").map(|()| -1)?
        };
        Ok(sign
            * cursor
                .take(Class::Number)?
                .text
                .parse::<i128>()
                .map_err(|_| Mismatch)?)
    });
    Ok((name.clone(), offset.unwrap_or(0)))
}

/// The new names in runs such as `n == nums.length == s.length`, with what they equal.
fn equalities_in(names: &Names, tokens: &[Token], allows_offset: bool) -> Vec<(String, Expr)> {
    let mut found = Vec::new();
    for run in
        tokens.split(|token| token.is_comparison() && !token.is("=") || token.is_any(&[",", "and"]))
    {
        let mut new = Vec::new();
        let mut meaning = None;
        for side in run.split(|token| token.is("=")) {
            let mut cursor = Cursor::new(names, side);
            if let Some(name) = cursor.attempt(|cursor| {
                new_name(cursor).and_then(|name| require(cursor.is_at_end()).map(|()| name))
            }) {
                new.push(name);
            } else if let Some(term) = cursor
                .attempt(Cursor::term)
                .filter(|term| cursor.is_at_end() && term.has_place())
            {
                meaning = meaning.or(Some(term));
            }
        }
        // An alias such as the `n` of `n == grid[i].length` must be one number, so it means the first row's length. In
        // any other term, the index becomes the row index.
        let of_first_row = |term: Expr| match term {
            Expr::Length(_) => {
                term.map(&|part| matches!(part, Expr::Index(_)).then_some(Expr::Integer(0)))
            }
            other => other
                .map(&|part| matches!(part, Expr::Index(_)).then_some(Expr::Index(row_index()))),
        };
        if let Some(meaning) = meaning.map(of_first_row) {
            let wanted = new
                .into_iter()
                .filter(|(_, offset)| allows_offset || *offset == 0);
            found.extend(wanted.map(|(name, offset)| (name, meaning.clone().plus(-offset))));
        }
    }
    found
}

fn lengths_in_story(names: &Names, tokens: &[Token]) -> Vec<(String, Expr)> {
    let mut found = Vec::new();
    for start in 0..tokens.len() {
        let mut cursor = Cursor::new(names, &tokens[start..]);
        if let Some((list, (name, 0))) = cursor
            .attempt(|cursor| Ok((cursor.lists_before_length()?.remove(0), new_name(cursor)?)))
        {
            if cursor.eat("(x|*)") {
                found.extend(
                    cursor
                        .attempt(new_name)
                        .map(|(columns, _)| (columns, Expr::Length(list.item(Expr::Integer(0))))),
                );
            }
            found.push((name, Expr::Length(list)));
        } else if let Ok(sides) = sides_of_grid(&mut Cursor::new(names, &tokens[start..])) {
            found.extend(sides);
        }
    }
    found
}

/// "m x n binary matrix grid".
fn sides_of_grid(cursor: &mut Cursor) -> Parsed<[(String, Expr); 2]> {
    let rows = cursor.take(Class::Word)?.text.clone();
    cursor
        .expect_symbol("*")
        .or_else(|_| require(cursor.take(Class::Word)?.text == "x"))?;
    let columns = cursor.take(Class::Word)?.text.clone();
    require(rows.len() == 1 && columns.len() == 1)?;
    let is_grid = |variable: &VariableId| cursor.names.spec.variables[*variable].depth() > 1;
    let mut named = cursor
        .rest()
        .iter()
        .take(8)
        .filter_map(|token| cursor.names.variable(&token.text, usize::MAX));
    let grid = Place::whole(named.find(is_grid).ok_or(Mismatch)?);
    Ok([
        (rows, Expr::Length(grid.clone())),
        (columns, Expr::Length(grid.item(Expr::Integer(0)))),
    ])
}

impl Cursor<'_> {
    /// "nums1 and nums2, both of length", up to the length itself.
    pub fn lists_before_length(&mut self) -> Parsed<Vec<Place>> {
        let lists = self.separated("(, [and]|and)", |cursor| {
            let list = cursor.named()?;
            cursor
                .names
                .list_in(&list)
                .filter(|list| list.subscripts.is_empty())
                .cloned()
                .ok_or(Mismatch)
        })?;
        self.expect(
            "[,] [both|each|all] (of|having|with) [a|an] [equal|the same] (length|size) [of]",
        )?;
        Ok(lists)
    }

    /// The lengths that a story gives its lists, as conditions.
    pub fn stated_lengths(&mut self) -> Parsed<Vec<Expr>> {
        let lists = self.lists_before_length()?;
        let length = match self.attempt(Self::term) {
            Some(length)
                if length.has_place()
                    && length.free_indices().is_empty()
                    && self.peek().is_none_or(|next| next.text != "x") =>
            {
                length
            }
            _ if lists.len() > 1
                && self.tokens[..self.position]
                    .iter()
                    .any(|token| token.is_any(&["equal", "same"])) =>
            {
                Expr::Length(lists[0].clone())
            }
            _ => return Err(Mismatch),
        };
        let lengths = lists
            .into_iter()
            .map(Expr::Length)
            .filter(|own| *own != length);
        Ok(lengths
            .map(|own| Expr::compare(own, Comparison::Equal, length.clone()))
            .collect())
    }
}
