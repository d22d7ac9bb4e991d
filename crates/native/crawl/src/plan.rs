//! What a game is crawled with by default, and how its budget is divided.

use moments_collection::{ConsoleChoice, LoadedMovie, Recording, former_setup, setup_for};
use moments_console::Rom;
use moments_library::{Game, Library};

use crate::budget::{Budget, CrawlOptions};
use crate::error::CrawlError;
use crate::explore::Steering;
use crate::former::FormerCrawl;
use crate::recipe::{Method, Recipe};
use crate::run::{Crawl, CrawlReport, Monitor};

/// Attract mode gets a sixth of a budget, and no more than three minutes of play.
const ATTRACT_DIVISOR: u32 = 6;
const ATTRACT_MOST_FRAMES: u64 = 10_800;
/// Warps get half of the rest beyond this, as they must first play their way into a level.
const FRAMES_BEFORE_WARPS: u64 = 20_000;

/// The crawls of one game: each movie whole, attract mode, exploration from each movie if there are
/// any, and then warps.
pub struct Plan {
    crawls: Vec<Crawl<'static>>,
}

/// The budgets of attract mode, of each exploration, and of warps.
fn shares(whole: Budget, movies: usize, has_warps: bool) -> [Budget; 3] {
    let mut attract = whole.divided(ATTRACT_DIVISOR);
    attract.frames = attract.frames.min(ATTRACT_MOST_FRAMES);
    let rest = whole.without(attract);
    let mut warp = rest.divided(2);
    warp.frames = rest.frames.saturating_sub(FRAMES_BEFORE_WARPS) / 2;
    if !has_warps {
        warp = rest.without(rest);
    }
    [
        attract,
        rest.without(warp).divided(movies.max(1) as u32),
        warp,
    ]
}

impl Plan {
    /// Fails if a movie cannot be played on the ROM, or not on the chosen console.
    pub fn new(
        rom: &Rom,
        movies: &[LoadedMovie],
        options: &CrawlOptions,
    ) -> Result<Self, CrawlError> {
        let whole = options.budget(rom.platform());
        let has_save = options.console.save.is_some();
        let starts = movies.len() + usize::from(has_save);
        let [attract, explore, warp] = shares(whole, starts, !options.no_warps);
        let former_whole = FormerCrawl::budget(options, rom.platform());
        let [former_attract, former_explore, _] = shares(former_whole, movies.len(), false);

        let mut crawls = Vec::new();
        let mut add =
            |method: Method<'static>, movie: Option<&LoadedMovie>, budget, former_budget| {
                let recipe = |setup, recording: Option<Recording>| {
                    Recipe::new(method.clone(), options.seed, setup).after_movie(recording.as_ref())
                };
                // A movie is in sync only with the cartridge RAM that it was recorded with.
                let save = options.console.save.filter(|_| movie.is_none());
                let choice = ConsoleChoice {
                    save,
                    ..options.console
                };
                let former = former_setup(rom, movie, choice).map(|setup| FormerCrawl {
                    recipe: recipe(
                        setup.clone(),
                        movie.map(|movie| movie.recording_at(&setup, 0)),
                    ),
                    budget: former_budget,
                });
                let setup = setup_for(rom, movie, choice)?;
                crawls.push(Crawl {
                    recipe: recipe(setup.clone(), movie.map(|movie| movie.recording(&setup))),
                    budget,
                    former,
                });
                Ok::<_, CrawlError>(())
            };
        for movie in movies {
            add(Method::Movie, Some(movie), whole, former_whole)?;
        }
        if whole.frames > 0 {
            add(Method::Attract, None, attract, former_attract)?;
            if movies.is_empty() || has_save {
                add(
                    Method::Explore(Steering::default()),
                    None,
                    explore,
                    former_explore,
                )?;
            }
            for movie in movies {
                add(
                    Method::Explore(Steering::default()),
                    Some(movie),
                    explore,
                    former_explore,
                )?;
            }
        }
        if warp.frames > 0 {
            // Version 1 had no warps, and gave their frames to the exploration.
            let former = crawls.last().and_then(|crawl| crawl.former.clone());
            let setup = setup_for(rom, None, options.console)?;
            crawls.push(Crawl {
                recipe: Recipe::new(Method::Warp, options.seed, setup),
                budget: warp,
                former,
            });
        }
        Ok(Self { crawls })
    }

    /// Makes or extends the corpora, in order, until the monitor interrupts.
    pub fn run(
        self,
        library: &Library,
        game: &Game,
        monitor: &dyn Monitor,
    ) -> Result<Vec<CrawlReport>, CrawlError> {
        let crawls = self
            .crawls
            .into_iter()
            .take_while(|_| !monitor.is_interrupted());
        let reports = crawls.map(|crawl| crawl.run(library, game, monitor));
        let mut reports = reports.collect::<Result<Vec<_>, _>>()?;
        reports.dedup_by(|a, b| a.recrawl_with_revision.is_some() && a.id == b.id);
        Ok(reports)
    }

    /// The frames that [`Self::run`] would still play, movies included; 0 if it would play none.
    /// With a budget of time only the movies count. Nothing is written.
    pub fn frames_left(&self, game: Option<&Game>) -> Result<u64, CrawlError> {
        self.crawls.iter().try_fold(0u64, |total, crawl| {
            Ok(total.saturating_add(crawl.frames_left(game)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use moments_collection::{load_movie, load_rom};

    use super::*;

    /// Each crawl's strategy and frames, for the demo with this many movies.
    fn shares(movies: usize, frames: Option<u64>) -> Vec<(&'static str, u64)> {
        let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../assets/demo");
        let rom = load_rom(&demo.join("demo.sfc")).unwrap().rom;
        let movies = vec![load_movie(&demo.join("walkthrough.bk2")).unwrap(); movies];
        let options = CrawlOptions {
            frames,
            ..CrawlOptions::default()
        };
        let crawls = Plan::new(&rom, &movies, &options).unwrap().crawls;
        crawls
            .iter()
            .map(|crawl| (crawl.recipe.name(), crawl.budget.frames))
            .collect()
    }

    #[test]
    fn attract_mode_gets_a_limited_share_and_the_movies_divide_the_rest() {
        assert_eq!(
            shares(0, None),
            [("attract", 10_800), ("explore", 354_600), ("warp", 334_600)]
        );
        assert_eq!(
            shares(2, Some(600))[2..],
            [("attract", 100), ("explore", 250), ("explore", 250)]
        );
    }

    #[test]
    fn without_a_budget_only_movies_are_played() {
        assert_eq!(shares(1, Some(0)), [("movie", 0)]);
    }
}
