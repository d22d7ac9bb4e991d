//! All that decides a crawl's tree.

use moments_collection::{ConsoleChoice, Recording};
use moments_console::{Rom, Setup};
use moments_library::{Corpus, CorpusWriter, Game};
use moments_tree::{MomentNumber, MovieCredit, Origin};

use crate::branches::Branches;
use crate::explore::{Explorer, Steering};
use crate::rrt::Rrt;
use crate::scripted::Scripted;
use crate::strategy::{self, Strategy};
use crate::warp::Warp;
use crate::{Actions, CrawlError, Prefix, Space};

/// A crawl strategy and its settings.
#[derive(Clone)]
#[non_exhaustive]
pub enum Method<'a> {
    /// Presses nothing.
    Attract,
    /// Plays the prefix and stops.
    Movie,
    /// One long random play: the baseline.
    Random,
    /// Plays one span of the prefix's movie from the start of another.
    Branches,
    /// A rapidly exploring random tree. With a prefix it is called `rrt-branches`.
    Rrt {
        /// Where goals are drawn.
        space: Space<'a>,
        /// How to act towards them.
        actions: Actions,
    },
    /// Returns to the states that have come furthest or are rarely seen, and acts from there.
    Explore(Steering),
    /// Finds the bytes that choose a level, writes other values, and explores from there.
    Warp,
}

impl Method<'_> {
    /// Part of a corpus's name. Raise it with any change to what the strategy plays or keeps, and
    /// all of them with the checkpoint's layout, so that no corpus is continued by different rules.
    pub(crate) fn version(&self) -> u32 {
        match self {
            Self::Explore(_) => 3,
            _ => 1,
        }
    }
}

/// How to crawl. Equal recipes give equal trees, up to where the budget cuts them.
#[derive(Clone)]
pub struct Recipe<'a> {
    /// The strategy.
    pub method: Method<'a>,
    /// The seed of its choices. Strategies that make none ignore it.
    pub seed: u64,
    /// The console.
    pub setup: Setup,
    /// What is played first.
    pub prefix: Prefix,
    /// Whose play the prefix is.
    pub credit: Option<MovieCredit>,
}

/// The console to go on from a corpus on: its own, which must be as chosen.
pub fn setup_of(corpus: &Corpus, choice: ConsoleChoice) -> Result<Setup, CrawlError> {
    let setup = corpus.tree().setup();
    let other = |what| {
        let corpus = corpus.id();
        Err(CrawlError::OtherConsole { corpus, what })
    };
    let firmware = setup.firmware.as_ref().map(|id| id.hash);
    match (choice.revision, choice.region, choice.ram_fill) {
        (Some(chosen), ..) if chosen != setup.revision => Err(CrawlError::OtherRevision {
            corpus: corpus.id(),
            crawled: setup.revision,
            chosen,
        }),
        (_, Some(region), _) if region != setup.region => other("region"),
        (.., Some(fill)) if fill != setup.ram_fill => other("RAM fill"),
        _ if (choice.firmware).is_some_and(|chosen| Some(chosen.hash()) != firmware) => {
            other("firmware")
        }
        _ => match choice.save {
            Some(save) if save.ram_for(&corpus.game().rom()?)? != setup.cartridge_ram => {
                other("saved game")
            }
            _ => Ok(setup.clone()),
        },
    }
}

impl<'a> Recipe<'a> {
    /// A crawl from power-on.
    pub fn new(method: Method<'a>, seed: u64, setup: Setup) -> Self {
        Self {
            method,
            seed,
            setup,
            prefix: Prefix::default(),
            credit: None,
        }
    }

    /// Plays a movie first, if there is one.
    pub fn after_movie(self, movie: Option<&Recording>) -> Self {
        let Some(Recording { inputs, credit }) = movie else {
            return self;
        };
        Self {
            prefix: Prefix::movie(inputs),
            credit: Some(credit.clone()),
            ..self
        }
    }

    /// Starts from all moments of a corpus, on the console that [`setup_of`] gives.
    pub fn after_corpus(self, corpus: &Corpus, choice: ConsoleChoice) -> Result<Self, CrawlError> {
        Ok(Self {
            setup: setup_of(corpus, choice)?,
            prefix: Prefix::tree(corpus.tree()),
            credit: corpus.origin().movie.clone(),
            ..self
        })
    }

