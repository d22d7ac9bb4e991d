//! What the SPC700 addresses: RAM, the registers at `$F0-$FF`, and the boot program's window.

use moments_emulator::{Registers, Transfer};

use super::dsp::Dsp;
use super::port::Port;
use super::timer::Timer;
use super::{CYCLES_PER_SAMPLE, RAM_BYTES, Ram, boot, spc700};
use crate::idle::LoopWatch;
use crate::revision::Quirks;

/// The longest idle turn that is looked for, in cycles.
const LONGEST_TURN: u64 = 512;

/// The DSP runs in batches. So that streamed samples are read before they are overwritten, it
/// catches up when RAM that could hold them changes while it is this many cycles behind.
const DSP_LAG: u64 = 16 * CYCLES_PER_SAMPLE;
/// Below this are the direct pages and the stack, where programs keep no samples.
const SAMPLE_MEMORY: u16 = 0x200;

/// Each timer ticks once in two to the power of this many cycles.
const TIMER_SHIFTS: [u32; 3] = [7, 7, 4];

// The bits of TEST, at `$F0`. Its wait states are not emulated.
const TIMERS_HELD: u8 = 0x01;
const RAM_WRITABLE: u8 = 0x02;
const CRASH: u8 = 0x04;
const TIMERS_RUN: u8 = 0x08;
const USUAL_TEST: u8 = RAM_WRITABLE | TIMERS_RUN;

pub(super) struct Board {
    pub cycle: u64,
    /// No instruction starts at or after this cycle.
    pub target: u64,
    pub ram: Box<Ram>,
    boot_rom: bool,
    test: u8,
    inputs: [Port; 4],
    outputs: [Port; 4],
    timers: [Timer; 3],
    dsp_address: u8,
    /// The cycle up to which the DSP has run; a whole number of samples.
    dsp_cycle: u64,
    pub dsp: Dsp,
    /// The start and the length of the RAM that is not plain memory now: the echo may write it, or
    /// the SPC700 may not.
    guarded: (u16, u32),
    /// No address below this is guarded, or in the boot program's window.
    plain_end: u16,
    pub watch: LoopWatch,
    pub quirks: Quirks,
}

impl Registers for Board {
    fn transfer(&mut self, transfer: &mut Transfer) {
        self.cycle.transfer(transfer);
        self.boot_rom.transfer(transfer);
        for input in &mut self.inputs {
            input.value.transfer(transfer);
        }
        self.outputs.transfer(transfer);
        self.timers.transfer(transfer);
        self.dsp_address.transfer(transfer);
        self.dsp.transfer(transfer);
    }
}

impl Board {
    pub fn new(quirks: Quirks) -> Self {
        Self {
            cycle: 0,
            target: 0,
            ram: bytemuck::zeroed_box(),
            boot_rom: true,
            test: USUAL_TEST,
            inputs: Default::default(),
            outputs: Default::default(),
            timers: Default::default(),
            dsp_address: 0,
            dsp_cycle: 0,
            dsp: Dsp::new(),
            guarded: (0, 0),
            plain_end: boot::START,
            watch: LoopWatch::new(LONGEST_TURN),
            quirks,
        }
    }

    pub fn transfer_additions(&mut self, transfer: &mut Transfer) {
        self.test.transfer(transfer);
        for input in &mut self.inputs {
            input.previous.transfer(transfer);
            input.written_at.transfer(transfer);
        }
    }

    pub fn reset(&mut self) {
        (self.boot_rom, self.test) = (true, USUAL_TEST);
        (self.inputs, self.outputs, self.timers) = Default::default();
        self.dsp.reset();
        self.guard_ram();
    }

    pub fn restored(&mut self, origin: u64) {
        self.cycle = self.cycle.clamp(origin, origin + 2 * boot::LONGEST_STEP);
        self.dsp_cycle = self.cycle - self.cycle % CYCLES_PER_SAMPLE;
        self.dsp.restored();
        self.guard_ram();
    }

    pub fn is_boot_rom(&self, address: u16) -> bool {
        address >= boot::START && self.boot_rom
    }

    pub fn output(&self, port: usize, cycle: u64) -> u8 {
        self.outputs[port].read(cycle)
    }

    pub fn set_input(&mut self, port: usize, value: u8, seen_from: u64) {
        if self.inputs[port].write(value, seen_from) {
            self.watch.disturb();
        }
    }

    pub fn has_crashed(&self) -> bool {
        self.test & CRASH != 0
    }

    /// Brings the timers and the DSP up to the SPC700's time.
    pub fn catch_up(&mut self) {
        for number in 0..3 {
            self.timer(number);
        }
        self.run_dsp();
    }

    fn run_dsp(&mut self) {
        let samples = (self.cycle - self.dsp_cycle) / CYCLES_PER_SAMPLE;
        if samples > 0 {
            self.dsp_cycle += samples * CYCLES_PER_SAMPLE;
            self.dsp.run(
                &mut self.ram,
                samples as usize,
                self.test & RAM_WRITABLE != 0,
            );
            self.guard_ram();
        }
        self.watch.disturb();
    }

    fn guard_ram(&mut self) {
        self.guarded = if self.test & RAM_WRITABLE == 0 {
            (0, RAM_BYTES as u32)
        } else if self.quirks.echo_writes_are_late {
            (0, 0)
        } else {
            self.dsp.written_ram()
        };
        self.plain_end = match self.guarded {
            (_, 0) => boot::START,
            (start, length) if start as usize + length as usize > RAM_BYTES => 0,
            (start, _) => start.min(boot::START),
        };
    }

    fn is_guarded(&self, address: u16) -> bool {
        u32::from(address.wrapping_sub(self.guarded.0)) < self.guarded.1
    }

