//! The state that the console last stopped in, and its place in the address bar and the history.

use leptos::prelude::*;
use moments_app::messages::replay::{Place, Source};
use moments_site::route::{MomentLink, Route};

use crate::{
    app::App,
    history::{fragment, set_address},
};

#[derive(Clone, Copy)]
pub struct Position {
    pub place: RwSignal<Option<Place>>,
    /// What the address bar names, and so what trying again opens.
    source: StoredValue<Source>,
    /// The history has an entry for the states that the visitor went to from the moment.
    has_own_entry: StoredValue<bool>,
    /// What this last saw or wrote in the address bar.
    address: StoredValue<String>,
}

impl Position {
    pub(super) fn new(source: Source) -> Self {
        Self {
            place: RwSignal::new(None),
            source: StoredValue::new(source),
            has_own_entry: StoredValue::new(false),
            address: StoredValue::new(fragment()),
        }
    }

    pub(super) fn source(self) -> Source {
        self.source.get_value()
    }

    /// Starts at the moment that was opened.
    pub(super) fn open(self, app: App, place: Place) {
        if let (Ok(Route::Moment(_)), Some(link)) = (app.route.get_untracked(), &place.link) {
            // The link that was followed may lack the state's hash.
            self.write_address(link, false);
        }
        self.place.set(Some(place));
    }

    /// Unless the visitor has gone elsewhere, which the page may not have followed yet.
    fn write_address(self, link: &MomentLink, new_entry: bool) {
        if fragment() == *self.address.read_value() {
            set_address(&Route::Moment(link.clone()).to_string(), new_entry);
            self.address.set_value(fragment());
        }
    }

    /// Takes note of where the console has stopped, and puts that in the address bar. Back leads to
    /// the moment that was opened.
    pub(super) fn reach(self, app: App, place: Place) {
        // An embed has no list of saves, and its address bar is another page's.
        if !matches!(app.route.get_untracked(), Ok(Route::Embed(_))) {
            let left = self.place.get_untracked().map(|left| left.citation);
            let has_moved = left.is_some_and(|left| {
                left.frame != place.citation.frame || !place.citation.state.starts_with(&left.state)
            });
            // The editor of bots keeps the address of the moment that they start from.
            let has_moved = has_moved && !matches!(app.route.get_untracked(), Ok(Route::Bots(_)));
            if let Some(link) = place.link.clone().filter(|_| has_moved) {
                self.write_address(&link, !self.has_own_entry.get_value());
                self.has_own_entry.set_value(true);
                self.source.set_value(Source::Link(link));
            }
            if let Some(cause) = &place.unsaved {
                app.warn(format!("Your play could not be autosaved. {cause}"));
            }
        }
        self.place.set(Some(place));
    }
}
