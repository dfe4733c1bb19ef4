//! A function problem's variables come from its signature, and its other names from the constraints and the prose.

use anyhow::{Result, bail};

use super::graph::Claim;
use super::{Dim, Distinct, Expr, Kind, Op, Place, Spec, Var, alphabet};
use crate::problem::Function;
use crate::util::regex;

pub fn declare(function: &Function) -> Result<Spec> {
    let mut spec = Spec::default();
    for param in &function.params {
        let base = param.kind.trim_end_matches("[]");
        let (kind, own_levels) = match base {
            "integer" | "long" => (Kind::Number, 0),
            "ListNode" => (Kind::Number, 1),
            "string" | "character" => (Kind::Text, 1),
            "boolean" => (Kind::Boolean, 0),
            _ => bail!(
                "{} has the type {:?}, which is not generated",
                param.name,
                param.kind
            ),
        };
        let levels = param.kind.matches("[]").count();
        let place = Place {
            var: spec.vars.len(),
            subs: Vec::new(),
        };
        spec.vars.push(Var {
            name: param.name.clone(),
            kind,
            dims: vec![Dim::default(); levels + own_levels],
            words: Vec::new(),
        });
        match base {
            "character" => spec.add(Expr::op(
                Op::Eq,
                Expr::Len(spec.deepened(place, levels)),
                Expr::Num(1),
            )),
            "boolean" => spec.add(Expr::In(spec.leaves(place).into(), vec![0, 1])),
            _ => {}
        }
    }
    Ok(spec)
}

