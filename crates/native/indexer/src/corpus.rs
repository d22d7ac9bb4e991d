//! Writes the files of one corpus.

use std::collections::HashSet;

use moments_index::{
    CorpusIndex, Directory, Map, MapPoint, Member, PALETTE_DIMENSIONS, PackEntry, Route, Routes,
    Shard, ShardEntry, ThumbnailPack, Vectors, dot, mean_direction, palette,
};
use moments_library::Corpus;
use moments_stored::{Address, Part};
use moments_tree::MomentNumber;
use moments_vision::Embedder;
use rayon::prelude::*;

use crate::frames::UniqueFrame;
use crate::memory::MemoryEmbedder;
use crate::store::Store;
use crate::{Result, cluster, map, routing};

/// The part of a corpus's index that depends only on its pictures and the shared model.
pub(crate) struct Layout {
    routes: Part,
    shards: Vec<(Part, Shard)>,
    map: Part,
}

impl Layout {
    pub fn read(store: &Store, corpus: &CorpusIndex) -> Result<Self> {
        let read = |entry: &ShardEntry| Ok((entry.shard, store.get(entry.shard)?));
        Ok(Self {
            routes: corpus.routes,
            shards: corpus.shards.iter().map(read).collect::<Result<_>>()?,
            map: corpus.map,
        })
    }

    pub fn write(
        store: &Store,
        corpus: &Corpus,
        model: Address,
        frames: &[UniqueFrame],
    ) -> Result<Self> {
        let vectors: Vec<&[f32]> = frames.iter().map(|unique| &unique.vector[..]).collect();
        let arrangement = cluster::arrange(&vectors);
        let ordered: Vec<&UniqueFrame> = arrangement
            .concat()
            .concat()
            .into_iter()
            .map(|position| &frames[position])
            .collect();
        let write = |packs: &Vec<Vec<usize>>| {
            let packs: Vec<Vec<&UniqueFrame>> = packs
                .iter()
                .map(|pack| pack.iter().map(|&position| &frames[position]).collect())
                .collect();
            write_shard(store, corpus, model, &packs)
        };
        let (map, written) = rayon::join(
            || store.put(&corpus_map(&ordered)),
            || {
                arrangement
                    .par_iter()
                    .map(write)
                    .collect::<Result<(Vec<_>, Vec<_>)>>()
            },
        );
        let (routes, shards) = written?;
        Ok(Self {
            routes: store.put(&Routes(routes))?,
            shards,
            map: map?,
        })
    }

    /// Writes the memory vectors and the directory. `own` is the corpus's own model and vectors.
    pub fn finish(
        self,
        store: &Store,
        corpus: &Corpus,
        memory: &MemoryEmbedder,
        own: Option<(Address, Vec<Part>)>,
        transcript: Address,
    ) -> Result<CorpusIndex> {
        let memories = memory.embed_corpus(corpus)?;
        let mut directory = Directory {
            shard_of: vec![0; memories.len()],
            thumbnails: Vec::new(),
        };
        let (own_model, own_files) = own.unzip();
        let mut own_files = own_files.into_iter().flatten();
        let mut shards = Vec::new();
        for (position, (file, shard)) in (0..).zip(&self.shards) {
            for member in &shard.members {
                directory.shard_of[member.number.index()] = position;
            }
            (directory.thumbnails).extend(shard.packs.iter().map(|pack| pack.file.file));
            let rows = (shard.members.iter()).map(|member| &memories[member.number.index()][..]);
            shards.push(ShardEntry {
                shard: *file,
                memory: store.put(&Vectors::new(memories[0].len(), rows))?,
                own: own_files.next(),
            });
        }
        Ok(CorpusIndex {
            name: corpus.name().to_owned(),
            moments: memories.len() as u32,
            altered: Some(corpus.tree().altered()),
            transcript: Some(transcript),
            routes: self.routes,
            directory: store.put(&directory)?,
            map: self.map,
            own_model,
            shards,
        })
    }

