//! An input's text and its values, each from the other.

use std::collections::VecDeque;

use anyhow::{Context, Result, bail, ensure};
use serde_json::value::RawValue;

use super::{Block, Data, Env, Kind, Spec, Val};
use crate::util::to_json;

/// The variable is not written as a number. A format block does not always show that.
#[derive(Debug)]
pub enum NotNumber {
    /// Each item is a string.
    Words(usize),
    /// Its items are the characters of one string.
    Joined(usize),
}

impl std::fmt::Display for NotNumber {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a value is not an integer")
    }
}

impl std::error::Error for NotNumber {}

fn integer(text: &str) -> Option<i128> {
    text.parse()
        .ok()
        .filter(|number: &i128| number.to_string() == text)
}

impl Spec {
    pub fn decode(&self, input: &str) -> Result<Vec<Data>> {
        let mut lines = input.trim_end().lines();
        let Some(layout) = &self.layout else {
            ensure!(
                lines.clone().count() == self.vars.len(),
                "it does not have one line for each argument"
            );
            let argument = |(var, line): (&super::Var, &str)| {
                from_json(line, var.kind, var.dims.len()).context(var.name.clone())
            };
            return Ok(vec![
                self.vars
                    .iter()
                    .zip(lines)
                    .map(argument)
                    .collect::<Result<_>>()?,
            ]);
        };
        let count = match self.cases {
            Some(_) => lines
                .next()
                .and_then(|line| line.trim().parse().ok())
                .context("it does not start with the number of cases")?,
            None => 1,
        };
        ensure!(count <= input.len().max(1), "it ends too soon");
        let mut reader = Reader {
            spec: self,
            lines: lines.collect(),
            data: Vec::new(),
        };
        let cases = (0..count)
            .map(|_| reader.case(layout))
            .collect::<Result<_>>()?;
        ensure!(reader.lines.is_empty(), "it has more lines than its format");
        Ok(cases)
    }

    pub fn encode(&self, cases: &[Data]) -> String {
        let Some(layout) = &self.layout else {
            let arguments = cases.iter().flat_map(|data| self.vars.iter().zip(data));
            return arguments
                .map(|(var, val)| written(val, var.kind, var.dims.len(), true))
                .collect::<Vec<_>>()
                .join("\n");
        };
        let mut out = self
            .cases
            .as_ref()
            .map(|_| format!("{}\n", cases.len()))
            .unwrap_or_default();
        for data in cases {
            let mut line = |vars: &[usize], row: Option<usize>| {
                let field = |&id: &usize| {
                    let (var, val) = (
                        &self.vars[id],
                        row.map_or(&data[id], |row| &data[id].items()[row]),
                    );
                    written(
                        val,
                        var.kind,
                        var.dims.len() - usize::from(row.is_some()),
                        false,
                    )
                };
                out.push_str(
                    &vars
                        .iter()
                        .map(field)
                        .filter(|text| !text.is_empty())
                        .collect::<Vec<_>>()
                        .join(" "),
                );
                out.push('\n');
            };
            for block in layout {
                match block {
                    Block::Line(vars) => line(vars, None),
                    Block::Rows(lines) => (0..data[lines[0][0]].items().len())
                        .for_each(|row| lines.iter().for_each(|vars| line(vars, Some(row)))),
                    Block::Queries { tag, forms } => {
                        for (row, val) in data[*tag].items().iter().enumerate() {
                            let form = forms
                                .iter()
                                .filter(|form| *val == Val::Int(form.0))
                                .flat_map(|form| &form.1);
                            line(
                                &[tag].into_iter().chain(form).copied().collect::<Vec<_>>(),
                                Some(row),
                            );
                        }
                    }
                }
            }
        }
        out
    }

    /// For each variable that only some forms of query have: the tag, and the forms that have it.
    pub fn presence(&self, var: usize) -> Option<(usize, Vec<i128>)> {
        self.layout.iter().flatten().find_map(|block| {
            let Block::Queries { tag, forms } = block else {
                return None;
            };
            let having: Vec<_> = forms
                .iter()
                .filter(|form| form.1.contains(&var))
                .map(|form| form.0)
                .collect();
            (!having.is_empty()).then_some((*tag, having))
        })
    }
}

