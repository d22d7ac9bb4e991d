//! The GBA as the rest of the product knows it.

use std::sync::Arc;

use moments_emulator::{
    Board, Buttons, Cartridge, CartridgeError, Config, Console, ConsoleError, Core, Cost,
    Description, Device, FirmwareSlot, RamFill, RamRegion, Region, Screen, Shape, System,
};

use crate::{
    Gba,
    bus::{BIOS_BYTES, EWRAM_BYTES, IWRAM_BYTES},
    cartridge::{Backup, file},
    ppu::{HEIGHT, WIDTH},
};

/// A frame has 280,896 cycles, in every country.
const FRAME_RATE: f64 = 59.727_5;

const BIOS: FirmwareSlot = FirmwareSlot {
    name: "GBA BIOS",
    bytes: BIOS_BYTES,
    required_file: None,
};

/// The Game Boy Advance as a [`System`].
pub struct GbaSystem;

impl System for GbaSystem {
    const DESCRIPTION: Description = Description {
        id: "gba",
        name: "GBA",
        extensions: &["gba", "agb", "mb"],
        save_extension: "sav",
        has_signature: true,
        copier_header: None,
        screen: Screen {
            width: WIDTH as u32,
            height: HEIGHT as u32,
            line_counts: &[HEIGHT as u32],
            shapes: &[Shape::new(3, 2)],
        },
        frame_rates: [FRAME_RATE; 3],
        pad: &[
            Buttons::UP,
            Buttons::DOWN,
            Buttons::LEFT,
            Buttons::RIGHT,
            Buttons::START,
            Buttons::SELECT,
            Buttons::B,
            Buttons::A,
            Buttons::L,
            Buttons::R,
        ],
        ports: &[&[Device::Pad]],
        ram: &[
            RamRegion {
                name: "EWRAM",
                bus_address: 0x0200_0000,
                bytes: EWRAM_BYTES as u32,
            },
            RamRegion {
                name: "IWRAM",
                bus_address: 0x0300_0000,
                bytes: IWRAM_BYTES as u32,
            },
        ],
        cartridge_rams: &[],
        core_name: "moments-gba",
        ram_fills: &[RamFill::Zeros],
        former_revisions: 0,
        cost: Cost {
            default_budget: 500_000,
            keyframe_spacing: 600,
        },
    };

    const CORE: Core = Core { inspect, power_on };

    fn detect(file: &[u8]) -> Result<Option<Cartridge<'_>>, CartridgeError> {
        Ok(file::detect(file))
    }
}

fn inspect(file: &[u8]) -> Result<Board, ConsoleError> {
    let backup = Backup::named_in(file);
    Ok(Board {
        region: Region::Ntsc,
        ram_bytes: backup.bytes(),
        coprocessor_ram_bytes: 0,
        smaller_rams: match backup {
            Backup::Eeprom => &[512],
            Backup::Unknown => &[512, 8 << 10, 32 << 10],
            _ => &[],
        },
        firmware: Some(BIOS),
    })
}

fn power_on(file: &Arc<[u8]>, config: &Config) -> Result<Box<dyn Console>, ConsoleError> {
    let bios = (!config.firmware.is_empty()).then(|| config.firmware[..].try_into());
    let bios = bios.transpose().map_err(|_| {
        ConsoleError::unsupported(format!("a {} has {BIOS_BYTES} bytes", BIOS.name))
    })?;
    let mut gba = Gba::new(file.clone(), bios, config.ram_fill);
    config.cartridge_ram.apply(gba.cartridge_ram_mut());
    Ok(Box::new(gba))
}
