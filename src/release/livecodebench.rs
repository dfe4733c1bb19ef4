//! LiveCodeBench's dataset rows, and a file of them opened as a release.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Release, Tests};
use crate::config::{Errata, Home};
use crate::io::input::{self, Id, Record, Records};
use crate::io::spool::{Span, Spool};
use crate::language::Function;
use crate::problem::{
    Case, Checker, Content, Evidence, Origin, Platform, Problem, Rating, Test, TestSummary, id_key,
};
use crate::store::Imported;
use crate::text::{digest, from_word};

/// The most that one row's hidden tests may hold after decompression.
const TESTS_LIMIT: u64 = 2 << 30;

#[derive(Deserialize)]
struct Row {
    question_id: Id,
    question_title: String,
    question_content: String,
    platform: String,
    contest_id: Id,
    contest_date: Value,
    difficulty: String,
    starter_code: Option<String>,
    #[serde(default)]
    public_test_cases: Value,
    #[serde(default)]
    private_test_cases: Value,
    #[serde(default)]
    metadata: Value,
}

/// LiveCodeBench reads only `func_name`. The rest lets our own exports come back unchanged.
#[derive(Default, Serialize, Deserialize)]
pub struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub func_name: Option<String>,
    pub link: Option<String>,
    pub checker: Option<Checker>,
    pub function: Option<Function>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpp_starter_code: Option<String>,
    pub time_limit_ms: Option<u32>,
    pub memory_limit_mb: Option<u32>,
    pub rating: Option<Rating>,
    #[serde(default)]
    pub provisional: bool,
    pub evidence: Option<Evidence>,
}

/// A row's problem, and its hidden tests as they are written.
pub fn read(record: &Record) -> Result<(Imported, String)> {
    let row: Row = record.parse()?;
    let id = row.question_id.0.clone();
    convert(row).with_context(|| format!("{} ({id})", record.place))
}

