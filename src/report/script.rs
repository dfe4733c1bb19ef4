//! Joins the page's modules into one script, because a page that is opened from disk cannot load modules.
//!
//! Each module becomes a function that returns its exports, and its `import` lines are deleted. So an import must rename
//! nothing, and no two modules may export the same name.

use crate::text::regex;

/// Each module comes after those that it imports.
const MODULES: &[&str] = &[
    include_str!("page/data.js"),
    include_str!("page/days.js"),
    include_str!("page/words.js"),
    include_str!("page/state.js"),
    include_str!("page/navigation.js"),
    include_str!("page/selection.js"),
    include_str!("page/stats.js"),
    include_str!("page/spending.js"),
    include_str!("page/standings.js"),
    include_str!("page/fair-window.js"),
    include_str!("page/windows.js"),
    include_str!("page/widgets.js"),
    include_str!("page/empty.js"),
    include_str!("page/dates.js"),
    include_str!("page/controls.js"),
    include_str!("page/export.js"),
    include_str!("page/table.js"),
    include_str!("page/marks.js"),
    include_str!("page/picks.js"),
    include_str!("page/axes.js"),
    include_str!("page/month-chart.js"),
    include_str!("page/cost-chart.js"),
    include_str!("page/model-cell.js"),
    include_str!("page/item-columns.js"),
    include_str!("page/ranking-table.js"),
    include_str!("page/compare.js"),
    include_str!("page/leaderboard.js"),
    include_str!("page/before-after.js"),
    include_str!("page/contamination.js"),
    include_str!("page/problems.js"),
    include_str!("page/answers.js"),
    include_str!("page/model.js"),
    include_str!("page/across.js"),
    include_str!("page/views.js"),
    include_str!("page/app.js"),
];

/// Preact's module as it is published. `.ci/run` checks it against the version in `package.json`.
const PREACT: &str = include_str!("vendor/preact.mjs");
const PREACT_LICENCE: &str = include_str!("vendor/preact.LICENSE");

pub fn bundle() -> String {
    let mut script = preact();
    for module in MODULES {
        script.push_str(&own_module(module));
    }
    script
}

/// Preact ends with a list such as `export{k as h,J as render}`, which becomes `return {h:k,render:J}`.
fn preact() -> String {
    let (code, rest) = PREACT.split_once("export{").unwrap_or_default();
    let (list, _) = rest.split_once('}').unwrap_or_default();
    let exports = regex!(r"([\w$]+) as (\w+)").replace_all(list, "$2:$1");
    format!(
        "/* Preact.\n{PREACT_LICENCE}*/\n\
         const {{ Component, createRef, h, render }} = (() => {{\n{code}return {{{exports}}};\n}})();\n"
    )
}

fn own_module(source: &str) -> String {
    let exports: Vec<&str> = regex!(r"(?m)^export (?:const|function|class) (\w+)")
        .captures_iter(source)
        .map(|found| found.extract::<1>().1[0])
        .collect();
    let names = exports.join(", ");
    let body = regex!(r"(?m)^import [^;]*;\n|^export ").replace_all(source, "");
    format!("const {{ {names} }} = (() => {{\n{body}return {{ {names} }};\n}})();\n")
}
