//! The I/O around a [`Replay`]: fetching states to start from, storing those that took long,
//! letting other requests in, and making frames for the page.

use gloo::timers::future::TimeoutFuture;
use image::DynamicImage;
use js_sys::{Date, Uint8ClampedArray};
use moments_app::{
    failure::Result,
    messages::{
        Progress, Rows, hand_over,
        replay::{Frame, Pixels, Span},
    },
    worker::Caller,
};
use moments_console::{Dump, Output};
use moments_replay::{CHECKPOINT_FRAMES, Replay, Script};
use moments_site::{KeyframePack, moment_file::Shortcut};

use crate::{
    built,
    cores::Core,
    job::Job,
    lab::{LabModule, Objects},
    playthrough::Playthrough,
};

/// How much of the play before a moment can be watched and scrubbed.
const LEAD_UP_SECONDS: f64 = 10.0;
/// How long a replay runs before it reports and lets other requests in.
const YIELD_MS: f64 = 100.0;
/// A replay of more keyframe spacings than this, about a second's work, stores states for the next.
const LONG_REPLAY_SPACINGS: u32 = 2;
/// It stores one each time that it has run this many.
const BUILT_SPACINGS: u32 = 8;
/// How many frames a tracker sees ahead of one that is sought: enough to tell the player.
const TRACKER_LEAD_FRAMES: u32 = 24;

pub struct Playback {
    pub dump: Dump,
    pub replay: Replay,
    /// The first frame that can be sought.
    start: u32,
    /// Present while moving objects are shown.
    objects: Option<Objects>,
}

impl Playback {
    /// A console that is about to go to the script's end.
    pub fn new(
        core: &Core,
        dump: Dump,
        play: &Playthrough,
        shortcut: Option<Shortcut>,
    ) -> Result<Self> {
        let script = &play.script;
        let console = core.power_on(&dump, script.setup())?;
        let encoding = console.state_encoding();
        let mut replay = Replay::new(console, script).map_err(|error| play.explain(error))?;
        let start = lead_up_start(script, script.end());
        replay.allow_rewind_to(start);
        let mut playback = Self {
            dump,
            replay,
            start,
            objects: None,
        };
        let is_of_use = |of: &Shortcut| of.encoding == encoding && of.frame < script.end();
        if let Some(Shortcut { frame, state, .. }) = shortcut.filter(is_of_use) {
            playback.jump(script, frame, &state);
        }
        Ok(playback)
    }

    pub async fn show_objects(&mut self, shown: bool, caller: Caller) -> Result<()> {
        if !shown {
            self.objects = None;
        } else if self.objects.is_none() {
            self.objects = Some(LabModule::load(caller).await?.objects());
        }
        Ok(())
    }

    /// Goes to a frame of the script and draws it, checking each moment on the way.
    pub async fn seek(&mut self, play: &Playthrough, target: u32, job: &Job) -> Result<()> {
        let (now, target) = (self.replay.now(), target.min(play.script.end()));
        let Some(objects) = &self.objects else {
            return self.replay_to(play, target, job).await;
        };
        let lead = target.saturating_sub(TRACKER_LEAD_FRAMES);
        if !(objects.is_at(now) && (lead..=target).contains(&now)) {
            self.replay_to(play, lead, job).await?;
        }
        self.run(play, target - self.replay.now()).map(drop)
    }

    /// Runs up to `frames` of the script as a player sees them, and gives their sound.
    pub fn run(&mut self, play: &Playthrough, frames: u32) -> Result<Vec<u8>> {
        let (script, now) = (&play.script, self.replay.now());
        let target = now.saturating_add(frames).min(script.end());
        let mut sound = Vec::new();
        for frame in now..target {
            let output = Output {
                picture: frame + 1 == target || self.objects.is_some(),
                sound: true,
            };
            (self.replay.step(script, output)).map_err(|error| play.explain(error))?;
            if let Some(objects) = &self.objects {
                let input = script.inputs().slice(frame..frame + 1).iter().next();
                let held = input.unwrap_or_default().pads[0];
                objects.see(frame + 1, &self.replay.picture(), held);
            }
            let samples = self.replay.console().sound();
            sound.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
        }
        Ok(sound)
    }

