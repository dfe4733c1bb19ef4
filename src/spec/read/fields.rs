//! The variables of one line as a statement writes them, before they are declared: `N`, `u_i`, `A_1 ... A_N`.
//!
//! The platforms' readers use this to build a specification's *layout*, which says what stands on each line of the
//! input. A [`Field`] is one value or one list on a line. For example, `K A_1 ... A_K` has two fields, which are
//! declared as the integer `K` and the list `A` with the *span* of subscripts from 1 to `K`.
//!
//! A *row* is one round of a group of lines that repeats. A *form* is one of the shapes that a query's line can have,
//! such as `1 x y`, and its *tag* is the value that it starts with.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::draft::Draft;
use super::names::Names;
use super::sentences::{closing_bracket, shown};
use super::tokens::{Class, Token};
use crate::spec::syntax::{Block, Expr, Form, Kind, Range, Span, VariableId};

/// A name with its subscripts, such as `A_{i,1}`. The subscripts stay tokens, since they may use names that are not
/// declared yet.
#[derive(Clone)]
pub struct Written {
    pub name: String,
    pub subscripts: Vec<Vec<Token>>,
}

/// One value, such as `N`, or one list, such as `A_1 ... A_N`.
#[derive(Clone)]
pub struct Field {
    pub first: Written,
    /// The last item, if the field is a list.
    pub last: Option<Written>,
    /// The items have no spaces between them.
    pub is_joined: bool,
}

impl Written {
    /// Its name joined with its subscripts, such as `x_1`. This names a single value whose subscript is no position in a list.
    pub fn full_name(&self) -> String {
        let parts = self
            .subscripts
            .iter()
            .map(|subscript| shown(subscript).replace(' ', ""));
        [self.name.clone()]
            .into_iter()
            .chain(parts)
            .collect::<Vec<_>>()
            .join("_")
    }

    /// One of its subscripts as an expression. The first is at depth 0.
    pub fn subscript(&self, depth: usize, names: &Names) -> Parsed<Expr> {
        let mut cursor = Cursor::new(names, self.subscripts.get(depth).ok_or(Mismatch)?);
        let expr = cursor.term()?;
        require(cursor.is_at_end())?;
        Ok(expr)
    }

    pub fn last_subscript(&self, names: &Names) -> Parsed<Expr> {
        self.subscript(self.subscripts.len().checked_sub(1).ok_or(Mismatch)?, names)
    }
}

impl Field {
    /// The span of a list's items. `None` for a single value.
    pub fn span(&self, names: &Names) -> Parsed<Option<Span>> {
        let Some(last) = &self.last else {
            return Ok(None);
        };
        Ok(Some(Span {
            first: self.first.last_subscript(names)?,
            last: last.last_subscript(names)?,
        }))
    }
}

impl Cursor<'_> {
    fn written(&mut self) -> Parsed<Written> {
        let name = self.take(Class::Word)?.text.clone();
        let mut subscripts = Vec::new();
        // A subscript follows an underscore, or is in square brackets with no space before them.
        while self.sees("_")
            || (self.sees_symbol("[") && !self.peek().is_some_and(|next| next.is_spaced))
        {
            self.eat("_");
            let start = self.position;
            let end = closing_bracket(self.tokens, start).ok_or(Mismatch)?;
            // A subscript with no brackets is one token, and then ends where it starts.
            let inside = if end > start {
                &self.tokens[start + 1..end]
            } else {
                &self.tokens[start..=end]
            };
            subscripts.extend(split_at_commas(inside));
            self.move_to(end + 1);
        }
        Ok(Written { name, subscripts })
    }

    pub fn single_field(&mut self) -> Parsed<Field> {
        Ok(Field {
            first: self.written()?,
            last: None,
            is_joined: false,
        })
    }

    /// One value, or a run of items of one list. `is_name` says which words can be names.
    pub fn field(&mut self, is_name: fn(&Token) -> bool) -> Parsed<Field> {
        require(self.peek().is_some_and(is_name))?;
        let first = self.written()?;
        let is_joined = self
            .peek()
            .is_some_and(|next| !next.is_spaced && !next.is(","));
        let next_item = |cursor: &mut Self| {
            cursor.eat("[,] [and]");
            let item = cursor.written()?;
            // All but the last subscript name the row, which stays the same.
            let row_of = |written: &Written| {
                written
                    .subscripts
                    .iter()
                    .rev()
                    .skip(1)
                    .map(|part| shown(part))
                    .collect::<Vec<_>>()
            };
            require(
                item.name == first.name
                    && !item.subscripts.is_empty()
                    && row_of(&item) == row_of(&first),
            )?;
            Ok(item)
        };
        let last = self.attempt(|cursor| {
            let mut last = None;
            while let Some(item) = cursor.attempt(next_item) {
                last = Some(item);
            }
            if cursor.eat("[,] ...") {
                last = Some(next_item(cursor)?);
                while let Some(item) = cursor.attempt(next_item) {
                    last = Some(item);
                }
                return last.ok_or(Mismatch);
            }
            // Without dots, x_1 and x_2 are variables of their own, unless they are in a row of a table.
            require(first.subscripts.len() > 1 || is_joined)?;
            last.ok_or(Mismatch)
        });
        Ok(Field {
            is_joined: is_joined && last.is_some(),
            first,
            last,
        })
    }

    /// Fields up to the end, with only spaces between them.
    pub fn fields_to_end(&mut self) -> Parsed<Vec<Field>> {
        let mut fields = Vec::new();
        while !self.is_at_end() {
            fields.push(self.field(|_| true)?);
        }
        Ok(fields)
    }
}

