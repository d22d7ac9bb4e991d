//! Which answers count as right?

use image::RgbImage;
use moments_index::Thumbnail;
use moments_indexer::picture_of;
use moments_library::{Corpus, LibraryError};
use moments_tree::{MomentId, MomentNumber};
use moments_vision::{model_input, thumbnail};

/// A result this close in play to the query's moment is a hit.
const NEAR_SECONDS: f64 = 2.0;
/// So is one that differs from its picture by less than this on average, in 0..1.
const SAME_PICTURE: f32 = 0.004;
/// The size at which pictures are compared for that.
const COMPARED_SIZE: (u32, u32) = (32, 28);

/// A moment of a corpus that is open.
#[derive(Clone, Copy)]
pub struct CorpusMoment<'a> {
    /// Its corpus.
    pub corpus: &'a Corpus,
    /// Its number there.
    pub number: MomentNumber,
}

impl<'a> CorpusMoment<'a> {
    /// Every moment of some corpora.
    pub(crate) fn all(corpora: impl IntoIterator<Item = &'a Corpus>) -> Vec<Self> {
        let moments = |corpus: &'a Corpus| {
            corpus
                .tree()
                .numbers()
                .map(move |number| Self { corpus, number })
        };
        corpora.into_iter().flat_map(moments).collect()
    }

    /// The moment with this id, if one of the corpora has it.
    pub fn find(corpora: &'a [Corpus], id: &MomentId) -> Option<Self> {
        let corpus = (corpora.iter())
            .find(|corpus| corpus.game().name() == id.game && corpus.name() == id.corpus)?;
        corpus.moment(id.number).is_ok().then_some(Self {
            corpus,
            number: id.number,
        })
    }

    pub(crate) fn id(self) -> MomentId {
        self.corpus.id().moment(self.number)
    }

    pub(crate) fn picture(self) -> Result<RgbImage, LibraryError> {
        self.corpus.picture(self.number)
    }
}

/// The moment that a query was made from.
pub struct Target<'a> {
    pub(crate) moment: CorpusMoment<'a>,
    /// Its picture at [`COMPARED_SIZE`], and the same by way of its thumbnail.
    pixels: Vec<f32>,
    thumbnail_pixels: Vec<f32>,
}

impl<'a> Target<'a> {
    /// Reads the moment's picture.
    pub fn new(moment: CorpusMoment<'a>) -> Result<Self, LibraryError> {
        let picture = moment.picture()?;
        Ok(Self {
            moment,
            pixels: shrunk(&picture),
            thumbnail_pixels: shrunk(&picture_of(&thumbnail(&picture))),
        })
    }

    /// Whether a result is within two seconds of play of the target, or looks the same.
    pub fn is_hit(&self, found: CorpusMoment) -> Result<bool, LibraryError> {
        Ok(self.is_near(found) || is_same_picture(&self.pixels, &shrunk(&found.picture()?)))
    }

    /// The same by the result's thumbnail, which spares reading its picture.
    pub(crate) fn is_hit_by_thumbnail(&self, found: CorpusMoment, thumbnail: &Thumbnail) -> bool {
        self.is_near(found)
            || is_same_picture(&self.thumbnail_pixels, &shrunk(&picture_of(thumbnail)))
    }

    fn is_near(&self, found: CorpusMoment) -> bool {
        let CorpusMoment { corpus, number } = self.moment;
        let frames = NEAR_SECONDS * corpus.tree().setup().frame_rate();
        corpus.dir() == found.corpus.dir() && is_within(corpus, number, found.number, frames)
    }
}

fn shrunk(picture: &RgbImage) -> Vec<f32> {
    model_input(picture, COMPARED_SIZE.0, COMPARED_SIZE.1)
}

fn is_same_picture(a: &[f32], b: &[f32]) -> bool {
    let difference: f32 = a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum();
    difference < SAME_PICTURE * a.len() as f32
}

/// Whether the way from one moment to another, back to where they branch and on, is this short.
pub(crate) fn is_within(
    corpus: &Corpus,
    mut a: MomentNumber,
    mut b: MomentNumber,
    frames: f64,
) -> bool {
    let moments = corpus.tree().moments();
    let mut walked = 0.0;
    while a != b && walked <= frames {
        let later = if a > b { &mut a } else { &mut b };
        let moment = &moments[later.index()];
        let Some(parent) = moment.parent else { break };
        walked += f64::from(moment.frame - moments[parent.index()].frame);
        *later = parent;
    }
    walked <= frames
}
