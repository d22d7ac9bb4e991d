//! The page of one moment. It owns that moment's state, which ends when the address changes.

use leptos::prelude::*;
use moments_app::{
    messages::replay::{Neighbour, Place, Source},
    ui::{
        browser,
        parts::{later, list, live, section, text_link},
        shape::screen_shape,
    },
};
use moments_site::route::Route;

use super::{
    about::About, card::tile, console::Console, keys::KeyChooser, results::Scenes, saved::SavedList,
};
use crate::{app::App, player::OpenMoment, roms::Roms, search::Search};

#[component]
pub fn MomentPage() -> impl IntoView {
    let search = expect_context::<Search>();
    let has_results = Memo::new(move |_| search.results.read().is_some());
    let back = live(move || {
        let href = Route::Search(search.link.get()).to_string();
        has_results
            .get()
            .then(|| text_link("back", href, "previous", "Results"))
    });
    let results = live(move || {
        has_results
            .get()
            .then(|| later(|| section("Your results", "", Scenes().into_any())))
    });
    let source = |route| match route {
        Route::Moment(link) => Some(Source::Link(link)),
        Route::Saved(key) => Some(Source::Saved(key)),
        _ => None,
    };
    vec![back, with_open_moment(source, whole), results]
}

#[component]
pub fn EmbedPage() -> impl IntoView {
    let source = |route| match route {
        Route::Embed(link) => Some(Source::Link(link)),
        _ => None,
    };
    with_open_moment(source, embedded)
}

/// Opens a moment for the views within the present one.
pub fn open(source: Source) -> OpenMoment {
    let moment = OpenMoment::new(expect_context(), expect_context(), source);
    provide_context(moment);
    expect_context::<Roms>().offer_to(moment);
    moment
}

/// Opens and draws the moment that `source` finds in the address, anew each time that is followed.
fn with_open_moment(
    source: fn(Route) -> Option<Source>,
    draw: fn(OpenMoment) -> AnyView,
) -> AnyView {
    let app = expect_context::<App>();
    live(move || {
        let source = source(app.route.get().ok()?)?;
        let moment = open(source);
        Effect::new(move || {
            let place = moment.position.place.get();
            browser::set_title(&place.as_ref().map_or_else(String::new, name));
        });
        // A part of its own, so that no element of the last moment is used again for this one.
        Some(live(move || untrack(|| draw(moment))))
    })
}

fn name(Place { citation, .. }: &Place) -> String {
    format!("{}, {}", citation.title, citation.frame_in_words())
}

fn whole(moment: OpenMoment) -> AnyView {
    let place = moment.position.place;
    let rom = Memo::new(move |_| Some(place.read().as_ref()?.citation.rom.clone()));
    let saves = live(move || {
        rom.get()
            .filter(|_| moment.is_ready())
            .map(|rom| later(move || view! { <SavedList rom=rom.clone() /> }.into_any()))
    });
    view! {
        <div class="moment" style=move || screen_shape(moment.platform())>
            <div>
                <Console />
                {later(|| KeyChooser().into_any())}
            </div>
            {later(|| About().into_any())}
        </div>
        {later(move || neighbours(moment))}
        {saves}
    }
    .into_any()
}

fn embedded(moment: OpenMoment) -> AnyView {
    let credit = live(move || {
        let place = moment.position.place.get()?;
        let text = format!("{} · open in Moments", name(&place));
        let href = format!("{}{}", browser::page_address(), Route::Moment(place.link?));
        Some(view! { <a href=href target="_blank">{text}</a> })
    });
    view! { <Console /><h1 class="credit">{credit}</h1> }.into_any()
}

fn neighbours(moment: OpenMoment) -> AnyView {
    let side = |heading, moments: &[Neighbour]| {
        let tiles = moments.iter().map(|of| tile(of.id.clone(), of.frame, None));
        (!moments.is_empty()).then(|| section(heading, "", list("tiles", tiles)))
    };
    let sides = Memo::new(move |_| {
        let place = moment.position.place.get()?;
        Some((place.before, place.after))
    });
    live(move || {
        let (before, after) = sides.get()?;
        Some(
            view! { <div class="neighbours">{side("Before", &before)}{side("After", &after)}</div> },
        )
    })
}
