//! What a search came to, in words, and what may have kept it from more.

use leptos::prelude::*;
use moments_app::{
    messages::search::Match,
    ui::parts::{button, group, live, note, trouble},
};

use super::{catalog::work_meter, scope::scope_in_words};
use crate::search::{Search, Status};

const REFINE: &str = "Open a moment to play on from it, or refine with plus and minus.";
const UNSURE: &str = "No sure match";

#[component]
pub fn Verdict() -> impl IntoView {
    let search = expect_context::<Search>();
    let verdict = Memo::new(move |_| verdict(search));
    let state = live(move || match search.status.get() {
        Status::Working(progress) => work_meter(progress, ""),
        Status::Failed(failure) => trouble(failure, move || search.run()),
        Status::Done => ().into_any(),
    });
    let matched = Memo::new(move |_| {
        let matched = search.results.read().as_ref()?.matched;
        (*search.status.read() == Status::Done).then_some(matched)
    });
    let has_fallen_short = Memo::new(move |_| matched.get().is_some_and(|of| of < Match::Place));
    view! {
        <div class="verdict" data-match=move || matched.get().map(Match::name)>
            <div role="status">
                <h1>{live(move || verdict.get().0)}</h1>
                <p>{live(move || verdict.get().1)}</p>
            </div>
            {state}
            {live(move || has_fallen_short.get().then(|| limits(search)))}
        </div>
    }
    .into_any()
}

/// The heading, and the sentence under it.
fn verdict(search: Search) -> (&'static str, &'static str) {
    let link = search.link.read();
    let is_narrowed = !link.filter.is_empty() || !link.scope.is_empty() || search.is_confined();
    match (search.status.get(), search.results.get()) {
        (Status::Failed(_), _) => ("The search did not work", ""),
        (Status::Working(_), _) | (_, None) => ("Searching…", ""),
        (_, Some(found)) if found.scenes.is_empty() => (
            "Nothing matches",
            match (link.less.is_empty(), link.filter.is_empty()) {
                _ if !link.words.is_empty() => {
                    "Those words were not read in any picture that was searched."
                }
                (false, _) => "No moment is left.",
                (_, false) => "No moment passes the filter.",
                _ => "There are no moments to search.",
            },
        ),
        _ if link.is_only_filter() => ("Moments that pass the filter", REFINE),
        (_, Some(found)) if !link.words.is_empty() => match found.matched {
            Match::None => (UNSURE, "These have only some of the words."),
            _ => ("Moments with those words", "Open one to play on from it."),
        },
        _ if link.pictures.is_none() => ("Similar moments", REFINE),
        (_, Some(found)) if found.matched == Match::Frame => ("Found it: this very frame", REFINE),
        (_, Some(found)) if found.matched == Match::Place => ("Found it: this place", REFINE),
        (_, Some(found)) if found.matched == Match::Game && link.less.is_empty() => (
            "Found the game, but not this place",
            "The first result has the same tiles. No moment that was searched shows your place.",
        ),
        _ if !link.more.is_empty() || !link.less.is_empty() => (
            "Closest to your picture and your marks",
            "The first of these is not a sure match for the picture.",
        ),
        _ if is_narrowed => (
            UNSURE,
            "These come closest, but not everything was searched.",
        ),
        _ => (
            UNSURE,
            "These come closest. The game may not be on this site, or its area may need adjusting.",
        ),
    }
}

/// Each thing that narrows the search, with a way to lift it.
fn limits(search: Search) -> Vec<AnyView> {
    let link = search.link.get();
    let limit = |text: String, lift| group("limit", vec![note("", text), lift]);
    let mut limits = Vec::new();
    if !link.scope.is_empty() {
        let lift = move || search.refine(|link| link.scope.clear());
        let text = format!("Searched only in {}.", scope_in_words(&link.scope));
        limits.push(limit(text, button("", "search", "Search all games", lift)));
    } else if search.is_confined() {
        let text = "The site is out of reach, so only the games kept offline were searched.";
        limits.push(limit(
            text.into(),
            button("", "", "Try again", move || search.run()),
        ));
    }
    if !link.filter.is_empty() && !link.is_only_filter() {
        let lift = move || search.refine(|link| link.filter.clear());
        let text = format!("Searched only where {}.", link.filter);
        limits.push(limit(text, button("", "close", "Remove the filter", lift)));
    }
    limits
}
