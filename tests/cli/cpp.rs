//! C++ as real solutions need it.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::common::*;

const ADDS: &str = "#include <cstdio>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }";

fn sum() -> Value {
    problem("sum", "Print the sum.", &[("1 2\n", "3\n")])
}

#[test]
fn compiling_needs_none_of_the_hosts_utilities() {
    // The compiler's own folder comes first on the jail's path, so a `cat` that crashes is the one that would be run.
    let bench = Bench::new();
    for (name, script) in [("g++", "exec /usr/bin/g++ \"$@\""), ("cat", "exit 101")] {
        let name = format!("toolchain/bin/{name}");
        bench.write(&name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(bench.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    bench.judge(
        &sum(),
        "--language cpp --cxx toolchain/bin/g++",
        &[("accepted", ADDS)],
    );
}
