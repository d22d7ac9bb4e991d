//! Exhibits to read: the site's own, and those that come in a link or a file.

use std::sync::Arc;

use leptos::prelude::*;
use moments_app::{
    collection,
    failure::{Failure, fail},
    files,
    tool::Request,
    ui::{
        fetched::fetched,
        parts::{button, group, later, note},
    },
};
use moments_exhibit::{Entry, Exhibit, Exhibits};
use moments_site::route::Route;
use web_sys::File;

use crate::{
    prose::prose,
    site::{Site, heading, load, nowhere},
};

const UNTITLED: &str = "A collection";

pub fn published(site: Site, name: &str) -> AnyView {
    let identity = &site.catalog.read_value().identity;
    let place = identity
        .featured
        .iter()
        .position(|feature| feature.name == name);
    let Some((file, place)) = identity.exhibits.zip(place) else {
        return nowhere(format!("This site has no exhibit called \"{name}\"."));
    };
    let draw = move |all: Arc<Exhibits>| {
        all.0
            .get(place)
            .map(|exhibit| content(site, exhibit, 2))
            .into_any()
    };
    let title = heading(&identity.featured[place].title);
    group(
        "archive text",
        vec![
            note("eyebrow", "Exhibit"),
            title,
            fetched(move |_| load(file), draw),
        ],
    )
}

/// What someone has put in a link. Anyone can, so it is not shown as the publisher's.
pub fn shared(site: Site, data: &str) -> AnyView {
    let all = match Exhibits::from_link(data) {
        Ok(Exhibits(all)) => all,
        Err(error) => return nowhere(error.to_string()),
    };
    let title = |exhibit: &Exhibit| {
        Some(exhibit.title.clone())
            .filter(|title| !title.trim().is_empty())
            .unwrap_or(UNTITLED.into())
    };
    let mut parts = vec![note(
        "eyebrow",
        "Shared with you, and not written by this site",
    )];
    match &all[..] {
        [only] => parts.extend([heading(&title(only)), content(site, only, 2)]),
        _ => {
            parts.push(heading(UNTITLED));
            let titled = |of| view! { <h2>{title(of)}</h2>{content(site, of, 3)} }.into_any();
            parts.extend(all.iter().map(titled));
        }
    }
    let take = move || {
        let (page, all) = (site.page.get_value(), all.clone());
        page.clone().attempt(async move {
            collection::change(|own| Ok(all.into_iter().try_for_each(|other| own.merge(other))?))
                .await?;
            page.send(&Request::StorageChanged);
            page.send(&Request::Go(Route::Collection(String::new()).to_string()));
            Ok(())
        });
    };
    parts.push(button("", "plus", "Add these to my collection", take));
    group("archive text", parts)
}

/// Shows a file as its link would.
pub fn open_file(site: Site, file: File) {
    let page = site.page.get_value();
    page.clone().attempt(async move {
        let read = async {
            match String::from_utf8(files::read(&file).await?) {
                Ok(text) => Ok(text.parse::<Exhibits>()?),
                Err(_) => fail("the text is not in UTF-8."),
            }
        };
        let exhibits = read
            .await
            .map_err(|failure: Failure| failure.about(&file.name()))?;
        page.send(&Request::Go(
            Route::Collection(exhibits.to_link()).to_string(),
        ));
        Ok(())
    });
}

fn content(site: Site, exhibit: &Exhibit, top: usize) -> AnyView {
    let entry = |entry: &Entry| {
        let Entry {
            link,
            note: words,
            text,
        } = entry.clone();
        later(move || {
            vec![
                group("shown", vec![site.figure(&link), note("note", &words)]),
                prose(&text, top),
            ]
            .into_any()
        })
    };
    let entries = exhibit.entries.iter().map(entry);
    Vec::from_iter([prose(&exhibit.text, top)].into_iter().chain(entries)).into_any()
}