    /// Starts from these moments alone, which must all be of one console.
    pub fn after_moments(
        self,
        starts: &[(Corpus, MomentNumber)],
        choice: ConsoleChoice,
    ) -> Result<Self, CrawlError> {
        let Some((first, _)) = starts.first() else {
            return Ok(self);
        };
        let (setup, mut ways) = (setup_of(first, choice)?, Vec::new());
        for (corpus, number) in starts {
            corpus.moment(*number)?;
            if *corpus.tree().setup() != setup {
                let (corpus, what) = (corpus.id(), "console than the first start");
                return Err(CrawlError::OtherConsole { corpus, what });
            }
            ways.extend(corpus.tree().inputs_between(MomentNumber::ROOT, *number));
        }
        Ok(Self {
            setup,
            prefix: Prefix::starts(ways),
            credit: starts
                .iter()
                .find_map(|(corpus, _)| corpus.origin().movie.clone()),
            ..self
        })
    }

    /// The strategy's name.
    pub fn name(&self) -> &'static str {
        match self.method {
            Method::Attract => "attract",
            Method::Movie => "movie",
            Method::Random => "random",
            Method::Branches => "branches",
            Method::Rrt { .. } if self.prefix.inputs().len() > 0 => "rrt-branches",
            Method::Rrt { .. } => "rrt",
            Method::Explore(_) => "explore",
            Method::Warp => "warp",
        }
    }

    /// Fails if the strategy cannot work with this movie. It touches no library.
    pub fn check(&self) -> Result<(), CrawlError> {
        match &self.method {
            Method::Movie if self.prefix.frames() == 0 => Err(CrawlError::ShortMovie {
                purpose: "playing it",
                frames: 1,
            }),
            Method::Branches => Branches::check(&self.prefix),
            Method::Rrt { actions, .. } => actions.check(),
            _ => Ok(()),
        }
    }

    pub(crate) fn origin(&self) -> Origin {
        let is_seeded = !matches!(self.method, Method::Attract | Method::Movie);
        let seed = if is_seeded { self.seed } else { 0 };
        Origin {
            strategy: self.name().to_owned(),
            seed,
            movie: self.credit.clone(),
        }
    }

    pub(crate) fn identity(&self) -> Result<Vec<u8>, CrawlError> {
        self.identity_at(self.method.version())
    }

    /// The name of its corpus with that version of its strategy.
    pub(crate) fn corpus_name(&self, game: &Game, version: u32) -> Result<String, CrawlError> {
        let identity = self.identity_at(version)?;
        Ok(CorpusWriter::name_for(
            game,
            &self.origin(),
            &self.setup,
            &identity,
        ))
    }

    /// What decides the tree beside the game, the setup and the origin.
    fn identity_at(&self, version: u32) -> Result<Vec<u8>, CrawlError> {
        let settings = match &self.method {
            Method::Rrt { space, actions } => Some((space.identity()?, actions)),
            _ => None,
        };
        let mut bytes = postcard::to_stdvec(&(version, &self.prefix, settings))?;
        if let Method::Explore(steering) = &self.method {
            bytes.extend(steering.identity());
        }
        Ok(bytes)
    }

    pub(crate) fn strategy(
        &self,
        rom: &Rom,
        saved: &[u8],
    ) -> Result<Box<dyn Strategy + 'a>, CrawlError> {
        Ok(match &self.method {
            Method::Attract => Box::new(Scripted::Attract),
            Method::Movie => Box::new(Scripted::Movie),
            Method::Random => Box::new(Scripted::Random(rom.platform().buttons())),
            Method::Branches => Box::new(Branches::new(&self.prefix, self.seed, saved)?),
            Method::Rrt { space, actions } => {
                Box::new(Rrt::new(space.clone(), actions, rom, &self.setup, saved)?)
            }
            Method::Explore(steering) => {
                let knowledge = strategy::load(saved)?;
                Box::new(Explorer::new(&self.setup, steering.clone(), knowledge))
            }
            Method::Warp => Box::new(Warp::new(&self.setup, saved)?),
        })
    }
}
