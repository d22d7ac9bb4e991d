//! The open moment, and the play that goes on from it.

use moments_app::{
    failure::{Failure, Result, fail},
    messages::{
        Rows,
        lab::{self, Report},
        replay::{Facts, FileKind, Frame, Game, Go, Motion, Pixels, Place, Source},
    },
    picture::{png, png_url},
    worker::Caller,
};
use moments_bot::Bot;
use moments_console::{Buttons, Dump, Input, Reset, Setup, StateHash};
use moments_site::{
    moment_file::{Landmark, MomentFile, SavedMoment, Shortcut},
    route::MomentLink,
};
use wasm_bindgen_futures::spawn_local;

use crate::{
    bots::Bots, clip::Take, cores::Core, corpora::Corpora, facts, job::Job, lab::LabModule,
    playback::Playback, playthrough::Playthrough, quoting::Archive, saved, stages,
    variables::Variables,
};

/// Half a second. With the time that storing takes, closing the tab loses less than a second.
const AUTOSAVE_FRAMES: u32 = 30;

pub struct Session {
    play: Playthrough,
    /// How the hash of the moment that was opened begins, in hex.
    expected: String,
    /// That moment's whole hash, if it is known without running it.
    state: Option<StateHash>,
    /// Its picture as PNG, if it comes from a file.
    picture: Option<Vec<u8>>,
    pub variables: Variables,
    shortcut: Option<Shortcut>,
    playback: Option<Playback>,
    recording: Option<Recording>,
    bots: Bots,
    archive: Archive,
}

/// The visitor's own play.
struct Recording {
    key: String,
    /// Frames played since the last autosave, or none if that one is up to date.
    unsaved_frames: Option<u32>,
}

impl Session {
    pub async fn open(
        corpora: &Corpora,
        source: Source,
        address: String,
        caller: Caller,
    ) -> Result<(Self, Facts)> {
        let (mut session, link) = match source {
            Source::Link(link) => Self::open_link(corpora, link, caller).await?,
            Source::Saved(key) => Self::open_saved(corpora, saved::load(&key).await?, caller).await,
        };
        let identity = corpora.site.catalog().identity.clone();
        session.archive = Archive { identity, address };
        let play = &session.play;
        let place = session.place(play.script.end(), session.expected.clone(), link);
        let facts = facts::describe(play, place, session.picture.as_deref().map(png_url));
        Ok((session, facts))
    }

    async fn open_link(corpora: &Corpora, link: MomentLink, caller: Caller) -> Result<Opened> {
        let play = Playthrough::of_link(&link, corpora, caller).await?;
        let Some(Landmark { id, state, .. }) = play.last_moment() else {
            let session = Self::new(play, link.state.clone(), None).await;
            return Ok((session, Some(link)));
        };
        if !state.to_string().starts_with(&link.state) {
            return fail(format!(
                "The link cites state {}, but on this site {id} is state {state}.",
                link.state,
            ));
        }
        let link = play.link(play.script.end(), state);
        Ok((Self::new(play, state.to_string(), Some(state)).await, link))
    }

    async fn open_saved(corpora: &Corpora, saved: SavedMoment, caller: Caller) -> Opened {
        let SavedMoment { file, shortcut } = saved;
        // The file is whole without its corpus, which this site may lack or be unable to fetch.
        let corpus = match &file.landmark {
            Some(Landmark { id, .. }) => corpora.load(&id.corpus_id(), caller).await.ok(),
            None => None,
        };
        let play = Playthrough::of_file(&file, corpus);
        let link = play.link(play.script.end(), file.state);
        let session = Self {
            picture: Some(file.picture),
            shortcut,
            ..Self::new(play, file.state.to_string(), Some(file.state)).await
        };
        (session, link)
    }

    async fn new(play: Playthrough, expected: String, state: Option<StateHash>) -> Self {
        Self {
            variables: Variables::load(&play).await,
            play,
            expected,
            state,
            picture: None,
            shortcut: None,
            playback: None,
            recording: None,
            bots: Bots::default(),
            archive: Archive::default(),
        }
    }

    /// Answers the lab. Its module has the search and the viewer, and the variables are here.
    pub async fn lab(&mut self, request: lab::Request, caller: Caller) -> Result<Report> {
        let replay = &mut running(&mut self.playback)?.replay;
        let ram_bytes = replay.console().work_ram().len();
        let module = LabModule::load(caller).await?;
        match &request {
            lab::Request::Name(draft) => self.variables.name(draft, ram_bytes).await?,
            lab::Request::Forget(name) => self.variables.forget(name).await?,
            _ => {}
        }
        let (frame, ram) = (replay.now(), replay.console().work_ram());
        Ok(Report {
            variables: self.variables.read(ram),
            own: self.variables.drafts(),
            ..module.memory(&request, self.play.script.rom(), frame, ram)?
        })
    }

