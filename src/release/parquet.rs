//! A Hugging Face dataset: one Parquet file and a card.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use serde_json::{Map, Value, json};

use super::export::notice;
use crate::io::files;
use crate::problem::{ItemInfo, Question, Scenario};

const DATA: &str = "data/test.parquet";
/// A group of rows is held in memory until it is written.
const GROUP_BYTES: usize = 16 << 20;
const CARD_MARK: &str = "Exported by contestbench";

/// `items` describes the rows, in order. `questions` are those rows, if they are not of problems.
pub fn write(
    rows: impl Iterator<Item = Result<Value>>,
    items: &[ItemInfo],
    questions: &[&Question],
    digest: &str,
    scenario: Scenario,
    out: &Path,
) -> Result<()> {
    let card = out.join("README.md");
    ensure!(
        std::fs::read_to_string(&card).map_or(true, |text| text.contains(CARD_MARK)),
        "{} is not an export's card: name another --out",
        card.display()
    );
    let mut rows = rows.zip(items).enumerate().map(|(place, (row, item))| {
        let Value::Object(mut row) = row? else {
            anyhow::bail!("a row is not an object")
        };
        row.extend([
            ("link".to_owned(), json!(item.link)),
            ("platform".to_owned(), json!(item.platform)),
        ]);
        if scenario == Scenario::Execution {
            let credit = questions.get(place).and_then(|question| question.credit());
            let text = credit.map(ToString::to_string).unwrap_or_default();
            row.insert("credit".to_owned(), json!(text));
        }
        Ok(row)
    });
    let first = rows.next().context("there are no rows")??;
    let columns: Vec<_> = first
        .iter()
        .map(|(name, value)| (name.clone(), value.is_number()))
        .collect();
    let fields: String = columns
        .iter()
        .map(|(name, is_number)| {
            if *is_number {
                format!("required int64 {name}; ")
            } else {
                format!("required binary {name} (STRING); ")
            }
        })
        .collect();
    let schema = Arc::new(parquet::schema::parser::parse_message_type(&format!(
        "message row {{ {fields} }}"
    ))?);
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None);
    files::replace(&out.join(DATA), |out| {
        let mut writer = SerializedFileWriter::new(out, schema, Arc::new(properties.build()))?;
        let (mut group, mut bytes) = (Vec::new(), 0);
        for row in std::iter::once(Ok(first)).chain(rows) {
            let row = row?;
            bytes += row
                .values()
                .filter_map(Value::as_str)
                .map(str::len)
                .sum::<usize>();
            group.push(row);
            if bytes >= GROUP_BYTES {
                write_group(&mut writer, &columns, std::mem::take(&mut group))?;
                bytes = 0;
            }
        }
        if !group.is_empty() {
            write_group(&mut writer, &columns, group)?;
        }
        Ok(writer.close().map(drop)?)
    })?;

    let days = || items.iter().map(|item| item.date.date_naive());
    let (first, last) = days().min().zip(days().max()).unwrap_or_default();
    let names = columns
        .iter()
        .map(|(name, _)| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(", ");
    let text = format!(
        include_str!("card.md"),
        data = DATA,
        mark = CARD_MARK,
        scenario = scenario,
        rows = items.len(),
        first = first,
        last = last,
        digest = digest,
        names = names,
        notice = notice(questions)
    );
    files::write(&card, text.as_bytes())
}

fn write_group(
    writer: &mut SerializedFileWriter<impl Write + Send>,
    columns: &[(String, bool)],
    mut rows: Vec<Map<String, Value>>,
) -> Result<()> {
    let mut group = writer.next_row_group()?;
    for (name, is_number) in columns {
        let mut column = group.next_column()?.context("the schema lacks a column")?;
        let values = rows
            .iter_mut()
            .map(|row| row.remove(name).unwrap_or_default());
        if *is_number {
            column.typed::<Int64Type>().write_batch(
                &values
                    .map(|value| value.as_i64().unwrap_or(0))
                    .collect::<Vec<_>>(),
                None,
                None,
            )?;
        } else {
            let texts = values
                .map(|value| ByteArray::from(super::livecodebench::text_of(value).into_bytes()));
            column
                .typed::<ByteArrayType>()
                .write_batch(&texts.collect::<Vec<_>>(), None, None)?;
        }
        column.close()?;
    }
    Ok(group.close().map(drop)?)
}
