//! `moments export`: a library's moments in ordinary formats. One game is in memory at a time.

mod folder;
mod npy;
mod table;

use std::{fs, path::PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use moments_index::{CorpusIndex, Map, Shard};
use moments_indexer::{Store, covers};
use moments_library::{Corpus, Game, Library};
use moments_library_search::passing;
use moments_tree::{Filter, MomentNumber};
use serde_json::json;

use self::{folder::Folder, npy::Matrix, table::Table};
use crate::{Context, context::warn};

#[derive(clap::Args)]
pub struct Args {
    /// The folder for moments.csv, vectors.npy and map.npy. It replaces an earlier export there
    dir: PathBuf,

    /// Only this game
    #[arg(long, value_name = "GAME")]
    game: Option<String>,

    /// Only moments where this holds, such as "room == 3 and health < 2"
    #[arg(long = "where", value_name = "FILTER")]
    filter: Option<Filter>,

    /// Also write each moment's picture, as pictures/ID.png
    #[arg(long)]
    pictures: bool,

    /// Also write each moment's work RAM, as ram/ID.bin
    #[arg(long)]
    ram: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let library = context.hold_library()?;
    let games = chosen_games(&library, &args)?;
    let folder = Folder::open(&args.dir)?;
    let bar = context.progress("Indexing", 0);
    let skipped = moments_indexer::update(&library, None, &|done, total| {
        bar.set_length(total);
        bar.set_position(done);
        !context.interrupted()
    })?
    .skipped;
    drop(bar);
    if let Some(damaged) = skipped
        .iter()
        .find(|of| games.iter().any(|game| game.name() == of.game))
    {
        bail!(
            "{}; repair the game {}, or choose another with --game",
            damaged.cause,
            damaged.game
        );
    }

    let store = Store::of(&library);
    let index = moments_indexer::follow(&library, &store.root()?)?.index;
    let mut table = Table::create(&folder.path(folder::TABLE), &games)?;
    let mut vectors = Matrix::create(&folder.path(folder::VECTORS))?;
    let mut map = Matrix::create(&folder.path(folder::MAP))?;
    let mut count = 0;
    for game in context
        .progress("Exporting", games.len() as u64)
        .wrap_iter(games.iter())
    {
        for corpus in game.corpora()? {
            ensure!(
                !context.interrupted(),
                "interrupted; the folder is as it was"
            );
            let numbers = chosen_moments(&corpus, args.filter.as_ref())?;
            let entry = index
                .corpus(&corpus.id())
                .filter(|entry| covers(entry, &corpus));
            let entry = entry.with_context(|| {
                format!("the index lacks {}; run `moments verify`", corpus.id())
            })?;
            table.push(&corpus, &numbers)?;
            push_indexed(&store, entry, &numbers, [&mut vectors, &mut map])?;
            write_files(&corpus, &numbers, &args, &folder)?;
            count += numbers.len();
        }
    }
    table.finish()?;
    vectors.finish()?;
    map.finish()?;
    folder.finish()?;
    context.report(
        &json!({ "dir": args.dir.to_string_lossy(), "games": games.len(), "moments": count }),
        format!(
            "Exported to {}. Games: {}; moments: {count}",
            args.dir.display(),
            games.len()
        ),
    )
}

/// Those that have the filter's names and addresses. It is an error if none has.
fn chosen_games(library: &Library, args: &Args) -> Result<Vec<Game>> {
    let games = match &args.game {
        Some(name) => vec![library.game(name)?],
        None => library.games()?,
    };
    let Some(filter) = &args.filter else {
        return Ok(games);
    };
    let offered = games
        .iter()
        .map(|game| (game, game.platform(), &game.profile().variables[..]));
    let bound = moments_site::select(filter, offered).context("--where")?;
    if bound.len() < games.len() {
        warn(format_args!(
            "the filter fits {} of the {} games",
            bound.len(),
            games.len()
        ));
    }
    Ok(bound.into_iter().map(|(game, _)| game.clone()).collect())
}

fn chosen_moments(corpus: &Corpus, filter: Option<&Filter>) -> Result<Vec<MomentNumber>> {
    let mut numbers = Vec::from_iter(corpus.tree().numbers());
    for (_, passes) in filter
        .map(|filter| passing(filter, [corpus]))
        .transpose()?
        .unwrap_or_default()
    {
        let passes = passes?;
        numbers.retain(|number| passes[number.index()]);
    }
    Ok(numbers)
}

fn push_indexed(
    store: &Store,
    entry: &CorpusIndex,
    numbers: &[MomentNumber],
    [vectors, map]: [&mut Matrix; 2],
) -> Result<()> {
    let shards = entry.shards.iter().map(|of| store.get(of.shard));
    let shards: Vec<Shard> = shards.collect::<Result<_, _>>()?;
    let mut rows = vec![None; entry.moments as usize];
    for shard in &shards {
        for member in &shard.members {
            if let Some(row) = rows.get_mut(member.number.index()) {
                *row = Some((shard, member.row as usize));
            }
        }
    }
    let Map { points, .. } = store.get(entry.map)?;
    for number in numbers {
        let found = rows[number.index()].zip(points.get(number.index()));
        let ((shard, row), point) =
            found.context("the index is incomplete; run `moments verify`")?;
        vectors.push(&shard.vectors.row(row))?;
        map.push(&[point.x, point.y].map(|part| f32::from(part) / f32::from(u16::MAX)))?;
    }
    Ok(())
}

fn write_files(
    corpus: &Corpus,
    numbers: &[MomentNumber],
    args: &Args,
    folder: &Folder,
) -> Result<()> {
    let save = |part: &str, number: u32, ending: &str, bytes: &[u8]| {
        let dir = folder
            .path(part)
            .join(corpus.game().name())
            .join(corpus.name());
        fs::create_dir_all(&dir)?;
        fs::write(dir.join(format!("{number}.{ending}")), bytes)
    };
    let is_chosen = |number: &u32| numbers.binary_search(&MomentNumber(*number)).is_ok();
    for pack in corpus.packs() {
        let chosen = Vec::from_iter(pack.clone().filter(is_chosen));
        if args.pictures && !chosen.is_empty() {
            let pngs = corpus.pngs(pack.clone())?;
            for &number in &chosen {
                save(
                    folder::PICTURES,
                    number,
                    "png",
                    &pngs[(number - pack.start) as usize],
                )?;
            }
        }
        if args.ram {
            let saved =
                corpus.map_rams(chosen, |number, ram| save(folder::RAM, number, "bin", &ram))?;
            saved.into_iter().collect::<std::io::Result<()>>()?;
        }
    }
    Ok(())
}
