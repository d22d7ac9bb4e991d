//! The folder that is published to: whether it may be written, what it has room for, and the order
//! in which it changes.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use moments_library::{Library, files};
use moments_site::{Catalog, DATA_FOLDER};
use walkdir::{DirEntry, WalkDir};

use crate::{
    App, Host, Options, PublishError, Report, Result, Size,
    app::{AppUpdate, check_app_beside, was_published_to},
    data_folder::DataFolder,
    error::at,
    measured_game::MeasuredGame,
    ownership::{SiteLock, check_apart, check_empty, check_links},
};

/// An output folder that has passed every check that can be made before writing.
pub struct Destination<'a> {
    options: &'a Options,
    data: DataFolder,
    app: Option<AppUpdate<'a>>,
    /// What will lie beside the data folder.
    beside: Size,
    _lock: SiteLock,
}

impl<'a> Destination<'a> {
    /// Looks at the output folder, and refuses it if it cannot become a site of these games.
    pub fn open(
        options: &'a Options,
        app: Option<&'a App>,
        library: &Library,
        games: &[MeasuredGame],
    ) -> Result<Self> {
        let out = &options.out;
        check_apart(library, out)?;
        let data_dir = app.map_or_else(|| out.clone(), |_| out.join(DATA_FOLDER));
        let lock = SiteLock::take(&data_dir)?;
        let data = DataFolder::open(&data_dir)?;
        if data.is_site() || (app.is_some() && was_published_to(out)) {
            if !options.allow_drop {
                check_links(&data, games, out)?;
            }
        } else {
            // A first publication that was killed leaves data files, and nothing else.
            check_empty(out, |path| {
                path == data_dir || app.is_none() && data.holds(path)
            })?;
            check_empty(&data_dir, |path| data.holds(path))?;
        }
        if app.is_none() {
            check_app_beside(&data_dir)?;
        }
        let app = app.map(|app| app.update_of(out)).transpose()?;
        files::sweep(out)?;
        let beside = match &app {
            Some(app) => files_beside(out, app, options.host())?,
            None => BTreeMap::new(),
        };
        if let Some((path, &bytes)) = beside.iter().max_by_key(|(_, bytes)| **bytes) {
            check_file(options.host(), out.join(path), bytes)?;
        }
        Ok(Self {
            options,
            data,
            app,
            _lock: lock,
            beside: beside.into_values().map(Size::of_file).sum(),
        })
    }

    /// Where the new generation is written.
    pub fn data(&self) -> &DataFolder {
        &self.data
    }

    /// The publisher's limits, or the host's where those are lower.
    fn limit(&self) -> Size {
        let Size { files, bytes } = self.options.limit;
        let of_host = self.options.host().and_then(Host::max_site_bytes);
        let bytes = bytes.min(of_host.unwrap_or(u64::MAX));
        Size { files, bytes }
    }

    /// What the limits leave for the data folder.
    pub fn room(&self) -> Size {
        let limit = self.limit();
        Size {
            files: limit.files.saturating_sub(self.beside.files),
            bytes: limit.bytes.saturating_sub(self.beside.bytes),
        }
    }

    /// The error for data that exceeds [`Self::room`] and can get no smaller.
    pub fn overflow(&self, data: Size) -> PublishError {
        let (out, whole, limit) = (self.options.out.clone(), data + self.beside, self.limit());
        if data.bytes > self.room().bytes {
            let (bytes, limit) = (whole.bytes, limit.bytes);
            PublishError::TooManyBytes { out, bytes, limit }
        } else {
            let (files, limit) = (whole.files, limit.files);
            PublishError::TooManyFiles { out, files, limit }
        }
    }

    /// Writes the host's file, then the app, and last the catalog, whose files are written already.
    pub fn switch_to(self, catalog: &Catalog) -> Result<Report> {
        let (out, host, room) = (&self.options.out, self.options.host(), self.room());
        if let Some((path, bytes)) = self.data.largest_file()
            && let Err(error) = check_file(host, path, bytes)
        {
            self.data.discard()?;
            return Err(error);
        }
        self.data.switch_to(catalog, room, || {
            if let Some(host) = host
                && let Some((name, content)) = host.configuration(out)?
            {
                files::write_bytes(&out.join(name), content.as_bytes())?;
            }
            self.app.as_ref().map_or(Ok(()), |app| app.write(out))
        })
    }
}

fn check_file(host: Option<Host>, path: PathBuf, bytes: u64) -> Result<()> {
    match host.and_then(|host| Some((host, host.max_file_bytes()?))) {
        Some((host, limit)) if bytes > limit => Err(PublishError::FileTooLarge {
            path,
            bytes,
            host,
            limit,
        }),
        _ => Ok(()),
    }
}

/// The length of each file that the host will get besides the data: the app's, the host's own
/// and the publisher's.
fn files_beside(out: &Path, app: &AppUpdate, host: Option<Host>) -> Result<BTreeMap<PathBuf, u64>> {
    let mut lengths = BTreeMap::new();
    if out.exists() {
        let skipped = [".git", DATA_FOLDER].map(|name| out.join(name));
        let is_counted = |entry: &DirEntry| skipped.iter().all(|path| path != entry.path());
        for entry in WalkDir::new(out).into_iter().filter_entry(is_counted) {
            let entry = entry.map_err(at(out))?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(out).map_err(at(out))?;
                lengths.insert(name.into(), entry.metadata().map_err(at(out))?.len());
            }
        }
    }
    for name in app.outdated() {
        lengths.remove(name);
    }
    for (name, bytes) in app.files() {
        lengths.insert(name.into(), bytes.len() as u64);
    }
    if let Some(host) = host
        && let Some((name, content)) = host.configuration(out)?
    {
        lengths.insert(name.into(), content.len() as u64);
    }
    Ok(lengths)
}
