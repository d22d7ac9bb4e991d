//! The editor of bots: a diagram, the controls that run it, and suggestions. It is a [`tool`].

mod controls;
mod diagram;
mod document;
mod editor;
mod files;
mod geometry;
mod inspector;
mod measuring;
mod running;
mod shelf;
mod storage;
mod suggestions;

use js_sys::Function;
use leptos::prelude::*;
use moments_app::{
    tool::{self, Page},
    ui::parts::later,
};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::{HtmlElement, KeyboardEvent};

use crate::{editor::Editor, measuring::Measured};

const STYLES: &str = include_str!("../../../assets/styles/bots.css");

fn main() {}

/// See [`tool::mount`].
#[wasm_bindgen]
pub fn mount(element: HtmlElement, page: Function) -> Function {
    tool::mount(element, page, STYLES, panel)
}

fn panel(page: Page) -> AnyView {
    let editor = Editor::new(page);
    provide_context(editor);
    provide_context(Measured::new(editor));
    files::follow_subject(editor);
    let shortcut = move |key: KeyboardEvent| {
        let is_typing = event_target::<web_sys::Element>(&key)
            .matches("input")
            .unwrap_or(false);
        match key.key().to_lowercase().as_str() {
            _ if is_typing || !(key.ctrl_key() || key.meta_key()) => return,
            "z" if !key.shift_key() => editor.change(document::Document::undo),
            "z" | "y" => editor.change(document::Document::redo),
            _ => return,
        }
        key.prevent_default();
    };
    view! {
        {files::heading()}
        <div class="drawing" on:keydown=shortcut>{later(diagram::diagram)}{later(inspector::inspector)}</div>
        <div class="running">{later(running::running)}</div>
        <div class="finding">{later(suggestions::suggestions)}{later(files::own_bots)}</div>
    }
    .into_any()
}
