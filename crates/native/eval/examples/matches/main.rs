//! Measures what search says it has found, photographs and the exact frame, and fits
//! [`Judging`]. docs/evaluation.md defines the cases.

mod cases;
mod fit;
mod h264;
mod photograph;
mod places;
mod trial;

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::Result;
use clap::Parser;
use moments_eval::SoundGames;
use moments_library::Library;
use moments_library_search::LibrarySearcher;
use moments_search::Judging;

use crate::{
    cases::Case,
    trial::{Outcome, Task, Trial},
};

#[derive(Parser)]
struct Args {
    library: PathBuf,
    /// A folder for the queries, which are made once and used again
    cases: PathBuf,
    #[arg(value_enum)]
    task: Task,
    /// How many frames of each game are asked for
    #[arg(long, default_value_t = 20)]
    count: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Take queries from these games only
    #[arg(long, value_delimiter = ',')]
    games: Vec<String>,
    /// The variable that names a place, in the games whose profile has it
    #[arg(long, default_value = "level,room", value_delimiter = ',')]
    place: Vec<String>,
    /// Fit the judging to these queries first, and print it
    #[arg(long)]
    fit: bool,
    /// Save each miss here, beside its first result
    #[arg(long)]
    misses: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let library = Library::open(&args.library)?;
    let all = SoundGames::of(&library)?;
    let mut games = Vec::new();
    for name in if args.games.is_empty() {
        &all.names
    } else {
        &args.games
    } {
        games.push((name, cases_of(&args, &library, name)?));
    }
    let mut trial = Trial {
        library: &library,
        corpora: &all.corpora,
        searcher: LibrarySearcher::open(&library)?,
        misses: None,
    };
    let run = |trial: &mut Trial| -> Result<Vec<(&String, Outcome)>> {
        let mut outcomes = Vec::new();
        for (game, cases) in &games {
            for case in cases {
                outcomes.extend(
                    trial
                        .run(args.task, game, case)?
                        .into_iter()
                        .map(|of| (*game, of)),
                );
            }
        }
        Ok(outcomes)
    };
    if args.fit {
        // With nothing accepted, every candidate is looked at.
        let mut refusing = Judging::DEFAULT;
        refusing.place.bias = f32::MIN;
        trial.searcher.set_judging(refusing);
        let judging = fit::judging(&Vec::from_iter(run(&mut trial)?.into_iter().map(|of| of.1)));
        println!("pub const DEFAULT: Self = {judging:.3?};\n");
        trial.searcher.set_judging(judging);
    }
    trial.misses = args.misses;
    report(&run(&mut trial)?);
    Ok(())
}

fn cases_of(args: &Args, library: &Library, game: &str) -> Result<Vec<Case>> {
    let kind = if args.task == Task::Exact {
        "between"
    } else {
        "played"
    };
    let path = args
        .cases
        .join(format!("{game}-{kind}-{}-{}", args.count, args.seed));
    if path.exists() {
        return Ok(postcard::from_bytes(&fs::read(path)?)?);
    }
    let corpora = library.game(game)?.corpora()?;
    let cases = match args.task {
        Task::Exact => cases::between_moments(&corpora, args.count, args.seed)?,
        _ => cases::played_on(&corpora, &args.place, args.count, args.seed)?,
    };
    fs::create_dir_all(&args.cases)?;
    fs::write(path, postcard::to_stdvec(&cases)?)?;
    Ok(cases)
}

fn report(outcomes: &[(&String, Outcome)]) {
    let mut tallies = BTreeMap::<&str, BTreeMap<&str, [u32; 2]>>::new();
    for (game, outcome) in outcomes {
        for (measure, is_met) in &outcome.measures {
            let [met, all] = tallies.entry(measure).or_default().entry(game).or_default();
            (*met, *all) = (*met + u32::from(*is_met), *all + 1);
        }
    }
    for (measure, games) in tallies {
        let [met, all] = [0, 1].map(|at| games.values().map(|of| of[at]).sum::<u32>());
        let share = f64::from(met) / f64::from(all);
        println!(
            "{measure}: {share:.3}, {met} of {all} in {} games",
            games.len()
        );
        let short = games.iter().filter(|(_, [met, all])| met < all);
        let short = Vec::from_iter(short.map(|(game, [met, all])| format!("{game} {met}/{all}")));
        println!("    {}", short.join(", "));
    }
    let seconds: f64 = outcomes.iter().map(|of| of.1.seconds).sum();
    println!(
        "{:.0} ms of CPU a query",
        1000.0 * seconds / outcomes.len() as f64
    );
}
