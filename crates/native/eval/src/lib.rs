//! How well does search work, and which coefficients would make it work better?
//!
//! [`hit_rates`] asks for degraded frames of the library itself. [`precision`] ranks one corpus for
//! the moments of another, as the paper does. [`fit`] fits the search's scoring to a library.
//! [`sketch_experiment`] measures the suggestions of the bots' editor. [`blend_report`] and
//! [`playtest`] measure a model of levels.

mod baseline;
mod blending;
mod error;
mod fit;
mod games;
mod h264;
mod hits;
mod metrics;
mod playtest;
mod precision;
mod queries;
mod relevance;
mod searches;
mod sketches;

pub use blending::{BlendReport, blend_report};
pub use error::EvalError;
use error::Result;
pub use fit::{Fit, FitOptions, HeldOut, fit};
pub use games::SoundGames;
pub use hits::{GameTally, HitOptions, Tally, hit_rates};
pub use metrics::{Rank, share_interval};
pub use playtest::{Playtest, finish, playtest};
pub use precision::{PrecisionOptions, PrecisionRow, precision};
pub use relevance::{CorpusMoment, Target};
pub use sketches::{SketchReport, compositions, sketch_experiment};
