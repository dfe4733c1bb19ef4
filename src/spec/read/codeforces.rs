//! Reads a Codeforces statement into a [`Draft`], the first stage of making its specification.
//!
//! Codeforces describes the *layout*, which says what stands on each line of the input, in prose. "Each of the next m
//! lines contains two integers u and v (1 <= u, v <= n) — the ends of a road" becomes a loop from 1 to `m` over a
//! line with `u` and `v`. The parenthesis and the words after the dash are not read here. They are handed on as
//! *passages*, which are turned into rules later.
//!
//! A *field* is one value or one list on a line, a *row* is one round of a loop, and a *span* is the first and last
//! subscript of a list. A *form* is one of the shapes that a query's line can have, such as `1 l r`, and its *tag* is
//! the value that it starts with. [`ProseReader`] takes the sentences in order.
//!
//! In the phrases that are matched, `(a|b)` is a choice and `[a]` is optional.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::descriptions::Property;
use super::draft::{Draft, Passage, Role, rows};
use super::fields::{Field, Written, WrittenForm, written_form};
use super::indices::row_index;
use super::lines::{Lines, Values};
use super::phrases::{contains, find, match_at};
use super::sentences::{Sections, Sentence, closing_bracket, sentences, shown};
use super::tokens::{Backticks, Class, Token, tokenise};
use crate::spec::syntax::{Block, Expr, Kind, Range, Span, VariableId};

const TEST_CASES: &str = "(test cases|testcases|test - cases|tests|data sets|datasets|sets of input \
    |input sets|scenarios)";
/// The words with which the description of some values can start.
const DESCRIBES: &str = "([,|:|;] [each] (where|representing|denoting|describing|indicating|which|that \
    |corresponding|giving|meaning|specifying|respectively|denotes|in)|(,|:|;) (the|a|an)|—|-)";

pub fn draft(sections: &Sections) -> Draft {
    let all = sentences(sections.input.unwrap_or_default(), Backticks::Literals);
    let mut reader = ProseReader {
        draft: Draft::default(),
        sentences: &all,
        next: 0,
        announced: None,
    };
    while let Some(sentence) = all.get(reader.next) {
        reader.next += 1;
        reader.sentence(sentence);
    }
    reader.draft
}

/// A sentence with its parentheses taken out.
struct Dissected {
    main: Vec<Token>,
    parentheses: Vec<Vec<Token>>,
    /// A promise that follows a semicolon.
    addition: Vec<Token>,
}

fn dissect(tokens: &[Token]) -> Dissected {
    let end = find("(;|,) [and] it is guaranteed", tokens).unwrap_or(tokens.len());
    let addition = tokens
        .get(end + 1..)
        .unwrap_or_default()
        .iter()
        .skip_while(|token| token.is("and"))
        .cloned()
        .collect();
    let mut dissected = Dissected {
        main: Vec::new(),
        parentheses: Vec::new(),
        addition,
    };
    let mut position = 0;
    while position < end {
        // Parentheses in a formula, as in (n - 1), stay where they are.
        let close = if tokens[position].is("(") {
            closing_bracket(&tokens[..end], position)
        } else {
            None
        };
        let inside = close.map_or(&[][..], |close| &tokens[position + 1..close]);
        if inside
            .iter()
            .any(|token| token.is_comparison() || token.is_prose())
        {
            dissected.parentheses.push(inside.to_vec());
            position += inside.len() + 2;
        } else {
            dissected.main.push(tokens[position].clone());
            position += 1;
        }
    }
    dissected
}

struct ProseReader<'a> {
    draft: Draft,
    sentences: &'a [Sentence],
    next: usize,
    /// The number of lines that a sentence has announced without saying what is on them.
    announced: Option<Expr>,
}

