//! The open moment, and the play that goes on from it.

use moments_app::{
    failure::{Failure, Result, fail},
    messages::{
        Rows,
        replay::{Export, Facts, Frame, Motion, Pixels, Place, Source},
    },
    picture::png_url,
    worker::Caller,
};
use moments_console::{Buttons, Device, Input, Reset, Rom, StateHash};
use moments_site::{
    moment_file::{Landmark, MomentFile, SavedMoment, Shortcut},
    route::MomentLink,
};
use wasm_bindgen_futures::spawn_local;

use crate::{
    corpora::Corpora,
    facts,
    machine::{Errand, Machine, png},
    saved,
    script::Script,
    variables::Variables,
};

/// The most play that a crash can lose: ten seconds.
const AUTOSAVE_FRAMES: u32 = 600;

pub struct Session {
    script: Script,
    /// How the hash of the moment that was opened begins, in hex.
    expected: String,
    /// That moment's whole hash, if it is known without running it.
    state: Option<StateHash>,
    /// Its picture as PNG, if it comes from a file.
    picture: Option<Vec<u8>>,
    pub variables: Variables,
    shortcut: Option<Shortcut>,
    machine: Option<Machine>,
    recording: Option<Recording>,
}

/// The visitor's own play.
struct Recording {
    key: String,
    /// Frames played since the last autosave, or none if that one is up to date.
    unsaved_frames: Option<u32>,
}

impl Session {
    pub async fn open(corpora: &Corpora, source: Source, caller: Caller) -> Result<(Self, Facts)> {
        let (session, link) = match source {
            Source::Link(link) => Self::open_link(corpora, link, caller).await?,
            Source::Saved(key) => Self::open_saved(corpora, saved::load(&key).await?, caller).await,
        };
        let script = &session.script;
        let place = Place {
            citation: script.citation(script.end(), session.expected.clone()),
            link,
            unsaved: None,
        };
        let facts = facts::describe(script, place, session.picture.as_deref().map(png_url));
        Ok((session, facts))
    }

    async fn open_link(corpora: &Corpora, link: MomentLink, caller: Caller) -> Result<Opened> {
        let id = &link.id;
        let corpus = corpora.load(&id.game, &id.corpus, caller).await?;
        let script = Script::through(corpus, id.number, &link.inputs()?)?;
        let Some(state) = script.last_moment().map(|moment| moment.state) else {
            let session = Self::new(script, link.state.clone(), None).await;
            return Ok((session, Some(link)));
        };
        if !state.to_string().starts_with(&link.state) {
            return fail(format!(
                "The link cites state {}, but on this site {id} is state {state}.",
                link.state,
            ));
        }
        let link = script.link(script.end(), state);
        Ok((
            Self::new(script, state.to_string(), Some(state)).await,
            link,
        ))
    }

    async fn open_saved(corpora: &Corpora, saved: SavedMoment, caller: Caller) -> Opened {
        let SavedMoment { file, shortcut } = saved;
        // The file is whole without its corpus, which this site may lack or be unable to fetch.
        let corpus = match &file.landmark {
            Some(Landmark { id, .. }) => corpora.load(&id.game, &id.corpus, caller).await.ok(),
            None => None,
        };
        let script = Script::of_file(&file, corpus);
        let link = script.link(script.end(), file.state);
        let session = Self {
            picture: Some(file.picture),
            shortcut,
            ..Self::new(script, file.state.to_string(), Some(file.state)).await
        };
        (session, link)
    }

    async fn new(script: Script, expected: String, state: Option<StateHash>) -> Self {
        Self {
            variables: Variables::load(&script).await,
            script,
            expected,
            state,
            picture: None,
            shortcut: None,
            machine: None,
            recording: None,
        }
    }

    /// The console's frame and its work RAM.
    pub fn ram(&mut self) -> Result<(u32, Vec<u8>)> {
        let machine = running(&mut self.machine)?;
        Ok((machine.now(), machine.console.work_ram().to_vec()))
    }

    /// The variables that the site holds for the moment that was opened.
    pub async fn stored_variables(&self, errand: &Errand) -> Result<Rows> {
        let Some((corpus, moment)) = self.script.corpus.as_ref().zip(self.script.last_moment())
        else {
            return Ok(Rows::new());
        };
        let values = errand.site.values(&moment.id, errand.caller).await?;
        let values = corpus.game.variables.iter().zip(values);
        Ok(values
            .map(|(of, raw)| (of.name.clone(), of.describe(raw)))
            .collect())
    }

    pub fn script(&self) -> &Script {
        &self.script
    }

