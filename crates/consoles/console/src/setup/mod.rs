//! Which console, exactly, does a game run on?

mod stored;

use std::sync::Arc;

use moments_emulator::{
    CartridgeRam, Config, Console, ConsoleError, Device, MAX_PORTS, RamFill, Region,
};
use serde::{Deserialize, Serialize};

use self::stored::StoredSetup;
use crate::{
    dump::{Dump, DumpHash},
    error::RomError,
    firmware::{Firmware, FirmwareId},
    platform::Platform,
    rom::Rom,
    wrapping::Wrapping,
};

/// Everything beside the game and the inputs that decides a console's state.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "StoredSetup", into = "StoredSetup")]
pub struct Setup {
    /// The console.
    pub platform: Platform,
    /// The emulator core's name.
    pub core: String,
    /// The core's revision, which changes whenever emulated state would.
    pub revision: u32,
    /// The console's television standard.
    pub region: Region,
    /// What is in each port.
    pub ports: [Device; MAX_PORTS],
    /// Work RAM at power-on.
    pub ram_fill: RamFill,
    /// Cartridge RAM at power-on.
    pub cartridge_ram: CartridgeRam,
    /// The user's firmware, if the core is to run any.
    pub firmware: Option<FirmwareId>,
    /// The header and padding to run the game with, whichever copy of it is at hand.
    pub wrapping: Wrapping,
}

impl Setup {
    /// The newest revision with its usual RAM, the cartridge's own region, a pad in each port, and
    /// any firmware that it cannot do without.
    pub fn of(rom: &Rom) -> Self {
        let platform = rom.platform();
        let mut ports = [Device::None; MAX_PORTS];
        ports[..platform.ports.len()].fill(Device::Pad);
        let setup = Self {
            platform,
            core: platform.core_name.into(),
            revision: platform.newest_revision(),
            region: rom.region(),
            ports,
            ram_fill: platform.ram_fills[platform.ram_fills.len() - 1],
            cartridge_ram: CartridgeRam::default(),
            firmware: None,
            wrapping: Wrapping::of(rom),
        };
        let is_required = rom
            .firmware_slot()
            .is_some_and(|slot| slot.required_file.is_some());
        match rom.firmware().first().filter(|_| is_required) {
            Some(firmware) => setup.with_firmware(rom, firmware),
            None => setup,
        }
    }

    /// The same on another revision of the core, with that one's usual work RAM, if this release
    /// has it.
    pub fn with_revision(self, revision: u32) -> Result<Self, ConsoleError> {
        let setup = Self { revision, ..self };
        setup.check(setup.platform)?;
        Ok(Self {
            ram_fill: setup.platform.ram_fills[revision as usize - 1],
            // Revision 1 of the NES took a Dendy for PAL.
            region: match (setup.region, revision) {
                (Region::Dendy, 1) => Region::Pal,
                (region, _) => region,
            },
            ..setup
        })
    }

    /// The same with this firmware, if it fits the game.
    pub fn with_firmware(self, rom: &Rom, firmware: &Firmware) -> Self {
        let id = rom.slot_for(firmware).map(|slot| FirmwareId {
            name: slot.name.into(),
            hash: firmware.hash(),
        });
        Self {
            firmware: id.or(self.firmware),
            ..self
        }
    }

    /// Frames a second.
    pub fn frame_rate(&self) -> f64 {
        self.platform.frame_rate(self.region)
    }

    /// The file to give the core: the game as it was crawled, whichever copy `dump` is.
    ///
    /// Fails if this release cannot build the console.
    pub fn cartridge(&self, dump: &Dump) -> Result<Arc<[u8]>, ConsoleError> {
        self.check(dump.platform())?;
        if self.wrapping == Wrapping::of(dump) {
            return Ok(dump.shared_file());
        }
        let file = self.wrapping.around(dump).map(Arc::from);
        file.ok_or_else(|| ConsoleError::unsupported(RomError::TooLarge))
    }

    /// The SHA-256 of that file, which is the same whichever copy `dump` is.
    pub fn dump_sha256(&self, dump: &Dump) -> Result<DumpHash, ConsoleError> {
        Ok(DumpHash::of(&self.cartridge(dump)?))
    }

    /// Its firmware and its saved game, if it has those, each in words with its hash.
    pub fn given(&self) -> Vec<String> {
        let firmware = (self.firmware.iter()).map(|id| format!("{} SHA-256 {}", id.name, id.hash));
        let save = Some(self.cartridge_ram.bytes()).filter(|bytes| bytes.len() > 1);
        let save = save.map(|bytes| format!("saved game SHA-256 {}", DumpHash::of(bytes)));
        firmware.chain(save).collect()
    }

    /// Its firmware, if it has any and that is at hand.
    pub fn firmware_of<'a>(&self, dump: &'a Dump) -> Option<&'a Firmware> {
        let hash = self.firmware.as_ref()?.hash;
        dump.firmware().iter().find(|of| of.hash() == hash)
    }

    /// Its firmware, if that is not at hand.
    pub fn missing_firmware(&self, dump: &Dump) -> Option<&FirmwareId> {
        (self.firmware.as_ref()).filter(|_| self.firmware_of(dump).is_none())
    }

    /// The part of it that the core is given. Fails if its firmware is not at hand.
    pub fn config(&self, dump: &Dump) -> Result<Config, ConsoleError> {
        if let Some(id) = self.missing_firmware(dump) {
            return Err(ConsoleError::Unsupported(format!("this needs {id}")));
        }
        Ok(Config {
            revision: self.revision,
            region: self.region,
            ports: self.ports,
            ram_fill: self.ram_fill,
            cartridge_ram: self.cartridge_ram.clone(),
            firmware: (self.firmware_of(dump)).map_or_else(Vec::new, |of| of.bytes().into()),
        })
    }

    fn check(&self, platform: Platform) -> Result<(), ConsoleError> {
        if self.platform != platform || self.core != platform.core_name {
            return Err(ConsoleError::UnknownCore(self.core.clone()));
        }
        if !(1..=platform.newest_revision()).contains(&self.revision) {
            return Err(ConsoleError::UnknownRevision {
                core: platform.core_name,
                revision: self.revision,
                newest: platform.newest_revision(),
            });
        }
        for (port, device) in self.ports.iter().enumerate() {
            let name = match device {
                Device::None => continue,
                Device::Pad => "pad",
                Device::Mouse => "mouse",
                Device::Multitap => "multitap",
            };
            if !(platform.ports.get(port)).is_some_and(|takes| takes.contains(device)) {
                let cause = format!("the {platform} takes no {name} in port {}", port + 1);
                return Err(ConsoleError::Unsupported(cause));
            }
        }
        Ok(())
    }
}

/// Builds a console at frame zero. This links every core.
pub fn power_on(dump: &Dump, setup: &Setup) -> Result<Box<dyn Console>, ConsoleError> {
    (setup.platform.core(setup.revision).power_on)(&setup.cartridge(dump)?, &setup.config(dump)?)
}
