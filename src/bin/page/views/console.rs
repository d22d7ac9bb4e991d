//! The screen and its controls.

use leptos::prelude::*;
use moments_app::ui::shape::screen_shape;
use moments_app::ui::{browser, parts::later};
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusEvent, MouseEvent};

use super::{
    keys::KeyLegend,
    screen::{SCREEN, Screen},
    touch::TouchPad,
    transport::TransportBar,
};
use crate::player::{OpenMoment, Stage};

#[component]
pub fn Console() -> impl IntoView {
    let moment = expect_context::<OpenMoment>();
    let replay = move || match *moment.stage.read() {
        Stage::Loading(_) => "loading",
        Stage::NeedsRom(..) => "needs-rom",
        Stage::Exact => "exact",
        Stage::Failed(_) => "failed",
    };
    let state = move || {
        let settled = moment.is_ready() && !moment.transport.is_moving.get();
        moment
            .position
            .place
            .get()
            .filter(|_| settled)
            .map(|place| place.citation.state)
    };
    let frame = move || {
        moment
            .is_ready()
            .then(|| moment.transport.span.get().now.to_string())
    };
    // The game's keys go to the screen, so it must not run on once the focus is elsewhere.
    let leave = move |event: FocusEvent| {
        let next = event
            .related_target()
            .and_then(|next| next.dyn_into::<Element>().ok());
        match next.map(|next| next.closest(".player")) {
            Some(Ok(Some(_))) => {}
            Some(_) => moment.transport.pause(),
            None => moment.transport.interrupt(),
        }
    };
    // A click with a pointer, unlike one by key, has a count.
    let give_back = |click: MouseEvent| {
        if click.detail() > 0 {
            browser::focus(SCREEN);
        }
    };
    view! {
        <section
            class="player" aria-label="Player" tabindex="-1" style=move || screen_shape(moment.platform())
            data-replay=replay data-state-hash=state data-frame=frame
            on:focusout=leave on:click=give_back
        >
            <Screen />
            <fieldset disabled=move || !moment.is_ready()>
                {later(|| TouchPad().into_any())}
                {later(|| TransportBar().into_any())}
                {later(|| KeyLegend().into_any())}
            </fieldset>
        </section>
    }
    .into_any()
}
