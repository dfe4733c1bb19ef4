//! Parses `list.txt`, which names a problem's official tests in a mirror or in a download from one.
//!
//! Each line is a test's name, then the sizes of its input and output in bytes, with commas between them.

use anyhow::{Context, Result};

pub struct ListedTest {
    pub name: String,
    pub input_bytes: usize,
    pub output_bytes: usize,
}

pub fn parse(list: &str) -> Result<Vec<ListedTest>> {
    let mut tests = Vec::new();
    for (index, line) in list.lines().enumerate() {
        if line.trim().is_empty() {
            continue;
        }
        let test = parse_line(line)
            .with_context(|| format!("line {} is not a name and two sizes", index + 1))?;
        tests.push(test);
    }
    Ok(tests)
}

fn parse_line(line: &str) -> Option<ListedTest> {
    let fields: Vec<&str> = line.split(',').map(str::trim).collect();
    let [name, input_bytes, output_bytes] = fields[..] else {
        return None;
    };
    Some(ListedTest {
        name: name.to_owned(),
        input_bytes: input_bytes.parse().ok()?,
        output_bytes: output_bytes.parse().ok()?,
    })
}
