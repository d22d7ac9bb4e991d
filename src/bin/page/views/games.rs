//! A list of the site's games, which may be a thousand.

use leptos::prelude::*;
use moments_site::GameEntry;

use super::{
    fields::field,
    parts::{button, group, item, later, list, live, note},
};
use crate::{app::App, words};

const PAGE: usize = 24;

/// A page of games at a time, each drawn by `draw`. Those named in `first` lead the list.
pub fn games(
    class: &'static str,
    first: Vec<String>,
    draw: fn(&'static GameEntry) -> AnyView,
) -> AnyView {
    let all = &expect_context::<App>().catalog.games;
    let (wanted, start) = (RwSignal::new(String::new()), RwSignal::new(0u32));
    Effect::new(move || {
        wanted.track();
        if start.get_untracked() > 0 {
            start.set(0);
        }
    });
    let page = live(move || {
        let wanted = wanted.read().trim().to_ascii_lowercase();
        let mut found = Vec::new();
        for leads in [true, false] {
            found.extend(all.iter().filter(|game| {
                let is_wanted = |text: &str| text.to_ascii_lowercase().contains(&wanted);
                first
                    .iter()
                    .any(|of| of.split('/').next() == Some(&game.name))
                    == leads
                    && (is_wanted(&game.title) || is_wanted(&game.name))
            }));
        }
        let from = (start.get() as usize).min(found.len());
        let to = (from + PAGE).min(found.len());
        let rows = (found[from..to].iter()).map(|&game| item(vec![later(move || draw(game))]));
        let mut parts = vec![list(class, rows)];
        if all.len() > PAGE {
            parts.push(pager(start, from, to, found.len()));
        }
        group("page", parts)
    });
    let finder = (all.len() > PAGE).then(|| field("Find a game", "", wanted));
    group("games", finder.into_iter().chain([page]).collect())
}

fn pager(start: RwSignal<u32>, from: usize, to: usize, count: usize) -> AnyView {
    let turn =
        |picture, label, to: usize| button("square", picture, label, move || start.set(to as u32));
    let all = words::count(count as u32, "game");
    let place = match count {
        0 => all,
        _ => format!("{} to {to} of {all}", from + 1),
    };
    let parts = vec![
        turn("previous", "Earlier games", from.saturating_sub(PAGE)),
        note("figures", place),
        turn("next", "Later games", if to < count { to } else { from }),
    ];
    group("pager", parts)
}
