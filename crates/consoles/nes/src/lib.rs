//! The Nintendo Entertainment System, or Famicom, on tetanes-core.
//!
//! Revision 1 is tetanes-core 0.17.0. The golden runs of `moments-console` pin its states, so a
//! release of tetanes-core that fails them is a new revision.

mod accesses;
mod console;
mod ines;

use moments_emulator::{
    Buttons, Cartridge, CartridgeError, Core, Cost, Description, Device, RamFill, RamRegion,
    Screen, Shape, System,
};

const SCREEN: Screen = Screen {
    width: 256,
    height: 240,
    line_counts: &[240],
    // Most emulators hide eight lines at the top and the bottom, as a television does.
    shapes: &[Shape::new(8, 7), Shape::new(4, 3)],
};

/// The NES as a [`System`].
pub struct NesSystem;

impl System for NesSystem {
    const DESCRIPTION: Description = Description {
        id: "nes",
        name: "NES",
        extensions: &["nes"],
        has_signature: true,
        screen: SCREEN,
        frame_rates: [60.098_8, 50.007_0],
        pad: &[
            Buttons::UP,
            Buttons::DOWN,
            Buttons::LEFT,
            Buttons::RIGHT,
            Buttons::START,
            Buttons::SELECT,
            Buttons::B,
            Buttons::A,
        ],
        ports: &[&[Device::Pad], &[Device::Pad]],
        ram: &[RamRegion {
            name: "RAM",
            bus_address: 0,
            bytes: 2 << 10,
        }],
        core_name: "tetanes",
        ram_fills: &[RamFill::Zeros],
        cost: Cost {
            default_budget: 200_000,
            keyframe_spacing: 120,
        },
    };

    const CORE: Core = Core {
        inspect: console::inspect,
        power_on: console::power_on,
    };

    fn detect(file: &[u8]) -> Result<Option<Cartridge<'_>>, CartridgeError> {
        ines::detect(file)
    }
}
