//! Indexes one game.

use moments_index::{CorpusIndex, Edition, GameIndex, MemoryModel, Model};
use moments_library::{Corpus, Game, LibraryError};
use moments_reader::Reader;
use moments_stored::Address;
use moments_vision::Embedder;
use serde::Serialize;

use crate::corpus::Layout;
use crate::frames::{self, read_frames};
use crate::memory::{MemoryEmbedder, fit_projection};
use crate::models::Models;
use crate::store::Store;
use crate::{IndexError, Result, text};

/// What an update embedded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Updated {
    pub corpora: usize,
    pub moments: u64,
    /// How many moments had their text read.
    pub transcribed: u64,
    /// The games that it could not bring up to date.
    pub skipped: Vec<Skipped>,
}

/// A game that is too damaged to index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("the game {game} is not indexed: {cause}")]
pub struct Skipped {
    /// Its name.
    pub game: String,
    /// The file at fault, and what is wrong with it.
    pub cause: String,
}

impl Skipped {
    pub(crate) fn new(game: &str, fault: &LibraryError) -> Self {
        Self {
            game: game.into(),
            cause: fault.to_string(),
        }
    }
}

pub(crate) fn count(corpus: &Corpus) -> u32 {
    corpus.tree().moments().len() as u32
}

/// Whether an entry has all that a corpus has. A corpus only grows, so counts suffice.
pub fn covers(entry: &CorpusIndex, corpus: &Corpus) -> bool {
    entry.name == corpus.name() && entry.moments == count(corpus) && !entry.shards.is_empty()
}

/// Whether an entry has these corpora and no others.
pub(crate) fn is_current(entry: Option<&GameIndex>, corpora: &[Corpus]) -> bool {
    let entries = entry.map_or(&[][..], |game| &game.corpora);
    entries.len() == corpora.len()
        && entries
            .iter()
            .zip(corpora)
            .all(|(entry, corpus)| covers(entry, corpus))
}

/// Whether the text of all its corpora has been read.
pub(crate) fn is_transcribed(entry: &GameIndex) -> bool {
    entry.corpora.iter().all(|of| of.transcript.is_some())
}

/// A game's entries from before, whose files are in the store. Each list has the library's own first.
#[derive(Default)]
pub(crate) struct Earlier {
    /// Made with the same shared model, so their vectors hold.
    pub vectors: Vec<GameIndex>,
    /// Where the game's memory model and its corpora's own models are looked for.
    pub models: Vec<GameIndex>,
}

pub(crate) struct Job<'a> {
    pub store: &'a Store,
    pub models: &'a Models<'a>,
    pub model: Address,
    pub embedder: Embedder,
    /// Loaded when it is first needed.
    pub reader: Option<Reader>,
    pub advance: &'a (dyn Fn(u64) -> Result<()> + Sync),
    pub updated: Updated,
}

