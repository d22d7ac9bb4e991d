mod agent;
mod steering;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use clap::ValueEnum;
use image::RgbImage;
use moments_agent::GameSetup;
use moments_bot::Program;
use moments_collection::{
    ConsoleChoice, LoadedRom, Recording, former_setup, load_profile, movie_for, setup_for,
};
use moments_console::{Rom, Setup};
use moments_crawl::{
    Actions, Crawl, CrawlReport, Embed, FormerCrawl, Method, Recipe, Space, Steering,
};
use moments_library::{Game, Library, ProfileFile};
use moments_tree::{MomentId, Profile, Variable};
use serde::Serialize;

use crate::commands::coverage::{current_model, variable};
use crate::context::warn;
use crate::crawling::{CrawlArgs, CrawlText, advise_indexing, warn_if_frozen};
use crate::emulation::{MovieHashArgs, PatchArgs, equip};
use crate::guiding::{GuideArgs, GuideText, guide};
use crate::{Context, game_argument};

#[derive(clap::Args)]
pub struct Args {
    /// A ROM, in an archive or not, or the name of a game in the library
    #[arg(value_name = "ROM_OR_GAME")]
    rom: PathBuf,

    #[command(flatten)]
    patch: PatchArgs,

    /// How to choose what to play
    #[arg(long, value_enum, default_value_t = Strategy::Explore)]
    strategy: Strategy,

    /// The movie to play, start from or learn from; in a folder or zip, the one for this ROM
    #[arg(long, value_name = "FILE")]
    movie: Option<PathBuf>,

    #[command(flatten)]
    movie_hash: MovieHashArgs,

    /// The game's title, licence and variables
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    #[command(flatten)]
    crawl: CrawlArgs,

    /// Start from all moments of this corpus of the game (explore, warp and rrt-branches)
    #[arg(long, value_name = "CORPUS")]
    from: Option<String>,

    /// Grow the tree over these profile variables instead of embeddings
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        help_heading = "RRT options"
    )]
    variables: Vec<String>,

    /// Where actions come from [default: recorded with a movie, else uniform]
    #[arg(long, value_enum, help_heading = "RRT options")]
    actions: Option<ActionSource>,

    /// Frames to wait before the movie starts, or, if negative, to drop from its start
    #[arg(
        long,
        value_name = "N",
        requires = "movie",
        allow_negative_numbers = true
    )]
    #[arg(help_heading = "Movie options")]
    offset: Option<i16>,

    #[command(flatten)]
    guide: GuideArgs,

    /// Mark the corpus as checked to be in sync up to this frame; 0 takes the mark away
    #[arg(
        long,
        value_name = "FRAME",
        requires = "movie",
        help_heading = "Movie options"
    )]
    verified_until: Option<u32>,

    #[command(flatten)]
    steering: steering::Args,

    #[command(flatten)]
    agent: agent::Args,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Strategy {
    /// Return to the states that have come furthest or are rarely seen, and act from there
    Explore,
    /// Write the bytes that choose a level, and explore from each level that this reaches
    Warp,
    /// Press nothing
    Attract,
    /// Play a movie
    Movie,
    /// Play one span of a movie from the start of another
    Branches,
    /// Grow a rapidly exploring random tree from power-on
    Rrt,
    /// Grow one from a movie or another corpus
    RrtBranches,
    /// Press buttons at random, as a baseline
    Random,
    /// Let a Python file play
    Agent,
    /// Let a bot play, or one for each pad
    Bot,
}

#[derive(Clone, Copy, ValueEnum)]
enum ActionSource {
    /// Any combination of buttons
    Uniform,
    /// The movie's button combinations and hold times
    Recorded,
    /// A model, trained on the movie, that picks from the current and goal vectors
    Learned,
}

/// The files that the arguments name, read and checked before the library is touched.
struct Loaded {
    rom: Rom,
    stem: String,
    profile: Option<ProfileFile>,
    library: Option<Library>,
    /// The library's game with this ROM, if it has one.
    known: Option<Game>,
    start: Start,
    /// How version 1 of Moments started the same command.
    former: Option<Start>,
    guide: Option<moments_guide::Report>,
    /// The bots that an exploration draws on, each with its fingerprint.
    shelf: Vec<(Arc<Program>, u64)>,
}

