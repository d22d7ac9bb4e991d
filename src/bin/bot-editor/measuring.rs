//! The statistics of bots in the console's game: the site's, and those that are measured here.

use std::collections::HashMap;

use gloo::timers::future::TimeoutFuture;
use leptos::prelude::*;
use moments_app::{messages::replay::Measure, ui::latest::Latest};
use moments_bot::{Bot, Measurements, Program, Statistics, Trial};
use moments_site::route::MomentLink;

use crate::editor::Editor;

/// Trials wait for this long after the last edit.
const PAUSE_MS: u32 = 400;

#[derive(Clone, Copy)]
pub struct Measured {
    editor: Editor,
    /// The moment that the console was opened at, and its frame.
    pub origin: Memo<Option<(MomentLink, u32)>>,
    /// The site's for this game. Without them, a bot's one trial is from the origin.
    pub published: Memo<Option<Measurements>>,
    /// By fingerprint. None for a bot that cannot play.
    own: RwSignal<HashMap<u64, Option<Statistics>>>,
}

impl Measured {
    pub fn new(editor: Editor) -> Self {
        let console = editor.page().console;
        let first = move || {
            console
                .read()
                .as_ref()
                .and_then(|of| Some((of.link.clone()?, of.frame)))
        };
        let published = move |_: Option<&_>| {
            let rom = editor.game.read().as_ref()?.rom;
            editor
                .shelf
                .measurements
                .read()
                .iter()
                .find(|of| of.rom == rom)
                .cloned()
        };
        let origin =
            Memo::new(move |known: Option<&Option<_>>| known.cloned().flatten().or_else(first));
        Effect::new(move || drop(origin.get()));
        Self {
            editor,
            origin,
            published: Memo::new(published),
            own: RwSignal::default(),
        }
    }

    /// None until it is known, and then none within for a bot that cannot play this game.
    pub fn of(self, fingerprint: u64) -> Option<Option<Statistics>> {
        let published = self.published.read().as_ref().and_then(|all| {
            all.bots
                .iter()
                .find(|of| of.0 == fingerprint)
                .map(|of| of.1)
        });
        published
            .map(Some)
            .or_else(|| self.own.read().get(&fingerprint).copied())
    }

    /// How they were measured, in words.
    pub fn method(self) -> String {
        match &*self.published.read() {
            Some(of) => format!(
                "Means over {} trials of {} frames, from moments that this site has chosen.",
                of.starts.len(),
                of.frames
            ),
            None => format!(
                "From one trial of {} frames, which begins where the console did.",
                Trial::FRAMES
            ),
        }
    }

    /// Measures these bots in turn, as far as they are not known, while the console stands still.
    pub fn keep_measuring(self, wanted: impl Fn() -> Vec<(u64, Bot)> + 'static) {
        let editor = self.editor;
        let is_idle = Memo::new(move |_| {
            editor
                .page()
                .console
                .read()
                .as_ref()
                .is_some_and(|of| !of.is_moving)
        });
        let measuring = Latest::default();
        Effect::new(move || {
            let (wanted, game) = (
                wanted(),
                editor
                    .game
                    .get()
                    .filter(|_| is_idle.get() && editor.shelf.is_ready()),
            );
            let (starts, frames) = match self.published.get() {
                Some(of) => (
                    of.starts.into_iter().map(MomentLink::to).collect(),
                    of.frames,
                ),
                None => (
                    Vec::from_iter(self.origin.get().map(|origin| origin.0)),
                    Trial::FRAMES,
                ),
            };
            measuring.run(async move {
                let Some(game) = game else { return };
                TimeoutFuture::new(PAUSE_MS).await;
                for (fingerprint, bot) in wanted
                    .into_iter()
                    .filter(|of| untrack(|| self.of(of.0)).is_none())
                {
                    let statistics = match Program::new(&bot, game.platform, &game.variables) {
                        Ok(_) => editor
                            .page()
                            .call(
                                Measure {
                                    bot,
                                    starts: starts.clone(),
                                    frames,
                                },
                                |_| {},
                            )
                            .await
                            .ok(),
                        Err(_) => None,
                    };
                    self.own.write().insert(fingerprint, statistics);
                }
            });
        });
    }
}
