//! Notes accesses to work RAM, from the instruction that the CPU is about to run.

use moments_emulator::{Access, AccessLog};

use super::tetanes::bus::Bus;

pub(crate) const WORK_RAM: usize = 0x800;
/// Work RAM repeats up to here.
const MIRRORS_END: u16 = 0x2000;

/// An opcode is `aaabbbcc`: an operation, an addressing mode and a group. The stack and the
/// pointers of indirect modes are left out.
pub(crate) fn note_next_access(bus: &Bus, log: &mut AccessLog) {
    let cpu = &bus.cpu;
    let [opcode, low, high] = [0, 1, 2].map(|at| bus.peek(cpu.pc.wrapping_add(at)));
    let (operation, mode, group) = (opcode >> 5, opcode >> 2 & 7, opcode & 3);
    let absolute = u16::from_le_bytes([low, high]);
    let pointer =
        |at: u8| u16::from_le_bytes([at, at.wrapping_add(1)].map(|at| bus.peek(at.into())));
    // LDX and STX index by Y.
    let index = if group == 2 && matches!(operation, 4 | 5) {
        cpu.y
    } else {
        cpu.x
    };
    let is_jump = matches!(opcode, 0x4C | 0x6C);
    let address = match (mode, group) {
        (1, _) => low.into(),
        (3, _) if !is_jump => absolute,
        (5, _) => low.wrapping_add(index).into(),
        (7, _) => absolute.wrapping_add(index.into()),
        (0, 1) => pointer(low.wrapping_add(cpu.x)),
        (4, 1) => pointer(low).wrapping_add(cpu.y.into()),
        (6, 1) => absolute.wrapping_add(cpu.y.into()),
        _ => return,
    };
    let access = match (operation, mode) {
        (4, _) => Access::Write,
        (_, 1 | 3) => Access::DirectRead,
        _ => Access::IndexedRead,
    };
    if address < MIRRORS_END {
        log.note(usize::from(address) % WORK_RAM, access);
    }
}
