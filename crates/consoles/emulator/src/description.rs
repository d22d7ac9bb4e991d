//! The facts about a console that the rest of the product goes by.

use crate::{Buttons, Device, RamFill, Region};

/// A console, as data. Using it links none of the console's code.
#[derive(Debug)]
pub struct Description {
    /// Its name in JSON, in movies and in file names: lower-case letters.
    pub id: &'static str,
    /// Its name for people, and in a `.bk2` header.
    pub name: &'static str,
    /// The endings of its ROM files, in lower case. They only tell which files are meant as ROMs.
    pub extensions: &'static [&'static str],
    /// The ending that other emulators give its saved games.
    pub save_extension: &'static str,
    /// Its files carry a fixed mark, so it is asked before consoles that must guess.
    pub has_signature: bool,
    /// The size of the header that copiers put before its ROMs.
    pub copier_header: Option<usize>,
    /// Its picture.
    pub screen: Screen,
    /// Frames a second in each [`Region`].
    pub frame_rates: [f64; 3],
    /// The buttons of its pad, in the order of BizHawk's movie columns.
    pub pad: &'static [Buttons],
    /// For each controller port, what may be plugged into it. There are at most
    /// [`MAX_PORTS`](crate::MAX_PORTS).
    pub ports: &'static [&'static [Device]],
    /// The memories that [`Console::work_ram`](crate::Console::work_ram) holds, end to end.
    pub ram: &'static [RamRegion],
    /// Memories that only some cartridges have. They follow those, and such a console's work RAM
    /// ends where the last that its cartridge has does.
    pub cartridge_rams: &'static [RamRegion],
    /// The name of its core, which trees and citations record.
    pub core_name: &'static str,
    /// For each revision of the core, from 1 on, what work RAM holds at power-on unless a movie or
    /// the user says otherwise.
    pub ram_fills: &'static [RamFill],
    /// The revisions up to this one run on [`System::FORMER_CORE`](crate::System::FORMER_CORE).
    pub former_revisions: u32,
    /// What follows from the speed of its core.
    pub cost: Cost,
}

/// The sizes and shapes of a console's picture.
#[derive(Debug)]
pub struct Screen {
    /// The usual width in pixels. A game may double it.
    pub width: u32,
    /// The usual number of lines.
    pub height: u32,
    /// Every number of lines that a frame may have before interlacing doubles it.
    pub line_counts: &'static [u32],
    /// The shapes that screenshots come in. The page shows the game in the first.
    pub shapes: &'static [Shape],
}

/// An aspect ratio, such as 4:3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The first term.
    pub width: u32,
    /// The second term.
    pub height: u32,
}

impl Shape {
    /// `width:height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Width over height.
    pub fn aspect(self) -> f32 {
        self.width as f32 / self.height as f32
    }
}

/// One memory that games keep variables in.
#[derive(Debug)]
pub struct RamRegion {
    /// What the console's documentation calls it.
    pub name: &'static str,
    /// Where the CPU finds its first byte.
    pub bus_address: u32,
    /// Its size.
    pub bytes: u32,
}

/// Amounts of play that take about as long on every console.
#[derive(Debug)]
pub struct Cost {
    /// The frames that a crawl spends on a game unless it is told otherwise.
    pub default_budget: u64,
    /// Frames between keyframes: about what a browser replays in half a second.
    pub keyframe_spacing: u32,
}

impl Description {
    /// Frames a second.
    pub fn frame_rate(&self, region: Region) -> f64 {
        self.frame_rates[region as usize]
    }

    /// The revision of the core that new trees use. Every one from 1 to this can be chosen.
    pub fn newest_revision(&self) -> u32 {
        self.ram_fills.len() as u32
    }

    /// All buttons of its pad.
    pub fn buttons(&self) -> Buttons {
        self.pad.iter().copied().collect()
    }

    /// Whether any port takes this device.
    pub fn takes(&self, device: Device) -> bool {
        self.ports.iter().any(|port| port.contains(&device))
    }

    /// The size of work RAM: all regions together.
    pub fn work_ram_bytes(&self) -> usize {
        self.ram.iter().map(|region| region.bytes as usize).sum()
    }

    /// The most that any cartridge makes of it.
    pub fn most_ram_bytes(&self) -> usize {
        self.regions()
            .map(|(_, region)| region.bytes as usize)
            .sum()
    }

    /// The offset into work RAM of the byte that the CPU finds at `bus_address`.
    pub fn ram_offset(&self, bus_address: u32) -> Option<u32> {
        self.regions().find_map(|(start, region)| {
            let within = bus_address.checked_sub(region.bus_address)?;
            (within < region.bytes).then(|| start + within)
        })
    }

    /// Where the CPU finds the byte at this offset into work RAM.
    pub fn bus_address(&self, offset: u32) -> Option<u32> {
        self.regions().find_map(|(start, region)| {
            let within = offset.checked_sub(start)?;
            (within < region.bytes).then(|| region.bus_address + within)
        })
    }

    /// Each region with its offset into work RAM.
    fn regions(&self) -> impl Iterator<Item = (u32, &RamRegion)> {
        self.ram
            .iter()
            .chain(self.cartridge_rams)
            .scan(0, |next, region| {
                let start = *next;
                *next += region.bytes;
                Some((start, region))
            })
    }
}
