//! What makes a site an archive: the page about it, atlases, exhibits, the visitor's collection, and
//! clips. It is a [`tool`].

mod about;
mod atlas;
mod clip;
mod collection;
mod exhibit;
mod prose;
mod site;
mod video;

use std::sync::Arc;

use js_sys::Function;
use leptos::prelude::*;
use moments_app::{
    tool::{self, Page, Subject},
    ui::parts::{alert, live},
};
use moments_site::route::Route;
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlElement;

use crate::site::Site;

const STYLES: &str = include_str!("../../../assets/styles/archive.css");

fn main() {}

/// See [`tool::mount`].
#[wasm_bindgen]
pub fn mount(element: HtmlElement, page: Function) -> Function {
    tool::mount(element, page, STYLES, panel)
}

fn panel(page: Page) -> AnyView {
    let (subject, page) = (page.subject, StoredValue::new(page));
    live(move || {
        let (address, catalog, dropped) = match subject.get()? {
            Subject::Archive {
                address,
                catalog,
                dropped,
            } => (address, catalog, dropped),
            Subject::Clip => return Some(untrack(|| clip::clip(page))),
            _ => return None,
        };
        let site = match moments_stored::decode(&catalog) {
            Ok(catalog) => Site {
                page,
                catalog: StoredValue::new(Arc::new(catalog)),
            },
            Err(error) => return Some(alert(error.to_string(), None)),
        };
        dropped
            .into_iter()
            .for_each(|file| exhibit::open_file(site, file.0));
        Some(untrack(|| match address.parse() {
            Ok(Route::Atlas(game)) => atlas::atlas(site, &game),
            Ok(Route::Exhibit(name)) => exhibit::published(site, &name),
            Ok(Route::Collection(data)) if data.is_empty() => collection::collection(site),
            Ok(Route::Collection(data)) => exhibit::shared(site, &data),
            _ => about::about(site),
        }))
    })
}
