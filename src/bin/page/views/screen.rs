//! The console's picture, what lies over it, and the keyboard while it has the focus.

use leptos::{ev, html::Canvas, prelude::*};
use moments_app::{
    messages::{Still, replay::Missing},
    ui::{
        browser,
        parts::{group, icon, live, meter, note, trouble},
    },
};
use web_sys::KeyboardEvent;

use super::{
    catalog::work_meter,
    thumb::{frame, still},
};
use crate::{
    intake,
    player::{Keys, Mode, OpenMoment, Preferences, Stage},
    roms::Roms,
};

/// Selects the element that takes the game's keys.
pub const SCREEN: &str = ".screen canvas";

const STILL: &str = "The picture of this moment";

#[component]
pub fn Screen() -> impl IntoView {
    let (moment, Preferences { keys, .. }) = (expect_context::<OpenMoment>(), expect_context());
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move || {
        if let (Some(canvas), Some(picture)) = (canvas.get(), &*moment.output.picture.read()) {
            browser::paint(&canvas, picture);
        }
    });
    let is_ready = Memo::new(move |_| moment.is_ready());
    Effect::new(move || {
        // An embedded player must not take the keyboard from the page around it.
        if is_ready.get() && document().has_focus().unwrap_or(false) {
            queue_microtask(|| browser::focus(SCREEN));
        }
    });
    let release = window_event_listener(ev::keyup, move |event| {
        let button = keys.read_untracked().button(&event.code());
        moment.pad.release(button.unwrap_or_default());
    });
    on_cleanup(move || release.remove());

    // A Memo, so that a refused file does not replace the chooser that has the focus.
    let missing = Memo::new(move |_| match &*moment.stage.read() {
        Stage::NeedsRom(missing, _) => Some(missing.clone()),
        _ => None,
    });
    let still = live(move || {
        let facts = moment.facts.get().filter(|_| !is_ready.get())?;
        match &facts.picture {
            Some(url) => {
                let (url, altered) = (url.clone(), facts.place.citation.altered);
                let still = RwSignal::new(Still { url, altered });
                Some(frame(still, Some(facts.platform), STILL))
            }
            None => Some(still(
                facts.place.link.as_ref()?.id()?.clone(),
                missing.read().is_some(),
                STILL,
            )),
        }
    });
    let label = "Game screen. The game's keys take control, Space pauses and goes on, comma and full stop step.";
    view! {
        <div class="screen" class:ready=move || is_ready.get()>
            <canvas
                node_ref=canvas tabindex=move || is_ready.get().then_some("0") role="application" aria-label=label
                on:keydown=move |event| press(moment, keys, &event) on:click=move |_| moment.transport.take_control()
            />
            {still}
            <Overlay />
        </div>
        {live(move || missing.get().map(rom_prompt))}
    }
    .into_any()
}

fn press(moment: OpenMoment, keys: RwSignal<Keys>, event: &KeyboardEvent) {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return;
    }
    let (code, transport) = (event.code(), moment.transport);
    let button = keys.read_untracked().button(&code);
    match (button, code.as_str()) {
        (Some(button), _) if !event.repeat() => {
            moment.pad.press(button);
            transport.take_control();
        }
        (Some(_), _) => {}
        (_, "Space") if transport.mode.get_untracked() == Mode::Paused => transport.resume(),
        (_, "Space" | "Escape") => transport.pause(),
        (_, "Comma") => transport.step_back(),
        (_, "Period") => transport.step_forward(),
        _ => return,
    }
    event.prevent_default();
}

#[component]
fn Overlay() -> impl IntoView {
    let moment = expect_context::<OpenMoment>();
    let work = live(move || match moment.stage.get() {
        Stage::Loading(progress) => work_meter(progress, "Rebuilding the moment…"),
        Stage::Failed(cause) => trouble(cause, move || moment.rebuild()),
        Stage::Exact | Stage::NeedsRom(..) => {
            let seeking = moment.transport.seeking.get();
            seeking.map(|progress| meter(Some(progress), "")).into_any()
        }
    });
    let objects = live(move || note("objects", moment.output.objects.get()));
    group("overlay", vec![work, objects])
}

fn rom_prompt(missing: Missing) -> AnyView {
    let moment = expect_context::<OpenMoment>();
    let facts = moment.facts.get_untracked();
    let (name, label) = match missing {
        Missing::Rom => (
            facts.as_ref().map(|facts| facts.source_name.clone()),
            "Choose the ROM",
        ),
        Missing::Base(name) => (
            Some(format!("{name}, which this hack is made from")),
            "Choose the ROM",
        ),
        Missing::Patch => (
            facts
                .as_ref()
                .map(|facts| format!("the patch {}", facts.source_name)),
            "Choose the patch",
        ),
        Missing::Firmware(name) => (Some(format!("the {name}")), "Choose the firmware"),
    };
    let has_play = facts.is_some_and(|facts| {
        facts
            .place
            .link
            .as_ref()
            .is_some_and(|l| !l.play.is_empty())
    });
    let refusal = live(move || match moment.stage.get() {
        Stage::NeedsRom(_, Some(cause)) => {
            Some(view! { <p class="trouble" role="alert">{cause}</p> })
        }
        _ => None,
    });
    let roms = expect_context::<Roms>();
    let choose = move |change| {
        intake::picked(&change)
            .into_iter()
            .for_each(|file| roms.add(file))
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
                <span>{label}</span>
                <input type="file" data-rom="" on:change=choose />
            </label>
            {refusal}
        </div>
    }
    .into_any()
}
