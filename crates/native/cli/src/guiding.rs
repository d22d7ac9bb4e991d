//! What `add`, `crawl` and `trace` share: getting a trace, and keeping a movie on its course.

use std::{
    fmt,
    fs::File,
    io::{Read, Seek},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result};
use moments_collection::{ConsoleChoice, LoadedMovie, setup_for};
use moments_console::{Inputs, Rom, Setup};
use moments_guide::Report;
use moments_trace::{Reader, is_trace};

use crate::{
    Context,
    context::warn,
    core_process::{self, Traced},
};

#[derive(clap::Args)]
pub struct GuideArgs {
    /// Keep the movie on the course that this libretro core, or the emulator of this trace, plays
    #[arg(long, value_name = "CORE_OR_TRACE")]
    pub guide: Option<PathBuf>,
}

/// Gives none for a file that is not meant as a trace, and so may be a core.
pub fn open_trace(path: &Path) -> Result<Option<Reader>> {
    let open = || -> Result<_> {
        let (mut file, mut start) = (File::open(path)?, Vec::new());
        (&file).take(4).read_to_end(&mut start)?;
        file.rewind()?;
        Ok(is_trace(&start).then(|| Reader::new(file)).transpose()?)
    };
    open().with_context(|| path.display().to_string())
}

pub fn trace_core(
    core: &Path,
    rom: &Rom,
    setup: &Setup,
    inputs: &Inputs,
    picture: Option<PathBuf>,
    context: &Context,
) -> Result<Traced> {
    let mut goes_on = progress("Tracing", inputs, context);
    let traced = core_process::trace(core, rom, setup, inputs, picture, &mut goes_on);
    traced.with_context(|| core.display().to_string())
}

/// Makes a movie play as it does on the guide.
pub fn guide(
    movie: &mut LoadedMovie,
    path: &Path,
    rom: &Rom,
    choice: ConsoleChoice,
    context: &Context,
) -> Result<Report> {
    let setup = setup_for(rom, Some(movie), choice)?;
    let inputs = &movie.movie.play(&setup);
    let trace = match open_trace(path)? {
        Some(trace) => trace,
        None => {
            let Traced {
                file,
                frames,
                fault,
                ..
            } = trace_core(path, rom, &setup, inputs, None, context)?;
            if let Some(fault) = fault {
                warn(format_args!(
                    "{}: {fault} after frame {frames}",
                    path.display()
                ));
            }
            Reader::new(file)?
        }
    };
    let mut goes_on = progress("Guiding", inputs, context);
    let guided = moments_guide::follow(rom, &setup, inputs, trace, &mut goes_on);
    let guided = guided.with_context(|| path.display().to_string())?;
    movie.guided = Some((guided.inputs, guided.ram_fill));
    Ok(guided.report)
}

fn progress(label: &str, inputs: &Inputs, context: &Context) -> impl FnMut(u32) -> bool {
    let bar = context.progress(label, inputs.frames().into());
    move |frames| {
        bar.set_position(frames.into());
        !context.interrupted()
    }
}

/// How a movie was guided, for people.
pub struct GuideText<'a>(pub &'a Report);

impl fmt::Display for GuideText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report {
            emulator,
            movie_frames,
            on_course_frames,
            is_lost,
            shifts,
            bytes_written,
        } = self.0;
        write!(
            f,
            "Guided by {emulator}: on course for {on_course_frames} of the movie's {movie_frames} frames"
        )?;
        if *is_lost {
            write!(f, ", and lost there")?;
        } else if on_course_frames < movie_frames {
            write!(f, ", where the trace ends")?;
        }
        write!(
            f,
            "; shifts in time: {shifts}; bytes written: {bytes_written}"
        )
    }
}
