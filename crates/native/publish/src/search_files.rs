//! Turns a library's index into a site's: only the chosen games, in bundles, with one routing table
//! and one map for all of them.

use std::collections::BTreeMap;

use moments_index::{
    CorpusIndex, Directory, GameIndex, Map, MapPoint, PackEntry, Routes, SearchIndex, Shard,
    mean_direction,
};
use moments_indexer::{Store, UniqueFrame, lay_out, read_frames, write_text_index};
use moments_library::Library;
use moments_stored::{Address, Bundler, Part, count_bundles, encode};
use moments_text::Transcript;
use moments_tree::{CorpusId, MomentNumber};
use rayon::prelude::*;

use crate::{PublishError, Result, Size, plan::BundleSizes, routing::TableReduction};

/// The routing table is always bundled, as a search of all games reads all of it.
const TABLE_FILE_BYTES: usize = 2_000_000;
/// About the most that a routing table and the library's map come to.
const MAX_TABLE_BYTES: u64 = 8_000_000;

/// How many landmarks are laid out exactly on the map of all games. The rest are placed by those.
const MAP_SAMPLE: usize = 1000;

/// Stores one file of a site.
pub type Put<'a> = &'a (dyn Fn(&[u8]) -> Result<Address> + Sync);

/// The part of a library's index that a site is to have.
pub struct SearchFiles {
    store: Store,
    index: SearchIndex,
    /// For each corpus of each game.
    directories: Vec<Vec<Directory>>,
    reduction: TableReduction,
    /// What the text index comes to.
    text: Size,
}

/// A game whose files are written, but for those that all games share.
struct WrittenIndex {
    game: GameIndex,
    /// For each corpus, the file of its routes, and its landmarks' numbers and vectors.
    routes: Vec<Vec<u8>>,
    landmarks: Vec<Vec<(MomentNumber, Vec<f32>)>>,
}

impl SearchFiles {
    /// Takes the games of these names from a library whose index is up to date.
    pub fn open(library: &Library, games: &[&str]) -> Result<Self> {
        let store = Store::of(library);
        let mut index = moments_indexer::follow(library, &store.root()?)?.index;
        let entry = |&name: &&str| {
            let unknown = || PublishError::InconsistentIndex(name.into());
            index.game(name).cloned().ok_or_else(unknown)
        };
        index.games = games.iter().map(entry).collect::<Result<_>>()?;
        let directories = |game: &GameIndex| {
            (game.corpora.iter())
                .map(|corpus| Ok(store.get(corpus.directory)?))
                .collect()
        };
        let (mut moments, mut centroids) = (0, 0);
        for corpus in index.games.iter().flat_map(|game| &game.corpora) {
            let Routes(table) = store.get(corpus.routes)?;
            moments += u64::from(corpus.moments);
            centroids += (table.iter().map(|route| route.centroids.count())).sum::<usize>();
        }
        let mut text = Size::default();
        write_text_index(&store, &index.games, |file| {
            text = text + Size::of_file(file.len() as u32);
            Ok::<_, PublishError>(Address::of(file))
        })?;
        Ok(Self {
            text,
            reduction: TableReduction::new(moments, centroids),
            directories: index.games.iter().map(directories).collect::<Result<_>>()?,
            store,
            index,
        })
    }

    /// The unique frames of a corpus, and the text in them.
    pub fn frames_of(&self, id: &CorpusId) -> Result<(Vec<UniqueFrame>, Transcript)> {
        let unknown = || PublishError::InconsistentIndex(id.game.clone());
        let entry = self.index.corpus(id).ok_or_else(unknown)?;
        let transcript = entry
            .transcript
            .map(|file| self.store.get(file))
            .transpose()?;
        Ok((
            read_frames(&self.store, entry)?,
            transcript.unwrap_or_default(),
        ))
    }

