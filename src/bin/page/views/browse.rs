//! Looking around without a query.

use leptos::prelude::*;
use moments_app::{
    messages::{
        Chart,
        replay::{Neighbour, Request},
    },
    site::entry,
};
use moments_site::{CorpusEntry, GameEntry, route::Route};
use moments_tree::{MomentId, MomentNumber};

use super::{
    card::tile,
    games::{corpora, games},
    parts::{address, button, fetched, icon, later, list, section},
    plot::{Plot, Shape},
    thumb::Thumb,
};
use crate::{app::App, words};

/// How many moments a gallery starts with, and grows by.
const GALLERY: u32 = 18;
const MAP_HINT: &str = "Moments that look alike lie close together. Choose a point to open it.";

fn moment(game: &GameEntry, corpus: &CorpusEntry, number: u32) -> MomentId {
    MomentId {
        game: game.name.clone(),
        corpus: corpus.name.clone(),
        number: MomentNumber(number),
    }
}

fn plot(shape: Shape, label: &'static str, request: impl Fn() -> Request + 'static) -> AnyView {
    let app = expect_context::<App>();
    fetched(
        move || app.services().replayer.ask(request()),
        move |chart: Chart| {
            later(move || {
                view! { <Plot chart=chart.clone() shape marked=Vec::new() label /> }.into_any()
            })
        },
    )
}

#[component]
pub fn LibraryPage() -> impl IntoView {
    let catalog = expect_context::<App>().catalog;
    let cards = games("cards", Vec::new(), game_card);
    let map = catalog
        .games
        .iter()
        .any(|game| !game.corpora.is_empty())
        .then(|| {
            section(
                "Map of the library",
                MAP_HINT,
                plot(Shape::Map, "Map of the library", || Request::Map(None)),
            )
        });
    view! {
        <h1>"Browse"</h1>
        <p class="lead">"A corpus holds the moments that one crawl of a game found."</p>
        {cards}
        {map}
    }
    .into_any()
}

fn game_card(game: &'static GameEntry) -> AnyView {
    let largest = game.corpora.iter().max_by_key(|corpus| corpus.moments);
    let cover = largest
        .map(|corpus| view! { <Thumb id=moment(game, corpus, corpus.moments / 2) /> }.into_any());
    let links = corpora("links", game, |game, corpus| {
        let href = Route::Browse(Some(format!("{}/{}", game.name, corpus.name))).to_string();
        let text = format!(
            "{} · {}",
            corpus.origin.strategy,
            words::count(corpus.moments, "moment")
        );
        view! { <li><a href=href title=corpus.name.clone()>{text}</a></li> }.into_any()
    });
    let rom = if game.rom.is_some() {
        "ready to play"
    } else {
        "bring your ROM"
    };
    view! {
        <div class="game">
            {cover}
            <h2>{game.title.clone()}</h2>
            <p class="figures">{format!("{} · {rom}", game.platform)}</p>
            {links}
        </div>
    }
    .into_any()
}

#[component]
pub fn CorpusPage(name: String) -> impl IntoView {
    let app = expect_context::<App>();
    let (game, corpus) = name.split_once('/').unwrap_or((&name, ""));
    let (game, corpus) = match entry(app.catalog, game, corpus) {
        Ok(found) => found,
        Err(failure) => {
            return view! { <h1>"Browse"</h1><p role="alert">{failure.0}</p> }.into_any();
        }
    };
    let name = move || format!("{}/{}", game.name, corpus.name);
    let count = RwSignal::new(GALLERY);
    let gallery = fetched(
        move || {
            app.services().replayer.ask(Request::Gallery {
                corpus: name(),
                count: count.get(),
            })
        },
        move |moments: Vec<Neighbour>| {
            let more = (moments.len() as u32 + 1 < corpus.moments).then(|| {
                button("more", "", "Show more moments", move || {
                    *count.write() += GALLERY
                })
            });
            let tiles = moments
                .into_iter()
                .map(|moment| tile(moment.id, moment.frame, None));
            view! { {list("tiles large", tiles)} {more} }.into_any()
        },
    );
    let tree = plot(Shape::Tree, "Moment tree", move || Request::Tree(name()));
    view! {
        <p class="eyebrow">{format!("{} · {}", name(), words::count(corpus.moments, "moment"))}</p>
        <h1>{game.title.clone()}</h1>
        <a class="button primary" href=address(&moment(game, corpus, 0))>{icon("play")}"Start from power-on"</a>
        {section("Moments", "Spread evenly, in order of time.", gallery)}
        {section("Map", MAP_HINT, plot(Shape::Map, "Map of the corpus", move || Request::Map(Some(name()))))}
        {section("Tree", "Time runs to the right. Each branch is another way that play went.", tree)}
    }
    .into_any()
}
