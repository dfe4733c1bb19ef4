//! From a statement to a specification that accepts its examples.

use anyhow::{Context, Result, anyhow, ensure};

use super::graph::Claim;
use super::tex::plain;
use super::wire::NotNumber;
use super::{
    Cases, Data, Dim, Expr, Kind, Op, Place, Rule, Spec, Var, format_block, formula, input_prose,
    leetcode, sentences,
};
use crate::problem::{Content, Function};
use crate::statement::without_examples;
use crate::util::{excerpt, regex};

/// A longer sentence is no constraint that the rules here know, and some of them backtrack.
const LONGEST_SENTENCE: usize = 400;

/// A specification may have unread sentences. An error says why there is none at all.
pub fn read(content: &Content) -> Result<Spec> {
    let statement = without_examples(&content.statement.replace('\r', ""));
    let inputs = example_inputs(content);
    ensure!(
        !inputs.is_empty(),
        "the statement has no examples to check a specification against"
    );
    let (mut spec, constraints, prose) = match &content.function {
        Some(function) => of_function(function, &statement)?,
        None => of_stdin(&statement, &inputs)?,
    };
    let mut claims = Vec::new();
    for sentence in constraints {
        if sentence.len() > LONGEST_SENTENCE {
            spec.unread.push(excerpt(&sentence, LONGEST_SENTENCE));
        } else if let Some(found) = Claim::read(&spec, &sentence) {
            claims.extend(found.into_iter().map(|claim| (sentence.clone(), claim)));
        } else if sentences::read(&mut spec, &sentence).is_none()
            && case_count(&mut spec, &sentence).is_none()
        {
            spec.unread.push(sentence);
        }
    }
    let directed = regex!(r"\bdirected\b|one-way").is_match(&statement);
    let settle = |spec: &mut Spec, claims: Vec<(String, Claim)>| {
        for (sentence, claim) in claims {
            if claim.settle(spec, directed).is_none() {
                spec.unread.push(sentence);
            }
        }
    };
    settle(&mut spec, claims);
    let promised = leetcode::check_promises(&mut spec, &prose);
    settle(&mut spec, promised);
    ensure!(
        spec.cases.as_ref().is_none_or(|cases| cases.most > 0),
        "the number of test cases has no bound"
    );
    for (input, number) in inputs.iter().zip(1..) {
        let cases = spec
            .decode(input)
            .and_then(|cases| spec.check(&cases).map(|()| cases));
        spec.examples.push(
            cases.with_context(|| format!("what was read does not accept example {number}"))?,
        );
    }
    keep_grids_rectangular(&mut spec, &statement);
    Ok(spec)
}

/// Constraints often bound each row's length and leave it unsaid that the rows are equal. Where they are equal in
/// every example, generated rows are too.
fn keep_grids_rectangular(spec: &mut Spec, statement: &str) {
    let speaks_of_a_grid = regex!(r"(?i)\b(?:grid|matrix|board)\b").is_match(statement);
    for var in 0..spec.vars.len() {
        let Var { kind, dims, .. } = &spec.vars[var];
        let is_even = |data: &Data| {
            data[var]
                .items()
                .windows(2)
                .all(|rows| rows[0].items().len() == rows[1].items().len())
        };
        if dims.len() > 1
            && dims[1].length.is_none()
            && (*kind != Kind::Text || speaks_of_a_grid)
            && spec.examples.iter().flatten().all(is_even)
        {
            let [row, first] = [Expr::Index(0), Expr::Num(dims[0].first)].map(|sub| {
                Expr::Len(Place {
                    var,
                    subs: vec![sub],
                })
            });
            spec.rules.push(Rule {
                guard: None,
                holds: Expr::op(Op::Eq, row, first),
                is_hint: true,
            });
        }
    }
}

/// A row that was imported without its tests still shows their inputs in its statement.
fn example_inputs(content: &Content) -> Vec<String> {
    let statement = content.statement.replace('\r', "");
    match &content.function {
        _ if !content.examples.is_empty() => content
            .examples
            .iter()
            .map(|example| example.input.clone())
            .collect(),
        Some(function) => crate::collect::examples_in(&statement, Some(function), "")
            .into_iter()
            .flatten()
            .map(|example| example.input)
            .collect(),
        None => regex!(r"(?s)Sample Input [0-9]+:?\n+(.*?)\n+Sample Output")
            .captures_iter(&statement)
            .map(|found| found[1].replace("\n\n", "\n"))
            .collect(),
    }
}

/// The text under a heading, up to the next.
fn section<'a>(statement: &'a str, name: &str) -> Option<&'a str> {
    let headings: Vec<_> =
        regex!(r"(?m)^(?:#+ (.+?)|\**(Input|Output|Constraints|Notes?):?\**:?)[ \u{a0}]*$")
            .captures_iter(statement)
            .collect();
    let at = headings.iter().position(|found| {
        found
            .get(1)
            .or(found.get(2))
            .is_some_and(|title| title.as_str() == name)
    })?;
    Some(
        &statement[headings[at].get_match().end()
            ..headings
                .get(at + 1)
                .map_or(statement.len(), |next| next.get_match().start())],
    )
}

fn items(list: &str) -> Vec<String> {
    let lines = list
        .lines()
        .map(|line| plain(line.trim().trim_start_matches("- ")));
    let sentences = |line: String| {
        let marked = regex!(r"([a-z0-9]\.) ([A-Z][a-z]+ )").replace_all(&line, "$1\n$2");
        marked.lines().map(sentences::core).collect::<Vec<_>>()
    };
    lines
        .filter(|line| line != "-")
        .flat_map(sentences)
        .filter(|sentence| !sentence.is_empty())
        .collect()
}

