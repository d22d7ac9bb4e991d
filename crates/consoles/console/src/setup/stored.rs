//! A setup as it is stored.
//!
//! The names of corpora are made from these bytes, so a setup without cartridge RAM or firmware
//! must keep its own. Those go into variants of the field for work RAM.

use moments_emulator::{CartridgeRam, Device, MAX_PORTS, RamFill, Region};
use serde::{Deserialize, Serialize};

use super::Setup;
use crate::{firmware::FirmwareId, platform::Platform, wrapping::Wrapping};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSetup {
    platform: Platform,
    core: String,
    revision: u32,
    region: Region,
    ports: [Device; MAX_PORTS],
    ram_fill: RamFillAndMore,
    wrapping: Wrapping,
}

#[derive(Serialize, Deserialize)]
enum RamFillAndMore {
    Zeros,
    Snes9x,
    Fceux,
    Ones,
    WithCartridgeRam(RamFill, CartridgeRam),
    WithFirmware(RamFill, CartridgeRam, FirmwareId),
}

impl From<Setup> for StoredSetup {
    fn from(setup: Setup) -> Self {
        let ram_fill = match (setup.ram_fill, setup.firmware) {
            (fill, Some(id)) => RamFillAndMore::WithFirmware(fill, setup.cartridge_ram, id),
            (fill, _) if !setup.cartridge_ram.bytes().is_empty() => {
                RamFillAndMore::WithCartridgeRam(fill, setup.cartridge_ram)
            }
            (RamFill::Zeros, _) => RamFillAndMore::Zeros,
            (RamFill::Snes9x, _) => RamFillAndMore::Snes9x,
            (RamFill::Fceux, _) => RamFillAndMore::Fceux,
            (RamFill::Ones, _) => RamFillAndMore::Ones,
        };
        Self {
            platform: setup.platform,
            core: setup.core,
            revision: setup.revision,
            region: setup.region,
            ports: setup.ports,
            ram_fill,
            wrapping: setup.wrapping,
        }
    }
}

impl From<StoredSetup> for Setup {
    fn from(stored: StoredSetup) -> Self {
        let plain = |fill| (fill, CartridgeRam::default(), None);
        let (ram_fill, cartridge_ram, firmware) = match stored.ram_fill {
            RamFillAndMore::Zeros => plain(RamFill::Zeros),
            RamFillAndMore::Snes9x => plain(RamFill::Snes9x),
            RamFillAndMore::Fceux => plain(RamFill::Fceux),
            RamFillAndMore::Ones => plain(RamFill::Ones),
            RamFillAndMore::WithCartridgeRam(fill, ram) => (fill, ram, None),
            RamFillAndMore::WithFirmware(fill, ram, id) => (fill, ram, Some(id)),
        };
        Self {
            platform: stored.platform,
            core: stored.core,
            revision: stored.revision,
            region: stored.region,
            ports: stored.ports,
            ram_fill,
            cartridge_ram,
            firmware,
            wrapping: stored.wrapping,
        }
    }
}
