//! The loop that drives the replay worker as the transport says.

use std::pin::pin;

use futures::future::{Either, select};
use leptos::prelude::*;
use moments_app::{
    failure::Result,
    messages::{
        hand_over,
        replay::{Facts, Frame, Go, Locate, Motion},
    },
    ui::{browser, signals::change},
};

use super::{
    clock::Clock,
    output::Output,
    pad::Pad,
    position::Position,
    preferences::Preferences,
    transport::{Mode, Move, Transport},
};
use crate::app::App;

pub struct Playback<'a> {
    pub app: App,
    pub preferences: Preferences,
    pub facts: &'a Facts,
    pub transport: Transport,
    pub pad: Pad,
    pub output: Output,
    pub position: Position,
}

impl Playback<'_> {
    /// Keeps one call at a time before the worker, so that input is never queued behind frames. It
    /// ends only in failure.
    pub async fn drive(&self) -> Result<()> {
        let transport = self.transport;
        let mut has_played = false;
        loop {
            if let Some(next) = transport.take_move() {
                let motion = match next {
                    Move::Seek(frame) => Motion::Seek(frame),
                    Move::PlayFrame => self.input(1),
                    Move::BotFrame => Motion::Bots(1),
                };
                has_played |= !matches!(next, Move::Seek(_));
                transport.is_moving.set(true);
                self.show(self.go(motion).await?);
            } else if transport.mode.get_untracked() != Mode::Paused {
                transport.is_moving.set(true);
                has_played |= self.run().await?;
            } else if transport.is_moving.get_untracked() {
                self.settle(std::mem::take(&mut has_played)).await?;
            } else {
                let _ = transport.changed().await;
            }
        }
    }

    pub fn show(&self, frame: Frame) {
        (self.output).show(frame.picture, frame.variables, frame.objects);
        self.output.active.set_value(frame.active);
        self.transport.reach(frame.span);
    }

    /// Finds out where the console has stopped, which autosaves new play.
    pub async fn settle(&self, has_played: bool) -> Result<()> {
        let place = self.app.replayer().call(Locate).await?;
        if has_played {
            self.app.storage_changed();
        }
        self.position.reach(self.app, place);
        self.transport.settle();
        Ok(())
    }

    /// Runs in real time until paused. Gives whether the visitor played.
    async fn run(&self) -> Result<bool> {
        let transport = self.transport;
        let mode = || transport.mode.get_untracked();
        let mut clock = None;
        let mut has_played = false;
        while mode() != Mode::Paused && !transport.has_move() {
            // A hidden page has no refreshes, and its pause must still be heard.
            let Either::Right((now_ms, _)) =
                select(transport.changed(), pin!(browser::next_refresh())).await
            else {
                break;
            };
            let clock = clock.get_or_insert(Clock::new(now_ms));
            let frames = clock.frames_due(now_ms, self.facts.frame_rate);
            if frames == 0 {
                continue;
            }
            let is_playing = mode() != Mode::Watching;
            has_played |= is_playing;
            let motion = match mode() {
                Mode::Playing => self.input(frames),
                Mode::Bots => Motion::Bots(frames),
                _ => Motion::Watch(frames),
            };
            let frame = self.go(motion).await?;
            self.preferences.sound.play(&frame.sound);
            let has_ended = !is_playing && frame.span.now >= frame.span.end;
            self.show(frame);
            if has_ended && mode() == Mode::Watching && !transport.has_move() {
                transport.pause();
            }
        }
        Ok(has_played)
    }

    fn input(&self, frames: u32) -> Motion {
        let port = self.preferences.port.get_untracked() as usize;
        self.pad.read(frames, self.facts.platform, port)
    }

    async fn go(&self, motion: Motion) -> Result<Frame> {
        let call = Go {
            motion,
            objects: self.preferences.shows_objects.get_untracked(),
            spare: self.output.take_spare(),
        };
        if let Some(spare) = &call.spare {
            hand_over(spare.rgba.buffer());
        }
        let seeking = self.transport.seeking;
        let report = |progress| seeking.set(Some(progress));
        let frame = self.app.replayer().follow(call, &report).await;
        change(seeking, None);
        frame
    }
}
