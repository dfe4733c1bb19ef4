//! Reads an AtCoder statement into a [`Draft`], the first stage of making its specification.
//!
//! AtCoder draws the *layout*, which says what stands on each line of the input, as a block of names. Here that block
//! is called a *format*. The four lines `N`, `x_1 y_1`, `...` and `x_N y_N` become a line with `N`, and then a loop
//! from 1 to `N` over a line with `x` and `y`.
//!
//! A *field* is one value or one list on a line, and a *row* is one round of a loop. A *form* is one of the shapes
//! that a query's line can have, such as `1 x y`. The lines of a format are gathered into [`Group`]s, from which
//! [`LayoutReader`] declares the variables. The constraints and the other sentences are not read here: they are
//! handed on as *passages*.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::draft::{Draft, Passage, Role, rows};
use super::fields::{Field, Written, WrittenForm, written_form};
use super::indices::row_index;
use super::names::Names;
use super::sentences::{Sections, sentences, shown};
use super::tokens::{Backticks, Class, Token, tokenise};
use crate::spec::syntax::{Block, Expr, Operator, Place, Range, Span, VariableId};
use crate::text::regex;

/// The lines of one format block.
type Format = Vec<Vec<Token>>;

/// Lines that stand once, or once for each row.
enum Group {
    Line(Vec<Field>),
    Rows {
        first: Vec<Vec<Field>>,
        last: Vec<Vec<Field>>,
    },
}

/// If the formats are not understood, the draft has no variables, and has their text as a passage instead.
pub fn draft(sections: &Sections) -> Draft {
    let mut draft = Draft::default();
    let (formats, prose) = formats_and_prose(sections.input.unwrap_or_default());
    let mut reader = LayoutReader {
        draft: &mut draft,
        formats: &formats,
        story: sections.story,
    };
    match reader.layout() {
        Ok(layout) => draft.names.spec.layout = layout,
        Err(Mismatch) => {
            draft = Draft::default();
            let lines: Vec<String> = formats.iter().flatten().map(|line| shown(line)).collect();
            let text = format!("the format of the input: {}", lines.join(" / "));
            draft.passages.push(Passage {
                tokens: Vec::new(),
                text,
                visible: 0,
                role: Role::Layout,
            });
        }
    }
    for sentence in sentences(
        sections.constraints.unwrap_or_default(),
        Backticks::Literals,
    ) {
        draft.add(&sentence, Role::Constraint);
    }
    for sentence in sentences(&prose, Backticks::Literals) {
        draft.add(&sentence, Role::Remark);
    }
    draft
}

/// Splits the input section into its formats and the remaining prose. In Markdown a format is a fenced block. In
/// plain text it is a run of lines without ordinary words.
fn formats_and_prose(section: &str) -> (Vec<Format>, String) {
    let has_fences = section.contains("```");
    let mut formats: Vec<Format> = vec![Vec::new()];
    let mut prose = String::new();
    let mut is_fenced = false;
    for line in section.lines() {
        let tokens = tokenise(line, Backticks::Literals);
        let is_fence = line.starts_with("```");
        is_fenced ^= is_fence;
        let is_word = |token: &Token| {
            token.class == Class::Word && token.text.len() > 3 && !is_placeholder(&token.text)
                || token.is("or")
        };
        let is_format = if has_fences {
            is_fenced && !is_fence
        } else {
            !tokens.iter().any(is_word)
        };
        match formats.last_mut() {
            Some(format) if is_format && !tokens.is_empty() => match format.last_mut() {
                // A subscript is sometimes set apart from its name, and lands on a line of its own.
                Some(line) if tokens[0].is("_") => line.extend(tokens),
                _ => format.push(tokens),
            },
            _ => formats.push(Vec::new()),
        }
        if !is_format && !is_fence {
            prose.extend([line, "\n"]);
        }
    }
    formats.retain(|format| !format.is_empty());
    (formats, prose)
}

/// A name that stands for lines whose format is given further on.
fn is_placeholder(name: &str) -> bool {
    regex!(r"(?i)^(?:case|test|testcase|query|event|operation|op)$").is_match(name)
}

fn is_dots(line: &[Token]) -> bool {
    line.iter().all(|token| token.is_any(&["...", ":", "."]))
}

fn names_of(line: &[Field]) -> Vec<&str> {
    line.iter().map(|field| field.first.name.as_str()).collect()
}

/// Whether two runs of lines have the same names, whatever their subscripts.
fn are_alike(one: &[Vec<Field>], other: &[Vec<Field>]) -> bool {
    one.len() == other.len()
        && one
            .iter()
            .zip(other)
            .all(|(one, other)| names_of(one) == names_of(other))
}

