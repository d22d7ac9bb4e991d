//! The 65C816, exact to the bus cycle. What a cycle costs is the bus's business.

mod addressing;
mod alu;
mod control;
mod execute;

use moments_emulator::registers;

use crate::idle::Snapshot;

/// What the CPU is wired to. Addresses have 24 bits.
pub(crate) trait Bus {
    fn read(&mut self, address: u32) -> u8;
    fn write(&mut self, address: u32, value: u8);
    /// A cycle without a memory access.
    fn idle(&mut self);

    /// The second and last cycle of a one-byte instruction. If an interrupt is to follow, the CPU
    /// reads the next opcode in it, which can take longer.
    #[inline(always)]
    fn idle_after_opcode(&mut self, _registers: &Registers) {
        self.idle();
    }

    /// The two cycles of WAI and STP, unless the bus counts them as part of the wait.
    fn begin_halt(&mut self) {
        self.idle();
        self.idle();
    }

    /// Two reads. `high` follows `low`, unless `low` ends a 256-byte page.
    fn read_word(&mut self, low: u32, high: u32) -> u16 {
        u16::from_le_bytes([self.read(low), self.read(high)])
    }

    /// Two writes, to addresses as for [`Self::read_word`]: the high byte first if `DOWNWARDS`.
    fn write_word<const DOWNWARDS: bool>(&mut self, low: u32, high: u32, value: u16) {
        write_bytes::<DOWNWARDS>(self, low, high, value);
    }

    /// Whether the CPU may start another instruction before anything else needs attention.
    fn may_continue(&self) -> bool;
    /// Makes [`Self::may_continue`] false.
    fn pause(&mut self) {}
    /// Whether an IRQ arrived in time for the instruction that is ending.
    fn irq_due(&mut self) -> bool {
        false
    }
    /// The I flag was cleared; if `late`, too late for an IRQ to follow this instruction.
    fn irq_unmasked(&mut self, _late: bool) {}
    /// What the CPU gets for the vector at `address`, where memory has `read`.
    fn vector(&mut self, _address: u16, read: u16) -> u16 {
        read
    }
    /// The CPU jumped backwards, and may be in an idle loop.
    fn jumped_back(&mut self, _registers: &Registers) {}
}

