//! The UPS format and its successor BPS, which share their frame.
//!
//! ```text
//! "UPS1" or "BPS1" | source's length | target's length | changes | CRC-32 of source, target, patch
//! ```

use super::{PatchError, Result};
use crate::error::MAX_ROM_BYTES;

const CUT_SHORT: PatchError = PatchError::Damaged("it is cut short");
const OUT_OF_RANGE: PatchError = PatchError::Damaged("it reaches outside the ROM");

pub(super) struct Beat<'a> {
    is_ups: bool,
    /// The length and the CRC-32 of each.
    source: (usize, u32),
    target: (usize, u32),
    changes: &'a [u8],
}

/// Seven bits a byte, lowest first. The last byte has its top bit set, and each before it adds one.
fn number(rest: &mut &[u8]) -> Result<usize> {
    let mut value = 0_u64;
    for place in (0..5).map(|byte| 1 << (7 * byte)) {
        let byte = *rest.split_off_first().ok_or(CUT_SHORT)?;
        value += u64::from(byte & 0x7F) * place;
        if byte >= 0x80 {
            return u32::try_from(value)
                .map(|value| value as usize)
                .or(Err(OUT_OF_RANGE));
        }
        value += place << 7;
    }
    Err(OUT_OF_RANGE)
}

/// Moves a position by a distance whose lowest bit is its sign.
fn seek(position: usize, rest: &mut &[u8]) -> Result<usize> {
    let distance = number(rest)?;
    match distance % 2 {
        0 => position.checked_add(distance / 2),
        _ => position.checked_sub(distance / 2),
    }
    .ok_or(OUT_OF_RANGE)
}

impl<'a> Beat<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self> {
        let is_ups = file.starts_with(b"UPS1");
        if !is_ups && !file.starts_with(b"BPS1") {
            return Err(PatchError::NotAPatch);
        }
        let (mut rest, sums) = file[4..].split_last_chunk::<12>().ok_or(CUT_SHORT)?;
        let sum = |index: usize| u32::from_le_bytes(sums.as_chunks().0[index]);
        if crc32fast::hash(&file[..file.len() - 4]) != sum(2) {
            return Err(PatchError::Damaged("its own checksum is wrong"));
        }
        let (source, target) = ((number(&mut rest)?, sum(0)), (number(&mut rest)?, sum(1)));
        if target.0 > MAX_ROM_BYTES {
            return Err(PatchError::TooLarge);
        }
        Ok(Self {
            is_ups,
            source,
            target,
            changes: rest,
        })
    }

    pub fn is_for(&self, source: &[u8]) -> bool {
        source.len() == self.source.0 && crc32fast::hash(source) == self.source.1
    }

    pub fn wrong_base(&self, given: &[u8]) -> PatchError {
        PatchError::WrongBase {
            bytes: self.source.0,
            wanted: self.source.1,
            found: crc32fast::hash(given),
        }
    }

    pub fn apply(&self, source: &[u8]) -> Result<Vec<u8>> {
        if !self.is_for(source) {
            return Err(self.wrong_base(source));
        }
        let target = match self.is_ups {
            true => self.apply_ups(source)?,
            false => self.apply_bps(source)?,
        };
        match (target.len(), crc32fast::hash(&target)) == self.target {
            true => Ok(target),
            false => Err(PatchError::Damaged("what it makes has the wrong checksum")),
        }
    }

    /// Each change skips some bytes, and XORs others up to a zero.
    fn apply_ups(&self, source: &[u8]) -> Result<Vec<u8>> {
        let (mut target, mut rest, mut position) = (source.to_vec(), self.changes, 0_usize);
        target.resize(self.target.0, 0);
        while !rest.is_empty() {
            position = position.saturating_add(number(&mut rest)?);
            let length = rest.iter().position(|&byte| byte == 0).ok_or(CUT_SHORT)? + 1;
            for (place, change) in target.iter_mut().skip(position).zip(&rest[..length]) {
                *place ^= change;
            }
            (rest, position) = (&rest[length..], position.saturating_add(length));
        }
        Ok(target)
    }

    /// Each change copies bytes: from the same place of the source, from the patch, from elsewhere
    /// in the source, or from the target so far.
    fn apply_bps(&self, source: &[u8]) -> Result<Vec<u8>> {
        let (mut target, mut rest) = (Vec::new(), self.changes);
        let metadata = number(&mut rest)?;
        rest.split_off(..metadata).ok_or(CUT_SHORT)?;
        let (mut in_source, mut in_target) = (0, 0);
        while !rest.is_empty() {
            let action = number(&mut rest)?;
            let length = action / 4 + 1;
            if length > self.target.0 - target.len() {
                return Err(OUT_OF_RANGE);
            }
            let from_source = |start: usize| source.get(start..)?.get(..length);
            match action % 4 {
                0 => target.extend(from_source(target.len()).ok_or(OUT_OF_RANGE)?),
                1 => target.extend(rest.split_off(..length).ok_or(CUT_SHORT)?),
                2 => {
                    in_source = seek(in_source, &mut rest)?;
                    target.extend(from_source(in_source).ok_or(OUT_OF_RANGE)?);
                    in_source += length;
                }
                _ => {
                    in_target = seek(in_target, &mut rest)?;
                    for _ in 0..length {
                        target.push(*target.get(in_target).ok_or(OUT_OF_RANGE)?);
                        in_target += 1;
                    }
                }
            }
        }
        Ok(target)
    }
}
