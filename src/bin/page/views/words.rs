//! Searching by the words on screen.

use leptos::prelude::*;
use moments_app::ui::fields::{field, form};
use moments_site::route::SearchLink;

use crate::search::Search;

#[component]
pub fn WordsField() -> impl IntoView {
    let search = expect_context::<Search>();
    let send = move || {
        let words = search.words.read_untracked().trim().to_owned();
        if !words.is_empty() {
            search.start(SearchLink {
                words,
                ..SearchLink::default()
            });
        }
    };
    form(
        "entry words",
        vec![field("Words on screen", "game over", search.words)],
        ("square", "search", "Search for the words"),
        Box::new(send),
    )
}
