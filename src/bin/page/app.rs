//! What every part of the page shares: the site, the workers, the address and the notice.

use gloo::{events::EventListener, timers::callback::Timeout};
use leptos::{ev, prelude::*};
use moments_app::{
    failure::Result,
    messages::{replay, search},
    ui::slices::soon,
};
use moments_site::{
    Catalog,
    route::{LinkError, Route},
};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, MouseEvent};

use crate::{
    generation::CurrentGeneration,
    history::{self, fragment, set_address},
    remote::Remote,
};

const NOTICE_MS: u32 = 4000;

/// A message that floats over the page.
#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    /// It stays until it is dismissed.
    pub is_error: bool,
}

struct Workers {
    searcher: Remote<search::Request>,
    replayer: Remote<replay::Request>,
}

#[derive(Clone, Copy)]
pub struct App {
    pub generation: CurrentGeneration,
    pub route: RwSignal<std::result::Result<Route, LinkError>>,
    /// The browser changed the route, as Back does, and not a link or button of the page.
    pub is_returning: RwSignal<bool>,
    pub notice: RwSignal<Option<Notice>>,
    /// Why a picture on this page could not be loaded. Clearing it makes all such try again.
    pub picture_trouble: RwSignal<Option<String>>,
    /// Why storage cannot be used. Unlike a notice, it stays from one page to the next.
    pub storage_trouble: RwSignal<Option<&'static str>>,
    /// Counts the files that have been dropped for a tool.
    pub dropped_files: RwSignal<u32>,
    storage_changes: RwSignal<u32>,
    workers: StoredValue<&'static Workers, LocalStorage>,
}

impl App {
    pub fn new(generation: CurrentGeneration) -> Self {
        let workers = Workers {
            searcher: Remote::new("search", generation),
            replayer: Remote::new("replay", generation),
        };
        let app = Self {
            generation,
            route: RwSignal::new(fragment().parse()),
            is_returning: RwSignal::new(false),
            notice: RwSignal::new(None),
            picture_trouble: RwSignal::new(None),
            storage_trouble: RwSignal::new(None),
            dropped_files: RwSignal::new(0),
            storage_changes: RwSignal::new(0),
            workers: StoredValue::new_local(Box::leak(Box::new(workers))),
        };
        window_event_listener(ev::popstate, move |_| app.follow_history());
        window_event_listener(ev::online, move |_| {
            app.picture_trouble.set(None);
            generation.start_check();
        });
        window_event_listener(ev::offline, move |_| generation.start_check());
        let catch_up = move |_: &_| {
            if !document().hidden() {
                generation.start_check();
                app.storage_changed();
            }
        };
        EventListener::new(&document(), "visibilitychange", catch_up).forget();
        window_event_listener(ev::click, move |click| app.follow_link(&click));
        app
    }

    pub fn searcher(self) -> &'static Remote<search::Request> {
        &self.workers.get_value().searcher
    }

    pub fn replayer(self) -> &'static Remote<replay::Request> {
        &self.workers.get_value().replayer
    }

    /// The site's games, once the catalog has come.
    pub fn catalog(self) -> Option<&'static Catalog> {
        self.generation.get().map(|generation| &generation.catalog)
    }

    pub fn is_offline(self) -> bool {
        self.generation.is_offline.get()
    }

    /// Says that ROMs, saved moments or variables have been stored or removed.
    pub fn storage_changed(self) {
        *self.storage_changes.write() += 1;
    }

    /// Makes the present effect run again whenever that is said.
    pub fn track_storage(self) {
        self.storage_changes.track();
    }

    /// Goes to another page, which Back returns from.
    pub fn go(self, route: &Route) {
        self.visit(&route.to_string());
    }

    /// Changes the page where it stands, in a step that Back undoes.
    pub fn adjust(self, route: &Route) {
        let address = route.to_string();
        set_address(&address, address != fragment());
        self.follow_address(false);
    }

    /// Changes the page in a way too slight for a step of its own in the history.
    pub fn amend(self, route: &Route) {
        set_address(&route.to_string(), false);
        self.follow_address(false);
    }

    /// Confirms that something has happened.
    pub fn tell(self, text: impl Into<String>) {
        let notice = Some(Notice {
            text: text.into(),
            is_error: false,
        });
        self.notice.set(notice.clone());
        let expire = move || {
            if self.notice.get_untracked() == notice {
                self.notice.set(None);
            }
        };
        Timeout::new(NOTICE_MS, expire).forget();
    }

    /// Says that something went wrong.
    pub fn warn(self, text: String) {
        self.notice.set(Some(Notice {
            text,
            is_error: true,
        }));
    }

    /// Runs `action`, and shows its failure if it has one.
    pub fn attempt(self, action: impl Future<Output = Result<()>> + 'static) {
        spawn_local(async move {
            if let Err(failure) = action.await {
                self.warn(failure.text);
            }
        });
    }

    fn visit(self, address: &str) {
        set_address(
            address,
            address.trim_start_matches('#') != fragment().trim_start_matches('#'),
        );
        // Scrolling lays the page out, which need not hold up the click.
        soon(Box::new(|| window().scroll_to_with_x_and_y(0.0, 0.0)));
        self.follow_address(false);
    }

    /// The browser's own navigation is enough for one task. But a moment or results that belong to
    /// another address must not stay on show.
    fn follow_history(self) {
        match fragment().parse() {
            Ok(Route::Home | Route::Browse(_) | Route::Storage) => {
                let address = fragment();
                soon(Box::new(move || {
                    if fragment() == address {
                        self.follow_address(true);
                    }
                }));
            }
            _ => self.follow_address(true),
        }
    }

    fn follow_address(self, is_returning: bool) {
        self.is_returning.set(is_returning);
        self.notice.set(None);
        self.picture_trouble.set(None);
        let route = fragment().parse();
        // These pages list the site's games.
        if let Ok(Route::Home | Route::Browse(_) | Route::Storage) = route {
            self.generation.start_check();
        }
        self.route.set(route);
        if is_returning {
            history::restore_scroll();
        }
    }

    /// Follows the page's own links at once, so that nothing of the old page outlives the click.
    fn follow_link(self, click: &MouseEvent) {
        let target = click
            .target()
            .and_then(|target| target.dyn_into::<Element>().ok());
        let link = target.and_then(|target| target.closest("a[href^='#']:not([target])").ok()?);
        let plain = !(click.ctrl_key() || click.meta_key() || click.shift_key() || click.alt_key());
        if let Some(address) = link
            .and_then(|link| link.get_attribute("href"))
            .filter(|_| plain)
        {
            click.prevent_default();
            self.visit(&address);
        }
    }
}