    /// The variables that the site holds for the moment that was opened.
    pub async fn stored_variables(&self, job: &Job) -> Result<Rows> {
        let Some((corpus, moment)) = self.play.corpus.as_ref().zip(self.play.last_moment()) else {
            return Ok(Rows::new());
        };
        let values = job.site.values(&moment.id, job.caller).await?;
        let values = corpus.game.variables.iter().zip(values);
        Ok(values
            .map(|(of, raw)| (of.name.clone(), of.describe(raw)))
            .collect())
    }

    pub fn playthrough(&self) -> &Playthrough {
        &self.play
    }

    /// Runs the script to its end, and fails unless that is the state that was asked for.
    pub async fn rebuild(&mut self, dump: Dump, job: &Job) -> Result<Frame> {
        let core = Core::load(self.play.script.setup(), job.caller).await?;
        job.still_wanted()?;
        if self.play.dump_sha256.is_none() {
            self.play.dump_sha256 = Some(self.play.script.setup().dump_sha256(&dump)?);
        }
        let mut playback = Playback::new(&core, dump, &self.play, self.shortcut.take())?;
        playback
            .seek(&self.play, self.play.script.end(), job)
            .await?;
        let state = playback.replay.console().state_hash();
        if !state.to_string().starts_with(&self.expected) {
            return fail(format!(
                "The replay is not exact: it came out as state {state}, not {}.",
                self.expected,
            ));
        }
        self.playback = Some(playback);
        self.frame(Vec::new(), None)
    }

    pub async fn go(&mut self, go: Go, job: &Job) -> Result<Frame> {
        running(&mut self.playback)?
            .show_objects(go.objects, job.caller)
            .await?;
        let sound = match go.motion {
            Motion::Seek(frame) => {
                // An autosave is of the play's end, so it cannot wait until the console has left that.
                let _ = self.autosave().await;
                let playback = running(&mut self.playback)?;
                playback.seek(&self.play, frame, job).await?;
                Vec::new()
            }
            Motion::Watch(frames) => running(&mut self.playback)?.run(&self.play, frames)?,
            Motion::Play {
                frames,
                pads,
                reset,
            } => self.play_pads(frames, &pads, reset)?,
            Motion::Bots(frames) => self.play_bots(frames)?,
        };
        self.frame(sound, go.spare)
    }

    pub fn game(&self) -> Game {
        let script = &self.play.script;
        Game {
            rom: script.rom(),
            platform: script.setup().platform,
            variables: self.variables.profile().variables.clone(),
        }
    }

    pub fn set_team(&mut self, bots: &[Bot]) -> Result<()> {
        self.bots = Bots::new(bots, &self.game())?;
        Ok(())
    }

    pub fn pressed(&mut self, since: u32) -> Result<Vec<u16>> {
        let now = running(&mut self.playback)?.replay.now();
        let inputs = self.play.script.inputs().slice(since.min(now)..now);
        Ok(inputs.iter().map(|input| input.pads[0].bits()).collect())
    }

    fn play_bots(&mut self, frames: u32) -> Result<Vec<u8>> {
        let (mut sound, playback) = (Vec::new(), running(&mut self.playback)?);
        if playback.replay.now() < self.play.script.end() {
            self.recording = None;
        }
        for _ in 0..frames {
            let team = self
                .bots
                .next(self.play.script.setup(), playback.replay.now());
            let input = team.press(playback.replay.console().work_ram());
            playback.replay.record(&mut self.play.script, [input]);
            sound.extend(playback.run(&self.play, 1)?);
            if team.needs_pictures() {
                team.see(playback.replay.picture());
            }
        }
        self.note_play(frames)?;
        Ok(sound)
    }

    fn play_pads(&mut self, frames: u32, pads: &[u16], reset: bool) -> Result<Vec<u8>> {
        self.bots.interrupt();
        let playback = running(&mut self.playback)?;
        let held = holding(self.play.script.setup(), pads);
        let inputs = (0..frames).map(|frame| match frame {
            0 if reset => Input {
                reset: Reset::Soft,
                ..held
            },
            _ => held,
        });
        if playback.replay.now() < self.play.script.end() {
            // The play that this replaces keeps its autosave.
            self.recording = None;
        }
        playback.replay.record(&mut self.play.script, inputs);
        let sound = playback.run(&self.play, frames)?;
        self.note_play(frames)?;
        Ok(sound)
    }

    fn frame(&mut self, sound: Vec<u8>, spare: Option<Pixels>) -> Result<Frame> {
        let playback = running(&mut self.playback)?;
        let variables = self.variables.read(playback.replay.console().work_ram());
        let active = self.bots.active(playback.replay.now());
        Ok(Frame {
            active,
            ..playback.frame(&self.play.script, sound, variables, spare)
        })
    }

