//! A game's distinct places, in order of play.

use std::sync::Arc;

use leptos::prelude::*;
use moments_app::{
    messages::Still,
    picture::png_url,
    ui::{
        browser,
        fetched::fetched,
        parts::{button, group, item, later, list, live, note},
        remembered::remembered,
        shape::screen_shape,
        thumb::{address, framed, picture, thumb},
        words,
    },
};
use moments_site::{Atlas, AtlasPictures, AtlasPlace, GameEntry, route::Route};
use moments_tree::CorpusId;

use crate::{
    about::summary,
    prose::prose,
    site::{Site, heading, load, nowhere},
};

#[derive(Clone)]
struct Open {
    site: Site,
    game: Arc<GameEntry>,
    atlas: Arc<Atlas>,
    /// How many pages show.
    shown: RwSignal<usize>,
}

pub fn atlas(site: Site, name: &str) -> AnyView {
    let Some(game) = site.catalog.read_value().game(name).cloned().map(Arc::new) else {
        return nowhere(format!("This site has no game called \"{name}\"."));
    };
    let (shown, own) = (remembered("pages", 1), game.clone());
    let places = match game.atlas {
        Some(file) => fetched(
            move |_| load(file),
            move |atlas| {
                places(Open {
                    site,
                    game: own.clone(),
                    atlas,
                    shown,
                })
            },
        ),
        None => note("limit", "This site's data was published without an atlas."),
    };
    view! {
        <div class="archive" style=screen_shape(Some(game.platform))>
            <p class="eyebrow">"Atlas"</p>
            {heading(&game.title)}
            {summary(&game)}
            {prose(game.credit.description.as_deref().unwrap_or_default(), 2)}
            <p><a href=Route::Script(game.name.clone()).to_string()>"Read its text"</a></p>
            {places}
        </div>
    }
    .into_any()
}

fn places(open: Open) -> AnyView {
    let (count, shown) = (open.atlas.places.len(), open.shown);
    let has_more = Memo::new(move |_| shown.get() * Atlas::PAGE < count);
    let show_more = move || {
        // From here the keyboard goes on to the new ones.
        browser::focus(".atlas > ul:last-of-type > li:last-child > a");
        *shown.write() += 1;
    };
    let more = live(move || {
        has_more
            .get()
            .then(|| button("more", "", "Show more places", show_more))
    });
    let lead = format!(
        "{}, in order of play. A model read their words, and some have mistakes.",
        words::count(count as u32, "place")
    );
    vec![note("hint", lead), group("atlas", pages(open, 0)), more].into_any()
}

/// One page, and after it those of the later ones that show.
fn pages(open: Open, page: usize) -> Vec<AnyView> {
    let (own, shown) = (open.clone(), open.shown);
    let tiles = match page.checked_sub(1).map(|later| open.atlas.later.get(later)) {
        None => tiles(&open, page, &open.atlas.pictures),
        Some(None) => tiles(&open, page, &AtlasPictures::default()),
        Some(Some(&file)) => fetched(
            move |_| load(file),
            move |pictures| tiles(&own, page, &pictures),
        ),
    };
    let goes_on = Memo::new(move |_| shown.get() > page + 1);
    vec![
        tiles,
        live(move || {
            goes_on
                .get()
                .then(|| untrack(|| pages(open.clone(), page + 1)))
        }),
    ]
}

fn tiles(open: &Open, page: usize, AtlasPictures(pngs): &AtlasPictures) -> AnyView {
    let places = open
        .atlas
        .places
        .iter()
        .skip(page * Atlas::PAGE)
        .take(Atlas::PAGE);
    let tile = |(index, place): (usize, &AtlasPlace)| {
        let (open, place, png) = (open.clone(), place.clone(), pngs.get(index).cloned());
        item(vec![later(move || {
            tile(&open, &place, png.as_deref().map(Vec::as_slice)).into_any()
        })])
    };
    list("", places.enumerate().map(tile))
}

fn tile(Open { site, game, .. }: &Open, place: &AtlasPlace, png: Option<&[u8]>) -> Option<AnyView> {
    let corpus = game.corpora.get(place.corpus as usize)?;
    let id = CorpusId::new(&game.name, &corpus.name).moment(place.number);
    let picture = match png {
        Some(png) => framed(picture(Still {
            url: png_url(png),
            altered: place.altered,
        })),
        None => thumb(site.page, id.clone()),
    };
    let time = words::clock(f64::from(place.frame) / corpus.frame_rate);
    let words = (!place.words.is_empty()).then(|| note("reading", &place.words));
    let link = view! {
        <a href=address(&id)>{picture}<span class="figures"><strong>{place.labels.join(" · ")}</strong>{time}</span>{words}</a>
    };
    Some(link.into_any())
}
