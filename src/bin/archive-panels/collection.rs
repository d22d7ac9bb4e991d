//! The visitor's own collection, to write in and to share.

use std::sync::Arc;

use futures::lock::Mutex;
use js_sys::Error;
use leptos::{ev, prelude::*};
use moments_app::{
    collection,
    failure::{Doing, Result},
    tool::Request,
    ui::{
        browser,
        fetched::fetched,
        parts::{button, group, item, later, list, live, note},
    },
};
use moments_exhibit::{Entry, Exhibit, Exhibits};
use moments_site::route::{MomentLink, Route};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::future_to_promise;

use crate::{
    exhibit::open_file,
    site::{Site, heading},
};

const LEAD: &str =
    "It stays in this browser until you share it. A publisher can make an exhibit of its file.";

#[derive(Clone, Copy)]
struct Editor {
    site: Site,
    /// Changes are stored in the order that they were made, and a reading waits for them.
    turns: StoredValue<Arc<Mutex<()>>>,
    /// Counts the times that what shows has gone out of date.
    redraws: RwSignal<u32>,
    /// The last entry that was removed, and where it was.
    removed: RwSignal<Option<(usize, Entry)>>,
    /// What this tab takes the stored collection to be.
    known: StoredValue<Exhibit>,
}

pub fn collection(site: Site) -> AnyView {
    let editor = Editor {
        site,
        turns: StoredValue::default(),
        redraws: RwSignal::new(0),
        removed: RwSignal::new(None),
        known: StoredValue::default(),
    };
    let focus = window_event_listener(ev::focus, move |_| editor.catch_up());
    on_cleanup(move || focus.remove());
    let form = fetched(
        move |_| {
            editor.redraws.track();
            editor.read()
        },
        move |own| editor.form(own),
    );
    let undo = live(move || {
        let (place, entry) = editor.removed.get()?;
        Some(button("", "rewind", "Put it back", move || {
            editor.put_back(place, entry.clone())
        }))
    });
    let choose = move |change| {
        let chooser: web_sys::HtmlInputElement = event_target(&change);
        chooser
            .files()
            .and_then(|files| files.get(0))
            .into_iter()
            .for_each(|file| open_file(site, file));
        chooser.set_value("");
    };
    let actions = vec![
        button("", "copy", "Copy its link", move || editor.copy_link()),
        button("", "download", "Download its file", move || editor.download()),
        view! { <label class="button chooser">"Open a file"<input type="file" on:change=choose /></label> }.into_any(),
        undo,
    ];
    group(
        "archive text",
        vec![
            heading("Your collection"),
            note("lead", LEAD),
            group("actions", actions),
            form,
        ],
    )
}

