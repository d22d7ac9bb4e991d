//! The arguments that choose a game's file and the core that runs it.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{
    ValueEnum,
    builder::{PathBufValueParser, TypedValueParser},
};
use moments_collection::{
    CollectionError, ConsoleChoice, LoadedRom, MovieRules, SavedGame, load_patch,
};
use moments_console::{Firmware, Platform, RamFill, Region, Rom};
use moments_library::{LibraryError, files};

#[derive(Clone, Copy, clap::Args)]
pub struct ConsoleArgs {
    /// The revision of the emulator core [default: that of a movie or corpus, else the newest]
    #[arg(long, value_name = "N")]
    revision: Option<u32>,

    #[command(flatten)]
    region: RegionArgs,

    /// Work RAM at power-on [default: that of the movie's emulator, else the core's]
    #[arg(long, value_enum)]
    ram_fill: Option<Fill>,

    /// Your own GBA BIOS, or a DSP's program; it is kept in the library, and never published
    #[arg(long, alias = "bios", value_name = "FILE", value_parser = PathBufValueParser::new().try_map(read_firmware))]
    firmware: Option<&'static Firmware>,

    /// Start with this saved game (.srm or .sav) in the cartridge
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(read_save))]
    save: Option<&'static SavedGame>,
}

#[derive(clap::Args)]
pub struct PatchArgs {
    /// An .ips, .bps or .ups patch, or an archive with one; the patched game is then the one meant
    #[arg(long, value_name = "FILE")]
    pub patch: Option<PathBuf>,
}

impl PatchArgs {
    pub fn apply(&self, base: LoadedRom) -> Result<LoadedRom, CollectionError> {
        match &self.patch {
            Some(path) => load_patch(path)?.apply(&base),
            None => Ok(base),
        }
    }
}

/// It lasts as long as the command.
fn read_firmware(path: PathBuf) -> Result<&'static Firmware, LibraryError> {
    let bytes = files::read_limited(&path, Firmware::MAX_BYTES)?;
    Ok(Box::leak(Box::new(Firmware::new(&bytes))))
}

fn read_save(path: PathBuf) -> Result<&'static SavedGame, CollectionError> {
    Ok(Box::leak(Box::new(SavedGame::read(&path)?)))
}

/// The game with the chosen firmware at hand, which must fit it.
pub fn equip(rom: Rom, choice: ConsoleChoice) -> Result<Rom> {
    match (choice.firmware, rom.firmware_slot()) {
        (Some(_), None) => bail!("--firmware: this game takes none"),
        (Some(given), Some(slot)) if rom.slot_for(given).is_none() => bail!(
            "--firmware: the {} has {} bytes, and this file has {}",
            slot.name,
            slot.bytes,
            given.bytes().len()
        ),
        _ => Ok(choice.equip(rom)),
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct RegionArgs {
    /// The console's television standard [default: that of a movie or corpus, else the cartridge's]
    #[arg(long, value_enum, ignore_case = true)]
    region: Option<Standard>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Standard {
    /// About 60 frames a second
    Ntsc,
    /// About 50 frames a second
    Pal,
    /// A clone of the NES, with the frames of PAL and a faster CPU
    Dendy,
}

#[derive(Clone, Copy, ValueEnum)]
enum Fill {
    /// Every byte 0x00
    Zeros,
    /// Every byte 0xFF
    Ones,
    /// Every byte 0x55
    Snes9x,
    /// Four bytes of 0x00, then four of 0xFF
    Fceux,
}

impl RegionArgs {
    pub fn choice(self) -> ConsoleChoice {
        ConsoleChoice {
            region: self.region.map(|standard| match standard {
                Standard::Ntsc => Region::Ntsc,
                Standard::Pal => Region::Pal,
                Standard::Dendy => Region::Dendy,
            }),
            ..ConsoleChoice::default()
        }
    }
}

impl ConsoleArgs {
    pub fn choice(self) -> ConsoleChoice {
        ConsoleChoice {
            revision: self.revision,
            firmware: self.firmware,
            save: self.save,
            ram_fill: self.ram_fill.map(|fill| match fill {
                Fill::Zeros => RamFill::Zeros,
                Fill::Ones => RamFill::Ones,
                Fill::Snes9x => RamFill::Snes9x,
                Fill::Fceux => RamFill::Fceux,
            }),
            ..self.region.choice()
        }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct MovieHashArgs {
    /// Play a movie even if the ROM's hash is not the one that it names
    #[arg(long)]
    ignore_movie_hash: bool,
}

impl MovieHashArgs {
    pub fn rules(self, console: ConsoleChoice) -> MovieRules {
        MovieRules {
            console,
            ignore_hash: self.ignore_movie_hash,
        }
    }
}

/// The endings of ROM files for a sentence, such as ".sfc or .nes".
pub fn rom_extensions() -> String {
    let all = Platform::ALL
        .iter()
        .flat_map(|platform| platform.extensions);
    let all: Vec<String> = all.map(|extension| format!(".{extension}")).collect();
    match all.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => all.concat(),
    }
}
