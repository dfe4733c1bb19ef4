//! Joins the page's modules into one script, because a page that is opened from disk cannot load modules.
//!
//! Each module becomes a function that returns its exports, and its `import` lines are deleted. So an import must rename
//! nothing, and no two modules may export the same name.

use crate::text::regex;

/// Each module comes after those that it imports.
const MODULES: &[&str] = &[
    include_str!("page/data.js"),
    include_str!("page/dom.js"),
    include_str!("page/stats.js"),
    include_str!("page/state.js"),
    include_str!("page/chart.js"),
    include_str!("page/table.js"),
    include_str!("page/leaderboard.js"),
    include_str!("page/across.js"),
    include_str!("page/model.js"),
    include_str!("page/controls.js"),
    include_str!("page/app.js"),
];

pub fn bundle() -> String {
    MODULES.iter().map(|module| own_module(module)).collect()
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
