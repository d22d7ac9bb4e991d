//! The lab beside the player. The replay worker holds its state, and reports it after each request.

use leptos::prelude::*;
use moments_app::messages::{
    lab::{Report, Request},
    replay,
};
use wasm_bindgen_futures::spawn_local;

use crate::{app::App, player::Player};

/// While the game runs, RAM is looked at once in this many frames: as fast as anyone can read.
const LOOK_FRAMES: u32 = 6;

#[derive(Clone, Copy)]
pub struct Lab {
    app: App,
    player: Player,
    /// It stays open from one moment to the next, as a search goes across them.
    pub is_open: RwSignal<bool>,
    pub report: RwSignal<Report>,
}

impl Lab {
    pub fn new(app: App, player: Player) -> Self {
        let lab = Self {
            app,
            player,
            is_open: RwSignal::new(false),
            report: RwSignal::default(),
        };
        Effect::new(move |looked: Option<Option<u32>>| {
            if !(lab.is_open.get() && player.is_ready()) {
                return None;
            }
            let step = Some(player.span.get().now / LOOK_FRAMES);
            if !player.moving.get() || looked != Some(step) {
                // Only a moment that has been closed, or a worker that has said that it stopped,
                // fails to answer this.
                spawn_local(async move { drop(lab.exchange(Request::Look).await) });
            }
            step
        });
        lab
    }

    /// Changes the lab, then calls `done` if that worked.
    pub fn ask(self, request: Request, done: Box<dyn FnOnce()>) {
        self.app.notice.set(None);
        self.app.attempt(async move {
            let is_stored = matches!(request, Request::Name(_) | Request::Forget(_));
            self.exchange(request).await?;
            let variables = self.report.read_untracked().variables.clone();
            self.player.variables.set(variables);
            if is_stored {
                *self.player.stored.write() += 1;
            }
            done();
            Ok(())
        });
    }

    pub fn tell(self, request: Request) {
        self.ask(request, Box::new(|| {}));
    }

    async fn exchange(self, request: Request) -> moments_app::failure::Result<()> {
        let replayer = &self.app.services().replayer;
        self.report
            .set(replayer.ask(replay::Request::Lab(request)).await?);
        Ok(())
    }
}
