//! Which games lie in a user's folders, and which patches, movies and profiles go with them?
//!
//! [`Collection::gather`] answers that for many files at once. [`load_rom`], [`load_movie`] and
//! [`load_profile`] read one each, and [`setup_for`] gives the console to play them on.

mod choice;
mod collection;
mod dat;
mod error;
mod firmware;
mod members;
mod movies;
mod patches;
mod profiles;
mod roms;
mod save;
mod skipped;

pub use choice::{ConsoleChoice, former_setup, setup_for};
pub use collection::{Collection, FoundGame, Sources};
pub use dat::Dat;
pub use error::CollectionError;
pub use movies::{LoadedMovie, MovieRules, Recording, load_movie, load_movies, movie_for};
pub use patches::{LoadedPatch, load_patch};
pub use roms::{LoadedRom, RomSource, load_profile, load_rom};
pub use save::SavedGame;
pub use skipped::{SkipReason, Skipped};
