//! A deterministic SNES core.
//!
//! Start at [`Snes`]. The core does no I/O and has no clock or randomness: the same cartridge,
//! configuration and inputs give the same [`Snes::state_hash`] on every platform, whether or not
//! pictures and sound were asked for.

mod adapter;
mod apu;
mod bus;
mod cartridge;
mod config;
mod console;
mod controller;
mod coprocessor;
mod cpu;
mod idle;
mod ppu;
mod revision;
mod state;
mod system;
#[cfg(test)]
mod tests;

pub use apu::SAMPLE_RATE;
pub use cartridge::{Cartridge, CartridgeError, has_right_checksum};
pub use config::{Config, Device, Region};
pub use console::{Output, Snes};
pub use controller::{Input, Mouse};
pub use coprocessor::{cx4_data_rom, usual_firmware};
pub use ppu::Frame;
pub use revision::{Quirks, UnknownRevision};
pub use state::StateError;
pub use system::SnesSystem;
