//! Writes rows of JSON as a Parquet file.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use serde_json::{Map, Value};

use crate::io::files;

/// A group of rows is held in memory until it is written.
const GROUP_BYTES: usize = 16 << 20;
/// LiveCodeBench's runner parses this column from text for generation, and expects a timestamp in its other datasets.
pub const DATE: &str = "contest_date";
/// Trainers read a list of messages from the column of this name.
pub const PROMPT: &str = "prompt";

pub type Row = Map<String, Value>;

struct Column {
    name: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Timestamp,
    /// A list, which is never empty, of objects with a `role` and a `content`.
    Messages,
    /// Any JSON value that is not a string is written as its text.
    Text,
}

/// Writes rows that all have the same fields, and gives the names of the columns.
pub fn write(path: &Path, mut rows: impl Iterator<Item = Result<Row>>) -> Result<Vec<String>> {
    let first_row = rows.next().context("there are no rows")??;
    let columns: Vec<Column> = first_row
        .iter()
        .map(|(name, value)| Column {
            name: name.clone(),
            kind: match value {
                Value::Number(_) if name == DATE => Kind::Timestamp,
                Value::Number(_) => Kind::Number,
                Value::Array(_) if name == PROMPT => Kind::Messages,
                _ => Kind::Text,
            },
        })
        .collect();
    let all_rows = std::iter::once(Ok(first_row)).chain(rows);
    files::replace(path, |file| write_rows(file, &columns, all_rows))?;
    Ok(columns.into_iter().map(|column| column.name).collect())
}

fn write_rows(
    out: impl Write + Send,
    columns: &[Column],
    rows: impl Iterator<Item = Result<Row>>,
) -> Result<()> {
    let mut fields = String::new();
    for Column { name, kind } in columns {
        fields += &match kind {
            Kind::Number => format!("required int64 {name}; "),
            Kind::Timestamp => format!("required int64 {name} (TIMESTAMP(MILLIS, false)); "),
            Kind::Messages => format!(
                "required group {name} (LIST) {{ repeated group list {{ required group element {{ \
                 required binary role (STRING); required binary content (STRING); }} }} }} "
            ),
            Kind::Text => format!("required binary {name} (STRING); "),
        };
    }
    let schema =
        parquet::schema::parser::parse_message_type(&format!("message row {{ {fields} }}"))?;
    // A dictionary or statistics would each hold another copy of very long texts.
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None);
    let mut writer =
        SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))?;

    let mut group = Vec::new();
    let mut group_bytes = 0;
    for row in rows {
        let row = row?;
        group_bytes += row
            .values()
            .filter_map(Value::as_str)
            .map(str::len)
            .sum::<usize>();
        group.push(row);
        if group_bytes >= GROUP_BYTES {
            write_group(&mut writer, columns, std::mem::take(&mut group))?;
            group_bytes = 0;
        }
    }
    if !group.is_empty() {
        write_group(&mut writer, columns, group)?;
    }
    writer.close()?;
    Ok(())
}

fn write_group(
    writer: &mut SerializedFileWriter<impl Write + Send>,
    columns: &[Column],
    mut rows: Vec<Row>,
) -> Result<()> {
    let mut group = writer.next_row_group()?;
    for Column { name, kind } in columns {
        let values = rows
            .iter_mut()
            .map(|row| row.remove(name).unwrap_or_default());
        match kind {
            Kind::Number | Kind::Timestamp => {
                let numbers: Vec<i64> = values.map(|value| value.as_i64().unwrap_or(0)).collect();
                write_column::<Int64Type>(&mut group, &numbers, None)?;
            }
            Kind::Text => {
                let texts: Vec<ByteArray> = values.map(bytes_of).collect();
                write_column::<ByteArrayType>(&mut group, &texts, None)?;
            }
            Kind::Messages => write_messages(&mut group, &values.collect::<Vec<_>>())?,
        }
    }
    group.close()?;
    Ok(())
}

fn bytes_of(value: Value) -> ByteArray {
    super::livecodebench::text_of(value).into_bytes().into()
}

/// Parquet stores each field of the messages as a flat column, with a level that is 0 where a row's list begins.
fn write_messages(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    lists: &[Value],
) -> Result<()> {
    for field in ["role", "content"] {
        let mut texts = Vec::new();
        let mut levels = Vec::new();
        for list in lists {
            for (place, message) in list.as_array().into_iter().flatten().enumerate() {
                texts.push(bytes_of(message[field].clone()));
                levels.push(i16::from(place > 0));
            }
        }
        write_column::<ByteArrayType>(group, &texts, Some(&levels))?;
    }
    Ok(())
}

/// Only a column inside a list has `repetition_levels`.
fn write_column<Type: DataType>(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    values: &[Type::T],
    repetition_levels: Option<&[i16]>,
) -> Result<()> {
    // A definition level of 1 says that the value is there, and does not stand for an empty list.
    let definition_levels = repetition_levels.map(|levels| vec![1; levels.len()]);
    let mut column = group.next_column()?.context("the schema lacks a column")?;
    column
        .typed::<Type>()
        .write_batch(values, definition_levels.as_deref(), repetition_levels)?;
    Ok(column.close()?)
}