/// Finds the lines that dots repeat. A row may take several lines.
fn groups_of(format: &Format) -> Parsed<Vec<Group>> {
    let names = Names::default();
    let mut stretches: Vec<Vec<Vec<Field>>> = Vec::new();
    for lines in format.split(|line| is_dots(line)) {
        stretches.push(
            lines
                .iter()
                .map(|line| Cursor::new(&names, line).fields_to_end())
                .collect::<Parsed<_>>()?,
        );
    }
    let mut groups = Vec::new();
    let mut before = stretches.remove(0);
    for mut after in stretches {
        // The height is the number of lines in a row: the fewest lines before the dots whose names recur after them.
        let height = (1..=before.len().min(after.len()))
            .find(|height| are_alike(&before[before.len() - height..], &after[..*height]));
        let height = height.ok_or(Mismatch)?;
        let mut first = before.split_off(before.len() - height);
        while before.len() >= height && are_alike(&before[before.len() - height..], &first) {
            first = before.split_off(before.len() - height);
        }
        let mut last: Vec<_> = after.drain(..height).collect();
        while after.len() >= height && are_alike(&after[..height], &last) {
            last = after.drain(..height).collect();
        }
        groups.extend(groups_without_dots(before));
        groups.push(Group::Rows { first, last });
        before = after;
    }
    groups.extend(groups_without_dots(before));
    Ok(groups)
}

/// Groups lines that have no dots between them. They can still be rows that are all written out, as in a grid of
/// three by three.
fn groups_without_dots(lines: Vec<Vec<Field>>) -> Vec<Group> {
    let is_numbered = |field: &Field| {
        field
            .first
            .subscripts
            .first()
            .is_some_and(|row| row.len() == 1 && row[0].class == Class::Number)
    };
    let are_rows = |one: &Vec<Field>, next: &Vec<Field>| {
        let row_of = |line: &Vec<Field>| line[0].first.subscripts.first().map(|row| shown(row));
        let is_one_row = one.iter().all(|field| {
            is_numbered(field)
                && field.first.subscripts.first().map(|row| shown(row)) == row_of(one)
        });
        names_of(one) == names_of(next) && is_one_row && row_of(one) != row_of(next)
    };
    let group_of = |alike: &[Vec<Field>]| match alike {
        [first, .., last] => Group::Rows {
            first: vec![first.clone()],
            last: vec![last.clone()],
        },
        _ => Group::Line(alike.concat()),
    };
    lines.chunk_by(are_rows).map(group_of).collect()
}

struct LayoutReader<'a> {
    draft: &'a mut Draft,
    /// The format blocks that have not been used yet.
    formats: &'a [Format],
    story: &'a str,
}

