//! The ARM code of our BIOS.

use crate::{bus::BIOS_BYTES, memory::Memory};

/// Coprocessor instructions, which the GBA has no other use for.
pub(super) const CALL: u32 = 0xEE00_0000;
pub(super) const WAIT: u32 = 0xEE00_0001;
const BOOT: u32 = 0xEE00_0002;

const SWI: u32 = 0x40;
/// Handlers may look at their return address, so this is where the documentation has it.
const IRQ: u32 = 0x128;

/// Outside the BIOS, a read of it gives the last word that was fetched there. Games do that through
/// null pointers, so these are the documented values after a reset, a call and an interrupt.
pub(super) const LEFT_BY_RESET: u32 = 0xE129_F000;
const LEFT_BY_CALL: u32 = 0xE3A0_2004;
const LEFT_BY_INTERRUPT: u32 = 0xE55E_C002;

const RETURN: u32 = 0xE1B0_F00E; // movs pc, lr

const fn branch(from: u32, to: u32) -> u32 {
    0xEA00_0000 | ((to - from - 8) / 4)
}

const VECTORS: &[u32] = &[
    BOOT,
    RETURN,
    branch(0x08, SWI),
    RETURN,
    RETURN,
    RETURN,
    branch(0x18, IRQ),
    RETURN,
];

/// A call runs in system mode, with interrupts as its caller had them. It may be interrupted by
/// another, so each takes four words of the supervisor's stack and two of the user's.
const SWI_HANDLER: &[u32] = &[
    0xE92D_5800, // push {r11, r12, lr}
    0xE14F_B000, // mrs r11, spsr
    0xE92D_0800, // push {r11}
    0xE55E_C002, // ldrb r12, [lr, #-2]
    0xE20B_B080, // and r11, r11, #0x80
    0xE38B_B01F, // orr r11, r11, #0x1F
    0xE121_F00B, // msr cpsr_c, r11
    0xE92D_4004, // push {r2, lr}
    CALL,
    WAIT,
    0xE8BD_4004, // pop {r2, lr}
    0xE321_F0D3, // msr cpsr_c, #0xD3
    0xE8BD_0800, // pop {r11}
    0xE169_F00B, // msr spsr_fc, r11
    0xE8BD_5800, // pop {r11, r12, lr}
    RETURN,
    0,
    LEFT_BY_CALL,
];

/// Calls the game's handler, whose address is in the last word of IWRAM.
const IRQ_HANDLER: &[u32] = &[
    0xE92D_500F, // push {r0-r3, r12, lr}
    0xE3A0_0301, // mov r0, #0x04000000
    0xE1A0_E00F, // mov lr, pc
    0xE510_F004, // ldr pc, [r0, #-4]
    0xE8BD_500F, // pop {r0-r3, r12, lr}
    0xE25E_F004, // subs pc, lr, #4
    0,
    LEFT_BY_INTERRUPT,
];

pub(crate) fn image() -> Memory<BIOS_BYTES> {
    let mut image = Memory::default();
    for (address, code) in [(0, VECTORS), (SWI, SWI_HANDLER), (IRQ, IRQ_HANDLER)] {
        for (place, word) in image[address as usize..]
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(code)
        {
            *place = word.to_le_bytes();
        }
    }
    image
}
