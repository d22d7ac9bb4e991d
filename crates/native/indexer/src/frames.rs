//! The different pictures in a corpus, each embedded once.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use image::RgbImage;
use moments_index::{CorpusIndex, Shard, Thumbnail, ThumbnailPack, Vectors};
use moments_library::Corpus;
use moments_tree::MomentNumber;
use moments_vision::{Embedder, thumbnail};
use rayon::prelude::*;

use crate::Result;
use crate::store::Store;

/// One thumbnail of a corpus, with all the moments that have it.
pub struct UniqueFrame {
    /// What all its moments look like.
    pub thumbnail: Arc<Thumbnail>,
    /// Under the shared model.
    pub vector: Vec<f32>,
    /// The moments that show it, in order.
    pub numbers: Vec<MomentNumber>,
}

/// A thumbnail as a picture.
pub fn picture_of(thumbnail: &Thumbnail) -> RgbImage {
    let pixels = thumbnail.pixels().flatten().collect();
    RgbImage::from_raw(Thumbnail::WIDTH as u32, Thumbnail::HEIGHT as u32, pixels)
        .unwrap_or_default()
}

/// Reads unique frames back from an index, in the order of their first moments.
pub fn read_frames(store: &Store, corpus: &CorpusIndex) -> Result<Vec<UniqueFrame>> {
    let mut frames = Vec::new();
    for entry in &corpus.shards {
        let shard: Shard = store.get(entry.shard)?;
        let mut thumbnails = Vec::new();
        for pack in &shard.packs {
            thumbnails.extend(store.get::<ThumbnailPack>(pack.file)?.0);
        }
        for (members, thumbnail) in shard
            .members
            .chunk_by(|a, b| a.row == b.row)
            .zip(thumbnails)
        {
            let mut numbers: Vec<_> = members.iter().map(|member| member.number).collect();
            numbers.sort_unstable();
            let vector = shard.vectors.row(members[0].row as usize);
            frames.push(UniqueFrame {
                thumbnail: Arc::new(thumbnail),
                vector,
                numbers,
            });
        }
    }
    frames.sort_by_key(|frame| frame.numbers[0]);
    Ok(frames)
}

/// Adds the moments that `frames` lacks. `advance` is told how many more are done, and may fail.
pub(crate) fn extend(
    frames: &mut Vec<UniqueFrame>,
    corpus: &Corpus,
    embedder: &Embedder,
    advance: &(dyn Fn(u64) -> Result<()> + Sync),
) -> Result<()> {
    let done = frames.iter().map(|frame| frame.numbers.len() as u32).sum();
    advance(u64::from(done))?;
    let mut positions: HashMap<Arc<Thumbnail>, usize> = frames
        .iter()
        .map(|frame| frame.thumbnail.clone())
        .zip(0..)
        .collect();
    let ranges: Vec<Range<u32>> = corpus
        .packs()
        .into_iter()
        .map(|pack| pack.start.max(done)..pack.end)
        .filter(|pack| !pack.is_empty())
        .collect();
    for batch in ranges.chunks(4 * rayon::current_num_threads()) {
        let embed = |numbers: &Range<u32>| {
            let found = embed_range(corpus, numbers.clone(), embedder, &positions)?;
            advance(numbers.len() as u64)?;
            Ok(found)
        };
        for frame in batch
            .par_iter()
            .map(embed)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
        {
            match positions.get(&frame.thumbnail) {
                Some(&position) => frames[position].numbers.extend(frame.numbers),
                None => {
                    positions.insert(frame.thumbnail.clone(), frames.len());
                    frames.push(frame);
                }
            }
        }
    }
    Ok(())
}

/// The unique frames of some moments. Those that are `known` get no vector.
fn embed_range(
    corpus: &Corpus,
    numbers: Range<u32>,
    embedder: &Embedder,
    known: &HashMap<Arc<Thumbnail>, usize>,
) -> Result<Vec<UniqueFrame>> {
    let mut frames: Vec<UniqueFrame> = Vec::new();
    let add = |number, picture| -> Result<()> {
        let number = MomentNumber(number);
        let thumbnail = Arc::new(thumbnail(&picture));
        if let Some(frame) = frames.iter_mut().find(|frame| frame.thumbnail == thumbnail) {
            frame.numbers.push(number);
            return Ok(());
        }
        let mut vector = Vec::new();
        if !known.contains_key(&thumbnail) {
            // Quantised now, so that a corpus indexed in steps comes out as one indexed at once.
            vector = Vectors::new(embedder.dimensions(), [&embedder.embed(&picture)?[..]]).row(0);
        }
        frames.push(UniqueFrame {
            thumbnail,
            vector,
            numbers: vec![number],
        });
        Ok(())
    };
    corpus
        .map_pictures(numbers, add)?
        .into_iter()
        .collect::<Result<()>>()?;
    Ok(frames)
}
