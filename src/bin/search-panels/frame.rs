//! The very frame of a query's picture: a way to play from it, and to flip between the two.

use leptos::prelude::*;
use moments_app::{
    messages::{
        replay::{Lead, Pinpoint, Pinpointed},
        search::Match,
    },
    tool::Page,
    ui::{
        fetched::fetched,
        parts::{button, icon, live, toggle},
    },
};
use moments_site::route::Route;

/// If only the game has been found, a frame is offered only when nothing differs.
pub fn very_frame(page: StoredValue<Page>, lead: Lead, matched: Match) -> AnyView {
    fetched(
        move |meter| {
            let (page, call) = (page.get_value(), Pinpoint(lead.clone()));
            async move { page.call(call, move |progress| meter.show(progress)).await }
        },
        move |found: Pinpointed| {
            (found.is_same || matched >= Match::Place)
                .then(|| draw(found))
                .into_any()
        },
    )
}

fn draw(
    Pinpointed {
        place,
        is_same,
        ours,
        theirs,
    }: Pinpointed,
) -> AnyView {
    let (heading, detail) = match &place {
        Some((_, citation)) => (
            if is_same {
                "The exact frame"
            } else {
                "The closest frame"
            },
            citation.frame_in_words(),
        ),
        None => (
            "The closest moment",
            "Drop your ROM of the game here to find the exact frame.".into(),
        ),
    };
    let play = place.map(|(link, citation)| {
        let href = Route::Moment(link).to_string();
        view! { <a class="button primary" href=href data-exact-frame=citation.frame>{icon("play")}"Play from it"</a> }
    });
    let (is_open, mark) = (
        RwSignal::new(false),
        ours.altered
            .then(|| view! { <span class="altered">"Altered"</span> }),
    );
    let urls = [ours.url.clone(), theirs];
    let compare = toggle(
        "",
        "",
        "Compare",
        move || is_open.get(),
        move || is_open.update(|open| *open = !*open),
    );
    view! {
        <div class="pinpointed">
            <span class="thumb"><img src=ours.url alt="" />{mark}</span>
            <div>
                <h2>{heading}</h2>
                <p class="hint">{detail}</p>
                <div class="actions">{play}{compare}</div>
            </div>
        </div>
        {live(move || is_open.get().then(|| flipper(urls.clone())))}
    }
    .into_any()
}

/// Both pictures in one place, so that whatever differs seems to move.
fn flipper([ours, theirs]: [String; 2]) -> AnyView {
    let shows_theirs = RwSignal::new(true);
    let flip = move || shows_theirs.update(|shows| *shows = !*shows);
    let caption = move || {
        if shows_theirs.get() {
            "Your picture"
        } else {
            "Our frame"
        }
    };
    view! {
        <figure class="flipper">
            <div on:click=move |_| flip()>
                <img src=ours alt="Our frame" />
                <img src=theirs alt="Your picture, laid over it" hidden=move || !shows_theirs.get() />
            </div>
            <figcaption class="actions">{button("", "rewind", "Flip", flip)}<span role="status">{live(caption)}</span></figcaption>
        </figure>
    }
    .into_any()
}
