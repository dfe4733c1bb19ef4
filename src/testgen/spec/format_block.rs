//! Reads AtCoder's picture of an input, such as `N M`, `A_1 ... A_N`, `u_1 v_1`, `...`, `u_M v_M`, into a layout.

use super::{Block, Cases, Dim, Expr, Op, Place, Spec, Var, formula};
use crate::util::regex;

/// One variable on one line.
#[derive(Clone, Debug)]
struct Field {
    name: String,
    /// Without the subscript that a run goes over.
    subs: Vec<String>,
    /// The first and last subscript of a run such as `A_1 ... A_N`.
    run: Option<(String, String)>,
}

/// No fields stand for a line of dots.
type Line = Vec<Field>;

pub fn is_format_line(text: &str) -> bool {
    !text.ends_with([':', ','])
        && !regex!(r"[A-Za-z]{2,} [a-z]{2,} [a-z]|[a-z]{3}\.$|^or$").is_match(text)
        && line(without_tag(text).1).is_some()
}

fn without_tag(text: &str) -> (Option<i128>, &str) {
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    first.parse().map_or((None, text), |tag| (Some(tag), rest))
}

fn line(text: &str) -> Option<Line> {
    let token = regex!(
        r"^ ?(?:(\.\.\.|:|⋮)|([A-Za-z]+'?)(?:_(?:([A-Za-z]|[0-9]+)|\{((?:[^{}]|\{[^{}]*\})*)\})|((?:\[[^\]]*\])+))?)"
    );
    let (mut fields, mut rest, mut after_dots): (Line, _, _) = (Vec::new(), text.trim(), false);
    while !rest.is_empty() {
        let found = token.captures(rest)?;
        rest = &rest[found[0].len()..];
        let Some(name) = found.get(2).map(|name| name.as_str().to_owned()) else {
            after_dots = true;
            continue;
        };
        let written = (3..=5)
            .find_map(|group| found.get(group))
            .map_or("", |subs| subs.as_str());
        let mut subs: Vec<_> = written
            .split([',', '[', ']'])
            .map(|sub| sub.trim().to_owned())
            .filter(|sub| !sub.is_empty())
            .collect();
        let follows = |before: &str, sub: &str| {
            after_dots
                || before
                    .parse::<i64>()
                    .is_ok_and(|before| sub.parse() == Ok(before + 1))
        };
        match (
            fields.last_mut().filter(|field| field.name == name),
            subs.split_last(),
        ) {
            (
                Some(Field {
                    subs: outer,
                    run: Some((_, last)),
                    ..
                }),
                Some((sub, own)),
            ) if outer == own && follows(last, sub) => last.clone_from(sub),
            (Some(field), Some((sub, own)))
                if field.run.is_none()
                    && field
                        .subs
                        .split_last()
                        .is_some_and(|(last, outer)| outer == own && follows(last, sub)) =>
            {
                field.run = field.subs.pop().zip(subs.pop());
            }
            _ if after_dots => return None,
            _ => fields.push(Field {
                name,
                subs,
                run: None,
            }),
        }
        after_dots = false;
    }
    (!after_dots || fields.is_empty()).then_some(fields)
}

/// `blocks` are the pictures in order: the whole input, then a test case or the forms of a query.
pub fn read(spec: &mut Spec, blocks: &[Vec<String>]) -> Option<()> {
    let (main, forms) = blocks.split_first()?;
    let lines: Vec<_> = main.iter().map(|text| line(text)).collect::<Option<_>>()?;
    let names = |line: &Line| {
        line.iter()
            .map(|field| field.name.clone())
            .collect::<Vec<_>>()
    };
    let stands_for =
        |line: &Line, what: &regex::Regex| matches!(&line[..], [only] if what.is_match(&only.name));
    if let ([count, first, ..], None) = (&lines[..], &spec.cases)
        && stands_for(first, regex!(r"(?i)^(case|test|testcase)$"))
    {
        spec.cases = Some(Cases {
            name: names(count).concat(),
            fewest: 1,
            most: 0,
            totals: Vec::new(),
        });
        return read(spec, forms);
    }
    let (mut layout, mut at, mut forms) =
        (Vec::new(), 0, Some(forms).filter(|forms| !forms.is_empty()));
    while let Some(first) = lines.get(at) {
        let row = first
            .first()?
            .subs
            .first()
            .filter(|row| row.parse::<i8>().is_ok());
        let in_row = |line: &&Line| {
            row.is_some() && line.first().is_some_and(|field| field.subs.first() == row)
        };
        let mut period = lines[at..].iter().take_while(in_row).count();
        period = (1..period)
            .find(|step| names(&lines[at + step]) == names(first))
            .unwrap_or(period);
        let repeats = |line: &&Line| {
            line.is_empty()
                || lines[at..at + period]
                    .iter()
                    .any(|own| names(own) == names(line))
        };
        let rows: Vec<_> = lines[at..]
            .iter()
            .take_while(repeats)
            .filter(|line| !line.is_empty())
            .collect();
        if period == 0 || rows.len() <= period {
            layout.push(Block::Line(
                first
                    .iter()
                    .map(|field| declare(spec, field, None))
                    .collect::<Option<_>>()?,
            ));
            at += 1;
            continue;
        }
        let dim = span(spec, row?, rows.last()?[0].subs.first()?)?;
        layout.push(
            match stands_for(first, regex!(r"(?i)^(query|event|op|operation)$")) {
                true => queries(spec, &forms.take()?.concat(), &dim)?,
                false => table(spec, &rows, period, &dim)?,
            },
        );
        at += lines[at..].iter().take_while(repeats).count();
    }
    spec.layout = Some(layout);
    forms.is_none().then_some(())
}