/// Splits the inside of a subscript at its outermost commas. Some statements write `a_{i_j}` for `a_{i,j}`, so that
/// is split too.
fn split_at_commas(tokens: &[Token]) -> Vec<Vec<Token>> {
    if let [row, underscore, rest @ ..] = tokens
        && row.text == "i"
        && underscore.is("_")
    {
        // Several tokens have braces around them, which are taken off.
        let inner = if rest.len() > 2 {
            &rest[1..rest.len() - 1]
        } else {
            rest
        };
        return vec![vec![row.clone()], inner.to_vec()];
    }
    let mut parts = vec![Vec::new()];
    let mut depth = 0;
    for token in tokens {
        depth += token.depth_change();
        match parts.last_mut() {
            Some(part) if depth > 0 || !token.is(",") => part.push(token.clone()),
            _ => parts.push(Vec::new()),
        }
    }
    parts
}

/// One form of a query as it is written, such as `1 x y`.
pub struct WrittenForm {
    pub tag: Expr,
    pub fields: Vec<Field>,
}

/// Reads a query's line as a tag and fields. A tag is a number, a sign such as `+`, or a word in a code font. A
/// name of more than three letters is taken for prose, and fails the reading.
pub fn written_form(tokens: &[Token]) -> Parsed<WrittenForm> {
    let (first, rest) = tokens.split_first().ok_or(Mismatch)?;
    let tag = match (first.class, first.text.parse()) {
        (Class::Number | Class::Literal, Ok(number)) => Expr::Integer(number),
        (Class::Symbol | Class::Literal, _) if !first.is("...") && !first.text.contains(' ') => {
            Expr::Text(first.text.clone())
        }
        _ => return Err(Mismatch),
    };
    let names = Names::default();
    let fields = Cursor::new(&names, rest).fields_to_end()?;
    require(fields.iter().all(|field| field.first.name.len() <= 3))?;
    Ok(WrittenForm { tag, fields })
}

impl Draft {
    /// Declares a field that is written without the number of its row, like the `l` of a query `l r`. `row` is the range of
    /// rows if its line repeats. A subscript that the field does have is a position in a list, or part of its name.
    pub fn declare_field(&mut self, field: &Field, row: Option<&Range>) -> Parsed<VariableId> {
        let span = field.span(&self.names)?;
        let name = if span.is_some() {
            field.first.name.clone()
        } else {
            field.first.full_name()
        };
        let hides_row = true;
        let variable = self.declare(&name, row, hides_row, span);
        if field.is_joined {
            self.join(variable);
        }
        Ok(variable)
    }

    /// Declares the tag, as a variable called `type`, and the fields of every form. Forms that write the same name
    /// share the variable.
    pub fn declare_query(&mut self, written: &[WrittenForm], row: &Range) -> Parsed<Block> {
        let hides_row = true;
        let tag = self.declare("type", Some(row), hides_row, None);
        let is_text = |form: &WrittenForm| matches!(form.tag, Expr::Text(_));
        require(written.iter().all(is_text) || !written.iter().any(is_text))?;
        if written.iter().any(is_text) {
            self.names.spec.variables[tag].kind = Kind::String;
        }
        let mut forms: Vec<Form> = Vec::new();
        for form in written {
            require(forms.iter().all(|earlier| earlier.tag != form.tag))?;
            let mut fields = Vec::new();
            for field in &form.fields {
                let mut field = field.clone();
                // In `1 x_i`, the subscript only numbers the query. Statements use `i` or `j` for that.
                let has_row = field.last.is_none()
                    && matches!(
                        field.first.subscript(0, &self.names),
                        Ok(Expr::Index('i' | 'j'))
                    );
                if has_row {
                    field.first.subscripts.clear();
                }
                // Variables are numbered as they are declared, so one after the tag belongs to an earlier form of this query.
                let search_all_variables = usize::MAX;
                let shared = self
                    .names
                    .variable(&field.first.full_name(), search_all_variables)
                    .filter(|variable| *variable > tag);
                fields.push(shared.map_or_else(|| self.declare_field(&field, Some(row)), Ok)?);
            }
            forms.push(Form {
                tag: form.tag.clone(),
                fields,
            });
        }
        Ok(Block::Query { tag, forms })
    }
}
