//! ROM files. One that loads must also run for a frame.

#![no_main]

use moments_console::{Dump, Input, Output, Rom, Setup, power_on};

const DEMO: &[u8] = include_bytes!("../../assets/demo/demo.sfc");

fn check(file: &[u8]) {
    let Ok(rom) = Rom::load(file) else { return };
    assert_eq!(
        Dump::load_as_it_lies(rom.file()).map(|again| again.hash()),
        Ok(rom.hash())
    );
    if let Ok(mut console) = power_on(&rom, &Setup::of(&rom)) {
        console.step(&Input::default(), Output::ALL);
        console.state_hash();
    }
}

// A ROM is far longer than a fuzzer's input, so the input is also tried as a header, followed by
// the code at the reset vector.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&[form, blocks], rest)) = data.split_first_chunk() else {
        return;
    };
    let (header, code) = rest.split_at(rest.len().min(64));
    let mut file = match form % 4 {
        0 => return check(rest),
        1 => [b"NES\x1A", rest].concat(),
        _ => {
            let start = if form % 4 == 2 { 0x7FC0 } else { 0xFFC0 };
            let mut file = DEMO[..0x10000].to_vec();
            file.copy_within(0x7FC0..0x8000, start);
            for (byte, change) in file[start..].iter_mut().zip(header) {
                *byte ^= change;
            }
            let reset = usize::from(u16::from_le_bytes([file[start + 60], file[start + 61]]));
            let code_start = reset & (start | 0x3F);
            file[code_start..]
                .iter_mut()
                .zip(code)
                .for_each(|(byte, new)| *byte = *new);
            file
        }
    };
    file.resize(usize::from(blocks) << 12 | usize::from(form & 0xF0), 0xEA);
    check(&file);
});
