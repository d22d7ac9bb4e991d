//! The ARM7TDMI: its registers, its pipeline and its exceptions.

mod alu;
mod arm;
mod idle;
mod thumb;
mod transfer;

use moments_emulator::registers;

use self::{alu::Flags, idle::LastPass};
use crate::bus::Bus;

pub(crate) const SP: usize = 13;
pub(crate) const LR: usize = 14;
pub(crate) const PC: usize = 15;

/// Bits of the status register's lowest byte.
pub(crate) mod control {
    pub const MODE: u32 = 0x1F;
    pub const THUMB: u32 = 0x20;
    pub const NO_FIQ: u32 = 0x40;
    pub const NO_IRQ: u32 = 0x80;

    pub const USER: u32 = 0x10;
    pub const FIQ: u32 = 0x11;
    pub const IRQ: u32 = 0x12;
    pub const SUPERVISOR: u32 = 0x13;
    pub const ABORT: u32 = 0x17;
    pub const UNDEFINED: u32 = 0x1B;
    pub const SYSTEM: u32 = 0x1F;
}

/// The modes with registers of their own, after the bank that the user and the system share.
const BANKED_MODES: [u32; 5] = [
    control::FIQ,
    control::IRQ,
    control::SUPERVISOR,
    control::ABORT,
    control::UNDEFINED,
];
const FIQ_BANK: usize = 1;

fn bank_of(status: u32) -> usize {
    let mode = status & control::MODE;
    let place = BANKED_MODES.iter().position(|&banked| banked == mode);
    place.map_or(0, |place| place + 1)
}

