//! The query and its results. The address holds the query, so every change to it is a navigation.

use std::sync::Arc;

use js_sys::{Array, Date};
use leptos::prelude::*;
use moments_app::{
    database::Store,
    failure::{Failure, Result, fail},
    messages::{
        GivenFile, Progress,
        search::{self, GivenVideo, Match, Results, WarmUp},
    },
    ui::{
        browser,
        latest::Latest,
        slices::{soon, turn},
    },
};
use moments_site::route::{Route, SearchLink};
use moments_tree::MomentId;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use crate::{app::App, offline::Offline};

/// Scenes that are shown at first, and added by "more".
pub const PAGE: u32 = 12;
const MAX_SCENES: u32 = 96;
/// How many queries' pictures are kept, for Back and reload.
const REMEMBERED_QUERIES: usize = 8;

#[derive(Clone, PartialEq)]
pub enum Status {
    Working(Option<Progress>),
    Done,
    Failed(Failure),
}

/// What a visitor can say of a result.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    More,
    Less,
}

#[derive(Clone, Copy)]
pub struct Search {
    app: App,
    offline: Offline,
    /// The last query. It outlives its page, so that its results can be offered beside a moment.
    pub link: RwSignal<SearchLink>,
    /// The games and corpora that the next query searches. Empty means all.
    pub scope: RwSignal<Vec<String>>,
    /// What the variables of the next query's results must satisfy.
    pub filter: RwSignal<String>,
    /// What has been typed for the next search for words.
    pub words: RwSignal<String>,
    /// The last video. It is too large to be stored, so it lasts as long as the tab.
    pub video: RwSignal<Option<GivenVideo>>,
    /// The key of the pictures in memory, and those pictures.
    pub pictures: RwSignal<(Option<u32>, Vec<File>), LocalStorage>,
    pub results: RwSignal<Option<Arc<Results>>>,
    pub status: RwSignal<Status>,
    /// The moments chosen so far for an analogy.
    pub picks: RwSignal<Vec<MomentId>>,
    /// The place of the first scene that "more" has asked for, until that has been drawn.
    pub first_added: StoredValue<Option<u32>>,
    top: RwSignal<u32>,
    task: StoredValue<Latest, LocalStorage>,
}

impl Search {
    pub fn new(app: App, offline: Offline) -> Self {
        let search = Self {
            app,
            offline,
            link: RwSignal::default(),
            scope: RwSignal::default(),
            filter: RwSignal::default(),
            words: RwSignal::default(),
            video: RwSignal::default(),
            pictures: RwSignal::new_local((None, Vec::new())),
            results: RwSignal::default(),
            status: RwSignal::new(Status::Done),
            picks: RwSignal::default(),
            first_added: StoredValue::default(),
            top: RwSignal::new(PAGE),
            task: StoredValue::new_local(Latest::default()),
        };
        Effect::new(move || match app.route.get() {
            Ok(Route::Search(link)) => untrack(|| search.follow(link)),
            Ok(Route::Home) => {
                // A filter that was left behind would hide the next picture's moment.
                search.filter.set(String::new());
                search.words.set(String::new());
                search.warm_up();
            }
            _ => {}
        });
        search
    }

    /// Starts a new query from pictures.
    pub fn with_pictures(self, pictures: Vec<File>) {
        let seconds = (Date::now() / 1000.0) as u32;
        let key = self
            .pictures
            .with_untracked(|(last, _)| seconds.max(last.unwrap_or(0) + 1));
        let stored: Array = pictures.iter().collect();
        self.pictures.set((Some(key), pictures));
        self.start(SearchLink {
            pictures: Some(key),
            ..SearchLink::default()
        });
        spawn_local(async move {
            turn().await;
            // If this fails, only a reload loses the pictures, and says so.
            let _ = Store::Queries.put(&key.to_string(), &stored).await;
            let _ = Store::Queries.trim("", REMEMBERED_QUERIES).await;
        });
    }

    /// Shows a video's timeline.
    pub fn with_video(self, file: File, is_gif: bool) {
        let last = self
            .video
            .with_untracked(|last| last.as_ref().map_or(0, |last| last.key));
        let key = ((Date::now() / 1000.0) as u32).max(last + 1);
        let link = self.narrowed(SearchLink::default());
        self.video.set(Some(GivenVideo {
            key,
            file: GivenFile(file),
            is_gif,
            link,
        }));
        self.app.go(&Route::Video(key));
    }

    /// A query in the chosen scope, with the filter.
    fn narrowed(self, link: SearchLink) -> SearchLink {
        SearchLink {
            scope: self.scope.get_untracked(),
            filter: self.filter.get_untracked().trim().into(),
            ..link
        }
    }

    /// Starts a new query in the chosen scope, with the filter.
    pub fn start(self, link: SearchLink) {
        let link = self.narrowed(link);
        // Ahead of the navigation, so that the worker searches while the results page is drawn,
        // and that page never shows the last query's answer.
        untrack(|| self.follow(link.clone()));
        soon(Box::new(move || self.app.go(&Route::Search(link))));
    }

    /// Changes the last query.
    pub fn refine(self, change: impl FnOnce(&mut SearchLink)) {
        let mut link = self.link.get_untracked();
        change(&mut link);
        self.app.go(&Route::Search(link));
    }

    pub fn mark_of(self, id: &MomentId) -> Option<Mark> {
        self.link.with(|link| {
            let more = link.more.contains(id).then_some(Mark::More);
            more.or(link.less.contains(id).then_some(Mark::Less))
        })
    }

