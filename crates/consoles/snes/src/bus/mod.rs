//! Everything on the CPU's bus, and the master clock.
//!
//! Memory accesses only add to the clock. Timed events (see [`timing`]) run between instructions
//! and before any access that could observe them, and the picture and sound chips catch up later
//! still, when they are addressed or the frame ends. Where the very cycle of an event matters, the
//! [`stepper`] takes over.

mod accesses;
mod arithmetic;
mod cartridge;
mod dma;
mod handover;
mod interrupts;
mod io;
mod skip;
mod stepper;
mod timing;

use moments_emulator::{Registers, Transfer, registers};

use crate::apu::Apu;
use crate::cartridge::{Cartridge, Mapped};
use crate::config::{Config, Region};
use crate::controller::Ports;
use crate::cpu;
use crate::idle::LoopWatch;
use crate::ppu::Ppu;
use crate::revision::Quirks;
use accesses::NotedAccesses;
use cartridge::Slot;
use dma::Dma;
use handover::Handover;
use interrupts::Interrupts;
use io::CpuIo;
use stepper::Pipeline;
use timing::Beam;

pub(crate) use timing::frame_rate;

pub(crate) const WORK_RAM: usize = 0x2_0000;

/// A time that never comes.
const NEVER: u32 = u32::MAX;

/// Master cycles in a CPU cycle, by what it addresses.
const FAST: u32 = 6;
const SLOW: u32 = 8;
const EXTRA_SLOW: u32 = 12;

const PAGE: u32 = 0x2000;
const PAGES: usize = 0x800;

/// Where an 8 KiB page of the address space lies in [`Bus::memory`], and what an access costs.
#[derive(Clone, Copy)]
struct Page {
    start: u32,
    cycles: u32,
}

impl Page {
    /// Starts past the end of any memory, so that one bounds check finds the slow path.
    const DECODED: Self = Self {
        start: 0x4000_0000,
        cycles: 0,
    };
    /// Added to the start of every page while [`accesses`] are noted.
    const NOTED: u32 = 0x2000_0000;
}

pub(crate) struct Bus {
    /// Master cycles since about the start of the frame.
    clock: u32,
    /// When the CPU must stop for an event or an interrupt.
    deadline: u32,
    /// The last byte on the data bus, which is what an unmapped address reads as.
    open_bus: u8,
    /// Work RAM, any RAM that a coprocessor works in, and the ROM.
    memory: Box<[u8]>,
    rom_start: usize,
    pages: [Page; PAGES],
    cartridge: Cartridge,
    /// Empty if it is in `memory`.
    cartridge_ram: Box<[u8]>,
    slot: Option<Slot>,
    region: Region,
    quirks: Quirks,
    beam: Beam,
    interrupts: Interrupts,
    io: CpuIo,
    dma: Dma,
    handover: Handover,
    pipeline: Pipeline,
    noted: Option<NotedAccesses>,
    pub watch: LoopWatch,
    pub ports: Ports,
    pub ppu: Ppu,
    pub apu: Apu,
}
registers!(Bus: clock, open_bus, beam, interrupts, io, dma, ports, ppu, apu);

impl Bus {
    pub fn new(cartridge: Cartridge, config: &Config) -> Self {
        let mut memory = vec![config.ram_fill; WORK_RAM];
        let (chip, ram_size) = (cartridge.chip(), cartridge.ram_size());
        let rom_start = WORK_RAM + chip.map_or(0, |chip| chip.ram_bytes(ram_size));
        memory.resize(rom_start, 0);
        memory.extend_from_slice(cartridge.rom());
        let is_shared = chip.is_some_and(|chip| chip.shared_ram(ram_size).is_some());
        let mut bus = Self {
            clock: 0,
            deadline: 0,
            open_bus: 0,
            memory: memory.into(),
            pages: [Page::DECODED; PAGES],
            rom_start,
            cartridge_ram: vec![0xFF; if is_shared { 0 } else { ram_size }].into(),
            slot: chip.map(|chip| Slot::new(chip.build(&cartridge, config.region))),
            cartridge,
            region: config.region,
            quirks: config.quirks,
            beam: Beam::default(),
            interrupts: Interrupts::new(config.quirks),
            io: CpuIo::default(),
            dma: Dma::default(),
            handover: Handover::default(),
            pipeline: Pipeline::default(),
            noted: None,
            watch: LoopWatch::new(skip::LONGEST_TURN),
            ports: Ports::new(config.ports),
            ppu: Ppu::new(config.region, config.quirks),
            apu: Apu::new(config.region, config.quirks),
        };
        bus.map_pages();
        bus
    }

