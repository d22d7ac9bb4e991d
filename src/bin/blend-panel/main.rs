//! The page that blends levels. It is a [`tool`], and the search worker runs its model.

mod drawing;
mod ends;
mod painter;
mod result;
mod workbench;

use js_sys::Function;
use leptos::prelude::*;
use moments_app::{
    messages::search::Styles,
    tool::{self, Page},
    ui::{
        fetched::fetched,
        parts::{group, later},
    },
};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlElement;

use crate::workbench::Workbench;

const STYLES: &str = include_str!("../../../assets/styles/blend.css");

fn main() {}

/// See [`tool::mount`].
#[wasm_bindgen]
pub fn mount(element: HtmlElement, page: Function) -> Function {
    tool::mount(element, page, STYLES, panel)
}

fn panel(page: Page) -> AnyView {
    let asking = page.clone();
    let body = fetched(
        move |meter| {
            let page = asking.clone();
            async move {
                page.search(Styles, move |progress| meter.show(progress))
                    .await
            }
        },
        move |styles| {
            let bench = Workbench::new(page.clone(), styles);
            let ends = [0, 1].map(|side| later(move || ends::card(bench, side)));
            group(
                "blend",
                vec![result::result(bench), group("ends", ends.into())],
            )
        },
    );
    view! {
        <h1>"Blend levels"</h1>
        <p class="lead">"Choose two ends, slide between them, and play what comes out on the SNES."</p>
        {body}
    }
    .into_any()
}
