//! From what a visitor has chosen to a level that they can play.

use moments_level::{Area, Cell, End, Jump, Level, Recipe, SEGMENT_COLUMNS, Stage};

use crate::{Crossing, Model, ModelError, Style, agent::standing_cells, cross, model::Result};

/// How many latent vectors are tried for a segment.
const TRIES: u64 = 16;
/// How far a new sample strays from an end that is a level, beside a style's deviation of about one.
const VARIATION: f32 = 0.5;
/// How much further each try strays from the first, until it is a new sample altogether.
const RETRY_ANGLE: f32 = 0.2;

/// A level that is no near copy of another game's.
#[derive(Clone, Debug)]
pub struct Blend {
    /// With the agent's path, if it found one.
    pub level: Level,
    pub jump: Jump,
    pub crossing: Option<Crossing>,
}

/// A level as the cartridge takes it. There is none if a player could stand nowhere.
pub fn stage_of(level: &Level, jump: Jump, area: Area) -> Option<Stage> {
    let level = level
        .with_path(&[])
        .part(0, level.width().max(Stage::MIN_COLUMNS));
    let start: Cell = cross(&level, jump)
        .map(|crossing| crossing.start)
        .or_else(|| standing_cells(&level).next())?;
    Some(Stage {
        level,
        start,
        physics: jump.physics(),
        area,
    })
}

/// A normal distribution of latent vectors.
struct Source {
    mean: Vec<f32>,
    deviation: Vec<f32>,
}

impl Source {
    /// Mixes the means and the variances, with weights that add up to one. Mixing the deviations would
    /// make the levels halfway plainer than either end.
    fn blend(parts: &[(Self, f32)]) -> Self {
        let sum = |of: &dyn Fn(&Self) -> f32| {
            parts
                .iter()
                .map(|(part, weight)| of(part) * weight)
                .sum::<f32>()
        };
        let places = 0..parts[0].0.mean.len();
        Self {
            mean: places
                .clone()
                .map(|at| sum(&|part| part.mean[at]))
                .collect(),
            deviation: places
                .map(|at| sum(&|part| part.deviation[at].powi(2)).sqrt())
                .collect(),
        }
    }
}

impl Model {
    /// Makes one segment after another, and tries each again until the agent gets across all so far.
    pub fn blend(&self, recipe: &Recipe) -> Result<Blend> {
        let share = f32::from(recipe.position) / 100.0;
        let ends = Vec::from_iter(
            recipe
                .ends
                .iter()
                .zip([1.0 - share, share])
                .filter(|(_, weight)| *weight > 0.0),
        );
        let jumps = ends
            .iter()
            .map(|&(end, weight)| Ok((self.jump_of(end)?, weight)));
        let jump = Jump::blend(jumps.collect::<Result<Vec<_>>>()?);

        let (mut level, mut is_crossed) = (Level::default(), true);
        if let ([(End::Level(own), _)], 0) = (&ends[..], recipe.sample) {
            let segments = own
                .width()
                .div_ceil(SEGMENT_COLUMNS)
                .min(recipe.segments.into());
            let own = own.part(0, segments * SEGMENT_COLUMNS);
            if !own.segments().any(|segment| self.may_be_copy(&segment)) {
                is_crossed = cross(&own, jump).is_some();
                level = own;
            }
        }
        for number in level.width() / SEGMENT_COLUMNS..recipe.segments.into() {
            let sources = ends
                .iter()
                .map(|&(end, weight)| Ok((self.source(end, number, recipe.sample)?, weight)));
            let source = Source::blend(&sources.collect::<Result<Vec<_>>>()?);
            let mut chosen = None;
            for attempt in 0..TRIES {
                let segment = self.decode(&self.draw(&source, recipe.sample, number, attempt))?;
                let longer = Level {
                    columns: [&level.columns[..], &segment.columns].concat(),
                };
                let is_good = !is_crossed || cross(&longer, jump).is_some();
                let first_new = level.width().saturating_sub(SEGMENT_COLUMNS - 1);
                if (is_good || chosen.is_none())
                    && !longer
                        .segments()
                        .skip(first_new)
                        .any(|new| self.may_be_copy(&new))
                {
                    chosen = Some((longer, is_good));
                    if is_good {
                        break;
                    }
                }
            }
            let (longer, is_good) = chosen.ok_or(ModelError::OnlyCopies)?;
            (level, is_crossed) = (longer, is_crossed && is_good);
        }
        let crossing = cross(&level, jump);
        let level = level.with_path(crossing.as_ref().map_or(&[], |crossing| &crossing.path));
        Ok(Blend {
            level,
            jump,
            crossing,
        })
    }

