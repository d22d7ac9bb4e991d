//! Starting a game, and the calls that start it again.

use std::ops::Range;

use super::{Call, program::LEFT_BY_RESET};
use crate::cpu::{Cpu, LR, SP, control};

const ROM: u32 = 0x0800_0000;
const EWRAM: u32 = 0x0200_0000;
/// The stacks, and the BIOS's own variables.
const SYSTEM_AREA: Range<u32> = 0x0300_7E00..0x0300_8000;
/// If this byte is not zero, the game starts again in EWRAM.
const RESTARTS_IN_RAM: u32 = 0x0300_7FFA;
const IO: u32 = 0x0400_0000;

/// Leaves the console as the vendor's BIOS does when its logo has gone.
pub(crate) fn boot(cpu: &mut Cpu) {
    cpu.bus.interrupts.has_booted = true;
    cpu.bus.store::<2>(IO + 0x134, 0x8000);
    start(cpu, ROM);
}

pub(super) fn soft_reset(cpu: &mut Cpu) {
    let is_in_ram = cpu.bus.load::<1>(RESTARTS_IN_RAM) != Some(0);
    start(cpu, if is_in_ram { EWRAM } else { ROM });
}

pub(super) fn hard_reset(cpu: &mut Cpu) {
    // All but EWRAM, which may hold the game.
    cpu.r[0] = 0xFE;
    let (r, bus) = (&mut cpu.r, &mut cpu.bus);
    Call { r, bus, cycles: 0 }.register_ram_reset();
    boot(cpu);
}

fn start(cpu: &mut Cpu, entry: u32) {
    for address in SYSTEM_AREA.step_by(4) {
        cpu.bus.store::<4>(address, 0);
    }
    for (mode, stack) in [
        (control::SUPERVISOR, 0x0300_7FE0),
        (control::IRQ, 0x0300_7FA0),
        (control::SYSTEM, 0x0300_7F00),
    ] {
        cpu.set_status(mode);
        cpu.set_saved_status(0);
        (cpu.r[SP], cpu.r[LR]) = (stack, 0);
    }
    cpu.r[..SP].fill(0);
    cpu.r[LR] = entry;
    cpu.bus.bios_latch = LEFT_BY_RESET;
    cpu.jump(entry);
}

impl Call<'_> {
    pub(super) fn register_ram_reset(&mut self) {
        let chosen = self.r[0];
        let memories = [
            EWRAM..EWRAM + 0x4_0000,
            0x0300_0000..SYSTEM_AREA.start,
            0x0500_0000..0x0500_0400,
            0x0600_0000..0x0601_8000,
            0x0700_0000..0x0700_0400,
        ];
        for (bit, memory) in memories.into_iter().enumerate() {
            if chosen >> bit & 1 != 0 {
                memory.step_by(4).for_each(|at| self.write::<4>(at, 0));
            }
        }
        if chosen & 1 << 5 != 0 {
            self.set_registers([0x120..0x130, 0x140..0x15C], &[(0x134, 0x8000)]);
        }
        if chosen & 1 << 6 != 0 {
            self.set_registers([0x60..0x88, 0x90..0xA0], &[(0x88, 0x200)]);
        }
        if chosen & 1 << 7 != 0 {
            let scales = [0x20, 0x26, 0x30, 0x36].map(|offset| (offset, 0x100));
            self.set_registers([0x04..0x60, 0xB0..0x110], &scales);
            self.set_registers([0x132..0x134, 0x200..0x20A], &[(0x202, 0xFFFF)]);
        }
        self.write::<2>(IO, 0x80);
    }

    /// Clears ranges of I/O registers, and then writes some.
    fn set_registers(&mut self, cleared: [Range<u32>; 2], values: &[(u32, u32)]) {
        let zeros = cleared.into_iter().flat_map(|range| range.step_by(2));
        for (offset, value) in zeros
            .map(|offset| (offset, 0))
            .chain(values.iter().copied())
        {
            self.write::<2>(IO + offset, value);
        }
    }
}
