//! Finds a release's chart, with its dependencies: in the repository, in `--charts`, or by `--fetch-charts`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::programs::Programs;
use super::scratch::Scratch;
use crate::lint::read::files::{self, git_root};
use crate::lint::read::{Library, Node};
use crate::lint::repository::release::{CHART_FILE, Chart, RemoteChart};

/// A chart that names itself as a dependency would never end.
const MAX_DEPENDENCY_DEPTH: usize = 8;

/// A folder or archive that Helm can render, or how to get one.
pub type Found = Result<PathBuf, &'static str>;

pub struct Charts {
    pub programs: Rc<Programs>,
    pub scratch: Rc<Scratch>,
    /// `--charts`.
    pub folders: Vec<PathBuf>,
    /// `--fetch-charts`.
    pub may_fetch: bool,
    pub found: RefCell<HashMap<Chart, Found>>,
}

impl Charts {
    pub async fn find(&self, chart: &Chart, library: &Library, depth: usize) -> Result<Found> {
        if let Some(found) = self.found.borrow().get(chart) {
            return Ok(found.clone());
        }
        let found = match chart {
            Chart::Local(folder) => self.with_dependencies(folder, library, depth).await?,
            Chart::Remote(remote) => match self.folders.iter().find_map(|folder| look_in(folder, remote, library)) {
                Some(folder) if folder.is_dir() => self.with_dependencies(&folder, library, depth).await?,
                Some(archive) => Ok(archive),
                None if self.may_fetch => self.fetch(remote).await?,
                None => {
                    Err("pass --fetch-charts, or --charts DIR with the same versions; until then their values are read")
                }
            },
            Chart::Unknown => {
                Err("the repository does not say where their charts are, so they are read by their values")
            }
        };
        self.found.borrow_mut().insert(chart.clone(), found.clone());
        Ok(found)
    }

    /// A copy, since `helm dependency build` would write in the user's tree and use the network.
    async fn with_dependencies(&self, folder: &Path, library: &Library, depth: usize) -> Result<Found> {
        let copy = self.scratch.new_folder()?;
        let boundary = git_root(folder);
        copy_folder(folder, &copy, boundary.as_deref())?;
        let description = library.documents(&folder.join(CHART_FILE));
        for dependency in description.iter().flat_map(|chart| chart.items_at("dependencies")) {
            let word = |field| dependency.word_at(field);
            let name = word("name").unwrap_or_default();
            let any_version = RemoteChart { repository: None, name: name.to_owned(), version: None };
            if look_in(&copy.join("charts"), &any_version, library).is_some() {
                continue;
            }
            let chart = match word("repository").and_then(|url| url.strip_prefix("file://")) {
                Some(path) => (library.resolve(&folder.join(path)))
                    .filter(|it| {
                        it.join(CHART_FILE).is_file() && boundary.as_ref().is_none_or(|top| it.starts_with(top))
                    })
                    .map_or(Chart::Unknown, Chart::Local),
                None => Chart::remote(word("repository"), word("name"), word("version")),
            };
            let chart = if depth < MAX_DEPENDENCY_DEPTH { chart } else { Chart::Unknown };
            let found = match Box::pin(self.find(&chart, library, depth + 1)).await? {
                Ok(found) => found,
                missing => return Ok(missing),
            };
            // Helm knows a dependency by the name inside it.
            let place = copy.join("charts").join(digest(name));
            fs::create_dir_all(copy.join("charts"))?;
            if found.is_dir() {
                copy_folder(&found, &place, None)?;
            } else {
                fs::copy(found, place.with_extension("tgz"))?;
            }
        }
        Ok(Ok(copy))
    }

    async fn fetch(&self, chart: &RemoteChart) -> Result<Found> {
        const FAILED: &str = "`helm pull` could not get their charts, so they are read by their values";
        let is_url = |url: &&str| ["https://", "http://", "oci://"].iter().any(|scheme| url.starts_with(scheme));
        let Some(repository) = chart.repository.as_deref().filter(is_url) else { return Ok(Err(FAILED)) };
        let version = chart.version.as_deref();
        let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
        let cache = cache.context("set HOME or XDG_CACHE_HOME, so that --fetch-charts has a cache")?;
        let cache = std::path::absolute(cache.join("towonel-operator/charts"))?;
        let cached = cache.join(digest(&format!("{repository} {} {version:?}", chart.name))).with_extension("tgz");
        // A range may mean another version tomorrow.
        if version.is_some_and(is_exact) && cached.is_file() {
            return Ok(Ok(cached));
        }
        let scratch = self.scratch.new_folder()?;
        let pulled = self.programs.helm_pull(repository, &chart.name, version, &scratch).await?;
        let Some(archive) = archives(&scratch).next().filter(|_| pulled.is_ok()) else { return Ok(Err(FAILED)) };
        fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
        let partial = tempfile::NamedTempFile::new_in(&cache)?;
        fs::copy(&archive, &partial)?;
        partial.persist(&cached)?;
        Ok(Ok(archive))
    }
}

/// `NAME-VERSION.tgz` as `helm pull` leaves it, or a folder `NAME`. For a range, the only archive of that name.
fn look_in(folder: &Path, chart: &RemoteChart, library: &Library) -> Option<PathBuf> {
    let name = Path::new(&chart.name).file_name()?.to_str()?;
    let wanted = chart.version.as_deref().filter(|version| is_exact(version)).map(|it| it.trim_start_matches('v'));
    let fits = |path: &PathBuf| {
        let version = path.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(name)?.strip_prefix('-'));
        version.is_some_and(|it| is_exact(it) && wanted.is_none_or(|wanted| it.trim_start_matches('v') == wanted))
    };
    match &archives(folder).filter(fits).collect::<Vec<_>>()[..] {
        [only] => Some(only.clone()),
        _ => Some(folder.join(name)).filter(|folder| {
            let has_version =
                |it: &Node| wanted.is_none() || it.text_at("version").map(|it| it.trim_start_matches('v')) == wanted;
            library.documents(&folder.join(CHART_FILE)).iter().any(has_version)
        }),
    }
}

fn archives(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "tgz"))
}

fn is_exact(version: &str) -> bool {
    let numbers = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    !version.contains(' ') && numbers.split('.').count() == 3 && numbers.split('.').all(|it| it.parse::<u64>().is_ok())
}

fn digest(text: &str) -> String {
    format!("{:.32x}", Sha256::digest(text))
}

/// Helm follows links wherever they lead, so those that leave the repository are not copied.
fn copy_folder(from: &Path, to: &Path, boundary: Option<&Path>) -> Result<()> {
    let boundary = boundary.map(Path::to_owned);
    let is_inside =
        move |path: &Path| boundary.as_ref().is_none_or(|top| path.canonicalize().is_ok_and(|it| it.starts_with(top)));
    let mut walk = files::walker(from);
    walk.follow_links(true);
    walk.filter_entry(move |entry| {
        entry.file_name() != ".git" && (!entry.path_is_symlink() || is_inside(entry.path()))
    });
    for entry in walk.build().flatten() {
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.path().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.path().is_file() {
            fs::copy(entry.path(), copy).with_context(|| format!("cannot copy {}", entry.path().display()))?;
        }
    }
    Ok(())
}
