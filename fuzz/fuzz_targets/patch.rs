//! Patches. One that is read must make a game of its base, or be refused.

#![no_main]

use std::sync::LazyLock;

use moments_console::{Dump, Hack, Patch};

static BASE: LazyLock<Dump> =
    LazyLock::new(|| Dump::load(&include_bytes!("../../assets/demo/demo.sfc")[..0x8000]).unwrap());

/// A fuzzer cannot find checksums, so its input is also tried with right ones around it.
fn sealed(magic: &[u8], rest: &[u8]) -> Vec<u8> {
    // The base's size, 32,768, in the format's own numbers.
    let size = [0x00, 0x7F, 0x80];
    let base = crc32fast::hash(BASE.file()).to_le_bytes();
    let body = [magic, &size, rest, &base, &base].concat();
    [&body[..], &crc32fast::hash(&body).to_le_bytes()].concat()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for file in [data.into(), sealed(b"UPS1", data), sealed(b"BPS1", data)] {
        if let Ok(hack) = Patch::read(&file).and_then(|patch| Hack::new(&BASE, "base", patch)) {
            drop(hack.make(&BASE));
        }
    }
});
