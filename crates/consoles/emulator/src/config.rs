//! What, besides the cartridge and the inputs, decides a console's states.

use serde::{Deserialize, Serialize};

/// The most controller ports that stored setups and inputs have room for.
pub const MAX_PORTS: usize = 2;
/// The pads in a multitap.
pub const MULTITAP_PADS: usize = 4;

/// The console that a core is to build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    /// The revision of the core to behave as.
    pub revision: u32,
    /// The television standard.
    pub region: Region,
    /// What is in each port.
    pub ports: [Device; MAX_PORTS],
    /// Work RAM at power-on.
    pub ram_fill: RamFill,
    /// Cartridge RAM at power-on.
    pub cartridge_ram: CartridgeRam,
    /// The user's firmware, or nothing.
    pub firmware: Vec<u8>,
}

/// What a cartridge's RAM holds at power-on: a saved game, or the byte that an emulator starts
/// with. The bytes repeat to fill the RAM. If there are none, the core's own fill stays.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CartridgeRam(Vec<u8>);

impl CartridgeRam {
    /// As many of `bytes` as a RAM of `size` takes, and only one if they are all alike.
    pub fn new(bytes: &[u8], size: usize) -> Self {
        let bytes = &bytes[..bytes.len().min(size)];
        let is_uniform = bytes.windows(2).all(|pair| pair[0] == pair[1]);
        Self(bytes[..bytes.len().min(if is_uniform { 1 } else { size })].to_vec())
    }

    /// The bytes that repeat.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Fills a cartridge's RAM.
    pub fn apply(&self, ram: &mut [u8]) {
        for (byte, value) in ram.iter_mut().zip(self.0.iter().cycle()) {
            *byte = *value;
        }
    }
}

/// The television standard, which sets the console's speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Region {
    /// About 60 frames a second.
    Ntsc,
    /// About 50 frames a second.
    Pal,
    /// The clones of the NES that were sold in Russia: PAL's frames, with a CPU about as fast as NTSC's.
    Dendy,
}

/// What is plugged into a controller port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Device {
    /// Nothing.
    None,
    /// The standard pad.
    Pad,
    /// A two-button mouse.
    Mouse,
    /// An adapter with [`MULTITAP_PADS`] pads.
    Multitap,
}

impl Device {
    /// How many pads it has.
    pub fn pads(self) -> usize {
        match self {
            Self::None | Self::Mouse => 0,
            Self::Pad => 1,
            Self::Multitap => MULTITAP_PADS,
        }
    }
}

/// What work RAM holds at power-on. Emulators differ, and some movies depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RamFill {
    /// Every byte 0x00.
    Zeros,
    /// Every byte 0x55.
    Snes9x,
    /// Four bytes of 0x00, then four of 0xFF, repeated.
    Fceux,
    /// Every byte 0xFF.
    Ones,
}

impl RamFill {
    /// The byte at an offset into work RAM.
    pub fn byte(self, address: usize) -> u8 {
        match self {
            Self::Snes9x => 0x55,
            Self::Fceux if address & 4 != 0 => 0xFF,
            Self::Ones => 0xFF,
            Self::Zeros | Self::Fceux => 0x00,
        }
    }

    /// Fills work RAM.
    pub fn apply(self, ram: &mut [u8]) {
        for (address, byte) in ram.iter_mut().enumerate() {
            *byte = self.byte(address);
        }
    }
}