/// [`Bus::write_word`], a byte at a time.
#[inline(never)]
pub(crate) fn write_bytes<const DOWNWARDS: bool>(
    bus: &mut (impl Bus + ?Sized),
    low: u32,
    high: u32,
    value: u16,
) {
    let writes = [(low, value as u8), (high, (value >> 8) as u8)];
    for (address, byte) in if DOWNWARDS {
        [writes[1], writes[0]]
    } else {
        writes
    } {
        bus.write(address, byte);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Activity {
    #[default]
    Running,
    /// After WAI, until an interrupt line falls.
    Waiting,
    /// After STP, until reset.
    Stopped,
}
registers!(enum Activity: Running, Waiting, Stopped);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Registers {
    pub a: u16,
    pub x: u16,
    pub y: u16,
    pub s: u16,
    pub d: u16,
    pub pc: u16,
    pub program_bank: u8,
    pub data_bank: u8,
    pub carry: bool,
    pub zero: bool,
    pub irq_masked: bool,
    pub decimal: bool,
    pub narrow_index: bool,
    pub narrow_memory: bool,
    pub overflow: bool,
    pub negative: bool,
    pub emulation: bool,
    pub activity: Activity,
    /// An IRQ was accepted just before the I flag was set.
    pub irq_accepted: bool,
}
registers!(Registers: a, x, y, s, d, pc, program_bank, data_bank, carry, zero, irq_masked, decimal,
    narrow_index, narrow_memory, overflow, negative, emulation, activity, irq_accepted);

impl Registers {
    #[inline(always)]
    pub fn status(&self) -> u8 {
        u8::from(self.carry)
            | u8::from(self.zero) << 1
            | u8::from(self.irq_masked) << 2
            | u8::from(self.decimal) << 3
            | u8::from(self.narrow_index) << 4
            | u8::from(self.narrow_memory) << 5
            | u8::from(self.overflow) << 6
            | u8::from(self.negative) << 7
    }

    pub fn set_status(&mut self, status: u8) {
        self.carry = status & 0x01 != 0;
        self.zero = status & 0x02 != 0;
        self.irq_masked = status & 0x04 != 0;
        self.decimal = status & 0x08 != 0;
        self.narrow_index = status & 0x10 != 0 || self.emulation;
        self.narrow_memory = status & 0x20 != 0 || self.emulation;
        self.overflow = status & 0x40 != 0;
        self.negative = status & 0x80 != 0;
        if self.narrow_index {
            self.x &= 0xFF;
            self.y &= 0xFF;
        }
    }

    /// Emulation mode keeps the stack in page 1.
    #[inline(always)]
    pub fn confine_stack(&mut self) {
        if self.emulation {
            self.s = 0x0100 | self.s & 0xFF;
        }
    }

    #[inline(always)]
    pub fn program_address(&self) -> u32 {
        u32::from(self.program_bank) << 16 | u32::from(self.pc)
    }

    #[inline(always)]
    pub fn snapshot(&self) -> Snapshot {
        let pack = |words: [u16; 4]| {
            words
                .iter()
                .fold(0, |packed, &word| packed << 16 | u64::from(word))
        };
        let banks = u16::from_le_bytes([self.program_bank, self.data_bank]);
        let flags = u16::from_le_bytes([self.status(), u8::from(self.emulation)]);
        [
            pack([self.pc, self.a, self.x, self.y]),
            pack([self.s, self.d, banks, flags]),
        ]
    }
}

/// The places that the CPU jumps through, as (native, emulation) addresses in bank 0.
#[derive(Clone, Copy)]
pub(crate) struct Vector(u16, u16);

impl Vector {
    const COP: Self = Self(0xFFE4, 0xFFF4);
    const BRK: Self = Self(0xFFE6, 0xFFFE);
    pub const NMI: Self = Self(0xFFEA, 0xFFFA);
    pub const IRQ: Self = Self(0xFFEE, 0xFFFE);
}

pub(crate) struct Cpu<B> {
    pub r: Registers,
    pub bus: B,
}

impl<B: Bus> Cpu<B> {
    pub fn new(bus: B) -> Self {
        Self {
            r: Registers::default(),
            bus,
        }
    }

    pub fn reset(&mut self) {
        let r = &mut self.r;
        (r.d, r.program_bank, r.data_bank) = (0, 0, 0);
        (r.emulation, r.activity, r.irq_accepted) = (true, Activity::Running, false);
        r.set_status(r.status() & !0x08 | 0x04);
        // Reset goes through the three pushes of an interrupt without writing.
        r.s = r.s.wrapping_sub(3);
        r.confine_stack();
        self.r.pc = self.bus.read_word(0xFFFC, 0xFFFD);
    }

    /// Runs one instruction, and more for as long as the bus allows.
    #[inline(never)]
    pub fn run(&mut self) {
        loop {
            let opcode = self.fetch();
            self.execute(opcode);
            if !self.bus.may_continue() {
                break;
            }
        }
    }

    /// Runs the instruction whose opcode has just been read.
    pub fn finish_instruction(&mut self, opcode: u8) {
        self.r.pc = self.r.pc.wrapping_add(1);
        self.execute(opcode);
    }

    /// Takes a hardware interrupt, between two instructions.
    pub fn interrupt(&mut self, vector: Vector) {
        self.bus.read(self.r.program_address());
        self.finish_interrupt(vector);
    }

    /// Takes a hardware interrupt instead of the instruction whose opcode has just been read.
    pub fn finish_interrupt(&mut self, vector: Vector) {
        self.r.irq_accepted = false;
        self.bus.idle();
        // In emulation mode the pushed bit 4 tells BRK from IRQ.
        let status = self.r.status() & if self.r.emulation { !0x10 } else { 0xFF };
        self.enter_handler(vector, status);
    }
}