    /// What the reset line does. Memories and most registers keep their contents.
    pub fn reset(&mut self) {
        self.beam = Beam::default();
        self.clock = timing::RESET_DELAY;
        self.interrupts.reset();
        self.set_fast_rom(false);
        self.io.reset();
        self.dma.reset();
        (self.handover, self.pipeline) = Default::default();
        self.ppu.reset();
        self.apu.reset();
        self.reset_coprocessor();
        self.resume_coprocessor();
    }

    /// Saves or loads the registers that revision 1 has no use for.
    pub fn transfer_additions(&mut self, transfer: &mut Transfer) {
        self.io.arithmetic.transfer_additions(transfer);
        self.handover.transfer(transfer);
        self.pipeline.transfer(transfer);
        self.apu.transfer_additions(transfer);
    }

    /// Takes no shortcut from now on, which gives tests a plain interpreter to compare with.
    #[cfg(test)]
    pub fn disable_shortcuts(&mut self) {
        self.watch.disable();
        self.apu.disable_skipping();
        self.pipeline.always_step = true;
        self.disable_coprocessors_shortcuts();
    }

    /// Runs `load`, which may give the registers any values, and makes them consistent again.
    pub fn restore(&mut self, load: impl FnOnce(&mut Self)) {
        let fast_rom = self.io.fast_rom;
        load(self);
        if self.io.fast_rom != fast_rom {
            self.time_rom_pages();
        }
        self.restore_timing();
        self.ppu.restored();
        self.apu.restored();
    }

    pub fn cartridge(&self) -> &Cartridge {
        &self.cartridge
    }

    pub fn work_ram(&self) -> &[u8] {
        &self.memory[..self.rom_start]
    }

    pub fn work_ram_mut(&mut self) -> &mut [u8] {
        &mut self.memory[..self.rom_start]
    }

    pub fn cartridge_ram_mut(&mut self) -> &mut [u8] {
        let chip = self.cartridge.chip();
        match chip.and_then(|chip| chip.shared_ram(self.cartridge.ram_size())) {
            Some(shared) => &mut self.memory[WORK_RAM..][shared],
            None => &mut self.cartridge_ram,
        }
    }

    /// The large memories, in the order in which a state holds them.
    pub fn memories(&mut self) -> [&mut [u8]; 4] {
        [
            &mut self.memory[..self.rom_start],
            &mut self.cartridge_ram,
            self.ppu.vram_bytes(),
            self.apu.ram(),
        ]
    }

    fn map_pages(&mut self) {
        let noted = self.noted.as_ref().map_or(0, |_| Page::NOTED);
        for (page, address) in (0..PAGES).zip((0..).step_by(PAGE as usize)) {
            let start = if address >> 17 == 0x7E >> 1 {
                address as usize % WORK_RAM
            } else if address & 0x40_FFFF == 0 {
                0
            } else if let Mapped::Rom(index) = self.map(address) {
                self.rom_start + index
            } else {
                continue;
            };
            self.pages[page] = Page {
                start: start as u32 | noted,
                cycles: SLOW,
            };
        }
        self.time_rom_pages();
    }

    fn set_fast_rom(&mut self, fast: bool) {
        if self.io.fast_rom != fast {
            self.io.fast_rom = fast;
            self.time_rom_pages();
        }
    }

    fn time_rom_pages(&mut self) {
        let cycles = if self.io.fast_rom { FAST } else { SLOW };
        for page in self.pages[PAGES / 2..]
            .iter_mut()
            .filter(|page| (page.start & !Page::NOTED) as usize >= WORK_RAM)
        {
            page.cycles = cycles;
        }
    }

    /// The index into `memory` of an address, out of range if it is not there, and its cost.
    #[inline(always)]
    fn locate(&self, address: u32) -> (usize, u32) {
        let (index, cycles) = self.locate_unless_noted(address);
        (index & !(Page::NOTED as usize), cycles)
    }

    #[inline(always)]
    fn locate_unless_noted(&self, address: u32) -> (usize, u32) {
        let page = self.pages[(address / PAGE) as usize % PAGES];
        ((page.start + address % PAGE) as usize, page.cycles)
    }

    fn access_cycles(&self, address: u32) -> u32 {
        if address & 0x40_8000 != 0 {
            return if address >= 0x80_0000 && self.io.fast_rom {
                FAST
            } else {
                SLOW
            };
        }
        match address as u16 {
            0x4000..0x4200 => EXTRA_SLOW,
            0x2000..0x6000 => FAST,
            _ => SLOW,
        }
    }

