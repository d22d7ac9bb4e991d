//! Runs the SA-1's 65C816.

use super::board::{Board, CYCLE, FINE, Place, Side};
use super::io::RESET_VECTOR;
use crate::coprocessor::Memories;
use crate::cpu::{self, Activity, Bus as _, Cpu, Vector};
use crate::idle::Snapshot;

struct Bus<'a> {
    board: &'a mut Board,
    memories: Memories<'a>,
    /// The registers, the open bus and the credit at the last jump back, unless something has
    /// changed since.
    last_turn: Option<(Snapshot, u8, i32)>,
}

impl cpu::Bus for Bus<'_> {
    #[inline(always)]
    fn read(&mut self, address: u32) -> u8 {
        if address & 0x40_8000 != 0x8000 && address < 0xC0_0000 {
            return self.read_other(address);
        }
        let index = self.board.rom_index(address);
        self.board.credit -= self.board.cost(Place::Rom(index));
        self.board.open_bus = self.memories.rom[index];
        self.board.open_bus
    }

    #[inline(always)]
    fn read_word(&mut self, low: u32, high: u32) -> u16 {
        u16::from_le_bytes([self.read(low), self.read(high)])
    }

    #[inline(never)]
    fn write(&mut self, address: u32, value: u8) {
        let place = self.board.place(Side::Sa1, address);
        self.board.credit -= self.board.cost(place);
        self.board.open_bus = value;
        if self
            .board
            .write(Side::Sa1, place, value, &mut self.memories)
        {
            self.last_turn = None;
        }
    }

    #[inline(always)]
    fn idle(&mut self) {
        self.board.credit -= CYCLE;
    }

    fn may_continue(&self) -> bool {
        false
    }

    fn vector(&mut self, address: u16, read: u16) -> u16 {
        self.board.own_vector(address).unwrap_or(read)
    }
}

impl Bus<'_> {
    #[inline(never)]
    fn read_other(&mut self, address: u32) -> u8 {
        let place = self.board.place(Side::Sa1, address);
        self.board.credit -= self.board.cost(place);
        if let Place::Register(0x2302..) = place {
            self.last_turn = None;
        }
        let value = self.board.read(Side::Sa1, place, &self.memories);
        self.board.open_bus = value.unwrap_or(self.board.open_bus);
        self.board.open_bus
    }

    /// Nothing outside changes until the credit is spent, so a turn that changed nothing repeats.
    fn skip_if_idle(&mut self, registers: Snapshot) {
        let board = &mut *self.board;
        if let Some((last, open_bus, credit)) = self.last_turn
            && (last, open_bus) == (registers, board.open_bus)
            && board.skips
            && board.credit > 0
        {
            board.credit = (board.credit - 1) % (credit - board.credit) + 1;
        }
        self.last_turn = Some((registers, board.open_bus, board.credit));
    }
}

impl Cpu<Bus<'_>> {
    fn spend_credit(&mut self) {
        if self.bus.board.is_held() {
            return;
        }
        if std::mem::take(&mut self.bus.board.must_restart) {
            self.reset();
            self.r.pc = self.bus.board.word(RESET_VECTOR);
        }
        while self.bus.board.credit > 0 {
            let (nmi, irq) = (self.bus.board.wants_nmi(), self.bus.board.wants_irq());
            match self.r.activity {
                Activity::Running => {}
                Activity::Waiting if nmi || irq => self.r.activity = Activity::Running,
                _ => return,
            }
            if nmi || irq && !self.r.irq_masked {
                self.bus.board.nmi_is_new &= !nmi;
                self.interrupt(if nmi { Vector::NMI } else { Vector::IRQ });
                self.bus.last_turn = None;
            } else {
                self.step();
            }
        }
    }

    #[inline(always)]
    fn step(&mut self) {
        let from = self.r.program_address();
        let opcode = self.bus.read(from);
        self.finish_instruction(opcode);
        let to = self.r.program_address();
        if to.wrapping_sub(from + 1) > 3 {
            // The ROM gives two bytes at once, and a jump wastes one.
            if let place @ Place::Rom(_) = self.bus.board.place(Side::Sa1, to) {
                self.bus.board.credit -= self.bus.board.cost(place);
            }
            if to <= from {
                self.bus.skip_if_idle(self.r.snapshot());
            }
        }
    }
}

pub(super) fn run(r: &mut cpu::Registers, board: &mut Board, memories: Memories, mut cycles: u32) {
    let bus = Bus {
        board,
        memories,
        last_turn: None,
    };
    let mut cpu = Cpu { r: r.clone(), bus };
    while cycles > 0 {
        let slice = cycles.min(cpu.bus.board.until_timer().unwrap_or(cycles));
        cpu.bus.board.credit += slice as i32 * FINE;
        cpu.bus.last_turn = None;
        cpu.spend_credit();
        let board = &mut *cpu.bus.board;
        board.credit = board.credit.min(0);
        board.run_timer(slice);
        cycles -= slice;
    }
    *r = cpu.r;
}