    /// About what [`Self::write`] comes to.
    pub fn estimate(&self, sizes: BundleSizes) -> Size {
        let bundled = |limit, parts: Vec<Part>| Size {
            files: count_bundles(limit, parts.iter().map(|part| part.bytes)),
            bytes: parts.iter().map(|part| u64::from(part.bytes)).sum(),
        };
        let (mut size, mut table) = (Size::of_file(self.index.model.bytes), 0);
        for (game, directories) in self.index.games.iter().zip(&self.directories) {
            let corpora = || game.corpora.iter();
            let shards = corpora()
                .flat_map(|corpus| &corpus.shards)
                .map(|entry| entry.shard);
            let thumbnails = directories
                .iter()
                .flat_map(|directory| &directory.thumbnails);
            let mut others = vec![game.memory_model];
            for corpus in corpora() {
                others.extend(
                    [corpus.directory, corpus.map]
                        .into_iter()
                        .chain(vectors_beside(corpus)),
                );
                size = size
                    + (corpus
                        .own_model
                        .iter()
                        .map(|model| Size::of_file(model.bytes)))
                    .sum();
                table += u64::from(corpus.routes.bytes);
            }
            size = size
                + bundled(sizes.shards, shards.collect())
                + bundled(
                    sizes.thumbnails,
                    thumbnails.map(|&file| file.into()).collect(),
                )
                + bundled(sizes.others, others);
        }
        let bytes = table.min(MAX_TABLE_BYTES);
        let files = 2 + (bytes as usize).div_ceil(TABLE_FILE_BYTES);
        size + self.text + Size { files, bytes }
    }

    /// Gives `put` every file that searching takes, and returns the address of the root.
    /// `report` is told how many games are done, and stops the work with an error.
    pub fn write(
        &self,
        sizes: BundleSizes,
        put: Put,
        report: impl Fn(usize) -> Result<()>,
    ) -> Result<Address> {
        let mut games = Vec::new();
        let mut table = Bundler::new(TABLE_FILE_BYTES, put);
        let (mut landmarks, mut corpora) = (Vec::new(), 0);
        let all: Vec<_> = self.index.games.iter().zip(&self.directories).collect();
        for batch in all.chunks(4 * rayon::current_num_threads()) {
            report(games.len())?;
            let write = |&(game, directories): &(&GameIndex, &Vec<Directory>)| {
                self.game(game, directories, sizes, put)
            };
            for written in batch.par_iter().map(write).collect::<Result<Vec<_>>>()? {
                for (routes, own) in written.routes.iter().zip(written.landmarks) {
                    table.push(routes)?;
                    landmarks.extend(
                        own.into_iter()
                            .map(|(number, vector)| (corpora, number, vector)),
                    );
                    corpora += 1;
                }
                games.push(written.game);
            }
        }
        let corpora = games.iter_mut().flat_map(|game| &mut game.corpora);
        for (corpus, routes) in corpora.zip(table.finish()?) {
            corpus.routes = routes;
        }
        let index = SearchIndex {
            model: put(&self.store.bytes(self.index.model)?)?,
            map: Some(put(&encode(&library_map(&self.index, &landmarks)))?),
            text: Some(write_text_index(&self.store, &self.index.games, put)?),
            bundled: sizes.joins_any(),
            games,
        };
        put(&encode(&index))
    }