    pub fn frame(
        &mut self,
        script: &Script,
        sound: Vec<u8>,
        variables: Rows,
        spare: Option<Pixels>,
    ) -> Frame {
        let (now, mut picture) = (self.replay.now(), self.replay.picture());
        let objects = (self.objects.as_ref()).map(|objects| objects.draw(now, &mut picture));
        let width = picture.width();
        let bytes = DynamicImage::from(picture).into_rgba8().into_raw();
        let length = bytes.len() as u32;
        let rgba = (spare.map(|spare| spare.rgba))
            .filter(|rgba| rgba.length() == length)
            .unwrap_or_else(|| Uint8ClampedArray::new_with_length(length));
        rgba.copy_from(&bytes);
        hand_over(rgba.buffer());
        Frame {
            picture: Pixels { width, rgba },
            variables,
            objects: objects.unwrap_or_default(),
            active: Vec::new(),
            sound: sound.into(),
            sample_rate: self.replay.console().sample_rate(),
            span: Span {
                start: self.start,
                now,
                end: script.end(),
            },
        }
    }

    /// A state from which the present one and the seconds before it are quickly rebuilt.
    pub fn shortcut(&mut self, script: &Script) -> Option<Shortcut> {
        let (now, encoding) = (self.replay.now(), self.encoding().into());
        let before_lead_up = self.replay.checkpoints_before(lead_up_start(script, now));
        let (frame, state) = (before_lead_up.rev())
            .chain(self.replay.checkpoints_before(now))
            .next()?;
        Some(Shortcut {
            frame,
            encoding,
            state: state.to_vec(),
        })
    }

    async fn replay_to(&mut self, play: &Playthrough, target: u32, job: &Job) -> Result<()> {
        if target == self.replay.now() {
            return Ok(());
        }
        self.fetch_start(play, target, job).await?;
        let script = &play.script;
        let (from, mut yielded_at) = (self.replay.start_for(target), Date::now());
        while self.replay.now() != target {
            (self.replay.advance(script, target)).map_err(|error| play.explain(error))?;
            let now = self.replay.now();
            if self.is_worth_storing(script, from, target) {
                let state = self.replay.console().save_state();
                built::keep(script, self.encoding(), now, state);
            }
            if Date::now() - yielded_at > YIELD_MS {
                let (done, total) = ((now - from).into(), (target - from).into());
                job.caller.progress(Progress::Frames { done, total });
                TimeoutFuture::new(0).await;
                job.still_wanted()?;
                yielded_at = Date::now();
            }
        }
        Ok(())
    }

    /// Jumps to a stored state or a keyframe, if one is nearer to `target` than any in memory.
    async fn fetch_start(&mut self, play: &Playthrough, target: u32, job: &Job) -> Result<()> {
        let (script, encoding) = (&play.script, self.encoding());
        let in_memory = self.replay.start_for(target);
        let keyframe = play.keyframe_between(in_memory, target);
        let nearest = keyframe.map_or(in_memory, |(waypoint, _)| waypoint.frame);
        if target - nearest > spacings(script, LONG_REPLAY_SPACINGS)
            && let Some((frame, state)) = built::between(script, encoding, nearest, target).await
        {
            self.jump(script, frame, &state);
        } else if let Some((waypoint, part)) = keyframe {
            let pack: KeyframePack = job.site.load(part, job.caller).await?;
            if pack.encoding == encoding {
                let keyframe = pack.open(&self.dump, waypoint.number)?;
                self.jump(script, waypoint.frame, &keyframe.state);
            }
        }
        Ok(())
    }

    fn jump(&mut self, script: &Script, frame: u32, state: &[u8]) {
        // A state that is refused only makes the way longer.
        let _ = self.replay.jump(script, frame, state);
    }

    /// Whether the present state would let the next replay of `target`, of its lead-up or of any
    /// frame on the way start nearby.
    fn is_worth_storing(&self, script: &Script, from: u32, target: u32) -> bool {
        let now = self.replay.now();
        let is_last_before = |frame| (now + 1..=now + CHECKPOINT_FRAMES).contains(&frame);
        now.is_multiple_of(CHECKPOINT_FRAMES)
            && now - from > spacings(script, LONG_REPLAY_SPACINGS)
            && (now.is_multiple_of(spacings(script, BUILT_SPACINGS))
                || is_last_before(target)
                || is_last_before(self.start))
    }

    fn encoding(&mut self) -> &'static str {
        self.replay.console().state_encoding()
    }
}

/// So many times the console's keyframe spacing, in frames.
fn spacings(script: &Script, count: u32) -> u32 {
    count * script.setup().platform.cost.keyframe_spacing
}

fn lead_up_start(script: &Script, frame: u32) -> u32 {
    frame.saturating_sub((LEAD_UP_SECONDS * script.setup().frame_rate()) as u32)
}
