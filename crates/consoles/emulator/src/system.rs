//! The code that a console brings.

use std::{borrow::Cow, ops::Range, sync::Arc};

use crate::{Config, Console, ConsoleError, Description, Region};

/// One kind of console.
///
/// Its three parts are apart so that a wasm module links only those that it names: the page needs
/// descriptions, the replay worker recognises files, and a core is a download of its own.
pub trait System {
    /// The facts about it.
    const DESCRIPTION: Description;

    /// Its emulator.
    const CORE: Core;

    /// An older emulator that released trees still need. A page downloads it only for those.
    const FORMER_CORE: Core = Self::CORE;

    /// The file with its parts in order, if a copier has mixed them up.
    fn put_in_order(_file: &[u8]) -> Option<Vec<u8>> {
        None
    }

    /// Finds a game in a file by content alone, or gives `None` if the file is not this console's.
    fn detect(file: &[u8]) -> Result<Option<Cartridge<'_>>, CartridgeError>;
}

/// The entry points of an emulator. Both take a [`Cartridge::file`].
#[derive(Clone, Copy)]
pub struct Core {
    /// What the core finds in the cartridge, or why it cannot be run.
    pub inspect: fn(&[u8]) -> Result<Board, ConsoleError>,
    /// Builds a console at frame zero. Consoles of one game may share its file.
    pub power_on: PowerOn,
}

/// What a cartridge declares about itself.
#[derive(Clone, Copy, Debug)]
pub struct Board {
    /// The region that it is made for.
    pub region: Region,
    /// The size of the RAM that it keeps saved games in.
    pub ram_bytes: usize,
    /// How much a coprocessor adds to work RAM.
    pub coprocessor_ram_bytes: usize,
    /// Other sizes that a saved game may have, where the cartridge does not say which chip it has.
    pub smaller_rams: &'static [usize],
    /// The firmware that it can be given.
    pub firmware: Option<FirmwareSlot>,
}

/// A program inside a chip. Moments has no vendor's, so it comes from the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FirmwareSlot {
    /// What it is called, such as "GBA BIOS".
    pub name: &'static str,
    /// Its size.
    pub bytes: usize,
    /// If the core has nothing of its own in its place: the name that other emulators look for.
    pub required_file: Option<&'static str>,
}

type PowerOn = fn(&Arc<[u8]>, &Config) -> Result<Box<dyn Console>, ConsoleError>;

/// A game as it was found in a file.
pub struct Cartridge<'a> {
    /// The file without what copiers and dumpers added. It keeps a header that the core needs.
    pub file: Cow<'a, [u8]>,
    /// The part of `file` that every copy of the game shares: no header and no padding.
    pub body: Range<usize>,
    /// Firmware that came after the ROM.
    pub firmware: Option<&'a [u8]>,
}

/// Why a file that is plainly for a console holds no whole game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CartridgeError {
    /// Shorter than its own header says.
    #[error("the ROM is truncated: its header declares {declared} bytes, but it has {found}")]
    Truncated {
        /// The size that the header gives.
        declared: usize,
        /// The size of the file.
        found: usize,
    },
    /// The header describes no possible cartridge.
    #[error("{0}")]
    Header(&'static str),
}
