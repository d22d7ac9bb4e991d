//! Which console a game runs on: the user's choice, then the movie's, then the cartridge's.

use moments_console::{CartridgeRam, ConsoleError, Firmware, RamFill, Region, Rom, Setup};

use crate::error::{CollectionError, Result};
use crate::movies::{LoadedMovie, blame};
use crate::save::SavedGame;

/// What the user has chosen of a console.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConsoleChoice {
    /// The revision of the core.
    pub revision: Option<u32>,
    /// The television standard.
    pub region: Option<Region>,
    /// Work RAM at power-on.
    pub ram_fill: Option<RamFill>,
    /// Firmware for the games that it fits.
    pub firmware: Option<&'static Firmware>,
    /// Cartridge RAM at power-on.
    pub save: Option<&'static SavedGame>,
}

impl ConsoleChoice {
    /// The game with the chosen firmware at hand.
    pub fn equip(&self, rom: Rom) -> Rom {
        rom.with_firmware(self.firmware.cloned())
    }
}

/// The console to run a game on. A movie that Moments wrote must be of the chosen revision.
pub fn setup_for(rom: &Rom, movie: Option<&LoadedMovie>, choice: ConsoleChoice) -> Result<Setup> {
    let mut setup = Setup::of(rom);
    // A revision that does not exist is at fault before any movie is.
    if let Some(revision) = choice.revision {
        setup = (setup.with_revision(revision)).map_err(CollectionError::Console)?;
    }
    if let Some(firmware) = choice.firmware {
        setup = setup.with_firmware(rom, firmware);
    }
    if let Some(LoadedMovie {
        path,
        movie,
        guided,
    }) = movie
    {
        if let Some((recorded, chosen)) = movie.revision().zip(choice.revision)
            && recorded != chosen
        {
            let path = path.clone();
            return Err(CollectionError::OtherRevision {
                path,
                recorded,
                chosen,
            });
        }
        setup = movie.setup(rom, setup).map_err(blame(path))?;
        setup.ram_fill = guided.as_ref().map_or(setup.ram_fill, |(_, fill)| *fill);
    }
    if let Some(slot) = rom.firmware_slot()
        && slot.required_file.is_some()
        && setup.firmware.is_none()
    {
        return Err(CollectionError::Console(ConsoleError::Firmware(slot)));
    }
    if let Some(save) = choice.save {
        setup.cartridge_ram = save.ram_for(rom)?;
    }
    Ok(Setup {
        region: choice.region.unwrap_or(setup.region),
        ram_fill: choice.ram_fill.unwrap_or(setup.ram_fill),
        ..setup
    })
}

/// The console that version 1 of Moments chose for the same command, if it had such a command.
pub fn former_setup(
    rom: &Rom,
    movie: Option<&LoadedMovie>,
    choice: ConsoleChoice,
) -> Option<Setup> {
    let is_guided = movie.is_some_and(|movie| movie.guided.is_some());
    if choice.revision.is_some()
        || choice.region.is_some()
        || choice.firmware.is_some()
        || choice.save.is_some()
        || is_guided
    {
        return None;
    }
    let movie_fill = movie.map(|loaded| loaded.movie.former_ram_fill());
    let choice = ConsoleChoice {
        revision: Some(1),
        ram_fill: choice.ram_fill.or(movie_fill),
        ..ConsoleChoice::default()
    };
    Some(Setup {
        cartridge_ram: CartridgeRam::default(),
        ..setup_for(rom, movie, choice).ok()?
    })
}
