//! The whole console, and its saved states.
//!
//! ```text
//! "GBA" | encoding u8 | registers | EWRAM | IWRAM | palette | VRAM | OAM | saved games
//! ```

use std::sync::Arc;

use image::RgbImage;
use moments_emulator::{
    Access, AccessLog, Buttons, Console, ConsoleError, Input, Output, RamFill, Registers, Reset,
    StateHash, Transfer,
};
use xxhash_rust::xxh3::xxh3_128;

use crate::{
    apu::SAMPLE_RATE,
    bios,
    bus::{BIOS_BYTES, Bus, ram_offset, region},
    cartridge::{Cartridge, file},
    cpu::Cpu,
    memory::Memory,
    ppu::{HEIGHT, WIDTH},
};

const MAGIC: &[u8] = b"GBA\x01";
const ENCODING: &str = "gba-1";

/// In the order of their bits in `KEYINPUT`.
const KEYS: [Buttons; 10] = [
    Buttons::A,
    Buttons::B,
    Buttons::SELECT,
    Buttons::START,
    Buttons::RIGHT,
    Buttons::LEFT,
    Buttons::UP,
    Buttons::DOWN,
    Buttons::R,
    Buttons::L,
];

/// A Game Boy Advance with a cartridge in it. A frame ends when vertical blank begins.
pub struct Gba {
    pub(crate) cpu: Cpu,
    /// The user's own BIOS, if there is one.
    bios: Option<Memory<BIOS_BYTES>>,
    ram_fill: RamFill,
}

impl Gba {
    /// At frame zero. Without a BIOS it uses ours, and the game starts at once.
    pub fn new(rom: Arc<[u8]>, bios: Option<&[u8; BIOS_BYTES]>, ram_fill: RamFill) -> Self {
        let bios = bios.map(|bytes| {
            let mut image = Memory::default();
            *image = *bytes;
            image
        });
        Self {
            cpu: power_on(Cartridge::new(rom), bios.clone(), ram_fill),
            bios,
            ram_fill,
        }
    }

    /// What the cartridge keeps saved games in.
    pub fn cartridge_ram_mut(&mut self) -> &mut [u8] {
        &mut self.cpu.bus.cartridge.saved
    }

    fn registers(&mut self) -> Vec<u8> {
        let mut registers = Vec::with_capacity(1024);
        self.cpu.transfer(&mut Transfer::Save(&mut registers));
        registers
    }

    fn memories(&mut self) -> [&mut [u8]; 5] {
        let bus = &mut self.cpu.bus;
        let scene = &mut bus.ppu.scene;
        [
            &mut *bus.ram,
            &mut *scene.palette,
            &mut *scene.vram,
            &mut *scene.oam,
            &mut bus.cartridge.saved,
        ]
    }

    /// The console has no reset button, so both switches turn it off and on.
    fn power_cycle(&mut self) {
        let bus = &mut self.cpu.bus;
        let (cartridge, accesses) = (bus.cartridge.taken_out(bus.now), bus.accesses.take());
        self.cpu = power_on(cartridge, self.bios.clone(), self.ram_fill);
        self.cpu.bus.accesses = accesses;
    }
}

fn power_on(cartridge: Cartridge, bios: Option<Memory<BIOS_BYTES>>, ram_fill: RamFill) -> Cpu {
    let has_own_bios = bios.is_some();
    let mut bus = Bus::new(cartridge, bios.unwrap_or_else(bios::image));
    ram_fill.apply(&mut *bus.ram);
    // It still starts in the ROM, and its first absolute jump takes it to this copy.
    let rom = &bus.cartridge.rom;
    if file::is_multiboot(rom) {
        bus.ram[..rom.len()].copy_from_slice(rom);
    }
    let mut cpu = Cpu::new(bus);
    if !has_own_bios {
        cpu.bios_trap = Some(bios::trap);
        bios::boot(&mut cpu);
    }
    cpu.bus.end_frame();
    cpu
}

impl Console for Gba {
    fn step(&mut self, input: &Input, output: Output) {
        if input.reset != Reset::None {
            self.power_cycle();
        }
        let bus = &mut self.cpu.bus;
        (bus.ppu.draws, bus.apu.mixes) = (output.picture, output.sound);
        bus.apu.samples.clear();
        let held = |(bit, &key): (usize, _)| u16::from(input.pads[0].contains(key)) << bit;
        bus.begin_frame(KEYS.iter().enumerate().map(held).sum());
        self.cpu.run_frame();
        self.cpu.bus.end_frame();
    }

    fn step_noting_accesses(&mut self, input: &Input) -> Vec<(u32, Access)> {
        self.cpu.bus.accesses = Some(AccessLog::new(self.cpu.bus.ram.len()));
        self.step(input, Output::NONE);
        (self.cpu.bus.accesses.take()).map_or_else(Vec::new, AccessLog::finish)
    }

    fn picture(&mut self) -> RgbImage {
        let mut picture = RgbImage::new(WIDTH as u32, HEIGHT as u32);
        moments_emulator::bgr555_to_rgb(self.cpu.bus.ppu.picture(), &mut picture);
        picture
    }

    fn sound(&self) -> &[i16] {
        &self.cpu.bus.apu.samples
    }

    fn sample_rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn work_ram(&self) -> &[u8] {
        &*self.cpu.bus.ram
    }

    fn work_ram_mut(&mut self) -> &mut [u8] {
        &mut *self.cpu.bus.ram
    }

    fn cartridge_ram(&mut self) -> Vec<u8> {
        self.cpu.bus.cartridge.save_file().to_vec()
    }

    fn stack_pointer(&self) -> Option<usize> {
        let stack = self.cpu.user_stack();
        matches!(stack >> 24, region::EWRAM | region::IWRAM).then(|| ram_offset(stack))
    }

    fn save_state(&mut self) -> Vec<u8> {
        let registers = self.registers();
        let [a, b, c, d, e] = self.memories();
        [MAGIC, &registers, a, b, c, d, e].concat()
    }

    /// Damaged contents run safely as some other state, which the hash tells apart.
    fn load_state(&mut self, state: &[u8]) -> Result<(), ConsoleError> {
        let body = state.strip_prefix(MAGIC).ok_or_else(|| {
            ConsoleError::state(format!("not a GBA state in the encoding {ENCODING}"))
        })?;
        let memories: usize = self.memories().iter().map(|memory| memory.len()).sum();
        let (found, expected) = (state.len(), MAGIC.len() + self.registers().len() + memories);
        if found != expected {
            return Err(ConsoleError::state(format!(
                "the GBA state has {found} bytes; this cartridge's states have {expected}"
            )));
        }
        let mut transfer = Transfer::Load(body);
        self.cpu.transfer(&mut transfer);
        for memory in self.memories() {
            transfer.bytes(memory);
        }
        self.cpu.bus.after_loading();
        Ok(())
    }

    fn state_encoding(&self) -> &'static str {
        ENCODING
    }

    /// XXH3 of the registers and of each memory's XXH3.
    fn state_hash(&mut self) -> StateHash {
        let memories = self.memories().map(|memory| xxh3_128(memory).to_le_bytes());
        let hash = xxh3_128(&[&self.registers(), memories.as_flattened()].concat());
        StateHash(hash.to_be_bytes())
    }
}
