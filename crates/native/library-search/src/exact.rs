//! Replays the frames around a search's best moments, to find the very one of its picture.

use std::collections::BTreeMap;

use moments_console::Output;
use moments_library::{Corpus, Library};
use moments_registration::FrameFinder;
use moments_replay::{Stretch, Surroundings};
use moments_search::Lead;
use moments_tree::{MomentId, MomentNumber};
use serde::Serialize;

use crate::error::Result;

/// A frame that may lie between moments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Exact {
    /// Frames since power-on.
    pub frame: u32,
    /// The last moment at or before it.
    pub id: MomentId,
    /// Frames since that moment.
    pub after: u32,
    /// Whether it was reached by writing to RAM.
    pub altered: bool,
    /// Whether nothing differs from the picture. Otherwise it is only the closest.
    pub same: bool,
}

/// The frame that is most like the picture, if any moment of the lead has frames around it.
pub fn exact_frame(library: &Library, lead: &Lead) -> Result<Option<Exact>> {
    let (mut finder, mut corpora) = (FrameFinder::new(&lead.sample), BTreeMap::new());
    for id in &lead.moments {
        if !corpora.contains_key(&id.corpus) {
            let corpus = library.corpus(&id.game, &id.corpus)?;
            corpora.insert(&id.corpus, (corpus, Surroundings::default()));
        }
        if let Some((corpus, surroundings)) = corpora.get_mut(&id.corpus) {
            for stretch in surroundings.of(corpus.tree(), id.number) {
                offer(corpus, &stretch, &mut finder)?;
            }
        }
        if finder.is_settled() {
            break;
        }
    }
    Ok((finder.finish()).map(|found| Exact {
        same: found.difference.is_nothing(),
        ..found.tag
    }))
}

fn offer(
    corpus: &Corpus,
    Stretch { toward, frames }: &Stretch,
    finder: &mut FrameFinder<Exact>,
) -> Result<()> {
    let tree = corpus.tree();
    let last_until = |frame: u32| {
        let mut frames = tree
            .ancestry(*toward)
            .map(|at| (at, tree.moments()[at.index()].frame));
        frames
            .find(|(_, at)| *at <= frame)
            .unwrap_or((MomentNumber::ROOT, 0))
    };
    let (start, start_frame) = last_until(frames.start() - 1);
    let inputs = tree.inputs_between(start, *toward).unwrap_or_default();
    let mut console = corpus.replay(start)?;
    for frame in start_frame + 1..=*frames.end() {
        let output = Output {
            picture: frames.contains(&frame),
            sound: false,
        };
        inputs.play_frame(&mut *console, frame - start_frame - 1, output);
        if output.picture {
            let (number, at) = last_until(frame);
            let exact = Exact {
                frame,
                id: corpus.id().moment(number),
                after: frame - at,
                altered: tree.is_altered(start) || inputs.writes_within(frame - start_frame),
                same: false,
            };
            finder.offer(console.picture(), exact, frame == at);
        }
    }
    Ok(())
}
