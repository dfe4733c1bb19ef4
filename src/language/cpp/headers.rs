//! Lets a program use a precompiled header, which makes compiling several times faster.
//!
//! GCC takes a precompiled header only as the first include, and only one. So a header that holds what a program
//! includes is put before its first line.

use std::borrow::Cow;

use crate::text::regex;

const STANDARD_HEADER: &str = "bits/stdc++.h";
pub const ATCODER_HEADER: &str = "atcoder/all";
const USUAL_HEADER: &str = "contestbench-usual.h";

/// How much of the standard library is precompiled.
#[derive(Clone, Copy)]
pub enum Library {
    /// All of it, for answers. It is put first only where that cannot change what the program means.
    Whole,
    /// The part in `usual.h`, which halves the time of compiling. Every program gets it, and most get no more when they
    /// ask for all. That may keep one from compiling, so it is only for references, which have another toolchain to try.
    Usual,
}

impl Library {
    /// The name and the source of the header that is precompiled.
    pub fn header(self) -> (&'static str, &'static str) {
        match self {
            Self::Whole => (STANDARD_HEADER, "#include <bits/stdc++.h>\n"),
            Self::Usual => (USUAL_HEADER, include_str!("usual.h")),
        }
    }

    /// The same with the AtCoder Library. That defines functions which are not inline, and would be compiled into every
    /// program. In an unnamed namespace, those that a program does not call are dropped.
    pub fn source_with_atcoder(self) -> String {
        let (_, source) = self.header();
        format!("{source}inline namespace {{\n#include <{ATCODER_HEADER}>\n}}\n")
    }

    /// The name and the text of the header that a program's own include of the whole library finds.
    pub fn forwarding_header(self) -> (&'static str, &'static str) {
        let text = match self {
            Self::Whole => "#include_next <bits/stdc++.h>\n",
            Self::Usual => "#ifdef CONTESTBENCH_WHOLE\n#include_next <bits/stdc++.h>\n#endif\n",
        };
        (STANDARD_HEADER, text)
    }

    /// `atcoder_header` names the header that is made of [`Self::source_with_atcoder`], if the host has that library.
    pub fn put_first(self, source: &str, atcoder_header: Option<&str>) -> String {
        let included = early_includes(source);
        let includes = |header: &str| included.iter().any(|name| name == header);
        let needs_more = regex!(
            r"chrono|random|mt19937|_distribution\b|complex|polar|regex|thread|mutex|atomic|future|valarray|variant|fstream|forward_list|\b(?:format|std::any|std::print)"
        );
        let setting = match self {
            Self::Whole if !includes(STANDARD_HEADER) => return source.to_owned(),
            Self::Usual if needs_more.is_match(&without_comments(source)) => {
                "#define CONTESTBENCH_WHOLE\n"
            }
            _ => "",
        };
        let first = atcoder_header.filter(|_| includes(ATCODER_HEADER));
        // The compiler skips a byte order mark only at the start of a file.
        let source = source.trim_start_matches('\u{feff}');
        format!(
            "#include <{}>\n{setting}#line 1\n{source}",
            first.unwrap_or(self.header().0)
        )
    }
}

fn without_comments(source: &str) -> Cow<'_, str> {
    regex!(r"(?s)/\*.*?\*/|//[^\n]*|\x{feff}").replace_all(source, " ")
}

/// The headers that are included above the first directive that could change their meaning, make them slower or leave
/// them out.
fn early_includes(source: &str) -> Vec<String> {
    let code = without_comments(source);
    let is_harmless = regex!(
        r#"(?x) ^(?: endif\b | if\s+__has_include\s*\(<atcoder/all>\)\s*$ | define\s+_(?:USE_MATH_DEFINES|CRT_\w+)\b
            | pragma\s+(?: once | region | endregion | warning | comment | GCC\s+diagnostic )\b
            | pragma\s+GCC\s+optimize (?: [\s(",)] | O?[23] | unroll-loops | inline )+ $ )"#
    );
    let include = regex!(r#"^include\s*(?:<([^>]+)>|"(bits/stdc\+\+\.h|atcoder/all)")"#);
    let mut included = Vec::new();
    for directive in code
        .lines()
        .filter_map(|line| line.trim().strip_prefix('#'))
    {
        let directive = directive.trim_start();
        if let Some(found) = include.captures(directive) {
            included.push(found.extract::<1>().1[0].to_owned());
        } else if !is_harmless.is_match(directive) {
            break;
        }
    }
    included
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(source: &str) -> Option<String> {
        let whole = Library::Whole.put_first(source, Some("both"));
        let (first, _) = whole.split_once("\n#line 1\n")?;
        Some(first.replace("#include ", ""))
    }

    #[test]
    fn a_header_goes_first_only_where_that_changes_nothing() {
        for (source, first) in [
            (
                "// A\n#include <vector>\n#include<bits/stdc++.h>",
                Some("<bits/stdc++.h>"),
            ),
            (
                "#pragma GCC optimize(\"O3\")\n#include \"bits/stdc++.h\"",
                Some("<bits/stdc++.h>"),
            ),
            (
                "#include <atcoder/all>\n#include <bits/stdc++.h>",
                Some("<both>"),
            ),
            (
                "#include <bits/stdc++.h>\nusing namespace std;\n#if __has_include(<atcoder/all>)\n#include <atcoder/all>",
                Some("<both>"),
            ),
            (
                "#include <bits/stdc++.h>\n#define int long\n#include <atcoder/all>",
                Some("<bits/stdc++.h>"),
            ),
            ("#define _GLIBCXX_DEBUG\n#include <bits/stdc++.h>", None),
            (
                "#pragma GCC target(\"avx2\")\n#include <bits/stdc++.h>",
                None,
            ),
            (
                "#pragma GCC optimize(\"Ofast\")\n#include <bits/stdc++.h>",
                None,
            ),
            ("#if 0\n#include <bits/stdc++.h>\n#endif", None),
            ("/*\n#include <bits/stdc++.h>\n*/\n#include <cstdio>", None),
            ("#include <atcoder/all>", None),
        ] {
            assert_eq!(added(source).as_deref(), first, "{source}");
        }
    }
}
