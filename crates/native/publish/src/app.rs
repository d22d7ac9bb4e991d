//! The built web app, which goes beside a site's data.
//!
//! Only the page's name is known here. A build names its other files by their content, and has as
//! many as it has consoles and tools.

use std::{borrow::Cow, collections::BTreeSet, fs, io, iter, path::Path};

use moments_library::files;
use moments_site::{Catalog, DATA_FOLDER};
use moments_stored::{Invalid, Kind, Stored, Upgrade, encode};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::{PublishError, Result, error::at};

pub(crate) const PAGE: &str = "index.html";
/// A publisher may replace this file of the app, so it is written only where there is none.
const NOT_FOUND_PAGE: &str = "404.html";
const BUILDS: &str = "builds.bin";

/// Far above the app's real size, so that a wrong folder is refused before it is read.
const MAX_BYTES: u64 = 256 << 20;

/// The files of one build of the web app.
#[derive(Clone)]
pub struct App {
    /// Relative paths with their contents. The page is last, as it names the others.
    files: Vec<(String, Cow<'static, [u8]>)>,
}

impl App {
    /// Reads the build in a folder. Hidden files, the build's own demo data, and sites that were
    /// published inside it are left out.
    pub fn read(dir: &Path) -> Result<Self> {
        if !is_build(dir) {
            return Err(PublishError::NotAnApp(dir.into()));
        }
        let published = [DATA_FOLDER, BUILDS].map(|name| dir.join(name));
        let is_part = |entry: &DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_site = entry.path().join(DATA_FOLDER).is_dir();
            !(is_hidden || is_site || published.iter().any(|path| path == entry.path()))
        };
        let walk = WalkDir::new(dir).min_depth(1).follow_links(true);
        let (mut files, mut total) = (Vec::new(), 0);
        for entry in walk.sort_by_file_name().into_iter().filter_entry(is_part) {
            let entry = entry.map_err(at(dir))?;
            if !entry.file_type().is_file() {
                continue;
            }
            let path = entry.path();
            total += entry.metadata().map_err(at(path))?.len();
            if total > MAX_BYTES {
                let (dir, limit) = (dir.into(), MAX_BYTES);
                return Err(PublishError::AppTooLarge { dir, limit });
            }
            let name = path.strip_prefix(dir).map_err(at(path))?.to_string_lossy();
            files.push((name.into_owned(), fs::read(path).map_err(at(path))?.into()));
        }
        Ok(Self::new(files))
    }

