//! A mirror of official tests: `list.txt` beside `in/` and `out/`.

use anyhow::{Context, Result};

/// Each line of a `list.txt` is a test's name, then the sizes of its input and output in bytes.
pub fn listed_tests(list: &str) -> Result<Vec<(String, [usize; 2])>> {
    let test = |line: &str| match line.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [name, input, output] => Some((name.to_owned(), [input.parse().ok()?, output.parse().ok()?])),
        _ => None,
    };
    let lines = list.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines
        .map(|(line, number)| test(line).with_context(|| format!("line {number} is not a name and two sizes")))
        .collect()
}