struct Start {
    setup: Setup,
    movie: Option<Recording>,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    crawl: CrawlReport,
    guide: Option<moments_guide::Report>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.check()?;
    let loaded = Loaded::read(&args, context)?;
    let options = args.crawl.options();
    if let Some(agent) =
        (args.agent).read(&loaded.start.setup, &loaded.profile().variables, context)?
    {
        let environment = |start| {
            let episodes = &args.agent.episode_args;
            episodes.environment(loaded.for_agent(start), options.console, context)
        };
        let present = environment(&loaded.start)?;
        let (_library, game) = loaded.add_to_library(context)?;
        // An agent goes on with the corpus that it began on an older core.
        let has_played = |environment: &_| agent.has_played(&game, environment, options.seed);
        let former = loaded.former.as_ref().map(environment).transpose()?;
        let former = former.filter(|former| has_played(former) && !has_played(&present));
        return agent::crawl(&agent, &game, former.unwrap_or(present), &options, context);
    }

    let needs_model = args.is_rrt() && args.variables.is_empty();
    let model = needs_model.then(|| current_model(context)).transpose()?;
    let embed = model.map(|model| move |picture: &RgbImage| model.embed(picture));
    let space = match &embed {
        Some(embed) => Space::Embedding(embed as Embed),
        None => Space::Variables(args.chosen_variables(&loaded)?),
    };
    let recipe = |start| args.recipe(&loaded, start, space.clone());
    let former = loaded.former.as_ref().map(recipe).transpose()?;
    let recipe = recipe(&loaded.start)?;
    let blamed = args.movie.as_ref().unwrap_or(&args.rom);
    recipe
        .check()
        .with_context(|| blamed.display().to_string())?;

    let (library, game) = loaded.add_to_library(context)?;
    // A warp crawl that finds nothing stores next to no pictures.
    let is_warp = matches!(recipe.method, Method::Warp);
    let crawl = Crawl {
        recipe,
        budget: options.budget(game.platform()),
        former: former.map(|recipe| FormerCrawl {
            recipe,
            budget: FormerCrawl::budget(&options, game.platform()),
        }),
    };
    let mut report = crawl.run(&library, &game, context)?;
    if let (Some(frame), Some(movie)) = (args.verified_until, &loaded.start.movie) {
        report.mark_verified(&game, frame.min(movie.inputs.frames()))?;
    }
    if !is_warp {
        warn_if_frozen(&game);
    }
    if report.new_moments > 0 {
        advise_indexing();
    }
    let guiding = loaded
        .guide
        .iter()
        .map(|guide| format!("\n  {}", GuideText(guide)));
    let text = CrawlText(&report).to_string() + &String::from_iter(guiding);
    context.report(
        &Summary {
            crawl: report,
            guide: loaded.guide,
        },
        text,
    )?;
    ensure!(
        !context.interrupted(),
        "interrupted; the same command goes on from here"
    );
    Ok(())
}

impl Args {
    fn is_rrt(&self) -> bool {
        matches!(self.strategy, Strategy::Rrt | Strategy::RrtBranches)
    }