    pub async fn locate(&mut self) -> Result<Place> {
        let unsaved = self.autosave().await.err().map(|failure| failure.text);
        let playback = running(&mut self.playback)?;
        let (now, state) = (
            playback.replay.now(),
            playback.replay.console().state_hash(),
        );
        let place = self.place(now, state.to_string(), self.play.link(now, state));
        Ok(Place { unsaved, ..place })
    }

    fn place(&self, frame: u32, state: String, link: Option<MomentLink>) -> Place {
        let citation = self.play.citation(frame, state);
        Place {
            forms: self.archive.forms(&self.play, &citation, link.as_ref()),
            citation,
            link,
            unsaved: None,
            before: facts::before(&self.play, frame),
            after: facts::after(&self.play, frame),
        }
    }

    /// What another console needs to film the present state.
    pub fn take(&mut self) -> Result<Take> {
        let playback = running(&mut self.playback)?;
        Ok(Take {
            frame: playback.replay.now(),
            shortcut: playback.shortcut(&self.play.script),
            dump: playback.dump.clone(),
            play: self.play.clone(),
        })
    }

    pub async fn export(
        &mut self,
        kind: FileKind,
        corpora: &Corpora,
        caller: Caller,
    ) -> Result<Vec<u8>> {
        if let (None, None, Some(moment)) = (&self.playback, &self.picture, self.play.last_moment())
        {
            self.picture = Some(corpora.png(&moment.id, caller).await?);
        }
        match kind {
            FileKind::Moment => Ok(moments_stored::encode(&self.file()?)),
            FileKind::Cartridge => match &self.play.stage {
                Some(stage) => Ok(stages::cartridge(stage, caller).await?.file().into()),
                None => fail("Only a stage's cartridge can be downloaded."),
            },
            FileKind::Picture => Ok(self.file()?.picture),
            FileKind::Profile => Ok(self.variables.profile().to_toml().into_bytes()),
            FileKind::SavedGame => match running(&mut self.playback)?
                .replay
                .console()
                .cartridge_ram()
            {
                ram if ram.is_empty() => fail("This cartridge keeps no saved game."),
                ram => Ok(ram),
            },
            FileKind::Movie => {
                let (playback, script) = (running(&mut self.playback)?, &self.play.script);
                let inputs = script.inputs().slice(0..playback.replay.now());
                Ok(moments_movie::write_bk2(
                    &playback.dump,
                    script.setup(),
                    &inputs,
                    &self.play.title,
                    "",
                )?)
            }
        }
    }

    pub fn saved_moment(&mut self) -> Result<SavedMoment> {
        let shortcut = self
            .playback
            .as_mut()
            .and_then(|playback| playback.shortcut(&self.play.script));
        Ok(SavedMoment {
            file: self.file()?,
            shortcut,
        })
    }

    /// Stores the visitor's play, if there is any that is not stored yet.
    pub async fn autosave(&mut self) -> Result<()> {
        let Some(recording) = &mut self.recording else {
            return Ok(());
        };
        if recording.unsaved_frames.take().is_none() {
            return Ok(());
        }
        let key = recording.key.clone();
        saved::autosave(&key, &self.saved_moment()?).await
    }

    fn note_play(&mut self, frames: u32) -> Result<()> {
        let recording = (self.recording).get_or_insert_with(|| Recording {
            key: saved::autosave_key(),
            unsaved_frames: None,
        });
        let unsaved = recording.unsaved_frames.get_or_insert(0);
        *unsaved += frames;
        if *unsaved >= AUTOSAVE_FRAMES {
            *unsaved = 0;
            let key = recording.key.clone();
            let moment = self.saved_moment()?;
            // Play does not wait for this. The next pause saves again, and reports a failure.
            spawn_local(async move { drop(saved::autosave(&key, &moment).await) });
        }
        Ok(())
    }

    fn file(&mut self) -> Result<MomentFile> {
        match (&mut self.playback, self.state.zip(self.picture.as_ref())) {
            (None, Some((state, png))) => {
                Ok(self.play.file(self.play.script.end(), state, png.clone()))
            }
            (playback, _) => {
                let playback = running(playback)?;
                Ok(self.play.file(
                    playback.replay.now(),
                    playback.replay.console().state_hash(),
                    png(&playback.replay.picture())?,
                ))
            }
        }
    }
}

/// The input that holds these buttons, as far as the console has them and has pads plugged in.
fn holding(setup: &Setup, pads: &[u16]) -> Input {
    let mut input = Input::default();
    for ((pad, device), bits) in input.pads.iter_mut().zip(setup.ports).zip(pads) {
        if device.pads() > 0 {
            *pad = Buttons::from_bits_truncate(*bits) & setup.platform.buttons();
        }
    }
    input
}

/// A session and its link.
type Opened = (Session, Option<MomentLink>);

fn running(playback: &mut Option<Playback>) -> Result<&mut Playback> {
    playback
        .as_mut()
        .ok_or_else(|| Failure::new("That needs the game's ROM.".into()))
}
