use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use moments_console::{
    CartridgeError, Dump, Input, Output, Platform, Region, Rom, RomError, Setup, power_on,
};
use sevenz_rust2::{ArchiveEntry, ArchiveWriter, SourceReader};
use sha2::{Digest, Sha256};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::games::{SNES, nes};

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn gzipped(file: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(file).unwrap();
    encoder.finish().unwrap()
}

/// In one solid block, as 7-Zip makes it.
fn seven_zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    let entry = |&(name, bytes)| (ArchiveEntry::new_file(name), SourceReader::new(bytes));
    let (entries, sources) = members.iter().map(entry).unzip();
    writer.push_archive_entries(entries, sources).unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_damaged_or_endless_archive_is_refused_with_its_cause() {
    for file in [gzipped(SNES), seven_zipped(&[("a.sfc", SNES)])] {
        let mut flipped = file.clone();
        flipped[file.len() / 2] ^= 0x55;
        for damaged in [&file[..file.len() / 2], &flipped] {
            assert!(matches!(Rom::load(damaged), Err(RomError::Archive(_))));
        }
    }
    let endless = gzipped(&vec![0; 1 << 20]).repeat(2000);
    assert_eq!(Rom::load(&endless), Err(RomError::TooLarge));
}

/// A HiROM of four banks, whose code calls a subroutine in each.
fn hi_rom() -> Vec<u8> {
    let mut rom = Vec::from_iter((0..4 << 16).map(|at: u32| (at >> 15) as u8 + 1));
    let calls = (0xC0..0xC4).flat_map(|bank| [0x22, 0x01, 0x01, bank]);
    let start = [0x78, 0x18, 0xFB]
        .into_iter()
        .chain(calls)
        .chain([0x80, 0xFE]);
    rom.splice(0x8000..0x8015, start);
    for bank in rom.chunks_mut(1 << 16) {
        // RTL : INC $00 : RTL
        bank[0x100..0x104].copy_from_slice(&[0x6B, 0xE6, 0x00, 0x6B]);
    }
    rom[0xFFC0..0xFFE0].copy_from_slice(b"TEST                 \x21\0\x08\0\x01\x33\0\xFF\xFF\0\0");
    rom[0xFFFC..0xFFFE].copy_from_slice(&[0x00, 0x80]);
    rom
}

#[test]
fn an_interleaved_dump_is_put_in_order_unless_it_is_a_stored_one() {
    let clean = hi_rom();
    let halves = |first| clean.chunks(0x8000).skip(first).step_by(2);
    let interleaved = Vec::from_iter(halves(1).chain(halves(0))).concat();
    for file in [interleaved.clone(), [&[0; 512], &interleaved[..]].concat()] {
        assert!(Rom::load(&file).unwrap().file() == clean);
    }
    assert!(Dump::load_as_it_lies(&interleaved).unwrap().file() == interleaved);
    // A LoROM whose header says HiROM stays as it is.
    let mut mislabelled = SNES.to_vec();
    mislabelled[0x7FD5] = 0x21;
    assert!(Rom::load(&mislabelled).unwrap().file() == mislabelled);
}

#[test]
fn a_dendy_is_not_pal_except_on_the_revision_that_took_it_for_that() {
    let mut file = nes();
    (file[7], file[12]) = (0x08, 3);
    let rom = Rom::load(&file).unwrap();
    let setup = Setup::of(&rom);
    assert_eq!(setup.region, Region::Dendy);
    assert_eq!(setup.clone().with_revision(1).unwrap().region, Region::Pal);
    let state = |region| {
        let mut nes = power_on(
            &rom,
            &Setup {
                region,
                ..setup.clone()
            },
        )
        .unwrap();
        (0..3).for_each(|_| nes.step(&Input::default(), Output::PICTURE));
        nes.state_hash()
    };
    assert_ne!(state(Region::Dendy), state(Region::Pal));
}

#[test]
fn mapper_30_runs_on_the_newest_revision_alone() {
    let mut file = nes();
    file.truncate(16 + (16 << 10));
    (file[5], file[6], file[7]) = (0, 0xE0, 0x10);
    let rom = Rom::load(&file).unwrap();
    assert!(power_on(&rom, &Setup::of(&rom)).is_ok());
    assert!(power_on(&rom, &Setup::of(&rom).with_revision(1).unwrap()).is_err());
}