    #[cold]
    fn read_unusual(&mut self, address: u16) -> u8 {
        if self.is_boot_rom(address) {
            return boot::read(address);
        }
        if self.is_guarded(address) {
            self.run_dsp();
        }
        self.ram[usize::from(address)]
    }

    /// Returns whether the write reaches RAM.
    #[cold]
    fn admit_unusual_write(&mut self, address: u16) -> bool {
        if self.is_guarded(address) {
            self.run_dsp();
        }
        self.test & RAM_WRITABLE != 0
    }

    fn timer(&mut self, number: usize) -> &mut Timer {
        let tick = self.cycle >> TIMER_SHIFTS[number];
        if self.test & (TIMERS_HELD | TIMERS_RUN) == TIMERS_RUN {
            self.timers[number].catch_up(tick);
        } else {
            self.timers[number].hold(tick);
        }
        &mut self.timers[number]
    }

    #[cold]
    fn fetch_unusual(&mut self, address: u16) -> u8 {
        spc700::Bus::read(self, address)
    }

    #[inline(never)]
    fn read_register(&mut self, address: u16) -> u8 {
        match address {
            0xF2 => self.dsp_address,
            0xF3 => {
                if Dsp::changes_by_itself(self.dsp_address) {
                    self.run_dsp();
                }
                self.dsp.read(self.dsp_address)
            }
            0xF4..=0xF7 => {
                let input = &self.inputs[usize::from(address % 4)];
                if self.cycle < input.written_at {
                    self.watch.valid_until(input.written_at);
                }
                input.read(self.cycle)
            }
            0xF8 | 0xF9 => self.ram[usize::from(address)],
            0xFD..=0xFF => {
                let number = usize::from(address - 0xFD);
                let count = std::mem::take(&mut self.timer(number).count);
                if count != 0 {
                    self.watch.disturb();
                } else if let Some(tick) = self.timers[number].next_count() {
                    self.watch.valid_until(tick << TIMER_SHIFTS[number]);
                }
                count
            }
            _ => 0,
        }
    }

    #[inline(never)]
    fn write_register(&mut self, address: u16, value: u8) {
        match address {
            0xF0 if !self.quirks.sound_test_register_is_ignored => {
                self.catch_up();
                self.test = value;
                self.guard_ram();
                if self.has_crashed() {
                    self.cycle = self.cycle.max(self.target);
                }
            }
            0xF1 => {
                for number in 0..3 {
                    self.timer(number).set_enabled(value >> number & 1 != 0);
                }
                for pair in (0..2).filter(|pair| value & 0x10 << pair != 0) {
                    for input in &mut self.inputs[2 * pair..][..2] {
                        input.clear(self.cycle);
                    }
                }
                self.boot_rom = value & 0x80 != 0;
                self.watch.disturb();
            }
            // The RAM underneath keeps a copy, which tells the loop watch of any change.
            0xF2 => {
                if self.ram[0xF2] != self.dsp_address {
                    self.watch.disturb();
                }
                self.dsp_address = value;
            }
            0xF3 if self.dsp.write_matters(self.dsp_address, value) => {
                self.run_dsp();
                self.dsp.write(self.dsp_address, value);
                self.guard_ram();
            }
            0xF4..=0xF7 => {
                if self.outputs[usize::from(address % 4)].write(value, self.cycle) {
                    self.watch.disturb();
                }
            }
            0xFA..=0xFC => {
                self.timer(usize::from(address - 0xFA)).period = value;
                self.watch.disturb();
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn skip_if_idle(&mut self, registers: &spc700::Registers) {
        if let Some(idle) =
            self.watch
                .jumped_back(registers.snapshot(), self.cycle, self.cycle, &self.ram[..])
        {
            let room = idle.until.min(self.target).saturating_sub(self.cycle + 1);
            let skipped = room - room % idle.period;
            self.cycle += skipped;
            self.watch.skipped(skipped);
        }
    }
}

impl spc700::Bus for Board {
    #[inline(always)]
    fn read(&mut self, address: u16) -> u8 {
        self.cycle += 1;
        if address & 0xFFF0 == 0x00F0 {
            self.read_register(address)
        } else if address >= self.plain_end {
            self.read_unusual(address)
        } else {
            self.ram[usize::from(address)]
        }
    }

    #[inline(always)]
    fn fetch(&mut self, address: u16) -> u8 {
        if (0x100..boot::START).contains(&address) {
            self.cycle += 1;
            self.ram[usize::from(address)]
        } else {
            self.fetch_unusual(address)
        }
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8) {
        self.cycle += 1;
        if address & 0xFFF0 == 0x00F0 {
            self.write_register(address, value);
        } else if address >= SAMPLE_MEMORY && self.ram[usize::from(address)] != value {
            self.watch.disturb();
            if self.cycle - self.dsp_cycle >= DSP_LAG {
                self.run_dsp();
            }
        }
        if address >= self.plain_end && !self.admit_unusual_write(address) {
            return;
        }
        self.watch.wrote(
            address.into(),
            std::mem::replace(&mut self.ram[usize::from(address)], value),
            value,
        );
    }

    #[inline(always)]
    fn idle(&mut self, cycles: u64) {
        self.cycle += cycles;
    }

    #[inline(always)]
    fn may_continue(&self) -> bool {
        self.cycle < self.target
    }

    fn take_back_fetch(&mut self, address: u16) -> bool {
        self.cycle -= u64::from(self.is_boot_rom(address));
        self.is_boot_rom(address)
    }

    #[inline(always)]
    fn jumped_back(&mut self, registers: &spc700::Registers) {
        self.skip_if_idle(registers);
    }
}
