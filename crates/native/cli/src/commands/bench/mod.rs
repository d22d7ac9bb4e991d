mod crawl;
mod peer;

use std::{fmt::Write, hint::black_box, path::PathBuf};

use anyhow::{Context as _, Result};
use cpu_time::ThreadTime;
use moments_collection::{load_rom, setup_for};
use moments_console::{Buttons, Console, Input, Inputs, Output, Rom, Setup, power_on};
use serde::Serialize;
use serde_json::json;

use crate::{
    Context,
    context::warn,
    emulation::{ConsoleArgs, rom_extensions},
};

/// Frames for which each combination of buttons is held.
const HOLD: u32 = 15;
const CRAWL_DRAWS_EVERY: u32 = 30;
const STATE_REPEATS: u32 = 200;
const DEFAULT_FRAMES: u32 = 1800;
const DEFAULT_CRAWL_FRAMES: u32 = 100_000;

#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, help = format!("{} files, or zips that hold one each", rom_extensions()))]
    roms: Vec<PathBuf>,

    /// Time `explore` on one thread and on all, beside the bare core on the same play
    #[arg(long, conflicts_with = "revision")]
    crawl: bool,

    /// Time this libretro core too, on the same play
    #[arg(long, value_name = "CORE", conflicts_with = "crawl")]
    peer: Option<PathBuf>,

    #[command(flatten)]
    console: ConsoleArgs,

    /// Frames to play for each figure [default: 1800, with --crawl 100000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
}

/// Speeds are in frames per CPU second.
#[derive(Serialize)]
struct Figures {
    drawing: f64,
    crawling: f64,
    save_ms: f64,
    restore_ms: f64,
    hash_ms: f64,
}

#[derive(Serialize)]
struct Game {
    rom: String,
    state_hash: String,
    #[serde(flatten)]
    figures: Figures,
    /// None too if the peer fails on this game.
    peer: Option<peer::Speeds>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.crawl {
        return crawl::run(
            &args.roms,
            args.frames.unwrap_or(DEFAULT_CRAWL_FRAMES),
            context,
        );
    }
    let frames = args.frames.unwrap_or(DEFAULT_FRAMES);
    let pads = scripted_pads(frames.div_ceil(HOLD));
    let held = |frame| Input::pad(Buttons::from_bits_truncate(pads[(frame / HOLD) as usize]));
    let inputs: Inputs = (0..frames).map(held).collect();
    let progress = context.progress("Timing", args.roms.len() as u64);
    let mut games = Vec::new();
    for path in &args.roms {
        let name = path.display().to_string();
        let rom = args.console.choice().equip(load_rom(path)?.rom);
        let setup = setup_for(&rom, None, args.console.choice())?;
        let (figures, state_hash) = measure(&rom, &setup, &inputs).with_context(|| name.clone())?;
        let peer = args.peer.as_ref().and_then(|core| {
            let speeds = peer::measure(core, &rom, &setup, &inputs);
            speeds
                .inspect_err(|error| warn(format_args!("{name} has no peer's figures: {error}")))
                .ok()
        });
        games.push(Game {
            rom: name,
            state_hash,
            figures,
            peer,
        });
        progress.inc(1);
    }
    drop(progress);

    let median_of = |figure: fn(&Figures) -> f64| {
        median(games.iter().map(|game| figure(&game.figures)).collect())
    };
    let median = Figures {
        drawing: median_of(|figures| figures.drawing),
        crawling: median_of(|figures| figures.crawling),
        save_ms: median_of(|figures| figures.save_ms),
        restore_ms: median_of(|figures| figures.restore_ms),
        hash_ms: median_of(|figures| figures.hash_ms),
    };
    let mut text = String::from(
        "frames per CPU second       milliseconds\n  drawing  crawling    save restore    hash\n",
    );
    let rows = games.iter().map(|game| (&game.figures, game.rom.as_str()));
    for (figures, name) in rows.chain((games.len() > 1).then_some((&median, "median"))) {
        let Figures {
            drawing,
            crawling,
            save_ms,
            restore_ms,
            hash_ms,
        } = figures;
        writeln!(
            text,
            "{drawing:9.0} {crawling:9.0} {save_ms:7.3} {restore_ms:7.3} {hash_ms:7.3}  {name}"
        )?;
    }
    let ratios = peer::ratios(&games);
    if let Some(peer::Speeds { drawing, crawling }) = ratios {
        writeln!(
            text,
            "{drawing:8.1}x {crawling:8.1}x  median ratio to the peer"
        )?;
    }
    // The inputs are reported so that another emulator can be timed on the same play.
    context.report(
        &json!({ "games": games, "median": median, "ratio_to_peer": ratios, "frames": frames, "hold": HOLD, "pads": pads }),
        text,
    )
}

/// Arbitrary but fixed play that leans right, with Start every two seconds to get past menus.
fn scripted_pads(count: u32) -> Vec<u16> {
    let (none, right) = (Buttons::empty(), Buttons::RIGHT);
    let directions = [
        none,
        right,
        right,
        Buttons::LEFT,
        Buttons::DOWN,
        Buttons::UP,
        right,
        none,
    ];
    let actions = Buttons::A | Buttons::B | Buttons::X | Buttons::Y | Buttons::L | Buttons::R;
    let mut random = 1u32;
    let pad = |number| {
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let held = Buttons::from_bits_truncate((random >> 16) as u16) & actions
            | directions[(random >> 13) as usize % 8];
        if number % 8 == 7 {
            Buttons::START
        } else {
            held
        }
        .bits()
    };
    (0..count).map(pad).collect()
}

/// Returns the figures, and the hash of the state that the play ends in.
fn measure(rom: &Rom, setup: &Setup, inputs: &Inputs) -> Result<(Figures, String)> {
    let frames = inputs.frames();
    let play = |draw_every: u32, sound: bool| -> Result<(f64, Box<dyn Console>)> {
        let mut console = power_on(rom, setup)?;
        let started = ThreadTime::now();
        for (frame, input) in (0..).zip(inputs.iter()) {
            console.step(
                &input,
                Output {
                    picture: (frame + 1) % draw_every == 0,
                    sound,
                },
            );
        }
        Ok((f64::from(frames) / started.elapsed().as_secs_f64(), console))
    };
    let (drawing, _) = play(1, true)?;
    let (crawling, mut console) = play(CRAWL_DRAWS_EVERY, false)?;
    let state_hash = console.state_hash().to_string();
    let state = console.save_state();
    console.load_state(&state)?;
    let figures = Figures {
        drawing,
        crawling,
        save_ms: milliseconds(|| console.save_state()),
        restore_ms: milliseconds(|| console.load_state(&state)),
        hash_ms: milliseconds(|| console.state_hash()),
    };
    Ok((figures, state_hash))
}

fn milliseconds<T>(mut action: impl FnMut() -> T) -> f64 {
    let started = ThreadTime::now();
    for _ in 0..STATE_REPEATS {
        black_box(action());
    }
    started.elapsed().as_secs_f64() * 1000.0 / f64::from(STATE_REPEATS)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}
