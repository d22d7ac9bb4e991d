//! One scene among the results, and the smaller link to any moment.

use futures::FutureExt;
use leptos::prelude::*;
use moments_app::{
    messages::{
        Rows, Still,
        search::{Details, Hit, Scene},
    },
    ui::{
        parts::{button, facts, group, item, later, list, live, note, toggle},
        slices::soon,
        thumb::address,
        words,
    },
};
use moments_tree::MomentId;

use super::{
    catalog::{entries, platform_of},
    fold::lasting_fold,
    thumb::{Thumb, frame, load},
};
use crate::{
    app::App,
    search::{Mark, Search},
};

/// A moment's game and its time since power-on.
fn caption(id: &MomentId, frame: u32) -> (String, String) {
    match entries(id) {
        Some((game, corpus)) => (
            game.title.clone(),
            words::clock(f64::from(frame) / corpus.frame_rate),
        ),
        None => (id.game.clone(), String::new()),
    }
}

fn score(hit: &Hit) -> String {
    words::hundredths((hit.score * 100.0).round() as u32)
}

/// A scene. Until it `is_final`, its place may change, so it is not marked as a result.
#[component]
pub fn Card(scene: Scene, is_final: bool) -> impl IntoView {
    let (best, id) = (&scene.best, scene.best.id.clone());
    let (title, time) = caption(&id, best.frame);
    let (text, has_marks) = (scene.text.clone(), scene.text.is_none());
    let is_ranked = !expect_context::<Search>()
        .link
        .read_untracked()
        .is_only_filter();
    let score = is_ranked.then(|| format!("score {}", score(best)));
    // Taking in a picture's address is most of a card's cost, so that waits.
    let still = RwSignal::default();
    soon(Box::new(move || drop(still.try_set(scene.thumbnail))));
    let rest =
        is_final.then(|| later(move || rest(&scene.best.id, &scene.others, still, has_marks)));
    view! {
        <a href=address(&id) title=id.to_string() data-moment-id=is_final.then(|| id.to_string())>
            {frame(still, platform_of(&id), "")}
            <strong>{title}</strong>
            {text.map(|text| note("passage", text))}
            <span class="figures"><span>{time}</span><span class="score">{score}</span></span>
        </a>
        {rest}
    }
    .into_any()
}

/// What can wait until all the cards are up: the real picture, the variables and the buttons.
fn rest(id: &MomentId, others: &[Hit], still: RwSignal<Still>, has_marks: bool) -> AnyView {
    let searcher = expect_context::<App>().searcher();
    let (shown, variables) = (id.clone(), RwSignal::new(Rows::new()));
    load(Box::new(move || {
        let call = Details {
            id: shown.clone(),
            is_bare: !has_marks,
        };
        let fetch = async move {
            let details = searcher.call(call).await?;
            if let Some(shown) = still.try_get_untracked() {
                still.set(Still {
                    url: details.picture.unwrap_or(shown.url),
                    altered: details.altered,
                });
            }
            variables.try_set(details.variables);
            Ok(())
        };
        fetch.boxed_local()
    }));
    let has_variables = entries(id).is_some_and(|(game, _)| !game.variables.is_empty());
    let mut parts = Vec::new();
    parts.extend(has_variables.then(|| live(move || facts(variables.get()))));
    parts.extend(has_marks.then(|| view! { <Marks id=id.clone() /> }.into_any()));
    if !others.is_empty() {
        let others = others.to_vec();
        parts.push(lasting_fold(
            &id.to_string(),
            format!("{} more in this scene", others.len()),
            Box::new(move || {
                let tile = |hit: &Hit| tile(hit.id.clone(), hit.frame, Some(score(hit)));
                list("tiles", others.iter().map(tile))
            }),
        ));
    }
    group("rest", parts)
}

#[component]
fn Marks(id: MomentId) -> impl IntoView {
    let (search, id) = (expect_context::<Search>(), StoredValue::new(id));
    let mark = move |mark, picture, label| {
        let is_on = move || search.mark_of(&id.read_value()) == Some(mark);
        toggle("square plain", picture, label, is_on, move || {
            search.toggle(&id.get_value(), mark)
        })
    };
    let buttons = vec![
        mark(Mark::More, "plus", "More like this"),
        mark(Mark::Less, "minus", "Less like this"),
        button("square plain", "analogy", "Use in an analogy", move || {
            search.pick(id.get_value())
        }),
    ];
    group("marks", buttons)
}

/// A list item that links to a moment. With a score, it is a result.
pub fn tile(id: MomentId, frame: u32, score: Option<String>) -> AnyView {
    item(vec![later(move || {
        let (title, time) = caption(&id, frame);
        let (href, result) = (address(&id), score.is_some().then(|| id.to_string()));
        view! {
            <a href=href title=format!("{title}, {id}") data-moment-id=result>
                <Thumb id=id.clone() />
                <span class="figures"><span>{time}</span><span>{score.clone()}</span></span>
            </a>
        }
        .into_any()
    })])
}
