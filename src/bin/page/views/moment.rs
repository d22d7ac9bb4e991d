//! The page of one moment.

use leptos::prelude::*;
use moments_app::messages::replay::{Export, Neighbour, Place};
use moments_site::route::{Route, SearchLink};
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusEvent, MouseEvent};

use super::{
    card::tile,
    cite::Cite,
    keys::{KeyChooser, KeyLegend},
    lab::{LabPanel, Variables},
    parts::{button, facts, fold, group, icon, later, list, live, section, toggle},
    results::Scenes,
    saved::SavedList,
    screen::{SCREEN, Screen},
    touch::TouchPad,
    transport::Transport,
};
use crate::{
    app::App,
    app::permalink,
    browser,
    lab::Lab,
    player::{Player, Stage},
    search::Search,
    words,
};

#[component]
pub fn MomentPage() -> impl IntoView {
    let (search, player) = (expect_context::<Search>(), expect_context::<Player>());
    let has_results = Memo::new(move |_| search.results.read().is_some());
    let back = live(move || {
        let href = Route::Search(search.link.get()).to_string();
        has_results
            .get()
            .then(|| view! { <a class="back" href=href>{icon("previous")}"Results"</a> })
    });
    let results = live(move || {
        has_results
            .get()
            .then(|| later(|| section("Your results", "", Scenes().into_any())))
    });
    let rom = Memo::new(move |_| Some(player.place.read().as_ref()?.citation.rom.clone()));
    let saves = live(move || {
        rom.get()
            .filter(|_| player.is_ready())
            .map(|rom| later(move || view! { <SavedList rom=rom.clone() /> }.into_any()))
    });
    view! {
        {back}
        <div class="moment">
            <div>
                {later(|| Console().into_any())}
                {later(|| fold("Keys, second pad and reset", || KeyChooser().into_any()))}
            </div>
            {later(|| About().into_any())}
        </div>
        {later(|| Neighbours().into_any())}
        {saves}
        {results}
    }
    .into_any()
}

#[component]
pub fn EmbedPage() -> impl IntoView {
    let player = expect_context::<Player>();
    let credit = live(move || {
        let Place { citation, link, .. } = player.place.get()?;
        let text = format!(
            "{}, frame {} · open in Moments",
            citation.title, citation.frame
        );
        Some(view! { <a href=permalink(&Route::Moment(link?)) target="_blank">{text}</a> })
    });
    view! { <Console /><h1 class="credit">{credit}</h1> }.into_any()
}

/// The screen and its controls.
#[component]
fn Console() -> impl IntoView {
    let player = expect_context::<Player>();
    let replay = move || match *player.stage.read() {
        Stage::Loading(_) => "loading",
        Stage::NeedsRom(_) => "needs-rom",
        Stage::Exact => "exact",
        Stage::Failed(_) => "failed",
    };
    let state = move || {
        let settled = player.is_ready() && !player.moving.get();
        player
            .place
            .get()
            .filter(|_| settled)
            .map(|place| place.citation.state)
    };
    let frame = move || player.is_ready().then(|| player.span.get().now.to_string());
    // The game's keys go to the screen, so it must not run on once the focus is elsewhere.
    let leave = move |event: FocusEvent| {
        let next = event
            .related_target()
            .and_then(|next| next.dyn_into::<Element>().ok());
        if next.is_some_and(|next| next.closest(".player").is_ok_and(|found| found.is_none())) {
            player.pause();
        }
    };
    // A click with a pointer, unlike one by key, has a count.
    let give_back = |click: MouseEvent| {
        if click.detail() > 0 {
            browser::focus(SCREEN);
        }
    };
    view! {
        <section
            class="player" aria-label="Player" tabindex="-1"
            data-replay=replay data-state-hash=state data-frame=frame
            on:focusout=leave on:click=give_back
        >
            <Screen />
            <fieldset disabled=move || !player.is_ready()>
                {later(|| TouchPad().into_any())}
                {later(|| Transport().into_any())}
                {later(|| KeyLegend().into_any())}
            </fieldset>
        </section>
    }
    .into_any()
}

/// What is known of the state that the console last stopped in.
#[component]
fn About() -> impl IntoView {
    let player = expect_context::<Player>();
    let heading = live(move || match player.place.get() {
        Some(Place { citation, .. }) => {
            let time = format!(
                "{} · frame {}",
                words::clock(player.seconds(citation.frame)),
                citation.frame
            );
            view! { <p class="eyebrow">{time}</p><h1>{citation.title}</h1><code>{citation.place}</code> }
                .into_any()
        }
        None => view! { <h1>"Moment"</h1> }.into_any(),
    });
    let lab = expect_context::<Lab>();
    let is_known = Memo::new(move |_| player.place.read().is_some());
    let panel = live(move || {
        let tab = |picture, label, is_lab: bool| {
            let is_on = move || lab.is_open.get() == is_lab;
            toggle("plain", picture, label, is_on, move || {
                lab.is_open.set(is_lab)
            })
        };
        is_known.get().then(|| {
            let tabs = vec![
                tab("picture", "This moment", false),
                tab("chip", "Memory lab", true),
            ];
            let content = live(move || match lab.is_open.get() {
                true => LabPanel().into_any(),
                false => later(|| Details().into_any()),
            });
            vec![group("tabs", tabs), content]
        })
    });
    view! {
        <div class="about" aria-busy=move || player.moving.get().then_some("true") on:pointerdown=move |_| player.pause()>
            {heading}
            {panel}
        </div>
    }
    .into_any()
}

#[component]
fn Details() -> impl IntoView {
    let player = expect_context::<Player>();
    let rows = live(move || {
        let (Place { citation, .. }, about) = player.place.get().zip(player.facts.get())?;
        let hashes = [
            ("State hash".into(), citation.state),
            ("ROM SHA-256".into(), citation.rom),
        ];
        Some(facts([&about.provenance, &hashes[..]].concat()))
    });
    view! { <SearchFromHere /><Variables />{later(|| Cite().into_any())}{rows} }.into_any()
}

#[component]
fn SearchFromHere() -> impl IntoView {
    let app = expect_context::<App>();
    let (search, player) = (expect_context::<Search>(), expect_context::<Player>());
    // Only the site's own moments have vectors; any other state is searched for by its picture.
    let indexed = move || {
        Some(
            player
                .place
                .get()?
                .link
                .filter(|link| link.play.is_empty())?
                .id,
        )
    };
    let find = move || match untrack(indexed) {
        Some(id) => search.start(SearchLink {
            like: vec![id],
            ..SearchLink::default()
        }),
        None => app.attempt(async move {
            search.with_pictures(vec![player.export(Export::Picture).await?]);
            Ok(())
        }),
    };
    let pick = live(move || {
        indexed().map(|id| {
            button("", "analogy", "Use in an analogy", move || {
                search.pick(id.clone())
            })
        })
    });
    view! { <div class="actions">{button("", "search", "Find similar", find)}{pick}</div> }
        .into_any()
}

#[component]
fn Neighbours() -> impl IntoView {
    let player = expect_context::<Player>();
    let side = |heading, moments: &[Neighbour]| {
        let tiles = moments
            .iter()
            .map(|moment| tile(moment.id.clone(), moment.frame, None));
        (!moments.is_empty()).then(|| section(heading, "", list("tiles", tiles)))
    };
    live(move || {
        let about = player.facts.get()?;
        Some(
            view! { <div class="neighbours">{side("Before", &about.before)}{side("After", &about.after)}</div> },
        )
    })
}