impl LayoutReader<'_> {
    fn next_groups(&mut self) -> Parsed<Vec<Group>> {
        let (format, rest) = self.formats.split_first().ok_or(Mismatch)?;
        self.formats = rest;
        groups_of(format)
    }

    /// Reads all the formats. If the first only counts the test cases, the second is the layout of one case.
    fn layout(&mut self) -> Parsed<Vec<Block>> {
        let mut groups = self.next_groups()?;
        let is_case = |field: &Field| regex!(r"(?i)^(?:case|test)").is_match(&field.first.name);
        let count = match &groups[..] {
            [Group::Line(count), Group::Rows { first, .. }]
                if count.len() == 1 && is_case(&first[0][0]) =>
            {
                Some(count[0].clone())
            }
            // The test cases may also be described in words, with the count alone in the first block.
            [Group::Line(count)]
                if count.len() == 1 && count[0].first.name == "T" && !self.formats.is_empty() =>
            {
                Some(count[0].clone())
            }
            _ => None,
        };
        if let Some(count) = count {
            self.draft.names.spec.case_count = Some(self.draft.declare_field(&count, None)?);
            groups = self.next_groups()?;
        }
        let layout = groups
            .iter()
            .map(|group| self.block(group))
            .collect::<Parsed<_>>()?;
        require(self.formats.is_empty())?;
        Ok(layout)
    }

    fn line(&mut self, fields: &[Field], row: Option<&Range>) -> Parsed<Block> {
        Ok(Block::Line(
            fields
                .iter()
                .map(|field| self.draft.declare_field(field, row))
                .collect::<Parsed<_>>()?,
        ))
    }

    fn block(&mut self, group: &Group) -> Parsed<Block> {
        let (first, last) = match group {
            Group::Line(fields) => return self.line(fields, None),
            Group::Rows { first, last } => (first, last),
        };
        let names = &self.draft.names;
        let range = rows(
            first[0][0].first.subscript(0, names)?,
            last[0][0].first.subscript(0, names)?,
        );
        if is_placeholder(&first[0][0].first.name) {
            let body = self.queries(&range)?;
            return Ok(Block::Loop { range, body });
        }
        let mut body = Vec::new();
        for (in_first, in_last) in first.iter().zip(last) {
            let fields = in_first
                .iter()
                .zip(in_last)
                .map(|(in_first, in_last)| self.column(in_first, in_last, &range));
            body.push(Block::Line(fields.collect::<Parsed<_>>()?));
        }
        Ok(Block::Loop { range, body })
    }

    /// Declares a field of every row, from the way that the first row and the last row write it.
    fn column(&mut self, in_first: &Field, in_last: &Field, range: &Range) -> Parsed<VariableId> {
        let name = &in_first.first.name;
        if in_first.first.subscripts.len() == 1 && in_first.last.is_none() {
            return Ok(self.draft.declare(name, Some(range), false, None));
        }
        require(in_first.first.subscripts.len() == 2)?;
        let end_of = |field: &'_ Field| field.last.clone().unwrap_or_else(|| field.first.clone());
        let span = Span {
            first: self.in_every_row(&in_first.first, &in_last.first, range)?,
            last: self.in_every_row(&end_of(in_first), &end_of(in_last), range)?,
        };
        let variable = self.draft.declare(name, Some(range), false, Some(span));
        if in_first.is_joined {
            self.draft.join(variable);
        }
        Ok(variable)
    }

    /// One end of a row's list as an expression for any row, worked out from the first and the last row. It is the
    /// same in all rows (`W`), is a length that the row gives (`K_i`), or moves with the row's number, as in a
    /// triangle.
    fn in_every_row(&self, in_first: &Written, in_last: &Written, range: &Range) -> Parsed<Expr> {
        let row = Expr::Index(row_index());
        let general = |written: &Written, own_row: &Expr| {
            let with_row = |part: &Expr| match part {
                Expr::Place(place) if place.subscripts == [own_row.clone()] => {
                    Some(Expr::Place(Place::whole(place.variable).item(row.clone())))
                }
                _ => None,
            };
            Ok(written.subscript(1, &self.draft.names)?.map(&with_row))
        };
        let first = general(in_first, &range.span.first)?;
        let last = general(in_last, &range.span.last)?;
        if first == last {
            return Ok(first);
        }
        let (base, offset) = last.without_offset();
        let (row_base, row_offset) = range.span.last.without_offset();
        match (&first, &range.span.first) {
            (Expr::Integer(first), Expr::Integer(first_row))
                if base == row_base || !last.has_place() =>
            {
                require(!last.has_place() || first - first_row == offset - row_offset)?;
                Ok(row.plus(first - first_row))
            }
            // The rows get shorter from their end, as in a triangle from N - 1 items down to one.
            (_, Expr::Integer(first_row))
                if last == Expr::Integer(1) && first.without_offset().0 == row_base =>
            {
                Ok(Expr::binary(
                    Operator::Subtract,
                    first.plus(*first_row),
                    row,
                ))
            }
            _ => Err(Mismatch),
        }
    }

    /// The lines of one query, from the blocks that are left or else from the story.
    fn queries(&mut self, range: &Range) -> Parsed<Vec<Block>> {
        let lines: Vec<&Vec<Token>> = self.formats.iter().flatten().collect();
        let mut forms: Parsed<Vec<WrittenForm>> =
            lines.iter().map(|line| written_form(line)).collect();
        if lines.is_empty() {
            forms = Ok(forms_in_story(self.story));
        }
        if let Ok(forms) = forms {
            require(!forms.is_empty())?;
            self.formats = &[];
            return Ok(vec![self.draft.declare_query(&forms, range)?]);
        }
        let (format, rest) = self.formats.split_first().ok_or(Mismatch)?;
        self.formats = rest;
        let mut body = Vec::new();
        for line in format {
            let names = self.draft.names.clone();
            body.push(self.line(&Cursor::new(&names, line).fields_to_end()?, Some(range))?);
        }
        Ok(body)
    }
}

/// The forms that head the items of a list in the story, as in "`1 x y`: add an edge".
fn forms_in_story(story: &str) -> Vec<WrittenForm> {
    let heading = regex!(
        r"(?m)^\s*- (?:(?:Type|Query) \$?[0-9]\$? ?: )?(?:`([^`]+)`|([0-9](?: [A-Za-z_0-9]+)*) ?:)"
    );
    let mut forms = Vec::new();
    for found in heading.captures_iter(story) {
        let written = found
            .get(1)
            .or(found.get(2))
            .map_or("", |written| written.as_str());
        forms.extend(written_form(&tokenise(written, Backticks::Literals)).ok());
    }
    forms
}
