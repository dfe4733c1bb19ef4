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

#[test]
fn many_threads_fit_in_the_default_limits_and_one_may_recurse_deeply() {
    let many = |count: usize| {
        format!(
            "#include <bits/stdc++.h>
            int main() {{
                std::latch all_started({count});
                std::vector<std::thread> threads;
                for (int i = 0; i < {count}; i++)
                    threads.emplace_back([&] {{ std::vector<int> used(1000); all_started.arrive_and_wait(); }});
                std::vector<char> room(1500 << 20 >> ({count} > 4));
                for (auto &thread : threads) thread.join();
                std::cout << 3 + room[0];
            }}"
        )
    };
    let deep = "#include <bits/stdc++.h>
        int depth(int n) { volatile char frame[200] = {}; return n ? depth(n - 1) + frame[0] : 3; }
        int main() {
            for (int i = 0; i < 8; i++) std::thread([] {}).join();
            std::thread([] { std::cout << depth(1000000); }).join();
        }";
    let cases = [
        ("accepted", &*many(4)),
        ("accepted", &*many(100)),
        ("accepted", deep),
    ];
    Bench::new().judge(&sum(), "--language cpp", &cases);
}
