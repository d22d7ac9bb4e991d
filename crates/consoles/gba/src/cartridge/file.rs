//! What a GBA game looks like as a file.

use moments_emulator::Cartridge;
use xxhash_rust::xxh3::xxh3_64;

use crate::bus::{EWRAM_BYTES, region};

const HEADER_BYTES: usize = 0xC0;
/// The vendor's logo, without the last bytes, which hold flags.
const LOGO: std::ops::Range<usize> = 0x04..0x9C;
const LOGO_HASH: u64 = 0xB37C_045B_8F96_113D;
/// The title, the codes and the version. The checksum follows.
const NAMES: std::ops::Range<usize> = 0xA0..0xBD;
const FIXED_BYTE: (usize, u8) = (0xB2, 0x96);

/// A game begins with a jump over its header. Homebrew often leaves the rest of the header blank or
/// wrong, so any one sound part of that is enough.
pub(crate) fn detect(file: &[u8]) -> Option<Cartridge<'_>> {
    let header = file.first_chunk::<HEADER_BYTES>()?;
    let [low, middle, high, 0xEA, ..] = *header else {
        return None;
    };
    let entry = 8 + 4 * u32::from_le_bytes([low, middle, high, 0]) as usize;
    let sum = (header[NAMES.start..=NAMES.end].iter()).fold(0x19_u8, |a, &b| a.wrapping_add(b));
    let is_sound = xxh3_64(&header[LOGO]) == LOGO_HASH
        || header[LOGO].iter().all(|&byte| byte == 0)
        || header[FIXED_BYTE.0] == FIXED_BYTE.1 && sum == 0;
    // People pad a ROM with either byte, and trim either off.
    let last = file.iter().rposition(|&byte| byte != 0 && byte != 0xFF)?;
    (is_sound && (HEADER_BYTES..=last).contains(&entry)).then(|| Cartridge {
        file: file.into(),
        body: 0..last + 1,
        firmware: None,
    })
}

/// Whether the program is made to be sent over the link cable, and run in EWRAM. The header does
/// not say, but such a program's pointers to itself are addresses there.
pub(crate) fn is_multiboot(file: &[u8]) -> bool {
    let pointers_into = |region: u32| {
        let program = region << 24..(region << 24) + file.len() as u32;
        let words = file.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        words
            .filter(|word| word % (1 << 24) >= 0xC0 && program.contains(word))
            .count()
    };
    file.len() <= EWRAM_BYTES && pointers_into(region::EWRAM) > pointers_into(region::ROM)
}
