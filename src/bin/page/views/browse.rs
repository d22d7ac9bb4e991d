//! Looking around without a query.

use leptos::prelude::*;
use moments_app::{
    messages::{
        Call, Chart,
        replay::{self, Map, Tree},
    },
    site::entry,
    tool::{Shape, Subject},
    ui::{
        fetched::fetched,
        parts::{group, live, note, section, text_link, trouble},
        thumb::address,
        words,
    },
};
use moments_site::{Catalog, CorpusEntry, Cover, GameEntry, route::Route};
use moments_tree::{CorpusId, MomentId, MomentNumber};

use super::{
    catalog::with_catalog,
    games::{corpora, games},
    thumb::{Thumb, frame},
    tool::{chart_panel, search_panel},
};
use crate::{app::App, offline::Offline};

const MAP_HINT: &str = "Moments that look alike lie close together. Choose a point to open it.";

fn id_of(game: &GameEntry, corpus: &CorpusEntry) -> CorpusId {
    CorpusId::new(&game.name, &corpus.name)
}

fn plot<C>(shape: Shape, label: &'static str, call: impl Fn() -> C + 'static) -> AnyView
where
    C: Call<Request = replay::Request, Reply = Chart> + 'static,
{
    let app = expect_context::<App>();
    fetched(
        move |_| app.replayer().call(call()),
        move |chart| chart_panel(chart, shape, &[], label),
    )
}

#[component]
pub fn LibraryPage() -> impl IntoView {
    view! {
        <h1>"Browse"</h1>
        <p class="lead">"A game's title opens its atlas. A corpus holds the moments that one crawl of it found."</p>
        {with_catalog(library)}
    }
    .into_any()
}

fn library(catalog: &'static Catalog) -> AnyView {
    let (app, Offline { kept, .. }) = (expect_context::<App>(), expect_context());
    let cards = live(move || {
        let first = if app.is_offline() {
            kept.get()
        } else {
            Vec::new()
        };
        let notice = app.is_offline().then(|| {
            let count = words::count(first.len() as u32, "game");
            note(
                "limit",
                format!("The site is out of reach. You keep {count} offline."),
            )
        });
        let cards = untrack(|| games(catalog, "cards", first, game_card));
        vec![notice.into_any(), cards]
    });
    let map = catalog
        .games
        .iter()
        .any(|game| !game.corpora.is_empty())
        .then(|| {
            section(
                "Map of the library",
                MAP_HINT,
                plot(Shape::Map, "Map of the library", || Map(None)),
            )
        });
    vec![cards, map.into_any()].into_any()
}

/// A catalog of version 1 names no cover, so the middle of the longest corpus has to do.
fn cover_of(game: &GameEntry) -> Option<MomentId> {
    let middle = || {
        let corpus = game.corpora.iter().max_by_key(|corpus| corpus.moments)?;
        Some(id_of(game, corpus).moment(MomentNumber(corpus.moments / 2)))
    };
    let chosen = |cover: &Cover| CorpusId::new(&game.name, &cover.corpus).moment(cover.number);
    game.cover.as_ref().map(chosen).or_else(middle)
}

fn game_card(game: &'static GameEntry) -> AnyView {
    let (app, Offline { kept, .. }) = (expect_context::<App>(), expect_context());
    let is_kept = kept.read().contains(&game.name);
    let is_at_hand = is_kept || !app.is_offline();
    let cover = match cover_of(game).filter(|_| is_at_hand) {
        Some(id) => view! { <Thumb id /> }.into_any(),
        None => frame(RwSignal::default(), Some(game.platform), ""),
    };
    let links = corpora("links", game, |game, corpus| {
        let href = Route::Browse(Some(id_of(game, corpus).to_string())).to_string();
        let text = format!(
            "{} · {}",
            corpus.origin.strategy,
            words::count(corpus.moments, "moment")
        );
        view! { <li><a href=href title=corpus.name.clone()>{text}</a></li> }.into_any()
    });
    let rom = match game.rom.is_empty() {
        _ if !is_at_hand => "not kept offline",
        false => "ready to play",
        true => "bring your ROM",
    };
    let keeping = if is_kept { " · kept offline" } else { "" };
    view! {
        <div class="game">
            {cover}
            <h2>{text_link("", Route::Atlas(game.name.clone()).to_string(), "", &game.title)}</h2>
            {note("hint", game.credit.byline())}
            {note("figures", format!("{} · {rom}{keeping}", game.platform))}
            {links}
            {group("links", vec![text_link("", Route::Script(game.name.clone()).to_string(), "", "Read its text")])}
        </div>
    }
    .into_any()
}

pub fn script_page(name: String) -> AnyView {
    with_catalog(move |catalog| {
        let (title, name) = (
            catalog.game(&name).map_or("Script", |game| &game.title),
            name.clone(),
        );
        view! { <h1>{title}</h1>{search_panel(move || Subject::Script(name.clone()))} }.into_any()
    })
}

#[component]
pub fn CorpusPage(name: String) -> impl IntoView {
    with_catalog(move |catalog| {
        let (game, corpus) = name.split_once('/').unwrap_or((&name, ""));
        match entry(catalog, &CorpusId::new(game, corpus)) {
            Ok((game, corpus)) => corpus_page(game, corpus),
            Err(failure) => {
                let site = expect_context::<App>().generation;
                view! { <h1>"Browse"</h1>{trouble(failure, move || site.start_check())} }.into_any()
            }
        }
    })
}

fn corpus_page(game: &'static GameEntry, corpus: &'static CorpusEntry) -> AnyView {
    let id = move || id_of(game, corpus);
    let links = vec![
        text_link(
            "button primary",
            address(&id().moment(MomentNumber::ROOT)),
            "play",
            "Start from power-on",
        ),
        text_link(
            "button",
            Route::Atlas(game.name.clone()).to_string(),
            "picture",
            "Atlas of the game",
        ),
    ];
    let tree = plot(Shape::Tree, "Moment tree", move || Tree(id()));
    view! {
        <p class="eyebrow">{format!("{} · {}", id(), words::count(corpus.moments, "moment"))}</p>
        <h1>{game.title.clone()}</h1>
        {group("actions", links)}
        {section("Map", MAP_HINT, plot(Shape::Map, "Map of the corpus", move || Map(Some(id()))))}
        {section("Tree", "Time runs to the right. Each branch is another way that play went.", tree)}
    }
    .into_any()
}
