//! One plain spelling for the maths that three sites write in TeX, Markdown and text.

use regex::Captures;

use crate::util::regex;

pub fn plain(text: &str) -> String {
    // A lone dollar sign is a character of some alphabet.
    let marks: &[char] = if text.matches('$').count() == 1 && text.contains(['\'', '"']) {
        &['`', '\u{200b}']
    } else {
        &['$', '`', '\u{200b}']
    };
    let text = text
        .replace(marks, "")
        .replace("**", "")
        .replace(['\u{a0}', '\t'], " ");
    let text = regex!(r"([0-9])\\,([0-9]{3})(?:\\,([0-9]{3}))?(?:\\,([0-9]{3}))?")
        .replace_all(&text, "$1$2$3$4");
    let text = regex!(r"\\color\{[a-z]+\}\{((?:[^{}]|\{[^{}]*\})*)\}").replace_all(&text, "$1");
    let text = regex!(
        r"\\(?:text|math|operator)[a-z]*\s*\{((?:[^{}]|\{[^{}]*\})*)\}|\{\\(?:rm|tt|bf) ([^{}]*)\}"
    )
    .replace_all(&text, "$1$2");
    let text = regex!(r"\\displaystyle\s*\{((?:[^{}]|\{[^{}]*\})*)\}").replace_all(&text, "$1");
    // LiveCodeBench's text runs a command into the letter after it, so the known ones are matched by their start.
    let commands = regex!(
        r"(?x) \\( [lcv]?dots[bc]? | left | right | big | displaystyle | limits | q?quad | le(?:qq|qslant|q)? | ge(?:qq|qslant|q)?
            | lt | gt | neq? | not\s*= | times | cdot | [lr]brace | [lr]?vert | [lr]floor | implies | Rightarrow | in | bmod
            | min | max | sum | [dt]?frac | [,;:!\ {}\#%_&|*\[\]<>] )"
    );
    let text = commands.replace_all(&text, |found: &Captures| {
        match &found[1] {
            dots if dots.contains("dots") => "...",
            "left" | "right" | "big" | "displaystyle" | "limits" | "!" => "",
            "quad" | "qquad" | "," | ";" | ":" | " " => " ",
            "lt" => "<",
            "gt" => ">",
            at_most if at_most.starts_with("le") => " <= ",
            at_least if at_least.starts_with("ge") => " >= ",
            differs if differs.starts_with('n') => " != ",
            "times" | "cdot" => "*",
            "lbrace" => "{",
            "rbrace" => "}",
            "vert" | "lvert" | "rvert" => "|",
            "lfloor" => "floor(",
            "rfloor" => ")",
            "implies" | "Rightarrow" => " implies ",
            "in" => " in ",
            "bmod" => "%",
            fraction if fraction.ends_with("frac") => "frac",
            other => other,
        }
        .to_owned()
    });
    let mut text = text.into_owned();
    for (from, to) in [
        ("≤", "<="),
        ("≦", "<="),
        ("≥", ">="),
        ("≠", "!="),
        ("×", "*"),
        ("·", "*"),
        ("…", "..."),
        ("−", "-"),
        ("’", "'"),
        ("“", "\""),
        ("”", "\""),
    ] {
        text = text.replace(from, to);
    }
    let text = regex!(r"([A-Za-z0-9}]) +([_^]) *([A-Za-z0-9{])|([_^]) +([0-9{])")
        .replace_all(&text, "$1$2$3$4$5");
    // A subscript of a subscript overlaps the match before it.
    let text = regex!(r"([A-Za-z0-9]) ([_^]) ([A-Za-z0-9{])").replace_all(&text, "$1$2$3");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `A_1, A_2, ..., A_N` becomes `A_i`, and the same with plus signs becomes `sum(A_i)`.
pub fn without_runs(text: &str) -> String {
    let runs = regex!(
        r"(?x) (\|?) ([A-Za-z]+) _ (?: [012] | \{ (?:([a-z]),\s?)? [012] \} ) \|? \s? ([,+]) \s?
          (?: \|? [A-Za-z]+ _ (?: [123] | \{ (?:[a-z],\s?)? [123] \} ) \|? \s? [,+] \s? )*
          \.\.\. \s? [,+]? \s? (?:and\s)? \|? ([A-Za-z]+) _ (?: [A-Za-z0-9] | \{ (?:[^{}]|\{[^{}]*\})* \} ) \|?"
    );
    let collapsed = runs.replace_all(text, |found: &Captures| {
        let (bar, name) = (&found[1], &found[2]);
        let item = found.get(3).map_or_else(
            || format!("{bar}{name}_i{bar}"),
            |row| format!("{bar}{name}_{{{},j}}{bar}", row.as_str()),
        );
        match &found[4] {
            _ if name != &found[5] => found[0].to_owned(),
            "+" if found.get(3).is_some() => found[0].to_owned(),
            "+" => format!("sum({item})"),
            _ => item,
        }
    });
    collapsed.into_owned()
}
