//! What each emulator does that its movies do not spell out, and the multitap.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use super::*;

const SAVE_BYTES: usize = 2048;

/// The demo, with a header that declares cartridge RAM.
fn snes_rom_with_ram() -> Rom {
    let mut file = snes_rom().file().to_vec();
    (file[0x7FD6], file[0x7FD8]) = (2, 1);
    Rom::load(&file).unwrap()
}

fn save() -> Vec<u8> {
    (0..SAVE_BYTES).map(|at| (at % 251) as u8).collect()
}

fn lsmv(members: &[(&str, &[u8])]) -> Movie {
    let members = [members, &[("gametype", b"snes_ntsc"), ("input", b"")]].concat();
    let is_first = |(at, (name, _)): &(usize, (&str, &[u8]))| {
        members[..*at].iter().all(|(other, _)| other != name)
    };
    let members = members.iter().copied().enumerate().filter(is_first);
    let members: Vec<_> = members.map(|(_, member)| member).collect();
    Movie::read(&zip_members(&members).unwrap()).unwrap()
}

#[test]
fn pads_come_a_frame_later_and_resets_do_not_where_a_frame_ends_after_the_read() {
    let log = format!("LogKey:#Reset|Power|#{SNES_PAD}\n|..|.......B....|\n|r.|.........A..|");
    let (a, b) = (Input::pad(Buttons::A), Input::pad(Buttons::B));
    let with_reset = |input| Input {
        reset: Reset::Soft,
        ..input
    };
    let play = |movie: &Movie| Vec::from_iter(movie.play(&Setup::of(&snes_rom())).iter());
    for movie in [
        lsmv(&[("input", b"F. 0 0|B...........\nFR 0 0|........A...")]),
        bk2("Platform SNES\nCore BSNES", &log),
    ] {
        assert_eq!(play(&movie), [Input::default(), with_reset(b), a]);
    }
    for core in ["BSNESv115+", "Snes9x", "BSNES\nMomentsCore moments-snes 1"] {
        let movie = bk2(&format!("Platform SNES\nCore {core}"), &log);
        assert_eq!(play(&movie), [b, with_reset(a)], "{core}");
    }
}

#[test]
fn memories_start_as_in_the_movies_emulator() {
    let fills = |movie: Movie, rom: &Rom| {
        let setup = movie.setup_on(rom).unwrap();
        (setup.ram_fill, setup.cartridge_ram.bytes().to_vec())
    };
    let (rom, snes9x) = (snes_rom_with_ram(), || {
        bk2("Platform SNES\nCore Snes9x", "")
    });
    assert_eq!(fills(lsmv(&[]), &rom), (RamFill::Snes9x, vec![]));
    assert_eq!(fills(snes9x(), &rom), (RamFill::Snes9x, vec![0x60]));
    assert_eq!(fills(snes9x(), &snes_rom()), (RamFill::Snes9x, vec![]));
}

#[test]
fn a_saved_game_is_read_from_every_format_and_written_back() {
    let (rom, save) = (snes_rom_with_ram(), save());
    let header = b"Platform SNES\nStartsFromSaveRam True";
    let members = [
        ("Header.txt", &header[..]),
        ("Input Log.txt", b""),
        ("MovieSaveRam.bin", &save),
    ];
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&[&save[..], &[0x60; 0x20000 - SAVE_BYTES]].concat())
        .unwrap();
    let gzip = gzip.finish().unwrap();
    let mut snes9x = smv([1, 0], 1, 0, &[&gzip[..], &[0, 0]].concat());
    snes9x[0x1C..0x20].copy_from_slice(&(68 + gzip.len() as u32).to_le_bytes());
    for movie in [
        Movie::read(&zip_members(&members).unwrap()).unwrap(),
        Movie::read(&snes9x).unwrap(),
        lsmv(&[("moviesram.srm", &save)]),
    ] {
        let setup = movie.setup_on(&rom).unwrap();
        assert_eq!(setup.cartridge_ram.bytes(), save, "{:?}", movie.format);
        let file = write_bk2(&rom, &setup, &Inputs::new(), "", "").unwrap();
        let again = Movie::read(&file).unwrap().setup_on(&rom).unwrap();
        assert_eq!(again.cartridge_ram, setup.cartridge_ram);
    }

    let fm2 = Movie::read(b"version 3\nsaveram 0x010000000300000007080900000000\n").unwrap();
    assert_eq!(fm2.cartridge_ram, [7, 8, 9]);
    let error = lsmv(&[("moviesram.srm", &save[..100])]).setup_on(&rom);
    let (found, expected) = (100, SAVE_BYTES);
    assert_eq!(error, Err(MovieError::SaveSize { found, expected }));
}

#[test]
fn five_players_are_a_pad_and_a_multitap_in_every_format() {
    let mut input = Input::pad(Buttons::B);
    (input.pads[1], input.tapped[1]) = (Buttons::Y, [Buttons::A, Buttons::empty(), Buttons::X]);
    let key = "LogKey:#P1 B|#P2 Y|#P3 A|#P4 A|#P5 X|";
    let words = [0u16, 0, 0, 0, 0, 0x8000, 0x4000, 0x0080, 0, 0x0040];
    let mut snes9x = smv([1, 5], 1, 1, words.map(u16::to_le_bytes).as_flattened());
    snes9x[0x14] = 0x1F;
    snes9x[0x2A..0x2E].copy_from_slice(&[1, 2, 3, 4]);
    let log = "|..|.......B....|......Y.....|.........A..|............|........X...|";
    for movie in [
        bk2("Platform SNES", &format!("{key}\n|B|Y|A|.|X|")),
        Movie::read(&snes9x).unwrap(),
        Movie::read(log.as_bytes()).unwrap(),
        lsmv(&[
            ("port2", b"multitap"),
            ("input", b"F.|B|.Y|........A||.........X"),
        ]),
    ] {
        assert_eq!(
            movie.ports,
            [Device::Pad, Device::Multitap],
            "{:?}",
            movie.format
        );
        assert_eq!(frames(&movie), [input], "{:?}", movie.format);
    }
}

#[test]
fn a_multitap_in_either_port_is_written_and_read_back() {
    use Device::{Mouse, Multitap, None, Pad};
    let rom = snes_rom();
    for other in [None, Pad, Mouse, Multitap] {
        for port in 0..2 {
            let (mut setup, mut input) = (Setup::of(&rom), Input::default());
            (setup.ports[port], setup.ports[1 - port]) = (Multitap, other);
            input.tapped[port][2] = Buttons::L;
            let file = write_bk2(&rom, &setup, &Inputs::from_iter([input]), "", "").unwrap();
            let movie = Movie::read(&file).unwrap();
            assert_eq!((movie.ports, frames(&movie)), (setup.ports, vec![input]));
        }
    }
}
