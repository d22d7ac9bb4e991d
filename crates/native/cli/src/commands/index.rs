use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use moments_index::Model;
use moments_indexer::{IndexError, Models, Progress, Updated};
use moments_library::{Corpus, Library, files};
use moments_stored::Stored;
use moments_vision::{Embedder, MemoryEncoder, ModelError};

use crate::{Context, context::warn};

/// Leaves room for the model's own envelope within a stored file's limit.
const MAX_MODEL_BYTES: usize = Model::KIND.max_bytes - 64;

#[derive(clap::Args)]
pub struct Args {
    /// An ONNX picture encoder. It re-embeds the whole library, or with --corpus serves that corpus
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// An ONNX memory encoder for the game of --corpus
    #[arg(long, value_name = "FILE", requires = "corpus")]
    memory_model: Option<PathBuf>,

    /// The corpus that the models are for
    #[arg(long, value_name = "GAME/CORPUS")]
    corpus: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let library = context.lock_library()?;
    let model = read_model(args.model.as_deref(), Embedder::from_onnx)?;
    let memory_model = read_model(args.memory_model.as_deref(), MemoryEncoder::from_onnx)?;
    let corpus = args
        .corpus
        .map(|name| find_corpus(&library, &name))
        .transpose()?;
    let models = match &corpus {
        Some(corpus) => Models {
            shared: None,
            own: model.as_deref().map(|model| (corpus.id(), model)),
            memory: memory_model
                .as_deref()
                .map(|model| (corpus.game().name(), model)),
        },
        None => Models {
            shared: model.as_deref(),
            ..Models::default()
        },
    };
    let updated = update_with(&library, &models, context)?;
    let (corpora, moments, skipped) = (updated.corpora, updated.moments, updated.skipped.len());
    let text = match corpora {
        0 if updated.transcribed > 0 => {
            format!("Read the text of {} moments.", updated.transcribed)
        }
        0 if skipped > 0 => "The index of the other games is up to date.".to_owned(),
        0 => "The index is up to date.".to_owned(),
        1 => format!("Indexed {moments} moments of 1 corpus."),
        _ => format!("Indexed {moments} moments of {corpora} corpora."),
    };
    context.report(&updated, text)?;
    ensure!(skipped == 0, "damaged games that were skipped: {skipped}");
    Ok(())
}

/// Brings the index in line with a change that has been made. The command has done its work by
/// then, and searches allow for an index that lags, so a failure is only a warning.
pub fn catch_up(library: &Library, context: &Context) {
    if let Err(error) = update(library, context) {
        warn(format_args!("the index is not up to date: {error:#}"));
    }
}

/// Embeds what is not yet embedded, and warns of each game that is too damaged for that.
pub fn update(library: &Library, context: &Context) -> Result<Updated> {
    update_with(library, &Models::default(), context)
}

/// Indexes the games that were merged in from `source`, with its vectors where they hold.
pub fn adopt(library: &Library, source: &Library, context: &Context) -> Result<Updated> {
    with_progress(context, |progress| {
        moments_indexer::adopt(library, source, progress)
    })
}

fn update_with(library: &Library, models: &Models, context: &Context) -> Result<Updated> {
    let updated = with_progress(context, |progress| {
        moments_indexer::update_with(library, models, progress)
    })?;
    updated.skipped.iter().for_each(warn);
    Ok(updated)
}

fn with_progress(
    context: &Context,
    work: impl FnOnce(Progress) -> Result<Updated, IndexError>,
) -> Result<Updated> {
    let bar = context.progress("Indexing", 0);
    Ok(work(&|done, total| {
        bar.set_length(total);
        bar.set_position(done);
        !context.interrupted()
    })?)
}

/// Reads an ONNX file, if one is given, and makes sure that `load` takes it.
pub fn read_model<T>(
    path: Option<&Path>,
    load: fn(&[u8]) -> Result<T, ModelError>,
) -> Result<Option<Vec<u8>>> {
    let Some(path) = path else { return Ok(None) };
    let model = files::read_limited(path, MAX_MODEL_BYTES)?;
    load(&model).with_context(|| path.display().to_string())?;
    Ok(Some(model))
}

/// The corpus named `GAME/CORPUS`.
pub fn find_corpus(library: &Library, name: &str) -> Result<Corpus> {
    let (game, corpus) = name
        .split_once('/')
        .with_context(|| format!("{name:?} is not of the form GAME/CORPUS"))?;
    Ok(library.corpus(game, corpus)?)
}