/// The variables, the constraints, and the sentences of the prose that may promise more.
type Found = (Spec, Vec<String>, Vec<String>);

fn of_function(function: &Function, statement: &str) -> Result<Found> {
    let spec = leetcode::declare(function)?;
    let listed =
        section(statement, "Constraints").context("the statement has no list of constraints")?;
    let before = statement.split(listed).next().unwrap_or_default();
    let prose: Vec<_> = before
        .lines()
        .flat_map(|line| {
            plain(line)
                .split_inclusive(". ")
                .map(str::to_owned)
                .collect::<Vec<_>>()
        })
        .collect();
    let guarantees = prose
        .iter()
        .filter(|sentence| regex!(r"guaranteed|generated (?:such|so|in)").is_match(sentence));
    let listed = regex!(r"(?im)^[ *]*follow[- ]?up")
        .split(listed)
        .next()
        .unwrap_or_default();
    let constraints: Vec<_> = items(listed)
        .into_iter()
        .chain(guarantees.map(|sentence| sentences::core(sentence)))
        .collect();
    let constraints = leetcode::expand_names(&spec, function, &constraints, &prose);
    Ok((spec, constraints, prose))
}

fn of_stdin(statement: &str, inputs: &[String]) -> Result<Found> {
    let input = section(statement, "Input").context("the statement has no section on its input")?;
    let mut spec = Spec {
        layout: Some(Vec::new()),
        ..Spec::default()
    };
    let (blocks, constraints): (Vec<_>, Vec<_>) = match section(statement, "Constraints") {
        Some(listed) => {
            let lines: Vec<_> = input.lines().map(plain).collect();
            let blocks = lines
                .split(|line| line.is_empty() || !format_block::is_format_line(line))
                .filter(|block| !block.is_empty());
            // The list of constraints repeats what the story guarantees, but not that the input is of a special form.
            let story = items(statement.split(input).next().unwrap_or_default());
            let special = story.into_iter().filter(|sentence| {
                regex!(r"\buniquely determined\b|[Tt]here (?:was|is) exactly one\b")
                    .is_match(sentence)
                    && !regex!(r"(?i)integer [A-Za-z]\b|prove|mod").is_match(sentence)
            });
            (
                blocks.map(<[_]>::to_vec).collect(),
                items(listed).into_iter().chain(special).collect(),
            )
        }
        None => {
            let described = input_prose::read(input);
            spec.cases = described.count.map(|name| Cases {
                name,
                fewest: 1,
                most: 0,
                totals: Vec::new(),
            });
            (
                vec![described.lines],
                described
                    .constraints
                    .iter()
                    .map(|sentence| sentences::core(sentence))
                    .collect(),
            )
        }
    };
    format_block::read(&mut spec, &blocks)
        .filter(|()| !spec.vars.is_empty())
        .ok_or_else(|| {
            anyhow!(
                "the input's format was not understood: {}",
                excerpt(&plain(input), 300)
            )
        })?;
    find_strings(&mut spec, &constraints, inputs);
    for var in 0..spec.vars.len() {
        for (depth, dim) in spec.vars[var].dims.clone().into_iter().enumerate() {
            let list = spec.deepened(
                Place {
                    var,
                    subs: Vec::new(),
                },
                depth,
            );
            dim.length
                .into_iter()
                .for_each(|length| spec.add(Expr::op(Op::Eq, Expr::Len(list.clone()), length)));
        }
    }
    Ok((spec, constraints, Vec::new()))
}

/// A format shows a string as it shows a number. The constraints and the examples tell them apart.
fn find_strings(spec: &mut Spec, constraints: &[String], inputs: &[String]) {
    let of_words = |var: &mut Var| {
        if var.kind != Kind::Text {
            var.kind = Kind::Text;
            var.dims.push(Dim {
                first: 1,
                length: None,
            });
        }
    };
    for (subject, description, _) in constraints
        .iter()
        .filter_map(|sentence| sentences::described(sentence))
    {
        if regex!(r"\bstrings?\b").is_match(description) {
            sentences::places(spec, subject)
                .into_iter()
                .flatten()
                .for_each(|place| of_words(&mut spec.vars[place.var]));
        }
    }
    // Each round settles one variable.
    for _ in 0..2 * spec.vars.len() {
        match inputs
            .iter()
            .find_map(|input| spec.decode(input).err()?.downcast().ok())
        {
            Some(NotNumber::Words(var)) => of_words(&mut spec.vars[var]),
            Some(NotNumber::Joined(var)) => {
                spec.vars[var].dims.retain(|dim| dim.length.is_some());
                spec.vars[var].kind = Kind::Text;
            }
            None => break,
        }
    }
}

/// Reads a constraint on the number of test cases, which is no variable of a case.
fn case_count(spec: &mut Spec, sentence: &str) -> Option<()> {
    let cases = spec.cases.as_mut()?;
    let alone = Spec {
        vars: vec![Var {
            name: cases.name.clone(),
            ..Var::default()
        }],
        ..Spec::default()
    };
    for part in formula::condition(&alone, sentence)?.split(Op::And) {
        match part {
            Expr::Op(Op::Le, low, high) => match (&**low, &**high) {
                (Expr::Num(fewest), Expr::At(_)) => cases.fewest = *fewest,
                (Expr::At(_), Expr::Num(most)) => cases.most = *most,
                _ => return None,
            },
            Expr::Num(1) => {}
            _ => return None,
        }
    }
    Some(())
}
