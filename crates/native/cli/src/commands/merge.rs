use std::{fmt, path::PathBuf};

use anyhow::{Result, ensure};
use moments_library::{Library, Merged};
use serde::Serialize;

use crate::{Context, commands::index, failures::Failures};

#[derive(clap::Args)]
pub struct Args {
    /// The libraries to copy from; they are left as they are
    #[arg(value_name = "OTHER", required = true)]
    sources: Vec<PathBuf>,
}

#[derive(Default, Serialize)]
struct Summary {
    games: Vec<MergedGame>,
    /// Moments that had to be embedded, as the other library's model differs or it lacked them.
    embedded: u64,
    failures: Failures,
}

#[derive(Serialize)]
struct MergedGame {
    game: String,
    rom_hash: String,
    dump_sha256: String,
    corpora: Vec<MergedCorpus>,
    names_taken: Vec<String>,
    profiles_differ: bool,
}

#[derive(Serialize)]
struct MergedCorpus {
    corpus: String,
    new_moments: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let itself = context.library.canonicalize().ok();
    let mut sources = Vec::new();
    for dir in &args.sources {
        sources.push(Library::open(dir)?);
        ensure!(
            dir.canonicalize().ok() != itself,
            "{}: this is the library to merge into; name that one with --library alone",
            dir.display()
        );
    }

    let library = Library::lock(&context.library)?;
    let mut summary = Summary::default();
    for source in &sources {
        let names = source.game_names()?;
        let progress = context.progress(source.dir().display().to_string(), names.len() as u64);
        for name in progress
            .wrap_iter(names.iter())
            .take_while(|_| !context.interrupted())
        {
            match source.game(name).and_then(|game| library.merge_game(&game)) {
                Ok(merged) => summary.games.push(merged.into()),
                Err(error) => summary.failures.note(&error.into()),
            }
        }
        library.merge_former_names(source)?;
        let copied = source
            .bots()
            .map(|bots| Vec::from_iter(bots.iter().map(|bot| library.add_bot(&bot.file))));
        for error in copied
            .unwrap_or_else(|error| vec![Err(error)])
            .into_iter()
            .filter_map(Result::err)
        {
            summary.failures.note(&error.into());
        }
        if !context.interrupted() {
            summary.embedded += index::adopt(&library, source, context)?.moments;
        }
    }
    if !context.interrupted() {
        summary.embedded += index::update(&library, context)?.moments;
    }

    context.report(&summary, &summary)?;
    summary
        .failures
        .verdict("games or bots that were not merged whole", context)
}

impl From<Merged> for MergedGame {
    fn from(merged: Merged) -> Self {
        let corpora = merged.corpora.into_iter().map(|corpus| MergedCorpus {
            corpus: corpus.name,
            new_moments: corpus.new_moments,
        });
        Self {
            game: merged.game.name().into(),
            rom_hash: merged.game.rom_hash().to_string(),
            dump_sha256: merged.dump_sha256.to_string(),
            corpora: corpora.collect(),
            names_taken: merged.names_taken,
            profiles_differ: merged.profiles_differ,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for merged in &self.games {
            let new: usize = merged.corpora.iter().map(|corpus| corpus.new_moments).sum();
            writeln!(f, "{}: {new} new moments", merged.game)?;
            for name in &merged.names_taken {
                writeln!(f, "  Its name {name} belongs to another game here")?;
            }
            if merged.profiles_differ {
                writeln!(f, "  The profiles differ; this library's is kept")?;
            }
        }
        write!(
            f,
            "Games merged: {}; failed: {}; moments embedded: {}",
            self.games.len(),
            self.failures.count(),
            self.embedded
        )
    }
}
