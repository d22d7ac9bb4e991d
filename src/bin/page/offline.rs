//! Keeping games for use without a network. The search worker fills the cache for that.

use gloo::{events::EventListener, timers::future::TimeoutFuture};
use js_sys::{Array, Promise};
use leptos::prelude::*;
use moments_app::{
    database::{self, Lock, Setting, storage_name},
    failure::{Doing, Failure, Result, fail_for_now},
    files::{INCOMING_CACHE, KEPT_CACHE},
    messages::{
        Progress,
        search::{CancelDownload, Gather, Keep, Measure},
    },
    module,
    ui::{browser, latest::Latest, signals::change},
};
use moments_stored::Address;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Cache, ServiceWorkerRegistration};

use crate::{app::App, generation::Generation};

/// The generation that was kept, as its catalog's hash; how many files that took; the games.
const RECORD: Setting = Setting("kept games 1");
/// Held by the tab that reads or changes the record and the caches together.
const LOCK: &str = "kept games";
const CANNOT_KEEP: &str = "The game could not be kept";
/// How often the service worker's installation is looked at.
const INSTALL_POLL_MS: u32 = 100;

/// What the visitor can ask for.
#[derive(Clone, PartialEq)]
pub enum Task {
    /// Finding out what keeping a game would download.
    Measure(String),
    Keep(String),
    Drop(String),
    /// Bringing the kept games to the site's present generation, whole.
    Update,
}

#[derive(Clone, PartialEq)]
pub enum Keeping {
    Idle,
    /// This can be cancelled.
    Downloading(Option<Progress>),
    Storing,
    Failed(Failure, Task),
}

#[derive(Clone, Copy)]
pub struct Offline {
    app: App,
    /// The names of the games that are kept, of those that the site has.
    pub kept: RwSignal<Vec<String>>,
    pub state: RwSignal<Keeping>,
    /// Why the kept games need an update.
    pub stale: RwSignal<Option<String>>,
    /// A game that the visitor has asked about, and the bytes that keeping it would add.
    pub offer: RwSignal<Option<(String, f64)>>,
    task: StoredValue<Latest, LocalStorage>,
}

impl Offline {
    pub fn new(app: App) -> Self {
        let offline = Self {
            app,
            kept: RwSignal::new(recorded_games()),
            state: RwSignal::new(Keeping::Idle),
            stale: RwSignal::new(None),
            offer: RwSignal::new(None),
            task: StoredValue::new_local(Latest::default()),
        };
        if Self::is_possible() {
            Effect::new(move |was_started: Option<bool>| {
                let has_catalog = app.generation.get().is_some();
                // The service worker starts only now, so that its downloads do not delay the catalog.
                if has_catalog && was_started != Some(true) {
                    spawn_local(async {
                        browser::painted().await;
                        // Where this is refused, keeping a game says so.
                        let _ = register().await;
                    });
                }
                offline.review();
                has_catalog
            });
            // Only other tabs' changes are heard.
            EventListener::new(&window(), "storage", move |_| offline.review()).forget();
        }
        offline
    }

    /// Browsers give service workers and caches only to sites on HTTPS or on this computer.
    pub fn is_possible() -> bool {
        browser::has(&window().navigator(), "serviceWorker") && browser::has(&window(), "caches")
    }

    pub fn start(self, task: Task) {
        self.state.set(Keeping::Downloading(None));
        self.offer.set(None);
        self.task.read_value().run(async move {
            let outcome = match &task {
                Task::Measure(game) => self.measure(game).await,
                task => self.store(task).await,
            };
            (self.state).set(
                outcome.map_or_else(|failure| Keeping::Failed(failure, task), |()| Keeping::Idle),
            );
            self.review();
        });
    }

    pub fn cancel(self) {
        self.state.set(Keeping::Idle);
        self.task.read_value().run(async move {
            // A worker that has stopped downloads nothing.
            let cancel = self.app.searcher().call(CancelDownload);
            let _ = futures::future::join(cancel, async { self.review() }).await;
        });
    }

    async fn measure(self, game: &str) -> Result<()> {
        let (call, report) = (Measure(game.into()), |progress| self.report(progress));
        let bytes = self.app.searcher().follow(call, &report).await?;
        self.offer.set(Some((game.into(), bytes)));
        Ok(())
    }