    #[inline(never)]
    fn read_decoded(&mut self, address: u32) -> u8 {
        if self.noted.is_some()
            && let Some(value) = self.read_noted(address)
        {
            return value;
        }
        let cycles = self.access_cycles(address);
        // The byte that HDMA leaves on the bus shows in the bits that a register does not drive.
        if !self.quirks.cpu_runs_whole_instructions && self.begin_cycle(cycles) {
            self.watch.disturb();
        }
        // Data is sampled four master cycles before the CPU cycle ends.
        self.clock += cycles - 4;
        let floating = self.open_bus;
        self.catch_up();
        self.open_bus = match io::register(address) {
            Some(register) => self.read_register(register, floating),
            None => self.read_cartridge(address, self.clock),
        };
        self.clock += 4;
        self.step_arithmetic();
        self.open_bus
    }

    #[inline(never)]
    fn write_decoded(&mut self, address: u32, value: u8) {
        if self.noted.is_some() && self.write_noted(address, value).is_some() {
            return;
        }
        let cycles = self.access_cycles(address);
        if !self.quirks.cpu_runs_whole_instructions {
            self.begin_cycle(cycles);
            self.step_arithmetic();
        }
        self.clock += cycles;
        self.catch_up();
        self.open_bus = value;
        self.watch.disturb();
        match io::register(address) {
            Some(register) => self.write_register(register, value),
            None => self.write_cartridge(address, value, self.clock),
        }
    }

    #[inline(never)]
    fn read_word_decoded(&mut self, low: u32, high: u32) -> u16 {
        u16::from_le_bytes([cpu::Bus::read(self, low), cpu::Bus::read(self, high)])
    }

    /// HDMA can change the open bus under a loop, and some games wait for just that.
    fn read_unmapped(&mut self) -> u8 {
        self.watch.disturb();
        self.open_bus
    }
}

impl cpu::Bus for Bus {
    #[inline(always)]
    fn read(&mut self, address: u32) -> u8 {
        let (index, cycles) = self.locate_unless_noted(address);
        let Some(&value) = self.memory.get(index) else {
            return self.read_decoded(address);
        };
        self.clock += cycles;
        self.open_bus = value;
        value
    }

    #[inline(always)]
    fn read_word(&mut self, low: u32, high: u32) -> u16 {
        let (index, cycles) = self.locate_unless_noted(low);
        match self.memory.get(index..index + 2) {
            Some(&[first, second]) if low & 0xFF != 0xFF => {
                self.clock += 2 * cycles;
                self.open_bus = second;
                u16::from_le_bytes([first, second])
            }
            _ => self.read_word_decoded(low, high),
        }
    }

    #[inline(always)]
    fn write(&mut self, address: u32, value: u8) {
        let (index, _) = self.locate_unless_noted(address);
        match self.memory.get_mut(index) {
            Some(byte) if index < WORK_RAM => {
                self.watch
                    .wrote(index as u32, std::mem::replace(byte, value), value);
                self.clock += SLOW;
                self.open_bus = value;
            }
            _ => self.write_decoded(address, value),
        }
    }

    #[inline(always)]
    fn write_word<const DOWNWARDS: bool>(&mut self, low: u32, high: u32, value: u16) {
        let (index, _) = self.locate_unless_noted(low);
        match self
            .memory
            .get_mut(index..)
            .and_then(<[u8]>::first_chunk_mut)
        {
            Some(bytes) if index < WORK_RAM && low & 0xFF != 0xFF => {
                let new = value.to_le_bytes();
                self.watch.wrote_word(
                    index as u32,
                    u16::from_le_bytes(std::mem::replace(bytes, new)),
                    value,
                );
                self.clock += 2 * SLOW;
                self.open_bus = new[usize::from(!DOWNWARDS)];
            }
            _ => cpu::write_bytes::<DOWNWARDS>(self, low, high, value),
        }
    }

    #[inline(always)]
    fn idle(&mut self) {
        self.clock += FAST;
    }

    fn begin_halt(&mut self) {
        if self.quirks.cpu_runs_whole_instructions {
            self.clock += 2 * FAST;
        }
    }

    #[inline(always)]
    fn may_continue(&self) -> bool {
        self.clock < self.deadline
    }

    fn pause(&mut self) {
        self.deadline = 0;
    }

    fn irq_due(&mut self) -> bool {
        self.catch_up();
        self.interrupts.irq_at <= self.clock
    }

    fn irq_unmasked(&mut self, late: bool) {
        self.catch_up();
        if self.interrupts.irq_at != NEVER {
            if late {
                self.interrupts.irq_at = self.interrupts.irq_at.max(self.clock + 1);
            }
            self.watch.disturb();
            self.deadline = 0;
        }
    }

    fn vector(&mut self, address: u16, read: u16) -> u16 {
        self.vector_at(address, read)
    }

    #[inline(always)]
    fn jumped_back(&mut self, registers: &cpu::Registers) {
        self.skip_if_idle(registers);
    }
}