/// The text of a field that holds JSON, whether inside a string or not.
pub fn text_of(field: Value) -> String {
    match field {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn convert(row: Row) -> Result<(Imported, String)> {
    let metadata = Some(text_of(row.metadata)).filter(|text| !text.trim().is_empty());
    let metadata: Metadata = metadata
        .map_or(Ok(Metadata::default()), |text| serde_json::from_str(&text))
        .context("metadata")?;
    let starter_code = row.starter_code.unwrap_or_default();
    let name = metadata
        .func_name
        .filter(|name| !name.is_empty())
        .or_else(|| Function::first_name_in(&starter_code));
    let signature = |name: String| {
        Function::from_starter(&name, &starter_code).unwrap_or(Function {
            name,
            ..Function::default()
        })
    };
    let (id, contest, platform) = (
        row.question_id.0,
        row.contest_id.0,
        from_word(&row.platform).context("platform")?,
    );
    let imported = Imported {
        link: metadata
            .link
            .unwrap_or_else(|| link(platform, &id, &contest, &row.question_title)),
        date: input::parse_date(&text_of(row.contest_date)).context("contest_date")?,
        difficulty: from_word(&row.difficulty).context("difficulty")?,
        checker: metadata.checker,
        provisional: metadata.provisional,
        evidence: metadata.evidence,
        content: Content {
            examples: decode_tests(&text_of(row.public_test_cases)).context("public_test_cases")?,
            function: metadata.function.or_else(|| name.map(signature)),
            title: row.question_title,
            statement: row.question_content,
            time_limit_ms: metadata.time_limit_ms,
            memory_limit_mb: metadata.memory_limit_mb,
            rating: metadata.rating,
            starter_code,
            cpp_starter_code: metadata.cpp_starter_code,
            ..Content::default()
        },
        id,
        platform,
        contest,
    };
    Ok((imported, text_of(row.private_test_cases)))
}

pub fn link(platform: Platform, id: &str, contest: &str, title: &str) -> String {
    let path = match platform {
        // LiveCodeBench's titles for LeetCode are the slugs.
        Platform::Leetcode if title.is_empty() => "/problemset/".to_owned(),
        Platform::Leetcode => {
            let words = title.to_lowercase().replace(
                |c: char| !c.is_ascii_alphanumeric() && !" -".contains(c),
                "",
            );
            format!(
                "/problems/{}/",
                words
                    .split([' ', '-'])
                    .filter(|word| !word.is_empty())
                    .collect::<Vec<_>>()
                    .join("-")
            )
        }
        Platform::Atcoder => format!("/contests/{contest}/tasks/{id}"),
        Platform::Codeforces => format!("/problemset/problem/{}", id.replace('_', "/")),
    };
    format!("{}{path}", platform.site())
}

/// Tests are a JSON list, or that list's text pickled, deflated and in base64. Nothing in a pickle is executed.
pub fn decode_tests(field: &str) -> Result<Vec<Case>> {
    let field = field.trim();
    if field.is_empty() {
        return Ok(Vec::new());
    }
    if field.starts_with('[') {
        return Ok(serde_json::from_str(field)?);
    }
    let deflated = base64::prelude::BASE64_STANDARD
        .decode(field)
        .context("it is neither a JSON list nor base64")?;
    let pickle = input::read_capped(flate2::read::ZlibDecoder::new(&deflated[..]), TESTS_LIMIT)
        .context("inflating it")?;
    drop(deflated);
    // The reader would make room for a string of whatever length the pickle claims.
    let text = pickled_text(&pickle).context("it is not the pickle of one string")?;
    Ok(serde_json::from_slice(&text)?)
}

fn pickled_text(pickle: &[u8]) -> Result<std::borrow::Cow<'_, [u8]>> {
    let body = match pickle {
        [0x80, _, 0x95, _, _, _, _, _, _, _, _, body @ ..] | [0x80, _, body @ ..] => body,
        [b'V', ..] => {
            return Ok(
                serde_pickle::from_slice::<String>(pickle, Default::default())?
                    .into_bytes()
                    .into(),
            );
        }
        body => body,
    };
    let width = match body.first() {
        Some(0x8c) => 1,
        Some(b'X') => 4,
        Some(0x8d) => 8,
        _ => bail!("it holds something else"),
    };
    let (length, rest) = body[1..]
        .split_at_checked(width)
        .context("it is cut short")?;
    let length = length
        .iter()
        .rev()
        .fold(0, |length, byte| length << 8 | usize::from(*byte));
    let (text, end) = rest.split_at_checked(length).context("it is cut short")?;
    // What may follow is a note to the pickle's memo, in a frame of its own after a long string.
    let is_end = matches!(
        end,
        [b'.'] | [0x94, b'.'] | [b'q', _, b'.'] | [0x95, _, _, _, _, _, _, _, _, 0x94, b'.']
    );
    ensure!(is_end, "it holds more than the string");
    Ok(text.into())
}

/// The hidden tests of a file's rows, still encoded.
pub struct Spooled {
    spool: Spool,
    by_id: HashMap<String, Span>,
}

impl Spooled {
    pub fn read_tests(
        &self,
        problem: &Problem,
        each: &mut dyn FnMut(Test) -> Result<()>,
    ) -> Result<()> {
        let span = self
            .by_id
            .get(&id_key(&problem.id))
            .context("the file does not hold them")?;
        let hidden =
            decode_tests(str::from_utf8(&self.spool.get(*span)?)?).context("private_test_cases")?;
        let examples = problem.content.examples.iter().map(|case| Test {
            origin: Origin::Example,
            case: case.clone(),
        });
        examples
            .chain(hidden.into_iter().map(|case| Test {
                origin: Origin::Imported,
                case,
            }))
            .try_for_each(each)
    }
}

pub fn open(home: &Home, path: &Path) -> Result<Release> {
    let errata = Errata::load(home)?;
    let (mut problems, mut tests) = (
        Vec::new(),
        Spooled {
            spool: Spool::default(),
            by_id: HashMap::new(),
        },
    );
    let (mut questions, mut seen) = (Vec::new(), HashSet::new());
    for record in Records::open(path)? {
        let record = record?;
        if let Some(mut question) = super::questions::read(&record)? {
            if let Some(checker) = errata
                .of(&question.info.problem)
                .and_then(|erratum| erratum.checker.as_ref())
            {
                question.set_checker(checker);
            }
            ensure!(
                seen.insert((question.scenario() as u8, id_key(&question.info.id))),
                "{}: {} stands on an earlier line too",
                record.place,
                question.info.id
            );
            questions.push(question);
            continue;
        }
        let (row, hidden) = read(&record)?;
        let mut content = crate::catalog::content_of(&row);
        if let Some(erratum) = errata.of(&row.id) {
            erratum.correct(&mut content);
        }
        if tests
            .by_id
            .insert(id_key(&row.id), tests.spool.push(hidden.as_bytes())?)
            .is_some()
        {
            bail!("{}: {} stands on an earlier line too", record.place, row.id);
        }
        let examples_only = matches!(hidden.trim(), "" | "[]");
        // Counting the hidden tests would mean decoding them all.
        let origins = [(Origin::Example, content.examples.len())].into();
        let digest = digest(content.examples.iter().map(Case::digest).chain([hidden]));
        let Imported {
            id,
            platform,
            contest,
            date,
            link,
            difficulty,
            provisional,
            evidence,
            ..
        } = row;
        let tests = TestSummary { digest, origins };
        problems.push(Problem {
            spec: None,
            id,
            platform,
            contest,
            date,
            link,
            difficulty,
            provisional,
            content,
            examples_only,
            tests,
            evidence,
            model_written: Vec::new(),
            erratum: None,
        });
    }
    ensure!(
        problems.len() + questions.len() > 0,
        "{} holds no problems",
        path.display()
    );
    problems.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(Release {
        name: path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        digest: super::manifest::content_digest(&problems, &questions),
        problems,
        questions,
        tests: Tests::File(tests).into(),
    })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn wrapped(pickle: &[u8]) -> String {
        let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        deflater.write_all(pickle).unwrap();
        base64::prelude::BASE64_STANDARD.encode(deflater.finish().unwrap())
    }

    #[test]
    fn a_pickled_string_is_read_in_every_protocol() {
        let json = r#"[{"input":"1","output":"2"}]"#.as_bytes();
        for (start, end) in [
            (&b"V"[..], &b"\np0\n."[..]),
            (b"\x80\x03X\x1c\0\0\0", b"q\0."),
            (b"\x80\x04\x95\x20\0\0\0\0\0\0\0\x8c\x1c", b"\x94."),
            (b"\x80\x04X\x1c\0\0\0", b"\x95\x02\0\0\0\0\0\0\0\x94."),
        ] {
            assert_eq!(
                decode_tests(&wrapped(&[start, json, end].concat())).unwrap()[0].output,
                "2"
            );
        }
    }

    #[test]
    fn a_pickle_of_anything_else_is_refused() {
        for pickle in [
            &b"cbuiltins\nprint\n(S'x'\ntR."[..],
            b"\x80\x04\x8d\xff\xff\xff\xff\xff\xff\xff\x7f[].",
            b"\x80\x04\x8c\x02[]\x85R.",
        ] {
            assert!(
                format!("{:#}", decode_tests(&wrapped(pickle)).unwrap_err())
                    .contains("not the pickle of one string")
            );
        }
    }
}