impl ProseReader<'_> {
    /// Reads a sentence as a list of query forms, a description of lines, a definition or a description of an item.
    /// Anything else is handed on as a remark.
    fn sentence(&mut self, sentence: &Sentence) {
        let names_before = self.draft.names.clone();
        let rule_count = self.draft.rules.len();
        let passage_count = self.draft.passages.len();
        let announced_before = self.announced.clone();
        if self.form_of_query(sentence).is_ok() || self.line_sentence(sentence).is_ok() {
            return;
        }
        // A failed reading may have declared some variables already, so its changes are undone.
        self.draft.names = names_before;
        self.draft.rules.truncate(rule_count);
        self.draft.passages.truncate(passage_count);
        self.announced = announced_before;
        if self.definition(sentence).is_err() && self.item_sentence(sentence).is_err() {
            self.add(sentence.tokens.clone(), Some(&sentence.text), Role::Remark);
        }
    }

    /// "Let L = l_1 + ... + l_n".
    fn definition(&mut self, sentence: &Sentence) -> Parsed<()> {
        let mut cursor = Cursor::new(&self.draft.names, &sentence.tokens);
        cursor.expect("let")?;
        let name = cursor.take(Class::Word)?.text.clone();
        cursor.expect("(=|be|denote)")?;
        let meaning = cursor.first_of(&[Cursor::term, |cursor| {
            Ok(cursor.sum_as_subject()?.concat().remove(0))
        }])?;
        require(
            cursor.is_at_end()
                && meaning.free_indices().is_empty()
                && !self.draft.names.is_known(&name),
        )?;
        self.draft.names.define(&name, meaning);
        Ok(())
    }

    /// "The j-th integer on the i-th line is a_{i,j} (1 <= a_{i,j} <= 9) — its height", which names what came before.
    fn item_sentence(&mut self, sentence: &Sentence) -> Parsed<()> {
        let dissected = dissect(&sentence.tokens);
        let mut cursor = Cursor::new(&self.draft.names, &dissected.main);
        cursor.eat("(here|where) [,]");
        if cursor.attempt(Cursor::numbered).is_some() {
            cursor.expect(
                "(integer|number|value|character|element|of (them|these [integers|numbers]))",
            )?;
            cursor.attempt(|cursor| {
                cursor.expect("(on|in|of)")?;
                cursor.numbered()?;
                cursor.expect("(line|row|of (these|the) lines)")
            });
            cursor.eat("(is|,)");
        }
        let variable = cursor.named()?.place().ok_or(Mismatch)?.variable;
        require(
            cursor.is_at_end()
                || cursor.sees(DESCRIBES)
                || cursor.sees("(is the|denotes|represents|describes)"),
        )?;
        let description = &dissected.main[cursor.position..];
        self.add_rest(&dissected, description, &[variable]);
        Ok(())
    }

    fn add(&mut self, tokens: Vec<Token>, text: Option<&str>, role: Role) {
        let text = text.map_or_else(|| shown(&tokens), str::to_owned);
        self.draft.passages.push(Passage {
            tokens,
            text,
            visible: self.draft.names.symbols.len(),
            role,
        });
    }

    /// Adds what is left of a sentence once its values are declared.
    fn add_rest(&mut self, dissected: &Dissected, description: &[Token], variables: &[VariableId]) {
        for inside in &dissected.parentheses {
            let is_formula = inside.iter().any(Token::is_comparison);
            self.add(
                inside.clone(),
                None,
                if is_formula {
                    Role::Constraint
                } else {
                    Role::Description(variables.to_vec())
                },
            );
        }
        if !description.is_empty() {
            self.add(
                description.to_vec(),
                None,
                Role::Description(variables.to_vec()),
            );
        }
        if !dissected.addition.is_empty() {
            self.add(dissected.addition.clone(), None, Role::Constraint);
        }
    }

    /// Reads a sentence such as "The second line contains n integers a_1, ..., a_n", declares its variables and adds
    /// their line to the layout.
    fn line_sentence(&mut self, sentence: &Sentence) -> Parsed<()> {
        let dissected = dissect(&sentence.tokens);
        let tokens = &dissected.main;
        let mut cursor = Cursor::new(&self.draft.names, tokens);
        let lines = cursor.lines()?;
        let mut position = cursor.position;
        let first_values = cursor.attempt(Cursor::values_after_introduction);
        let count = match &lines {
            Lines::Rows(count) => Some(count.clone()),
            Lines::Announced => Some(self.announced.clone().ok_or(Mismatch)?),
            Lines::One | Lines::Same => None,
        };
        let Some(values) = first_values else {
            // The next sentence says what is on these lines.
            self.announced = Some(count.ok_or(Mismatch)?);
            self.add_rest(&dissected, &tokens[position..], &[]);
            return Ok(());
        };
        position = cursor.position;

        // Two kinds of counted lines make no loop. "Two lines contain s and t" has one value on each line, and a line
        // for each test case is repeated already, since the layout describes one case.
        let is_one_each = matches!(count, Some(Expr::Integer(count)) if count == values.fields.len() as i128)
            && values.count.is_none();
        let is_each_case =
            count.is_some() && count == self.draft.names.spec.case_count.map(Expr::variable);
        let mut row = match count {
            Some(count) if !is_one_each && !is_each_case => Some(rows(Expr::Integer(1), count)),
            _ => None,
        };
        let is_same_line = matches!(lines, Lines::Same)
            && (contains("same line", tokens)
                || values
                    .count
                    .as_ref()
                    .is_some_and(|count| !count.free_indices().is_empty()));
        if is_same_line && let Some(Block::Loop { range, .. }) = self.draft.names.spec.layout.last()
        {
            row = Some(range.clone());
        }

        let mut variables = self.declare_values(values, row.as_ref(), sentence)?;
        while let Some(more) = self.further_values(tokens, &mut position) {
            variables.extend(self.declare_values(more, row.as_ref(), sentence)?);
        }
        position = end_of_values(tokens, position)?;
        self.add_rest(&dissected, &tokens[position..], &variables);
        self.lay_out(variables, row, is_same_line, is_one_each);
        self.announced = None;
        Ok(())
    }

    /// Reads more named values of the same line, as in "and then m integers b_i", and moves `position` past them.
    fn further_values(&self, tokens: &[Token], position: &mut usize) -> Option<Values> {
        let mut cursor = Cursor::new(&self.draft.names, tokens);
        cursor.position = *position;
        let more = cursor.attempt(|cursor| {
            cursor.expect("(, [and]|and|[,] [and] (followed by|then))")?;
            let values = cursor.values_of_line()?;
            require(!values.fields.is_empty())?;
            Ok(values)
        });
        *position = cursor.position;
        more
    }

    /// Adds the variables to the layout: at the end of the last line if `is_same_line`, in a loop if there is a
    /// `row`, on a line each if `is_one_each`, and otherwise on one new line. A first variable that stands alone,
    /// once test cases have been mentioned, is the number of test cases instead.
    fn lay_out(
        &mut self,
        variables: Vec<VariableId>,
        row: Option<Range>,
        is_same_line: bool,
        is_one_each: bool,
    ) {
        let speaks_of_cases = self.sentences[..self.next]
            .iter()
            .any(|sentence| contains(TEST_CASES, &sentence.tokens));
        let spec = &mut self.draft.names.spec;
        if variables == [0] && spec.variables[0].depth() == 0 && speaks_of_cases {
            spec.case_count = Some(0);
            return;
        }
        let last_line = match spec.layout.last_mut() {
            Some(Block::Loop { body, .. }) => body.last_mut(),
            other => other,
        };
        match (last_line, row) {
            (Some(Block::Line(fields)), _) if is_same_line => fields.extend(variables),
            (_, Some(range)) => spec.layout.push(Block::Loop {
                range,
                body: vec![Block::Line(variables)],
            }),
            _ if is_one_each => spec.layout.extend(
                variables
                    .into_iter()
                    .map(|variable| Block::Line(vec![variable])),
            ),
            _ => spec.layout.push(Block::Line(variables)),
        }
    }

    /// Declares a variable for each field. A single name with a count, as in "n integers a_i", is a list.
    fn declare_values(
        &mut self,
        mut values: Values,
        row: Option<&Range>,
        sentence: &Sentence,
    ) -> Parsed<Vec<VariableId>> {
        if values.fields.is_empty() {
            values
                .fields
                .push(self.unnamed_field(values.are_characters));
        }
        let is_one_name_for_many = values.fields.len() == 1 && values.fields[0].last.is_none();
        let stated_length = values.take_length_of_list().or(values.count.clone());
        let length = if is_one_name_for_many {
            stated_length
        } else {
            None
        };

        let mut variables = Vec::new();
        for field in &values.fields {
            let span = self.span_of_field(field, length.as_ref(), row)?;
            variables.push(self.declare_value(field, span, &values, row));
        }
        if values.are_characters {
            values.properties = values
                .properties
                .into_iter()
                .map(|property| match property {
                    Property::Value(condition) => Property::Content(condition),
                    other => other,
                })
                .collect();
        }
        if !values.properties.is_empty() {
            self.add(
                sentence.tokens.clone(),
                Some(&sentence.text),
                Role::Declaration(variables.clone(), values.properties),
            );
        }
        Ok(variables)
    }

    /// The positions that a field's items have, or `None` for a single value. They may depend on the row, as in
    /// "k_i integers", which is a mismatch on a line that is not repeated.
    fn span_of_field(
        &self,
        field: &Field,
        length: Option<&Expr>,
        row: Option<&Range>,
    ) -> Parsed<Option<Span>> {
        let written = match length {
            Some(length) => Some(Span {
                first: Expr::Integer(1),
                last: length.clone(),
            }),
            None => field.span(&self.draft.names)?,
        };
        let Some(written) = written else {
            return Ok(None);
        };
        let span = Span {
            first: with_row_index(&written.first),
            last: with_row_index(&written.last),
        };
        require(row.is_some() || span.count().free_indices().is_empty())?;
        Ok(Some(span))
    }

    /// Declares the variable for one field of `values`.
    fn declare_value(
        &mut self,
        field: &Field,
        span: Option<Span>,
        values: &Values,
        row: Option<&Range>,
    ) -> VariableId {
        // A name can be written with the row's subscript, like `u_i`, or without it, like a bare `u`.
        let subscripts = &field.first.subscripts;
        let is_one_value = field.last.is_none() && (span.is_none() || values.are_characters);
        let starts_with_index = subscripts.first().is_some_and(|first| is_index(first));
        let writes_row =
            row.is_some() && (subscripts.len() > 1 || is_one_value && starts_with_index);
        let name = if span.is_some() || writes_row {
            field.first.name.clone()
        } else {
            field.first.full_name()
        };

        let variable = self.draft.declare(&name, row, !writes_row, span);
        if field.is_joined || values.are_characters {
            self.draft.join(variable);
        }
        if let Some(length_name) = &values.length_name {
            let names = &mut self.draft.names;
            names.spec.variables[variable].kind = Kind::String;
            names.define(length_name, Expr::Length(names.in_row(variable)));
        }
        variable
    }

    /// Values with no name take the first new name in this sentence or the next, as in "n integers (1 <= a_i <= 9)".
    fn unnamed_field(&self, is_string: bool) -> Field {
        let names = &self.draft.names;
        for sentence in self.sentences[self.next - 1..].iter().take(2) {
            let is_next_line = !std::ptr::eq(sentence, &self.sentences[self.next - 1])
                && Cursor::new(names, &sentence.tokens).lines().is_ok();
            if is_next_line {
                continue;
            }
            for (position, pair) in sentence.tokens.windows(2).enumerate() {
                if pair[0].class == Class::Word && pair[1].is("_") && !names.is_known(&pair[0].text)
                {
                    let mut cursor = Cursor::new(names, &sentence.tokens[position..]);
                    if let Ok(field) = cursor.field(|_| true) {
                        return Field {
                            last: None,
                            is_joined: false,
                            ..field
                        };
                    }
                }
            }
        }
        let name = if is_string { "s" } else { "a" };
        Field {
            first: Written {
                name: name.to_owned(),
                subscripts: Vec::new(),
            },
            last: None,
            is_joined: false,
        }
    }

    /// A list of forms such as "1 l r (1 <= l <= r <= n) — reverse the segment", after lines have been announced.
    fn form_of_query(&mut self, first: &Sentence) -> Parsed<()> {
        require(first.is_item && form_at_start(first).is_some())?;
        let range = rows(Expr::Integer(1), self.announced.clone().ok_or(Mismatch)?);
        let mut forms = Vec::new();
        let mut items = Vec::new();
        let start = self.next - 1;
        let last_item = (start..self.sentences.len()).rfind(|at| {
            self.sentences[*at].is_item && form_at_start(&self.sentences[*at]).is_some()
        });
        for sentence in &self.sentences[start..=last_item.ok_or(Mismatch)?] {
            match form_at_start(sentence) {
                Some((form, dissected, length)) if sentence.is_item => {
                    items.push((Some((form.tag.clone(), dissected, length)), sentence));
                    forms.push(form);
                }
                _ => items.push((None, sentence)),
            }
        }
        let query = self.draft.declare_query(&forms, &range)?;
        self.draft.names.spec.layout.push(Block::Loop {
            range,
            body: vec![query],
        });
        for (form, sentence) in &items {
            let Some((tag, dissected, length)) = form else {
                self.add(sentence.tokens.clone(), Some(&sentence.text), Role::Remark);
                continue;
            };
            // A constraint in one form's item is about that form alone.
            let number = forms.iter().position(|form| form.tag == *tag).unwrap_or(0) + 1;
            let number = if let Expr::Integer(value) = tag {
                *value as usize
            } else {
                number
            };
            let lead_in = tokenise(
                &format!("for queries of type {number}:"),
                Backticks::Literals,
            );
            for inside in &dissected.parentheses {
                self.add(
                    [&lead_in[..], inside].concat(),
                    Some(&shown(inside)),
                    Role::Constraint,
                );
            }
            self.add(
                dissected.main[*length..].to_vec(),
                None,
                Role::Description(Vec::new()),
            );
        }
        self.next = start + items.len();
        self.announced = None;
        Ok(())
    }
}