    /// Writes each shard's rows as another model sees them.
    pub fn write_own(
        &self,
        store: &Store,
        corpus: &Corpus,
        embedder: &Embedder,
    ) -> Result<Vec<Part>> {
        let firsts = |shard: &Shard| -> Vec<MomentNumber> {
            shard
                .members
                .chunk_by(|a, b| a.row == b.row)
                .map(|run| run[0].number)
                .collect()
        };
        let shards = || self.shards.iter().map(|(_, shard)| shard);
        let wanted: HashSet<MomentNumber> = shards().flat_map(firsts).collect();
        let vectors = embed_pictures(corpus, embedder, |number| wanted.contains(&number))?;
        let write = |shard: &Shard| {
            let rows = firsts(shard)
                .into_iter()
                .map(|number| &vectors[number.index()][..]);
            store.put(&Vectors::new(embedder.dimensions(), rows))
        };
        shards().map(write).collect()
    }
}

/// A vector for each moment; an empty one unless it is wanted.
fn embed_pictures(
    corpus: &Corpus,
    embedder: &Embedder,
    is_wanted: impl Fn(MomentNumber) -> bool + Sync,
) -> Result<Vec<Vec<f32>>> {
    let embed = |numbers: std::ops::Range<u32>| -> Result<Vec<Vec<f32>>> {
        let pictures = numbers
            .clone()
            .map(MomentNumber)
            .zip(corpus.pictures(numbers)?);
        pictures
            .map(|(number, picture)| {
                Ok(if is_wanted(number) {
                    embedder.embed(&picture)?
                } else {
                    Vec::new()
                })
            })
            .collect()
    };
    Ok(corpus
        .packs()
        .into_par_iter()
        .map(embed)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

fn write_shard(
    store: &Store,
    corpus: &Corpus,
    model: Address,
    packs: &[Vec<&UniqueFrame>],
) -> Result<(Route, (Part, Shard))> {
    let (mut entries, mut end) = (Vec::new(), 0);
    for pack in packs {
        let centroid = mean_direction(pack.iter().map(|unique| &unique.vector[..]));
        let nearest = pack
            .iter()
            .max_by(|a, b| dot(&a.vector, &centroid).total_cmp(&dot(&b.vector, &centroid)));
        let thumbnails = pack
            .iter()
            .map(|unique| (*unique.thumbnail).clone())
            .collect();
        end += pack.len() as u32;
        let landmark = nearest.map_or(MomentNumber::ROOT, |unique| unique.numbers[0]);
        entries.push(PackEntry {
            file: store.put(&ThumbnailPack(thumbnails))?,
            end,
            landmark,
        });
    }
    let frames = packs.concat();
    let mut members = Vec::new();
    for (row, unique) in (0..).zip(&frames) {
        let frame = |number: MomentNumber| corpus.tree().moments()[number.index()].frame;
        members.extend(unique.numbers.iter().map(|&number| Member {
            row,
            number,
            frame: frame(number),
        }));
    }
    members.sort_by_key(|member| (member.row, member.frame));
    let dimensions = frames[0].vector.len();
    let vectors = Vectors::new(dimensions, frames.iter().map(|unique| &unique.vector[..]));
    let shard = Shard {
        model,
        vectors,
        members,
        packs: entries,
    };
    let mean_palette = |pack: &Vec<&UniqueFrame>| {
        let palettes: Vec<_> = pack
            .iter()
            .map(|unique| palette(&unique.thumbnail))
            .collect();
        mean_direction(palettes.iter().map(Vec::as_slice))
    };
    let palettes: Vec<_> = packs.iter().map(mean_palette).collect();
    let palettes = Vectors::new(PALETTE_DIMENSIONS, palettes.iter().map(Vec::as_slice));
    let route = Route {
        centroids: routing::centroids(&shard.vectors),
        palettes,
    };
    Ok((route, (store.put(&shard)?, shard)))
}

fn corpus_map(frames: &[&UniqueFrame]) -> Map {
    let positions = map::lay_out(
        &frames
            .iter()
            .map(|unique| &unique.vector[..])
            .collect::<Vec<_>>(),
        map::CORPUS_SAMPLE,
    );
    let mut points = Vec::new();
    for (unique, [x, y]) in frames.iter().zip(positions) {
        points.extend(unique.numbers.iter().map(|&number| MapPoint {
            corpus: 0,
            number,
            x,
            y,
        }));
    }
    points.sort_by_key(|point| point.number);
    Map {
        corpora: Vec::new(),
        points,
    }
}