    /// Each file is written after those that it names: thumbnails, shards, then the rest.
    fn game(
        &self,
        game: &GameIndex,
        directories: &[Directory],
        sizes: BundleSizes,
        put: Put,
    ) -> Result<WrittenIndex> {
        let store = &self.store;
        let mut thumbnails = Bundler::new(sizes.thumbnails, put);
        let packs = || {
            directories
                .iter()
                .flat_map(|directory| &directory.thumbnails)
        };
        for &pack in packs() {
            thumbnails.push(&store.bytes(pack)?)?;
        }
        let moved: BTreeMap<Address, Part> = packs().copied().zip(thumbnails.finish()?).collect();

        let mut shards = Bundler::new(sizes.shards, put);
        let mut others = Bundler::new(sizes.others, put);
        let (mut routes, mut landmarks) = (Vec::new(), Vec::new());
        others.push(&store.bytes(game.memory_model)?)?;
        for (corpus, directory) in game.corpora.iter().zip(directories) {
            let Routes(mut table) = store.get(corpus.routes)?;
            let mut own = Vec::new();
            for (entry, route) in corpus.shards.iter().zip(&mut table) {
                let mut shard: Shard = store.get(entry.shard)?;
                for pack in &mut shard.packs {
                    let unlisted = || PublishError::InconsistentIndex(game.name.clone());
                    pack.file = *moved.get(&pack.file.file).ok_or_else(unlisted)?;
                }
                self.reduction.apply(&mut shard, route);
                own.extend(landmarks_of(&shard));
                shards.push(&encode(&shard))?;
            }
            routes.push(encode(&Routes(table)));
            landmarks.push(own);

            let mut directory = directory.clone();
            directory
                .thumbnails
                .iter_mut()
                .for_each(|pack| *pack = moved[pack].file);
            directory.thumbnails.dedup();
            others.push(&encode(&directory))?;
            let mut map: Map = store.get(corpus.map)?;
            map.corpora = vec![CorpusId {
                game: game.name.clone(),
                corpus: corpus.name.clone(),
            }];
            others.push(&encode(&map))?;
            for part in vectors_beside(corpus) {
                others.push(&store.bytes(part)?)?;
            }
            if let Some(model) = corpus.own_model {
                put(&store.bytes(model)?)?;
            }
        }
        Ok(WrittenIndex {
            game: relocated(game.clone(), shards.finish()?, others.finish()?),
            routes,
            landmarks,
        })
    }
}

/// The memory vectors and own vectors of a corpus's shards.
fn vectors_beside(corpus: &CorpusIndex) -> impl Iterator<Item = Part> {
    (corpus.shards.iter()).flat_map(|entry| [entry.memory].into_iter().chain(entry.own))
}

/// Points a game at its files on the site, which come in the order that they were written.
fn relocated(mut game: GameIndex, shards: Vec<Part>, others: Vec<Part>) -> GameIndex {
    let (mut shard_slots, mut other_slots) = (Vec::new(), vec![&mut game.memory_model]);
    for corpus in &mut game.corpora {
        corpus.transcript = None;
        other_slots.extend([&mut corpus.directory, &mut corpus.map]);
        for entry in &mut corpus.shards {
            shard_slots.push(&mut entry.shard);
            other_slots.extend([&mut entry.memory].into_iter().chain(&mut entry.own));
        }
    }
    let slots = shard_slots.into_iter().chain(other_slots);
    for (slot, part) in slots.zip(shards.into_iter().chain(others)) {
        *slot = part;
    }
    game
}

/// Each landmark of a shard, with the mean of the vectors that it stands for.
fn landmarks_of(shard: &Shard) -> Vec<(MomentNumber, Vec<f32>)> {
    let mut start = 0;
    let landmark = |run: &[PackEntry]| {
        let end = run[run.len() - 1].end as usize;
        let rows: Vec<_> = (start..end).map(|row| shard.vectors.row(row)).collect();
        start = end;
        (
            run[0].landmark,
            mean_direction(rows.iter().map(Vec::as_slice)),
        )
    };
    (shard.packs.chunk_by(|a, b| a.landmark == b.landmark))
        .map(landmark)
        .collect()
}

/// A landmark is its corpus's place in the index, its number and its vector.
fn library_map(index: &SearchIndex, landmarks: &[(u32, MomentNumber, Vec<f32>)]) -> Map {
    let vectors: Vec<&[f32]> = landmarks.iter().map(|(.., vector)| &vector[..]).collect();
    let points = (landmarks.iter().zip(lay_out(&vectors, MAP_SAMPLE))).map(
        |(&(corpus, number, _), [x, y])| MapPoint {
            corpus,
            number,
            x,
            y,
        },
    );
    Map {
        corpora: index.corpora().collect(),
        points: points.collect(),
    }
}
