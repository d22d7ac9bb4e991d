use std::{iter, path::PathBuf, time::Instant};

use anyhow::{Context as _, Result};
use moments_collection::{load_movie, load_rom, setup_for};
use moments_console::{Input, Output, power_on};
use serde_json::json;

use crate::{
    Context,
    capture::CaptureArgs,
    emulation::{ConsoleArgs, MovieHashArgs, PatchArgs, equip, rom_extensions},
};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = format!("A {} file, or an archive that holds one", rom_extensions()))]
    rom: PathBuf,

    #[command(flatten)]
    patch: PatchArgs,

    /// Frames to run [default with --movie: all of it]
    #[arg(long, value_name = "N", required_unless_present = "movie")]
    frames: Option<u32>,

    /// Play this movie; past its end no button is held
    #[arg(long, value_name = "FILE")]
    movie: Option<PathBuf>,

    #[command(flatten)]
    movie_hash: MovieHashArgs,

    #[command(flatten)]
    console: ConsoleArgs,

    #[command(flatten)]
    capture: CaptureArgs,

    /// Draw one frame in K, and the last
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    draw_every: u32,

    /// Produce every sound sample too
    #[arg(long)]
    sound: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let rom = equip(
        args.patch.apply(load_rom(&args.rom)?)?.rom,
        args.console.choice(),
    )?;
    let rules = args.movie_hash.rules(args.console.choice());
    let load = |path| load_movie(path)?.assigned_to(&rom, rules);
    let movie = args.movie.as_deref().map(load).transpose()?;
    let setup = setup_for(&rom, movie.as_ref(), args.console.choice())?;
    let inputs = movie
        .map(|loaded| loaded.movie.play(&setup))
        .unwrap_or_default();
    let frames = args.frames.unwrap_or(inputs.frames());
    let mut console = power_on(&rom, &setup).with_context(|| args.rom.display().to_string())?;

    let progress = context.progress("Running", frames.into());
    let started = Instant::now();
    let mut samples = 0;
    for (frame, input) in (1..=frames).zip(inputs.iter().chain(iter::repeat(Input::default()))) {
        let picture = frame % args.draw_every == 0 || frame == frames;
        console.step(
            &input,
            Output {
                picture,
                sound: args.sound,
            },
        );
        if args.sound {
            samples += console.sound().len() / 2;
        }
        progress.inc(1);
    }
    let seconds = started.elapsed().as_secs_f64();
    drop(progress);

    args.capture.save(&mut *console)?;
    let hash = console.state_hash().to_string();
    context.report(
        &json!({ "frames": frames, "samples": samples, "seconds": seconds, "state_hash": hash }),
        format!("{frames} frames in {seconds:.2} s, state {hash}"),
    )
}
