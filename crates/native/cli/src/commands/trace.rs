use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use moments_collection::{movie_for, setup_for};
use moments_library::files;
use serde_json::json;

use crate::{
    Context,
    emulation::{MovieHashArgs, RegionArgs},
    game_argument, guiding,
};

#[derive(clap::Args)]
pub struct Args {
    /// A ROM, zipped or not, or the name of a game in the library
    #[arg(value_name = "ROM_OR_GAME")]
    rom: PathBuf,

    /// The movie to play; in a folder or zip, the one for this ROM
    #[arg(long, value_name = "FILE")]
    movie: PathBuf,

    #[command(flatten)]
    movie_hash: MovieHashArgs,

    #[command(flatten)]
    region: RegionArgs,

    /// The libretro core to play it on, such as snes9x_libretro.so
    #[arg(long, value_name = "FILE")]
    core: PathBuf,

    /// The trace to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Save the core's last picture, to see whether the movie stays in sync there
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let rom = game_argument::load(&args.rom, context)?.rom;
    let choice = args.region.choice();
    let movie = movie_for(&args.movie, &rom, args.movie_hash.rules(choice))?;
    let setup = setup_for(&rom, Some(&movie), choice)?;
    let out = args.out.display();
    ensure!(
        !args.out.exists() || guiding::open_trace(&args.out).is_ok_and(|trace| trace.is_some()),
        "{out} exists and is not a trace, so it is left as it is"
    );
    let inputs = &movie.movie.play(&setup);
    let mut traced = guiding::trace_core(&args.core, &rom, &setup, inputs, args.png, context)?;
    files::write_stream(&args.out, &mut traced.file)?;
    let (frames, bytes) = (
        traced.frames,
        args.out.metadata().with_context(|| out.to_string())?.len(),
    );
    context.report(
        &json!({ "emulator": traced.emulator, "frames": frames, "bytes": bytes, "fault": traced.fault }),
        format!("{out}: {frames} frames on {}, {}", traced.emulator, bytesize::ByteSize(bytes).display().si()),
    )?;
    match traced.fault {
        Some(fault) => bail!(
            "{}: {fault} after frame {frames}; the trace has all before that",
            args.core.display()
        ),
        None => Ok(()),
    }
}