fn span(spec: &Spec, first: &str, last: &str) -> Option<Dim> {
    let first = first.parse().ok()?;
    Some(Dim {
        first,
        length: Some(formula::expr(spec, last)?.plus(1 - first)),
    })
}

/// `rows` is the outer list of a variable that has a value in each row.
fn declare(spec: &mut Spec, field: &Field, rows: Option<&Dim>) -> Option<usize> {
    let name = match (rows, &field.subs[..]) {
        (None, []) | (Some(_), [] | [_]) => field.name.clone(),
        (None, [sub]) if field.run.is_none() => format!("{}_{sub}", field.name),
        _ => return None,
    };
    let mut dims: Vec<_> = rows.cloned().into_iter().collect();
    if let Some((first, last)) = &field.run {
        let Dim { first, length } = span(spec, first, last)?;
        // The first row's length is `K_1`, and so each row's is `K_i`.
        let own_row = |part: &Expr| match (part, rows) {
            (Expr::At(Place { var, subs }), Some(rows)) if subs[..] == [Expr::Num(rows.first)] => {
                Some(Expr::At(Place {
                    var: *var,
                    subs: vec![Expr::Index(0)],
                }))
            }
            _ => None,
        };
        dims.push(Dim {
            first,
            length: length.map(|length| length.map(&own_row)),
        });
    }
    spec.var(&name).is_none().then(|| {
        spec.vars.push(Var {
            name,
            dims,
            ..Var::default()
        })
    })?;
    Some(spec.vars.len() - 1)
}

fn table(spec: &mut Spec, rows: &[&Line], period: usize, dim: &Dim) -> Option<Block> {
    let mut lines = Vec::new();
    for (first, second) in rows[..period].iter().zip(&rows[period..]) {
        let mut vars = Vec::new();
        for (field, below) in first.iter().zip(*second) {
            let grows = field.run.is_none() && field.subs.len() == 2 && below.run.is_some();
            let field = if grows {
                &Field {
                    subs: Vec::new(),
                    run: Some((field.subs[1].clone(), field.subs[1].clone())),
                    ..field.clone()
                }
            } else {
                field
            };
            let var = declare(spec, field, Some(dim))?;
            let shrinks = field
                .run
                .as_ref()
                .zip(below.run.as_ref())
                .is_some_and(|(run, below)| run.0 != below.0);
            // A triangle: each row is one longer or shorter than the last.
            if let Some(length) = spec.vars[var]
                .dims
                .get_mut(1)
                .filter(|_| grows || shrinks)
                .map(|dim| &mut dim.length)
            {
                *length = Some(Expr::op(
                    if grows { Op::Add } else { Op::Sub },
                    length.take()?,
                    Expr::Index(0).plus(-dim.first),
                ));
            }
            vars.push(var);
        }
        lines.push(vars);
    }
    (lines.len() == period).then_some(Block::Rows(lines))
}

fn queries(spec: &mut Spec, forms: &[String], dim: &Dim) -> Option<Block> {
    let outside = spec.vars.len();
    let declare_all = |spec: &mut Spec, text: &str| -> Option<Vec<usize>> {
        let shared =
            |spec: &Spec, field: &Field| spec.var(&field.name).filter(|var| *var >= outside);
        line(text)?
            .iter()
            .map(|field| shared(spec, field).or_else(|| declare(spec, field, Some(dim))))
            .collect()
    };
    if forms.iter().all(|form| without_tag(form).0.is_none()) {
        return Some(Block::Rows(
            forms
                .iter()
                .map(|form| declare_all(spec, form))
                .collect::<Option<_>>()?,
        ));
    }
    spec.vars.push(Var {
        name: QUERY_TYPE.to_owned(),
        dims: vec![dim.clone()],
        ..Var::default()
    });
    let form = |text: &String| {
        Some((
            without_tag(text).0?,
            declare_all(spec, without_tag(text).1)?,
        ))
    };
    let forms: Vec<_> = forms.iter().map(form).collect::<Option<_>>()?;
    spec.add(Expr::In(
        formula::expr(spec, QUERY_TYPE)?.into(),
        forms.iter().map(|form| form.0).collect(),
    ));
    Some(Block::Queries {
        tag: outside,
        forms,
    })
}

/// The name of the number that starts each query.
pub const QUERY_TYPE: &str = "querytype";
