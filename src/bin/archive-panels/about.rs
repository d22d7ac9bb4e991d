//! The page about the site: its publisher, its games, and whom it owes credit.

use std::sync::Arc;

use leptos::prelude::*;
use moments_app::ui::{
    fetched::fetched,
    parts::{button, group, item, later, list, live, note, section},
    remembered::remembered,
    words,
};
use moments_site::{About, GameEntry, route::Route};

use crate::{
    prose::{address_or_words, prose},
    site::{Site, heading, load},
};

/// Games that are shown at first, and added by "more".
const PAGE: usize = 50;

pub fn about(site: Site) -> AnyView {
    let identity = site.catalog.read_value().identity.clone();
    let (file, publisher) = (identity.about, identity.publisher);
    let own = fetched(
        move |_| async move {
            match file {
                Some(file) => load(file).await,
                None => Ok(Arc::default()),
            }
        },
        |about: Arc<About>| vec![prose(&about.text, 2), line("Contact", &about.contact)].into_any(),
    );
    let software = view! {
        <p>
            "This site runs on Moments, which is under the MIT or the Apache-2.0 licence. It has code by others, whose licences are in the "
            <a href="third-party-notices.txt">"third-party notices"</a>
            ". Its model of levels learned from the Video Game Level Corpus."
        </p>
    };
    let parts = vec![
        heading(&format!(
            "About {}",
            identity.title.as_deref().unwrap_or("this site")
        )),
        publisher
            .map(|name| note("lead", format!("Published by {name}")))
            .into_any(),
        own,
        section("Games", "", games(site)),
        section("Software", "", software.into_any()),
    ];
    group("archive text", parts)
}

fn games(site: Site) -> AnyView {
    let shown = remembered("games", PAGE);
    live(move || {
        let count = site.catalog.read_value().games.len();
        let row = |place: usize| {
            item(vec![later(move || {
                game(&site.catalog.read_value().games[place])
            })])
        };
        let more = (shown.get() < count).then(|| {
            button("more", "", "Show more games", move || {
                *shown.write() += PAGE
            })
        });
        vec![
            list("holdings", (0..count.min(shown.get())).map(row)),
            more.into_any(),
        ]
    })
}

fn game(game: &GameEntry) -> AnyView {
    let mut movies = Vec::new();
    for movie in game
        .corpora
        .iter()
        .filter_map(|corpus| corpus.origin.movie.as_ref())
    {
        let by = if movie.authors.is_empty() { "" } else { " by " };
        let credit = format!("{}{by}{}", movie.name, movie.authors.join(", "));
        movies.extend((!movies.contains(&credit)).then_some(credit));
    }
    view! {
        <h3><a href=Route::Atlas(game.name.clone()).to_string()>{game.title.clone()}</a></h3>
        {summary(game)}
        {prose(game.credit.description.as_deref().unwrap_or_default(), 4)}
        {line("Source", game.credit.source.as_deref().unwrap_or_default())}
        {line("Licence", game.licence.as_deref().unwrap_or_default())}
        {movies.iter().map(|movie| line("Movie", movie)).collect::<Vec<_>>()}
    }
    .into_any()
}

/// A game's author, year, console and size.
pub fn summary(game: &GameEntry) -> AnyView {
    let moments = words::count(
        game.corpora.iter().map(|corpus| corpus.moments).sum(),
        "moment",
    );
    let mut parts = vec![game.credit.byline(), game.platform.to_string(), moments];
    parts.retain(|part| !part.is_empty());
    note("figures", parts.join(" · "))
}

fn line(name: &'static str, value: &str) -> AnyView {
    (!value.is_empty())
        .then(|| view! { <p><b>{name}": "</b>{address_or_words(value)}</p> })
        .into_any()
}
