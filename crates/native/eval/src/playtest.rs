//! Can a stage be finished with a pad? This searches over real inputs on the emulated cartridge.

use std::collections::{BTreeMap, HashMap, HashSet};

use moments_blend::{Model, ModelError, stage_of};
use moments_console::{Buttons, Input, Inputs, Output, Rom, power_on};
use moments_level::{Area, Cell, End, ROWS, Recipe, Stage, wicklight_rooms};
use moments_stage::{Sighting, cartridge, opening, setup};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rayon::prelude::*;
use serde::Serialize;

/// How long each choice of buttons is held.
const HOLD_FRAMES: u32 = 6;
/// How many frames are tried for each column of the level.
const FRAMES_A_COLUMN: usize = 3000;
/// Each is a saved state, so this bounds the memory.
const MOST_OPEN: usize = 800;
/// What each earlier visit to a tile takes from the worth of being there, in pixels of the way.
const VISIT_COST: i32 = 4;

const CHOICES: [Buttons; 9] = [
    Buttons::RIGHT,
    Buttons::RIGHT.union(Buttons::B),
    Buttons::B,
    Buttons::empty(),
    Buttons::LEFT,
    Buttons::LEFT.union(Buttons::B),
    Buttons::UP,
    Buttons::DOWN,
    Buttons::Y,
];

#[derive(Serialize)]
pub struct Playtest {
    /// How many recipes it took to get those that were played.
    pub recipes: usize,
    pub played: usize,
    pub finished: usize,
    /// The files of the levels that were not.
    pub unfinished: Vec<String>,
}

/// Follows random recipes until `count` are playable to the agent, and tries to finish those. An end is
/// a style, or one time in four a room. A level has one to three segments.
pub fn playtest(
    model: &Model,
    count: usize,
    seed: u64,
    tick: impl Fn() + Sync,
) -> Result<Playtest, ModelError> {
    let (rooms, mut rng) = (wicklight_rooms(), ChaCha8Rng::seed_from_u64(seed));
    let (mut stages, mut recipes) = (Vec::new(), 0);
    while stages.len() < count && recipes < 10 * count {
        let ends = [(); 2].map(|()| match rng.random_ratio(1, 4) {
            true => End::Level(rooms[rng.random_range(0..rooms.len())].levels[0].clone()),
            false => End::Styles(vec![(
                model.styles[rng.random_range(0..model.styles.len())]
                    .title
                    .clone(),
                1,
            )]),
        });
        let (position, segments) = (rng.random_range(0..=100), rng.random_range(1..=3));
        recipes += 1;
        match model.blend(&Recipe {
            ends,
            position,
            sample: rng.random(),
            segments,
            area: Area::Woods,
        }) {
            Ok(blend) => {
                stages.extend(stage_of(&blend.level, blend.jump, Area::Woods).zip(blend.crossing))
            }
            Err(ModelError::OnlyCopies) => {}
            Err(error) => return Err(error),
        }
    }
    let unfinished = stages
        .par_iter()
        .inspect(|_| tick())
        .filter(|(stage, crossing)| finish(stage, &crossing.path).is_none());
    let unfinished: Vec<_> = unfinished
        .map(|(stage, crossing)| stage.level.with_path(&crossing.path).to_string())
        .collect();
    Ok(Playtest {
        recipes,
        played: stages.len(),
        finished: stages.len() - unfinished.len(),
        unfinished,
    })
}

/// The play from power-on that finishes a stage without fainting, if some is found. The search is best
/// first, and prefers to be far along `guide`, which is the agent's path.
pub fn finish(stage: &Stage, guide: &[Cell]) -> Option<Inputs> {
    let rom = Rom::load(&cartridge(stage)).ok()?;
    let mut console = power_on(&rom, &setup(&rom)).ok()?;
    let start = opening();
    start.play(&mut *console, Output::NONE);

    let mut open = BTreeMap::from([((0, 0), (console.save_state(), start))]);
    let (mut seen, mut visits) = (HashSet::new(), HashMap::new());
    for _ in 0..stage.level.width() * FRAMES_A_COLUMN / (CHOICES.len() * HOLD_FRAMES as usize) {
        let (_, (state, inputs)) = open.pop_last()?;
        for buttons in CHOICES {
            console.load_state(&state).ok()?;
            (0..HOLD_FRAMES).for_each(|_| console.step(&Input::pad(buttons), Output::NONE));
            let (player, mut inputs) = (Sighting::of(console.work_ram()), inputs.clone());
            inputs.push(Input::pad(buttons), HOLD_FRAMES);
            if player.has_crossed {
                return Some(inputs);
            }
            let motion = (
                player.speed_x / 0x100,
                player.speed_y / 0x100,
                buttons.contains(Buttons::B),
            );
            let is_alive = player.is_in_control && player.y < ROWS as i16 * 16;
            if is_alive && seen.insert((player.x / 4, player.y / 4, motion, player.health)) {
                let visits = visits.entry((player.x / 16, player.y / 16)).or_insert(0);
                *visits += 1;
                let worth =
                    progress(player, guide) + 16 * i32::from(player.health) - VISIT_COST * *visits;
                open.insert((worth, seen.len()), (console.save_state(), inputs));
            }
        }
        while open.len() > MOST_OPEN {
            open.pop_first();
        }
    }
    None
}

/// In pixels along the guide, less the distance from it.
fn progress(player: Sighting, guide: &[Cell]) -> i32 {
    let worth = |(along, &(x, y)): (i32, &Cell)| {
        let (dx, dy) = (
            x as i32 * 16 + 8 - i32::from(player.x),
            y as i32 * 16 + 16 - i32::from(player.y),
        );
        (dx.abs() + dy.abs(), 12 * along)
    };
    let nearest = (0..).zip(guide).map(worth).min();
    nearest.map_or(player.x.into(), |(distance, along)| along - distance)
}