    /// The noise is the same wherever the slider is, so that the level changes by degrees.
    fn draw(&self, source: &Source, sample: u32, segment: usize, attempt: u64) -> Vec<f32> {
        let noise = |attempt| self.noise(sample.into(), segment as u64 * TRIES + attempt);
        let (fresh, kept) = (RETRY_ANGLE * attempt as f32)
            .min(std::f32::consts::FRAC_PI_2)
            .sin_cos();
        let least = VARIATION + (1.0 - VARIATION) * attempt as f32 / TRIES as f32;
        let (first, later) = (noise(0), noise(attempt));
        let value = |at: usize| {
            let deviation = source.deviation[at];
            source.mean[at]
                + kept * deviation * first[at]
                + fresh * deviation.max(least) * later[at]
        };
        (0..first.len()).map(value).collect()
    }

    /// A level gives its own segments in turn, and then variations of them.
    fn source(&self, end: &End, segment: usize, sample: u32) -> Result<Source> {
        Ok(match end {
            End::Styles(weights) => {
                let source = |(style, weight): (&Style, f32)| {
                    (
                        Source {
                            mean: style.mean.clone(),
                            deviation: style.deviation.clone(),
                        },
                        weight,
                    )
                };
                Source::blend(&Vec::from_iter(
                    self.weighed(weights)?.into_iter().map(source),
                ))
            }
            End::Level(level) => {
                let count = level.width().div_ceil(SEGMENT_COLUMNS);
                let first = (segment % count * SEGMENT_COLUMNS)
                    .min(level.width().saturating_sub(SEGMENT_COLUMNS));
                let deviation = if sample == 0 && segment < count {
                    0.0
                } else {
                    VARIATION
                };
                Source {
                    mean: self.encode(&level.part(first, SEGMENT_COLUMNS))?,
                    deviation: vec![deviation; self.latent_size()],
                }
            }
        })
    }

    fn jump_of(&self, end: &End) -> Result<Jump> {
        Ok(match end {
            End::Styles(weights) => Jump::blend(
                self.weighed(weights)?
                    .into_iter()
                    .map(|(style, weight)| (style.jump, weight)),
            ),
            End::Level(level) => self.least_jump(level),
        })
    }

    /// The shortest of its games' jumps that gets across a level, or else the greatest.
    pub fn least_jump(&self, level: &Level) -> Jump {
        let mut jumps = Vec::from_iter(self.styles.iter().map(|style| style.jump));
        jumps.sort_by(|a, b| a.length.total_cmp(&b.length));
        jumps.dedup();
        jumps
            .into_iter()
            .find(|&jump| cross(level, jump).is_some())
            .unwrap_or(self.greatest_jump())
    }

    /// The styles that have these titles, with weights that add up to one.
    fn weighed(&self, weights: &[(String, u8)]) -> Result<Vec<(&Style, f32)>> {
        let named = weights.iter().filter_map(|(title, weight)| {
            Some((
                self.styles.iter().find(|style| style.title == *title)?,
                f32::from(*weight),
            ))
        });
        let total: f32 = named.clone().map(|(_, weight)| weight).sum();
        match total > 0.0 {
            true => Ok(named
                .map(|(style, weight)| (style, weight / total))
                .collect()),
            false => Err(ModelError::NoStyle),
        }
    }
}
