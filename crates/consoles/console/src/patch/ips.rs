//! The IPS format, which has no checksum. Numbers are big-endian.
//!
//! ```text
//! "PATCH" | record... | "EOF" | optional new length u24
//! record: offset u24 | length u16 | bytes,   or   offset u24 | 0 u16 | count u16 | byte
//! ```

use super::{PatchError, Result};

pub(super) const MAGIC: &[u8] = b"PATCH";
const END: &[u8] = b"EOF";
/// Real patches write no byte more than a few times.
const MAX_WRITTEN: usize = 64 << 20;
/// The lead in evidence that settles whether a patch expects a header.
const CONVINCING: i64 = 4;

struct Record<'a> {
    offset: usize,
    length: usize,
    /// They repeat to fill the length.
    bytes: &'a [u8],
}

pub(super) struct Records<'a> {
    all: Vec<Record<'a>>,
    new_length: Option<usize>,
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    (rest.split_off(..count)).ok_or(PatchError::Damaged("it is cut short"))
}

fn number(bytes: &[u8]) -> usize {
    (bytes.iter()).fold(0, |number, &byte| number << 8 | usize::from(byte))
}

impl<'a> Records<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self> {
        let (mut rest, mut all, mut written) = (file, Vec::new(), 0);
        take(&mut rest, MAGIC.len())?;
        // An offset can spell the end mark, so only one near the end counts.
        while !(rest.starts_with(END) && rest.len() < END.len() + 6) {
            let offset = number(take(&mut rest, 3)?);
            let (length, bytes) = match number(take(&mut rest, 2)?) {
                0 => (number(take(&mut rest, 2)?), take(&mut rest, 1)?),
                length => (length, take(&mut rest, length)?),
            };
            written += length + 1;
            if written > MAX_WRITTEN {
                return Err(PatchError::TooLarge);
            }
            all.push(Record {
                offset,
                length,
                bytes,
            });
        }
        let new_length = (rest.len() == END.len() + 3).then(|| number(&rest[END.len()..]));
        Ok(Self { all, new_length })
    }

    pub fn apply(&self, source: &[u8]) -> Vec<u8> {
        let mut target = source.to_vec();
        for record in &self.all {
            let end = record.offset + record.length;
            target.resize(target.len().max(end), 0);
            let places = target[record.offset..end].iter_mut();
            places
                .zip(record.bytes.iter().cycle())
                .for_each(|(place, byte)| *place = *byte);
        }
        target.truncate(self.new_length.unwrap_or(usize::MAX));
        target
    }

    /// Whether it was made for the file with a copier's header, if that can be told.
    pub fn has_header(&self, clean: &[u8], headered: &[u8]) -> Option<bool> {
        let header = headered.len() - clean.len();
        if (self.all.iter()).any(|record| record.offset < header) {
            return Some(false);
        }
        let has_checksum = |source: &[u8], skipped| {
            moments_snes::has_right_checksum(self.apply(source).get(skipped..).unwrap_or_default())
        };
        match (has_checksum(clean, 0), has_checksum(headered, header)) {
            (without, with) if without != with => Some(with),
            _ => {
                let lead = self.evidence(headered) - self.evidence(clean);
                (lead.abs() >= CONVINCING).then_some(lead > 0)
            }
        }
    }

    /// A record begins and ends with a change, and bridges bytes that stay. Text replaces text.
    fn evidence(&self, source: &[u8]) -> i64 {
        let is_text = |byte: u8| byte == b' ' || byte.is_ascii_alphanumeric();
        let of_record = |record: &Record| {
            let old = source.iter().skip(record.offset);
            let evidence = |(at, (&new, &old)): (usize, (&u8, &u8))| {
                let is_edge = at == 0 || at + 1 == record.bytes.len();
                match (new == old, new) {
                    (true, _) if is_edge => -2,
                    (true, 0x00 | 0xFF) => 0,
                    (true, _) => 2,
                    _ => i64::from(is_text(new) && is_text(old)),
                }
            };
            (record.bytes.iter().zip(old).enumerate())
                .map(evidence)
                .sum::<i64>()
        };
        self.all.iter().map(of_record).sum()
    }
}
