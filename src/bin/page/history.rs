//! The address bar, and where the page was scrolled to at each address.

use std::{cell::Cell, rc::Rc};

use gloo::events::EventListener;
use leptos::prelude::*;
use moments_app::ui::{browser, remembered::recall};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

/// How long a page may take to grow to its former height, in milliseconds.
const REGROWTH_MS: f64 = 1500.0;

pub fn fragment() -> String {
    location().hash().unwrap_or_default()
}

/// Writes the address bar without changing the page.
pub fn set_address(fragment: &str, new_entry: bool) {
    let Ok(history) = window().history() else {
        return;
    };
    if new_entry {
        scroll_position().set(window().scroll_y().unwrap_or_default());
    }
    // Browsers limit how often this may be done; the next change catches up.
    let _ = match new_entry {
        true => history.push_state_with_url(&JsValue::NULL, "", Some(fragment)),
        false => history.replace_state_with_url(&JsValue::NULL, "", Some(fragment)),
    };
}

/// Scrolls to where the visitor left the present address. The browser does that once, before the
/// page has its content, so this holds the position until it has or the visitor moves.
pub fn restore_scroll() {
    let (address, top) = (fragment(), scroll_position().take());
    if top == 0.0 {
        return;
    }
    spawn_local(async move {
        let has_moved = Rc::new(Cell::new(false));
        let _listeners = ["wheel", "pointerdown", "keydown"].map(|name| {
            let has_moved = has_moved.clone();
            EventListener::new(&window(), name, move |_| has_moved.set(true))
        });
        let end = browser::next_refresh().await + REGROWTH_MS;
        while browser::next_refresh().await < end && !has_moved.get() && fragment() == address {
            window().scroll_to_with_x_and_y(0.0, top);
        }
    });
}

fn scroll_position() -> Rc<Cell<f64>> {
    recall("scroll", Cell::new(0.0))
}