    /// Refuses options that the strategy would ignore, and asks for those that it needs.
    fn check(&self) -> Result<()> {
        use Strategy::{Attract, Branches, Explore, Movie, Random, Rrt, RrtBranches, Warp};
        let (has_movie, has_tree) = (self.movie.is_some(), self.from.is_some());
        match self.strategy {
            Movie | Branches if !has_movie => bail!("this strategy needs --movie"),
            Attract | Random if has_movie => bail!("this strategy takes no --movie"),
            RrtBranches if !has_movie && !has_tree => bail!("rrt-branches needs --movie or --from"),
            Explore | Warp if has_movie && has_tree => {
                bail!("this strategy starts from --movie or --from, not both")
            }
            Attract | Movie | Branches | Rrt | Random if has_tree => {
                bail!("--from is for explore, warp and rrt-branches")
            }
            _ => {}
        }
        ensure!(
            self.strategy == Strategy::Agent || self.agent.agent.is_none(),
            "--agent is for --strategy agent"
        );
        ensure!(
            self.strategy == Strategy::Bot || self.agent.bot.is_empty(),
            "--bot is for --strategy bot"
        );
        let is_agent = matches!(self.strategy, Strategy::Agent | Strategy::Bot);
        ensure!(
            is_agent || self.strategy == Explore || !self.agent.episode_args.are_given(),
            "--start and --until are for --strategy agent, bot and explore"
        );
        ensure!(
            self.strategy == Explore || !self.steering.are_given(),
            "--toward, --maximise, --hold and --shelf are for --strategy explore"
        );
        ensure!(
            is_agent || !has_tree || self.agent.episode_args.start.is_empty(),
            "explore starts from --from or --start, not both"
        );
        ensure!(
            !is_agent || !has_tree && self.verified_until.is_none(),
            "an agent or a bot takes neither --from nor --verified-until; --start names its starts"
        );
        let has_rrt_options = self.actions.is_some() || !self.variables.is_empty();
        ensure!(
            self.is_rrt() || !has_rrt_options,
            "--actions and --variables are for rrt and rrt-branches"
        );
        let plays_movie = self.strategy != Rrt && !has_tree;
        ensure!(
            plays_movie || self.verified_until.is_none(),
            "this crawl plays no movie to verify"
        );
        if self.guide.guide.is_some() {
            ensure!(
                has_movie && plays_movie,
                "--guide needs a --movie that the crawl plays"
            );
            ensure!(
                self.offset.is_none()
                    && self.crawl.options().console.ram_fill.is_none()
                    && self.verified_until.is_none(),
                "--guide finds the --offset and the --ram-fill, and measures --verified-until"
            );
        }
        Ok(())
    }

    fn chosen_variables(&self, loaded: &Loaded) -> Result<Vec<Variable>> {
        let profile = loaded.profile();
        self.variables
            .iter()
            .map(|name| variable(&profile, name).cloned())
            .collect()
    }

    fn method<'a>(
        &self,
        loaded: &Loaded,
        movie: Option<&Recording>,
        space: Space<'a>,
    ) -> Result<Method<'a>> {
        Ok(match self.strategy {
            Strategy::Explore => {
                let (ends, platform) = (&self.agent.episode_args, loaded.rom.platform());
                let steering = self.steering.steering(ends, &loaded.profile(), platform)?;
                Method::Explore(Steering {
                    shelf: loaded.shelf.clone(),
                    ..steering
                })
            }
            Strategy::Warp => Method::Warp,
            Strategy::Attract => Method::Attract,
            Strategy::Movie => Method::Movie,
            Strategy::Branches => Method::Branches,
            Strategy::Random => Method::Random,
            Strategy::Agent | Strategy::Bot => bail!("this strategy needs --agent or --bot"),
            Strategy::Rrt | Strategy::RrtBranches => {
                let actions = match (self.actions, movie.map(|movie| movie.inputs.clone())) {
                    (Some(ActionSource::Uniform), _) | (None, None) => Actions::Uniform,
                    (Some(ActionSource::Learned), Some(inputs)) => Actions::Learned(inputs),
                    (_, Some(inputs)) => Actions::Recorded(inputs),
                    (Some(_), None) => bail!("recorded and learned actions need --movie"),
                };
                Method::Rrt { space, actions }
            }
        })
    }

    fn recipe<'a>(&self, loaded: &Loaded, start: &Start, space: Space<'a>) -> Result<Recipe<'a>> {
        let (options, movie) = (self.crawl.options(), start.movie.as_ref());
        let recipe = Recipe::new(
            self.method(loaded, movie, space)?,
            options.seed,
            start.setup.clone(),
        );
        let starts = &self.agent.episode_args.start;
        if !starts.is_empty() {
            let library = loaded.library.as_ref().context("--start needs a library")?;
            let find = |id: &MomentId| -> Result<_> {
                let corpus = library.corpus(&id.game, &id.corpus)?;
                ensure!(
                    corpus.game().rom_hash() == loaded.rom.hash(),
                    "{id} is a moment of another game"
                );
                Ok((corpus, id.number))
            };
            let starts = starts.iter().map(find).collect::<Result<Vec<_>>>()?;
            return Ok(recipe.after_moments(&starts, options.console)?);
        }
        let Some(name) = &self.from else {
            // A tree from power-on only takes its actions from a movie.
            return Ok(recipe.after_movie(movie.filter(|_| self.strategy != Strategy::Rrt)));
        };
        let Some(game) = &loaded.known else {
            bail!(
                "{}: the library has no corpus of this game",
                self.rom.display()
            );
        };
        let name = name
            .strip_prefix(&format!("{}/", game.name()))
            .unwrap_or(name);
        Ok(recipe.after_corpus(&game.corpus(name)?, options.console)?)
    }
}

