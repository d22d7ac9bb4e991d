//! Which frames lie around a moment? Moments are half a second apart or more, and a picture is
//! mostly of a frame between them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use moments_tree::{MomentNumber, MomentTree};

/// How many frames before and after a moment are its surroundings.
const REACH: u32 = 32;
/// How many of the branches that leave a moment are followed.
const BRANCHES: usize = 2;

/// Frames that follow each other on the way to a moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// A moment at the last of them or later.
    pub toward: MomentNumber,
    /// Counted from power-on.
    pub frames: RangeInclusive<u32>,
}

/// Gives the surroundings of one tree's moments, and no frame twice.
#[derive(Default)]
pub struct Surroundings {
    /// The frames given so far of the play that leads to each moment from its parent.
    given: BTreeMap<MomentNumber, Vec<RangeInclusive<u32>>>,
}

impl Surroundings {
    /// Those of one more moment, in the order of play.
    pub fn of(&mut self, tree: &MomentTree, number: MomentNumber) -> Vec<Stretch> {
        let Some(moment) = tree.get(number) else {
            return Vec::new();
        };
        let near = moment.frame.saturating_sub(REACH)..=moment.frame.saturating_add(REACH);
        let children = (tree.numbers().zip(tree.moments()))
            .filter(|(_, child)| child.parent == Some(number))
            .map(|(child, _)| child);
        let mut stretches = Vec::<Stretch>::new();
        for toward in [number].into_iter().chain(children.take(BRANCHES)) {
            let (end, given) = (
                &tree.moments()[toward.index()],
                self.given.entry(toward).or_default(),
            );
            let own = end.frame - end.inputs.frames() + 1..=end.frame;
            let is_new =
                |frame: &u32| own.contains(frame) && !given.iter().any(|of| of.contains(frame));
            let mut new = near.clone().filter(is_new);
            let Some(first) = new.next() else { continue };
            let frames = first..=new.next_back().unwrap_or(first);
            given.push(frames.clone());
            match stretches.last_mut() {
                Some(last) if last.toward == number && last.frames.end() + 1 == first => {
                    *last = Stretch {
                        toward,
                        frames: *last.frames.start()..=*frames.end(),
                    };
                }
                _ => stretches.push(Stretch { toward, frames }),
            }
        }
        stretches
    }
}
