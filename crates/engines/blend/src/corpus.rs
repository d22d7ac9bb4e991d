//! What a model learns from, and is measured against.

use moments_level::{Jump, Legend, Level, wicklight_rooms};
use rand::{Rng, RngExt};

use crate::cross;

/// The segments of one game that the agent can cross, each with its path marked.
#[derive(Clone, Debug)]
pub struct Game {
    pub title: String,
    pub jump: Jump,
    pub segments: Vec<Level>,
    /// The same of its levels in a mirror, which is more to learn from.
    pub mirrored: Vec<Level>,
    /// How many segments the agent could not cross.
    pub left_out: usize,
    /// It is Wicklight, whose rooms anyone may copy.
    pub is_ours: bool,
}

impl Game {
    pub fn new(legend: &Legend, levels: &[Level]) -> Self {
        let all = Vec::from_iter(levels.iter().flat_map(Level::segments));
        let marked = |segment: &Level| Some(segment.with_path(&cross(segment, legend.jump)?.path));
        let segments = Vec::from_iter(all.iter().filter_map(marked));
        Self {
            title: legend.title.clone(),
            jump: legend.jump,
            mirrored: segments
                .iter()
                .filter_map(|segment| marked(&segment.mirrored()))
                .collect(),
            left_out: all.len() - segments.len(),
            segments,
            is_ours: false,
        }
    }

    pub fn wicklight() -> Self {
        let levels = Vec::from_iter(wicklight_rooms().into_iter().flat_map(|room| room.levels));
        Self {
            is_ours: true,
            ..Self::new(&Legend::wicklight(), &levels)
        }
    }

    /// All that a model learns from.
    pub fn training_segments(&self) -> impl Iterator<Item = &Level> + Clone {
        self.segments.iter().chain(&self.mirrored)
    }
}

/// Games, each with at least one segment.
#[derive(Clone, Debug)]
pub struct Corpus(pub Vec<Game>);

impl Corpus {
    /// A game's chance grows with the square root of its segments. A small one is then neither lost
    /// among the others, nor repeated until it is known by heart.
    pub fn draw_game(&self, rng: &mut impl Rng) -> &Game {
        let weight = |game: &Game| (game.segments.len() as f64).sqrt();
        let mut left = rng.random::<f64>() * self.0.iter().map(weight).sum::<f64>();
        let is_drawn = |game: &&Game| {
            left -= weight(game);
            left <= 0.0
        };
        self.0.iter().find(is_drawn).unwrap_or(&self.0[0])
    }
}