    /// Gives a result a mark, or takes it away if it has that one.
    pub fn toggle(self, id: &MomentId, mark: Mark) {
        let had = untrack(|| self.mark_of(id));
        self.refine(|link| {
            link.more.retain(|marked| marked != id);
            link.less.retain(|marked| marked != id);
            match mark {
                _ if had == Some(mark) => {}
                Mark::More => link.more.push(id.clone()),
                Mark::Less => link.less.push(id.clone()),
            }
        });
    }

    /// Adds a moment to the analogy, and searches once there are three.
    pub fn pick(self, id: MomentId) {
        self.picks.write().push(id);
        if let Ok(moments) = self.picks.get_untracked().try_into() {
            self.picks.set(Vec::new());
            self.start(SearchLink {
                analogy: Some((moments, 100)),
                ..SearchLink::default()
            });
        }
    }

    pub fn set_scope(self, scope: Vec<String>) {
        self.scope.set(scope.clone());
        if let Ok(Route::Search(link)) = self.app.route.get_untracked() {
            self.app
                .adjust(&Route::Search(SearchLink { scope, ..link }));
        }
    }

    /// Applies the filter to the search on the page or, without one, searches by the filter alone.
    pub fn apply_filter(self) {
        let filter = self.filter.get_untracked().trim().to_string();
        match self.app.route.get_untracked() {
            Ok(Route::Search(link)) => self.app.go(&Route::Search(SearchLink { filter, ..link })),
            _ if filter.is_empty() => {}
            _ => self.start(SearchLink::default()),
        }
    }

    /// The site is out of reach, so "all games" means those that are kept.
    pub fn is_confined(self) -> bool {
        self.app.is_offline() && !self.offline.kept.read().is_empty()
    }

    pub fn may_have_more(self) -> bool {
        let shown = self
            .results
            .with(|results| results.as_ref().map_or(0, |r| r.scenes.len()));
        shown == self.top.get() as usize && self.top.get() < MAX_SCENES
    }

    pub fn show_more(self) {
        if *self.status.read_untracked() != Status::Done {
            return;
        }
        self.first_added.set_value(Some(self.top.get_untracked()));
        *self.top.write() += PAGE;
        self.run();
    }

    /// Runs the last query.
    pub fn run(self) {
        self.status.set(Status::Working(None));
        self.task.read_value().run(async move {
            match self.ask().await {
                Ok(results) => {
                    self.results.set(Some(Arc::new(results)));
                    self.status.set(Status::Done);
                }
                Err(failure) => {
                    self.results.set(None);
                    self.status.set(Status::Failed(failure));
                }
            }
        });
    }

    fn follow(self, link: SearchLink) {
        let last = self.link.get();
        self.scope.set(link.scope.clone());
        self.filter.set(link.filter.clone());
        self.words.set(link.words.clone());
        if link == last {
            return;
        }
        if (link.pictures, &link.like, &link.words) != (last.pictures, &last.like, &last.words) {
            self.results.set(None);
            self.top.set(PAGE);
        }
        self.first_added.set_value(None);
        self.link.set(link);
        self.run();
    }

    fn warm_up(self) {
        spawn_local(async move {
            browser::painted().await;
            // A search that has begun meanwhile is waiting for these downloads.
            let report = |progress| {
                if let Status::Working(_) = self.status.get_untracked() {
                    self.status.set(Status::Working(Some(progress)));
                }
            };
            // The first search meets the same failure, and shows it.
            let _ = self.app.searcher().follow(WarmUp, &report).await;
        });
    }

    /// Searches, and again if the site turns out to have changed, gone out of reach or come back.
    async fn ask(self) -> Result<Results> {
        let site = self.app.generation;
        if site.is_offline.get_untracked() {
            site.check().await;
        }
        let state = async || (site.wait().await, untrack(|| self.is_confined()));
        let before = state().await;
        let outcome = self.ask_within(before.1).await;
        if outcome
            .as_ref()
            .is_ok_and(|results| results.matched < Match::Place)
        {
            site.check().await;
        }
        match state().await {
            now if now == before => outcome,
            (_, is_confined) => self.ask_within(is_confined).await,
        }
    }

    async fn ask_within(self, is_confined: bool) -> Result<Results> {
        let mut link = self.link.get_untracked();
        if link.scope.is_empty() && is_confined {
            link.scope = self.offline.kept.get_untracked();
        }
        let pictures = self
            .recall(link.pictures)
            .await?
            .into_iter()
            .map(GivenFile)
            .collect();
        let call = search::Search {
            link,
            pictures,
            top: self.top.get_untracked(),
        };
        let report = |progress| self.status.set(Status::Working(Some(progress)));
        let preview = |results| {
            if self.results.read_untracked().is_none() {
                self.results.set(Some(Arc::new(results)));
            }
        };
        let searcher = self.app.searcher();
        searcher.follow_previews(call, &report, &preview).await
    }

    async fn recall(self, key: Option<u32>) -> Result<Vec<File>> {
        let Some(wanted) = key else {
            return Ok(Vec::new());
        };
        if self.pictures.read_untracked().0 != key {
            let Some(stored) = Store::Queries.get(&wanted.to_string()).await? else {
                return fail(
                    "This search's pictures are not in this browser. Links never carry pictures; \
                     choose one to search again.",
                );
            };
            let files = Array::from(&stored)
                .iter()
                .map(JsCast::unchecked_into)
                .collect();
            self.pictures.set((key, files));
        }
        Ok(self.pictures.get_untracked().1)
    }
}
