//! Finds the modules that a program imports, without parsing it.

use crate::text::regex;

/// The packages that take longer to import than a short test takes to run.
const HEAVY_PACKAGES: &[&str] = &[
    "dataclasses",
    "networkx",
    "numba",
    "numpy",
    "pandas",
    "scipy",
    "sortedcontainers",
    "sympy",
];

const MOST_HEAVY_IMPORTS: usize = 16;

/// Each module that the code has an import statement for, wherever that stands, once.
pub fn modules(code: &str) -> Vec<&str> {
    let statements = regex!(
        r"(?m)(?:^|;|^[ \t]*try:)[ \t]*(?:from[ \t]+([A-Za-z0-9_.]+)|import[ \t]+([^#;\n]+))"
    );
    let mut modules = Vec::new();
    for statement in statements.captures_iter(code) {
        let (_, [imported]) = statement.extract();
        let parts = imported.split(',');
        modules.extend(parts.filter_map(|part| part.split_whitespace().next()));
    }
    let mut seen = std::collections::HashSet::new();
    modules.retain(|module| seen.insert(*module));
    modules
}

/// `numpy.linalg` is of the package `numpy`.
pub fn package_of(module: &str) -> &str {
    module.split('.').next().unwrap_or_default()
}

/// The modules of heavy packages among them.
pub fn heavy_modules(code: &str) -> Vec<String> {
    let heavy = modules(code)
        .into_iter()
        .filter(|module| HEAVY_PACKAGES.contains(&package_of(module)));
    // The list has to fit in a request to the fork server.
    heavy.take(MOST_HEAVY_IMPORTS).map(str::to_owned).collect()
}
