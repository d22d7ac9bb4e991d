//! Which cartridge plays this level, and what does the level look like there?
//!
//! `assets/demo/stage.sfc` is Wicklight's engine with an empty slot. [`cartridge`] fills that slot,
//! and [`picture`] draws a level with the cartridge's own tiles. Links hold a stage and not its
//! cartridge, so a released stage must give the same bytes in every release.

mod looks;
mod picture;
mod slot;
#[cfg(test)]
mod tests;

pub use picture::{TILE_PIXELS, picture};
pub use slot::{Sighting, cartridge, is_cartridge, opening, setup};

static TEMPLATE: &[u8] = include_bytes!("../../../../assets/demo/stage.sfc");
const BANK_BYTES: usize = 0x8000;
