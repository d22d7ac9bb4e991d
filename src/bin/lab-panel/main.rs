//! The lab's panel: finding where a game keeps a number, watching its memory, and naming variables.
//! It is a [`tool`], shown beside the player.

mod encodings;
mod lab;
mod memory;
mod naming;
mod ram_search;

use js_sys::Function;
use leptos::prelude::*;
use moments_app::{
    tool::{self, Page},
    ui::{
        fetched::fetched,
        parts::{group, later, live, note, section},
    },
};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlElement;

use crate::{
    lab::Lab,
    memory::MemoryViewer,
    naming::{Form, Naming},
    ram_search::RamSearch,
};

const NO_CONSOLE: &str = "The lab reads the console's memory, so it needs the game running.";

const STYLES: &str = include_str!("../../../assets/styles/lab.css");

fn main() {}

/// See [`tool::mount`].
#[wasm_bindgen]
pub fn mount(element: HtmlElement, page: Function) -> Function {
    tool::mount(element, page, STYLES, panel)
}

fn panel(page: Page) -> AnyView {
    let console = page.console;
    let has_console = Memo::new(move |_| console.read().is_some());
    let page = StoredValue::new(page);
    live(move || match has_console.get() {
        false => note("hint", NO_CONSOLE),
        true => fetched(
            move |meter| lab::first_report(page.get_value(), meter),
            move |report| sections(Lab::new(page.get_value(), report)),
        ),
    })
}

fn sections(lab: Lab) -> AnyView {
    provide_context(lab);
    provide_context(Form::default());
    let parts = vec![
        section("Find a variable", "", RamSearch().into_any()),
        section("Memory", "", later(|| MemoryViewer().into_any())),
        section("Name a variable", "", later(|| Naming().into_any())),
    ];
    group("lab", parts)
}