impl Job<'_> {
    pub fn index_game(&mut self, game: &Game, earlier: &Earlier) -> Result<Option<GameIndex>> {
        let corpora = game.corpora()?;
        if corpora.is_empty() {
            return Ok(None);
        }
        if let ([whole], [_]) = (&earlier.vectors[..], &earlier.models[..])
            && is_current(Some(whole), &corpora)
            && is_transcribed(whole)
            && !self.models.concern(game)
        {
            (self.advance)(corpora.iter().map(|corpus| u64::from(count(corpus))).sum())?;
            return Ok(Some(named(whole.clone(), game)));
        }
        // A damaged memory model is as good as none: `verify` names it, and a projection replaces it.
        let trained = (earlier.models.iter())
            .filter_map(|entry| self.store.get(entry.memory_model).ok())
            .find(|model| matches!(model, MemoryModel::Onnx(_)));
        let memory_model = match (self.models.memory, trained) {
            (Some((name, model)), _) if name == game.name() => MemoryModel::Onnx(model.to_vec()),
            (_, Some(trained)) => trained,
            _ => fit_projection(&corpora)?,
        };
        let memory = MemoryEmbedder::new(&memory_model)?;
        let mut entries = Vec::new();
        for corpus in &corpora {
            let known = (earlier.vectors.iter().rev())
                .filter_map(|entry| entry.corpus(corpus.name()))
                .filter(|entry| entry.moments <= count(corpus))
                .max_by_key(|entry| entry.moments);
            let own_model =
                (earlier.models.iter()).find_map(|entry| entry.corpus(corpus.name())?.own_model);
            let transcript = self.transcript(corpus, earlier)?;
            entries.push(self.index_corpus(corpus, known, own_model, &memory, transcript)?);
        }
        Ok(Some(GameIndex {
            name: game.name().to_owned(),
            rom: game.rom_hash().0,
            edition: Edition::parse(&game.edition_name()),
            memory_model: self.store.put(&memory_model)?,
            corpora: entries,
        }))
    }

    /// Text does not depend on the model, so any earlier entry of the whole corpus has it.
    fn transcript(&mut self, corpus: &Corpus, earlier: &Earlier) -> Result<Address> {
        let entries = (earlier.vectors.iter().chain(&earlier.models))
            .filter_map(|entry| entry.corpus(corpus.name()));
        let mut known = entries
            .filter(|entry| covers(entry, corpus))
            .filter_map(|of| of.transcript);
        if let Some(file) = known.find(|file| self.store.bytes(*file).is_ok()) {
            return Ok(file);
        }
        let reader = self.reader.take().map_or_else(Reader::new, Ok);
        let reader = self.reader.insert(reader.map_err(IndexError::Reader)?);
        let advance = self.advance;
        let transcript = text::transcribe(corpus, reader, &|| advance(0))?;
        self.updated.transcribed += u64::from(count(corpus));
        Ok(self.store.put(&transcript)?.file)
    }

    fn index_corpus(
        &mut self,
        corpus: &Corpus,
        known: Option<&CorpusIndex>,
        mut own_model: Option<Address>,
        memory: &MemoryEmbedder,
        transcript: Address,
    ) -> Result<CorpusIndex> {
        let store = self.store;
        let current = known.filter(|entry| covers(entry, corpus));
        let layout = if let Some(entry) = current {
            (self.advance)(entry.moments.into())?;
            Layout::read(store, entry)?
        } else {
            let mut frames = known
                .map(|entry| read_frames(store, entry))
                .transpose()?
                .unwrap_or_default();
            frames::extend(&mut frames, corpus, &self.embedder, self.advance)?;
            self.note(count(corpus) - known.map_or(0, |entry| entry.moments));
            Layout::write(store, corpus, self.model, &frames)?
        };
        if let Some((_, model)) = self
            .models
            .own
            .as_ref()
            .filter(|(id, _)| *id == corpus.id())
        {
            own_model = Some(store.put(&Model(model.to_vec()))?.file);
        }
        let own = match (own_model, current) {
            (None, _) => None,
            (Some(model), Some(entry)) if entry.own_model == own_model => Some((
                model,
                entry.shards.iter().filter_map(|shard| shard.own).collect(),
            )),
            (Some(model), _) => {
                if current.is_some() {
                    self.note(count(corpus));
                }
                let embedder = Embedder::from_onnx(&store.get::<Model>(model)?.0)?;
                Some((model, layout.write_own(store, corpus, &embedder)?))
            }
        };
        layout.finish(store, corpus, memory, own, transcript)
    }

    fn note(&mut self, moments: u32) {
        self.updated.corpora += 1;
        self.updated.moments += u64::from(moments);
    }
}

/// An entry under the name that its game has now.
pub(crate) fn named(entry: GameIndex, game: &Game) -> GameIndex {
    GameIndex {
        name: game.name().to_owned(),
        edition: Edition::parse(&game.edition_name()),
        ..entry
    }
}
