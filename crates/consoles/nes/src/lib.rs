//! The Nintendo Entertainment System, or Famicom, on tetanes-core.
//!
//! Revision 1 is tetanes-core 0.17.0, and revision 2 is 1.0.0. The golden runs of `moments-console`
//! pin their states, so a release of tetanes-core that fails them is a new revision.

mod ines;

/// The same code adapts each release.
macro_rules! adapter {
    ($name:ident, $release:ident, $encoding:literal) => {
        #[path = "tetanes"]
        #[allow(clippy::duplicate_mod)]
        mod $name {
            mod accesses;
            pub mod console;

            use $release as tetanes;
            const ENCODING: &str = $encoding;
        }
    };
}
adapter!(current, tetanes_core, "tetanes-1.0.0");
adapter!(former, tetanes_former, "tetanes-0.17.0");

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
        save_extension: "sav",
        has_signature: true,
        copier_header: None,
        screen: SCREEN,
        frame_rates: [60.098_8, 50.007_0, 50.007_0],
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
        cartridge_rams: &[],
        core_name: "tetanes",
        ram_fills: &[RamFill::Zeros; 2],
        former_revisions: 1,
        cost: Cost {
            default_budget: 200_000,
            keyframe_spacing: 120,
        },
    };

    const CORE: Core = Core {
        inspect: current::console::inspect,
        power_on: current::console::power_on,
    };

    const FORMER_CORE: Core = Core {
        inspect: former::console::inspect,
        power_on: former::console::power_on,
    };

    fn detect(file: &[u8]) -> Result<Option<Cartridge<'_>>, CartridgeError> {
        ines::detect(file)
    }
}
