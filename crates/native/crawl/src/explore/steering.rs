//! What a publisher asks of an exploration.

use std::sync::Arc;

use moments_bot::Program;
use moments_tree::{Condition, Variable};
use moments_vision::Edges;

use crate::rollout::HeldByte;

/// The rungs between no likeness to a picture and the whole.
const LIKENESS_RUNGS: f32 = 40.0;

/// Goals and helps. The default has none.
#[derive(Clone, Default)]
pub struct Steering {
    /// Rollouts start only from the ends of the prefix, and never from power-on.
    pub has_chosen_starts: bool,
    /// Screenshots to get to.
    pub toward: Vec<Edges>,
    /// A variable to raise.
    pub maximise: Option<Variable>,
    /// The crawl ends once this holds. The text tells it from other conditions.
    pub until: Option<(Condition, String)>,
    /// Offsets into work RAM, and the bytes that they are held at.
    pub held: Vec<HeldByte>,
    /// Bots that play some of the rollouts, each with its fingerprint.
    pub shelf: Vec<(Arc<Program>, u64)>,
}

impl Steering {
    /// What decides a corpus; nothing if it is the default.
    pub(crate) fn identity(&self) -> Vec<u8> {
        let layout = |variable: &Variable| {
            (
                variable.address,
                variable.width,
                variable.signed,
                variable.scale,
                variable.offset,
            )
        };
        let until = self.until.as_ref().map(|(condition, text)| {
            (
                text,
                Vec::from_iter(condition.variables().iter().map(layout)),
            )
        });
        let toward = Vec::from_iter(self.toward.iter().map(Edges::grey));
        let maximise = self.maximise.as_ref().map(layout);
        let all = (self.has_chosen_starts, toward, maximise, until, &self.held);
        let mut bytes = postcard::to_stdvec(&all).expect("these types have known lengths");
        bytes.extend(
            self.shelf
                .iter()
                .flat_map(|(_, fingerprint)| fingerprint.to_le_bytes()),
        );
        if bytes.iter().all(|byte| *byte == 0) {
            Vec::new()
        } else {
            bytes
        }
    }

    /// How far a state has come toward each goal: each picture, and then the variable. `None` for a
    /// picture that it shows.
    pub(super) fn heights(&self, likenesses: &[f32], ram: &[u8]) -> Vec<Option<i64>> {
        let rung = |likeness: &f32| {
            (*likeness < Edges::SAME_PLACE).then_some((likeness * LIKENESS_RUNGS) as i64)
        };
        let value = |variable: &Variable| {
            variable
                .read(ram)
                .map(|raw| raw * variable.scale.signum() as i64)
        };
        let pictures = likenesses.iter().map(rung);
        pictures.chain(self.maximise.iter().map(value)).collect()
    }
}
