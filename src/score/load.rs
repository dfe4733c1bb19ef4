//! Gathers results from the paths that the operator names.
//!
//! [`Loader::open`] resolves the [`Options`] against a home. [`Loader::load`] then finds the runs and published files
//! under each path, reads them, keeps the models and the scenario that were asked for, and corrects them with the
//! release's dates and the models file's cutoffs.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tracing::warn;

use super::namesakes::{self, Found};
use super::{ItemResult, ModelResults, Origin, dates, models, own_run, published};
use crate::config::{Home, ModelsFile};
use crate::io::files;
use crate::problem::{ItemInfo, ProblemId, Scenario, Selection};
use crate::release::{Release, runner};
use crate::run::{self, Run};
use crate::text::{Setting, counted, regex};

/// The settings that every analysis of results shares.
pub struct Options {
    /// The name or path of a release that gives each problem's date and difficulty.
    pub release: Option<String>,
    /// A file of cutoffs, release dates and prices. Without one, the home's own is used if it exists.
    pub models_file: Option<PathBuf>,
    /// Only results of this scenario are read.
    pub scenario: Option<Scenario>,
    /// The problems that the analysis covers.
    pub selection: Selection,
    /// Count each fault as a sample that failed. Otherwise it is left out, and its run is not ranked.
    pub faults_are_wrong: bool,
}

/// Reads results. The default one takes every scenario, and uses neither a release nor a models file.
#[derive(Default)]
pub struct Loader {
    home: Option<Home>,
    release: Option<Release>,
    models_file: Option<ModelsFile>,
    scenario: Option<Scenario>,
    faults_are_wrong: bool,
}

impl Loader {
    /// Opens the release and chooses the models file.
    pub fn open(home: &Home, options: &Options) -> Result<Self> {
        let release = match &options.release {
            Some(name) => Some(Release::open(home, name)?),
            None => None,
        };
        Ok(Self {
            home: Some(home.clone()),
            release,
            models_file: ModelsFile::find(home, options.models_file.as_deref())?,
            scenario: options.scenario,
            faults_are_wrong: options.faults_are_wrong,
        })
    }

    pub fn release(&self) -> Option<&Release> {
        self.release.as_ref()
    }

    /// Reads the results of the named models, or of all models if none is named. They are sorted by category, and
    /// within a category they keep the order of `paths`.
    pub fn load(&self, paths: &[PathBuf], model_names: &[String]) -> Result<Vec<ModelResults>> {
        let all = self.read(paths)?;
        self.warn_of_unknown_models(&all);
        self.refine(all, model_names)
    }

    /// The first step of [`Loader::load`]: every result under the paths, as its source has it.
    pub(super) fn read(&self, paths: &[PathBuf]) -> Result<Vec<ModelResults>> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        for path in paths {
            let sources = sources_under(path)?;
            ensure!(
                !sources.is_empty(),
                "{} holds no run, *_eval_all.json or performances_*.json",
                path.display()
            );
            for source in sources {
                // A run that is named twice, as by itself and by its folder, would push the others down two ranks.
                let path = source.canonicalize().unwrap_or_else(|_| source.clone());
                if !seen.insert(path.clone()) {
                    continue;
                }
                for results in self.read_source(&source)? {
                    let path = path.clone();
                    found.push(Found { path, results });
                }
            }
        }
        Ok(namesakes::with_distinct_sources(found))
    }

    pub(super) fn warn_of_unknown_models<'a>(
        &self,
        all: impl IntoIterator<Item = &'a ModelResults>,
    ) {
        let Some(file) = &self.models_file else {
            return;
        };
        let mut names = Vec::new();
        for results in all {
            names.push(results.model.clone());
            names.extend(results.generator_name().map(str::to_owned));
        }
        models::warn_of_unknown_names(file, &names);
    }

    /// The last step of [`Loader::load`]: keeps what was asked for, and corrects it.
    pub(super) fn refine(
        &self,
        mut all: Vec<ModelResults>,
        model_names: &[String],
    ) -> Result<Vec<ModelResults>> {
        // This comes first, so that a model's score does not depend on which others are named.
        dates::reconcile(&mut all);
        keep_named_models(&mut all, model_names)?;
        if let Some(scenario) = self.scenario {
            all.retain(|results| results.category.scenario == scenario);
        }
        if let Some(release) = &self.release {
            apply_release(&mut all, release);
        }
        dates::warn_of_conflicts(&all);
        for results in &mut all {
            if let Some(file) = &self.models_file {
                models::apply(file, results);
            }
            take_generator_cutoff(results);
            if self.faults_are_wrong {
                results.count_faults_as_wrong();
            }
            warn_of_faults(results);
        }
        ensure!(
            all.iter().any(|results| !results.items.is_empty()),
            "none of the results is of that scenario and release, with a sample that could be judged"
        );
        all.sort_by_key(|results| results.category);
        Ok(all)
    }

    /// Reads one run or one published file.
    fn read_source(&self, path: &Path) -> Result<Vec<ModelResults>> {
        if path.is_dir() || run::is_bundle_name(path) {
            return Ok(vec![own_run::read(path, self.home.as_ref())?]);
        }
        let mut found = published::read(path)?;
        if self.release.is_none()
            && let [only] = &mut found[..]
            && has_placeholder_dates(only)
        {
            warn!(
                "{}: every problem is dated {}, which may be a placeholder; {} takes the dates from a release",
                path.display(),
                only.items[0].day,
                Setting("release")
            );
            only.notes
                .push("its problems' dates may be a placeholder".to_owned());
        }
        Ok(found)
    }
}

