//! A synthetic text index: copies of a site's first game, each with passages of its own.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use moments_index::SearchIndex;
use moments_library::{HashedFolder, files};
use moments_search::Query;
use moments_site::CATALOG;
use moments_stored::encode;
use moments_text::{GameText, Passage, Transcript, build};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use crate::{
    site::{Fetched, Site},
    spread,
};

#[derive(clap::Args)]
pub struct Args {
    /// The data folder of a site, which is changed
    data: PathBuf,
    /// A list of words, one to a line
    words: PathBuf,
    /// Where to save the queries, one to a line
    queries: PathBuf,
    #[arg(long, default_value_t = 750)]
    games: u32,
    #[arg(long, default_value_t = 500)]
    passages: u32,
}

pub fn run(args: &Args) -> Result<()> {
    let (rng, list) = (
        &mut ChaCha8Rng::seed_from_u64(0),
        fs::read_to_string(&args.words)?,
    );
    let mut words = Vec::from_iter(
        list.lines()
            .filter(|word| word.bytes().all(|of| of.is_ascii_lowercase())),
    );
    words.shuffle(rng);
    // The commonest words of a language are short.
    words[..2000].sort_by_key(|word| word.len());
    let Site { mut catalog, .. } = Site::open(&args.data)?;
    let mut index: SearchIndex = Site::open(&args.data)?.load(catalog.search.into())?;
    let (entry, game) = (catalog.games[0].clone(), index.games[0].clone());
    let corpus = game
        .corpora
        .iter()
        .max_by_key(|of| of.moments)
        .context("a game has a corpus")?;
    let (mut texts, mut queries) = (Vec::new(), Vec::new());
    (catalog.games, index.games) = Default::default();
    for number in 0..args.games {
        let (mut entry, mut game) = (entry.clone(), game.clone());
        entry.name = format!("game-{number:04}");
        game.name.clone_from(&entry.name);
        game.rom[..4].copy_from_slice(&number.to_le_bytes());
        let passages =
            Vec::from_iter((0..args.passages).map(|_| passage(&words, corpus.moments, rng)));
        queries.push(Vec::from_iter(passages[0].text.split(' ').take(3)).join(" "));
        texts.push(Ok(GameText {
            rom: game.rom,
            corpora: vec![(corpus.name.clone(), Transcript(passages))],
        }));
        catalog.games.push(entry);
        index.games.push(game);
    }
    let (folder, mut written) = (HashedFolder::new(&args.data), Fetched::default());
    index.text = Some(build(texts, |file| {
        (written.files, written.bytes) = (written.files + 1, written.bytes + file.len() as u64);
        folder.put(file)
    })?);
    catalog.search = folder.put(&encode(&index))?;
    folder.sync()?;
    files::write(&args.data.join(CATALOG), &catalog)?;
    println!(
        "The text index has {} files of {} bytes.",
        written.files, written.bytes
    );

    let queries = Vec::from_iter(
        queries
            .into_iter()
            .step_by((args.games as usize / 100).max(1)),
    );
    fs::write(&args.queries, queries.join("\n"))?;
    let (site, mut kilobytes, mut found) = (Site::open(&args.data)?, Vec::new(), 0);
    let mut searcher = site.searcher()?;
    for words in &queries {
        searcher.forget_files();
        let mut search = searcher.start(Query {
            words: Some(words.clone()),
            top: 12,
            ..Query::default()
        })?;
        let mut fetched = Fetched::default();
        let results = site.finish(&mut searcher, &mut fetched, |searcher| {
            searcher.advance(&mut search)
        })?;
        found += usize::from(
            results
                .scenes
                .first()
                .is_some_and(|first| first.best.score == 1.0),
        );
        kilobytes.push(fetched.bytes as f64 / 1000.0);
    }
    println!(
        "Found {found} of {}. KB for each, with nothing cached: {}",
        queries.len(),
        spread(kilobytes)
    );
    Ok(())
}

/// Three to fourteen words, whose frequencies follow Zipf's law.
fn passage(words: &[&str], moments: u32, rng: &mut ChaCha8Rng) -> Passage {
    let (count, number) = (rng.random_range(3..15), rng.random_range(1..moments));
    let mut word = |_| words[(words.len() as f64).powf(rng.random()) as usize - 1].to_uppercase();
    let text = Vec::from_iter((0..count).map(&mut word)).join(" ");
    Passage {
        text,
        number,
        frame: 30 * number,
        shown: std::iter::once(number..number + 1).collect(),
    }
}
