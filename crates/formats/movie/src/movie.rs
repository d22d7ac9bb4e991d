//! A movie, whatever its format, and whether it can be played.

use moments_console::{
    CartridgeRam, Device, Dump, Input, Inputs, MAX_PORTS, RamFill, Region, Rom, RomHash, Setup,
};

use crate::checksum::Checksum;
use crate::error::MovieError;
use crate::format::Format;
use crate::limits::MAX_MOVIE_FRAMES;
use crate::rom_forms::RomForms;

/// An input movie.
#[derive(Clone, Debug)]
pub struct Movie {
    /// The format of the file that it came from.
    pub format: Format,
    /// The console, in lower case: its id, or one that cannot be played, such as `n64`.
    pub platform: String,
    /// The authors that the file names.
    pub authors: Vec<String>,
    /// The emulator that recorded it.
    pub emulator: String,
    /// An input for each of its emulator's frames. They are all idle for a platform that cannot be
    /// played. [`Self::play`] gives ours.
    pub rows: Inputs,
    /// Its emulator's frames end after the pads are read, and ours before.
    pub(crate) reads_pads_last: bool,
    /// Its first rows pass while the vendor's firmware shows a logo, which ours does not.
    pub(crate) logo_frames: u32,
    pub(crate) game_name: String,
    pub(crate) checksum: Option<Checksum>,
    /// Moments writes this too, where the first covers a header.
    pub(crate) headerless_checksum: Option<Checksum>,
    /// The game that it was given to, and whether it names another.
    assigned: Option<(RomHash, bool)>,
    /// `None` where the movie leaves it to the ROM.
    pub(crate) region: Option<Region>,
    pub(crate) ports: [Device; MAX_PORTS],
    /// `None` where the movie leaves it to the core.
    pub(crate) ram_fill: Option<RamFill>,
    /// A saved game, the one byte that its emulator fills cartridge RAM with, or nothing.
    pub(crate) cartridge_ram: Vec<u8>,
    /// The core and revision, if Moments wrote the movie.
    pub(crate) native_core: Option<(String, u32)>,
    /// The SHA-256 of the firmware that it ran with then.
    pub(crate) firmware: Option<String>,
    /// The first reason found why no ROM could play it.
    obstacle: Option<MovieError>,
    frames_read: u32,
}

/// Snes9x fills a new cartridge's RAM with this.
pub(crate) const SNES9X_CARTRIDGE_FILL: u8 = 0x60;

impl Movie {
    /// An input for each of our frames.
    pub fn play(&self, setup: &Setup) -> Inputs {
        match (self.reads_pads_last, &setup.firmware) {
            (true, _) => self.rows.with_controllers_delayed(),
            (false, Some(_)) => self.rows.clone(),
            (false, None) => self.rows.slice(self.logo_frames..u32::MAX),
        }
    }

    /// The fill of work RAM that version 1 of Moments played it with.
    pub fn former_ram_fill(&self) -> RamFill {
        let known = self.ram_fill.filter(|_| self.format != Format::Lsmv);
        known.unwrap_or(RamFill::Zeros)
    }

    /// Whether the movie names this ROM by its hash. Some movies name none.
    pub fn names(&self, rom: &Dump) -> bool {
        self.names_one_of(&mut RomForms::of(rom))
    }

    /// The same, for when many movies are tried on one ROM.
    pub fn names_one_of(&self, forms: &mut RomForms) -> bool {
        let may_hash_header = self.platform == forms.platform().id && self.format != Format::Fm2;
        (self.headerless_checksum.iter()).any(|checksum| forms.include(checksum, false))
            || (self.checksum.iter()).any(|checksum| forms.include(checksum, may_hash_header))
    }

    /// Whether the movie has a hash of its ROM.
    pub fn names_any_rom(&self) -> bool {
        self.checksum.is_some()
    }

    /// Lets the movie play on every copy of this game, even if it names another.
    pub fn assign_to(&mut self, rom: &Dump) {
        self.assigned = Some((rom.hash(), self.names_any_rom() && !self.names(rom)));
    }

    /// The ROM that the movie asks for, in words: its name and hash, as far as they are given.
    pub fn recorded_on(&self) -> String {
        let game = match self.game_name.as_str() {
            "" => "an unnamed game".to_owned(),
            name => format!("{name:?}"),
        };
        match &self.checksum {
            Some(checksum) => format!("{game} ({} {})", checksum.kind(), checksum.hex()),
            None => format!("{game} (no hash)"),
        }
    }