/// Some published files give all of their problems one and the same date.
fn has_placeholder_dates(results: &ModelResults) -> bool {
    let items = &results.items;
    results.origin != Origin::Contestbench
        && items.len() > 1
        && items.iter().all(|item| item.day == items[0].day)
}

/// The path itself if it is a run or a file, and otherwise the finished runs and published files in the folder.
fn sources_under(path: &Path) -> Result<Vec<PathBuf>> {
    if Run::is_at(path) || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut sources = Vec::new();
    for file in files::under(path)? {
        if is_nested_in_run(&file, path) {
            continue;
        }
        if file.ends_with("run.json")
            && let Some(folder) = file.parent()
            && Run::is_at(folder)
        {
            if Run::is_finished(folder) {
                sources.push(folder.to_owned());
            } else {
                warn!(
                    "the run {} is not finished, and is passed over",
                    folder.display()
                );
            }
        } else if is_published_file(&file) {
            sources.push(file);
        }
    }
    Ok(sources)
}

/// Whether the file is in a subfolder of a run under `root`. The runs inside a run are its parts, and are not counted
/// a second time.
fn is_nested_in_run(file: &Path, root: &Path) -> bool {
    // The first two ancestors are the file itself and its own folder.
    file.ancestors()
        .skip(2)
        .take_while(|folder| folder.starts_with(root))
        .any(Run::is_at)
}

/// Matches `*_eval_all.json` and `performances_*.json`, in any letter case, compressed or not.
pub fn is_published_file(file: &Path) -> bool {
    regex!(r"(?i)(?:_eval_all|/performances_[^/]*)\.json(?:\.gz|\.zst)?$")
        .is_match(&file.to_string_lossy())
}

/// Drops every model that is not named, unless none is. Fails on a name that the results lack.
fn keep_named_models(all: &mut Vec<ModelResults>, names: &[String]) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let has_name = |results: &ModelResults, name: &str| results.model.eq_ignore_ascii_case(name);
    for name in names {
        ensure!(
            all.iter().any(|results| has_name(results, name)),
            "the results have no model {name}"
        );
    }
    all.retain(|results| names.iter().any(|name| has_name(results, name)));
    Ok(())
}

/// Gives each item the date, difficulty and platform that the release has for its problem. An item that the release
/// lacks is dropped, because its own date may be a placeholder.
fn apply_release(all: &mut [ModelResults], release: &Release) {
    let problems: HashMap<ProblemId, ItemInfo> = release
        .item_infos()
        .map(|info| (info.problem.clone(), info))
        .collect();
    let own_ids = runner::own_execution_ids(release);
    let correct = |item: &mut ItemResult| {
        let Some(info) = problems.get(&item.problem) else {
            return false;
        };
        if let Some(id) = own_ids.get(&item.id) {
            item.id = id.clone();
        }
        item.day = info.date.date_naive();
        item.difficulty = Some(info.difficulty);
        item.contest.clone_from(&info.contest);
        item.platform = info.platform;
        item.link = Some(info.link.clone());
        if item.title.is_empty() {
            item.title = info.title.clone();
        }
        true
    };
    let mut has_items_for: HashMap<Scenario, bool> = HashMap::new();
    for results in all {
        let count_before = results.items.len();
        results.items.retain_mut(correct);
        results.unscored.retain_mut(correct);
        // The release shows which items are lacking, and their dates.
        let scenario = results.category.scenario;
        let has_items = *has_items_for
            .entry(scenario)
            .or_insert_with(|| !release.items(scenario, &Selection::default()).is_empty());
        if has_items {
            results.undated_missing = 0;
            results.partial_because = None;
        }
        let dropped = count_before - results.items.len();
        if dropped > 0 {
            warn!(
                "{}: {} left out, which {} does not hold",
                results.model,
                counted(dropped, "item"),
                release.name
            );
        }
    }
}

/// A repair of another model's programs is contaminated if either model has seen the problems.
fn take_generator_cutoff(results: &mut ModelResults) {
    let Some(generator) = &results.generator else {
        return;
    };
    let unknown = match (results.cutoff, generator.cutoff) {
        (None, Some(_)) => Some(&results.model),
        (Some(_), None) => Some(&generator.model),
        _ => None,
    };
    if let Some(model) = unknown {
        let note = format!("the cutoff of {model} is unknown");
        results.notes.push(note);
    }
    // `None` is less than any day.
    results.cutoff = results.cutoff.max(generator.cutoff);
}

fn warn_of_faults(results: &ModelResults) {
    let count = results.asked().filter(|item| item.faults > 0).count();
    if count > 0 {
        warn!(
            "{}: faults in {} are not scored; its `eval` retries them if {} names the run, and {} wrong counts them as failures",
            results.source,
            counted(count, "item"),
            Setting("out"),
            Setting("faults")
        );
    }
}