/// Makes a table of 256 handlers, each of which has its own index as a constant.
macro_rules! handlers {
    ($handler:ident) => {
        handlers!($handler: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($handler:ident: $($high:literal)*) => {
        [$(handlers!($handler, $high: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*]
    };
    ($handler:ident, $high:literal: $($low:literal)*) => {
        [$(Cpu::$handler::<{ $high << 4 | $low }>),*]
    };
}

type Handlers = [[fn(&mut Cpu, u32); 16]; 16];
static ARM: Handlers = handlers!(arm);
static THUMB: Handlers = handlers!(thumb);

pub(crate) struct Cpu {
    /// While an instruction runs, `r[PC]` is two instructions past it. Between two, it is one past
    /// the next.
    pub r: [u32; 16],
    flags: Flags,
    control: u32,
    /// The next two instructions.
    pipeline: [u32; 2],
    /// Each bank's `SP` and `LR`. Those of the bank in use are stale.
    banks: [[u32; 2]; 6],
    /// Whichever set of r8 to r12 is not in use: FIQ mode's, or the others'.
    other_high: [u32; 5],
    saved_status: [u32; 6],
    last_pass: LastPass,
    /// Runs the coprocessor instructions in the BIOS, through which ours calls into Rust.
    pub bios_trap: Option<fn(&mut Cpu, u32)>,
    pub bus: Bus,
}

registers!(Cpu: r, flags, control, pipeline, banks, other_high, saved_status, bus);

impl Cpu {
    /// At the reset vector.
    pub fn new(bus: Bus) -> Self {
        let mut cpu = Self {
            r: [0; 16],
            flags: Flags::from_bits(0),
            control: control::SUPERVISOR | control::NO_IRQ | control::NO_FIQ,
            pipeline: [0; 2],
            banks: [[0; 2]; 6],
            other_high: [0; 5],
            saved_status: [0; 6],
            last_pass: LastPass::default(),
            bios_trap: None,
            bus,
        };
        cpu.jump(0);
        cpu
    }

    /// Runs until vertical blank begins.
    pub fn run_frame(&mut self) {
        loop {
            self.bus.catch_up();
            if self.bus.frame_is_done {
                break;
            }
            if self.bus.interrupts.is_halted() {
                self.bus.now = self.bus.next_event;
                continue;
            }
            if self.control & control::NO_IRQ == 0 && self.bus.interrupts.reach_cpu(self.bus.now) {
                self.interrupt();
            }
            self.bus.let_cpu_run();
            if self.is_thumb() {
                self.run::<2>();
            } else {
                self.run::<4>();
            }
        }
        self.flags = Flags::from_bits(self.flags.bits());
    }

    /// Runs instructions of this many bytes, until something else needs attention.
    fn run<const BYTES: u32>(&mut self) {
        loop {
            let op = self.advance::<BYTES>();
            if BYTES == 2 {
                THUMB.as_flattened()[(op >> 8 & 0xFF) as usize](self, op);
            } else if op >> 28 == alu::ALWAYS || self.flags.meet_any(op >> 28) {
                ARM.as_flattened()[(op >> 20 & 0xFF) as usize](self, op);
            }
            if self.bus.now >= self.bus.stop_at {
                break;
            }
        }
    }

    /// An instruction's first cycle fetches the second one after it.
    #[inline(always)]
    fn advance<const BYTES: u32>(&mut self) -> u32 {
        let [op, next] = self.pipeline;
        self.r[PC] = self.r[PC].wrapping_add(BYTES);
        self.pipeline = [next, self.bus.fetch::<BYTES>(self.r[PC])];
        op
    }

    fn is_thumb(&self) -> bool {
        self.control & control::THUMB != 0
    }

    /// Refills the pipeline from `target`, in the present instruction set.
    pub fn jump(&mut self, target: u32) {
        if self.is_thumb() {
            self.refill::<2>(target);
        } else {
            self.refill::<4>(target);
        }
    }

    #[inline(always)]
    fn refill<const BYTES: u32>(&mut self, target: u32) {
        let target = target & !(BYTES - 1);
        self.bus.jump(target);
        self.r[PC] = target.wrapping_add(BYTES);
        self.pipeline = [
            self.bus.fetch::<BYTES>(target),
            self.bus.fetch::<BYTES>(self.r[PC]),
        ];
    }

    /// Makes the running ARM instruction the next one too, in no time.
    pub fn repeat(&mut self, op: u32) {
        self.pipeline = [op, self.pipeline[0]];
        self.r[PC] = self.r[PC].wrapping_sub(4);
    }

    /// A jump relative to `PC`.
    fn branch<const BYTES: u32>(&mut self, offset: i32) {
        self.refill::<BYTES>(self.r[PC].wrapping_add_signed(offset));
        if offset < 0 {
            self.skip_if_idle();
        }
    }

    /// `BX`: the lowest bit of `target` chooses the instruction set.
    fn exchange(&mut self, target: u32) {
        if self.is_thumb() != (target & 1 != 0) {
            self.control ^= control::THUMB;
            self.bus.stop_at = 0;
        }
        self.jump(target);
    }

    fn status(&self) -> u32 {
        self.flags.bits() | self.control & 0xFF
    }

    pub fn set_status(&mut self, status: u32) {
        self.flags = Flags::from_bits(status);
        self.switch_bank(bank_of(self.control), bank_of(status));
        // The 26-bit modes do not exist.
        self.control = status & 0xFF | 0x10;
        self.bus.stop_at = 0;
    }

    fn switch_bank(&mut self, from: usize, to: usize) {
        self.bus.changes = 1;
        self.banks[from] = [self.r[SP], self.r[LR]];
        [self.r[SP], self.r[LR]] = self.banks[to];
        if (from == FIQ_BANK) != (to == FIQ_BANK) {
            self.r[8..SP].swap_with_slice(&mut self.other_high);
        }
    }

    /// A mode without a saved status sees the present one.
    fn saved_status(&self) -> u32 {
        match bank_of(self.control) {
            0 => self.status(),
            bank => self.saved_status[bank],
        }
    }

    pub fn set_saved_status(&mut self, status: u32) {
        self.bus.changes = 1;
        self.saved_status[bank_of(self.control)] = status;
    }

    /// The stack pointer of the modes that games run in.
    pub fn user_stack(&self) -> u32 {
        match bank_of(self.control) {
            0 => self.r[SP],
            _ => self.banks[0][0],
        }
    }

    fn exception(&mut self, mode: u32, vector: u32, link: u32) {
        let status = self.status();
        self.set_status(status & !(control::MODE | control::THUMB) | control::NO_IRQ | mode);
        self.set_saved_status(status);
        self.r[LR] = link;
        self.jump(vector);
    }

    /// The interrupt takes the place of the next instruction, whose first cycle still passes.
    fn interrupt(&mut self) {
        let link = if self.is_thumb() {
            self.advance::<2>();
            self.r[PC]
        } else {
            self.advance::<4>();
            self.r[PC].wrapping_sub(4)
        };
        self.exception(control::IRQ, 0x18, link);
    }

    fn next_instruction(&self) -> u32 {
        self.r[PC].wrapping_sub(if self.is_thumb() { 2 } else { 4 })
    }

    fn software_interrupt(&mut self) {
        self.exception(control::SUPERVISOR, 0x08, self.next_instruction());
    }

    #[cold]
    fn undefined(&mut self) {
        self.exception(control::UNDEFINED, 0x04, self.next_instruction());
    }
}
