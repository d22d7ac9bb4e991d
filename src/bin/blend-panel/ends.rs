//! Choosing what is blended.

use std::sync::LazyLock;

use leptos::prelude::*;
use moments_app::ui::{
    choices::{choice, keyed},
    parts::{fold, group, icon},
};
use moments_level::{End, Level, ROWS, Room, SEGMENT_COLUMNS, Tile, wicklight_rooms};
use web_sys::HtmlInputElement;

use crate::{painter::painter, workbench::Workbench};

const FULL_WEIGHT: u8 = 100;
const SEVERAL: &str = "Several games";
const OWN: &str = "Your own level";

/// Each room's name, and its lowest 15 rows.
static ROOMS: LazyLock<Vec<(String, End)>> = LazyLock::new(|| {
    let end = |Room { name, levels }: Room| {
        let level = levels[0].part(0, levels[0].width().max(SEGMENT_COLUMNS));
        (format!("Room: {name}"), End::Level(level))
    };
    wicklight_rooms().into_iter().map(end).collect()
});

pub fn name(end: &End) -> String {
    match end {
        End::Styles(weights) if weights.len() == 1 => weights[0].0.clone(),
        End::Styles(_) => SEVERAL.into(),
        End::Level(_) => ROOMS
            .iter()
            .find(|(_, room)| room == end)
            .map_or(OWN, |(name, _)| name)
            .into(),
    }
}

fn options(styles: &[String]) -> Vec<(String, End)> {
    let weighed = |title: &String| (title.clone(), FULL_WEIGHT);
    let mut options = Vec::from_iter(
        styles
            .iter()
            .map(|title| (title.clone(), End::Styles(vec![weighed(title)]))),
    );
    let mut floor = [Tile::Air; ROWS];
    floor[ROWS - 2..].fill(Tile::Solid);
    options.push((
        SEVERAL.into(),
        End::Styles(styles.iter().map(weighed).collect()),
    ));
    options.push((
        OWN.into(),
        End::Level(Level {
            columns: vec![floor; SEGMENT_COLUMNS],
        }),
    ));
    options.extend(ROOMS.iter().cloned());
    options
}

pub fn card(bench: Workbench, side: usize) -> AnyView {
    let (names, ends): (Vec<_>, Vec<_>) = options(&bench.styles.read_value()).into_iter().unzip();
    let listed = names.clone();
    let chosen = Signal::derive(move || {
        let name = name(&bench.recipe.read().ends[side]);
        listed.iter().position(|option| *option == name)
    });
    let choose = move |place: usize| match ends[place].clone() {
        End::Level(level) => bench.choose_level(side, level),
        styles => bench.change(|recipe| recipe.ends[side] = styles),
    };
    let pick = move |change| {
        let chooser: HtmlInputElement = event_target(&change);
        chooser
            .files()
            .and_then(|files| files.get(0))
            .into_iter()
            .for_each(|file| bench.open(side, file));
        chooser.set_value("");
    };
    let is_level = move || matches!(bench.recipe.read().ends[side], End::Level(_));
    let details = keyed(is_level, move |is_level| match is_level {
        true => painter(bench, side),
        false => fold("Weigh the games", move || weights(bench, side)),
    });
    let label = ["Left end", "Right end"][side];
    view! {
        <div class="end" role="group" aria-label=label on:dragover=move |_| bench.drop_side.set_value(side)>
            {choice(label, names, chosen, choose)}
            <label class="button chooser">{icon("plus")}<span>"Open a level file"</span><input type="file" on:change=pick /></label>
            {details}
        </div>
    }
    .into_any()
}

fn weights(bench: Workbench, side: usize) -> AnyView {
    let slider = move |title: String| {
        let (label, title) = (title.clone(), StoredValue::new(title));
        let weight = move || match &bench.recipe.read().ends[side] {
            End::Styles(weights) => weights
                .iter()
                .find(|of| of.0 == *title.read_value())
                .map_or(0, |of| of.1),
            End::Level(_) => 0,
        };
        let slide = move |event| {
            if let End::Styles(weights) = &mut bench.recipe.write().ends[side] {
                weights.retain(|of| of.0 != *title.read_value());
                let weight = event_target_value(&event)
                    .parse()
                    .ok()
                    .filter(|&weight| weight > 0);
                weights.extend(weight.map(|weight| (title.get_value(), weight)));
            }
        };
        view! {
            <label>
                <span>{label}</span>
                <input type="range" min="0" max=FULL_WEIGHT prop:value=weight on:input=slide on:change=move |_| bench.settle() />
            </label>
        }
        .into_any()
    };
    group(
        "weights",
        bench.styles.get_value().into_iter().map(slider).collect(),
    )
}
