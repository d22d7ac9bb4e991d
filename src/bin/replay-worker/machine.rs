//! A console that moves along a script, forwards by running and backwards from saved states.

use std::{cell::Cell, collections::BTreeMap};

use gloo::timers::future::TimeoutFuture;
use image::{
    DynamicImage, RgbImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};
use js_sys::{Date, Uint8ClampedArray};
use moments_app::{
    failure::{Result, fail},
    messages::{
        Progress, Rows, hand_over,
        replay::{Frame, Pixels, Span},
    },
    site::Site,
    worker::Caller,
};
use moments_console::{Console, Output, Platform, Rom, power_on};
use moments_site::{KeyframePack, moment_file::Shortcut};

use crate::{
    built,
    objects::{Objects, RUN_UP_FRAMES},
    script::Script,
};

/// How much of the play before a moment can be watched and scrubbed.
const LEAD_UP_SECONDS: f64 = 10.0;
/// Frames between saved states, and so the most that a step back runs again.
const CHECKPOINT_FRAMES: u32 = 60;
/// About 13 MB of SNES states.
const MAX_CHECKPOINTS: usize = 48;
/// How long a replay runs before it reports and lets other requests in.
const STRETCH_MS: f64 = 100.0;
/// A long replay stores a state each time that it has run this many times [`long_way`].
const BUILT_SPACING: u32 = 4;

/// How many frames take a browser about a second: more than lie between a library's keyframes.
fn long_way(platform: Platform) -> u32 {
    match platform {
        Platform::Snes => 1200,
        Platform::Nes => 240,
    }
}

pub fn png(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    // Filters only spoil the repeats in pixel art.
    let encoder =
        PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::NoFilter);
    picture.write_with_encoder(encoder)?;
    Ok(png)
}

/// A request that may take long, and that opening another moment makes pointless.
pub struct Errand {
    pub caller: Caller,
    pub site: &'static Site,
    turn: u32,
    latest: &'static Cell<u32>,
}

impl Errand {
    pub fn new(caller: Caller, site: &'static Site, latest: &'static Cell<u32>) -> Self {
        Self {
            caller,
            site,
            turn: latest.get(),
            latest,
        }
    }

    pub fn still_wanted(&self) -> Result<()> {
        if self.turn == self.latest.get() {
            Ok(())
        } else {
            fail("That moment has been closed.")
        }
    }
}

pub struct Machine {
    pub rom: Rom,
    pub console: Box<dyn Console>,
    /// Frames since power-on.
    now: u32,
    /// The first frame that can be sought.
    start: u32,
    /// Saved states, by frame.
    checkpoints: BTreeMap<u32, Vec<u8>>,
    /// Present while moving objects are shown.
    objects: Option<Objects>,
}

impl Machine {
    /// A console at power-on, which is about to go to the script's end.
    pub fn new(rom: Rom, script: &Script, shortcut: Option<Shortcut>) -> Result<Self> {
        let mut console = power_on(&rom, &script.setup)?;
        script.check(0, || console.state_hash())?;
        let shortcut = shortcut.filter(|shortcut| shortcut.encoding == console.state_encoding());
        let lead_up = (LEAD_UP_SECONDS * script.setup.frame_rate()) as u32;
        Ok(Self {
            rom,
            console,
            now: 0,
            start: script.end().saturating_sub(lead_up),
            checkpoints: shortcut
                .map(|Shortcut { frame, state, .. }| (frame, state))
                .into_iter()
                .collect(),
            objects: None,
        })
    }

    pub fn now(&self) -> u32 {
        self.now
    }

    pub fn show_objects(&mut self, shown: bool) {
        self.objects = shown.then(|| self.objects.take().unwrap_or_default());
    }

    /// Goes to a frame of the script and draws it, checking each moment on the way.
    pub async fn seek(&mut self, script: &Script, target: u32, errand: &Errand) -> Result<()> {
        let target = target.min(script.end());
        let Some(objects) = &self.objects else {
            return self.replay(script, target, errand).await;
        };
        let run_up = target.saturating_sub(RUN_UP_FRAMES);
        if !(objects.is_at(self.now) && (run_up..=target).contains(&self.now)) {
            self.replay(script, run_up, errand).await?;
        }
        self.run(script, target - self.now).map(drop)
    }

    async fn replay(&mut self, script: &Script, target: u32, errand: &Errand) -> Result<()> {
        if target == self.now {
            return Ok(());
        }
        self.approach(script, target, errand).await?;
        let (from, mut rested) = (self.now, Date::now());
        let long_way = long_way(script.setup.platform);
        while self.now < target {
            let checkpoint = (self.now / CHECKPOINT_FRAMES + 1) * CHECKPOINT_FRAMES;
            let landmark = script
                .landmark_after(self.now)
                .map_or(target, |next| next.frame);
            let stop = target.min(checkpoint).min(landmark);
            self.play(
                script,
                stop,
                if stop == target {
                    Output::PICTURE
                } else {
                    Output::NONE
                },
            )?;
            // The next replay of this frame, of its lead-up or of any on the way starts nearby.
            let is_last_before = |frame| (stop + 1..=stop + CHECKPOINT_FRAMES).contains(&frame);
            let is_worth_keeping = stop.is_multiple_of(BUILT_SPACING * long_way)
                || is_last_before(target)
                || is_last_before(self.start);
            if stop == checkpoint && stop - from > long_way && is_worth_keeping {
                let state = self.console.save_state();
                built::keep(script, self.console.state_encoding(), stop, state);
            }
            if Date::now() - rested > STRETCH_MS {
                let (done, total) = ((self.now - from).into(), (target - from).into());
                errand.caller.progress(Progress::Frames { done, total });
                TimeoutFuture::new(0).await;
                errand.still_wanted()?;
                rested = Date::now();
            }
        }
        Ok(())
    }