fn from_json(text: &str, kind: Kind, depth: usize) -> Result<Val> {
    Ok(match (kind, depth) {
        (Kind::Text, 1) => Val::text(&serde_json::from_str::<String>(text)?),
        (Kind::Boolean, 0) => Val::Int(serde_json::from_str::<bool>(text)?.into()),
        (_, 0) => Val::Int(integer(text.trim()).context("it is not an integer")?),
        _ => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            Val::List(
                items
                    .iter()
                    .map(|item| from_json(item.get(), kind, depth - 1))
                    .collect::<Result<_>>()?,
            )
        }
    })
}

fn written(val: &Val, kind: Kind, depth: usize, json: bool) -> String {
    let items = || {
        val.items()
            .iter()
            .map(|item| written(item, kind, depth - 1, json))
            .collect::<Vec<_>>()
    };
    match (val, kind) {
        (Val::Int(number), Kind::Boolean) => (*number != 0).to_string(),
        (Val::Int(number), _) => number.to_string(),
        (_, Kind::Text) if depth == 1 && json => to_json(&val.to_text()),
        (_, Kind::Text) if depth == 1 => val.to_text(),
        _ if json => format!("[{}]", items().join(",")),
        _ => items().join(" "),
    }
}

struct Reader<'a> {
    spec: &'a Spec,
    lines: VecDeque<&'a str>,
    data: Data,
}

impl Reader<'_> {
    fn case(&mut self, layout: &[Block]) -> Result<Data> {
        self.data = vec![Val::Unset; self.spec.vars.len()];
        for block in layout {
            match block {
                Block::Line(vars) => self.line(vars, None)?,
                Block::Rows(lines) => {
                    for row in 0..self.start_rows(&lines.concat())? {
                        lines
                            .iter()
                            .try_for_each(|vars| self.line(vars, Some(row)))?;
                    }
                }
                Block::Queries { tag, forms } => {
                    let all: Vec<_> = [*tag]
                        .into_iter()
                        .chain(forms.iter().flat_map(|form| form.1.clone()))
                        .collect();
                    for row in 0..self.start_rows(&all)? {
                        let found = self
                            .lines
                            .front()
                            .and_then(|line| integer(line.split_whitespace().next()?));
                        let form = forms
                            .iter()
                            .find(|form| Some(form.0) == found)
                            .context("a query has none of the forms")?;
                        self.line(&[&[*tag], &form.1[..]].concat(), Some(row))?;
                    }
                }
            }
        }
        Ok(std::mem::take(&mut self.data))
    }

    fn length(&self, var: usize, depth: usize, row: Option<usize>) -> Result<usize> {
        let (mut env, var) = (Env::new(self.spec, &self.data), &self.spec.vars[var]);
        env.index[0] = row.map(|row| (var.dims[0].first + row as i128) as i32);
        let length = var.dims[depth]
            .length
            .as_ref()
            .and_then(|length| usize::try_from(env.eval(length).ok()?).ok());
        length.with_context(|| format!("{} has no length", var.name))
    }

    fn start_rows(&mut self, vars: &[usize]) -> Result<usize> {
        let count = self.length(vars[0], 0, None)?;
        ensure!(count <= self.lines.len() + 1, "it ends too soon");
        vars.iter()
            .for_each(|var| self.data[*var] = Val::List(vec![Val::Absent; count]));
        Ok(count)
    }

    fn line(&mut self, vars: &[usize], row: Option<usize>) -> Result<()> {
        let line = self.lines.pop_front().unwrap_or_default();
        let mut words = line.split_whitespace();
        for &id in vars {
            let (var, depth) = (&self.spec.vars[id], usize::from(row.is_some()));
            let is_list = var.dims.len() - depth > usize::from(var.kind == Kind::Text);
            let count = if is_list {
                self.length(id, depth, row)?
            } else {
                1
            };
            let found: Vec<_> = words.by_ref().take(count).collect();
            match found[..] {
                [joined] if count > 1 && joined.len() == count => bail!(NotNumber::Joined(id)),
                _ => ensure!(found.len() == count, "a line ends before {}", var.name),
            }
            let item = |word: &&str| match var.kind {
                Kind::Text => Ok(Val::text(word)),
                _ => integer(word).map(Val::Int).ok_or(NotNumber::Words(id)),
            };
            let mut items = found.iter().map(item).collect::<Result<Vec<_>, _>>()?;
            let val = if is_list {
                Val::List(items)
            } else {
                items.remove(0)
            };
            match (&mut self.data[id], row) {
                (Val::List(rows), Some(row)) => rows[row] = val,
                (whole, _) => *whole = val,
            }
        }
        ensure!(
            words.next().is_none(),
            "a line has more values than its format"
        );
        Ok(())
    }
}
