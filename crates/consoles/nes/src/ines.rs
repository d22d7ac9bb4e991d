//! NES files: a 16-byte iNES or NES 2.0 header, perhaps a trainer, then PRG and CHR ROM.

use moments_emulator::{Cartridge, CartridgeError};

const MAGIC: &[u8] = b"NES\x1A";

const HEADER: usize = 16;
const TRAINER: usize = 512;
const PRG_BANK: usize = 16 << 10;
const CHR_BANK: usize = 8 << 10;

pub(crate) fn detect(file: &[u8]) -> Result<Option<Cartridge<'_>>, CartridgeError> {
    if !file.starts_with(MAGIC) {
        return Ok(None);
    }
    let truncated = |declared| CartridgeError::Truncated {
        declared,
        found: file.len(),
    };
    let mut header = *file.first_chunk::<HEADER>().ok_or(truncated(HEADER))?;

    let nes2 = header[7] & 0x0C == 0x08;
    // Old tools signed their name, such as "DiskDude!", over bytes 7 to 15.
    if !nes2 && (header[7] & 0x0C != 0 || header[12..] != [0; 4]) {
        header[7..].fill(0);
    }
    let upper_bits = if nes2 { usize::from(header[9]) } else { 0 };
    let prg = (usize::from(header[4]) | (upper_bits & 0x0F) << 8) * PRG_BANK;
    let chr = (usize::from(header[5]) | (upper_bits & 0xF0) << 4) * CHR_BANK;
    if prg == 0 {
        return Err(CartridgeError::Header(
            "the NES header declares no program ROM",
        ));
    }

    let start = HEADER + if header[6] & 0x04 != 0 { TRAINER } else { 0 };
    let end = start + prg + chr;
    let clean = [&header, file.get(HEADER..end).ok_or(truncated(end))?].concat();
    Ok(Some(Cartridge {
        file: clean.into(),
        body: start..end,
        firmware: None,
    }))
}
