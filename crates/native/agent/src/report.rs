//! What an agent's run has made.

use std::collections::BTreeMap;

use moments_crawl::Recorder;
use moments_tree::{CorpusId, MomentId, Reading};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::episodes::{End, Episode};
use crate::host::Host;

/// The corpus of an agent's run, and its episodes.
#[derive(Serialize)]
pub struct Report {
    /// The corpus.
    #[serde(flatten)]
    pub id: CorpusId,
    strategy: &'static str,
    seed: u64,
    /// Moments in the corpus.
    pub moments: usize,
    /// Those that this run added.
    pub new_moments: usize,
    /// Those that are reached by writing to RAM.
    pub altered_moments: usize,
    /// In all episodes.
    pub frames: u64,
    /// From the start of the first episode until the corpus was written.
    pub seconds: f64,
    /// In the order that they were played in.
    pub episodes: Vec<EpisodeReport>,
}

/// How one episode went.
#[derive(Serialize)]
pub struct EpisodeReport {
    /// Counted from zero.
    pub episode: usize,
    /// Where it began.
    pub start: MomentId,
    /// Frames played, those that a restore undid included.
    pub frames: u64,
    /// Why it ended.
    pub end: End,
    /// The last moment that was kept.
    pub id: MomentId,
    /// RAM was written on the way to that moment.
    pub altered: bool,
    /// The profile's variables at its end.
    pub variables: BTreeMap<String, Reading>,
    /// What the agent put in `game.results`, or a bot's last state.
    pub results: Map<String, Value>,
}

impl Report {
    pub(crate) fn new(
        recorder: &Recorder,
        host: &Host,
        strategy: &'static str,
        seed: u64,
        seconds: f64,
        episodes: Vec<Episode>,
    ) -> Self {
        let id = recorder.id();
        let (moments, new_moments) = recorder.moments();
        let altered = recorder.altered();
        let names = host.variables.iter().map(|variable| variable.name.clone());
        let describe = |(number, episode): (usize, Episode)| EpisodeReport {
            episode: number,
            start: id.moment(host.starts[episode.start].number),
            frames: episode.frames,
            end: episode.end,
            id: id.moment(episode.moment),
            altered: altered.contains(episode.moment),
            variables: names.clone().zip(episode.variables).collect(),
            results: episode.results,
        };
        Self {
            strategy,
            seed,
            moments,
            new_moments,
            altered_moments: altered.count(),
            frames: episodes.iter().map(|episode| episode.frames).sum(),
            seconds,
            episodes: episodes.into_iter().enumerate().map(describe).collect(),
            id,
        }
    }
}
