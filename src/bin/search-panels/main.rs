//! The parts of searching and browsing that the first page can do without. It is a [`tool`], which the page
//! mounts once for each [`Subject`].

mod corners;
mod footage;
mod frame;
mod picture;
mod plot;
mod script;
mod video;

use js_sys::Function;
use leptos::prelude::*;
use moments_app::{
    tool::{self, Page, Subject},
    ui::parts::live,
};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlElement;

const STYLES: &str = include_str!("../../../assets/styles/panels.css");

fn main() {}

/// See [`tool::mount`].
#[wasm_bindgen]
pub fn mount(element: HtmlElement, page: Function) -> Function {
    tool::mount(element, page, STYLES, panel)
}

fn panel(page: Page) -> AnyView {
    let (subject, page) = (page.subject, StoredValue::new(page));
    // A picture follows its query by itself, and keeps what the visitor has typed or opened.
    let kind = Memo::new(move |_| subject.read().as_ref().map(std::mem::discriminant));
    live(move || {
        kind.get()?;
        let shown = match subject.get_untracked()? {
            Subject::Picture { index, file, .. } => {
                untrack(|| picture::query_picture(page, index, file.0))
            }
            Subject::Frame(lead, matched) => {
                subject.track();
                frame::very_frame(page, lead, matched)
            }
            Subject::Video(video) => untrack(|| video::timeline(page, video)),
            Subject::Script(game) => script::script(page, game),
            Subject::Plot(plot) => untrack(|| plot::plot(page, plot)),
            _ => return None,
        };
        Some(shown)
    })
}
