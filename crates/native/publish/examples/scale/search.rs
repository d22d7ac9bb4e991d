//! What does a query of all games cost, and what does routing lose?

use std::path::PathBuf;

use anyhow::Result;
use cpu_time::ThreadTime;
use moments_eval::{CorpusMoment, Target};
use moments_library::{Library, files};
use moments_search::{Hit, Picture, Query, QueryPicture, Results, Searcher};
use moments_vision::{Area, Degradation, decode, degrade, whole};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::site::{Fetched, Site};
use crate::spread;

#[derive(clap::Args)]
pub struct Args {
    /// The library that was published, for the frames that are asked for
    library: PathBuf,
    /// The site's data folder
    data: PathBuf,
    /// Queries of each kind of degradation
    #[arg(long, default_value_t = 200)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave out the exhaustive searches
    #[arg(long)]
    routed_only: bool,
    /// Also write the queries into this folder, for the page's benchmark
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

/// A site's search, one way or the other.
struct Visitor<'a> {
    site: &'a Site,
    searcher: Searcher,
}

impl Visitor<'_> {
    /// The nearest vector to that of the whole picture.
    fn nearest(&mut self, jpeg: &[u8]) -> Result<Option<Hit>> {
        let area = whole(&decode(jpeg)?);
        let mut search = self.searcher.start(query(jpeg, Some(area), 1))?;
        let call = |searcher: &mut Searcher| searcher.preview(&mut search);
        let preview = self
            .site
            .finish(&mut self.searcher, &mut Fetched::default(), call)?;
        Ok(preview.and_then(first))
    }

    /// A preview and then the answer, as the page asks for them, with no file cached.
    fn search(&mut self, jpeg: &[u8]) -> Result<(Option<Hit>, Fetched)> {
        let (site, searcher, mut fetched) = (self.site, &mut self.searcher, Fetched::default());
        searcher.forget_files();
        let mut search = searcher.start(query(jpeg, None, 10))?;
        site.finish(searcher, &mut fetched, |searcher| {
            searcher.preview(&mut search)
        })?;
        let results = site.finish(searcher, &mut fetched, |searcher| {
            searcher.advance(&mut search)
        })?;
        Ok((first(results), fetched))
    }
}

fn query(jpeg: &[u8], area: Option<Area>, top: usize) -> Query {
    Query {
        pictures: vec![QueryPicture {
            name: "query".into(),
            picture: Picture::File(jpeg.into()),
            outline: area.map(moments_search::Outline::Area),
        }],
        top,
        ..Query::default()
    }
}

fn first(results: Results) -> Option<Hit> {
    results.scenes.into_iter().next().map(|scene| scene.best)
}

/// Counts of queries.
#[derive(Default)]
struct Tally {
    same_vector: usize,
    same_answer: usize,
    routed_hits: usize,
    exhaustive_hits: usize,
}

pub fn run(args: &Args) -> Result<()> {
    let (library, site) = (Library::open(&args.library)?, Site::open(&args.data)?);
    let visitor = |is_exhaustive| {
        let (mut searcher, mut fetched) = (site.searcher()?, Fetched::default());
        if is_exhaustive {
            searcher.scan_everything();
        }
        site.finish(&mut searcher, &mut fetched, Searcher::warm_up)?;
        anyhow::Ok((
            Visitor {
                site: &site,
                searcher,
            },
            fetched,
        ))
    };
    let (mut routed, fetched) = visitor(false)?;
    let model = routed.searcher.index().model;
    let table = fetched.bytes - u64::from(model.bytes) + u64::from(site.catalog.search.bytes);
    println!(
        "Model {}; root and routing table: {} KB",
        model.file_name(),
        table / 1000
    );
    let mut exhaustive = (!args.routed_only).then(|| visitor(true)).transpose()?;

    let mut rng = ChaCha8Rng::seed_from_u64(args.seed);
    let (mut kilobytes, mut counts, mut times) = (Vec::new(), Vec::new(), Vec::new());
    for (name, degradation) in [
        ("Video", Degradation::Video),
        ("Cropped", Degradation::Cropped),
    ] {
        let mut tally = Tally::default();
        for place in 0..args.count {
            let (game, corpus, number) = site.any_moment(&mut rng);
            let corpus = library.corpus(&game.name, &corpus.name)?;
            let target = Target::new(CorpusMoment {
                corpus: &corpus,
                number,
            })?;
            let jpeg = degrade(&corpus.picture(number)?, degradation, rng.random());
            if let Some(dir) = &args.save {
                files::write_bytes(&dir.join(format!("{name}-{place}.jpg")), &jpeg)?;
            }

            let start = ThreadTime::now();
            let (answer, fetched) = routed.search(&jpeg)?;
            times.push(1000.0 * start.elapsed().as_secs_f64());
            kilobytes.push(fetched.bytes as f64 / 1000.0);
            counts.push(fetched.files as f64);
            tally.routed_hits += usize::from(is_hit(&library, &target, &answer)?);
            if let Some((exhaustive, _)) = &mut exhaustive {
                let best = exhaustive.search(&jpeg)?.0;
                tally.exhaustive_hits += usize::from(is_hit(&library, &target, &best)?);
                tally.same_answer += usize::from(is_same(&answer, &best));
                let nearest = (routed.nearest(&jpeg)?, exhaustive.nearest(&jpeg)?);
                tally.same_vector += usize::from(is_same(&nearest.0, &nearest.1));
            }
        }
        let share = |count: usize| count as f64 / args.count as f64;
        println!(
            "{name}, {} queries: hit rate {:.3}",
            args.count,
            share(tally.routed_hits)
        );
        if exhaustive.is_some() {
            println!("  exhaustive hit rate {:.3}", share(tally.exhaustive_hits));
            println!("  same nearest vector {:.3}", share(tally.same_vector));
            println!(
                "  same first result after alignment {:.3}",
                share(tally.same_answer)
            );
        }
    }
    println!("KB fetched: {}", spread(kilobytes));
    println!("Files fetched: {}", spread(counts));
    println!("Native CPU ms: {}", spread(times));
    Ok(())
}

/// The same moment, or a tie: one with the very same thumbnail.
fn is_same(a: &Option<Hit>, b: &Option<Hit>) -> bool {
    a.as_ref().map(|hit| &hit.thumbnail) == b.as_ref().map(|hit| &hit.thumbnail)
}

/// By the rule of `moments eval`.
fn is_hit(library: &Library, target: &Target, found: &Option<Hit>) -> Result<bool> {
    let Some(Hit { moment, .. }) = found else {
        return Ok(false);
    };
    Ok(target.is_hit(CorpusMoment {
        corpus: &library.corpus(&moment.game, &moment.corpus)?,
        number: moment.number,
    })?)
}
