//! What all of a judge's workers share: the settings, the sandbox, and the toolchains that were found on this host.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tracing::{debug, info};

use super::Settings;
use crate::io::files;
use crate::io::shortage::is_shortage;
use crate::language::{Compiler, PreparedContent, PreparedFile, Runtime, Toolchain};
use crate::sandbox::{End, RunRequest, Sandbox, Stream};

/// How much of a compiler's complaint about our own source is shown, in characters.
const ERROR_CHARACTERS: usize = 600;
/// A probe may name a header that a program made up, so a service could meet any number of them.
const REMEMBERED_PROBES: usize = 256;
/// A toolchain that was not found is looked for again after this long. It may have failed for a passing cause.
const FAILURE_LIFE: Duration = Duration::from_secs(10);

pub struct Host {
    pub settings: Settings,
    pub sandbox: Sandbox,
    /// Whether each probe of a facility has succeeded, by a digest of its runtime's fingerprint and its source.
    pub probed: Cache<String, bool>,
    searches: Mutex<Vec<Search>>,
    /// Lets one worker make a compiler's prepared files while the others wait for them.
    preparing: Mutex<()>,
}

/// The result of looking for one toolchain.
struct Search {
    toolchain: Toolchain,
    result: Result<Arc<Runtime>, String>,
    made_at: Instant,
}

impl Host {
    pub fn new(settings: Settings) -> Result<Self> {
        // A compiler is looked for only when it is needed, and a mistyped folder must not pass for a missing compiler.
        for folder in &settings.tools.include_folders {
            ensure!(
                folder.is_dir(),
                "there is no include folder {}",
                folder.display()
            );
        }
        let sandbox = Sandbox::detect(settings.isolation, &settings.secrets)?;
        debug!("the sandbox uses {}", sandbox.isolation);
        Ok(Self {
            settings,
            sandbox,
            probed: Cache::new(REMEMBERED_PROBES),
            searches: Mutex::default(),
            preparing: Mutex::default(),
        })
    }

    /// Looks for the toolchain when it is first needed. A shortage of the host's is passed on as it is, and forgotten.
    pub fn runtime(&self, toolchain: Toolchain) -> Result<Arc<Runtime>> {
        let mut searches = self.searches.lock();
        searches.retain(|search| search.result.is_ok() || search.made_at.elapsed() < FAILURE_LIFE);
        let result = match searches.iter().find(|search| search.toolchain == toolchain) {
            Some(search) => search.result.clone(),
            None => {
                let found = toolchain.find(&self.settings.tools, &self.settings.cache_folder);
                let result = match found {
                    Ok(runtime) => Ok(Arc::new(runtime)),
                    Err(error) if is_shortage(&error) => return Err(error),
                    Err(error) => Err(format!("{error:#}")),
                };
                searches.push(Search {
                    toolchain,
                    result: result.clone(),
                    made_at: Instant::now(),
                });
                result
            }
        };
        result.map_err(|cause| anyhow!(cause))
    }

    /// Makes those of the compiler's prepared files that this source needs, and that are not in the cache folder yet.
    pub fn prepare(&self, compiler: &Compiler, source: &str) -> Result<()> {
        for file in &compiler.prepared_files {
            if !source.contains(&file.needed_by) || file.path.exists() {
                continue;
            }
            let _preparing = self.preparing.lock();
            if !file.path.exists() {
                files::write(&file.path, self.content_of(file)?)?;
            }
        }
        Ok(())
    }

    fn content_of(&self, file: &PreparedFile) -> Result<Vec<u8>> {
        if let Some(announcement) = &file.announcement {
            info!("{announcement}");
        }
        let (source, config) = match &file.content {
            PreparedContent::Text(text) => return Ok(text.as_bytes().to_vec()),
            PreparedContent::Printed(print) => return Ok(print()?.into_bytes()),
            PreparedContent::Compiled { source, jail } => (source, jail),
        };
        let mut jail = self.sandbox.jail(*config.clone())?;
        let exit = jail.run(RunRequest {
            stdin: source.as_bytes(),
            ..RunRequest::default()
        })?;
        ensure!(
            exit.end == End::Status(0),
            "cannot compile {}: {}",
            file.path.display(),
            jail.tail(Stream::Stderr, ERROR_CHARACTERS)?.trim()
        );
        jail.read(Stream::Stdout)
    }
}
