//! The results of a search.

use leptos::prelude::*;
use moments_app::{
    messages::{
        replay::Map,
        search::{self, Match, Results, ScoreGraph, Timeline},
    },
    tool::{Shape, Subject},
    ui::{
        browser,
        fetched::fetched,
        parts::{button, group, item, later, list, live, section},
        slices::soon,
        words,
    },
};
use moments_tree::{CorpusId, MomentId};

use super::{
    card::Card,
    catalog::entries,
    fold::lasting_fold,
    query::QueryPanel,
    tool::{chart_panel, search_panel},
    verdict::Verdict,
};
use crate::{
    app::App,
    search::{PAGE, Search, Status},
};

#[component]
pub fn ResultsPage() -> impl IntoView {
    let search = expect_context::<Search>();
    let is_done = Memo::new(move |_| *search.status.read() == Status::Done);
    // The button stays while its scenes are sought, and so does the focus.
    let has_more = Memo::new(move |had: Option<&bool>| match *search.status.read() {
        Status::Working(_) => had == Some(&true),
        _ => search.may_have_more(),
    });
    let more = live(move || {
        has_more
            .get()
            .then(|| button("more", "", "Show more scenes", move || search.show_more()))
    });
    let charts = live(move || {
        search
            .results
            .get()
            .filter(|_| is_done.get())
            .map(|found| later(move || charts(&found).into_any()))
    });
    let app = expect_context::<App>();
    let frame = live(move || {
        let results = search.results.get()?;
        let (lead, matched) = (results.lead.clone()?, results.matched);
        let subject = move || {
            // A ROM may have been added.
            app.track_storage();
            Subject::Frame(lead.clone(), matched)
        };
        Some(group(
            if matched >= Match::Place {
                "very-frame"
            } else {
                ""
            },
            vec![later(move || search_panel(subject.clone()))],
        ))
    });
    view! {
        <div class="search">
            <div>{later(|| QueryPanel().into_any())}</div>
            <div class="answers">
                <Verdict />
                {frame}
                <Scenes />
                {more}
                {charts}
            </div>
        </div>
    }
    .into_any()
}

/// The scenes that the last search found.
#[component]
pub fn Scenes() -> impl IntoView {
    let search = expect_context::<Search>();
    let is_done = Memo::new(move |_| *search.status.read() == Status::Done);
    let cards = live(move || {
        let (results, is_final) = (search.results.get()?, is_done.get());
        // The button that changed the query is about to go.
        if document()
            .query_selector(".scenes :focus")
            .is_ok_and(|found| found.is_some())
        {
            browser::focus("main");
        }
        let card = |(place, scene): (u32, &search::Scene)| {
            let scene = scene.clone();
            let card = move || view! { <Card scene=scene.clone() is_final /> }.into_any();
            // Whoever waits for the first result must find the rest of its page with it.
            let is_due = is_final && place < PAGE;
            item(vec![if is_due { card() } else { later(card) }])
        };
        let cards = list("cards", (0..).zip(&results.scenes).map(card));
        if is_final && let Some(place) = search.first_added.write_value().take() {
            let place = (place + 1).min(results.scenes.len() as u32);
            let selector = format!(".scenes > ul > li:nth-child({place}) > a");
            soon(Box::new(move || browser::reveal(&selector)));
        }
        Some(cards)
    });
    view! { <div class="scenes" aria-busy=move || (!is_done.get()).then_some("true")>{cards}</div> }
        .into_any()
}

fn charts(results: &Results) -> Option<AnyView> {
    let catalog = expect_context::<App>().catalog()?;
    let link = expect_context::<Search>().link.get();
    let best = results
        .scenes
        .first()
        .filter(|_| !link.is_only_filter() && link.words.is_empty())?
        .best
        .id
        .clone();
    let found: Vec<_> = results
        .scenes
        .iter()
        .map(|scene| scene.best.id.clone())
        .collect();
    let landmarks = results
        .scenes
        .iter()
        .map(|scene| scene.landmark.clone())
        .collect();
    let corpus = best.corpus_id();
    let of_library = (catalog.games.iter().flat_map(|game| &game.corpora).count() > 1)
        .then(|| map("Results on the map of the library", None, landmarks));
    let graph = {
        let found = found.clone();
        move || timeline(best.clone(), found.clone())
    };
    // On a large site the graph is a download of its own.
    let graph = if catalog.bundled {
        let label = "Graph of score against time";
        lasting_fold(label, label.into(), Box::new(graph))
    } else {
        graph()
    };
    let mut charts = vec![
        graph,
        map("Results on the map of this corpus", Some(corpus), found),
    ];
    charts.extend(of_library);
    let hint = "Score against time in the first result's corpus. Choose a point to open it.";
    Some(section("When it happens", hint, group("", charts)))
}

fn timeline(best: MomentId, found: Vec<MomentId>) -> AnyView {
    let app = expect_context::<App>();
    let rate = entries(&best).map(|(_, corpus)| corpus.frame_rate);
    let draw = move |ScoreGraph { chart, frames }| {
        let end = rate.map(|rate| words::clock(f64::from(frames) / rate));
        view! {
            <p class="figures"><span>"power-on"</span><span>{end}</span></p>
            {chart_panel(chart, Shape::Graph, &found, "Graph of score against time")}
        }
        .into_any()
    };
    fetched(
        move |_| app.searcher().call(Timeline(best.corpus_id())),
        draw,
    )
}

fn map(label: &'static str, corpus: Option<CorpusId>, marked: Vec<MomentId>) -> AnyView {
    let app = expect_context::<App>();
    lasting_fold(
        label,
        label.into(),
        Box::new(move || {
            let (corpus, marked) = (corpus.clone(), marked.clone());
            fetched(
                move |_| app.replayer().call(Map(corpus.clone())),
                move |chart| chart_panel(chart, Shape::Map, &marked, label),
            )
        }),
    )
}
