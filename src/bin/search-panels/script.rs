//! All the text that was read in a game, each passage with a link to its moment.

use std::sync::Arc;

use leptos::prelude::*;
use moments_app::{
    messages::search::{Line, Script},
    tool::Page,
    ui::{
        fetched::fetched,
        fields::field,
        parts::{button, group, item, later, list, live, note},
        thumb, words,
    },
};

/// Passages that are shown at first, and added by "more".
const PAGE: usize = 200;

pub fn script(page: StoredValue<Page>, game: String) -> AnyView {
    fetched(
        move |meter| {
            let (page, call) = (page.get_value(), Script(game.clone()));
            async move {
                page.search(call, move |progress| meter.show(progress))
                    .await
                    .map(Arc::new)
            }
        },
        draw,
    )
}

fn draw(lines: Arc<Vec<Line>>) -> AnyView {
    let count = words::count(lines.len() as u32, "passage");
    let lead = format!("{count}, as a model read them from its pictures. Some have mistakes.");
    if lines.is_empty() {
        return note("lead", "No text was read in this game.");
    }
    let (wanted, shown) = (RwSignal::new(String::new()), RwSignal::new(PAGE));
    let rows = live(move || {
        let wanted = wanted.read().trim().to_ascii_uppercase();
        let mut found = lines.iter().filter(|line| line.text.contains(&wanted));
        let rows = list("script", found.by_ref().take(shown.get()).map(row));
        let more = found
            .next()
            .map(|_| button("more", "", "Show more", move || *shown.write() += PAGE));
        vec![rows, more.into_any()]
    });
    group(
        "",
        vec![
            note("lead", lead),
            group("entry words", vec![field("Only with", "", wanted)]),
            rows,
        ],
    )
}

fn row(line: &Line) -> AnyView {
    let line = line.clone();
    item(vec![later(move || {
        let href = thumb::address(&line.id);
        let time = format!(
            "{}{}",
            words::clock(line.seconds),
            if line.altered { " · altered" } else { "" }
        );
        view! { <a href=href><span class="figures">{time}</span><span class="passage">{line.text.clone()}</span></a> }.into_any()
    })])
}
