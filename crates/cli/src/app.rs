//! The built web app, which `publish` puts beside a site's data.

use std::{borrow::Cow, fs, path::Path};

use anyhow::{Context as _, Result, ensure};
use moments_library::files;
use moments_site::DATA_FOLDER;
use walkdir::WalkDir;

const PAGE: &str = "index.html";

/// Far above the app's real size, so that a wrong folder is refused before it is read.
const MAX_BYTES: u64 = 256 << 20;

/// Empty unless `scripts/package` built this binary.
const PACKAGED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/packaged_app.rs"));

/// A relative path, and the content.
type AppFile = (String, Cow<'static, [u8]>);

pub struct App(Vec<AppFile>);

impl App {
    /// The app in `dir`, or else the one inside this binary.
    pub fn find(dir: Option<&Path>) -> Result<Self> {
        let mut files = match dir {
            Some(dir) => read(dir).with_context(|| dir.display().to_string())?,
            None => (PACKAGED.iter())
                .map(|&(name, bytes)| (name.into(), bytes.into()))
                .collect(),
        };
        ensure!(
            !files.is_empty(),
            "this binary has no web app: build it with `scripts/build`, \
             then pass --app DIR or set MOMENTS_APP"
        );
        files.sort_by_key(|(name, _)| name == PAGE);
        Ok(Self(files))
    }

    /// Its files. The page is last, as it names the others.
    pub fn files(&self) -> &[AppFile] {
        &self.0
    }

    /// Writes its files under `out`.
    pub fn write(&self, out: &Path) -> Result<()> {
        for (name, bytes) in self.files() {
            files::write_bytes(&out.join(name), bytes)?;
        }
        Ok(())
    }
}

/// All but hidden files, the app's own demo data, and sites that were published inside it.
fn read(dir: &Path) -> Result<Vec<AppFile>> {
    let is_wasm = |entry: fs::DirEntry| entry.path().extension().is_some_and(|end| end == "wasm");
    ensure!(
        dir.join(PAGE).is_file() && fs::read_dir(dir)?.flatten().any(is_wasm),
        "not the built web app, which has an {PAGE} and .wasm files"
    );
    let is_part = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_site = entry.path().join(DATA_FOLDER).is_dir();
        !(is_hidden || is_site || entry.path() == dir.join(DATA_FOLDER))
    };
    let walk = WalkDir::new(dir).min_depth(1).follow_links(true);
    let (mut files, mut total) = (Vec::new(), 0);
    for entry in walk.sort_by_file_name().into_iter().filter_entry(is_part) {
        let entry = entry?;
        if entry.file_type().is_file() {
            total += entry.metadata()?.len();
            let limit = MAX_BYTES >> 20;
            ensure!(
                total <= MAX_BYTES,
                "larger than {limit} MiB, the limit for the web app"
            );
            let name = entry.path().strip_prefix(dir)?.to_string_lossy();
            files.push((name.into_owned(), fs::read(entry.path())?.into()));
        }
    }
    Ok(files)
}
