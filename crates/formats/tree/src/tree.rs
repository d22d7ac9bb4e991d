use std::iter;

use moments_console::{Inputs, RomHash, Setup, StateHash};
use moments_stored::{Invalid, Kind, Stored};
use serde::{Deserialize, Serialize};

use crate::{AlteredMoments, MomentNumber};

/// The whole console state between two frames, as the way to reach it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// An earlier moment, or none at the root.
    pub parent: Option<MomentNumber>,
    /// Frames since power-on.
    pub frame: u32,
    /// What leads here from the parent: at least one frame.
    pub inputs: Inputs,
    /// The state that they lead to.
    pub hash: StateHash,
}

impl Moment {
    fn writes_ram(&self) -> bool {
        !self.inputs.writes().is_empty()
    }
}

/// All moments of one corpus. It only grows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MomentTree {
    rom: RomHash,
    setup: Setup,
    moments: Vec<Moment>,
}

impl MomentTree {
    /// A tree of one moment: the console at power-on, whose state is `root`.
    pub fn new(rom: RomHash, setup: Setup, root: StateHash) -> Self {
        let root = Moment {
            parent: None,
            frame: 0,
            inputs: Inputs::new(),
            hash: root,
        };
        Self {
            rom,
            setup,
            moments: vec![root],
        }
    }

    /// The game.
    pub fn rom(&self) -> RomHash {
        self.rom
    }

    /// The console that it ran on.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Every moment, in order of number. A parent comes before its children.
    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    /// Every moment's number, in order.
    pub fn numbers(&self) -> impl DoubleEndedIterator<Item = MomentNumber> + use<> {
        (0..self.moments.len() as u32).map(MomentNumber)
    }

    /// One moment.
    pub fn get(&self, number: MomentNumber) -> Option<&Moment> {
        self.moments.get(number.index())
    }

    /// Adds the moment that `inputs` reach from `parent`.
    ///
    /// # Panics
    ///
    /// If `parent` is not in the tree, or `inputs` has no frames.
    pub fn push(&mut self, parent: MomentNumber, inputs: Inputs, hash: StateHash) -> MomentNumber {
        assert!(
            inputs.frames() > 0,
            "a moment lies at least one frame after its parent"
        );
        let frame = self.moments[parent.index()]
            .frame
            .saturating_add(inputs.frames());
        self.moments.push(Moment {
            parent: Some(parent),
            frame,
            inputs,
            hash,
        });
        MomentNumber(self.moments.len() as u32 - 1)
    }

    /// Whether a library keeps a keyframe of this moment: one on each branch every so many
    /// frames, about as many as a browser replays in half a second.
    pub fn wants_keyframe(&self, number: MomentNumber) -> bool {
        let spacing = self.setup.platform.cost.keyframe_spacing;
        self.get(number).is_some_and(|moment| {
            moment.frame / spacing > (moment.frame - moment.inputs.frames()) / spacing
        })
    }

    /// Whether RAM is written anywhere on the way to a moment.
    pub fn is_altered(&self, number: MomentNumber) -> bool {
        (self.ancestry(number)).any(|at| self.moments[at.index()].writes_ram())
    }

    /// Every moment that [`Self::is_altered`], found in one pass.
    pub fn altered(&self) -> AlteredMoments {
        let mut altered = AlteredMoments::default();
        for (number, moment) in self.numbers().zip(&self.moments) {
            let inherits = moment.parent.is_some_and(|parent| altered.contains(parent));
            if inherits || moment.writes_ram() {
                altered.push(number);
            }
        }
        altered
    }

    /// The tree as it was when it had `count` moments.
    pub fn prefix(&self, count: usize) -> Self {
        let moments = self.moments[..count.clamp(1, self.moments.len())].to_vec();
        Self {
            rom: self.rom,
            setup: self.setup.clone(),
            moments,
        }
    }

    /// Whether both trees give the same meaning to every number that they share.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.rom == other.rom && iter::zip(&self.moments, &other.moments).all(|(a, b)| a == b)
    }

    /// `number`, its parent, and so on to the root. Empty if `number` is not in the tree.
    pub fn ancestry(&self, number: MomentNumber) -> impl Iterator<Item = MomentNumber> + '_ {
        iter::successors(self.get(number).map(|_| number), |at| {
            self.moments[at.index()].parent
        })
    }

    /// The moments after `ancestor` on the way to `number`, in order of play, or `None` if it is
    /// not on that way.
    pub fn path(&self, ancestor: MomentNumber, number: MomentNumber) -> Option<Vec<MomentNumber>> {
        let mut path: Vec<_> = self
            .ancestry(number)
            .take_while(|at| *at >= ancestor)
            .collect();
        path.pop().filter(|oldest| *oldest == ancestor)?;
        path.reverse();
        Some(path)
    }

    /// The play that leads from `ancestor` to `number`, or `None` if it is not on that way.
    pub fn inputs_between(&self, ancestor: MomentNumber, number: MomentNumber) -> Option<Inputs> {
        let mut inputs = Inputs::new();
        for step in self.path(ancestor, number)? {
            inputs.extend(&self.moments[step.index()].inputs);
        }
        Some(inputs)
    }
}