impl Loaded {
    fn read(args: &Args, context: &Context) -> Result<Self> {
        let LoadedRom { rom, stem } = args.patch.apply(game_argument::load(&args.rom, context)?)?;
        let rom = equip(rom, args.crawl.options().console)?;
        // A library that cannot be opened has no game; locking it later says what is wrong.
        let library = context.open_library().ok();
        let known = library
            .as_ref()
            .map(|library| library.game_with(rom.hash()));
        let known = known.transpose()?.flatten();
        // A corpus to start from may need the firmware that the library has.
        let held = known.as_ref().and_then(|game| game.rom().ok());
        let rom = rom.with_firmware(held.iter().flat_map(|held| held.firmware()).cloned());
        let profile = args
            .profile
            .as_ref()
            .map(|path| load_profile(path, &rom))
            .transpose()?;
        // A corpus brings its own console, and the choice is checked against that instead.
        let has_corpus = args.from.is_some() || !args.agent.episode_args.start.is_empty();
        let options = args.crawl.options();
        let choice = if has_corpus {
            ConsoleChoice::default()
        } else {
            options.console
        };
        let mut movie = args
            .movie
            .as_ref()
            .map(|path| movie_for(path, &rom, args.movie_hash.rules(choice)))
            .transpose()?;
        let guide = (movie.as_mut().zip(args.guide.guide.as_ref()))
            .map(|(movie, path)| guide(movie, path, &rom, choice, context))
            .transpose()?;
        let setup = setup_for(&rom, movie.as_ref(), choice)?;
        let former = former_setup(&rom, movie.as_ref(), options.console).map(|setup| Start {
            movie: (movie.as_ref())
                .map(|movie| movie.recording_at(&setup, args.offset.unwrap_or(0))),
            setup,
        });
        let movie = movie.map(|movie| match args.offset {
            Some(offset) => movie.recording_at(&setup, offset),
            None => movie.recording(&setup),
        });
        let mut loaded = Self {
            rom,
            stem,
            profile,
            library,
            known,
            start: Start { setup, movie },
            former,
            guide,
            shelf: Vec::new(),
        };
        loaded.shelf = (args.steering).shelf(loaded.rom.platform(), &loaded.profile(), context)?;
        Ok(loaded)
    }

    /// The one that was given, or else the library's.
    fn profile(&self) -> Profile {
        match (&self.profile, &self.known) {
            (Some(file), _) => file.profile_on(self.rom.platform()),
            (None, Some(game)) => game.profile().clone(),
            (None, None) => Profile::default(),
        }
    }

    fn for_agent(&self, start: &Start) -> GameSetup {
        GameSetup {
            rom: self.rom.clone(),
            setup: start.setup.clone(),
            movie: start.movie.clone(),
            variables: self.profile().variables,
        }
    }

    /// The library stays locked for as long as it is held.
    fn add_to_library(&self, context: &Context) -> Result<(Library, Game)> {
        let library = Library::lock(&context.library)?;
        let game = library.add_game(&self.rom, &self.stem, self.profile.as_ref())?;
        game.profile_notes().iter().for_each(warn);
        Ok((library, game))
    }
}
