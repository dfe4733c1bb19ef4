//! Time and memory limits as the sites word them, in English, Japanese or Russian.

use crate::text::regex;

/// The first amount of seconds or milliseconds in the text.
pub fn time_ms(text: &str) -> Option<u32> {
    let found =
        regex!(r"(?i)([0-9]+(?:[.,][0-9]+)?)\s*(ms|millis|мс|s\b|sec|秒|сек)").captures(text)?;
    let is_in_ms = found[2].to_lowercase().starts_with(['m', 'м']);
    let scale = if is_in_ms { 1.0 } else { 1000.0 };
    Some((number(&found[1])? * scale).round() as u32)
}

/// The first amount of memory in the text, rounded up. The sites write MB and MiB for the same amount.
pub fn memory_mb(text: &str) -> Option<u32> {
    let found =
        regex!(r"(?i)([0-9]+(?:[.,][0-9]+)?)\s*([kmg]i?b\b|(?:kilo|mega|giga|mebi)byte|мега|мб)")
            .captures(text)?;
    let scale = match found[2].to_lowercase().chars().next() {
        Some('k') => 1.0 / 1024.0,
        Some('g') => 1024.0,
        _ => 1.0,
    };
    Some((number(&found[1])? * scale).ceil() as u32)
}

/// Russian pages write a decimal comma.
fn number(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_converted() {
        for (text, time, memory) in [
            ("Time Limit: 2.5 sec / Memory Limit: 976 MiB", 2500, 976),
            ("実行時間制限: 500 msec / メモリ制限: 65536 KB", 500, 64),
            ("1 second, 1 gigabyte", 1000, 1024),
            ("1,5 секунды 256 мегабайт", 1500, 256),
        ] {
            assert_eq!(
                (time_ms(text), memory_mb(text)),
                (Some(time), Some(memory)),
                "{text}"
            );
        }
    }
}
