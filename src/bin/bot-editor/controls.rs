//! The editor's fields, choices and buttons.

use leptos::prelude::*;
use moments_app::ui::parts::{button, live};
use web_sys::HtmlSelectElement;

/// When a field hands on its text.
#[derive(Clone, Copy, PartialEq)]
pub enum Commit {
    AtEachKey,
    /// When it is left, or at Enter. It then shows its value again, which may have stayed as it was.
    AtEnd,
}

pub fn field(
    (label, example): (&'static str, &'static str),
    commit: Commit,
    value: impl Fn() -> String + Send + Sync + 'static,
    set: impl Fn(String) + Clone + 'static,
) -> AnyView {
    let (value, ended) = (Memo::new(move |_| value()), set.clone());
    let typed = move |event| {
        if commit == Commit::AtEachKey {
            set(event_target_value(&event));
        }
    };
    let end = move |event| {
        // Leaving the page takes the focus from a field that is already gone.
        if commit == Commit::AtEnd && value.try_get_untracked().is_some() {
            ended(event_target_value(&event));
            event_target::<web_sys::HtmlInputElement>(&event).set_value(&value.get_untracked());
        }
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input
                type="text" placeholder=example maxlength="4096" spellcheck="false" autocapitalize="off" autocomplete="off"
                prop:value=move || value.get() on:input=typed on:change=end
            />
        </label>
    }
    .into_any()
}

/// A list to choose from. Without a `chosen` option, it shows a prompt and acts as a menu.
pub fn choice(
    label: &'static str,
    options: Vec<String>,
    chosen: Option<usize>,
    choose: impl Fn(usize) + 'static,
) -> AnyView {
    let option = |(place, text): (usize, String)| view! { <option selected=Some(place) == chosen>{text}</option> };
    let prompt = chosen
        .is_none()
        .then(|| view! { <option selected hidden>"Choose…"</option> });
    let changed = move |event| {
        let list = event_target::<HtmlSelectElement>(&event);
        let place = usize::try_from(list.selected_index() - i32::from(chosen.is_none()));
        if chosen.is_none() {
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
