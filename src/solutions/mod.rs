//! Brings reference solutions into the store, from git repositories, folders, single files and JSON Lines.
//!
//! A source is opened as a [`Tree`] of paths. `paths.rs` matches those to the problems in an [`Index`] of the store,
//! and only the files that match are read. The store keeps each with its repository, commit and path. Nothing is run
//! here: `testgen` trusts a solution only once it has passed its problem's known tests in the sandbox.

mod address;
mod claims;
mod git;
mod index;
mod licence;
mod paths;
mod reading;
mod rows;
mod tree;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use tracing::{info, warn};

use crate::catalog::Catalog;
use crate::config::Home;
use crate::io::input;
use crate::language::Language;
use crate::problem::{Author, Claim, Platform, Repository, Solution, licence_to_republish};
use crate::store::{Added, Store, StoreError};
use crate::text::{UsageError, counted, some_of};
use index::Index;
use paths::Match;
use tree::Tree;

/// What the operator says of a source. A setting that is not given stays as it was when the source was last added.
#[derive(Default)]
pub struct Options {
    pub platform: Option<Platform>,
    /// An SPDX identifier, or `none`.
    pub licence: Option<String>,
    pub author: Option<Author>,
    pub follow: bool,
}

/// What one followed source gave in a `refresh`.
#[derive(Serialize)]
pub struct Followed {
    pub address: String,
    /// The newest commit that has been read.
    pub commit: Option<String>,
    /// Solutions that are new to the store.
    pub added: usize,
    /// Why it could not be read this time.
    pub failure: Option<String>,
}

/// `source` is a git URL, a folder, one program, or JSON Lines.
pub fn add(home: &Home, catalog: &Catalog, source: &Path, options: &Options) -> Result<Added> {
    let given = source.to_string_lossy();
    let mut added = Added::default();
    if address::is_url(&given) {
        address::refuse_credentials(&given)?;
        add_repository(home, catalog, &given, options, &mut added)?;
    } else {
        let path = source
            .canonicalize()
            .with_context(|| format!("cannot read {given}"))?;
        if path.is_dir() {
            add_repository(home, catalog, &path.to_string_lossy(), options, &mut added)?;
        } else {
            add_file(catalog, source, options, &mut added)?;
        }
    }
    ensure!(
        added.added + added.known > 0 || options.follow,
        "{given}: no solution could be added; expected {} files that are named after problems of the store, or JSON Lines",
        Language::usual_extensions()
    );
    Ok(added)
}

fn add_repository(
    home: &Home,
    catalog: &Catalog,
    address: &str,
    options: &Options,
    added: &mut Added,
) -> Result<()> {
    let store = &catalog.store;
    let mut repository = with_options(find(store, address)?, address, options);
    if repository.is_own_folder {
        store.forget_removals(&repository.address)?;
    }
    let context = || format!("cannot read {address}");
    let tree = Tree::open(&repository.address, &home.cache()).with_context(context)?;
    let reading =
        reading::read(store, &Index::of(catalog)?, &tree, &mut repository).with_context(context)?;
    added.added += reading.added;
    added.known += reading.matched - reading.added;
    added.problems.extend(reading.problems);
    for trouble in &repository.passed_over {
        added.fail(format!("{address}: {trouble}"));
    }

    if !reading.unmatched.is_empty() {
        let message = format!(
            "{address}: {} not named after a problem of the store: {}",
            counted(reading.unmatched.len(), "program"),
            some_of(&reading.unmatched)
        );
        // Most of a repository is for other problems. In the operator's own folder, such a name is probably a slip.
        if repository.is_own_folder && !repository.follow {
            added.fail(message);
        } else {
            info!("{message}");
        }
    }
    if !repository.may_be_republished() {
        let licence = repository
            .licence
            .as_deref()
            .unwrap_or("none that is recognised");
        info!(
            "{address}: its licence is {licence}, so its programs serve as references and make no execution items"
        );
    }

    for path in tree.paths.iter().filter(|path| rows::has_json_name(path)) {
        let Some(file) = tree.file_on_disk(path) else {
            continue;
        };
        if repository.is_own_folder {
            if let Some(file) = added.note(file.with_context(|| format!("{address}: {path}")))? {
                rows::add(store, &file, repository.author, added)?;
            }
        } else if let Ok(file) = file
            && rows::starts_with_programs(&file)
        {
            rows::add_from_repository(store, &repository, path, &file, added)?;
        }
    }
    Ok(())
}

fn with_options(earlier: Option<Repository>, address: &str, options: &Options) -> Repository {
    let mut repository = earlier.unwrap_or_else(|| Repository {
        address: address.to_owned(),
        public_name: String::new(),
        owner: String::new(),
        platform: None,
        author: Author::Unknown,
        follow: false,
        commit: None,
        licence: None,
        licence_is_named: false,
        copyright: None,
        is_own_folder: false,
        passed_over: Vec::new(),
        failure: None,
    });
    repository.platform = options.platform.or(repository.platform);
    repository.author = options.author.unwrap_or(repository.author);
    repository.follow |= options.follow;
    if let Some(named) = &options.licence {
        repository.licence_is_named = true;
        repository.licence = if named.eq_ignore_ascii_case("none") {
            None
        } else {
            Some(licence_to_republish(named).unwrap_or(named).to_owned())
        };
    }
    repository
}

