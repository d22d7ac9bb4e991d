//! `coverage --pictures`: which screenshots show a place that no corpus has?

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use moments_crawl::places::{Sighting, sightings};
use moments_library::Corpus;
use moments_vision::Edges;
use serde::Serialize;

use crate::context::{on_one_line, warn};
use crate::{Context, screenshots::Screenshot};

/// So many of the likest moments are laid over a screenshot that none matches as it lies.
const ALIGNED: usize = 24;

#[derive(Serialize)]
struct Report {
    pictures: Vec<Checked>,
    /// The pictures that were not found.
    missing: Vec<String>,
    /// The files that are not pictures.
    skipped: Vec<String>,
}

#[derive(Serialize)]
struct Checked {
    picture: String,
    found: bool,
    nearest: Option<Sighting>,
}

pub fn run(folder: &Path, corpora: &[Corpus], context: &Context) -> Result<()> {
    let name = |path: &Path| path.to_string_lossy().into_owned();
    let list = || -> std::io::Result<Vec<PathBuf>> {
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
    };
    let mut paths = list().with_context(|| name(folder))?;
    paths.sort();
    let (mut names, mut screenshots, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        match Screenshot::read(&path) {
            Ok(screenshot) => {
                names.push(name(&path));
                screenshots.push(screenshot);
            }
            Err(error) => {
                warn(format_args!("skipped {error:#}"));
                skipped.push(name(&path));
            }
        }
    }
    ensure!(
        !names.is_empty(),
        "{}: the folder has no pictures",
        name(folder)
    );

    let check = |(picture, nearest): (String, Option<Sighting>)| Checked {
        picture,
        found: nearest
            .as_ref()
            .is_some_and(|nearest| nearest.likeness >= Edges::SAME_PLACE),
        nearest,
    };
    let edges = Vec::from_iter(screenshots.iter().map(|of| of.edges.clone()));
    let found = screenshots.iter().zip(sightings(corpora, &edges)?);
    let found = found
        .map(|(screenshot, found)| nearest(screenshot, found, corpora))
        .collect::<Result<Vec<_>>>()?;
    let pictures = Vec::from_iter(names.into_iter().zip(found).map(check));
    let missing = pictures.iter().filter(|checked| !checked.found);
    let missing = missing.map(|checked| checked.picture.clone()).collect();
    let report = Report {
        pictures,
        missing,
        skipped,
    };
    context.report(&report, &report)
}

fn nearest(
    screenshot: &Screenshot,
    mut found: Vec<Sighting>,
    corpora: &[Corpus],
) -> Result<Option<Sighting>> {
    let is_found = found
        .first()
        .is_some_and(|first| first.likeness >= Edges::SAME_PLACE);
    for Sighting { id, likeness, .. } in found.iter_mut().take(if is_found { 0 } else { ALIGNED }) {
        for corpus in corpora
            .iter()
            .filter(|corpus| corpus.id() == id.corpus_id())
        {
            *likeness = likeness.max(screenshot.aligned_likeness(&corpus.picture(id.number)?));
        }
    }
    Ok(found
        .into_iter()
        .min_by(|a, b| b.likeness.total_cmp(&a.likeness)))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Checked {
            picture,
            found,
            nearest,
        } in &self.pictures
        {
            match nearest.as_ref().filter(|_| *found) {
                Some(Sighting { id, altered, .. }) => {
                    let mark = if *altered { " (altered)" } else { "" };
                    writeln!(f, "{}: {id}{mark}", on_one_line(picture))?;
                }
                None => writeln!(f, "{}: missing", on_one_line(picture))?,
            }
        }
        write!(
            f,
            "Missing: {} of {}",
            self.missing.len(),
            self.pictures.len()
        )
    }
}
