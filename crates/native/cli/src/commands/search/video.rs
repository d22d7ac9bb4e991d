//! `search --video`: which moment each stretch of a video shows.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use moments_library::files;
use moments_search::{Animation, Outline, Picture, Query, Timeline, Video};

use super::answer::Finder;
use crate::{Context, capture, ffmpeg::Samples};

#[derive(clap::Args)]
pub struct VideoArgs {
    /// Say which moment each stretch of a video or an animated GIF shows. A video needs ffmpeg
    #[arg(long, value_name = "FILE", group = "query", conflicts_with_all = super::NOT_ALONE)]
    pub video: Option<PathBuf>,

    /// Save the video's timeline as CSV
    #[arg(long, value_name = "FILE", requires = "video")]
    csv: Option<PathBuf>,

    /// Save the video's timeline as WebVTT subtitles
    #[arg(long, value_name = "FILE", requires = "video")]
    vtt: Option<PathBuf>,
}

enum Source {
    Gif(Animation),
    Ffmpeg(Samples),
}

impl Source {
    fn open(path: &Path) -> Result<Self> {
        let mut start = Vec::new();
        File::open(path)?.take(8).read_to_end(&mut start)?;
        ensure!(!start.is_empty(), "the file is empty");
        Ok(match Animation::begins(&start) {
            true => Self::Gif(Animation::new(files::read_limited(
                path,
                moments_vision::MAX_FILE_BYTES,
            )?)?),
            false => Self::Ffmpeg(Samples::of(path, Video::STEP)?),
        })
    }

    fn sample(&mut self) -> Result<Option<Picture>> {
        match self {
            Self::Gif(animation) => Ok(animation.sample()?),
            Self::Ffmpeg(samples) => Ok(samples.next_file()?.map(Picture::File)),
        }
    }

    fn length(&self) -> Option<f64> {
        match self {
            Self::Gif(animation) => Some(animation.length()),
            Self::Ffmpeg(_) => None,
        }
    }
}

pub fn run(
    finder: &mut Finder,
    (path, args): (&Path, &VideoArgs),
    (base, outline): (&Query, Option<Outline>),
    context: &Context,
) -> Result<()> {
    let name = path.display().to_string();
    let (mut source, mut video) = (Source::open(path).context(name.clone())?, Video::default());
    let bar = context.counter("Searching", "seconds");
    while let Some(picture) = source.sample().with_context(|| name.clone())? {
        ensure!(
            video.samples() < Video::MAX_SAMPLES,
            "{name}: the video is longer than the limit of 12 hours"
        );
        let mut query = video.query(&name, picture, base);
        query.pictures[0].outline = outline.or(query.pictures[0].outline);
        video.push(&finder.find(query)?.results);
        bar.set_position((video.samples() as f64 * Video::STEP) as u64);
    }
    drop(bar);
    ensure!(video.samples() > 0, "{name}: the file has no pictures");
    let timeline = video.timeline(source.length());
    context.report(&timeline, table(&timeline))?;
    for (path, file) in [(&args.csv, timeline.csv()), (&args.vtt, timeline.webvtt())] {
        path.iter()
            .try_for_each(|path| capture::save(path, file.as_bytes()))?;
    }
    Ok(())
}

fn table(timeline: &Timeline) -> String {
    let mut table = String::new();
    for segment in &timeline.segments {
        let id = segment
            .id
            .as_ref()
            .map(|id| format!("\t{id}"))
            .unwrap_or_default();
        let mark = if segment.altered { "\taltered" } else { "" };
        let _ = writeln!(
            table,
            "{:.1}\t{:.1}\t{}{id}{mark}",
            segment.from,
            segment.to,
            segment.matched.name()
        );
    }
    table
}
