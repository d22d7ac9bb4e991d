//! All that this browser keeps: games for offline use, ROMs, saved states, variables and pictures.

use leptos::prelude::*;
use moments_app::{
    database::Store,
    messages::{
        Rows,
        replay::{FIRMWARE_KEY, ListVariables},
    },
    ui::{
        fetched::fetched,
        parts::{button, item, list, note, row, section},
    },
};
use moments_site::{Catalog, GameEntry};

use super::{catalog::with_catalog, kept::kept_games, removals::Removals, saved::SavedList};
use crate::{app::App, roms::Roms};

#[component]
pub fn StoragePage() -> impl IntoView {
    let hint = "A kept game can be searched and replayed with no network.";
    view! {
        <h1>"Storage"</h1>
        <p class="lead">"All of this is in your browser only. Nothing is ever uploaded."</p>
        {section("Keep offline", hint, with_catalog(kept_games))}
        {section("Your ROMs", "Drop a ROM anywhere on the page to add it.", with_catalog(given_roms))}
        <SavedList />
        {section("Your variables", "Those that you have named in the memory lab.", with_catalog(variables))}
        {section("Your bots", "The page Bots lists them, and removes them.", ().into_any())}
        {section("Your collection", "The page of that name lists its moments, and removes them.", ().into_any())}
        {section("Search pictures", "The latest are kept, so that Back and reload can search again.", pictures())}
    }
    .into_any()
}

fn rows(rows: Vec<AnyView>) -> AnyView {
    match rows.is_empty() {
        true => note("hint", "None yet."),
        false => list("rows", rows.into_iter().map(|row| item(vec![row]))),
    }
}

fn game_of<'a>(catalog: &'a Catalog, rom_hash: &str) -> Option<&'a GameEntry> {
    (catalog.games.iter()).find(|game| game.rom_hash.to_string() == rom_hash)
}

fn title(game: Option<&GameEntry>) -> String {
    (game.map_or("A game of another site", |game| &game.title)).into()
}

fn given_roms(catalog: &'static Catalog) -> AnyView {
    let (app, roms) = (expect_context::<App>(), expect_context::<Roms>());
    let rom_row = move |hash: String| {
        let game = game_of(catalog, &hash);
        let (name, detail) = match (
            hash.strip_prefix(FIRMWARE_KEY),
            game.and_then(|game| game.dump_sha256),
        ) {
            (Some(hash), _) => ("Firmware".into(), format!("SHA-256 {hash:.12}…")),
            (_, Some(dump)) => (title(game), format!("SHA-256 {dump:.12}…")),
            _ => (
                title(game),
                format!("Hash without header or padding {hash:.12}…"),
            ),
        };
        let remove = move || roms.remove(hash.clone());
        row(name, detail, button("", "close", "Remove", remove))
    };
    let fetch = move |_| {
        app.track_storage();
        Store::Roms.keys()
    };
    fetched(fetch, move |hashes: Vec<String>| {
        rows(hashes.into_iter().map(rom_row).collect())
    })
}

fn variables(catalog: &'static Catalog) -> AnyView {
    let (app, removals) = (expect_context::<App>(), Removals::new(Store::Variables));
    let fetch = move |_| {
        app.track_storage();
        app.replayer().call(ListVariables)
    };
    let game_row = move |(hash, names): (String, String)| {
        row(
            title(game_of(catalog, &hash)),
            names,
            removals.button(vec![hash]),
        )
    };
    let games = fetched(fetch, move |games: Rows| {
        rows(games.into_iter().map(game_row).collect())
    });
    vec![removals.undo("variable list"), games].into_any()
}

fn pictures() -> AnyView {
    let (app, removals) = (expect_context::<App>(), Removals::new(Store::Queries));
    let fetch = move |_| {
        app.track_storage();
        Store::Queries.keys()
    };
    let all = fetched(fetch, move |keys: Vec<String>| {
        let count = match keys.len() {
            1 => "The pictures of your last search".into(),
            count => format!("The pictures of your last {count} searches"),
        };
        let summary = (!keys.is_empty()).then(|| row(count, String::new(), removals.button(keys)));
        rows(summary.into_iter().collect())
    });
    vec![removals.undo("picture set"), all].into_any()
}
