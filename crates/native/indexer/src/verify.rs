//! Finds damaged search files, and clears the way for rebuilding them.

use moments_index::{CorpusIndex, Directory, Model, SearchIndex};
use moments_library::Library;

use crate::store::{PENDING, ROOT, Store};
use crate::{IndexError, Result};

/// What is wrong with a library's search files. Each error names one.
pub fn verify(library: &Library) -> Vec<IndexError> {
    let store = Store::of(library);
    let index = match store.index(ROOT) {
        Ok(Some(index)) => index,
        other => return other.err().into_iter().collect(),
    };
    let mut errors = Vec::from_iter(store.get::<Model>(index.model).err());
    errors.extend(check_text(&store, &index));
    for game in &index.games {
        errors.extend(store.bytes(game.memory_model).err());
        errors.extend(game.corpora.iter().flat_map(|corpus| check(&store, corpus)));
    }
    errors
}

/// Marks whatever [`verify`] faults as not indexed, so that the next update rebuilds it. A damaged
/// model cannot be rebuilt: the library falls back on the default, and a corpus on the shared one.
/// Gives whether a model of the publisher's may have been lost so.
pub fn repair(library: &Library) -> Result<bool> {
    let store = Store::of(library);
    store.remove(PENDING)?;
    let sound = store
        .index(ROOT)
        .unwrap_or(None)
        .filter(|index| store.get::<Model>(index.model).is_ok());
    let Some(mut index) = sound else {
        return store.remove(ROOT).map(|()| true);
    };
    if !check_text(&store, &index).is_empty() {
        index.text = None;
    }
    let mut lost_model = false;
    for game in &mut index.games {
        let has_memory = store.bytes(game.memory_model).is_ok();
        lost_model |= !has_memory;
        for corpus in &mut game.corpora {
            if !has_memory || !check(&store, corpus).is_empty() {
                let damaged = corpus
                    .own_model
                    .take_if(|model| store.bytes(*model).is_err());
                lost_model |= damaged.is_some();
                corpus.transcript = None;
                corpus.shards.clear();
                corpus.moments = 0;
            }
        }
    }
    store.set_index(ROOT, &index)?;
    Ok(lost_model)
}

fn check_text(store: &Store, index: &SearchIndex) -> Vec<IndexError> {
    match store.text_files(index) {
        Ok(files) => (files.into_iter())
            .filter_map(|file| store.bytes(file).err())
            .collect(),
        Err(error) => vec![error],
    }
}

fn check(store: &Store, corpus: &CorpusIndex) -> Vec<IndexError> {
    match store.get::<Directory>(corpus.directory) {
        Ok(directory) => corpus
            .files(&directory)
            .into_iter()
            .filter_map(|file| store.bytes(file).err())
            .collect(),
        Err(error) => vec![error],
    }
}
