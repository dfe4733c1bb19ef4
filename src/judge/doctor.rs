//! Proves each runtime in the real sandbox, and says what is missing.

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;

use super::{Judge, Program, Settings, Toolchain, Worker};
use crate::problem::Language;
use crate::text::display_as_serde;

/// What LeetCode or AtCoder offer, and programs often import.
const PACKAGES: [&str; 2] = ["numpy", "sortedcontainers"];

#[derive(Serialize)]
pub struct Finding {
    pub subject: &'static str,
    pub standing: Standing,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Ok,
    /// Some programs cannot be judged.
    Missing,
    /// None can.
    Failed,
}

display_as_serde!(Standing);

fn finding(subject: &'static str, otherwise: Standing, outcome: Result<String>) -> Finding {
    match outcome {
        Ok(detail) => Finding {
            subject,
            standing: Standing::Ok,
            detail,
        },
        Err(error) => Finding {
            subject,
            standing: otherwise,
            detail: format!("{error:#}"),
        },
    }
}

pub fn examine(settings: Settings) -> Vec<Finding> {
    let judge = match Judge::new(settings) {
        Ok(judge) => judge,
        Err(error) => return vec![finding("sandbox", Standing::Failed, Err(error))],
    };
    let cause = judge
        .sandbox
        .fallback_cause
        .as_ref()
        .map(|cause| format!(", because of {cause}"))
        .unwrap_or_default();
    let mut findings = vec![
        finding(
            "sandbox",
            Standing::Failed,
            Ok(format!("{} with seccomp{cause}", judge.sandbox.isolation)),
        ),
        finding("workers", Standing::Failed, Ok(judge.jobs().to_string())),
    ];
    let mut worker = Worker::new(&judge);
    let mut prove = |toolchain: Toolchain| {
        worker
            .prove(toolchain)
            .and_then(|()| Ok(judge.runtime_name(toolchain)?.to_owned()))
    };
    let python = prove(Toolchain::Python);
    let cpp = prove(Toolchain::Cpp);
    let pypy = match judge.settings.pypy {
        Some(_) => prove(Toolchain::PyPy),
        None => Err(anyhow!(
            "reference solutions that were written for it may fail or be too slow. Install pypy3, or name one with --pypy"
        )),
    };
    let packages = if python.is_ok() { &PACKAGES[..] } else { &[] };
    findings.push(finding("python", Standing::Failed, python));
    for package in packages {
        let program = Program::new(
            Language::Python,
            format!("import {package}\nprint({package}.__version__)"),
        );
        let version = worker
            .run(&program, None, b"", None)
            .and_then(|run| match run.result {
                Ok(output) => Ok(String::from_utf8_lossy(&output).trim().to_owned()),
                Err((_, said)) => Err(anyhow!(
                    "programs that import it will fail: {}",
                    said.lines().last().unwrap_or_default()
                )),
            });
        findings.push(finding(package, Standing::Missing, version));
    }
    findings.push(finding("pypy", Standing::Missing, pypy));
    let has_cpp = cpp.is_ok();
    findings.push(finding("c++", Standing::Missing, cpp));
    if has_cpp {
        let library = find_atcoder_library(&mut worker);
        findings.push(finding("ac-library", Standing::Missing, library));
    }
    findings
}

fn find_atcoder_library(worker: &mut Worker) -> Result<String> {
    let program = Program::new(Language::Cpp, "#include <atcoder/dsu>\nint main() {}\n");
    ensure!(
        worker.run(&program, None, b"", None)?.result.is_ok(),
        "many AtCoder programs include the AtCoder Library, and will fail without it. Get it with \
         `git clone https://github.com/atcoder/ac-library`, and name that folder with --cxx-include or \
         CONTESTBENCH_CXX_INCLUDE"
    );
    Ok("programs can include the AtCoder Library".to_owned())
}
