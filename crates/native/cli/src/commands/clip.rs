//! `moments clip`: the seconds around a moment, as a file.

use std::{
    fs::File,
    io::{BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context as _, Result, bail, ensure};
use hound::{SampleFormat, WavSpec, WavWriter};
use image::{ImageFormat, RgbImage};
use moments_clip::{Camera, Gif, Reach, pad, sequel};
use moments_library::files;
use moments_replay::Script;
use moments_site::citation::ALTERED;
use moments_tree::MomentId;
use serde_json::json;

use crate::Context;

/// A video has so many pixels each way for one of the console's, which keeps their colours apart.
const VIDEO_SCALE: u32 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// The moment, as GAME/CORPUS/NUMBER
    id: MomentId,

    /// The file to write: .gif, or with sound .mp4, .webm or .mkv, which need ffmpeg
    out: PathBuf,

    /// Seconds before the moment
    #[arg(long, value_name = "SECONDS", default_value_t = 3.0, value_parser = seconds)]
    before: f64,

    /// Seconds after it
    #[arg(long, value_name = "SECONDS", default_value_t = 3.0, value_parser = seconds)]
    after: f64,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

fn seconds(text: &str) -> Result<f64, String> {
    let within = text
        .parse()
        .ok()
        .filter(|seconds| (0.0..=Reach::MAX_SECONDS).contains(seconds));
    within.ok_or(format!(
        "expected a number from 0 to {}",
        Reach::MAX_SECONDS
    ))
}

pub fn run(
    Args {
        id,
        out,
        before,
        after,
        force,
    }: Args,
    context: &Context,
) -> Result<()> {
    let ending = out
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let is_known = ["gif", "mp4", "webm", "mkv"].contains(&ending.as_str());
    ensure!(
        is_known,
        "{}: a clip's name ends in .gif, .mp4, .webm or .mkv",
        out.display()
    );
    ensure!(
        force || !out.exists(),
        "{}: the file exists; pass --force to replace it",
        out.display()
    );

    let corpus = context.open_library()?.corpus(&id.game, &id.corpus)?;
    let (tree, rate) = (corpus.tree(), corpus.tree().setup().frame_rate());
    let frames = Reach { before, after }.frames(corpus.moment(id.number)?.frame, rate);
    let mut script = Script::through(tree, sequel(tree, id.number, frames.end))?;
    pad(&mut script, frames.end);
    let (mut replay, mut camera) = (corpus.replay_at(&script, frames.start)?, Camera::default());
    let sample_rate = replay.console().sample_rate();

    let (work, name) = (tempfile::tempdir()?, format!("clip.{ending}"));
    let bar = context.progress("Recording", frames.len() as u64);
    let pictures = bar
        .wrap_iter(frames.clone())
        .map(|_| Ok(camera.take(&mut replay, &script)?));
    if ending == "gif" {
        write_gif(&work.path().join(&name), rate, pictures)?;
    } else {
        write_pictures(work.path(), pictures)?;
        write_sound(work.path(), sample_rate, &camera.sound)?;
        encode(work.path(), rate, &name)?;
    }
    files::write_stream(&out, &mut File::open(work.path().join(name))?)?;

    let (seconds, altered) = (frames.len() as f64 / rate, tree.is_altered(id.number));
    let mark = if altered {
        format!(", {ALTERED}")
    } else {
        String::new()
    };
    let (first, last) = (frames.start + 1, frames.end);
    context.report(
        &json!({
            "file": out.to_string_lossy(),
            "first_frame": first,
            "last_frame": last,
            "seconds": seconds,
            "altered": altered,
        }),
        format!(
            "Wrote {}: frames {first} to {last}, {seconds:.1} s{mark}",
            out.display()
        ),
    )
}

fn write_gif(
    path: &Path,
    rate: f64,
    mut pictures: impl Iterator<Item = Result<RgbImage>>,
) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut gif = Gif::new(&mut file, rate)?;
    pictures.try_for_each(|picture| anyhow::Ok(gif.push(picture?)?))?;
    drop(gif);
    Ok(file.flush()?)
}

fn write_pictures(folder: &Path, pictures: impl Iterator<Item = Result<RgbImage>>) -> Result<()> {
    for (number, picture) in pictures.enumerate() {
        picture?.save_with_format(folder.join(format!("{number}.png")), ImageFormat::Png)?;
    }
    Ok(())
}

fn write_sound(folder: &Path, sample_rate: u32, samples: &[i16]) -> Result<()> {
    let spec = WavSpec {
        channels: 2,
        sample_rate,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut file = WavWriter::create(folder.join("sound.wav"), spec)?;
    samples
        .iter()
        .try_for_each(|sample| file.write_sample(*sample))?;
    Ok(file.finalize()?)
}

/// ffmpeg works inside the folder, and so sees no name that a user chose.
fn encode(folder: &Path, rate: f64, name: &str) -> Result<()> {
    let arguments = format!(
        "-v error -nostdin -framerate {rate} -i %d.png -i sound.wav \
         -vf scale=iw*{VIDEO_SCALE}:ih*{VIDEO_SCALE}:flags=neighbor -pix_fmt yuv420p -ar 48000 {name}"
    );
    let mut command = Command::new("ffmpeg");
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .stdin(Stdio::null());
    let output = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(
                "writing a video needs ffmpeg, which is not on the PATH; install it, or ask for a .gif"
            )
        }
        output => output.context("ffmpeg cannot be started")?,
    };
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "ffmpeg cannot write the video ({})",
        said.trim()
    );
    Ok(())
}
