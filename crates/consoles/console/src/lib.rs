//! Which game is this file, and what does it do with these inputs?
//!
//! [`Platform`] lists the consoles, each of which is a crate of its own.
//! [`Rom::load`] identifies a game in any form that people keep it in. [`power_on`] gives a
//! [`Console`] that runs it one frame at a time:
//!
//! ```no_run
//! use moments_console::{Buttons, Input, Output, Rom, Setup, power_on};
//!
//! let rom = Rom::load(&std::fs::read("game.sfc")?)?;
//! let mut console = power_on(&rom, &Setup::of(&rom))?;
//! console.step(&Input::pad(Buttons::START), Output::PICTURE);
//! console.picture().save("frame.png")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod dump;
mod error;
mod firmware;
mod inputs;
mod patch;
mod platform;
mod rom;
mod setup;
mod wrapping;

pub use archive::{is_archive, visit_files};
pub use dump::{Dump, DumpHash, RomHash};
pub use error::RomError;
pub use firmware::{Firmware, FirmwareId};
pub use inputs::{Inputs, RamWrite, Run};
pub use moments_emulator::{
    Access, Buttons, CartridgeError, CartridgeRam, Config, Console, ConsoleError, Core, Cost,
    Description, Device, FirmwareSlot, Input, MAX_PORTS, MULTITAP_PADS, Mouse, Output, RamFill,
    RamRegion, Region, Reset, Screen, Shape, StateHash,
};
pub use moments_snes::cx4_data_rom;
pub use patch::{Base, Hack, Patch, PatchError};
pub use platform::Platform;
pub use rom::Rom;
pub use setup::{Setup, power_on};
pub use wrapping::Wrapping;
