//! The open moment, and the loop that drives the replay worker from it.

use std::{cell::Cell, pin::pin, sync::Arc};

use futures::{
    channel::oneshot,
    future::{Either, select},
};
use gloo::events::EventListener;
use leptos::{ev, prelude::*};
use moments_app::{
    failure::Result,
    messages::{
        Answer, GivenFile, Payload, Progress, Rows, hand_over,
        replay::{AddedRom, Export, Facts, Frame, Motion, Pixels, Place, Request, Source, Span},
    },
};
use moments_console::Buttons;
use moments_site::route::{MomentLink, Route};
use web_sys::File;

use crate::{
    app::{App, set_address},
    browser::{self, Latest},
    clock::Clock,
    pad::{Keys, Pad},
    slices::soon,
    speaker::Speaker,
};

#[derive(Clone, PartialEq)]
pub enum Stage {
    Loading(Option<Progress>),
    /// With the reason that the last file was refused.
    NeedsRom(Option<String>),
    /// The console is in the moment's state, or has gone on from it.
    Exact,
    Failed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Paused,
    /// Recorded inputs are playing.
    Watching,
    /// The visitor is in control.
    Playing,
}

#[derive(Clone, Copy)]
pub struct Player {
    app: App,
    source: RwSignal<Option<Source>>,
    pub stage: RwSignal<Stage>,
    pub facts: RwSignal<Option<Arc<Facts>>>,
    /// Where the console last stopped.
    pub place: RwSignal<Option<Place>>,
    /// The console has left that place.
    pub moving: RwSignal<bool>,
    /// How far a seek that takes long has come.
    pub seeking: RwSignal<Option<Progress>>,
    pub picture: RwSignal<Option<Pixels>>,
    pub variables: RwSignal<Rows>,
    pub shows_objects: RwSignal<bool>,
    /// What moves in the picture, in words.
    pub objects: RwSignal<String>,
    /// The keyboard and the touch screen are the second pad.
    pub is_second: RwSignal<bool>,
    pub span: RwSignal<Span>,
    pub mode: RwSignal<Mode>,
    pub muted: RwSignal<bool>,
    pub keys: RwSignal<Keys>,
    /// Counts changes to the saved moments and ROMs, for the lists of them.
    pub stored: RwSignal<u32>,
    parts: StoredValue<&'static Parts, LocalStorage>,
}

#[derive(Default)]
struct Parts {
    task: Latest,
    /// A seek or step that waits its turn. A later one replaces it.
    next: Cell<Option<Motion>>,
    wake: Cell<Option<oneshot::Sender<()>>>,
    /// The picture before the one that shows.
    spare: Cell<Option<Pixels>>,
    pad: Pad,
    speaker: Speaker,
    sample_rate: Cell<u32>,
    /// The history has an entry for play that went on from the open moment.
    has_own_entry: Cell<bool>,
}

/// Sets a signal only if that changes it, so that nothing is drawn anew for nothing.
fn change<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if *signal.read_untracked() != value {
        signal.set(value);
    }
}

impl Player {
    pub fn new(app: App) -> Self {
        let player = Self {
            app,
            source: RwSignal::default(),
            stage: RwSignal::new(Stage::Loading(None)),
            facts: RwSignal::default(),
            place: RwSignal::default(),
            moving: RwSignal::default(),
            seeking: RwSignal::default(),
            picture: RwSignal::default(),
            variables: RwSignal::default(),
            shows_objects: RwSignal::default(),
            objects: RwSignal::default(),
            is_second: RwSignal::default(),
            span: RwSignal::default(),
            mode: RwSignal::new(Mode::Paused),
            muted: RwSignal::default(),
            keys: RwSignal::new(Keys::load()),
            stored: RwSignal::default(),
            parts: StoredValue::new_local(Box::leak(Box::default())),
        };
        Effect::new(move || {
            let source = match app.route.get() {
                Ok(Route::Moment(link) | Route::Embed(link)) => Some(Source::Link(link)),
                Ok(Route::Saved(key)) => Some(Source::Saved(key)),
                _ => None,
            };
            untrack(|| player.open(source));
        });
        // Keys that come up in another window are never heard of.
        window_event_listener(ev::blur, move |_| player.pad().release(Buttons::all()));
        EventListener::new(&document(), "visibilitychange", move |_| player.pause()).forget();
        player
    }