fn add_file(catalog: &Catalog, file: &Path, options: &Options, added: &mut Added) -> Result<()> {
    let name = file.display();
    ensure!(
        !options.follow && options.licence.is_none(),
        UsageError(format!(
            "{name} is one file, and only a folder or a repository can be followed or given a licence"
        ))
    );
    let author = options.author.unwrap_or(Author::Unknown);
    let Some(language) = Language::of_file(file) else {
        ensure!(
            options.platform.is_none(),
            UsageError(format!(
                "a platform cannot apply to {name}, whose rows name their problems"
            ))
        );
        return rows::add(&catalog.store, file, author, added);
    };

    let code = input::read_text(file)?;
    let index = Index::of(catalog)?;
    let path = std::path::absolute(file)?;
    let candidates = paths::candidates(&index, &path.to_string_lossy(), options.platform);
    let problem = match paths::choose(&candidates, &code) {
        Match::One(problem) => problem,
        Match::None => bail!("{name} is not named after a problem of the store"),
        Match::Ambiguous(ids) => bail!(reading::ambiguity(&name.to_string(), &ids)),
    };
    let file_name = file.file_name().unwrap_or_default().to_string_lossy();
    let solution = Solution {
        language,
        code,
        origin: origin_of_file(file),
        link: None,
        author,
        wrong: claims::of_path(&file_name, problem.id.as_str(), &problem.title) == Claim::Wrong,
        provenance: None,
    };
    added.count(
        &problem.id,
        catalog.store.add_solutions(&problem.id, &[solution])?,
        1,
    );
    Ok(())
}

fn origin_of_file(file: &Path) -> String {
    format!(
        "file {}",
        file.file_name().unwrap_or_default().to_string_lossy()
    )
}

/// Reads every followed source again. A source that has not changed may still hold solutions to new problems.
/// One that cannot be read is named in the result, and the others go on.
pub fn follow(home: &Home, catalog: &Catalog) -> Result<Vec<Followed>> {
    let store = &catalog.store;
    let mut repositories = store.repositories()?;
    repositories.retain(|repository| repository.follow);
    if repositories.is_empty() {
        return Ok(Vec::new());
    }

    let index = Index::of(catalog)?;
    let mut followed = Vec::new();
    for earlier in repositories {
        let mut repository = earlier.clone();
        let outcome = Tree::open(&earlier.address, &home.cache())
            .and_then(|tree| reading::read(store, &index, &tree, &mut repository));
        let added = match outcome {
            Ok(reading) => reading.added,
            Err(error) if error.is::<StoreError>() => return Err(error),
            Err(error) => {
                warn!("cannot read {}: {error:#}", earlier.address);
                repository = Repository {
                    failure: Some(format!("{error:#}")),
                    ..earlier.clone()
                };
                store.put_repository(&repository)?;
                0
            }
        };
        // A daily job says each of these once.
        for trouble in &repository.passed_over {
            if !earlier.passed_over.contains(trouble) {
                warn!("{}: {trouble}", repository.address);
            }
        }
        followed.push(Followed {
            address: repository.address,
            commit: repository.commit,
            added,
            failure: repository.failure,
        });
    }
    Ok(followed)
}

/// The source with this address, however the address is written. A URL and a folder are never the same source.
fn find(store: &Store, address: &str) -> Result<Option<Repository>> {
    let is_same = |held: &Repository| {
        if address::is_url(address) {
            address::is_url(&held.address)
                && address::identity(&held.address) == address::identity(address)
        } else {
            held.address == address
        }
    };
    Ok(store.repositories()?.into_iter().find(is_same))
}

/// The source that the operator means by a URL or a path. Its folder need not exist any more.
pub fn named_source(store: &Store, given: &str) -> Result<Repository> {
    let mut address = given.to_owned();
    if !address::is_url(given) {
        let path = Path::new(given)
            .canonicalize()
            .or_else(|_| std::path::absolute(given))?;
        address = path.to_string_lossy().trim_end_matches('/').to_owned();
    }
    find(store, &address)?
        .with_context(|| format!("{given} is not a source of solutions: see `solutions sources`"))
}

/// Removes a source, its solutions and our copy of it. Counts the solutions.
pub fn drop_source(home: &Home, store: &Store, repository: &Repository) -> Result<usize> {
    let count = store.drop_repository(&repository.address)?;
    let copy = git::Git::folder_of_copy(&home.cache(), &repository.address);
    if copy.exists() {
        std::fs::remove_dir_all(&copy)
            .with_context(|| format!("cannot remove {}", copy.display()))?;
    }
    Ok(count)
}
