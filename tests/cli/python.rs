//! The Python package: its wheel is installed in a new environment outside the checkout, and tested there.

use crate::common::*;

#[test]
#[ignore = "needs every toolchain, a package index, and the wheel and the environment that .ci/run makes"]
fn the_wheel_works_in_a_new_environment() {
    let bench = Bench::new();
    let clients = in_repository("target/clients");
    Output::of(bench.program("python3").args(["-m", "venv", "new"])).exits(0);
    let pip = bench.path("new/bin/pip");
    Output::of(
        bench
            .program(pip)
            .args(["install", "--quiet"])
            .args(files(in_repository("target/wheels"))),
    )
    .exits(0);
    Output::of(
        bench
            .program(bench.path("new/bin/contestbench"))
            .args(["refresh", "--sample"]),
    )
    .exits(0);

    // First the wheel works with only what it asks for. Then it is lent pytest and the other tools.
    let python = bench.path("new/bin/python");
    let count = "import contestbench\nprint(len(contestbench.read_release()), 'problems')";
    Output::of(bench.program(&python).args(["-c", count]))
        .exits(0)
        .says("8 problems");
    let doctor = format!("doctor {ONLY_PYTHON}");
    let mut command = bench.program(bench.path("new/bin/contestbench"));
    Output::of(command.args(doctor.split(' ')))
        .says("ok       numpy")
        .says("ok       sortedcontainers");
    let packages_of = |python| {
        let ask = "import sysconfig\nprint(sysconfig.get_path('purelib'))";
        Output::of(bench.program(python).args(["-c", ask]))
            .exits(0)
            .stdout
            .trim()
            .to_owned()
    };
    let lent = packages_of(clients.join("bin/python"));
    std::fs::write(format!("{}/clients.pth", packages_of(python.clone())), lent).unwrap();
    let mut pytest = bench.program(&python);
    pytest
        .args(["-B", "-m", "pytest", "--quiet", "-p", "no:cacheprovider"])
        .arg(in_repository("python/tests"));
    Output::of(
        pytest
            .env("XDG_DATA_HOME", bench.path("data"))
            .env("XDG_CACHE_HOME", bench.path("cache")),
    )
    .exits(0)
    .says(" passed");
}
