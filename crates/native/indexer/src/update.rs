//! Brings an index up to date, a game at a time.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use moments_index::{GameIndex, Model, SearchIndex};
use moments_library::{Game, Library};
use moments_vision::{Embedder, MemoryEncoder};

use crate::altered::fill_in_altered;
use crate::follow::entry_in;
use crate::game::{Earlier, Job, Skipped, Updated, count, is_current, is_transcribed, named};
use crate::models::{Models, model};
use crate::store::{PENDING, ROOT, Store};
use crate::{IndexError, Result, write_text_index};

/// How much finished work a killed command may lose, besides the game in hand.
const SAVE_EVERY: Duration = Duration::from_secs(3);

/// Is told the moments done and the total, and returns false to stop.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) -> bool + Sync);

/// Embeds what is not yet embedded, and follows games that were renamed or removed. A new `model`
/// re-embeds everything, and searches use the old index until that is complete.
///
/// A damaged game keeps what the index has of it, and is named in the result.
pub fn update(library: &Library, model: Option<&[u8]>, progress: Progress) -> Result<Updated> {
    let models = Models {
        shared: model,
        ..Models::default()
    };
    update_with(library, &models, progress)
}

/// As [`update`], with any of the models replaced.
pub fn update_with(library: &Library, models: &Models, progress: Progress) -> Result<Updated> {
    // A bad model must be refused before anything is written.
    if let Some((_, model)) = &models.own {
        Embedder::from_onnx(model)?;
    }
    if let Some((_, model)) = models.memory {
        MemoryEncoder::from_onnx(model)?;
    }
    run(library, models, None, progress)
}

/// Indexes the games that were copied from `source`, with its vectors if both libraries have one
/// model, and with its corpora's own models and its memory models either way. A library that has no
/// index yet takes the source's model. Whatever the source lacks or has damaged is embedded anew.
pub fn adopt(library: &Library, source: &Library, progress: Progress) -> Result<Updated> {
    let store = Store::of(source);
    let Ok(index) = store.root() else {
        return Ok(Updated::default());
    };
    let is_new = Store::of(library).index(ROOT)?.is_none();
    let model = store.get::<Model>(index.model).ok().filter(|_| is_new);
    let models = Models {
        shared: model.as_ref().map(|model| &model.0[..]),
        ..Models::default()
    };
    run(
        library,
        &models,
        Some(MergeSource { store, index }),
        progress,
    )
}

/// The index of a library that is being merged in.
struct MergeSource {
    store: Store,
    index: SearchIndex,
}

impl MergeSource {
    /// Copies what it has of a game that is of use to `index`.
    fn copy_game(&self, game: &Game, store: &Store, index: &SearchIndex, earlier: &mut Earlier) {
        let Some(entry) = entry_of(&self.index, game) else {
            return;
        };
        let own_models = entry.corpora.iter().filter_map(|corpus| corpus.own_model);
        if store
            .copy(&self.store, own_models.chain([entry.memory_model.file]))
            .is_err()
        {
            return;
        }
        earlier.models.push(entry.clone());
        let copy = || {
            entry.corpora.iter().try_for_each(|corpus| {
                store.copy(
                    &self.store,
                    corpus.files(&self.store.get(corpus.directory)?),
                )
            })
        };
        if self.index.model == index.model && copy().is_ok() {
            earlier.vectors.push(entry.clone());
        }
    }
}

fn entry_of<'a>(index: &'a SearchIndex, game: &Game) -> Option<&'a GameIndex> {
    (index.games.iter()).find(|entry| entry.rom == game.rom_hash().0)
}

