//! What must a crate provide to be a console?
//!
//! It implements [`System`]: a [`Description`], a way to find its games in files, and a core that
//! gives a [`Console`]. Only consoles import this crate. All other code gets these types, and the
//! list of consoles, from `moments-console`.

mod accesses;
mod colour;
mod config;
mod console;
mod description;
mod input;
mod registers;
mod system;

pub use accesses::{Access, AccessLog};
pub use colour::bgr555_to_rgb;
pub use config::{CartridgeRam, Config, Device, MAX_PORTS, MULTITAP_PADS, RamFill, Region};
pub use console::{Console, ConsoleError, Output, StateHash};
pub use description::{Cost, Description, RamRegion, Screen, Shape};
pub use input::{Buttons, Input, Mouse, Reset};
pub use registers::{Registers, Transfer};
pub use system::{Board, Cartridge, CartridgeError, Core, FirmwareSlot, System};
