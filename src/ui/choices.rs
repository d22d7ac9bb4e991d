//! The lists and buttons of tools, whose state comes from elsewhere.

use leptos::prelude::*;
use web_sys::HtmlSelectElement;

use super::parts::{button, live};

/// A list to choose from. Without a `chosen` option, it shows a prompt and acts as a menu.
pub fn choice(
    label: &'static str,
    options: Vec<String>,
    chosen: Signal<Option<usize>>,
    choose: impl Fn(usize) + 'static,
) -> AnyView {
    let option = |(place, text): (usize, String)| view! { <option prop:selected=move || chosen.get() == Some(place)>{text}</option> };
    let prompt =
        view! { <option hidden prop:selected=move || chosen.get().is_none()>"Choose…"</option> };
    let changed = move |event| {
        let list = event_target::<HtmlSelectElement>(&event);
        let place = usize::try_from(list.selected_index() - 1);
        if chosen.get_untracked().is_none() {
            list.set_selected_index(0);
        }
        place.into_iter().for_each(&choose);
    };
    let options = options.into_iter().enumerate().map(option).collect_view();
    view! { <label class="field"><span>{label}</span><select on:change=changed>{prompt}{options}</select></label> }.into_any()
}

/// A button that can be pressed only while something holds.
pub fn guarded(
    (class, picture, label): (&'static str, &'static str, &'static str),
    is_allowed: impl Fn() -> bool + Send + 'static,
    action: impl Fn() + 'static,
) -> AnyView {
    view! { <fieldset disabled=move || !is_allowed()>{button(class, picture, label, action)}</fieldset> }.into_any()
}

/// A part that is drawn anew only when `key` gives another value, and so keeps the focus otherwise.
pub fn keyed<K: Clone + PartialEq + Send + Sync + 'static>(
    key: impl Fn() -> K + Send + Sync + 'static,
    draw: impl Fn(K) -> AnyView + Copy + Send + 'static,
) -> AnyView {
    let key = Memo::new(move |_| key());
    // A part of its own, so that no element of the last is used again.
    live(move || {
        let key = key.get();
        live(move || untrack(|| draw(key.clone())))
    })
}
