//! The console as its users see it.

use moments_emulator::{Registers, Transfer};
use xxhash_rust::xxh3::xxh3_128;

use crate::bus::{self, Bus};
use crate::cartridge::Cartridge;
use crate::config::Config;
use crate::controller::Input;
use crate::cpu::Cpu;
use crate::ppu::Frame;
use crate::state::{Encoding, MAGIC_LENGTH, StateError};

/// What to produce while running a frame. It has no effect on the console's state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// Draw the picture, for [`Snes::frame`].
    pub picture: bool,
    /// Mix the sound, for [`Snes::samples`].
    pub sound: bool,
}

/// A console with a cartridge in it.
///
/// ```no_run
/// # use moments_snes::{Cartridge, Config, Input, Output, Snes};
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let cartridge = Cartridge::new(&std::fs::read("game.sfc")?)?;
/// let config = Config::new(cartridge.region());
/// let mut snes = Snes::new(cartridge, config);
/// for _ in 0..60 {
///     snes.run_frame(&Input::default(), Output { picture: true, sound: true });
///     let (picture, sound) = (snes.frame(), snes.samples());
/// }
/// # Ok(())
/// # }
/// ```
pub struct Snes {
    pub(crate) cpu: Box<Cpu<Bus>>,
    config: Config,
    encoding: Encoding,
    /// The stored form of the registers, whose length never varies.
    registers: Vec<u8>,
}

impl Snes {
    /// Builds a console and switches it on.
    pub fn new(cartridge: Cartridge, config: Config) -> Self {
        let mut snes = Self {
            cpu: Box::new(Cpu::new(Bus::new(cartridge, &config))),
            config,
            encoding: Encoding::of(config.quirks),
            registers: Vec::new(),
        };
        snes.reset();
        snes.store_registers();
        snes
    }

    /// Runs until vertical blanking next begins, when the picture is whole.
    ///
    /// A call therefore starts in vertical blanking, where games read `input`.
    pub fn run_frame(&mut self, input: &Input, output: Output) {
        let bus = &mut self.cpu.bus;
        bus.ports.input = *input;
        bus.ppu.start_frame(output.picture);
        bus.apu.start_frame(output.sound);
        self.cpu.run_frame();
    }

    /// Presses the reset button. All memories keep their contents.
    pub fn reset(&mut self) {
        self.cpu.bus.reset();
        self.cpu.reset();
    }

    /// Switches the console off and on. Only the cartridge's RAM keeps its contents.
    pub fn power_cycle(&mut self) {
        let mut bus = Bus::new(self.cpu.bus.cartridge().clone(), &self.config);
        (bus.cartridge_ram_mut()).copy_from_slice(self.cpu.bus.cartridge_ram_mut());
        *self.cpu = Cpu::new(bus);
        self.reset();
    }

    /// The last picture drawn; black before the first. It is not part of the state.
    pub fn frame(&self) -> Frame<'_> {
        self.cpu.bus.ppu.frame()
    }

    /// The last frame's sound at [`SAMPLE_RATE`](crate::SAMPLE_RATE), left and right interleaved.
    /// Empty if it was not asked for.
    pub fn samples(&self) -> &[i16] {
        self.cpu.bus.apu.samples()
    }

    /// The 128 KiB of work RAM, and after that any RAM that a coprocessor works in.
    pub fn work_ram(&self) -> &[u8] {
        self.cpu.bus.work_ram()
    }

    /// Work RAM, to change between frames.
    pub fn work_ram_mut(&mut self) -> &mut [u8] {
        self.cpu.bus.work_ram_mut()
    }

    /// The 544 bytes of the sprite table.
    pub fn oam(&self) -> &[u8] {
        self.cpu.bus.ppu.oam()
    }

    /// Frames in a second of the console's time.
    pub fn frame_rate(&self) -> f64 {
        bus::frame_rate(self.config.region)
    }

    /// The name of the encoding that [`Self::save_state`] writes, which depends on the revision.
    pub fn state_encoding(&self) -> &'static str {
        self.encoding.name
    }

    /// Appends the state to `out`. All states of one console have the same length.
    pub fn save_state(&mut self, out: &mut Vec<u8>) {
        self.store_registers();
        out.reserve(self.state_length());
        out.extend_from_slice(self.encoding.magic);
        out.extend_from_slice(&self.registers);
        for memory in self.cpu.bus.memories() {
            out.extend_from_slice(memory);
        }
    }

    /// Restores a state saved with the same cartridge and configuration.
    ///
    /// Only the encoding and the length are checked. Damaged contents run safely as some other
    /// state, which [`Self::state_hash`] tells apart.
    pub fn load_state(&mut self, state: &[u8]) -> Result<(), StateError> {
        let encoding = self.encoding;
        let body = state
            .strip_prefix(encoding.magic)
            .ok_or(StateError::Encoding {
                expected: encoding.name,
            })?;
        let expected = self.state_length();
        if state.len() != expected {
            return Err(StateError::Length {
                expected,
                found: state.len(),
            });
        }
        let mut transfer = Transfer::Load(body);
        self.cpu.r.transfer(&mut transfer);
        self.cpu.bus.restore(|bus| {
            bus.transfer(&mut transfer);
            if encoding.has_additions {
                bus.transfer_additions(&mut transfer);
            }
            bus.transfer_coprocessor(&mut transfer);
            for memory in bus.memories() {
                transfer.bytes(memory);
            }
        });
        Ok(())
    }

    /// A hash of the whole architectural state: XXH3 of the registers and of each memory's XXH3.
    pub fn state_hash(&mut self) -> u128 {
        self.store_registers();
        let memories = self
            .cpu
            .bus
            .memories()
            .map(|memory| xxh3_128(memory).to_le_bytes());
        xxh3_128(&[&self.registers, memories.as_flattened()].concat())
    }

    fn store_registers(&mut self) {
        self.registers.clear();
        let mut transfer = Transfer::Save(&mut self.registers);
        self.cpu.r.transfer(&mut transfer);
        self.cpu.bus.transfer(&mut transfer);
        if self.encoding.has_additions {
            self.cpu.bus.transfer_additions(&mut transfer);
        }
        self.cpu.bus.transfer_coprocessor(&mut transfer);
    }

    fn state_length(&mut self) -> usize {
        let memories: usize = self
            .cpu
            .bus
            .memories()
            .iter()
            .map(|memory| memory.len())
            .sum();
        MAGIC_LENGTH + self.registers.len() + memories
    }
}
