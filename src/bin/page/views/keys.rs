//! Which key is which button, which pad the keys are, and the reset button.

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::{
    parts::{button, group, list, live, note, toggle},
    screen::SCREEN,
};
use crate::{
    app::App,
    browser,
    pad::{BUTTONS, Keys},
    player::Player,
};

const HINT: &str = "Choose a button to give it another key. Escape pauses; comma and full stop step \
                    by frame. Gamepads work as soon as you play: the first as the first pad, the \
                    second as the second, unless this play began with that port empty.";

#[component]
pub fn KeyChooser() -> impl IntoView {
    let (app, player) = (expect_context::<App>(), expect_context::<Player>());
    let change = move |keys: Keys| {
        player.keys.set(keys.clone());
        app.attempt(async move { keys.store() });
    };
    let rows = live(move || {
        let buttons = BUTTONS
            .iter()
            .enumerate()
            .filter(|(_, (of, ..))| player.buttons().contains(*of));
        list(
            "keys",
            buttons.map(|(index, (_, name, ..))| row(player, index, name, change)),
        )
    });
    let second = live(move || {
        let flip = move || player.is_second.set(!player.is_second.get_untracked());
        let is_plugged = player.facts.get()?.has_second_pad;
        is_plugged.then(|| {
            toggle(
                "",
                "pad",
                "Play the second pad",
                move || player.is_second.get(),
                flip,
            )
        })
    });
    let reset = move || {
        if untrack(|| player.is_ready()) {
            browser::focus(SCREEN);
            player.reset();
        }
    };
    let actions = vec![
        second,
        button("", "rewind", "Reset the console", reset),
        button("", "", "Restore the usual keys", move || {
            change(Keys::default())
        }),
    ];
    group(
        "",
        vec![note("hint", HINT), rows, group("actions", actions)],
    )
}

fn row(
    player: Player,
    index: usize,
    name: &'static str,
    change: impl Fn(Keys) + 'static,
) -> AnyView {
    let listening = RwSignal::new(false);
    let hear = move |event: KeyboardEvent| {
        let code = event.code();
        if !listening.get_untracked() || code == "Tab" {
            return;
        }
        event.prevent_default();
        listening.set(false);
        // The screen leaves these to the browser or, for Escape, to pausing.
        let reserved = ["Escape", "Control", "Alt", "Meta"]
            .iter()
            .any(|key| code.starts_with(key));
        if !reserved && !code.is_empty() {
            let mut keys = player.keys.get_untracked();
            keys.assign(index, code);
            change(keys);
        }
    };
    let key = live(move || match listening.get() {
        true => "press a key".into(),
        false => key_name(&player.keys.read().0[index]),
    });
    view! {
        <li>
            <button
                on:click=move |_| listening.set(true) on:keydown=hear
                on:keyup=|event| event.prevent_default() on:blur=move |_| { listening.try_set(false); }
            >
                {name} " " <kbd>{key}</kbd>
            </button>
        </li>
    }
    .into_any()
}

/// A key's code as it is printed on the key.
pub fn key_name(code: &str) -> String {
    match code {
        "ArrowUp" => "↑",
        "ArrowDown" => "↓",
        "ArrowLeft" => "←",
        "ArrowRight" => "→",
        _ => code.trim_start_matches("Key").trim_start_matches("Digit"),
    }
    .into()
}

/// The keys in one line, for a first visit.
#[component]
pub fn KeyLegend() -> impl IntoView {
    let player = expect_context::<Player>();
    let entries = live(move || {
        let keys = BUTTONS.iter().zip(player.keys.get().0);
        let keys = keys.filter(|((of, ..), _)| player.buttons().contains(*of));
        let entry = |((_, name, usual, _), code): (&(_, &'static str, &str, _), String)| {
            let is_plain_arrow = usual.starts_with("Arrow") && code == *usual;
            view! { <span><kbd>{key_name(&code)}</kbd>{(!is_plain_arrow).then_some(*name)}</span> }
        };
        keys.map(entry).collect_view()
    });
    view! { <p class="legend">{entries}</p> }.into_any()
}
