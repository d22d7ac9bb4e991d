//! Requests to the search worker, and its replies.

use moments_level::{Level, Recipe, Stage};
use moments_site::route::SearchLink;
use moments_tree::{CorpusId, MomentId};
use serde::{Deserialize, Serialize};

use super::{GivenFile, Payload, Rows, Still, replay::Lead};

calls! {
    WarmUp -> (),
    Search -> Results,
    Timeline -> ScoreGraph,
    Details -> CardDetails,
    Script -> Vec<Line>,
    IsAnimated -> bool,
    Watch -> bool,
    Watched -> VideoTimeline,
    Styles -> Vec<String>,
    Blend -> Blended,
    Measure -> f64,
    Gather -> (),
    CancelDownload -> (),
    Keep -> u32,
}

/// Loads the model ahead of the first query.
#[derive(Serialize, Deserialize)]
pub struct WarmUp;

/// Searches, perhaps with a preview. A later search cancels it.
#[derive(Serialize, Deserialize)]
pub struct Search {
    /// The query.
    pub link: SearchLink,
    /// Its pictures.
    pub pictures: Vec<GivenFile>,
    /// How many scenes to give.
    pub top: u32,
}

/// Asks for the last search's score against time, in one corpus.
#[derive(Serialize, Deserialize)]
pub struct Timeline(pub CorpusId);

/// Asks what a result's card shows beside its score.
#[derive(Serialize, Deserialize)]
pub struct Details {
    /// The result.
    pub id: MomentId,
    /// The card has no thumbnail yet.
    pub is_bare: bool,
}

/// Asks for the text of the game of this name.
#[derive(Serialize, Deserialize)]
pub struct Script(pub String);

/// Loads the model of levels, and asks for the titles of its games.
#[derive(Serialize, Deserialize)]
pub struct Styles;

/// Asks for the level that a recipe gives.
#[derive(Serialize, Deserialize)]
pub struct Blend(pub Recipe);

/// A blended level.
#[derive(Serialize, Deserialize)]
pub struct Blended {
    /// With the agent's path.
    pub level: Level,
    /// The agent got across it.
    pub is_playable: bool,
    /// What plays it, unless there is nowhere to stand.
    pub stage: Option<Stage>,
    /// Its jump, and the paper's measures.
    pub measures: Rows,
}

/// Asks whether a GIF has more than one frame.
#[derive(Serialize, Deserialize)]
pub struct IsAnimated(pub GivenFile);

/// A video that the visitor gave, and where it is to be sought.
#[derive(Clone, Serialize, Deserialize)]
pub struct GivenVideo {
    /// What tells it from the tab's other videos.
    pub key: u32,
    /// The video.
    pub file: GivenFile,
    /// It is an animated GIF, which the worker decodes.
    pub is_gif: bool,
    /// The scope and the filter.
    pub link: SearchLink,
}

/// Searches for one sample of a video. The reply is whether there was one.
#[derive(Serialize, Deserialize)]
pub struct Watch {
    /// The video. Another one replaces it.
    pub video: GivenVideo,
    /// Which sample. One that has been searched for is passed over.
    pub sample: u32,
    /// The sample as an `ImageBitmap`, unless the video is a GIF.
    pub frame: Option<Payload>,
}

/// Asks what has been found of the video with this key.
#[derive(Serialize, Deserialize)]
pub struct Watched {
    /// See [`GivenVideo::key`].
    pub key: u32,
    /// Its seconds, if the page knows them.
    pub length: Option<f64>,
}

/// What a video shows, as far as it has been searched.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct VideoTimeline {
    /// The seconds that one sample stands for. It is to be taken from their middle.
    pub step: f64,
    /// How many have been searched for.
    pub samples: u32,
    /// In order, without a gap.
    pub segments: Vec<Segment>,
    /// The same as files.
    pub csv: String,
    /// See [`Self::csv`].
    pub webvtt: String,
}

/// A stretch of a video.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// Its start and end, in seconds.
    pub span: [f64; 2],
    /// What was found of it.
    pub matched: Match,
    /// The moment at its start and that game's title, unless nothing was.
    pub moment: Option<(MomentId, String)>,
}

/// One passage of a game's text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Line {
    /// The moment that shows it.
    pub id: MomentId,
    /// Seconds since power-on.
    pub seconds: f64,
    /// The moment was reached by writing to RAM.
    pub altered: bool,
    /// What was read.
    pub text: String,
}

/// How much of what a picture shows has been found.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Match {
    /// Nothing.
    #[default]
    None,
    /// Only its game.
    Game,
    /// Its place.
    Place,
    /// The very frame.
    Frame,
}

impl Match {
    /// Its name in the page's hook.
    pub fn name(self) -> &'static str {
        ["none", "game", "place", "frame"][self as usize]
    }
}

/// Asks how many bytes keeping this game offline would download.
#[derive(Serialize, Deserialize)]
pub struct Measure(pub String);

/// Ends a [`Measure`] or a [`Gather`].
#[derive(Serialize, Deserialize)]
pub struct CancelDownload;

/// Makes the offline cache hold the games of the last [`Gather`], and no others. The reply is how
/// many files it then has.
#[derive(Serialize, Deserialize)]
pub struct Keep;

/// Downloads what the offline cache lacks of these games, and leaves that cache as it is.
#[derive(Serialize, Deserialize)]
pub struct Gather {
    /// Their names.
    pub games: Vec<String>,
    /// The files of the workers and modules that they need.
    pub programs: Vec<String>,
}

/// More of one result.
#[derive(Serialize, Deserialize)]
pub struct CardDetails {
    /// The address of its picture, if that is at hand.
    pub picture: Option<String>,
    /// It was reached by writing to RAM.
    pub altered: bool,
    /// Its variables, the most telling first.
    pub variables: Rows,
}

/// What a search found.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Results {
    /// What the first scene has of the query.
    pub matched: Match,
    /// What finding the very frame takes, if the query is one picture whose game was found.
    pub lead: Option<Lead>,
    /// Different answers, best first.
    pub scenes: Vec<Scene>,
    /// The game area in each of the query's pictures.
    pub areas: Vec<GameArea>,
}

/// Moments that are one answer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scene {
    /// The one that matches best.
    pub best: Hit,
    /// A small picture of it, to show until the real one has loaded.
    pub thumbnail: Still,
    /// The moment that stands for it on the library's map.
    pub landmark: MomentId,
    /// For a search for words, the passage that has them.
    pub text: Option<String>,
    /// The others, best first.
    pub others: Vec<Hit>,
}

/// One moment that was found.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hit {
    /// The moment.
    pub id: MomentId,
    /// Frames since power-on.
    pub frame: u32,
    /// From 0 to 1.
    pub score: f32,
}

/// Where the game is in a picture.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct GameArea {
    /// The picture's width and height.
    pub size: [u32; 2],
    /// The area's x, y, width and height.
    pub area: [u32; 4],
    /// For a photographed screen, the x and y of each corner.
    pub corners: Option<[i32; 8]>,
}

/// The best score at each time of one corpus.
#[derive(Clone, Serialize, Deserialize)]
pub struct ScoreGraph {
    /// Time runs to the right and the best score is at the top.
    pub chart: super::Chart,
    /// The frame at the right edge.
    pub frames: u32,
}
