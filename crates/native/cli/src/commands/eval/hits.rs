//! Hit rates for degraded frames.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
    path::PathBuf,
};

use anyhow::{Result, ensure};
use moments_eval::{GameTally, HitOptions, SoundGames, Tally, hit_rates, share_interval};
use moments_library::{Library, read_text};
use moments_vision::Degradation;
use serde::Serialize;

use super::sample::{MAY_BE_SEEN, Sample, share};
use crate::{Context, context::warn};

const MOST_LIST_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Hit rates for degraded frames (the default)")]
#[group(conflicts_with = "corpus")]
pub struct HitArgs {
    /// Take queries only from this game; may be repeated
    #[arg(long, value_name = "GAME")]
    game: Vec<String>,

    /// A list of the games that the model was not trained on, one to a line or between commas
    #[arg(long, value_name = "FILE")]
    unseen: Option<PathBuf>,

    /// Compress the queries with ffmpeg's H.264 in place of JPEG
    #[arg(long)]
    pub h264: bool,
}

#[derive(Serialize)]
pub struct HitReport {
    groups: Vec<Group>,
    note: &'static str,
}

#[derive(Serialize)]
struct Group {
    degradation: &'static str,
    /// `all`, `seen` or `unseen`.
    games: &'static str,
    #[serde(flatten)]
    total: Tally,
    /// The 95% interval of each count's share of the queries.
    intervals: BTreeMap<&'static str, [f64; 2]>,
    by_game: Vec<GameTally>,
}

fn intervals(total: &Tally) -> BTreeMap<&'static str, [f64; 2]> {
    let counts = [
        ("random", total.random),
        ("thumbnail", total.thumbnail),
        ("perceptual_hash", total.perceptual_hash),
        ("vectors", total.vectors),
        ("search", total.search),
        ("right_game", total.right_game),
    ];
    counts
        .map(|(name, count)| (name, share_interval(count, total.queries)))
        .into()
}

impl HitArgs {
    /// The games that queries are taken from.
    pub fn games(&self, library: &Library) -> Result<Vec<String>> {
        let sound = SoundGames::of(library)?;
        for fault in sound.faults {
            warn(format_args!("left out: {fault}"));
        }
        let games = match &self.game[..] {
            [] => sound.names,
            names => game_names(library, names)?,
        };
        ensure!(
            !games.is_empty(),
            "{}: the library has no games",
            library.dir().display()
        );
        Ok(games)
    }
}

/// The library's own names for some games.
pub fn game_names(library: &Library, names: &[String]) -> Result<Vec<String>> {
    (names.iter())
        .map(|name| Ok(library.game(name)?.name().to_owned()))
        .collect()
}

pub fn measure(
    library: &Library,
    args: &HitArgs,
    sample: &Sample,
    context: &Context,
) -> Result<HitReport> {
    let games = args.games(library)?;
    let unseen = args.unseen.as_ref().map(|path| -> Result<HashSet<String>> {
        let list = read_text(path, MOST_LIST_BYTES)?;
        Ok(list
            .trim_start_matches('\u{feff}')
            .split(['\n', '\r', ','])
            .filter_map(|name| Some(library.game(name.trim()).ok()?.name().to_owned()))
            .collect())
    });
    let unseen = unseen.transpose()?;
    let label = |game: &str| match &unseen {
        None => "all",
        Some(unseen) if unseen.contains(game) => "unseen",
        Some(_) => "seen",
    };

    let mut groups = Vec::new();
    for (name, degradation) in [
        ("video", Degradation::Video),
        ("cropped", Degradation::Cropped),
    ] {
        let queries_per_game = (sample.count as usize).div_ceil(games.len());
        let options = HitOptions {
            games: games.clone(),
            queries_per_game,
            degradation,
            h264: args.h264,
            seed: sample.seed,
        };
        let bar = context.progress(format!("Asking for {name} frames"), games.len() as u64);
        let progress = |done, _| {
            bar.set_position(done);
            !context.interrupted()
        };
        let tallies = hit_rates(library, &options, &progress)?;
        for games in ["all", "seen", "unseen"] {
            let by_game: Vec<GameTally> = tallies
                .iter()
                .filter(|tally| label(&tally.game) == games)
                .cloned()
                .collect();
            let mut total = Tally::default();
            by_game.iter().for_each(|game| total += game.tally);
            groups.extend((total.queries > 0).then_some(Group {
                degradation: name,
                games,
                total,
                intervals: intervals(&total),
                by_game,
            }));
        }
    }
    let note = if unseen.is_some() {
        "Queries from seen games may be training frames."
    } else {
        MAY_BE_SEEN
    };
    Ok(HitReport { groups, note })
}

impl fmt::Display for HitReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, cell: &dyn Fn(&Group) -> String| {
            write!(f, "{label:<28}")?;
            self.groups
                .iter()
                .try_for_each(|group| write!(f, "{:>16}", cell(group)))?;
            writeln!(f)
        };
        let rate = |count: fn(&Tally) -> u32| {
            move |group: &Group| share(count(&group.total), group.total.queries)
        };
        line("", &|group| {
            format!("{}, {}", group.degradation, group.games)
        })?;
        line("games", &|group| group.by_game.len().to_string())?;
        line("queries", &|group| group.total.queries.to_string())?;
        line("hit: random", &rate(|total| total.random))?;
        line("hit: 16x14 thumbnail", &rate(|total| total.thumbnail))?;
        line("hit: perceptual hash", &rate(|total| total.perceptual_hash))?;
        line("hit: vectors alone", &rate(|total| total.vectors))?;
        line("hit: search", &rate(|total| total.search))?;
        line("  its 95% interval", &|group| {
            let [low, high] = group.intervals["search"];
            format!("{low:.3}-{high:.3}")
        })?;
        line("right game", &rate(|total| total.right_game))?;
        line("hits called confident", &|Group { total, .. }| {
            share(total.confident_hits, total.search)
        })?;
        line("absent called unconfident", &|Group { total, .. }| {
            share(total.unconfident_when_absent, total.absent_queries)
        })?;
        line("CPU ms a search", &|Group { total, .. }| {
            format!("{:.0}", 1000.0 * total.seconds / f64::from(total.queries))
        })?;
        writeln!(f, "\n{}", self.note)
    }
}
