//! The form in which a program gets its input, wherever the test came from.

use std::borrow::Cow;

use super::Program;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The text as the sites give it: each line, the last too, ends in one line feed, and there is no byte order mark.
pub fn normalised(text: &[u8]) -> Cow<'_, [u8]> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if text.is_empty() || (text.ends_with(b"\n") && !text.contains(&b'\r')) {
        return Cow::Borrowed(text);
    }
    let mut normal = Vec::with_capacity(text.len() + 1);
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        let mut line = line.strip_suffix(b"\n").unwrap_or(line);
        // A file that was converted twice has two.
        while let Some(shorter) = line.strip_suffix(b"\r") {
            line = shorter;
        }
        let old_mac_line_end = |byte: &u8| if *byte == b'\r' { b'\n' } else { *byte };
        normal.extend(line.iter().map(old_mac_line_end));
        normal.push(b'\n');
    }
    Cow::Owned(normal)
}

/// The [`normalised`] text, with no line feed added at its end for a program that cannot take one.
pub fn for_program<'a>(program: &Program, text: &'a [u8]) -> Cow<'a, [u8]> {
    let mut normal = normalised(text);
    if program.takes_open_last_line && !text.ends_with(b"\n") {
        normal.to_mut().pop();
    }
    normal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_line_ends_and_the_mark_change() {
        for given in [
            "a \n\nb\n",
            "a \n\nb",
            "a \r\n\r\nb\r\n",
            "a \r\r\n\r\r\nb\r\r\n",
            "a \r\rb\r",
            "\u{feff}a \r\n\nb",
        ] {
            assert_eq!(&*normalised(given.as_bytes()), b"a \n\nb\n", "{given:?}");
        }
        assert!(normalised(b"").is_empty());
    }
}
