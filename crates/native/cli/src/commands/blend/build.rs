//! `moments blend build`: fills the stage cartridge's slot.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use moments_blend::{cross, stage_of};
use moments_level::{Area, Jump, to_link};
use moments_library::files::{read_limited, write_bytes};
use moments_site::route::{MomentLink, Route};
use moments_stage::{cartridge, is_cartridge, opening};
use serde_json::json;

use super::files;
use crate::{Context, context::warn};

#[derive(clap::Args)]
pub struct Args {
    /// A level file: up to 15 rows of up to 256 of the paper's symbols
    level: PathBuf,

    /// The cartridge to write
    #[arg(long, value_name = "FILE", default_value = "stage.sfc")]
    out: PathBuf,

    /// The jump's height and length in tiles, such as 4x9 [default: the least of the model's games that gets across]
    #[arg(long, value_name = "HxL")]
    jump: Option<Jump>,

    /// Whose art and song it has
    #[arg(long, default_value = "woods", value_parser = area())]
    area: Area,
}

fn area() -> impl TypedValueParser<Value = Area> {
    let find = |name: String| {
        Area::ALL
            .into_iter()
            .find(|area| area.name() == name)
            .unwrap_or_default()
    };
    PossibleValuesParser::new(Area::ALL.map(Area::name)).map(find)
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let (level, name) = (files::level(&args.level)?, args.level.display());
    let jump = match args.jump {
        Some(jump) => jump,
        None => files::model(None)?.least_jump(&level),
    };
    let stage = stage_of(&level, jump, args.area)
        .with_context(|| format!("{name}: there is nowhere to stand"))?;
    let rom = cartridge(&stage);
    if args.out.exists() && !read_limited(&args.out, rom.len()).is_ok_and(|old| is_cartridge(&old))
    {
        bail!(
            "{} exists, and is not a stage's cartridge",
            args.out.display()
        );
    }
    write_bytes(&args.out, &rom)?;
    let is_playable = cross(&stage.level, jump).is_some();
    if !is_playable {
        warn(format_args!(
            "{name}: the agent found no way across with a jump of {jump}"
        ));
    }
    let link = Route::Moment(MomentLink::to_stage(to_link(&stage), opening()));
    let columns = stage.level.width();
    let report = json!({
        "cartridge": args.out.to_string_lossy(),
        "columns": columns,
        "jump": jump.to_string(),
        "playable": is_playable,
        "link": link.to_string(),
    });
    context.report(
        &report,
        format_args!(
            "Wrote {}: {columns} columns, with a jump of {jump}.",
            args.out.display()
        ),
    )
}
