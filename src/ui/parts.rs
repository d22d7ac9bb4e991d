//! Small pieces that many components use. Each has one concrete type, which keeps the module small.

use leptos::prelude::*;

use super::{slices::soon, words};
use crate::{
    failure::{Failure, Remedy},
    messages::{Progress, Rows},
};

/// One of the pictures of assets/sprites.svg, or nothing for an empty name.
pub fn icon(name: &str) -> AnyView {
    if name.is_empty() {
        return ().into_any();
    }
    let address = format!("#icon-{name}");
    view! { <svg class="icon" aria-hidden="true"><use href=address /></svg> }.into_any()
}

/// A button. With the class `square` only its icon shows, and its label is a tooltip.
pub fn button(
    class: &'static str,
    picture: &str,
    label: impl Into<String>,
    action: impl Fn() + 'static,
) -> AnyView {
    any_button(class, picture, label.into(), None, Box::new(action))
}

/// A button that is on or off.
pub fn toggle(
    class: &'static str,
    picture: &str,
    label: &str,
    is_on: impl Fn() -> bool + Send + Sync + 'static,
    action: impl Fn() + 'static,
) -> AnyView {
    let pressed = Some(Signal::derive(is_on));
    any_button(class, picture, label.into(), pressed, Box::new(action))
}

fn any_button(
    class: &'static str,
    picture: &str,
    label: String,
    pressed: Option<Signal<bool>>,
    action: Box<dyn Fn()>,
) -> AnyView {
    let tooltip = class.contains("square").then(|| label.clone());
    let pressed = pressed.map(|on| move || if on.get() { "true" } else { "false" });
    view! {
        <button type="button" class=format!("button {class}") title=tooltip aria-pressed=pressed on:click=move |_| action()>
            {icon(picture)}
            <span>{label}</span>
        </button>
    }
    .into_any()
}

/// A part of the page that is drawn anew whenever a signal that it reads changes.
pub fn live<V: IntoView>(draw: impl Fn() -> V + Send + 'static) -> AnyView {
    any_live(Box::new(move || draw().into_any()))
}

fn any_live(draw: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
    draw.into_any()
}

/// A part that is drawn in a later task, so that many of them do not hold up the page.
pub fn later(draw: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    any_later(Box::new(draw))
}

fn any_later(draw: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
    let is_due = due_soon();
    live(move || is_due.get().then(|| untrack(&draw)))
}

/// A signal that turns true in a later task.
pub fn due_soon() -> RwSignal<bool> {
    let is_due = RwSignal::new(false);
    soon(Box::new(move || {
        is_due.try_set(true);
    }));
    is_due
}

/// Parts one after the other, in a box whose look `class` chooses.
pub fn group(class: &'static str, parts: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{parts}</div> }.into_any()
}

/// A paragraph whose look `class` chooses.
pub fn note(class: &'static str, text: impl Into<String>) -> AnyView {
    let text: String = text.into();
    view! { <p class=class>{text}</p> }.into_any()
}

/// A link whose look `class` chooses.
pub fn link(class: &'static str, href: impl Into<String>, parts: Vec<AnyView>) -> AnyView {
    any_link(class, href.into(), parts)
}

fn any_link(class: &'static str, href: String, parts: Vec<AnyView>) -> AnyView {
    view! { <a class=class href=href>{parts}</a> }.into_any()
}

/// The same around some words, after an [`icon`] or none.
pub fn text_link(
    class: &'static str,
    href: impl Into<String>,
    picture: &str,
    text: &str,
) -> AnyView {
    link(class, href, vec![icon(picture), text.to_owned().into_any()])
}

/// One item of a [`list`].
pub fn item(parts: Vec<AnyView>) -> AnyView {
    view! { <li>{parts}</li> }.into_any()
}

/// The parts of an item in a list of the class `rows`.
pub fn row(title: String, detail: String, action: AnyView) -> AnyView {
    view! { <strong>{title}</strong><span class="figures">{detail}</span>{action} }.into_any()
}

/// A bar for work under way. `doing` is shown until it is known how far that has come.
pub fn meter(progress: Option<Progress>, doing: &str) -> AnyView {
    let (text, fraction) = match progress {
        None => (doing.into(), None),
        Some(Progress::Bytes { done, total }) => (
            format!(
                "Downloading {} of {}",
                words::size(done),
                words::size(total)
            ),
            Some(done / total),
        ),
        Some(Progress::Frames { done, total }) => (
            format!("Replaying frame {} of {}", done as u32, total as u32),
            Some(done / total),
        ),
    };
    let value = fraction.map(|fraction| ((fraction * 100.0) as u32).to_string());
    view! { <label class="meter"><progress max="100" value=value></progress>{text}</label> }
        .into_any()
}

/// What went wrong, and a way to try again if that can help.
pub fn trouble(Failure { text, remedy }: Failure, retry: impl Fn() + 'static) -> AnyView {
    let label = remedy.map(|remedy| match remedy {
        Remedy::Retry => "Try again",
        Remedy::NewGeneration => "Check the site for updates",
    });
    alert(text, label.map(|label| button("", "", label, retry)))
}

/// What needs the visitor's attention, and what they can do about it.
pub fn alert(text: String, action: Option<AnyView>) -> AnyView {
    view! { <div class="trouble" role="alert"><p>{text}</p>{action}</div> }.into_any()
}

/// A list of names and values.
pub fn facts(rows: Rows) -> AnyView {
    let row = |(name, value)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    view! { <dl class="facts">{rows.into_iter().map(row).collect_view()}</dl> }.into_any()
}

/// A part of a page, under a heading.
pub fn section(heading: &'static str, hint: &'static str, content: AnyView) -> AnyView {
    view! { <section><header><h2>{heading}</h2><p>{hint}</p></header>{content}</section> }
        .into_any()
}

/// A list whose look `class` chooses.
pub fn list(class: &'static str, items: impl IntoIterator<Item = AnyView>) -> AnyView {
    let items: Vec<AnyView> = items.into_iter().collect();
    view! { <ul class=class role="list">{items}</ul> }.into_any()
}

/// A disclosure whose content is not made, or fetched, until it is first opened.
pub fn fold(summary: impl Into<String>, content: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    any_fold(
        summary.into().into_any(),
        RwSignal::new(false),
        Box::new(content),
    )
}

/// The same with any summary. `is_open` says how it starts, and follows it from then on.
pub fn any_fold(
    summary: AnyView,
    is_open: RwSignal<bool>,
    content: Box<dyn Fn() -> AnyView + Send>,
) -> AnyView {
    let was_opened = Memo::new(move |was: Option<&bool>| was == Some(&true) || is_open.get());
    let follow = move |toggle| {
        is_open.try_set(event_target::<web_sys::Element>(&toggle).has_attribute("open"));
    };
    let content = live(move || was_opened.get().then(|| untrack(&content)));
    view! {
        <details class="fold" open=is_open.get_untracked() on:toggle=follow><summary>{summary}</summary>{content}</details>
    }
    .into_any()
}
