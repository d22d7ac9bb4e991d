//! The lab: finding where a game keeps a number, watching its memory, and naming variables.

mod memory;
mod naming;
mod ram_search;

use leptos::prelude::*;
use moments_app::messages::lab::ENCODINGS;

use self::{
    memory::MemoryViewer,
    naming::{Form, Naming},
    ram_search::RamSearch,
};
use super::parts::{facts, group, later, live, note, section};
use crate::player::Player;

#[component]
pub fn LabPanel() -> impl IntoView {
    let player = expect_context::<Player>();
    provide_context(Form::default());
    let is_ready = Memo::new(move |_| player.is_ready());
    live(move || {
        if !is_ready.get() {
            return note(
                "hint",
                "The lab reads the console's memory, so it needs the game running.",
            );
        }
        let parts = vec![
            section("Find a variable", "", RamSearch().into_any()),
            section("Memory", "", later(|| MemoryViewer().into_any())),
            section("Name a variable", "", later(|| Naming().into_any())),
        ];
        group("lab", parts)
    })
}

/// The game's variables, which follow the play.
#[component]
pub fn Variables() -> impl IntoView {
    let variables = expect_context::<Player>().variables;
    group("variables", vec![live(move || facts(variables.get()))])
}

/// A choice among the ways to read a number from RAM.
fn encodings(label: &'static str, chosen: Signal<u32>, choose: Box<dyn Fn(u32)>) -> AnyView {
    let option = |(index, (.., name)): (u32, (u8, bool, &'static str))| {
        view! { <option value=index.to_string() prop:selected=move || chosen.get() == index>{name}</option> }
    };
    let change = move |event| choose(event_target_value(&event).parse().unwrap_or_default());
    view! {
        <label class="field">
            <span>{label}</span>
            <select on:change=change>{(0..).zip(ENCODINGS).map(option).collect_view()}</select>
        </label>
    }
    .into_any()
}
