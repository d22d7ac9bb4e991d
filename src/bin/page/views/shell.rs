//! The frame around every page, and the choice of page.

use leptos::prelude::*;
use moments_app::tool::Subject;
use moments_app::ui::{
    browser,
    parts::{icon, later, live},
    slices::soon,
};
use moments_site::route::Route;

use super::{
    archive::archive_page,
    blend::blend_page,
    bots::bots_page,
    browse::{CorpusPage, LibraryPage, script_page},
    home::HomePage,
    identity,
    moment::{EmbedPage, MomentPage},
    notices::Notices,
    query::AnalogyTray,
    results::ResultsPage,
    storage::StoragePage,
    tool::search_panel,
};
use crate::{app::App, intake, roms::Roms, search::Search};

/// Routes that share a page keep it, and so their scroll position and focus.
#[derive(Clone, PartialEq)]
enum Page {
    Home,
    Results,
    Video(u32),
    Script(String),
    Moment,
    Embed,
    Browse(Option<String>),
    Storage,
    Bots,
    Blend,
    /// By its address.
    Archive(String),
    Broken(String),
}

#[component]
pub fn Shell() -> impl IntoView {
    let app = expect_context::<App>();
    let page = Memo::new(move |_| match app.route.get() {
        Ok(Route::Home) => Page::Home,
        Ok(Route::Search(_)) => Page::Results,
        Ok(Route::Moment(_) | Route::Saved(_)) => Page::Moment,
        Ok(Route::Video(key)) => Page::Video(key),
        Ok(Route::Script(game)) => Page::Script(game),
        Ok(Route::Embed(_)) => Page::Embed,
        Ok(Route::Browse(corpus)) => Page::Browse(corpus),
        Ok(Route::Storage) => Page::Storage,
        Ok(Route::Bots(_)) => Page::Bots,
        Ok(Route::Blend(_)) => Page::Blend,
        Ok(route @ (Route::About | Route::Atlas(_) | Route::Exhibit(_) | Route::Collection(_))) => {
            Page::Archive(route.to_string())
        }
        Err(error) => Page::Broken(error.to_string()),
    });
    let titled_page = move || {
        app.catalog()
            .iter()
            .for_each(|catalog| identity::apply(&catalog.identity));
        page.get()
    };
    Effect::new(move || match titled_page() {
        // These name themselves after what they show.
        Page::Moment | Page::Embed | Page::Archive(_) => {}
        Page::Results => browser::set_title("Results"),
        Page::Video(_) => browser::set_title("Video"),
        Page::Script(_) => browser::set_title("Script"),
        Page::Browse(_) => browser::set_title("Browse"),
        Page::Storage => browser::set_title("Storage"),
        Page::Bots => browser::set_title("Bots"),
        Page::Blend => browser::set_title("Blend levels"),
        Page::Home | Page::Broken(_) => browser::set_title(""),
    });

    // Following a link, taking the old page down and drawing the new one are a task each. But Back
    // scrolls to the result that the visitor had opened only if the results are there at once.
    let results = expect_context::<Search>().results;
    let is_urgent = move || {
        app.is_returning.get_untracked()
            && page.get_untracked() == Page::Results
            && results.read_untracked().is_some()
    };
    let shown = RwSignal::new(page.get_untracked());
    let turn_page = move || {
        if shown.get_untracked() != page.get_untracked() {
            shown.set(page.get_untracked());
            // A screen reader starts a new page at its top.
            soon(Box::new(focus_page));
        }
    };
    Effect::new(move || {
        page.track();
        match is_urgent() {
            true => turn_page(),
            false => soon(Box::new(turn_page)),
        }
    });
    let content = live(move || match shown.get() {
        page if is_urgent() => draw(&page),
        // Drawing these is what sets the worker going.
        page @ (Page::Moment | Page::Embed) => draw(&page),
        page => later(move || draw(&page)),
    });
    view! {
        <div class="shell" class:embedded=move || shown.get() == Page::Embed>
            {later(|| Masthead().into_any())}
            <main tabindex="-1">{content}</main>
            {later(identity::footer)}
            {later(|| AnalogyTray().into_any())}
            {later(|| Notices().into_any())}
        </div>
    }
}

fn draw(page: &Page) -> AnyView {
    match page.clone() {
        Page::Home => HomePage().into_any(),
        Page::Results => ResultsPage().into_any(),
        Page::Video(key) => video(key),
        Page::Script(game) => script_page(game),
        Page::Moment => MomentPage().into_any(),
        Page::Embed => EmbedPage().into_any(),
        Page::Browse(None) => LibraryPage().into_any(),
        Page::Browse(Some(name)) => view! { <CorpusPage name /> }.into_any(),
        Page::Storage => StoragePage().into_any(),
        Page::Bots => bots_page(),
        Page::Blend => blend_page(),
        Page::Archive(address) => archive_page(address),
        Page::Broken(cause) => broken(cause),
    }
}

fn video(key: u32) -> AnyView {
    let video = expect_context::<Search>().video.get_untracked();
    match video.filter(|video| video.key == key) {
        Some(video) => search_panel(move || Subject::Video(video.clone())),
        None => broken("This tab no longer has that video. Choose it again.".into()),
    }
}

/// In a later task, as moving the focus lays the page out.
fn focus_page() {
    if document()
        .query_selector("main :focus")
        .is_ok_and(|found| found.is_none())
    {
        browser::focus("main");
    }
}

fn broken(cause: String) -> AnyView {
    view! {
        <h1>"This link leads nowhere"</h1>
        <p role="alert">{cause}</p>
        <p><a href="#">"Search for a moment"</a></p>
    }
    .into_any()
}

#[component]
fn Masthead() -> impl IntoView {
    let app = expect_context::<App>();
    let (search, roms) = (expect_context::<Search>(), expect_context::<Roms>());
    let choose = move |change| intake::accept(app, search, roms, intake::picked(&change));
    // It has no `accept`, with which iOS would grey out moment files and ROMs.
    view! {
        <header class="masthead">
            {identity::brand()}
            <nav aria-label="Site">
                <a href="#browse">"Browse"</a>
                <a href="#bots">"Bots"</a>
                <a href="#blend">"Blend"</a>
                <a href="#storage">"Storage"</a>
            </nav>
            <label class="button chooser">
                {icon("search")}
                <span>"Search by picture"</span>
                <input id="query" type="file" multiple data-query="" on:change=choose />
            </label>
        </header>
    }
    .into_any()
}
