//! What the visitor wants the console to do: play, watch, pause, seek or step. `playback` does it.

use futures::channel::oneshot;
use leptos::prelude::*;
use moments_app::messages::{Progress, replay::Span};

use super::sound::Sound;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Paused,
    /// Recorded inputs are playing.
    Watching,
    /// The visitor is in control.
    Playing,
    /// Bots are.
    Bots,
}

/// A single move of a paused console.
#[derive(Clone, Copy)]
pub(super) enum Move {
    Seek(u32),
    /// One frame with the buttons that are held.
    PlayFrame,
    /// One frame with the bots' input.
    BotFrame,
}

#[derive(Clone, Copy)]
pub struct Transport {
    pub mode: RwSignal<Mode>,
    pub span: RwSignal<Span>,
    /// The console has left the state that it last stopped in.
    pub is_moving: RwSignal<bool>,
    /// How far a seek that takes long has come.
    pub seeking: RwSignal<Option<Progress>>,
    sound: Sound,
    inner: StoredValue<Inner>,
}

#[derive(Default)]
struct Inner {
    /// That of the console. There is none until the console can run.
    sample_rate: Option<u32>,
    /// A move that waits its turn. A later one replaces it.
    next: Option<Move>,
    /// Dropping this wakes the playback.
    wake: Option<oneshot::Sender<()>>,
    /// Dropping these wakes those who wait for the console to stand still.
    awaiting_stop: Vec<oneshot::Sender<()>>,
}

impl Transport {
    pub(super) fn new(sound: Sound) -> Self {
        Self {
            mode: RwSignal::new(Mode::Paused),
            span: RwSignal::default(),
            is_moving: RwSignal::new(false),
            seeking: RwSignal::new(None),
            sound,
            inner: StoredValue::default(),
        }
    }

    pub fn pause(self) {
        self.set_mode(Mode::Paused);
    }

    /// Ends the visitor's play, as their keys no longer reach it. A replay goes on.
    pub fn interrupt(self) {
        if self.mode.try_get_untracked() == Some(Mode::Playing) {
            self.pause();
        }
    }

    pub fn take_control(self) {
        self.set_mode(Mode::Playing);
    }

    pub fn run_bots(self) {
        self.set_mode(Mode::Bots);
    }

    pub fn step_bots(self) {
        self.request(Move::BotFrame);
    }

    /// Goes on: with the recorded inputs if any are left, which taking control would replace.
    pub fn resume(self) {
        match self.span.get_untracked() {
            span if span.now < span.end => self.watch(),
            _ => self.take_control(),
        }
    }

    /// Lets a console that has started sound. A browser allows that only in answer to the visitor,
    /// and Safari takes the end of a touch for that, not its start.
    pub fn allow_sound(self) {
        if let Some(sample_rate) = self.inner.read_value().sample_rate {
            self.sound.wake(sample_rate);
        }
    }

    /// Pauses, and ends once the console stands still or is gone.
    pub(super) fn stop(self) -> oneshot::Receiver<()> {
        self.pause();
        let (wake, woken) = oneshot::channel();
        if self.is_moving.get_untracked() || self.has_move() {
            self.inner.write_value().awaiting_stop.push(wake);
        }
        woken
    }

    /// Takes note that the console stands still.
    pub(super) fn settle(self) {
        self.is_moving.set(false);
        if !self.has_move() {
            self.inner.write_value().awaiting_stop.clear();
        }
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
        self.request(Move::Seek(frame));
    }

    pub fn step_back(self) {
        let span = self.span.get_untracked();
        self.seek(span.now.saturating_sub(1).max(span.start));
    }

    pub fn step_forward(self) {
        match self.span.get_untracked() {
            span if span.now < span.end => self.seek(span.now + 1),
            _ => self.request(Move::PlayFrame),
        }
    }

    /// Has a paused console draw its picture again.
    pub fn redraw(self) {
        if self.mode.get_untracked() == Mode::Paused {
            self.seek(self.span.get_untracked().now);
        }
    }

    /// Lets the console run from now on.
    pub(super) fn enable(self, sample_rate: u32) {
        self.inner.write_value().sample_rate = Some(sample_rate);
    }

    /// Forgets all that was wanted, as the console is gone.
    pub(super) fn disable(self) {
        self.inner.set_value(Inner::default());
        self.mode.set(Mode::Paused);
        self.is_moving.set(false);
        self.seeking.set(None);
    }

    /// Takes note of where the console is.
    pub(super) fn reach(self, span: Span) {
        // While the scrubber is dragged, it is ahead of the console.
        let now = match self.has_move() {
            true => self.span.get_untracked().now,
            false => span.now,
        };
        self.span.set(Span { now, ..span });
    }

    pub(super) fn has_move(self) -> bool {
        self.inner.read_value().next.is_some()
    }

    pub(super) fn take_move(self) -> Option<Move> {
        self.inner.write_value().next.take()
    }

    /// Ends when the mode changes or a move is wanted.
    pub(super) fn changed(self) -> oneshot::Receiver<()> {
        let (wake, woken) = oneshot::channel();
        self.inner.write_value().wake = Some(wake);
        woken
    }

    fn set_mode(self, mode: Mode) {
        let sample_rate = self.inner.read_value().sample_rate;
        let Some(sample_rate) = sample_rate.filter(|_| self.mode.get_untracked() != mode) else {
            return;
        };
        if mode != Mode::Paused {
            self.sound.wake(sample_rate);
        }
        self.mode.set(mode);
        self.inner.write_value().wake = None;
    }

    fn request(self, next: Move) {
        self.pause();
        let mut inner = self.inner.write_value();
        inner.next = Some(next);
        inner.wake = None;
    }
}
