//! The SNES as the rest of the product knows it.

use moments_emulator::{
    Buttons, Cartridge, CartridgeError, Core, Cost, Description, Device, RamFill, RamRegion,
    Screen, Shape, System,
};

use crate::{adapter, bus::WORK_RAM, cartridge::file, coprocessor, revision::REVISIONS};

const DEVICES: &[Device] = &[Device::Pad, Device::Mouse, Device::Multitap];
/// Real RAM is never all zeros, and some games hang if it is. Snes9x and lsnes use 0x55.
const RAM_FILLS: [RamFill; REVISIONS.len()] = [RamFill::Zeros, RamFill::Snes9x];

/// The Super Nintendo Entertainment System, or Super Famicom, as a [`System`].
pub struct SnesSystem;

impl System for SnesSystem {
    const DESCRIPTION: Description = Description {
        id: "snes",
        name: "SNES",
        extensions: &["sfc", "smc", "swc", "fig"],
        save_extension: "srm",
        has_signature: false,
        copier_header: Some(file::COPIER_HEADER),
        screen: Screen {
            width: 256,
            height: 224,
            line_counts: &[224, 239],
            // Square pixels, and a television.
            shapes: &[Shape::new(8, 7), Shape::new(4, 3)],
        },
        frame_rates: [60.098_8, 50.007_0, 50.007_0],
        pad: &[
            Buttons::UP,
            Buttons::DOWN,
            Buttons::LEFT,
            Buttons::RIGHT,
            Buttons::SELECT,
            Buttons::START,
            Buttons::Y,
            Buttons::B,
            Buttons::X,
            Buttons::A,
            Buttons::L,
            Buttons::R,
        ],
        ports: &[DEVICES, DEVICES],
        ram: &[RamRegion {
            name: "WRAM",
            bus_address: 0x7E_0000,
            bytes: WORK_RAM as u32,
        }],
        cartridge_rams: &coprocessor::RAM_REGIONS,
        core_name: "moments-snes",
        ram_fills: &RAM_FILLS,
        former_revisions: 0,
        cost: Cost {
            default_budget: 700_000,
            keyframe_spacing: 600,
        },
    };

    const CORE: Core = Core {
        inspect: adapter::inspect,
        power_on: adapter::power_on,
    };

    fn put_in_order(file: &[u8]) -> Option<Vec<u8>> {
        file::put_in_order(file)
    }

    fn detect(file: &[u8]) -> Result<Option<Cartridge<'_>>, CartridgeError> {
        Ok(file::detect(file))
    }
}