    /// A build that was compiled into the program, as relative paths with their contents.
    pub fn embedded(files: &[(&str, &'static [u8])]) -> Self {
        let files = files
            .iter()
            .map(|&(name, bytes)| (name.into(), bytes.into()));
        Self::new(files.collect())
    }

    fn new(mut files: Vec<(String, Cow<'static, [u8]>)>) -> Self {
        files.sort_by_key(|(name, _)| name == PAGE);
        Self { files }
    }

    /// One of its files, if that is text.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        let (_, bytes) = self.files.iter().find(|(known, _)| known == name)?;
        str::from_utf8(bytes).ok()
    }

    /// The same with a file added or replaced.
    pub(crate) fn with(mut self, name: &str, bytes: Vec<u8>) -> Self {
        self.files.retain(|(known, _)| known != name);
        self.files.push((name.into(), bytes.into()));
        Self::new(self.files)
    }

    /// What must change in `out` for this build to follow the one that is there.
    pub(crate) fn update_of(&self, out: &Path) -> Result<AppUpdate<'_>> {
        let page = out.join(PAGE);
        let is_ours = |there: Vec<u8>| self.files.last().is_some_and(|(_, ours)| *ours == there);
        if !was_published_to(out) && !fs::read(&page).map_or(true, is_ours) {
            return Err(PublishError::ForeignFile(page));
        }
        // Without a sound list no file is known to be outdated, so all of them stay.
        let Builds { live, previous, .. } = files::read(&out.join(BUILDS)).unwrap_or_default();
        let names = self.files.iter().map(|(name, _)| name.clone());
        let names: BTreeSet<String> = names.filter(|name| is_file_name(name)).collect();
        let (outdated, previous) = if names == live {
            (BTreeSet::new(), previous)
        } else {
            (&(&previous - &live) - &names, live)
        };
        let builds = Builds {
            live: names,
            previous,
            catalog_version: Catalog::KIND.version,
        };
        Ok(AppUpdate {
            app: self,
            builds: encode(&builds),
            outdated,
            has_not_found_page: out.join(NOT_FOUND_PAGE).exists(),
        })
    }
}

/// Whether an app has been published to a folder.
pub(crate) fn was_published_to(out: &Path) -> bool {
    out.join(BUILDS).is_file()
}

/// Refuses to put new data, alone, beside an app that could not read it.
pub(crate) fn check_app_beside(data: &Path) -> Result<()> {
    let data = data.canonicalize().map_err(at(data))?;
    if let Some(site) = data.parent().filter(|_| data.ends_with(DATA_FOLDER))
        && let Ok(builds) = files::read::<Builds>(&site.join(BUILDS))
        && builds.catalog_version < Catalog::KIND.version
    {
        return Err(PublishError::AppTooOld(site.into()));
    }
    Ok(())
}

fn is_build(dir: &Path) -> bool {
    let is_wasm = |entry: fs::DirEntry| entry.path().extension().is_some_and(|end| end == "wasm");
    dir.join(PAGE).is_file() && fs::read_dir(dir).is_ok_and(|all| all.flatten().any(is_wasm))
}

/// The files to write beside a site's data, and those to delete.
pub(crate) struct AppUpdate<'a> {
    app: &'a App,
    /// The new list of builds, encoded.
    builds: Vec<u8>,
    outdated: BTreeSet<String>,
    has_not_found_page: bool,
}

impl AppUpdate<'_> {
    /// The files to write, in order.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let own = (self.app.files.iter()).map(|(name, bytes)| (name.as_str(), &bytes[..]));
        let own = own.filter(|(name, _)| !(self.has_not_found_page && *name == NOT_FOUND_PAGE));
        iter::once((BUILDS, &self.builds[..])).chain(own)
    }

    /// The files that only the build before the previous one had.
    pub fn outdated(&self) -> impl Iterator<Item = &Path> {
        self.outdated.iter().map(Path::new)
    }

    /// Deletes the outdated files from `out`, and writes the others.
    pub fn write(&self, out: &Path) -> Result<()> {
        for path in self.outdated().map(|name| out.join(name)) {
            match fs::remove_file(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                removed => removed.map_err(at(&path))?,
            }
        }
        for (name, bytes) in self.files() {
            files::write_bytes(&out.join(name), bytes)?;
        }
        Ok(())
    }
}

/// The names of the files directly in a site's folder that came with its app, and with the app
/// before, whose modules an open tab may yet ask for.
#[derive(Default, Serialize, Deserialize)]
struct Builds {
    live: BTreeSet<String>,
    previous: BTreeSet<String>,
    /// The newest catalog that the live app reads.
    catalog_version: u16,
}

#[derive(Serialize, Deserialize)]
struct BuildsV1 {
    live: BTreeSet<String>,
    previous: BTreeSet<String>,
}

impl Stored for BuildsV1 {
    const KIND: Kind = Kind {
        version: 1,
        ..Builds::KIND
    };
}

impl From<BuildsV1> for Builds {
    fn from(BuildsV1 { live, previous }: BuildsV1) -> Self {
        Self {
            live,
            previous,
            catalog_version: 1,
        }
    }
}

impl Stored for Builds {
    const KIND: Kind = Kind {
        magic: *b"MBLD",
        version: 2,
        name: "list of app files",
        max_bytes: 1 << 20,
    };
    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<BuildsV1>());

    fn validate(&self) -> std::result::Result<(), Invalid> {
        let mut names = self.live.iter().chain(&self.previous);
        let stray = names.find(|name| !is_file_name(name));
        stray.map_or(Ok(()), |name| {
            Err(Invalid::new(format!("{name:?} is no app's file")))
        })
    }
}

fn is_file_name(name: &str) -> bool {
    Path::new(name).file_name() == Some(name.as_ref()) && !name.starts_with('.')
}
