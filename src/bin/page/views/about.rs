//! What is known of the state that the console last stopped in, and the tools that work on it.

use leptos::prelude::*;
use moments_app::{
    failure::fail,
    messages::replay::{Collect, FileKind, Place},
    ui::{
        parts::{button, facts, group, later, live, note, toggle},
        words,
    },
};
use moments_site::route::{BotsLink, Route, SearchLink};

use super::{cite::Cite, tool::ToolView};
use crate::{
    app::App,
    export,
    player::OpenMoment,
    search::Search,
    tools::{OpenPanel, PANELS, Tool},
};

const ALTERED_NOTE: &str = "Altered by writing to RAM. Ordinary play may never reach this state.";

#[component]
pub fn About() -> impl IntoView {
    let moment = expect_context::<OpenMoment>();
    let (place, transport) = (moment.position.place, moment.transport);
    let heading = live(move || match place.get() {
        Some(Place { citation, .. }) => {
            let clock = words::clock(moment.seconds(citation.frame));
            let time = format!("{clock} · frame {}", citation.frame);
            let altered = citation.altered.then(|| note("altered", ALTERED_NOTE));
            view! { <p class="eyebrow">{time}</p><h1>{citation.title}</h1><code>{citation.place}</code>{altered} }
                .into_any()
        }
        None => view! { <h1>"Moment"</h1> }.into_any(),
    });
    let is_known = Memo::new(move |_| place.read().is_some());
    view! {
        <div class="about" aria-busy=move || transport.is_moving.get().then_some("true") on:pointerdown=move |_| transport.pause()>
            {heading}
            {live(move || is_known.get().then(panels))}
        </div>
    }
    .into_any()
}

/// A tab for the moment's details, and one for each tool.
fn panels() -> Vec<AnyView> {
    let OpenPanel(open) = expect_context();
    let tab = move |picture, label, tool: Option<Tool>| {
        let is_on = move || open.get() == tool;
        let choose = move || {
            if !untrack(is_on) {
                open.set(tool);
            }
        };
        toggle("plain", picture, label, is_on, choose)
    };
    let mut tabs = vec![tab("picture", "This moment", None)];
    tabs.extend((PANELS.iter()).map(|tool| tab(tool.icon, tool.label, Some(*tool))));
    let content = live(move || match open.get() {
        Some(tool) => view! { <ToolView tool /> }.into_any(),
        None => later(|| Details().into_any()),
    });
    vec![group("tabs", tabs), content]
}

#[component]
fn Details() -> impl IntoView {
    let moment = expect_context::<OpenMoment>();
    let variables = live(move || facts(moment.output.variables.get()));
    let rows = live(move || {
        let (Place { citation, .. }, about) =
            moment.position.place.get().zip(moment.facts.get())?;
        let (kind, hash) = citation.rom_hash();
        let hashes = [
            ("State hash".into(), citation.state.clone()),
            (kind.into(), hash.into()),
        ];
        Some(facts([&about.provenance, &hashes[..]].concat()))
    });
    let variables = group("variables", vec![variables]);
    vec![
        SearchFromHere().into_any(),
        variables,
        later(|| Cite().into_any()),
        rows,
    ]
}

#[component]
fn SearchFromHere() -> impl IntoView {
    let app = expect_context::<App>();
    let (search, moment) = (expect_context::<Search>(), expect_context::<OpenMoment>());
    // Only the site's own moments have vectors; any other state is searched for by its picture.
    let indexed = move || {
        let link = moment.position.place.get()?.link?;
        link.id().filter(|_| link.play.is_empty()).cloned()
    };
    let find = move || match untrack(indexed) {
        Some(id) => search.start(SearchLink {
            like: vec![id],
            ..SearchLink::default()
        }),
        None => moment.attempt(async move {
            let picture = export::file(app, moment, FileKind::Picture).await?;
            search.with_pictures(vec![picture]);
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
    let run_bots = move || {
        moment.attempt(async move {
            let Some(link) = moment.stop().await?.link else {
                return fail(
                    "Bots start from this site's moments, and from play that goes on from one.",
                );
            };
            app.go(&Route::Bots(BotsLink {
                bot: String::new(),
                from: Some(link),
            }));
            Ok(())
        });
    };
    let collect = move || {
        moment.attempt(async move {
            let Some(link) = moment.stop().await?.link else {
                return fail(
                    "A collection has this site's moments, and play that goes on from one.",
                );
            };
            app.replayer().call(Collect(link)).await?;
            app.storage_changed();
            app.tell("Added. Your collection is at the foot of the page.");
            Ok(())
        });
    };
    let collect = button("", "plus", "Add to my collection", collect);
    let bots = button("", "pad", "Run a bot from here", run_bots);
    view! { <div class="actions">{button("", "search", "Find similar", find)}{pick}{bots}{collect}</div> }
        .into_any()
}
