//! The console's picture, what lies over it, and the keyboard while it has the focus.

use leptos::{ev, html::Canvas, prelude::*};
use web_sys::KeyboardEvent;

use super::{
    parts::{group, icon, live, meter, note, trouble},
    thumb::{frame, still},
};
use crate::{
    browser, intake,
    player::{Mode, Player, Stage},
};

/// Selects the element that takes the game's keys.
pub const SCREEN: &str = ".screen canvas";

const STILL: &str = "The picture of this moment";

#[component]
pub fn Screen() -> impl IntoView {
    let player = expect_context::<Player>();
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move || {
        if let (Some(canvas), Some(picture)) = (canvas.get(), &*player.picture.read()) {
            browser::paint(&canvas, picture);
        }
    });
    let is_ready = Memo::new(move |_| player.is_ready());
    Effect::new(move || {
        // An embedded player must not take the keyboard from the page around it.
        if is_ready.get() && document().has_focus().unwrap_or(false) {
            queue_microtask(|| browser::focus(SCREEN));
        }
    });
    let release = window_event_listener(ev::keyup, move |event| {
        player.pad().release(
            player
                .keys
                .read_untracked()
                .button(&event.code())
                .unwrap_or_default(),
        );
    });
    on_cleanup(move || release.remove());

    // A Memo, so that a refused file does not replace the chooser that has the focus.
    let needs_rom = Memo::new(move |_| matches!(*player.stage.read(), Stage::NeedsRom(_)));
    let still = live(move || {
        let facts = player.facts.get().filter(|_| !is_ready.get())?;
        match &facts.picture {
            Some(url) => Some(frame(RwSignal::new(url.clone()), STILL)),
            None => Some(still(facts.place.link.clone()?.id, needs_rom.get(), STILL)),
        }
    });
    let label =
        "Game screen. The game's keys take control, Escape pauses, comma and full stop step.";
    view! {
        <div class="screen" class:ready=move || is_ready.get()>
            <canvas
                node_ref=canvas tabindex=move || is_ready.get().then_some("0") role="application" aria-label=label
                on:keydown=move |event| press(player, &event) on:click=move |_| player.take_control()
            />
            {still}
            <Overlay />
        </div>
        {live(move || needs_rom.get().then(RomPrompt))}
    }
    .into_any()
}

fn press(player: Player, event: &KeyboardEvent) {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return;
    }
    let code = event.code();
    let button = player.keys.read_untracked().button(&code);
    match (button, code.as_str()) {
        (Some(button), _) if !event.repeat() => {
            player.pad().press(button);
            player.take_control();
        }
        (Some(_), _) => {}
        (_, "Space") if player.mode.get_untracked() == Mode::Paused => player.take_control(),
        (_, "Space" | "Escape") => player.pause(),
        (_, "Comma") => player.step_back(),
        (_, "Period") => player.step_forward(),
        _ => return,
    }
    event.prevent_default();
}

#[component]
fn Overlay() -> impl IntoView {
    let player = expect_context::<Player>();
    let work = live(move || match player.stage.get() {
        Stage::Loading(progress) => meter(progress, "Rebuilding the moment…"),
        Stage::Failed(cause) => trouble(cause, move || player.retry()),
        Stage::Exact | Stage::NeedsRom(_) => {
            let seeking = player.seeking.get();
            seeking.map(|progress| meter(Some(progress), "")).into_any()
        }
    });
    let objects = live(move || note("objects", player.objects.get()));
    group("overlay", vec![work, objects])
}

#[component]
fn RomPrompt() -> impl IntoView {
    let player = expect_context::<Player>();
    let facts = player.facts.get_untracked();
    let name = facts.as_ref().map(|facts| facts.source_name.clone());
    let has_play = facts.is_some_and(|facts| {
        facts
            .place
            .link
            .as_ref()
            .is_some_and(|l| !l.play.is_empty())
    });
    let refusal = live(move || match player.stage.get() {
        Stage::NeedsRom(Some(cause)) => Some(view! { <p class="trouble" role="alert">{cause}</p> }),
        _ => None,
    });
    let choose = move |change| {
        intake::picked(&change)
            .into_iter()
            .for_each(|file| player.add_rom(file))
    };
    view! {
        <div class="rom-prompt">
            <p>
                "To play on, choose your copy of " <strong>{name}</strong>
                ". It is checked by its hash, and never leaves this browser."
                {has_play.then_some(" Until then, the picture is of the moment that this play began at.")}
            </p>
            <label class="button primary chooser">
                {icon("pad")}
                <span>"Choose the ROM"</span>
                <input type="file" data-rom="" on:change=choose />
            </label>
            {refusal}
        </div>
    }
    .into_any()
}
