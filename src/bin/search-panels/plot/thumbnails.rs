//! Pictures over a map's points. More of them find room as it is zoomed.

use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use moments_app::{
    messages::replay::Thumbnail,
    ui::{parts::live, thumb::picture, words::percent},
};
use wasm_bindgen_futures::spawn_local;

use super::State;

/// How long the view rests before they are chosen anew.
const REST_MS: u32 = 200;

pub fn thumbnails(state: State) -> AnyView {
    Effect::new(move |_: Option<Timeout>| {
        let viewport = state.viewport.get();
        Timeout::new(REST_MS, move || {
            if let Some(size) = state.size() {
                state
                    .pictured
                    .set(state.drawing.read_value().pictured(viewport, size));
            }
        })
    });
    view! {
        <For each=move || state.pictured.get() key=|index| *index children=move |index| thumbnail(state, index) />
    }
    .into_any()
}

fn thumbnail(state: State, index: usize) -> AnyView {
    let (still, page, drawing) = (RwSignal::new(None), state.page.get_value(), state.drawing);
    if let Some(id) = drawing.read_value().id(index) {
        // A point whose picture is out of reach stays a point.
        spawn_local(async move { drop(still.try_set(page.call(Thumbnail(id), drop).await.ok())) });
    }
    let style = move || {
        let [x, y] = drawing
            .read_value()
            .place(index, state.viewport.get())
            .map(percent);
        format!("left:{x};top:{y}")
    };
    let class = if drawing.read_value().is_marked(index) {
        "pin marked"
    } else {
        "pin"
    };
    view! { <span class=class style=style aria-hidden="true">{live(move || still.get().map(picture))}</span> }.into_any()
}
