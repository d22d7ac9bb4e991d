//! The files that several of these commands read.

use std::path::Path;

use anyhow::{Context as _, Result};
use moments_blend::{Model, ModelFile, SHIPPED_MODEL};
use moments_level::{Level, MAX_FILE_BYTES};
use moments_library::files::read_limited;
use moments_stored::Stored;

/// The model in a file, or else the shipped one.
pub fn model(path: Option<&Path>) -> Result<Model> {
    let Some(path) = path else {
        return Ok(Model::load(SHIPPED_MODEL)?);
    };
    Model::load(&read_limited(path, ModelFile::KIND.max_bytes)?)
        .with_context(|| path.display().to_string())
}

pub fn level(path: &Path) -> Result<Level> {
    Level::read(&read_limited(path, MAX_FILE_BYTES)?).with_context(|| path.display().to_string())
}