    /// Runs up to `frames` of the script as a player sees them, and gives their sound.
    pub fn run(&mut self, script: &Script, frames: u32) -> Result<Vec<u8>> {
        let target = self.now.saturating_add(frames).min(script.end());
        let mut sound = Vec::new();
        while self.now < target {
            let next = self.now + 1;
            let picture = next == target || self.objects.is_some();
            self.play(
                script,
                next,
                Output {
                    picture,
                    sound: true,
                },
            )?;
            if let Some(objects) = &mut self.objects {
                let input = script.inputs().slice(next - 1..next).iter().next();
                objects.see(
                    next,
                    &self.console.picture(),
                    input.unwrap_or_default().pads[0],
                );
            }
            sound.extend(
                self.console
                    .sound()
                    .iter()
                    .flat_map(|sample| sample.to_le_bytes()),
            );
        }
        Ok(sound)
    }

    /// Forgets the states after the present one, as the script is about to differ there.
    pub fn branch(&mut self) {
        self.checkpoints.retain(|frame, _| *frame <= self.now);
    }

    pub fn frame(
        &mut self,
        script: &Script,
        sound: Vec<u8>,
        variables: Rows,
        spare: Option<Pixels>,
    ) -> Frame {
        let mut picture = self.console.picture();
        let objects = (self.objects.as_ref()).map(|objects| objects.draw(self.now, &mut picture));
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
            sound: sound.into(),
            sample_rate: self.console.sample_rate(),
            span: Span {
                start: self.start,
                now: self.now,
                end: script.end(),
            },
        }
    }

    /// A state from which the present one and the seconds before it are quickly rebuilt.
    pub fn shortcut(&self, script: &Script) -> Option<Shortcut> {
        let lead_up = (LEAD_UP_SECONDS * script.setup.frame_rate()) as u32;
        let before_lead_up = self
            .checkpoints
            .range(..self.now.saturating_sub(lead_up))
            .next_back();
        let (frame, state) =
            before_lead_up.or_else(|| self.checkpoints.range(..self.now).next())?;
        let encoding = self.console.state_encoding().into();
        Some(Shortcut {
            frame: *frame,
            encoding,
            state: state.clone(),
        })
    }

    /// Puts the console in the latest state at hand before `target`: strictly before, since a saved
    /// state has no picture.
    async fn approach(&mut self, script: &Script, target: u32, errand: &Errand) -> Result<()> {
        let present = if self.now < target { self.now } else { 0 };
        let encoding = self.console.state_encoding();
        let checkpoint = self.checkpoints.range(..target).next_back();
        let mut best = checkpoint.map_or(0, |(frame, _)| *frame).max(present);

        let keyframe = script.keyframe_between(best, target);
        let nearest = keyframe.map_or(best, |(landmark, _)| landmark.frame);
        if target - nearest > long_way(script.setup.platform)
            && let Some((frame, state)) = built::between(script, encoding, nearest, target).await
        {
            self.checkpoints.insert(frame, state);
            best = frame;
        } else if let Some((landmark, part)) = keyframe {
            let pack: KeyframePack = errand.site.load(part, errand.caller).await?;
            if pack.encoding == encoding {
                let keyframe = pack.open(&self.rom, landmark.id.number)?;
                self.checkpoints.insert(landmark.frame, keyframe.state);
                best = landmark.frame;
            }
        }
        if best == self.now {
            return Ok(());
        }
        match self.checkpoints.get(&best) {
            Some(state) => self.console.load_state(state)?,
            None => self.console = power_on(&self.rom, &script.setup)?,
        }
        self.now = best;
        self.thin_checkpoints();
        script.check(best, || self.console.state_hash())
    }

    fn play(&mut self, script: &Script, stop: u32, last: Output) -> Result<()> {
        script
            .inputs()
            .slice(self.now..stop)
            .play(&mut *self.console, last);
        self.now = stop;
        script.check(stop, || self.console.state_hash())?;
        if stop.is_multiple_of(CHECKPOINT_FRAMES) && stop + CHECKPOINT_FRAMES >= self.start {
            self.checkpoints
                .entry(stop)
                .or_insert_with(|| self.console.save_state());
            self.thin_checkpoints();
        }
        Ok(())
    }

    /// Keeps states dense near the present, and sparser with distance from it.
    fn thin_checkpoints(&mut self) {
        while self.checkpoints.len() > MAX_CHECKPOINTS {
            let frames: Vec<u32> = self.checkpoints.keys().copied().collect();
            let loss = |three: &&[u32]| {
                (u64::from(three[2] - three[0]) << 32)
                    / (u64::from(three[1].abs_diff(self.now)) + 1)
            };
            let Some(three) = frames.windows(3).min_by_key(loss) else {
                break;
            };
            self.checkpoints.remove(&three[1]);
        }
    }
}
