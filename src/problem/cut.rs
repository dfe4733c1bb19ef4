//! Recognises a test that Codeforces has cut short, which no program could pass.

use super::Case;

/// The site keeps this many characters of a test, CRLF counted, and adds three dots.
const KEPT_CHARACTERS: usize = 511;

/// Whether the site has cut this input or output short.
/// A small grid may end in dots and be whole, so the length decides.
pub fn is_cut(text: &str) -> bool {
    let Some(kept) = text.trim_end_matches(['\r', '\n']).strip_suffix("...") else {
        return false;
    };
    // This spares copying a large test below.
    if kept.len() > KEPT_CHARACTERS * char::MAX_LEN_UTF8 {
        return false;
    }
    // A copy of the test may have had its line ends changed.
    let with_crlf = kept.replace("\r\n", "\n").replace('\n', "\r\n");
    kept.chars().count() == KEPT_CHARACTERS || with_crlf.chars().count() == KEPT_CHARACTERS
}

impl Case {
    pub fn is_cut(&self) -> bool {
        is_cut(&self.input) || is_cut(&self.output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_test_is_told_from_a_grid_that_ends_in_dots() {
        let cut = format!("2\r\n{}...", "7".repeat(KEPT_CHARACTERS - 3));
        assert!(is_cut(&cut) && is_cut(&format!("{}\n", cut.replace('\r', ""))));
        assert!(!is_cut("2 3\r\n#..\r\n...") && !is_cut(&".".repeat(5000)));
    }
}