/// The form that an item starts with, the item's parts, and how many of its tokens the form takes.
fn form_at_start(sentence: &Sentence) -> Option<(WrittenForm, Dissected, usize)> {
    let dissected = dissect(&sentence.tokens);
    let first = dissected.main.first()?;
    if first.class == Class::Literal && first.text.contains(' ') {
        return Some((
            written_form(&tokenise(&first.text, Backticks::Literals)).ok()?,
            dissected,
            1,
        ));
    }
    let length = 1 + dissected.main[1..]
        .iter()
        .take_while(|token| token.is_math && !token.is_any(&["—", ":"]))
        .count();
    Some((
        written_form(&dissected.main[..length]).ok()?,
        dissected,
        length,
    ))
}

/// Replaces `i` and `j`, which statements use for the number of a row, with the index that the layout uses for it.
fn with_row_index(expr: &Expr) -> Expr {
    expr.map(&|part| matches!(part, Expr::Index('i' | 'j')).then_some(Expr::Index(row_index())))
}

/// Whether a subscript is one of the letters that statements use as an index.
fn is_index(subscript: &[Token]) -> bool {
    match subscript {
        [only] => matches!(only.text.as_str(), "i" | "j" | "k"),
        _ => false,
    }
}

/// Skips closing words such as "are given on the same line". What follows must be the sentence's end or a description
/// of the values. Anything else might name more values, so it is a mismatch.
fn end_of_values(tokens: &[Token], position: usize) -> Parsed<usize> {
    const CLOSING_WORDS: &str = "[[is|are] (given|provided|written)|follow|follows] [(in|on) the same line] \
        [of the (array|sequence)]";
    let end = match_at(CLOSING_WORDS, tokens, position).unwrap_or(position);
    let is_finished = tokens[end..]
        .iter()
        .all(|token| token.is_any(&[";", ",", ":", "."]));
    require(is_finished || match_at(DESCRIBES, tokens, end).is_some())?;
    Ok(end)
}