    /// The console to play the movie on: its region, controllers and power-on RAM, and the core
    /// revision that it records, or else that of `plain`.
    ///
    /// Fails if the movie is for another platform or ROM, does not start from power-on, or needs
    /// a device or a revision that this release lacks.
    pub fn setup(&self, rom: &Rom, plain: Setup) -> Result<Setup, MovieError> {
        let platform = rom.platform();
        if self.platform != platform.id {
            return Err(MovieError::OtherPlatform {
                movie: self.platform.to_uppercase(),
                rom: platform.to_string(),
            });
        }
        if let Some(obstacle) = &self.obstacle {
            return Err(obstacle.clone());
        }
        let is_assigned = self.assigned.is_some_and(|(game, _)| game == rom.hash());
        if let Some(checksum) = &self.checksum
            && !is_assigned
            && !self.names(rom)
        {
            let usual_form = match self.format {
                Format::Fm2 => rom.headerless(),
                _ => rom.file(),
            };
            return Err(MovieError::WrongRom {
                recorded_on: self.recorded_on(),
                found: checksum.same_kind_of(usual_form).hex(),
            });
        }
        let setup = match &self.native_core {
            Some((core, revision)) if *core == plain.core => plain
                .with_revision(*revision)
                .map_err(MovieError::Revision)?,
            _ => plain,
        };
        let setup = match &self.firmware {
            Some(hash) => {
                let found = (rom.firmware().iter()).find(|of| of.hash().to_string() == *hash);
                setup.with_firmware(
                    rom,
                    found.ok_or_else(|| MovieError::Firmware(hash.clone()))?,
                )
            }
            None => setup,
        };
        let (found, expected) = (self.cartridge_ram.len(), rom.cartridge_ram_bytes());
        // Some emulators store more than the cartridge has.
        if found > 1 && !rom.takes_save_of(found) {
            return Err(MovieError::SaveSize { found, expected });
        }
        Ok(Setup {
            region: self.region.unwrap_or(setup.region),
            ports: self.ports,
            ram_fill: self.ram_fill.unwrap_or(setup.ram_fill),
            cartridge_ram: CartridgeRam::new(&self.cartridge_ram, expected),
            ..setup
        })
    }

    /// The core revision that it was recorded on, if Moments wrote it.
    pub fn revision(&self) -> Option<u32> {
        self.native_core.as_ref().map(|(_, revision)| *revision)
    }

    /// Whether Moments wrote the movie on this very game, core and setup, so that it cannot drift.
    pub fn is_native(&self, setup: &Setup) -> bool {
        self.native_core == Some((setup.core.clone(), setup.revision))
            && self.firmware == setup.firmware.as_ref().map(|id| id.hash.to_string())
            && self.ram_fill.unwrap_or(RamFill::Zeros) == setup.ram_fill
            && self.region.is_none_or(|region| region == setup.region)
            && !self
                .assigned
                .is_some_and(|(_, names_another)| names_another)
    }

    pub(crate) fn new(format: Format, platform: &str, emulator: String) -> Self {
        Self {
            format,
            platform: printable(platform).to_lowercase(),
            authors: Vec::new(),
            emulator: printable(&emulator),
            rows: Inputs::new(),
            reads_pads_last: false,
            logo_frames: 0,
            game_name: String::new(),
            checksum: None,
            headerless_checksum: None,
            assigned: None,
            region: None,
            ports: [Device::None; MAX_PORTS],
            ram_fill: None,
            cartridge_ram: Vec::new(),
            native_core: None,
            firmware: None,
            obstacle: None,
            frames_read: 0,
        }
    }

    pub(crate) fn push_frame(&mut self, input: Input) -> Result<(), MovieError> {
        if self.frames_read >= MAX_MOVIE_FRAMES {
            return Err(MovieError::TooLong);
        }
        self.rows.push(input, 1);
        self.frames_read += 1;
        Ok(())
    }

    /// Adds the authors in a comma-separated list.
    pub(crate) fn credit(&mut self, names: &str) {
        const MAX_AUTHORS: usize = 64;
        let names = names.split(',').map(printable);
        // BizHawk writes "default user" until its user sets a name.
        let names = names.filter(|name| !name.is_empty() && name != "default user");
        self.authors
            .extend(names.take(MAX_AUTHORS - self.authors.len()));
    }

    pub(crate) fn rule_out(&mut self, obstacle: MovieError) {
        self.obstacle.get_or_insert(obstacle);
    }

    pub(crate) fn rule_out_device(&mut self, name: &str) {
        if self.obstacle.is_none() {
            self.rule_out(MovieError::Device(printable(name)));
        }
    }

    /// The port of each pad, and its place there, in the order of players.
    pub(crate) fn players(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let ports = self.ports.into_iter().enumerate();
        ports.flat_map(|(port, device)| (0..device.pads()).map(move |pad| (port, pad)))
    }

    pub(crate) fn plug(&mut self, port: usize, device: Device) {
        self.ports[port] = device;
        if self.ports == [Device::Mouse; MAX_PORTS] {
            self.rule_out_device("two mice");
        }
    }
}

/// One short line without control characters: header text ends up in terminals and pages.
pub(crate) fn printable(text: &str) -> String {
    let spaced = |letter: char| if letter.is_control() { ' ' } else { letter };
    let line: String = text.trim().chars().take(200).map(spaced).collect();
    line.trim().to_owned()
}

/// The mouse reports seven bits and a sign on each axis.
pub(crate) fn mouse_step(distance: i32) -> i8 {
    distance.clamp(-127, 127) as i8
}
