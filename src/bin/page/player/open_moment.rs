//! One moment, from its opening to its leaving.

use std::sync::Arc;

use gloo::events::EventListener;
use leptos::prelude::*;
use moments_app::{
    failure::{Failure, Result},
    messages::replay::{Close, Facts, Open, Place, Rebuild, Source, Variables},
    ui::{browser, latest::Latest},
};
use moments_console::{Buttons, Platform};
use wasm_bindgen_futures::spawn_local;

use super::{
    output::Output, pad::Pad, playback::Playback, position::Position, preferences::Preferences,
    stage::Stage, transport::Transport,
};
use crate::app::App;

/// Its signals belong to the view that made it, and reading one after that view has gone panics. So
/// whatever uses it after an `await` runs as one of its own tasks, which end with it.
#[derive(Clone, Copy)]
pub struct OpenMoment {
    pub stage: RwSignal<Stage>,
    pub facts: RwSignal<Option<Arc<Facts>>>,
    pub position: Position,
    pub transport: Transport,
    pub pad: Pad,
    pub output: Output,
    tasks: StoredValue<Tasks, LocalStorage>,
}

struct Tasks {
    app: App,
    preferences: Preferences,
    /// Rebuilds the moment, and then plays it.
    console: Latest,
    /// What the visitor last asked to be done with the present state.
    action: Latest,
    _listeners: [EventListener; 2],
}

impl OpenMoment {
    /// Opens a moment until the present reactive owner is cleaned up.
    pub fn new(app: App, preferences: Preferences, source: Source) -> Self {
        let (transport, pad) = (Transport::new(preferences.sound), Pad::default());
        let listeners = [
            // Keys that come up in another window are never heard of.
            EventListener::new(&window(), "blur", move |_| {
                pad.release(Buttons::all());
                transport.interrupt();
            }),
            EventListener::new(&document(), "visibilitychange", move |_| transport.pause()),
        ];
        let moment = Self {
            stage: RwSignal::new(Stage::Loading(None)),
            facts: RwSignal::new(None),
            position: Position::new(source),
            transport,
            pad,
            output: Output::default(),
            tasks: StoredValue::new_local(Tasks {
                app,
                preferences,
                console: Latest::default(),
                action: Latest::default(),
                _listeners: listeners,
            }),
        };
        moment.rebuild();
        on_cleanup(move || spawn_local(close(app)));
        moment
    }

    pub fn is_ready(self) -> bool {
        *self.stage.read() == Stage::Exact
    }

    pub fn platform(self) -> Option<Platform> {
        self.facts.read().as_ref().map(|facts| facts.platform)
    }

    /// Seconds from power-on to a frame.
    pub fn seconds(self, frame: u32) -> f64 {
        let facts = self.facts.read();
        (facts.as_ref()).map_or(0.0, |facts| f64::from(frame) / facts.frame_rate)
    }

    /// Whether it is still open, and waits for its ROM. This alone may be asked after it was left.
    pub fn needs_rom(self) -> bool {
        matches!(self.stage.try_get_untracked(), Some(Stage::NeedsRom(..)))
    }

    pub fn refuse_rom(self, cause: String) {
        self.stage.update(|stage| {
            if let Stage::NeedsRom(_, refusal) = stage {
                *refusal = Some(cause);
            }
        });
    }

    /// Puts the console in the state that the address bar names, at first or after a failure.
    pub fn rebuild(self) {
        self.stage.set(Stage::Loading(None));
        let tasks = self.tasks.read_value();
        let (app, preferences) = (tasks.app, tasks.preferences);
        tasks.console.run(async move {
            if let Err(failure) = self.run(app, preferences).await {
                self.transport.disable();
                self.stage.set(Stage::Failed(failure));
            }
        });
    }

    /// Pauses at once, and gives the place that the console then stops in.
    pub fn stop(self) -> impl Future<Output = Result<Place>> {
        let stopped = self.transport.stop();
        async move {
            let _ = stopped.await;
            let place = self.position.place.try_get_untracked().flatten();
            place.ok_or_else(|| Failure::new("That moment has been closed.".into()))
        }
    }

    /// Runs `action`, and shows its failure if it has one. Leaving the moment, or a later action,
    /// ends it.
    pub fn attempt(self, action: impl Future<Output = Result<()>> + 'static) {
        let tasks = self.tasks.read_value();
        let app = tasks.app;
        tasks.action.run(async move {
            if let Err(failure) = action.await {
                app.warn(failure.text);
            }
        });
    }

    async fn run(self, app: App, preferences: Preferences) -> Result<()> {
        let report = |progress| self.stage.set(Stage::Loading(Some(progress)));
        let source = self.position.source();
        let open = Open(source, browser::page_address());
        let facts = Arc::new(app.replayer().follow(open, &report).await?);
        let port = preferences.port.get_untracked() as usize;
        if facts.pads.get(port) != Some(&true) {
            preferences.port.set(0);
        }
        self.position.open(app, facts.place.clone());
        self.facts.set(Some(facts.clone()));
        self.stage.set(Stage::Loading(None));

        let frame = match app.replayer().follow(Rebuild, &report).await? {
            Ok(frame) => frame,
            Err(missing) => {
                self.stage.set(Stage::NeedsRom(missing, None));
                // The ROM can be given, and the moment cited, without these.
                match app.replayer().call(Variables).await {
                    Ok(variables) => self.output.variables.set(variables),
                    Err(failure) => app.warn(failure.about("No variables are shown").text),
                }
                return Ok(());
            }
        };
        let playback = Playback {
            app,
            preferences,
            facts: &facts,
            transport: self.transport,
            pad: self.pad,
            output: self.output,
            position: self.position,
        };
        let sample_rate = frame.sample_rate;
        playback.show(frame);
        playback.settle(false).await?;
        self.transport.enable(sample_rate);
        self.stage.set(Stage::Exact);
        preferences.sound.prepare();
        if preferences.shows_objects.get_untracked() {
            self.transport.redraw();
        }
        playback.drive().await
    }
}

async fn close(app: App) {
    // This fails if the next moment has been opened meanwhile, which closes this one all the same.
    let _ = app.replayer().call(Close).await;
    app.storage_changed();
}
