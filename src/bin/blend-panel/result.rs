//! The level that the recipe gives, the slider, and what can be done with the level.

use std::sync::Arc;

use futures::{StreamExt, channel::mpsc};
use js_sys::Uint8Array;
use leptos::{html::Canvas, prelude::*};
use moments_app::{
    failure::Result,
    messages::search::{Blend, Blended},
    tool::Request,
    ui::{
        browser,
        choices::{choice, guarded},
        latest::Latest,
        parts::{button, facts, group, live, note, trouble},
    },
};
use moments_level::{Area, Recipe, SEGMENT_COLUMNS, Stage, to_link};
use moments_site::route::{MomentLink, Route};
use moments_stage::{cartridge, opening};
use wasm_bindgen::JsValue;

use crate::{drawing::draw, ends::name, workbench::Workbench};

/// The worker's last answer.
#[derive(Clone)]
struct Answer {
    recipe: Recipe,
    blended: Result<Arc<Blended>>,
}

#[derive(Clone, Copy)]
struct Outcome {
    bench: Workbench,
    answer: RwSignal<Option<Answer>>,
}

impl Outcome {
    /// Asks for one level at a time, and then only for the latest recipe.
    fn follow(bench: Workbench) -> Self {
        let (answer, task, page) = (RwSignal::new(None), Latest::default(), bench.page());
        let (sender, mut recipes) = mpsc::unbounded::<Recipe>();
        Effect::new(move || drop(sender.unbounded_send(bench.recipe.get())));
        task.run(async move {
            while let Some(mut recipe) = recipes.next().await {
                while let Ok(later) = recipes.try_recv() {
                    recipe = later;
                }
                let blended = page
                    .search(Blend(recipe.clone()), |_| {})
                    .await
                    .map(Arc::new);
                answer.try_set(Some(Answer { recipe, blended }));
            }
        });
        StoredValue::new_local(task);
        Self { bench, answer }
    }

    fn is_current(self) -> bool {
        self.answer
            .read()
            .as_ref()
            .is_some_and(|answer| answer.recipe == *self.bench.recipe.read())
    }

    fn blended(self) -> Option<Arc<Blended>> {
        self.answer.read().as_ref()?.blended.clone().ok()
    }

    fn stage(self) -> Option<Stage> {
        self.blended()?.stage.clone()
    }
}

pub fn result(bench: Workbench) -> AnyView {
    let outcome = Outcome::follow(bench);
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move || {
        if let (
            Some(canvas),
            Some(Answer {
                recipe,
                blended: Ok(blended),
            }),
        ) = (canvas.get(), outcome.answer.get())
        {
            draw(&canvas, &blended.level, recipe.area);
        }
    });
    let state = move || match outcome.blended() {
        _ if !outcome.is_current() => "working",
        Some(blended) if blended.is_playable => "playable",
        Some(_) => "unplayable",
        None => "failed",
    };
    let columns = move || {
        format!(
            "--columns:{}",
            outcome
                .blended()
                .map_or(SEGMENT_COLUMNS, |of| of.level.width())
        )
    };
    let report = live(move || {
        Some(match outcome.answer.get()?.blended {
            Ok(blended) => group(
                "",
                vec![
                    note("hint", verdict(&blended)),
                    facts(blended.measures.clone()),
                ],
            ),
            Err(failure) => trouble(failure, move || bench.recipe.notify()),
        })
    });
    view! {
        <div class="level" style=columns tabindex="0" role="group" aria-label="The blended level" data-blend=state>
            <canvas node_ref=canvas role="img" aria-label="Its tiles, with the agent's path as dots" />
        </div>
        {slider(bench)}
        {actions(outcome)}
        {group("settings", vec![length(bench), area(bench), report])}
    }
    .into_any()
}

fn verdict(blended: &Blended) -> &'static str {
    match blended.is_playable {
        true => "Playable: the dots are the agent's way across.",
        false => "The agent found no way across. Try it yourself, or draw a new sample.",
    }
}

fn slider(bench: Workbench) -> AnyView {
    let end = move |side: usize| move || name(&bench.recipe.read().ends[side]);
    let slide = move |event| {
        if let Ok(position) = event_target_value(&event).parse() {
            bench.recipe.write().position = position;
        }
    };
    view! {
        <div class="slider">
            <input
                type="range" min="0" max="100" aria-label="Blend" prop:value=move || bench.recipe.read().position
                on:input=slide on:change=move |_| bench.settle()
            />
            <p class="figures"><span>{end(0)}</span><span>{end(1)}</span></p>
        </div>
    }
    .into_any()
}

fn actions(outcome: Outcome) -> AnyView {
    let bench = outcome.bench;
    let has_stage = move || {
        outcome
            .blended()
            .is_some_and(|blended| blended.stage.is_some())
    };
    let play = move || {
        if let Some(stage) = untrack(|| outcome.stage()) {
            let link = MomentLink::to_stage(to_link(&stage), opening());
            bench
                .page()
                .send(&Request::Go(Route::Moment(link).to_string()));
        }
    };
    let download = move |content: Option<JsValue>, name: &'static str, media_type: &'static str| {
        let save = async move {
            content.map_or(Ok(()), |content| {
                browser::download(browser::file(&content, name, media_type)?)
            })
        };
        bench.page().attempt(save);
    };
    let download_cartridge = move || {
        let rom = untrack(|| outcome.stage())
            .map(|stage| Uint8Array::from(&cartridge(&stage)[..]).into());
        download(rom, "stage.sfc", "application/octet-stream");
    };
    let download_level = move || {
        download(
            untrack(|| outcome.blended()).map(|of| of.level.to_string().into()),
            "level.txt",
            "text/plain",
        )
    };
    let draw_again = move || bench.change(|recipe| recipe.sample = recipe.sample.wrapping_add(1));
    let buttons = vec![
        guarded(("primary", "play", "Play"), has_stage, play),
        button("", "analogy", "New sample", draw_again),
        guarded(
            ("", "previous", "Undo"),
            move || bench.can_undo.get(),
            move || bench.undo(),
        ),
        guarded(
            ("", "download", "Cartridge (.sfc)"),
            has_stage,
            download_cartridge,
        ),
        guarded(
            ("", "download", "Level file"),
            move || outcome.blended().is_some(),
            download_level,
        ),
    ];
    group("actions", buttons)
}

fn length(bench: Workbench) -> AnyView {
    let lengths = (1..=usize::from(Recipe::MAX_SEGMENTS))
        .map(|segments| format!("{} tiles", segments * SEGMENT_COLUMNS));
    let chosen = Signal::derive(move || Some(usize::from(bench.recipe.read().segments) - 1));
    choice("Length", lengths.collect(), chosen, move |place| {
        bench.change(|recipe| recipe.segments = place as u8 + 1)
    })
}

fn area(bench: Workbench) -> AnyView {
    let names = Area::ALL.map(|area| format!("The {}", area.name()));
    let chosen = Signal::derive(move || Some(bench.recipe.read().area as usize));
    choice("Scenery", names.into(), chosen, move |place| {
        bench.change(|recipe| recipe.area = Area::ALL[place])
    })
}
