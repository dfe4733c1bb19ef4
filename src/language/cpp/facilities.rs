//! What the sites' C++ has and a host's may lack: libraries, and the parts of C++23 that compilers gained late.

use crate::language::{Facility, FailedProgram, MissingTool};
use crate::text::{Setting, regex};

const ATCODER_LIBRARY: &str = "atcoder/all";

/// AtCoder's libraries. Each has the start of its headers' names, and a header that every version of it has.
const SITE_LIBRARIES: &[(&str, &str)] = &[
    ("atcoder/", ATCODER_LIBRARY),
    ("absl/", "absl/base/config.h"),
    ("ankerl/", "ankerl/unordered_dense.h"),
    ("boost/", "boost/version.hpp"),
    ("Eigen/", "Eigen/Core"),
    ("eigen3/", "eigen3/Eigen/Core"),
    ("range/v3/", "range/v3/version.hpp"),
];

/// Each has the macro that a compiler defines once it has the feature, and the signs of a program that uses it.
#[rustfmt::skip]
const LATE_FEATURES: &[(&str, &[&str])] = &[
    ("__cpp_explicit_this_parameter", &["(this auto", "(this const auto"]),
    ("__cpp_lib_containers_ranges", &[".append_range(", ".assign_range(", ".insert_range(", "from_range"]),
    ("__cpp_lib_expected", &["<expected>", "std::expected"]),
    ("__cpp_lib_flat_map", &["flat_map<", "flat_multimap<", "<flat_map>"]),
    ("__cpp_lib_flat_set", &["flat_set<", "flat_multiset<", "<flat_set>"]),
    ("__cpp_lib_format", &["<format>", "std::format"]),
    ("__cpp_lib_generator", &["<generator>", "std::generator"]),
    ("__cpp_lib_mdspan", &["<mdspan>", "std::mdspan"]),
    ("__cpp_lib_print", &["<print>", "std::print(", "std::println"]),
    ("__cpp_lib_ranges_cartesian_product", &["views::cartesian_product"]),
    ("__cpp_lib_ranges_chunk", &["views::chunk"]),
    ("__cpp_lib_ranges_contains", &["ranges::contains"]),
    ("__cpp_lib_ranges_enumerate", &["views::enumerate"]),
    ("__cpp_lib_ranges_find_last", &["ranges::find_last"]),
    ("__cpp_lib_ranges_fold", &["ranges::fold_"]),
    ("__cpp_lib_ranges_iota", &["ranges::iota("]),
    ("__cpp_lib_ranges_join_with", &["views::join_with"]),
    ("__cpp_lib_ranges_repeat", &["views::repeat"]),
    ("__cpp_lib_ranges_slide", &["views::slide"]),
    ("__cpp_lib_ranges_stride", &["views::stride"]),
    ("__cpp_lib_ranges_to_container", &["ranges::to<"]),
    ("__cpp_lib_ranges_zip", &["views::adjacent", "views::pairwise", "views::zip"]),
    ("__cpp_lib_string_contains", &["basic_string<char>’} has no member named ‘contains’"]),
];

/// What `doctor` reports on.
pub fn examined() -> Vec<(&'static str, Facility)> {
    vec![
        ("c++23", feature("__cpp_explicit_this_parameter")),
        ("ac-library", library("atcoder/dsu", ATCODER_LIBRARY)),
    ]
}

pub fn suspected(program: &FailedProgram) -> Vec<Facility> {
    if program.compiles {
        return Vec::new();
    }
    let includes: Vec<&str> = regex!(r#"(?m)^\s*#\s*include\s*[<"]([\w./+-]+)"#)
        .captures_iter(program.source)
        .map(|found| found.extract::<1>().1[0])
        .collect();
    let mut facilities = Vec::new();
    for (start, usual_header) in SITE_LIBRARIES {
        if let Some(header) = includes.iter().find(|name| name.starts_with(start)) {
            facilities.push(library(header, usual_header));
        }
    }
    // Its header may be there, and no program is linked with it.
    if includes.contains(&"gmp.h") || includes.contains(&"gmpxx.h") {
        let probe = "#include <gmp.h>\nint main() { mpz_t number; mpz_init(number); }";
        facilities.push(Facility::outside_standard_library("GMP", probe.to_owned()));
    }

    // A bare `print` may be the program's own. It is the standard library's if the compiler knows no such name.
    let mut text = format!("{}\n{}", program.source, program.error);
    let undeclared = regex!(r"[‘'](\w+)[’'] (?:was not declared|does not name)|identifier '(\w+)'");
    for found in undeclared.captures_iter(program.error) {
        let (_, [name]) = found.extract();
        text += &format!(" std::{name}(");
    }
    for (name, signs) in LATE_FEATURES {
        if signs.iter().any(|sign| text.contains(sign)) {
            facilities.push(feature(name));
        }
    }
    facilities
}

/// A host that has the library's usual header and not this one lacks nothing: the name is made up.
fn library(header: &str, usual_header: &str) -> Facility {
    let setting = Setting("cxx_include");
    let (title, advice) = if usual_header == ATCODER_LIBRARY {
        let advice = format!(
            "get it with `git clone https://github.com/atcoder/ac-library`, and name that folder with {setting} or \
             CONTESTBENCH_CXX_INCLUDE"
        );
        ("the AtCoder Library", advice)
    } else {
        (
            usual_header,
            format!("install its library, or name the folder with {setting}"),
        )
    };
    let condition = format!("__has_include(<{header}>) || __has_include(<{usual_header}>)");
    Facility {
        tool: MissingTool::Header(header.to_owned()),
        probe: probe(&condition, &format!("programs can include {title}")),
        advice,
    }
}

fn feature(name: &str) -> Facility {
    Facility {
        tool: MissingTool::Feature(format!("part of C++23 ({name})")),
        probe: probe(&format!("defined({name})"), &format!("it has {name}")),
        advice: format!(
            "name a newer compiler with {}, such as GCC 15",
            Setting("cxx")
        ),
    }
}

fn probe(condition: &str, report: &str) -> String {
    format!(
        "#include <version>\n#include <cstdio>\n#if !({condition})\n#error missing\n#endif\n\
         int main() {{ puts(\"{report}\"); }}\n"
    )
}
