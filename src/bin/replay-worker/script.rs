//! One line of play from power-on, which passes through known moments for as long as it can.

use moments_app::{
    failure::{Result, fail},
    site::missing,
};
use moments_console::{Input, Inputs, RomHash, Setup, StateHash};
use moments_site::{
    citation::Citation,
    moment_file::{Landmark, MomentFile},
    route::MomentLink,
};
use moments_stored::Part;
use moments_tree::MomentNumber;

use crate::corpora::Corpus;

pub struct Script {
    pub title: String,
    pub source_name: String,
    pub rom: RomHash,
    pub setup: Setup,
    inputs: Inputs,
    /// The length of `inputs`.
    end: u32,
    /// The moments on the way, in order.
    landmarks: Vec<Landmark>,
    /// Their corpus, if this site has it.
    pub corpus: Option<Corpus>,
}

impl Script {
    /// The way to a moment of the site, and then `play`.
    pub fn through(corpus: Corpus, number: MomentNumber, play: &Inputs) -> Result<Self> {
        let tree = &corpus.tree;
        let way = tree.inputs_between(MomentNumber::ROOT, number);
        let mut inputs = way.ok_or_else(|| missing(&corpus.id(number)))?;
        inputs.extend(play);
        let mut landmarks: Vec<_> = (tree.ancestry(number))
            .map(|number| {
                let moment = &tree.moments()[number.index()];
                Landmark {
                    id: corpus.id(number),
                    frame: moment.frame,
                    state: moment.hash,
                }
            })
            .collect();
        landmarks.reverse();
        Ok(Self {
            title: corpus.game.title.clone(),
            source_name: corpus.game.source_name.clone(),
            rom: tree.rom(),
            setup: tree.setup().clone(),
            end: inputs.frames(),
            inputs,
            landmarks,
            corpus: Some(corpus),
        })
    }

    /// A file's play. It goes through `corpus` if it agrees with it, which gives it keyframes and links.
    pub fn of_file(file: &MomentFile, corpus: Option<Corpus>) -> Self {
        let end = file.inputs.frames();
        let on_site = corpus
            .zip(file.landmark.as_ref())
            .and_then(|(corpus, landmark)| {
                let play = file.inputs.slice(landmark.frame..end);
                Self::through(corpus, landmark.id.number, &play).ok()
            });
        let agrees = |script: &Self| {
            (script.rom, &script.setup, &script.inputs) == (file.rom, &file.setup, &file.inputs)
        };
        on_site.filter(agrees).unwrap_or_else(|| Self {
            title: file.title.clone(),
            source_name: file.source_name.clone(),
            rom: file.rom,
            setup: file.setup.clone(),
            inputs: file.inputs.clone(),
            end,
            landmarks: file.landmark.iter().cloned().collect(),
            corpus: None,
        })
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub fn end(&self) -> u32 {
        self.end
    }

    /// Drops all that follows `frame`, and goes on with one frame of `input`.
    pub fn record(&mut self, frame: u32, input: Input) {
        if frame < self.end {
            self.inputs = self.inputs.slice(0..frame);
            self.landmarks.truncate(self.count_until(frame));
        }
        self.inputs.push(input, 1);
        self.end = frame.saturating_add(1);
    }

    /// The moment that the script ends in, if it ends in one.
    pub fn last_moment(&self) -> Option<&Landmark> {
        self.landmarks.last().filter(|last| last.frame == self.end)
    }

    /// The last moment at or before `frame`.
    pub fn landmark_until(&self, frame: u32) -> Option<&Landmark> {
        self.landmarks[..self.count_until(frame)].last()
    }

    /// The first moment after `frame`.
    pub fn landmark_after(&self, frame: u32) -> Option<&Landmark> {
        self.landmarks.get(self.count_until(frame))
    }

    /// Fails unless `state` is right for any moment that lies at `frame`.
    pub fn check(&self, frame: u32, state: impl FnOnce() -> StateHash) -> Result<()> {
        let Some(landmark) = self
            .landmark_until(frame)
            .filter(|found| found.frame == frame)
        else {
            return Ok(());
        };
        match state() {
            found if found == landmark.state => Ok(()),
            found => fail(format!(
                "The replay is not exact: {} came out as state {found}, not {}.",
                landmark.id, landmark.state,
            )),
        }
    }

    /// The last moment with a keyframe after frame `from` and before frame `to`, and its pack.
    pub fn keyframe_between(&self, from: u32, to: u32) -> Option<(&Landmark, Part)> {
        let packs = &self.corpus.as_ref()?.manifest.keyframes;
        let earlier = self.landmarks[..self.count_until(to.checked_sub(1)?)]
            .iter()
            .rev();
        earlier
            .take_while(|landmark| landmark.frame > from)
            .find_map(|landmark| {
                let holds =
                    |numbers: &[MomentNumber]| numbers.binary_search(&landmark.id.number).is_ok();
                packs
                    .iter()
                    .find(|(numbers, _)| holds(numbers))
                    .map(|(_, pack)| (landmark, *pack))
            })
    }

    /// The link to `state`, which is at `frame`.
    pub fn link(&self, frame: u32, state: StateHash) -> Option<MomentLink> {
        self.corpus.as_ref()?;
        let landmark = self.landmark_until(frame)?;
        let play = self.inputs.slice(landmark.frame..frame);
        Some(MomentLink::exact(landmark.id.clone(), play, state))
    }

    pub fn citation(&self, frame: u32, state: String) -> Citation {
        let place = match self.landmark_until(frame) {
            Some(Landmark { id, frame: at, .. }) => match frame - at {
                0 => format!("moment {id}"),
                1 => format!("1 frame after moment {id}"),
                frames => format!("{frames} frames after moment {id}"),
            },
            None => "played from power-on".into(),
        };
        Citation {
            title: self.title.clone(),
            platform: self.setup.platform.to_string(),
            place,
            frame,
            rom: self.rom.to_string(),
            core: self.setup.core.clone(),
            revision: self.setup.revision,
            state,
        }
    }

    /// The self-contained form of `state`, which is at `frame` and looks like `picture`.
    pub fn file(&self, frame: u32, state: StateHash, picture: Vec<u8>) -> MomentFile {
        MomentFile {
            title: self.title.clone(),
            source_name: self.source_name.clone(),
            rom: self.rom,
            setup: self.setup.clone(),
            inputs: self.inputs.slice(0..frame),
            state,
            picture,
            landmark: self.landmark_until(frame).cloned(),
        }
    }

    fn count_until(&self, frame: u32) -> usize {
        self.landmarks
            .partition_point(|landmark| landmark.frame <= frame)
    }
}
