//! The middle of a long DMA transfer between plain memories, copied at once.

use super::{Bus, EWRAM_BYTES, ram_offset, region, timing::ROM_BLOCK};
use crate::{cartridge::MAX_ROM_BYTES, ppu::VRAM_BYTES};

/// More than one line's worth.
const MOST_BYTES: usize = 4096;

/// The bytes from this offset into work RAM to the end of its region.
fn rest_of_region(ram: &mut [u8], offset: usize) -> &mut [u8] {
    let end = if offset < EWRAM_BYTES {
        EWRAM_BYTES
    } else {
        ram.len()
    };
    &mut ram[offset..end]
}

impl Bus {
    /// Moves up to `most` units that end before `until`, as sequential accesses would, and gives
    /// their number. If the source is fixed, `repeated` is its value.
    pub(super) fn move_in_bulk<const BYTES: u32>(
        &mut self,
        (from, to): (u32, u32),
        repeated: Option<u32>,
        most: u32,
        until: u64,
    ) -> u32 {
        let cost = u64::from(self.cost::<BYTES>(from, true) + self.cost::<BYTES>(to, true));
        let in_time = until.saturating_sub(self.now + 1) / cost;
        let mut length = MOST_BYTES.min((in_time.min(most.into()) as u32 * BYTES) as usize);
        let source: &[u8] = match from >> 24 {
            region::EWRAM | region::IWRAM => rest_of_region(&mut *self.ram, ram_offset(from)),
            // The start of a block is a first access, and that of the ROM has the clock's port.
            region::ROM..region::LAST_ROM if from % ROM_BLOCK >= 0x100 => {
                length = length.min((ROM_BLOCK - from % ROM_BLOCK) as usize);
                let rest = self.cartridge.rom.get(from as usize % MAX_ROM_BYTES..);
                rest.unwrap_or_default()
            }
            _ => return 0,
        };
        let mut buffer = [0; MOST_BYTES];
        if let Some(value) = repeated {
            buffer.as_chunks_mut().0.fill(value.to_le_bytes());
        } else {
            length = length.min(source.len());
            buffer[..length].copy_from_slice(&source[..length]);
        }

        let destination = match to >> 24 {
            region::EWRAM | region::IWRAM => {
                // A copy to just ahead of its source reads what it has written.
                let ahead = ram_offset(to).wrapping_sub(ram_offset(from));
                if from >> 24 == to >> 24 && repeated.is_none() {
                    length = length.min(ahead);
                }
                rest_of_region(&mut *self.ram, ram_offset(to))
            }
            region::VRAM if to as usize & 0x1_FFFF < VRAM_BYTES => {
                &mut self.ppu.scene.vram[to as usize & 0x1_FFFF..]
            }
            _ => return 0,
        };
        let length = length.min(destination.len()) & !(BYTES as usize - 1);
        if destination[..length] != buffer[..length] {
            destination[..length].copy_from_slice(&buffer[..length]);
            if to >> 24 == region::VRAM {
                self.ppu.note_change();
            }
        }
        let units = length as u32 / BYTES;
        self.now += u64::from(units) * cost;
        units
    }
}
