//! The first page.

use leptos::prelude::*;
use moments_app::{
    failure::Doing,
    files,
    messages::Still,
    ui::{
        browser,
        parts::{icon, item, later, link, list, live, note, section, text_link},
        words,
    },
};
use moments_site::{Catalog, Feature, route::Route};
use moments_stored::Address;
use wasm_bindgen_futures::JsFuture;
use web_sys::{RequestCache, Response};

use super::{
    catalog::WAITING, filter::FilterField, scope::ScopeChooser, thumb::frame, words::WordsField,
};
use crate::{app::App, intake, search::Search};

const STEPS: [(&str, &str, &str); 3] = [
    (
        "search",
        "Find it",
        "A photograph of a screen, blur and odd colours are fine. Your picture stays on this device.",
    ),
    (
        "pad",
        "Play on",
        "An emulator rebuilds the exact console state, and you take the controls.",
    ),
    (
        "copy",
        "Cite it",
        "Every moment has a permanent link, and a small file that outlives this site.",
    ),
];

const WAYS: [(&str, &str, &str); 3] = [
    (
        "#browse",
        "Walk through a game",
        "Its atlas has every place, in order of play.",
    ),
    ("#bots", "Draw a bot", "Sketch a player, and watch it play."),
    (
        "#blend",
        "Blend two levels",
        "Mix platformers, and play what comes out.",
    ),
];

#[component]
pub fn HomePage() -> impl IntoView {
    let app = expect_context::<App>();
    let size = live(move || app.catalog().map_or(WAITING.into(), size));
    let examples = live(move || {
        let catalog = app.catalog().filter(|of| !of.examples.is_empty())?;
        Some(later(move || examples(catalog)))
    });
    let exhibits = live(move || {
        let featured = &app.catalog()?.identity.featured;
        (!featured.is_empty()).then(|| {
            later(move || {
                section(
                    "Exhibits",
                    "",
                    list("cards featured", featured.iter().map(feature)),
                )
            })
        })
    });
    let steps = || {
        let step = |(picture, heading, text)| {
            view! { <li>{icon(picture)}<h2>{heading}</h2><p>{text}</p></li> }.into_any()
        };
        list("steps", STEPS.map(step))
    };
    view! {
        <div class="hero">
            <div>
                <p class="eyebrow">{size}</p>
                <h1>"Find the moment." <br /> <em>"Play on from it."</em></h1>
                <p class="lead">
                    "Give it a screenshot of a game. It finds that very second, and puts you there."
                </p>
                {later(|| WordsField().into_any())}
                {later(|| ScopeChooser().into_any())}
                {later(|| FilterField().into_any())}
            </div>
            <DropTarget />
        </div>
        {examples}
        {exhibits}
        {later(steps)}
        {later(|| section("More to do", "", list("ways", WAYS.map(way))))}
    }
    .into_any()
}

#[component]
fn DropTarget() -> impl IntoView {
    let search = expect_context::<Search>();
    let photograph = move |change| {
        let pictures = intake::picked(&change);
        (!pictures.is_empty()).then(|| search.with_pictures(pictures));
    };
    view! {
        <div>
        <label class="drop-target" for="query">
            {icon("picture")}
            <strong>"Drop or paste a screenshot"</strong>
            <span class="button primary">"Choose a picture"</span>
            <span class="hint">"A photograph or a video works too"</span>
        </label>
        <label class="button chooser camera">
            {icon("picture")}
            <span>"Photograph a screen"</span>
            <input type="file" accept="image/*" capture="environment" on:change=photograph />
        </label>
        </div>
    }
    .into_any()
}

fn way((href, name, text): (&'static str, &'static str, &'static str)) -> AnyView {
    item(vec![text_link("", href, "", name), note("", text)])
}

fn feature(
    Feature {
        name,
        title,
        cover,
        altered,
    }: &Feature,
) -> AnyView {
    let still = Still {
        url: cover.map(files::url).unwrap_or_default(),
        altered: *altered,
    };
    let parts = vec![frame(RwSignal::new(still), None, ""), note("title", title)];
    item(vec![link(
        "",
        Route::Exhibit(name.clone()).to_string(),
        parts,
    )])
}

fn size(catalog: &Catalog) -> String {
    let corpora = catalog.games.iter().flat_map(|game| &game.corpora);
    format!(
        "{} from {}",
        words::count(corpora.map(|corpus| corpus.moments).sum(), "moment"),
        words::count(catalog.games.len() as u32, "game"),
    )
}

fn examples(catalog: &Catalog) -> AnyView {
    let examples = (1..).zip(&catalog.examples);
    let examples = examples.map(|(number, file)| example(number, *file));
    section(
        "No screenshot at hand?",
        "Try one of these.",
        list("examples", examples),
    )
}

fn example(number: u32, file: Address) -> AnyView {
    let (app, search) = (expect_context::<App>(), expect_context::<Search>());
    let try_it = move |_| {
        app.attempt(async move {
            let url = files::url(file);
            let response = Response::from(files::request(&url, RequestCache::Default).await?);
            let jpeg = JsFuture::from(response.blob().or_say(&url)?)
                .await
                .or_say(&url)?;
            search.with_pictures(vec![browser::file(
                &jpeg,
                &format!("example {number}"),
                "image/jpeg",
            )?]);
            Ok(())
        });
    };
    view! {
        <li>
            <button class="example" on:click=try_it>
                <img src=files::url(file) alt=format!("Search with example {number}") loading="lazy" />
            </button>
        </li>
    }
    .into_any()
}
