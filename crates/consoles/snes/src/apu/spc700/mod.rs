//! The SPC700, exact to the cycle.

mod alu;
mod execute;
mod instructions;

use moments_emulator::registers;

use crate::idle::Snapshot;

/// What the SPC700 is wired to. Each access takes a cycle.
pub(crate) trait Bus {
    fn read(&mut self, address: u16) -> u8;
    fn write(&mut self, address: u16, value: u8);
    /// Cycles without an access, or whose dummy read of the program has no effect.
    fn idle(&mut self, cycles: u64);
    /// Whether another instruction may start.
    fn may_continue(&self) -> bool;

    /// A read of the program.
    fn fetch(&mut self, address: u16) -> u8 {
        self.read(address)
    }
    /// If the STOP just fetched stands for code that the bus's owner runs, undoes the fetch.
    fn take_back_fetch(&mut self, _address: u16) -> bool {
        false
    }
    /// The SPC700 jumped backwards, and may be in an idle loop.
    fn jumped_back(&mut self, _registers: &Registers) {}
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Registers {
    pub pc: u16,
    pub a: u8,
    pub x: u8,
    pub y: u8,
    pub sp: u8,
    pub carry: bool,
    pub zero: bool,
    pub interrupts: bool,
    pub half_carry: bool,
    pub broke: bool,
    pub direct_page: bool,
    pub overflow: bool,
    pub negative: bool,
    /// After SLEEP or STOP. Nothing but reset can wake it in this console.
    pub halted: bool,
}
registers!(Registers: pc, a, x, y, sp, carry, zero, interrupts, half_carry, broke, direct_page, overflow, negative, halted);

impl Registers {
    #[inline(always)]
    pub fn status(&self) -> u8 {
        let flags = [
            self.negative,
            self.overflow,
            self.direct_page,
            self.broke,
            self.half_carry,
            self.interrupts,
            self.zero,
            self.carry,
        ];
        flags
            .iter()
            .fold(0, |status, &flag| status << 1 | u8::from(flag))
    }

    pub fn set_status(&mut self, status: u8) {
        [
            self.carry,
            self.zero,
            self.interrupts,
            self.half_carry,
            self.broke,
            self.direct_page,
            self.overflow,
            self.negative,
        ] = std::array::from_fn(|bit| status >> bit & 1 != 0);
    }

    #[inline(always)]
    pub fn snapshot(&self) -> Snapshot {
        let [low, high] = self.pc.to_le_bytes();
        [
            u64::from_le_bytes([low, high, self.a, self.x, self.y, self.sp, self.status(), 0]),
            0,
        ]
    }

    fn ya(&self) -> u16 {
        u16::from_le_bytes([self.a, self.y])
    }
}

pub(crate) struct Spc700<B> {
    pub r: Registers,
    pub bus: B,
}

impl<B: Bus> Spc700<B> {
    pub fn new(bus: B) -> Self {
        Self {
            r: Registers::default(),
            bus,
        }
    }

    /// Runs one instruction, and more until the bus objects or one of them halts.
    #[inline(never)]
    pub fn run(&mut self) {
        loop {
            let opcode = self.fetch();
            if self.execute(opcode).is_break() || !self.bus.may_continue() {
                break;
            }
        }
    }
}