/// The constraints with every name that is not a parameter written out: `n` as `nums.length`, `l_i` as `queries[i][0]`.
pub fn expand_names(
    spec: &Spec,
    function: &Function,
    constraints: &[String],
    prose: &[String],
) -> Vec<String> {
    let mut names: Vec<(String, String)> = Vec::new();
    let mut name = |name: &str, meaning: String| {
        if spec.var(name).is_none() && !names.iter().any(|known| known.0 == name) {
            names.push((name.to_owned(), meaning));
        }
    };
    let (mut sentences, row) = (
        Vec::new(),
        regex!(r"([A-Za-z0-9]+)\[([a-z])\] ==? \[([A-Za-z0-9_, {}]+)\]"),
    );
    let mut tables = Vec::new();
    for (text, is_constraint) in constraints
        .iter()
        .map(|text| (text, true))
        .chain(prose.iter().map(|text| (text, false)))
    {
        for found in row
            .captures_iter(text)
            .filter(|found| spec.var(&found[1]).is_some())
        {
            let columns: Vec<_> = found[3].split(',').map(str::trim).collect();
            if !columns
                .iter()
                .any(|column| column.starts_with(|c: char| c.is_ascii_digit()))
                && (is_constraint || !tables.contains(&found[1].to_owned()))
            {
                columns
                    .iter()
                    .enumerate()
                    .for_each(|(at, column)| name(column, format!("{}[i][{at}]", &found[1])));
                sentences.push(format!("{}[i].length == {}", &found[1], columns.len()));
                tables.push(found[1].to_owned());
            }
        }
        if is_constraint {
            for run in regex!(r"[A-Za-z0-9_.\[\]]+(?: ==? [A-Za-z0-9_.\[\]]+)+(?: - 1)?").find_iter(text) {
                let (terms, is_less) =
                    run.as_str().strip_suffix(" - 1").map_or((run.as_str(), false), |terms| (terms, true));
                let (bare, known): (Vec<_>, Vec<_>) =
                    regex!(r" ==? ").split(terms).partition(|term| regex!(r"^[A-Za-z][A-Za-z0-9_]*$").is_match(term));
                let Some(meaning) = known.iter().find(|term| term.contains(['.', '['])) else { continue };
                let meaning = if meaning.ends_with(".length") {
                    regex!(r"\[[a-z]\]").replace_all(meaning, "[0]")
                } else if run.start() == 0 {
                    (*meaning).into()
                } else {
                    // Inside a sentence it compares an item with something, and names nothing.
                    continue;
                };
                bare.iter().for_each(|bare| {
                    name(bare, if is_less { format!("({meaning} + 1)") } else { meaning.to_string() })
                });
            }
            sentences.extend(row.find(text).is_none_or(|found| found.len() < text.len()).then(|| text.clone()));
        } else if let Some(found) =
            regex!(r"\b([A-Za-z0-9]+),? (?:both |each )?(?:of|having|with) (?:an? )?(?:size|length) (?:of )?([a-z])\b(?: [^x*+-]|[.,]|$)").captures(text)
        {
            spec.var(&found[1]).inspect(|_| name(&found[2], format!("{}.length", &found[1])));
        } else if let Some(found) =
            regex!(r"\b([a-z]) [x*] ([a-z]) (?:[a-zD0-9-]+ )*?(?:matrix|grid|array) ([A-Za-z0-9]+)").captures(text)
        {
            let grid = &found[3];
            if spec.var(grid).is_some_and(|var| spec.vars[var].dims.len() > 1) {
                name(&found[1], format!("{grid}.length"));
                name(&found[2], format!("{grid}[0].length"));
                sentences.push(format!(
                    "{grid}[i].length == {grid}{}.length",
                    if found[1] == found[2] { "" } else { "[0]" }
                ));
            }
        }
    }
    if let [list] = function
        .params
        .iter()
        .filter(|param| param.kind == "ListNode")
        .collect::<Vec<_>>()[..]
    {
        let counted = regex!(r"^The number of (?:the )?nodes in the (?:given |linked )*list");
        let rewrite = |text: &String| {
            counted
                .replace(text, format!("{}.length", list.name))
                .replace("Node.val", &format!("{}[i]", list.name))
        };
        sentences = sentences.iter().map(rewrite).collect();
    }
    let word = regex!(r#"['"]?[A-Za-z][A-Za-z0-9]*(?:_[a-z]|_\{[a-z]\})?"#);
    let expand = |text: &String| {
        let meaning = |found: &regex::Captures| {
            let is_article = &found[0] == "a"
                && regex!(r"^ [a-z]{3}").is_match(&text[found.get_match().end()..]);
            names
                .iter()
                .find(|known| known.0 == found[0] && !is_article)
                .map_or_else(|| found[0].to_owned(), |known| known.1.clone())
        };
        word.replace_all(text, meaning).into_owned()
    };
    sentences.iter().map(expand).collect()
}

/// LeetCode's list of constraints may omit what its prose promises. Gives the trees that it promises.
pub fn check_promises(spec: &mut Spec, prose: &[String]) -> Vec<(String, Claim)> {
    let mut trees = Vec::new();
    for sentence in prose
        .iter()
        .filter(|sentence| regex!(r"\b(?:given|There (?:is|exists) an?)\b").is_match(sentence))
    {
        let mentions = |pattern: &regex::Regex| pattern.is_match(sentence);
        let is_ordered = spec.rules.iter().any(|rule| {
            rule.holds
                .parts(true)
                .iter()
                .any(|part| part.shifted_index().is_some_and(|sub| sub.1 != 0))
        });
        if mentions(regex!(r"\b(?:undirected|rooted|weighted|a) tree\b")) && spec.graphs.is_empty()
        {
            trees.push((sentence.clone(), Claim::tree(None)));
        }
        let lists: Vec<_> = sentence
            .split(|c: char| !c.is_alphanumeric())
            .filter_map(|word| spec.var(word))
            .filter(|var| !spec.vars[*var].dims.is_empty())
            .collect();
        if let Some(var) = regex!(r"\bbinary (?:string|array|matrix) (\w+)")
            .captures(sentence)
            .and_then(|found| spec.var(&found[1]))
        {
            let set = if spec.vars[var].kind == Kind::Text {
                alphabet::codes("01")
            } else {
                vec![0, 1]
            };
            spec.add(Expr::In(
                spec.leaves(Place {
                    var,
                    subs: Vec::new(),
                })
                .into(),
                set,
            ));
        }
        if mentions(regex!(
            r"\b(?:distinct|unique) (?:positive |non-negative )?(?:integers|strings|elements|numbers|values)"
        )) && spec.distinct.is_empty()
        {
            match lists[..] {
                [var] => spec.distinct.push(Distinct::of(vec![Expr::At(Place {
                    var,
                    subs: vec![Expr::Index(0)],
                })])),
                _ => spec.unread.push(sentence.clone()),
            }
        }
        if mentions(regex!(r"\bindexed permutation|given a permutation"))
            && spec.distinct.is_empty()
            || mentions(regex!(
                r"\bgiven an? (?:0-indexed )?sorted\b|\bis sorted in\b"
            )) && !is_ordered
            || mentions(regex!(r"\b(?:DAG|acyclic|connected graph)\b")) && spec.graphs.is_empty()
        {
            spec.unread.push(sentence.clone());
        }
    }
    trees
}
