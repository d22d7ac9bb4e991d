//! `moments blend sample` and `moments blend mix`.

use std::{io::Cursor, path::PathBuf};

use anyhow::{Result, ensure};
use clap::value_parser;
use image::{ImageFormat, RgbImage, imageops};
use moments_level::{Area, Level, ROWS, SEGMENT_COLUMNS};
use moments_library::files::write_bytes;
use moments_stage::{TILE_PIXELS, picture};
use rayon::prelude::*;
use serde_json::json;

use super::files;
use crate::{Context, context::warn};

const MOST_LEVELS: i64 = 100_000;
const MOST_IN_SHEET: usize = 200;
const SHEET_COLUMNS: usize = 5;
/// Between the levels of a sheet, in pixels.
const GUTTER: usize = 16;

#[derive(clap::Args)]
pub struct SampleArgs {
    /// How many levels to give
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=MOST_LEVELS))]
    count: u32,

    /// The same seed gives the same levels
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(clap::Args)]
pub struct MixArgs {
    /// The level file to begin at
    a: PathBuf,

    /// The level file to end at
    b: PathBuf,

    /// How many levels to give, with the two ends
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=MOST_LEVELS))]
    steps: u32,

    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(clap::Args)]
struct SharedArgs {
    /// A file from `blend train` [default: the shipped model]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Also draw the levels, five to a row, in Wicklight's art
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

pub fn sample(args: &SampleArgs, context: &Context) -> Result<()> {
    let model = files::model(args.shared.model.as_deref())?;
    let levels = (0..args.count)
        .into_par_iter()
        .map(|number| model.sample(args.seed, number.into()));
    args.shared
        .report(&levels.collect::<Result<Vec<_>, _>>()?, context)
}

pub fn mix(args: &MixArgs, context: &Context) -> Result<()> {
    let (a, b) = (files::level(&args.a)?, files::level(&args.b)?);
    for (path, level) in [(&args.a, &a), (&args.b, &b)] {
        if level.width() > SEGMENT_COLUMNS {
            warn(format_args!(
                "{}: only its first {SEGMENT_COLUMNS} columns are mixed",
                path.display()
            ));
        }
    }
    let model = files::model(args.shared.model.as_deref())?;
    args.shared
        .report(&model.mix([&a, &b], args.steps as usize)?, context)
}

impl SharedArgs {
    fn report(&self, levels: &[Level], context: &Context) -> Result<()> {
        if let Some(path) = &self.png {
            ensure!(
                levels.len() <= MOST_IN_SHEET,
                "--png draws at most {MOST_IN_SHEET} levels"
            );
            let mut png = Cursor::new(Vec::new());
            sheet(levels).write_to(&mut png, ImageFormat::Png)?;
            write_bytes(path, png.get_ref())?;
        }
        let rows = Vec::from_iter(levels.iter().map(|level| json!({ "rows": level.rows() })));
        let texts = Vec::from_iter(levels.iter().map(Level::to_string));
        context.report(&json!({ "levels": rows }), texts.join("\n"))
    }
}

fn sheet(levels: &[Level]) -> RgbImage {
    let [across, down] = [SEGMENT_COLUMNS, ROWS].map(|tiles| tiles * TILE_PIXELS + GUTTER);
    let (columns, rows) = (
        levels.len().min(SHEET_COLUMNS),
        levels.len().div_ceil(SHEET_COLUMNS),
    );
    let mut sheet = RgbImage::new(
        (columns * across - GUTTER) as u32,
        (rows * down - GUTTER) as u32,
    );
    for (place, level) in levels.iter().enumerate() {
        let (left, top) = (place % columns * across, place / columns * down);
        imageops::replace(
            &mut sheet,
            &picture(level, Area::Woods),
            left as i64,
            top as i64,
        );
    }
    sheet
}
