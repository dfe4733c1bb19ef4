//! Adds one source that the operator names, with the [`Options`] given for it, and counts what it gave in [`Added`].

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tracing::info;

use super::index::Index;
use super::paths::{self, Match};
use super::tree::Tree;
use super::{address, claims, reading, rows, sources};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::io::input;
use crate::language::Language;
use crate::problem::{Author, Claim, Platform, Repository, Solution, licence_to_republish};
use crate::store::{Added, Kind, Store};
use crate::text::{Setting, UsageError, counted, some_of};

/// What the operator says of a source. A setting that is not given stays as it was when the source was last added.
#[derive(Default)]
pub struct Options {
    pub platform: Option<Platform>,
    /// An SPDX identifier, or `none`.
    pub licence: Option<String>,
    pub author: Option<Author>,
    pub follow: bool,
}

/// Opens the home's catalog, and [`add`]s the source to it.
pub fn add_to_home(home: &Home, source: &Path, options: &Options) -> Result<Added> {
    // A source can be followed before anything is collected, so that the first `refresh` already uses it.
    if options.follow && !home.store().exists() {
        Store::open_for(home, Kind::Real)?;
    }
    add(home, &Catalog::open(home)?, source, options)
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
    let mut repository = with_options(sources::find(store, address)?, address, options);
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
    for reason in &repository.passed_over {
        added.fail(format!("{address}: {reason}"));
    }

    report_unmatched(address, &repository, &reading.unmatched, added);
    if !repository.may_be_republished() {
        let licence = repository
            .licence
            .as_deref()
            .unwrap_or("none that is recognised");
        info!(
            "{address}: its licence is {licence}, so its programs serve as references and make no execution items; \
             if they may be republished, name the licence with {}",
            Setting("licence")
        );
    }
    add_json_files(store, address, &repository, &tree, added)
}

fn report_unmatched(
    address: &str,
    repository: &Repository,
    unmatched: &[String],
    added: &mut Added,
) {
    if unmatched.is_empty() {
        return;
    }
    let message = format!(
        "{address}: {} not named after a problem of the store: {}",
        counted(unmatched.len(), "program"),
        some_of(unmatched)
    );
    // Most of a repository is for other problems. In the operator's own folder, such a name is probably a slip.
    if repository.is_own_folder && !repository.follow {
        added.fail(message);
    } else {
        info!("{message}");
    }
}

/// In the operator's own folder every JSON file must hold solutions. In a repository, one that does not is passed over.
fn add_json_files(
    store: &Store,
    address: &str,
    repository: &Repository,
    tree: &Tree,
    added: &mut Added,
) -> Result<()> {
    for path in tree.paths.iter().filter(|path| rows::has_json_name(path)) {
        let Some(file) = tree.file_on_disk(path) else {
            continue;
        };
        if repository.is_own_folder {
            if let Some(file) = added.note(file.with_context(|| format!("{address}: {path}")))? {
                let origin = rows::origin_of_file(&file) + Solution::IN_UNLICENSED_FOLDER;
                rows::add(store, &file, &origin, repository.author, added)?;
            }
        } else if let Ok(file) = file
            && rows::starts_with_programs(&file)
        {
            rows::add_from_repository(store, repository, path, &file, added)?;
        }
    }
    Ok(())
}

/// The source's earlier record, or a new one, with the options applied to it.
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
    if options.follow {
        repository.follow = true;
    }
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

/// `file` is one program, or JSON Lines.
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
        return rows::add(
            &catalog.store,
            file,
            &rows::origin_of_file(file),
            author,
            added,
        );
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
        origin: rows::origin_of_file(file),
        link: None,
        author,
        wrong: claims::of_path(&file_name, problem.id.as_str(), &problem.title) == Claim::Wrong,
        provenance: None,
    };
    let new = catalog.store.add_solutions(&problem.id, &[solution])?;
    added.count(&problem.id, new, 1);
    Ok(())
}