    async fn store(self, task: &Task) -> Result<()> {
        // The cache may be a later release's.
        database::prepare().await?;
        let _lock = Lock::take(LOCK).await;
        self.app.generation.check().await;
        let generation = self.app.generation.wait().await;
        let mut games = present_games(generation);
        match task {
            Task::Keep(name) if !games.contains(name) => games.push(name.clone()),
            Task::Drop(name) => games.retain(|game| game != name),
            _ => {}
        }
        if games.is_empty() {
            RECORD.set(&[])?;
            self.kept.set(games);
            return Ok(());
        }
        browser::ask_for_persistence();
        let platforms = games
            .iter()
            .filter_map(|name| Some(generation.catalog.game(name)?.platform));
        let call = Gather {
            programs: module::offline_files(platforms),
            games: games.clone(),
        };
        let searcher = self.app.searcher();
        (searcher.follow(call, &|progress| self.report(progress))).await?;
        install().await?;
        self.state.set(Keeping::Storing);
        let count = searcher.call(Keep).await?;
        RECORD.set(&[&[name_of(generation), count.to_string()], &games[..]].concat())?;
        self.kept.set(games);
        self.stale.set(None);
        Ok(())
    }

    fn report(self, progress: Progress) {
        self.state.set(Keeping::Downloading(Some(progress)));
    }

    /// Compares what is kept with the site, and removes what no kept game needs.
    fn review(self) {
        let Some(generation) = untrack(|| self.app.generation.get()) else {
            return;
        };
        change(self.kept, present_games(generation));
        spawn_local(async move {
            // Storage that does not work says so where it is used.
            if let Ok(stale) = inspect(self.app).await {
                change(self.stale, stale);
            }
        });
    }
}

fn recorded_games() -> Vec<String> {
    RECORD.get().into_iter().skip(2).collect()
}

/// The kept games that the site still has, by their present names.
fn present_games(generation: &Generation) -> Vec<String> {
    let present_name = |name: &String| Some(generation.catalog.game(name)?.name.clone());
    recorded_games().iter().filter_map(present_name).collect()
}

/// Deletes what unfinished downloads have left, and says why the kept games need an update.
async fn inspect(app: App) -> Result<Option<String>> {
    database::prepare().await?;
    let _lock = Lock::take(LOCK).await;
    let generation = app.generation.wait().await;
    let (caches, name) = (
        window().caches().or_say(CANNOT_KEEP)?,
        storage_name(KEPT_CACHE),
    );
    wait(caches.delete(&storage_name(INCOMING_CACHE))).await?;
    let [kept_generation, count, games @ ..] = &RECORD.get()[..] else {
        return wait(caches.delete(&name)).await.map(|_| None);
    };
    let mut held = 0;
    // Opening the cache would create it, which tells the service worker that games are kept.
    if wait(caches.has(&name)).await?.is_truthy() {
        let cache: Cache = wait(caches.open(&name)).await?.unchecked_into();
        held = wait(cache.keys()).await?.unchecked_into::<Array>().length();
    }
    let mut withdrawn = games.to_vec();
    withdrawn.retain(|name| generation.catalog.game(name).is_none());
    Ok(if !withdrawn.is_empty() {
        Some(format!(
            "The site has withdrawn what you keep offline as {}. Updating removes your copy of that.",
            withdrawn.join(", "),
        ))
    } else if count.parse().is_ok_and(|count: u32| held < count) {
        Some("The browser has removed files of the games that you keep offline.".into())
    } else if *kept_generation != name_of(generation) {
        Some(
            "The site has changed since you kept games offline, so your copies are out of date."
                .into(),
        )
    } else {
        None
    })
}

async fn register() -> Result<ServiceWorkerRegistration> {
    let workers = window().navigator().service_worker();
    Ok((wait(workers.register("service-worker.js")).await?).unchecked_into())
}

/// Waits until the service worker has stored the page, and has it answer for this tab and its
/// workers. The browser's own promise of the first never ends if it fails.
async fn install() -> Result<()> {
    let registration = register().await?;
    loop {
        if let Some(worker) = registration.active() {
            return worker.post_message(&JsValue::NULL).or_say(CANNOT_KEEP);
        }
        if registration.installing().is_none() && registration.waiting().is_none() {
            return fail_for_now(format!(
                "{CANNOT_KEEP}: the page itself could not be stored."
            ));
        }
        TimeoutFuture::new(INSTALL_POLL_MS).await;
    }
}

fn name_of(generation: &Generation) -> String {
    Address::of(&generation.file).file_name()
}

async fn wait(promise: Promise) -> Result<JsValue> {
    JsFuture::from(promise).await.or_say(CANNOT_KEEP)
}
