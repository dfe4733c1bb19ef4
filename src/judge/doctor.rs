//! Tries each toolchain and library in the real sandbox, and says what this host lacks.

use anyhow::{Result, bail};
use serde::Serialize;

use super::lacking::Lack;
use super::{Judge, Settings, Worker};
use crate::io::temporary::TemporaryFolder;
use crate::language::{Facility, Language, Toolchain, Variant};
use crate::text::display_as_serde;

/// One line of the report.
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
    /// No program can be judged.
    Failed,
}

display_as_serde!(Standing);

impl Finding {
    fn ok(subject: &'static str, detail: String) -> Self {
        Self {
            subject,
            standing: Standing::Ok,
            detail,
        }
    }

    fn of(subject: &'static str, outcome: Result<String>, on_error: Standing) -> Self {
        match outcome {
            Ok(detail) => Self::ok(subject, detail),
            Err(error) => Self {
                subject,
                standing: on_error,
                detail: format!("{error:#}"),
            },
        }
    }
}

/// What the compilers prepare can take hundreds of megabytes. It goes to a temporary folder, so no home is made or filled.
pub fn examine(mut settings: Settings) -> Result<Vec<Finding>> {
    let cache = TemporaryFolder::new()?;
    settings.cache_folder = cache.path().to_owned();
    let judge = match Judge::new(settings) {
        Ok(judge) => judge,
        Err(error) => return Ok(vec![Finding::of("sandbox", Err(error), Standing::Failed)]),
    };
    let mut sandbox = format!("{} with seccomp", judge.isolation());
    if let Some(cause) = &judge.host.sandbox.fallback_cause {
        sandbox += &format!(", because of {cause}");
    }
    let mut findings = vec![
        Finding::ok("sandbox", sandbox),
        Finding::ok("workers", judge.worker_count().to_string()),
    ];
    for language in Language::all() {
        findings.extend(judge.on_worker(move |worker| examine_language(worker, language))?);
    }
    Ok(findings)
}

fn examine_language(worker: &mut Worker, language: Language) -> Vec<Finding> {
    let descriptor = language.descriptor();
    let standard = prove(worker, language.standard_toolchain());
    let works = standard.is_ok();
    let on_error = if language == Language::DEFAULT {
        Standing::Failed
    } else {
        Standing::Missing
    };
    let mut findings = vec![Finding::of(descriptor.standard.name, standard, on_error)];

    if works {
        for (subject, facility) in (descriptor.examined_facilities)() {
            findings.push(Finding::of(
                subject,
                probe(worker, language, facility),
                Standing::Missing,
            ));
        }
    }
    if let Some(faster) = &descriptor.faster {
        let outcome = prove(worker, language.toolchain(Variant::Faster));
        findings.push(Finding::of(faster.name, outcome, Standing::Missing));
    }
    findings
}

/// The toolchain's name and version, if it works.
fn prove(worker: &mut Worker, toolchain: Toolchain) -> Result<String> {
    worker.prove(toolchain)?;
    Ok(worker.host.runtime(toolchain)?.name.clone())
}

fn probe(worker: &mut Worker, language: Language, facility: Facility) -> Result<String> {
    match worker.probe(language.standard_toolchain(), &facility)? {
        Ok(output) => Ok(String::from_utf8_lossy(&output).trim().to_owned()),
        Err(_) => bail!(
            "{}. Until then, a program that fails for want of it is a fault",
            Lack::of(facility)
        ),
    }
}
