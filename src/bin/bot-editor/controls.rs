//! The editor's fields.

use leptos::prelude::*;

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
