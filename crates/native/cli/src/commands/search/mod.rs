mod answer;
mod each;
mod report;
mod video;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use moments_console::Platform;
use moments_index::SearchIndex;
use moments_library::{Library, files};
use moments_library_search::LibrarySearcher;
use moments_search::{
    Analogy, MAX_PICTURES, MAX_SCENES, Outline, Picture, Query, QueryPicture, SearchError,
    is_animated,
};
use moments_tree::{CorpusId, Filter, MomentId};
use moments_vision::Area;

use self::{answer::Finder, report::Report, video::VideoArgs};
use crate::{Context, commands::index::find_corpus, context::warn};

/// A dump may go on past work RAM, up to this many times the largest console's.
const RAM_DUMP_SLACK: usize = 8;
/// How many unindexed corpora a warning names. JSON has them all.
const NAMED_CORPORA: usize = 5;
/// What words and a video cannot be combined with.
const NOT_ALONE: [&str; 6] = ["pictures", "moment", "ram", "analogy", "more", "less"];

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("query").required(true).multiple(true))]
#[command(group = clap::ArgGroup::new("footage").args(["pictures", "video"]))]
pub struct Args {
    /// Screenshots or photographs: PNG, JPEG, WebP, GIF or BMP. Several are averaged
    #[arg(value_name = "PICTURE", group = "query")]
    pictures: Vec<PathBuf>,

    /// Answer each picture by itself
    #[arg(long, requires = "pictures")]
    each: bool,

    /// Replay the frames around the best moments, and give the very one of the picture
    #[arg(long, requires = "pictures", conflicts_with_all = ["moment", "ram", "analogy"])]
    exact: bool,

    #[command(flatten)]
    footage: VideoArgs,

    /// Search for words on screen
    #[arg(long, value_name = "WORDS", group = "query", conflicts_with_all = NOT_ALONE, conflicts_with = "video", allow_hyphen_values = true)]
    text: Option<String>,

    /// Search only this game; may be repeated
    #[arg(long, value_name = "GAME")]
    game: Vec<String>,

    /// Search only this corpus; may be repeated
    #[arg(long, value_name = "GAME/CORPUS")]
    corpus: Vec<String>,

    /// Search only moments whose variables match, such as "room == 3 and health < 2". Alone, it lists their scenes
    #[arg(long = "where", value_name = "EXPRESSION", group = "query")]
    filter: Option<Filter>,

    /// How many scenes to list
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=MAX_SCENES as i64))]
    top: u16,

    /// Where the game is in the pictures, in pixels [default: detected]
    #[arg(long, value_name = "X,Y,WIDTH,HEIGHT", value_parser = parse_area, requires = "footage")]
    area: Option<Area>,

    /// The same for a photographed screen: its four corners, in order around it
    #[arg(long, value_name = "X,Y,X,Y,X,Y,X,Y", value_parser = parse_corners, requires = "footage", conflicts_with = "area", allow_hyphen_values = true)]
    corners: Option<Outline>,

    /// Search from a moment, by its screen and its memory; may be repeated
    #[arg(long, value_name = "ID", group = "query")]
    moment: Vec<MomentId>,

    /// Search from a dump of work RAM, within one game
    #[arg(long, value_name = "FILE", group = "query")]
    ram: Option<PathBuf>,

    /// Find what is to C as B is to A
    #[arg(long, value_names = ["A", "B", "C"], num_args = 3, action = clap::ArgAction::Set, group = "query")]
    analogy: Vec<MomentId>,

    /// The strength of the analogy: the query is C + alpha(B - A)
    #[arg(
        long,
        default_value_t = 1.0,
        requires = "analogy",
        allow_negative_numbers = true
    )]
    alpha: f32,

    /// Ask for more like this result; may be repeated
    #[arg(long, value_name = "ID", group = "query")]
    more: Vec<MomentId>,

    /// Ask for less like this result; may be repeated
    #[arg(long, value_name = "ID")]
    less: Vec<MomentId>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let library = context.open_library()?;
    let searcher = LibrarySearcher::open(&library)?;
    warn_of_unindexed(searcher.unindexed());
    let mut query = args.query(&library, searcher.index())?;
    let mut finder = Finder::new(&library, searcher, &query.scope, args.filter.as_ref())?;
    if let Some(path) = &args.footage.video {
        return video::run(
            &mut finder,
            (path, &args.footage),
            (&query, args.outline()),
            context,
        );
    }
    let read = |path: &PathBuf| args.picture(path);
    if args.each {
        return each::run(
            &mut finder,
            &args.pictures,
            read,
            (&query, args.exact),
            context,
        );
    }
    let count = args.pictures.len();
    ensure!(count <= MAX_PICTURES, SearchError::TooManyPictures(count));
    ensure!(
        count == 1 || !args.exact,
        "--exact takes one picture, or several with --each"
    );
    query.pictures = args.pictures.iter().map(read).collect::<Result<_>>()?;
    let answer = finder.find_exactly(query, args.exact)?;
    let report = Report::new(&answer, &finder.searcher);
    context.report(&report, &report)
}

