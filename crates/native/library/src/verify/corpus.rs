//! Replays every moment of a corpus, and holds its files against the result.

use std::{collections::BTreeMap, fs, ops::Range, path::PathBuf};

use moments_console::{Console, Output, power_on};
use moments_replay::Waypoint;
use moments_site::PicturePack;
use moments_stored::Address;
use moments_tree::MomentNumber;
use rayon::prelude::*;

use crate::{
    Corpus, Damage, LibraryError, Outcome, Result, Snapshot,
    corpus::{CHECKPOINT, TREE},
    error::At,
    pack::{Pack, RamPack, StatePack},
    picture,
};

/// What a corpus's packs claim about each moment. A damaged pack claims nothing.
#[derive(Clone, Copy, Default)]
struct Claim {
    picture: Option<Address>,
    ram: Option<Address>,
    /// Its keyframe loads, and has the tree's hash.
    keyframe: bool,
}

impl Corpus {
    /// Replays every moment and checks its hash, picture, RAM and keyframe. Gives the files that
    /// were damaged, having rebuilt them from the tree if it could. An error means that the tree or the ROM
    /// is at fault. `replayed` is called once for each moment.
    pub(super) fn verify(&self, replayed: &(dyn Fn() + Sync)) -> Result<Vec<Damage>> {
        let rom = self.game().rom()?;
        let console = || power_on(&rom, self.tree().setup()).at(&self.dir().join(TREE));

        let read: Vec<_> = (self.packs().into_par_iter())
            .map(|numbers| Ok(self.claims(numbers, &mut *console()?)))
            .collect::<Result<_>>()?;
        let (claims, unreadable): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let claims = claims.concat();

        let mut children = vec![Vec::new(); claims.len()];
        for (number, moment) in self.tree().numbers().zip(self.tree().moments()) {
            if let Some(parent) = moment.parent {
                children[parent.index()].push(number);
            }
        }
        let walk = Walk {
            corpus: self,
            claims: &claims,
            children: &children,
            replayed,
        };
        // Sound keyframes cut the tree into parts that replay side by side.
        let is_start = |at: &MomentNumber| *at == MomentNumber::ROOT || claims[at.index()].keyframe;
        let starts: Vec<_> = self.tree().numbers().filter(is_start).collect();
        let wrong: Vec<_> = (starts.into_par_iter())
            .map(|start| walk.below(start, &mut *console()?))
            .collect::<Result<_>>()?;

        let faults = unreadable.into_iter().chain(wrong).flatten();
        let by_file: BTreeMap<PathBuf, Fault> = faults
            .map(|fault| (fault.error.path.clone(), fault))
            .collect();
        let (mut faults, mut damage) = (Vec::from_iter(by_file.into_values()), Vec::new());
        for numbers in self.packs() {
            let here = faults.extract_if(.., |fault| numbers.contains(&fault.number.0));
            let errors: Vec<_> = here.map(|fault| fault.error).collect();
            if !errors.is_empty() {
                let outcome = Outcome::Rebuilt.after(&self.rebuild(numbers));
                damage.extend(errors.into_iter().map(|error| Damage { error, outcome }));
            }
        }
        damage.extend(self.verify_checkpoint());
        Ok(damage)
    }

    /// A damaged checkpoint is deleted: the next crawl of this corpus makes it again.
    fn verify_checkpoint(&self) -> Option<Damage> {
        let (error, path) = (self.checkpoint().err()?, self.dir().join(CHECKPOINT));
        let outcome = Outcome::Deleted.after(&fs::remove_file(&path).at(&path));
        Some(Damage { error, outcome })
    }

    fn claims(&self, numbers: Range<u32>, console: &mut dyn Console) -> (Vec<Claim>, Vec<Fault>) {
        let first = MomentNumber(numbers.start);
        let mut claims = vec![Claim::default(); numbers.len()];
        let pictures = self.pictures(numbers.clone()).map(|pictures| {
            for (claim, picture) in claims.iter_mut().zip(pictures) {
                claim.picture = Some(Address::of(&picture));
            }
        });
        let rams = self.rams(numbers.clone()).map(|rams| {
            for (claim, ram) in claims.iter_mut().zip(rams) {
                claim.ram = Some(Address::of(&ram));
            }
        });
        let keyframes = StatePack::read(self.dir(), first).and_then(|pack| {
            let wanted = |(_, number): &(_, MomentNumber)| self.tree().wants_keyframe(*number);
            for (claim, number) in claims
                .iter_mut()
                .zip(numbers.map(MomentNumber))
                .filter(wanted)
            {
                let keyframe = pack.keyframe(number, console.state_encoding());
                let is_loaded = keyframe.is_some_and(|of| console.load_state(&of.state).is_ok());
                if !is_loaded || self.check_state(number, console).is_err() {
                    let cause = format!("it has no usable keyframe of moment {number}");
                    return Err(cause).at(&StatePack::path(self.dir(), first));
                }
                claim.keyframe = true;
            }
            Ok(())
        });
        let errors = [pictures, rams, keyframes]
            .into_iter()
            .filter_map(Result::err);
        (
            claims,
            errors
                .map(|error| Fault {
                    number: first,
                    error,
                })
                .collect(),
        )
    }