impl Stored for MomentTree {
    const KIND: Kind = Kind {
        magic: *b"MTRE",
        version: 1,
        name: "moment tree",
        max_bytes: 256 << 20,
    };

    fn validate(&self) -> Result<(), Invalid> {
        let is_root = |first: &Moment| {
            first.parent.is_none() && first.frame == 0 && first.inputs.frames() == 0
        };
        if !self.moments.first().is_some_and(is_root) {
            return Err(Invalid::new("it has no root"));
        }
        for (number, moment) in self.moments.iter().enumerate().skip(1) {
            let parent = moment
                .parent
                .and_then(|parent| self.moments[..number].get(parent.index()));
            let frames = moment.inputs.frames();
            let frame = parent.and_then(|parent| parent.frame.checked_add(frames));
            if frames == 0 || frame != Some(moment.frame) {
                return Err(Invalid::new(format!(
                    "moment {number} does not follow from its parent"
                )));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use moments_console::{Buttons, Device, Input, Platform, RamFill, Region, Wrapping};

    use super::*;

    /// 0 - 1 - 3, and 0 - 2. Moment n holds one button for 10 n frames.
    fn fork() -> MomentTree {
        let setup = Setup {
            platform: Platform::Snes,
            core: "any".into(),
            revision: 1,
            region: Region::Ntsc,
            ports: [Device::Pad; 2],
            cartridge_ram: Default::default(),
            ram_fill: RamFill::Zeros,
            firmware: None,
            wrapping: Wrapping::default(),
        };
        let mut tree = MomentTree::new(RomHash([0; 32]), setup, StateHash([0; 16]));
        for (parent, buttons, frames) in [
            (0, Buttons::A, 10),
            (0, Buttons::B, 20),
            (1, Buttons::X, 30),
        ] {
            let inputs = iter::repeat_n(Input::pad(buttons), frames).collect();
            tree.push(MomentNumber(parent), inputs, StateHash([frames as u8; 16]));
        }
        tree
    }

    #[test]
    fn inputs_follow_one_branch() {
        let tree = fork();
        let inputs = tree
            .inputs_between(MomentNumber::ROOT, MomentNumber(3))
            .unwrap();
        let runs: Vec<_> = inputs
            .runs()
            .iter()
            .map(|run| (run.input.pads[0], run.frames))
            .collect();
        assert_eq!(runs, [(Buttons::A, 10), (Buttons::X, 30)]);
        assert_eq!(tree.moments()[3].frame, 40);
        assert_eq!(tree.inputs_between(MomentNumber(2), MomentNumber(3)), None);
        assert_eq!(
            tree.inputs_between(MomentNumber::ROOT, MomentNumber(4)),
            None
        );
    }

    #[test]
    fn a_write_alters_its_moment_and_all_that_descend_from_it() {
        let mut tree = fork();
        assert!(tree.altered().is_empty());
        // Moment 4 writes. 5, 7 and 8 descend from it; 6 is its sibling and 9 follows that.
        for (parent, writes) in [(1, 1), (4, 0), (1, 0), (5, 0), (7, 0), (6, 0)] {
            let mut inputs = Inputs::new();
            (0..writes).for_each(|address| inputs.push_write(address, 3));
            inputs.push(Input::default(), 1);
            tree.push(MomentNumber(parent), inputs, StateHash([0; 16]));
        }
        let altered = tree.altered();
        assert_eq!(altered.ranges(), [4..6, 7..9]);
        for number in (0..12).map(MomentNumber) {
            let expected = [4, 5, 7, 8].contains(&number.0);
            assert_eq!(altered.contains(number), expected, "{number}");
            assert_eq!(tree.is_altered(number), expected, "{number}");
        }
    }

    #[test]
    fn a_stored_tree_cannot_loop() {
        let mut tree = fork();
        assert_eq!(
            moments_stored::decode(&moments_stored::encode(&tree)),
            Ok(tree.clone())
        );
        tree.moments[1].parent = Some(MomentNumber(3));
        let error = moments_stored::decode::<MomentTree>(&moments_stored::encode(&tree));
        assert!(
            error
                .unwrap_err()
                .to_string()
                .contains("moment 1 does not follow")
        );
    }
}