/// What `sha256sum` gives for the demo game.
const SNES_SHA256: &str = "cafb63acf14cf6beec49577936e65c9efd76e8bd39fd5af00bc0325ff67a8e9d";

#[test]
fn a_snes_game_is_the_same_however_it_was_saved() {
    let clean = Rom::load(SNES).unwrap();
    assert_eq!(clean.platform(), Platform::Snes);
    let headered = [&[0; 512], SNES].concat();
    let forms = [
        ("a copier header", headered.clone()),
        ("zero padding", [SNES, &vec![0; SNES.len()]].concat()),
        (
            "padding that looks like a header",
            [SNES, &[0xFF; 512]].concat(),
        ),
        (
            "a header and odd padding",
            [&headered[..], &[0xFF; 77]].concat(),
        ),
        (
            "a zip",
            zipped(&[("readme.txt", b"Have fun!"), ("roms/GAME.SMC", &headered)]),
        ),
        ("a .gz", gzipped(&headered)),
        (
            "a .7z",
            seven_zipped(&[("readme.txt", b"Have fun!"), ("GAME.SMC", &headered)]),
        ),
        (
            "a zip of two dumps",
            zipped(&[("a.sfc", SNES), ("a.smc", &headered)]),
        ),
    ];
    for (form, file) in forms {
        let rom = Rom::load(&file).unwrap_or_else(|error| panic!("{form}: {error}"));
        assert_eq!(rom.hash(), clean.hash(), "{form}");
        assert_eq!(rom.sha256().to_string(), SNES_SHA256, "{form}");
        assert_eq!(Setup::of(&rom), Setup::of(&clean), "{form}");
    }
}

#[test]
fn a_copy_without_padding_runs_as_the_crawled_one() {
    let clean = Rom::load(SNES).unwrap();
    let trimmed = Rom::load(clean.body()).unwrap();
    assert_eq!(trimmed.hash(), clean.hash());
    let hash = |rom: &Rom| power_on(rom, &Setup::of(&clean)).unwrap().state_hash();
    assert_eq!(hash(&trimmed), hash(&clean));
    let cited = Setup::of(&clean).dump_sha256(&trimmed).unwrap();
    assert_eq!(cited.to_string(), SNES_SHA256);
}

#[test]
fn a_nes_game_is_the_same_however_it_was_saved() {
    let clean = Rom::load(&nes()).unwrap();
    assert_eq!(
        (clean.platform(), clean.body().len()),
        (Platform::Nes, 24 << 10)
    );
    let mut signed = nes();
    signed[7..16].copy_from_slice(b"DiskDude!");
    for file in [
        signed,
        [nes(), b"A title".to_vec()].concat(),
        zipped(&[("x.bin", &nes())]),
    ] {
        let rom = Rom::load(&file).unwrap();
        assert_eq!((rom.hash(), rom.file()), (clean.hash(), clean.file()));
        assert_eq!(rom.sha256().0[..], Sha256::digest(nes())[..]);
    }
}

#[test]
fn other_files_are_refused_with_the_cause() {
    let cause = |file: &[u8]| Rom::load(file).unwrap_err();
    assert_eq!(cause(b""), RomError::Empty);
    assert_eq!(
        cause("Dear diary, ".repeat(10_000).as_bytes()),
        RomError::NotARom
    );
    assert_eq!(cause(&vec![0; 1 << 20]), RomError::NotARom);
    assert_eq!(cause(&vec![0; Rom::MAX_BYTES + 1]), RomError::TooLarge);
    assert_eq!(
        cause(&nes()[..9000]),
        RomError::Cartridge(CartridgeError::Truncated {
            declared: 24_592,
            found: 9000
        })
    );
    assert!(cause(&SNES[..40_000]).to_string().contains("truncated"));
    assert_eq!(
        cause(&zipped(&[("readme.txt", b"Hello")])),
        RomError::NoRomInArchive
    );
    assert_eq!(
        cause(&zipped(&[("a.sfc", SNES), ("b.nes", &nes())])),
        RomError::SeveralInArchive(vec!["a.sfc".into(), "b.nes".into()])
    );
    assert!(matches!(
        cause(&zipped(&[("a.nes", &nes()[..99])])),
        RomError::InArchive { .. }
    ));
    assert!(matches!(
        cause(&zipped(&[("a.nes", &nes())])[..60]),
        RomError::Archive(_)
    ));
}
