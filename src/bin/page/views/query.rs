//! What is being searched for.

use leptos::prelude::*;
use moments_app::{
    messages::GivenFile,
    tool::Subject,
    ui::{
        parts::{button, group, later, list, live},
        thumb::address,
        words,
    },
};
use moments_site::route::{Route, SearchLink};
use moments_tree::MomentId;

use super::{
    filter::FilterField,
    scope::ScopeChooser,
    thumb::{Thumb, frame},
    tool::search_panel,
    words::WordsField,
};
use crate::{
    app::App,
    search::{Mark, Search, Status},
};

const LETTERS: [&str; 3] = ["A", "B", "C"];

#[component]
pub fn QueryPanel() -> impl IntoView {
    let search = expect_context::<Search>();
    let key = Memo::new(move |_| search.link.read().pictures);
    let pictures = live(move || {
        let (held, files) = search.pictures.get();
        let files = (0..).zip(files).filter(|_| held == key.get());
        let shown = files.map(|(index, file)| {
            let subject = move || Subject::Picture {
                index,
                file: GivenFile(file.clone()),
                link: search.link.get(),
                found: (search.results.read().as_ref())
                    .and_then(|of| of.areas.get(index as usize).copied()),
            };
            group("", vec![later(move || search_panel(subject.clone()))])
        });
        shown.collect::<Vec<_>>()
    });
    let marked = move |heading: &'static str, mark: Option<Mark>| {
        let ids = Memo::new(move |_| {
            let link = search.link.read();
            match mark {
                None => link.like.clone(),
                Some(Mark::More) => link.more.clone(),
                Some(Mark::Less) => link.less.clone(),
            }
        });
        live(move || {
            let chips: Vec<_> = ids
                .get()
                .into_iter()
                .map(|id| marked_chip(id, mark))
                .collect();
            (!chips.is_empty()).then(|| view! { <h3>{heading}</h3>{list("chips", chips)} })
        })
    };
    let has_words = Memo::new(move |_| !search.link.read().words.is_empty());
    let analogy = Memo::new(move |_| {
        search
            .link
            .read()
            .analogy
            .clone()
            .map(|(moments, _)| moments)
    });
    view! {
        <aside class="query" aria-label="Your search">
            <h2>"Your search"</h2>
            <div class="query-pictures">{pictures}</div>
            {live(move || has_words.get().then(WordsField))}
            {marked("From this moment", None)}
            {live(move || analogy.get().map(|moments| view! { <Analogy moments /> }))}
            {marked("More like", Some(Mark::More))}
            {marked("Less like", Some(Mark::Less))}
            {later(|| ScopeChooser().into_any())}
            {later(|| FilterField().into_any())}
        </aside>
    }
    .into_any()
}

fn chip(id: MomentId, corner: AnyView) -> AnyView {
    let (href, label) = (address(&id), format!("Open {id}"));
    // A picture takes the replay worker, whose download must not delay the first results.
    let search = expect_context::<Search>();
    let is_due = Memo::new(move |was: Option<&bool>| {
        was == Some(&true)
            || search.results.read().is_some()
            || !matches!(*search.status.read(), Status::Working(_))
    });
    let picture = live(move || match is_due.get() {
        true => view! { <Thumb id=id.clone() /> }.into_any(),
        false => frame(RwSignal::default(), None, ""),
    });
    view! { <li><a href=href aria-label=label>{picture}</a>{corner}</li> }.into_any()
}

fn marked_chip(id: MomentId, mark: Option<Mark>) -> AnyView {
    let (search, marked) = (expect_context::<Search>(), id.clone());
    let remove = |mark| {
        button("square", "close", "Remove the mark", move || {
            search.toggle(&marked, mark)
        })
    };
    chip(id, mark.map(remove).into_any())
}

fn lettered(moments: impl IntoIterator<Item = MomentId>) -> AnyView {
    let chips = moments.into_iter().zip(LETTERS);
    list(
        "chips",
        chips.map(|(id, letter)| chip(id, view! { <b>{letter}</b> }.into_any())),
    )
}

#[component]
fn Analogy(moments: [MomentId; 3]) -> impl IntoView {
    let (app, search) = (expect_context::<App>(), expect_context::<Search>());
    let alpha = move || {
        search
            .link
            .read()
            .analogy
            .as_ref()
            .map_or(0, |(_, alpha)| *alpha)
    };
    let slide = move |event| {
        let link = search.link.get_untracked();
        let alpha = event_target_value(&event).parse().ok();
        let analogy = link.analogy.clone().map(|(moments, _)| moments).zip(alpha);
        app.amend(&Route::Search(SearchLink { analogy, ..link }));
    };
    view! {
        <h3>"A is to B as C is to…"</h3>
        {lettered(moments)}
        <label class="alpha">
            "Strength (alpha) " <b>{live(move || words::hundredths(alpha()))}</b>
            <input type="range" min="0" max="300" step="10" prop:value=move || alpha().to_string() on:change=slide />
        </label>
    }
    .into_any()
}

/// The moments picked so far for an analogy, which may come from different searches.
#[component]
pub fn AnalogyTray() -> impl IntoView {
    let picks = expect_context::<Search>().picks;
    live(move || {
        let moments = picks.get();
        let next = LETTERS.get(moments.len()).filter(|_| !moments.is_empty())?;
        Some(view! {
            <aside class="tray" aria-label="Analogy">
                {lettered(moments)}
                <p role="status"><span>"A is to B as C is to what? "</span>{format!("Now pick {next}.")}</p>
                {button("square plain", "close", "Cancel the analogy", move || picks.set(Vec::new()))}
            </aside>
        })
    })
}