    /// Runs the script to its end, and fails unless that is the state that was asked for.
    pub async fn rebuild(&mut self, rom: Rom, errand: &Errand) -> Result<Frame> {
        let mut machine = Machine::new(rom, &self.script, self.shortcut.take())?;
        machine
            .seek(&self.script, self.script.end(), errand)
            .await?;
        let state = machine.console.state_hash();
        if !state.to_string().starts_with(&self.expected) {
            return fail(format!(
                "The replay is not exact: it came out as state {state}, not {}.",
                self.expected,
            ));
        }
        self.machine = Some(machine);
        self.frame(Vec::new(), None)
    }

    pub async fn go(
        &mut self,
        motion: Motion,
        objects: bool,
        spare: Option<Pixels>,
        errand: &Errand,
    ) -> Result<Frame> {
        running(&mut self.machine)?.show_objects(objects);
        let sound = match motion {
            Motion::Seek(frame) => {
                // An autosave is of the play's end, so it cannot wait until the console has left that.
                let _ = self.autosave().await;
                let machine = running(&mut self.machine)?;
                machine.seek(&self.script, frame, errand).await?;
                Vec::new()
            }
            Motion::Watch(frames) => running(&mut self.machine)?.run(&self.script, frames)?,
            Motion::Play {
                frames,
                pads,
                reset,
            } => self.play(frames, pads, reset)?,
        };
        self.frame(sound, spare)
    }

    fn play(&mut self, frames: u32, pads: [u16; 2], reset: bool) -> Result<Vec<u8>> {
        let machine = running(&mut self.machine)?;
        let setup = &self.script.setup;
        let pads = [0, 1].map(|port| match setup.ports[port] {
            Device::Pad => Buttons::from_bits_truncate(pads[port]) & setup.platform.buttons(),
            _ => Buttons::empty(),
        });
        machine.branch();
        for frame in 0..frames {
            let reset = if reset && frame == 0 {
                Reset::Soft
            } else {
                Reset::None
            };
            let input = Input {
                pads,
                reset,
                ..Input::default()
            };
            self.script.record(machine.now() + frame, input);
        }
        let sound = machine.run(&self.script, frames)?;
        self.note_play(frames)?;
        Ok(sound)
    }

    fn frame(&mut self, sound: Vec<u8>, spare: Option<Pixels>) -> Result<Frame> {
        let machine = running(&mut self.machine)?;
        let variables = self.variables.read(machine.console.work_ram());
        Ok(machine.frame(&self.script, sound, variables, spare))
    }

    pub async fn locate(&mut self) -> Result<Place> {
        let unsaved = self.autosave().await.err().map(|failure| failure.0);
        let machine = running(&mut self.machine)?;
        let (now, state) = (machine.now(), machine.console.state_hash());
        Ok(Place {
            citation: self.script.citation(now, state.to_string()),
            link: self.script.link(now, state),
            unsaved,
        })
    }

    pub async fn export(
        &mut self,
        kind: Export,
        corpora: &Corpora,
        caller: Caller,
    ) -> Result<Vec<u8>> {
        if let (None, None, Some(moment)) =
            (&self.machine, &self.picture, self.script.last_moment())
        {
            self.picture = Some(corpora.png(&moment.id, caller).await?);
        }
        match kind {
            Export::Moment => Ok(moments_stored::encode(&self.file()?)),
            Export::Picture => Ok(self.file()?.picture),
            Export::Profile => Ok(self.variables.profile().to_toml().into_bytes()),
            Export::Movie => {
                let (machine, script) = (running(&mut self.machine)?, &self.script);
                let inputs = script.inputs().slice(0..machine.now());
                Ok(moments_movie::write_bk2(
                    &machine.rom,
                    &script.setup,
                    &inputs,
                    &script.title,
                    "",
                )?)
            }
        }
    }

    pub fn saved_moment(&mut self) -> Result<SavedMoment> {
        let shortcut = self
            .machine
            .as_ref()
            .and_then(|machine| machine.shortcut(&self.script));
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
        match (&mut self.machine, self.state.zip(self.picture.as_ref())) {
            (None, Some((state, png))) => {
                Ok(self.script.file(self.script.end(), state, png.clone()))
            }
            (machine, _) => {
                let machine = running(machine)?;
                Ok(self.script.file(
                    machine.now(),
                    machine.console.state_hash(),
                    png(&machine.console.picture())?,
                ))
            }
        }
    }
}

/// A session and its link.
type Opened = (Session, Option<MomentLink>);

fn running(machine: &mut Option<Machine>) -> Result<&mut Machine> {
    machine
        .as_mut()
        .ok_or_else(|| Failure("That needs the game's ROM.".into()))
}