/// A field whose every change is stored.
fn writing(label: &'static str, rows: u8, text: &str, store: impl Fn(String) + 'static) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <textarea rows=rows prop:value=text.to_owned() on:input=move |event| store(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

impl Editor {
    fn read(self) -> impl Future<Output = Result<Exhibit>> + use<> {
        let turns = self.turns.get_value();
        async move {
            let _turn = turns.lock().await;
            collection::load().await
        }
    }

    /// Shows what another tab has changed.
    fn catch_up(self) {
        let reading = self.read();
        self.site.page.read_value().attempt(async move {
            if Some(reading.await?) != self.known.try_get_value() {
                self.redraws.try_update(|count| *count += 1);
            }
            Ok(())
        });
    }

    fn change(self, redraws: bool, edit: impl FnOnce(&mut Exhibit) + 'static) {
        let turns = self.turns.get_value();
        self.site.page.read_value().attempt(async move {
            let _turn = turns.lock().await;
            let edit = |own: &mut Exhibit| {
                let is_stale = self.known.try_with_value(|known| known != own) == Some(true);
                edit(own);
                self.known.try_set_value(own.clone());
                if redraws || is_stale {
                    self.redraws.try_update(|count| *count += 1);
                }
                Ok(())
            };
            collection::change(edit).await
        });
    }

    /// Changes the entry with this link, wherever it is by now.
    fn change_entry(
        self,
        link: &MomentLink,
        redraws: bool,
        edit: impl FnOnce(&mut Vec<Entry>, usize) + 'static,
    ) {
        let link = link.clone();
        self.change(redraws, move |own| {
            if let Some(place) = own.entries.iter().position(|entry| entry.link == link) {
                edit(&mut own.entries, place);
            }
        });
    }

    fn put_back(self, place: usize, entry: Entry) {
        self.removed.set(None);
        self.change(true, move |Exhibit { entries, .. }| {
            entries.retain(|other| other.link != entry.link);
            entries.insert(place.min(entries.len()), entry);
        });
    }

    fn form(self, own: Exhibit) -> AnyView {
        self.known.set_value(own.clone());
        let entry = |entry: &Entry| {
            let entry = entry.clone();
            item(vec![later(move || self.entry(&entry))])
        };
        let empty = "It has no moment yet. Open one, and choose \"Add to my collection\".";
        vec![
            writing("Title", 1, &own.title, move |text| {
                self.change(false, |own| own.title = text)
            }),
            writing("Introduction, in Markdown", 3, &own.text, move |text| {
                self.change(false, |own| own.text = text)
            }),
            own.entries
                .is_empty()
                .then(|| note("limit", empty))
                .into_any(),
            list("gathered", own.entries.iter().map(entry)),
        ]
        .into_any()
    }

    fn entry(self, Entry { link, note, text }: &Entry) -> AnyView {
        let own = StoredValue::new(link.clone());
        let field = move |label, text, part: fn(&mut Entry) -> &mut String| {
            writing(label, 2, text, move |text| {
                self.change_entry(&own.read_value(), false, move |all, place| {
                    *part(&mut all[place]) = text
                });
            })
        };
        let shift = move |by: isize| {
            self.change_entry(&own.read_value(), true, move |all, place| {
                let other = place.saturating_add_signed(by).min(all.len() - 1);
                all.swap(place, other);
            });
        };
        let remove = move || {
            self.change_entry(&own.read_value(), true, move |all, place| {
                self.removed.try_set(Some((place, all.remove(place))));
            });
        };
        let buttons = vec![
            button("square", "previous", "Move earlier", move || shift(-1)),
            button("square", "next", "Move later", move || shift(1)),
            button("square", "close", "Remove", remove),
        ];
        let fields = vec![
            field("Note", note, |entry| &mut entry.note),
            field("Text after it, in Markdown", text, |entry| &mut entry.text),
            group("actions", buttons),
        ];
        group("shown", vec![self.site.figure(link), group("", fields)])
    }

    fn copy_link(self) {
        let (page, reading) = (self.site.page.get_value(), self.read());
        let site = self
            .site
            .catalog
            .read_value()
            .identity
            .url
            .clone()
            .unwrap_or_else(browser::page_address);
        let copying = browser::copy(future_to_promise(async move {
            let own = reading.await.map_err(|failure| Error::new(&failure.text))?;
            Ok(JsValue::from(format!(
                "{site}{}",
                Route::Collection(Exhibits(vec![own]).to_link())
            )))
        }));
        page.clone().attempt(async move {
            copying?.await.or_say(browser::NOT_COPIED)?;
            page.send(&Request::Tell("Link copied.".into()));
            Ok(())
        });
    }

    fn download(self) {
        let reading = self.read();
        self.site.page.read_value().attempt(async move {
            let mut own = reading.await?;
            if own.title.trim().is_empty() {
                own.title = "My collection".into();
            }
            let name = format!("{:.80}.exhibit.toml", own.title.trim());
            browser::download(browser::file(
                &own.to_string().into(),
                &name,
                "application/toml",
            )?)
        });
    }
}