    pub fn pad(self) -> &'static Pad {
        &self.parts().pad
    }

    pub fn is_ready(self) -> bool {
        *self.stage.read() == Stage::Exact
    }

    /// Seconds from power-on to a frame.
    pub fn seconds(self, frame: u32) -> f64 {
        f64::from(frame) / self.frame_rate()
    }

    /// The buttons that the open game's console has.
    pub fn buttons(self) -> Buttons {
        Buttons::from_bits_truncate(self.facts.read().as_ref().map_or(0, |facts| facts.buttons))
    }

    pub fn retry(self) {
        self.open(self.source.get_untracked());
    }

    pub fn pause(self) {
        self.set_mode(Mode::Paused);
    }

    pub fn take_control(self) {
        self.set_mode(Mode::Playing);
    }

    /// Plays the recorded inputs from here, or from their start if they have ended.
    pub fn watch(self) {
        let span = self.span.get_untracked();
        if span.now >= span.end {
            self.seek(span.start);
        }
        self.set_mode(Mode::Watching);
    }

    pub fn seek(self, frame: u32) {
        self.span.write().now = frame;
        self.request(Motion::Seek(frame));
    }

    pub fn step_back(self) {
        let span = self.span.get_untracked();
        self.seek(span.now.saturating_sub(1).max(span.start));
    }

    pub fn step_forward(self) {
        match self.span.get_untracked() {
            span if span.now < span.end => self.seek(span.now + 1),
            _ => self.request(self.input(1)),
        }
    }

    /// Presses the console's reset button, and plays on.
    pub fn reset(self) {
        self.pad().press_reset();
        self.take_control();
    }

    pub fn flip_objects(self) {
        self.shows_objects.set(!self.shows_objects.get_untracked());
        if self.mode.get_untracked() == Mode::Paused {
            self.seek(self.span.get_untracked().now);
        }
    }

    pub fn add_rom(self, file: File) {
        let for_open_moment = matches!(self.stage.get_untracked(), Stage::NeedsRom(_));
        let source = self.source.get_untracked();
        self.app.attempt(async move {
            let added = self
                .ask(Request::AddRom {
                    file: GivenFile(file),
                    for_open_moment,
                })
                .await;
            let still_wanted = for_open_moment && self.source.get_untracked() == source;
            let AddedRom { title, unsaved } = match added {
                Err(failure) if still_wanted => {
                    self.stage.set(Stage::NeedsRom(Some(failure.0)));
                    return Ok(());
                }
                added => added?,
            };
            match unsaved {
                Some(cause) => self
                    .app
                    .warn(format!("The ROM is kept for this visit only. {cause}")),
                None => self.app.tell(format!("{title} is kept in this browser.")),
            }
            *self.stored.write() += 1;
            if still_wanted {
                self.retry();
            }
            Ok(())
        });
    }

    pub fn save(self) {
        self.app.attempt(async move {
            self.ask::<()>(Request::Save).await?;
            *self.stored.write() += 1;
            self.app.tell("State saved in this browser.");
            Ok(())
        });
    }

    /// The present state as a file.
    pub async fn export(self, kind: Export) -> Result<File> {
        let Payload(bytes) = self.ask(Request::Export(kind)).await?;
        let (extension, media_type) = match kind {
            Export::Moment => ("moment", "application/octet-stream"),
            Export::Movie => ("bk2", "application/octet-stream"),
            Export::Picture => ("png", "image/png"),
            Export::Profile => ("toml", "application/toml"),
        };
        let name = self.place.get_untracked().map_or_else(
            String::new,
            |Place { citation, .. }| match kind {
                Export::Profile => citation.title,
                _ => format!("{}, frame {}", citation.title, citation.frame),
            },
        );
        browser::file(&bytes, &format!("{name}.{extension}"), media_type)
    }

    fn parts(self) -> &'static Parts {
        self.parts.get_value()
    }

    fn frame_rate(self) -> f64 {
        self.facts
            .read()
            .as_ref()
            .map_or(60.0, |facts| facts.frame_rate)
    }

    async fn ask<T: serde::de::DeserializeOwned>(self, request: Request) -> Result<T> {
        self.app.services().replayer.ask(request).await
    }

    fn input(self, frames: u32) -> Motion {
        let port = self.is_second.get_untracked().into();
        self.pad().read(frames, port)
    }

    async fn go(self, motion: Motion) -> Result<Frame> {
        let objects = self.shows_objects.get_untracked();
        let news = |answer| {
            if let Answer::Progress(progress) = answer {
                self.seeking.set(Some(progress));
            }
        };
        let replayer = &self.app.services().replayer;
        let spare = self.parts().spare.take();
        if let Some(spare) = &spare {
            hand_over(spare.rgba.buffer());
        }
        let request = Request::Go {
            motion,
            objects,
            spare,
        };
        let frame = replayer.follow(request, &news).await;
        change(self.seeking, None);
        frame
    }

    fn set_mode(self, mode: Mode) {
        if self.mode.get_untracked() == mode || self.stage.get_untracked() != Stage::Exact {
            return;
        }
        let parts = self.parts();
        if mode != Mode::Paused && parts.speaker.wake(parts.sample_rate.get()).is_err() {
            self.muted.set(true);
        }
        self.mode.set(mode);
        // Dropping the sender wakes the loop.
        parts.wake.take();
    }

    fn request(self, motion: Motion) {
        self.pause();
        self.parts().next.set(Some(motion));
        self.parts().wake.take();
    }

    fn open(self, source: Option<Source>) {
        let parts = self.parts();
        parts.task.stop();
        parts.next.take();
        parts.has_own_entry.set(false);
        parts.pad.release(Buttons::all());
        self.mode.set(Mode::Paused);
        self.moving.set(false);
        self.stage.set(Stage::Loading(None));
        self.seeking.set(None);
        self.replace_picture(None);
        self.variables.set(Rows::new());
        self.objects.set(String::new());
        self.facts.set(None);
        self.place.set(None);
        self.span.set(Span::default());
        let was_open = std::mem::replace(&mut *self.source.write(), source.clone()).is_some();
        match source {
            Some(source) => parts.task.run(async move {
                if let Err(failure) = self.rebuild(source).await {
                    self.mode.set(Mode::Paused);
                    self.stage.set(Stage::Failed(failure.0));
                }
            }),
            None if was_open => self.app.attempt(async move {
                self.ask::<()>(Request::Close).await?;
                *self.stored.write() += 1;
                Ok(())
            }),
            None => {}
        }
    }

    async fn rebuild(self, source: Source) -> Result<()> {
        let replayer = &self.app.services().replayer;
        let news = |answer| {
            if let Answer::Progress(progress) = answer {
                self.stage.set(Stage::Loading(Some(progress)));
            }
        };
        let facts: Facts = replayer.follow(Request::Open(source), &news).await?;
        if let (Ok(Route::Moment(_)), Some(link)) =
            (self.app.route.get_untracked(), &facts.place.link)
        {
            // The link that was followed may lack the state's hash.
            set_address(&Route::Moment(link.clone()).to_string(), false);
        }
        if !facts.has_second_pad {
            self.is_second.set(false);
        }
        self.place.set(Some(facts.place.clone()));
        self.facts.set(Some(Arc::new(facts)));
        self.stage.set(Stage::Loading(None));

        let Some(frame) = replayer.follow(Request::Rebuild, &news).await? else {
            self.stage.set(Stage::NeedsRom(None));
            // The ROM can be given, and the moment cited, without these.
            match self.ask(Request::Variables).await {
                Ok(variables) => self.variables.set(variables),
                Err(failure) => self.app.warn(failure.about("No variables are shown").0),
            }
            return Ok(());
        };
        self.show(frame);
        let place = self.ask(Request::Locate).await?;
        self.place.set(Some(place));
        self.stage.set(Stage::Exact);
        soon(Box::new(move || self.parts().speaker.prepare()));
        if self.shows_objects.get_untracked() {
            self.seek(self.span.get_untracked().now);
        }
        self.drive().await
    }

    /// Keeps one request at a time before the worker, so that input is never queued behind frames.
    async fn drive(self) -> Result<()> {
        let parts = self.parts();
        let mut played = false;
        loop {
            if let Some(motion) = parts.next.take() {
                played |= matches!(motion, Motion::Play { .. });
                self.moving.set(true);
                self.show(self.go(motion).await?);
            } else if self.mode.get_untracked() != Mode::Paused {
                self.moving.set(true);
                played |= self.run().await?;
            } else if self.moving.get_untracked() {
                self.settle(
                    self.ask(Request::Locate).await?,
                    std::mem::take(&mut played),
                );
            } else {
                let _ = self.woken().await;
            }
        }
    }

    /// Runs in real time until paused. Gives whether the visitor played.
    async fn run(self) -> Result<bool> {
        let parts = self.parts();
        let frame_rate = untrack(|| self.frame_rate());
        let mut clock = None;
        let mut played = false;
        while self.mode.get_untracked() != Mode::Paused && !self.has_request() {
            // A hidden page has no refreshes, and its pause must still be heard.
            let Either::Right((now_ms, _)) =
                select(self.woken(), pin!(browser::next_refresh())).await
            else {
                break;
            };
            let clock = clock.get_or_insert(Clock::new(now_ms));
            let frames = clock.frames_due(now_ms, frame_rate);
            if frames == 0 {
                continue;
            }
            let is_playing = self.mode.get_untracked() == Mode::Playing;
            played |= is_playing;
            let motion = if is_playing {
                self.input(frames)
            } else {
                Motion::Watch(frames)
            };
            let frame = self.go(motion).await?;
            if !self.muted.get_untracked() && parts.speaker.queue(&frame.sound).is_err() {
                self.muted.set(true);
            }
            let ended = !is_playing && frame.span.now >= frame.span.end;
            self.show(frame);
            if ended && self.mode.get_untracked() == Mode::Watching && !self.has_request() {
                self.pause();
            }
        }
        Ok(played)
    }

    /// Ends when the mode changes or a request is made.
    fn woken(self) -> oneshot::Receiver<()> {
        let (wake, woken) = oneshot::channel();
        self.parts().wake.set(Some(wake));
        woken
    }

    fn has_request(self) -> bool {
        self.parts().next.get().is_some()
    }

    fn show(self, frame: Frame) {
        self.parts().sample_rate.set(frame.sample_rate);
        self.replace_picture(Some(frame.picture));
        change(self.variables, frame.variables);
        change(self.objects, frame.objects);
        // While the scrubber is dragged, it is ahead of the console.
        let now = if self.has_request() {
            self.span.get_untracked().now
        } else {
            frame.span.now
        };
        self.span.set(Span { now, ..frame.span });
    }

    fn replace_picture(self, picture: Option<Pixels>) {
        let old = std::mem::replace(&mut *self.picture.write(), picture);
        self.parts().spare.set(old);
    }

    fn settle(self, place: Place, played: bool) {
        if played {
            *self.stored.write() += 1;
            if let Some(link) = &place.link {
                self.remember(link.clone());
            }
        }
        if let Some(cause) = &place.unsaved {
            self.app
                .warn(format!("Your play could not be autosaved. {cause}"));
        }
        self.place.set(Some(place));
        self.moving.set(false);
    }

    /// Puts a state that was played to in the address bar. Back leads to the moment that was opened.
    fn remember(self, link: MomentLink) {
        if !matches!(self.app.route.get_untracked(), Ok(Route::Embed(_))) {
            let is_new = !self.parts().has_own_entry.replace(true);
            set_address(&Route::Moment(link.clone()).to_string(), is_new);
            self.source.set(Some(Source::Link(link)));
        }
    }
}