pub fn warn_of_unindexed(corpora: &[CorpusId]) {
    let mut names = Vec::from_iter(corpora.iter().take(NAMED_CORPORA).map(CorpusId::to_string));
    if corpora.len() > NAMED_CORPORA {
        names.push(format!("and {} more", corpora.len() - NAMED_CORPORA));
    }
    if !names.is_empty() {
        let names = names.join(", ");
        warn(format_args!(
            "moments that are not indexed cannot be found; run `moments index` for {names}"
        ));
    }
}

impl Args {
    fn outline(&self) -> Option<Outline> {
        self.area.map(Outline::Area).or(self.corners)
    }

    fn picture(&self, path: &Path) -> Result<QueryPicture> {
        let (name, file) = (
            path.display().to_string(),
            files::read_limited(path, moments_vision::MAX_FILE_BYTES)?,
        );
        if is_animated(&file) {
            warn(format_args!(
                "{name}: only its first frame is searched for; --video takes them all"
            ));
        }
        Ok(QueryPicture {
            name,
            picture: Picture::File(file),
            outline: self.outline(),
        })
    }

    /// The query, but for its pictures.
    fn query(&self, library: &Library, index: &SearchIndex) -> Result<Query> {
        let analogy = <[MomentId; 3]>::try_from(self.analogy.clone()).ok();
        Ok(Query {
            pictures: Vec::new(),
            words: self.text.clone(),
            moments: self.moment.clone(),
            ram: self
                .ram
                .as_ref()
                .map(|path| files::read_limited(path, max_ram_bytes()))
                .transpose()?,
            analogy: analogy.map(|[a, b, c]| Analogy {
                a,
                b,
                c,
                alpha: self.alpha,
            }),
            more: self.more.clone(),
            less: self.less.clone(),
            scope: self.scope(library, index)?,
            top: self.top.into(),
        })
    }

    fn scope(&self, library: &Library, index: &SearchIndex) -> Result<Vec<CorpusId>> {
        let mut scope = Vec::new();
        for name in &self.game {
            let game = library.game(name)?;
            ensure!(
                index.game(game.name()).is_some(),
                "{} is not indexed; run `moments index`",
                game.name()
            );
            scope.extend(index.corpora().filter(|corpus| corpus.game == game.name()));
        }
        for name in &self.corpus {
            scope.push(find_corpus(library, name)?.id());
        }
        Ok(scope)
    }
}

/// The largest RAM dump that is read.
fn max_ram_bytes() -> usize {
    let sizes = Platform::ALL
        .iter()
        .map(|platform| platform.most_ram_bytes());
    RAM_DUMP_SLACK * sizes.max().unwrap_or(0)
}

fn parse_corners(text: &str) -> Result<Outline, &'static str> {
    let numbers: Result<Vec<i32>, _> = text
        .split(',')
        .map(|number| number.trim().parse())
        .collect();
    match numbers.as_deref().map(<[i32]>::as_chunks) {
        Ok((&[a, b, c, d], [])) => Ok(Outline::Corners([a, b, c, d])),
        _ => Err("expected eight whole numbers, such as 90,60,710,85,690,540,110,500"),
    }
}

fn parse_area(text: &str) -> Result<Area, &'static str> {
    let numbers: Result<Vec<u32>, _> = text
        .split(',')
        .map(|number| number.trim().parse())
        .collect();
    match numbers.as_deref() {
        Ok(&[x, y, width, height]) => Ok(Area {
            x,
            y,
            width,
            height,
        }),
        _ => Err("expected four whole numbers, such as 160,0,960,720"),
    }
}
