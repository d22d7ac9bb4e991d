//! Films the seconds around a state, on a console of its own.

use gloo::timers::future::TimeoutFuture;
use moments_app::{
    failure::Result,
    messages::{
        Progress,
        replay::{Clip, Footage},
    },
    picture::png,
};
use moments_clip::{Camera, Gif, Reach, pad, sequel};
use moments_console::{Dump, Inputs};
use moments_site::moment_file::Shortcut;

use crate::{cores::Core, job::Job, playback::Playback, playthrough::Playthrough};

/// After so many frames it reports, and lets other requests in.
const YIELD_FRAMES: u32 = 15;

/// A state, and the play that passes through it.
pub struct Take {
    pub play: Playthrough,
    pub frame: u32,
    pub dump: Dump,
    pub shortcut: Option<Shortcut>,
}

pub async fn record(take: Take, call: Clip, job: &Job) -> Result<Footage> {
    let (
        Take {
            mut play,
            frame,
            dump,
            shortcut,
        },
        [before, after],
    ) = (take, call.reach);
    let frame_rate = play.script.setup().frame_rate();
    let frames = Reach { before, after }.frames(frame, frame_rate);
    if let Some((corpus, last)) = play.corpus.clone().zip(play.last_moment()) {
        let later = sequel(&corpus.tree, last.id.number, frames.end);
        play = Playthrough::through(corpus, later, &Inputs::new())?;
    }
    pad(&mut play.script, frames.end);
    let core = Core::load(play.script.setup(), job.caller).await?;
    let mut playback = Playback::new(&core, dump, &play, shortcut)?;
    playback.seek(&play, frames.start, job).await?;

    let (mut camera, mut files, mut animated) = (Camera::default(), Vec::new(), Vec::new());
    let mut gif = Gif::new(&mut animated, frame_rate)?;
    let total = frames.len() as u32;
    for done in 0..total {
        let picture = camera.take(&mut playback.replay, &play.script);
        let picture = picture.map_err(|error| play.explain(error))?;
        match call.is_gif {
            true => gif.push(picture)?,
            false => files.push(png(&picture)?.into()),
        }
        if done.is_multiple_of(YIELD_FRAMES) {
            job.caller.progress(Progress::Frames {
                done: done.into(),
                total: total.into(),
            });
            TimeoutFuture::new(0).await;
            job.still_wanted()?;
        }
    }
    drop(gif);
    files.extend(call.is_gif.then(|| animated.into()));
    let citation = play.citation(frame, String::new());
    let sound = Vec::from_iter(camera.sound.iter().flat_map(|sample| sample.to_le_bytes()));
    Ok(Footage {
        files,
        frame_rate,
        sound: sound.into(),
        sample_rate: playback.replay.console().sample_rate(),
        name: format!("{}, {}", citation.title, citation.frame_in_words()),
    })
}