    fn check_state(&self, number: MomentNumber, console: &mut dyn Console) -> Result<()> {
        let waypoint = Waypoint::of(number, self.moment(number)?);
        waypoint.check(console).at(&self.dir().join(TREE))
    }

    /// Writes the packs of one range again, from replay alone.
    fn rebuild(&self, numbers: Range<u32>) -> Result<()> {
        let first = MomentNumber(numbers.start);
        let snapshots: Vec<_> = (numbers.into_par_iter().map(MomentNumber))
            .map(|number| Ok((number, Snapshot::take(&mut *self.replay(number)?))))
            .collect::<Result<_>>()?;
        let (mut pictures, mut rams) = (PicturePack::default(), RamPack::default());
        let mut states = StatePack::new(self.replay(MomentNumber::ROOT)?.state_encoding());
        for (number, snapshot) in snapshots {
            pictures.push(number, picture::encode(&snapshot.picture));
            rams.0.push(number, snapshot.ram);
            if self.tree().wants_keyframe(number) {
                states.states.push(number, snapshot.state);
            }
        }
        pictures.write(self.dir(), first)?;
        rams.write(self.dir(), first)?;
        states.write(self.dir(), first)
    }
}

/// A damaged pack, and one of its moments.
struct Fault {
    number: MomentNumber,
    error: LibraryError,
}

struct Walk<'a> {
    corpus: &'a Corpus,
    claims: &'a [Claim],
    children: &'a [Vec<MomentNumber>],
    replayed: &'a (dyn Fn() + Sync),
}

impl Walk<'_> {
    /// Replays the moments below `start`, down to the next keyframes, on a new console.
    fn below(&self, start: MomentNumber, console: &mut dyn Console) -> Result<Vec<Fault>> {
        let (tree, dir) = (self.corpus.tree(), self.corpus.dir());
        let tree_path = dir.join(TREE);
        let mut faults = Vec::new();
        let state = if start == MomentNumber::ROOT {
            self.check(start, console, &mut faults)?;
            console.save_state()
        } else {
            let keyframe = StatePack::read(dir, start)?.keyframe(start, console.state_encoding());
            keyframe
                .ok_or("it changed while it was being verified")
                .at(dir)?
                .state
        };

        // Each entry is a state and the children that are still to be played from it.
        let mut stack = vec![(state, self.children[start.index()].as_slice())];
        while let Some((state, children)) = stack.pop() {
            let Some((&number, siblings)) = children.split_first() else {
                continue;
            };
            console.load_state(&state).at(&tree_path)?;
            if !siblings.is_empty() {
                stack.push((state, siblings));
            }
            tree.moments()[number.index()]
                .inputs
                .play(console, Output::PICTURE);
            self.check(number, console, &mut faults)?;
            if !self.claims[number.index()].keyframe {
                stack.push((console.save_state(), &self.children[number.index()]));
            }
        }
        Ok(faults)
    }

    fn check(
        &self,
        number: MomentNumber,
        console: &mut dyn Console,
        faults: &mut Vec<Fault>,
    ) -> Result<()> {
        let dir = self.corpus.dir();
        self.corpus.check_state(number, console)?;
        let claim = self.claims[number.index()];
        for (claimed, actual, path) in [
            (
                claim.picture,
                Address::of(&console.picture()),
                PicturePack::path(dir, number),
            ),
            (
                claim.ram,
                Address::of(console.work_ram()),
                RamPack::path(dir, number),
            ),
        ] {
            if claimed.is_some_and(|claimed| claimed != actual) {
                let cause = format!("it differs from the replay of moment {number}");
                faults.push(Fault {
                    number,
                    error: LibraryError::new(&path, cause),
                });
            }
        }
        (self.replayed)();
        Ok(())
    }
}
