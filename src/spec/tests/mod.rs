//! Tests of the language, the reader and the generator. All statements here are made up.

mod editing;
mod exactness;
mod generating;
mod hints;
mod language;
mod properties;
mod reading;
mod shapes;
mod snapshots;
mod story_facts;

use super::{Class, Generator, Spec, read};
use crate::language::Function;
use crate::problem::Content;

fn read_statement(statement: String, signature: Option<&str>, example: &str) -> Spec {
    let function = signature.map(|signature| {
        Function::from_starter("f", &format!("def f(self, {signature}) -> int:")).unwrap()
    });
    let content = Content {
        statement,
        function,
        ..Content::default()
    };
    read(&content, &[example.to_owned()])
}

fn atcoder_with_story(story: &str, format: &str, constraints: &str, example: &str) -> Spec {
    let input = format!("The input is given in the following format:\n\n```\n{format}\n```");
    let statement = format!(
        "{story}\n\n### Constraints\n\n{constraints}\n\n### Input\n\n{input}\n\n### Output\n\nPrint it."
    );
    read_statement(statement, None, example)
}

fn atcoder(format: &str, constraints: &str, example: &str) -> Spec {
    atcoder_with_story("Solve it.", format, constraints, example)
}

fn codeforces(input: &str, example: &str) -> Spec {
    let statement = format!("Solve it.\n\n### Input\n\n{input}\n\n### Output\n\nPrint it.");
    read_statement(statement, None, example)
}

fn leetcode_with_story(story: &str, signature: &str, constraints: &str, example: &str) -> Spec {
    let statement = format!("{story}\n\n**Constraints:**\n\n{constraints}");
    read_statement(statement, Some(signature), example)
}

fn leetcode(signature: &str, constraints: &str, example: &str) -> Spec {
    leetcode_with_story("Solve it.", signature, constraints, example)
}

/// Every integer in a text.
fn numbers(text: &str) -> Vec<i64> {
    text.split(|next: char| !next.is_ascii_digit() && next != '-')
        .filter_map(|word| word.parse().ok())
        .collect()
}

/// The inputs that a build would start from, small and large.
fn all_inputs(spec: &Spec) -> Vec<String> {
    let mut generator = Generator::new(spec, &[], 1);
    let mut inputs = generator.small().unwrap();
    let small = Vec::from_iter(inputs.iter().map(|input| input.text.clone()));
    inputs.extend(generator.pack(
        Class::Large,
        &mut small.iter().map(String::as_str),
        usize::MAX,
    ));
    inputs.extend(generator.largest(usize::MAX).unwrap_or_default());
    inputs.into_iter().map(|input| input.text).collect()
}

/// Whether the edges join the vertices from `first` on into one tree. It shares no code with the checker.
fn is_tree(first: i64, ends: &[i64]) -> bool {
    let mut leaders: Vec<usize> = (0..=ends.len() / 2).collect();
    for edge in ends.chunks(2) {
        let [one, other] = [edge[0], edge[1]].map(|end| {
            let mut vertex = (end - first) as usize;
            while leaders[vertex] != vertex {
                leaders[vertex] = leaders[leaders[vertex]];
                vertex = leaders[vertex];
            }
            vertex
        });
        if one == other {
            return false;
        }
        leaders[one] = other;
    }
    true
}
