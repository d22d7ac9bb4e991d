//! The games that are kept offline, and the download of more.

use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use moments_app::ui::{
    parts::{alert, button, group, live, meter, note, row, trouble},
    signals::change,
    words,
};
use moments_site::{Catalog, GameEntry};

use super::games::games;
use crate::offline::{Keeping, Offline, Task};

/// A download that has not moved for this long is said to have stalled.
const STALL_MS: u32 = 8000;
const STALLED: &str = "The download has stalled. It goes on if the connection comes back.";

pub fn kept_games(catalog: &'static Catalog) -> AnyView {
    let offline = expect_context::<Offline>();
    if !Offline::is_possible() {
        return note(
            "",
            "This needs a site on HTTPS, and a window that is not private.",
        );
    }
    let state = live(move || match offline.state.get() {
        Keeping::Idle => {
            let update = button("", "download", "Update", move || {
                offline.start(Task::Update)
            });
            (offline.stale.get().map(|cause| alert(cause, Some(update)))).into_any()
        }
        Keeping::Downloading(progress) => meter(progress, "Working…"),
        Keeping::Storing => meter(None, "Storing…"),
        Keeping::Failed(failure, task) => trouble(failure, move || offline.start(task.clone())),
    });
    let is_downloading =
        Memo::new(move |_| matches!(*offline.state.read(), Keeping::Downloading(_)));
    let cancel = live(move || is_downloading.get().then(|| untrack(|| cancel(offline))));
    let is_working = move || is_downloading.get() || *offline.state.read() == Keeping::Storing;
    let rows = games(catalog, "rows", offline.kept.get_untracked(), |game| {
        let offline = expect_context();
        live(move || game_row(offline, game))
    });
    view! { <fieldset disabled=is_working>{rows}</fieldset><div class="keeping">{state}{cancel}</div> }
        .into_any()
}

fn cancel(offline: Offline) -> AnyView {
    let has_stalled = RwSignal::new(false);
    Effect::new(move |_: Option<Timeout>| {
        offline.state.track();
        change(has_stalled, false);
        // Dropping the last timeout cancels it.
        Timeout::new(STALL_MS, move || _ = has_stalled.try_set(true))
    });
    let stall = live(move || has_stalled.get().then(|| alert(STALLED.into(), None)));
    group(
        "",
        vec![
            stall,
            button("", "close", "Cancel", move || offline.cancel()),
        ],
    )
}

fn game_row(offline: Offline, game: &'static GameEntry) -> AnyView {
    let start = move |task: fn(String) -> Task| move || offline.start(task(game.name.clone()));
    if offline.kept.read().contains(&game.name) {
        let remove = button("", "close", "Stop keeping", start(Task::Drop));
        return row(game.title.clone(), "Kept offline".into(), remove);
    }
    let action = match offline.offer.get().filter(|(name, _)| *name == game.name) {
        Some((_, bytes)) => {
            let label = format!("Download {}", words::size(bytes));
            button("primary", "download", label, start(Task::Keep))
        }
        None => button("", "download", "Keep offline", start(Task::Measure)),
    };
    let corpora: u64 = game.corpora.iter().map(|corpus| corpus.bytes).sum();
    let rom: u64 = game.rom.iter().map(|part| u64::from(part.bytes)).sum();
    let size = words::size((corpora + rom) as f64);
    row(game.title.clone(), format!("{size} and its index"), action)
}