fn run(
    library: &Library,
    models: &Models,
    source: Option<MergeSource>,
    progress: Progress,
) -> Result<Updated> {
    let shared = models
        .shared
        .map_or_else(|| model(library), |model| Ok(model.to_vec()))?;
    let embedder = Embedder::from_onnx(&shared)?;
    let store = Store::of(library);
    let root = store.index(ROOT)?;
    let (name, mut index) = starting_point(&store, root.as_ref(), shared)?;

    let is_due = |game: &Game| {
        (source.as_ref()).is_none_or(|source| entry_of(&source.index, game).is_some())
    };
    let (mut entries, mut skipped) = (Vec::new(), Vec::new());
    let (mut stale, mut total, mut must_embed) = (Vec::new(), 0, false);
    for (folder, game) in library.each_game()? {
        match game.and_then(|game| Ok((game.corpora()?, game))) {
            Ok((corpora, game)) => {
                let entry = entry_of(&index, &game).map(|entry| named(entry.clone(), &game));
                let is_embedded = is_current(entry.as_ref(), &corpora) && !models.concern(&game);
                if is_due(&game) && !(is_embedded && entry.iter().all(is_transcribed)) {
                    must_embed |= !is_embedded;
                    total += corpora.iter().map(|of| u64::from(count(of))).sum::<u64>();
                    stale.push(game);
                }
                entries.extend(entry);
            }
            // With a new model, a skipped game would lose its place and its own models.
            Err(fault) if name == PENDING => return Err(fault.into()),
            Err(fault) => {
                entries.extend(entry_in(&index, &folder)?);
                skipped.push(Skipped::new(folder.name(), &fault));
            }
        }
    }
    index.games = entries;
    let done = AtomicU64::new(0);
    let advance = |more: u64| {
        let goes_on = progress(done.fetch_add(more, Ordering::Relaxed) + more, total);
        goes_on.then_some(()).ok_or(IndexError::Interrupted)
    };
    let mut job = Job {
        store: &store,
        models,
        model: index.model,
        embedder,
        reader: None,
        advance: &advance,
        updated: Updated::default(),
    };

    let mut saved = Instant::now();
    let outcome = stale.iter().try_for_each(|game| {
        let known = entry_of(&index, game);
        let before = known.or(root.as_ref().and_then(|root| entry_of(root, game)));
        let mut earlier = Earlier {
            vectors: Vec::from_iter(known.cloned()),
            models: Vec::from_iter(before.cloned()),
        };
        if let Some(source) = &source {
            source.copy_game(game, &store, &index, &mut earlier);
        }
        let entry = match job.index_game(game, &earlier) {
            Err(IndexError::File(fault))
                if name != PENDING && !fault.is_disk_full() && !fault.is_read_only() =>
            {
                skipped.push(Skipped::new(game.name(), &fault));
                entry_in(&index, game.folder())?
            }
            entry => entry?,
        };
        // It is written once, at the end. Without one, the next update knows that it is due.
        index.text = None;
        index.games.retain(|other| other.name != game.name());
        index.games.extend(entry);
        index.games.sort_by(|a, b| a.name.cmp(&b.name));
        if saved.elapsed() > SAVE_EVERY {
            store.set_index(name, &index)?;
            saved = Instant::now();
        }
        Ok(())
    });
    if outcome.is_err() {
        // On a full disk this fails too, and the first error is the one to tell.
        let _ = store.set_index(name, &index);
    }
    let outcome = outcome.and_then(|()| {
        fill_in_altered(&mut index, library);
        if root.as_ref() == Some(&index) && index.text.is_some() {
            return Ok(());
        }
        replace_root(&store, index)
    });
    match outcome {
        // Such a library can be searched and published as it is, if only without its text.
        Err(IndexError::File(error)) if error.is_read_only() && !must_embed => {}
        outcome => outcome?,
    }
    Ok(Updated {
        skipped,
        ..job.updated
    })
}

fn replace_root(store: &Store, mut index: SearchIndex) -> Result<()> {
    // One game's damaged transcript must not hold up the others. The next update reads it again.
    for corpus in index.games.iter_mut().flat_map(|game| &mut game.corpora) {
        (corpus.transcript).take_if(|file| store.bytes(*file).is_err());
    }
    index.text = Some(write_text_index(store, &index.games, |file| {
        store.put_bytes(file)
    })?);
    store.set_index(ROOT, &index)?;
    store.remove(PENDING)?;
    store.remove_unused(&index)
}

/// What is indexed with a model so far, and the file that it is saved in on the way.
fn starting_point(
    store: &Store,
    root: Option<&SearchIndex>,
    model: Vec<u8>,
) -> Result<(&'static str, SearchIndex)> {
    // Deflate may differ between releases, so a model is known by its content.
    let holds_model = |index: &SearchIndex| {
        (store.get::<Model>(index.model)).is_ok_and(|stored| stored.0 == model)
    };
    let (name, known) = match root {
        Some(root) if !holds_model(root) => (
            PENDING,
            store.index(PENDING).unwrap_or(None).filter(holds_model),
        ),
        _ => (ROOT, root.cloned()),
    };
    let index = match known {
        Some(index) => index,
        None => SearchIndex {
            model: store.put(&Model(model))?.file,
            map: None,
            text: None,
            bundled: false,
            games: Vec::new(),
        },
    };
    Ok((name, index))
}
