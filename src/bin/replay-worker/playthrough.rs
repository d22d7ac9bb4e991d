//! A script with the names that cite it: its game, and the corpus that it passes through.

use moments_app::{
    failure::{Failure, Result},
    site::missing,
    worker::Caller,
};
use moments_console::{DumpHash, Inputs, StateHash};
use moments_replay::{ReplayError, Script, Waypoint};
use moments_site::{
    citation::Citation,
    moment_file::{Landmark, MomentFile},
    route::{MomentLink, Start},
};
use moments_stored::Part;
use moments_tree::{CorpusId, MomentNumber};

use crate::{
    corpora::{Corpora, Corpus},
    stages,
};

#[derive(Clone)]
pub struct Playthrough {
    pub script: Script,
    pub title: String,
    pub source_name: String,
    /// The SHA-256 of the game's dump, once the catalog or the ROM itself has told it.
    pub dump_sha256: Option<DumpHash>,
    /// The corpus of the script's waypoints, if it has any.
    corpus_id: Option<CorpusId>,
    /// That corpus, if this site has it.
    pub corpus: Option<Corpus>,
    /// The stage that the game is the cartridge of, as a link has it.
    pub stage: Option<String>,
}

impl Playthrough {
    pub async fn of_link(link: &MomentLink, corpora: &Corpora, caller: Caller) -> Result<Self> {
        let stage = match &link.start {
            Start::Moment(id) => {
                let corpus = corpora.load(&id.corpus_id(), caller).await?;
                return Self::through(corpus, id.number, &link.inputs()?);
            }
            Start::Stage(stage) => stage,
        };
        let rom = stages::cartridge(stage, caller).await?;
        Ok(Self {
            script: Script::new(rom.hash(), moments_stage::setup(&rom), link.inputs()?, None),
            title: "Wicklight stage".into(),
            source_name: "stage".into(),
            dump_sha256: Some(rom.sha256()),
            corpus_id: None,
            corpus: None,
            stage: Some(stage.clone()),
        })
    }

    /// The way to a moment of the site, and then `play`.
    pub fn through(corpus: Corpus, number: MomentNumber, play: &Inputs) -> Result<Self> {
        let id = corpus.id();
        let script = Script::through(&corpus.tree, number);
        let mut script = script.map_err(|_| missing(&id.moment(number)))?;
        script.extend(play);
        Ok(Self {
            script,
            title: corpus.game.title.clone(),
            source_name: corpus.game.source_name.clone(),
            dump_sha256: corpus.game.dump_sha256,
            corpus_id: Some(id),
            corpus: Some(corpus),
            stage: None,
        })
    }

    /// A file's play. It goes through `corpus` if it agrees with it, which gives it keyframes and
    /// links.
    pub fn of_file(file: &MomentFile, corpus: Option<Corpus>) -> Self {
        let landmark = file.landmark.as_ref();
        let on_site = corpus.zip(landmark).and_then(|(corpus, landmark)| {
            let play = file.inputs.slice(landmark.frame..file.inputs.frames());
            Self::through(corpus, landmark.id.number, &play).ok()
        });
        let agrees = |Self { script, .. }: &Self| {
            (script.rom(), script.setup(), script.inputs()) == (file.rom, &file.setup, &file.inputs)
        };
        let waypoint = landmark.map(|landmark| Waypoint {
            number: landmark.id.number,
            frame: landmark.frame,
            state: landmark.state,
        });
        on_site.filter(agrees).unwrap_or_else(|| Self {
            script: Script::new(file.rom, file.setup.clone(), file.inputs.clone(), waypoint),
            title: file.title.clone(),
            source_name: file.source_name.clone(),
            dump_sha256: None,
            corpus_id: landmark.map(|landmark| landmark.id.corpus_id()),
            corpus: None,
            stage: file.stage.clone(),
        })
    }

    /// The moment that the script ends in, if it ends in one.
    pub fn last_moment(&self) -> Option<Landmark> {
        let end = self.script.end();
        self.landmark_until(end).filter(|last| last.frame == end)
    }

    /// The last moment with a keyframe after frame `from` and before frame `to`, and its pack.
    pub fn keyframe_between(&self, from: u32, to: u32) -> Option<(&Waypoint, Part)> {
        let manifest = &self.corpus.as_ref()?.manifest;
        (self.script.waypoints_between(from, to))
            .find_map(|waypoint| Some((waypoint, manifest.keyframe_pack(waypoint.number)?)))
    }

    /// Says why a replay failed, with the moment's whole id.
    pub fn explain(&self, error: ReplayError) -> Failure {
        match (error, &self.corpus_id) {
            (
                ReplayError::Diverged {
                    number,
                    expected,
                    found,
                },
                Some(corpus),
            ) => Failure::new(format!(
                "The replay is not exact: {} came out as state {found}, not {expected}.",
                corpus.moment(number),
            )),
            (error, _) => error.into(),
        }
    }

    /// The link to `state`, which is at `frame`.
    pub fn link(&self, frame: u32, state: StateHash) -> Option<MomentLink> {
        if let Some(stage) = self.stage.clone() {
            return Some(MomentLink::exact(
                Start::Stage(stage),
                self.script.inputs().slice(0..frame),
                state,
            ));
        }
        self.corpus.as_ref()?;
        let landmark = self.landmark_until(frame)?;
        let play = self.script.inputs().slice(landmark.frame..frame);
        Some(MomentLink::exact(Start::Moment(landmark.id), play, state))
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
        let setup = self.script.setup();
        Citation {
            title: self.title.clone(),
            platform: setup.platform.to_string(),
            place,
            frame,
            rom: self.script.rom().to_string(),
            dump_sha256: self.dump_sha256.map(|hash| hash.to_string()),
            core: setup.core.clone(),
            revision: setup.revision,
            given: setup.given(),
            state,
            altered: self.script.inputs().writes_within(frame),
        }
    }

    /// The self-contained form of `state`, which is at `frame` and looks like `picture`.
    pub fn file(&self, frame: u32, state: StateHash, picture: Vec<u8>) -> MomentFile {
        MomentFile {
            title: self.title.clone(),
            source_name: self.source_name.clone(),
            rom: self.script.rom(),
            setup: self.script.setup().clone(),
            inputs: self.script.inputs().slice(0..frame),
            state,
            picture,
            landmark: self.landmark_until(frame),
            stage: self.stage.clone(),
        }
    }

    /// The last moment at or before `frame`.
    fn landmark_until(&self, frame: u32) -> Option<Landmark> {
        let waypoint = self.script.waypoint_until(frame)?;
        Some(Landmark {
            id: self.corpus_id.as_ref()?.moment(waypoint.number),
            frame: waypoint.frame,
            state: waypoint.state,
        })
    }
}
