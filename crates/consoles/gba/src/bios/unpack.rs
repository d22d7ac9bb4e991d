//! The calls that decompress. Each reads at r0 and writes at r1, and leaves those past the data.

use super::Call;
use crate::bus::region;

/// No memory that can be written is larger, so only bad data asks for more.
const MOST_BYTES: u32 = 1 << 20;
/// A Huffman tree has at most this many levels.
const DEEPEST: u32 = 256;

/// Gathers bits into units of so many bytes, lowest first.
#[derive(Default)]
struct Writer<const BYTES: u32> {
    unit: u32,
    bits: u32,
}

impl<const BYTES: u32> Writer<BYTES> {
    fn put(&mut self, call: &mut Call, value: u32, bits: u32) {
        self.unit |= value << self.bits;
        self.bits += bits;
        if self.bits >= BYTES * 8 {
            call.write::<BYTES>(call.r[1], self.unit);
            call.r[1] = call.r[1].wrapping_add(BYTES);
            *self = Self::default();
        }
    }
}

impl Call<'_> {
    fn next<const BYTES: u32>(&mut self) -> u32 {
        let address = self.r[0];
        self.r[0] = address.wrapping_add(BYTES);
        self.read::<BYTES>(address)
    }

    /// The header's lowest four bits, and the size of the result.
    fn header(&mut self) -> (u32, u32) {
        self.spend(60);
        let is_readable = self.r[0] >> 24 >= region::EWRAM;
        let header = if is_readable { self.next::<4>() } else { 0 };
        (header & 15, (header >> 8).min(MOST_BYTES))
    }

    pub(super) fn lz77<const BYTES: u32>(&mut self) {
        let (size, start) = (self.header().1, self.r[1]);
        let mut writer = Writer::<BYTES>::default();
        let (mut done, mut flags) = (0, 0_u32);
        while done < size {
            // A set bit behind the eight flags marks their end.
            if flags << 1 == 0 {
                flags = self.next::<1>() << 24 | 1 << 23;
                self.spend(12);
            }
            let is_copy = flags >> 31 != 0;
            flags <<= 1;
            let first = self.next::<1>();
            if is_copy {
                let distance = ((first & 15) << 8 | self.next::<1>()) + 1;
                self.spend(28);
                for _ in 0..(first >> 4) + 3 {
                    let byte = self.read::<1>(start.wrapping_add(done).wrapping_sub(distance));
                    writer.put(self, byte, 8);
                    self.spend(if BYTES == 1 { 8 } else { 22 });
                    done += 1;
                }
            } else {
                writer.put(self, first, 8);
                self.spend(if BYTES == 1 { 18 } else { 23 });
                done += 1;
            }
        }
    }

    pub(super) fn run_length<const BYTES: u32>(&mut self) {
        let (size, mut done) = (self.header().1, 0);
        let mut writer = Writer::<BYTES>::default();
        while done < size {
            let flag = self.next::<1>();
            let repeated = (flag >> 7 != 0).then(|| self.next::<1>());
            let length = (flag & 0x7F) + if repeated.is_some() { 3 } else { 1 };
            for _ in 0..length {
                let byte = repeated.unwrap_or_else(|| self.next::<1>());
                writer.put(self, byte, 8);
            }
            self.spend(24 + length * if BYTES == 1 { 9 } else { 17 });
            done += length;
        }
    }

    pub(super) fn unfilter<const READ: u32, const WRITTEN: u32>(&mut self) {
        let (mut writer, mut sum) = (Writer::<WRITTEN>::default(), 0);
        for _ in 0..self.header().1.div_ceil(READ) {
            sum = (sum + self.next::<READ>()) % (1 << (READ * 8));
            writer.put(self, sum, READ * 8);
            self.spend(if READ == WRITTEN { 11 } else { 19 });
        }
    }

    pub(super) fn huffman(&mut self) {
        let (bits, size) = self.header();
        let (bits, root) = (bits.clamp(1, 8), self.r[0].wrapping_add(1));
        let tree_bytes = (self.read::<1>(self.r[0]) + 1) * 2;
        self.r[0] = self.r[0].wrapping_add(tree_bytes);
        let mut writer = Writer::<4>::default();
        let (mut stream, mut in_stream) = (0, 0);
        for _ in 0..size.next_multiple_of(4) * 8 / bits {
            let (mut address, mut depth) = (root, 0);
            let leaf = loop {
                if in_stream == 0 {
                    (stream, in_stream) = (self.next::<4>(), 32);
                }
                in_stream -= 1;
                let (node, side) = (self.read::<1>(address), stream >> in_stream & 1);
                address = (address & !1).wrapping_add((node & 0x3F) * 2 + 2 + side);
                self.spend(24);
                depth += 1;
                if node << side & 0x80 != 0 {
                    break self.read::<1>(address);
                } else if depth == DEEPEST {
                    return;
                }
            };
            writer.put(self, leaf % (1 << bits), bits);
            self.spend(16);
        }
    }

    pub(super) fn bit_unpack(&mut self) {
        let info = self.r[2];
        let (bytes, addend) = (self.read::<2>(info), self.read::<4>(info.wrapping_add(4)));
        let [from, to] = [2, 3].map(|field| self.read::<1>(info.wrapping_add(field)));
        if !matches!(from, 1 | 2 | 4 | 8) || !matches!(to, 1 | 2 | 4 | 8 | 16 | 32) {
            return;
        }
        let mut writer = Writer::<4>::default();
        for _ in 0..bytes {
            let byte = self.next::<1>();
            for place in (0..8).step_by(from as usize) {
                let mut value = (byte >> place) % (1 << from);
                if value != 0 || addend >> 31 != 0 {
                    value += addend & !(1 << 31);
                }
                writer.put(self, value, to);
                self.spend(24);
            }
        }
    }
}
