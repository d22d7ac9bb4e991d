//! Test ROMs and recorded play from other projects.

use std::path::Path;

use super::{files, outside, power_on, run};
use crate::{Input, Output, Snes};

fn load(path: &Path) -> Snes {
    let file = std::fs::read(path).unwrap();
    // Some have a copier's header.
    power_on(&file[file.len() % 1024..])
}

/// Whether text is on the screen of a test ROM, whose tile numbers are ASCII.
fn shows(snes: &mut Snes, text: &str) -> bool {
    let [_, _, vram, _] = snes.cpu.bus.memories();
    let tiles: Vec<u8> = vram.iter().step_by(2).copied().collect();
    tiles
        .windows(text.len())
        .any(|window| window == text.as_bytes())
}

/// The picture beside a ROM, in the console's colours.
fn reference(rom: &Path) -> Option<Vec<u16>> {
    let picture = image::open(rom.with_extension("png")).ok()?.to_rgb8();
    Some(
        picture
            .pixels()
            .map(|pixel| {
                pixel
                    .0
                    .iter()
                    .rev()
                    .fold(0, |colour, channel| colour << 5 | u16::from(channel >> 3))
            })
            .collect(),
    )
}

#[test]
#[ignore = "needs gilyon in MOMENTS_TEST_ROMS"]
fn gilyons_cpu_and_spc700_tests_pass() {
    let folder = outside("gilyon");
    for name in ["cputest/cputest-full.sfc", "spctest/spctest.sfc"] {
        let mut snes = load(&folder.join(name));
        run(&mut snes, 2000);
        assert!(shows(&mut snes, "Success"), "{name}");
    }
}

#[test]
#[ignore = "needs snes-test-roms in MOMENTS_TEST_ROMS"]
fn the_timing_roms_pass() {
    const BLUE: u16 = 31 << 10;
    let folder = outside("snes-test-roms");
    let mut roms = files(&folder.join("KungFuFurby-test-ROMs"), "smc");
    // This one only shows measurements.
    roms.retain(|rom| !rom.ends_with("snes_test_tsc.smc"));
    let others = folder.join("jonasquinn-test-roms");
    roms.extend(
        [
            "test_mdrhdma/test_mdrhdma.sfc",
            "test_hdmadisable/test_hdmadisable.smc",
        ]
        .map(|name| others.join(name)),
    );
    for rom in roms {
        let mut snes = load(&rom);
        run(&mut snes, 1500);
        assert_eq!(snes.frame().pixels[0], BLUE, "{}", rom.display());
    }
    for name in ["mul_behavior", "mul_timing", "div_behavior", "div_timing"] {
        let mut snes = load(&others.join(format!("muldiv_tests/{name}.smc")));
        run(&mut snes, 300);
        assert!(shows(&mut snes, "Passed"), "{name}");
    }
}

#[test]
#[ignore = "needs AccuracySNES in MOMENTS_TEST_ROMS"]
fn accuracy_snes_fails_only_where_it_reads_the_boot_rom() {
    let folder = outside("AccuracySNES");
    let mut snes = load(&folder.join("build/accuracysnes.sfc"));
    // It expects B, Start, X and R on one pad, and Y, Select, A and L on the other.
    let input = Input {
        pads: [0x9050, 0x60A0],
        ..Input::default()
    };
    (0..3000).for_each(|_| snes.run_frame(&input, Output::default()));
    let catalogue = std::fs::read_to_string(folder.join("SOURCE_CATALOG.tsv")).unwrap();
    let rows = catalogue.lines().filter(|line| !line.starts_with('#'));
    let failed: Vec<_> = rows
        .zip(&snes.work_ram()[0xF020..])
        .filter(|(row, result)| row.contains("\tScored\t") && *result % 2 == 0)
        .filter_map(|(row, _)| row.split('\t').nth(1))
        .collect();
    assert_eq!(failed, ["E3.04", "E4.01"]);
    assert_eq!(snes.work_ram()[0xF00A..][..2], 296u16.to_le_bytes());
}

#[test]
#[ignore = "needs PeterLemon-SNES/CPUTest in MOMENTS_TEST_ROMS"]
fn peter_lemons_cpu_and_spc700_tests_pass() {
    let folder = outside("PeterLemon-SNES/CPUTest");
    let roms = files(&folder, "sfc");
    assert_eq!(roms.len(), 30);
    for rom in roms {
        let mut snes = load(&rom);
        run(&mut snes, 2400);
        if shows(&mut snes, "Please Reset") {
            snes.reset();
            run(&mut snes, 30);
        }
        // The text is white; the pictures differ in the shade of blue behind it.
        let white = |pixels: &[u16]| {
            pixels
                .iter()
                .map(|&pixel| pixel == 0x7FFF)
                .collect::<Vec<_>>()
        };
        let as_pictured = reference(&rom)
            .is_some_and(|reference| white(&reference) == white(snes.frame().pixels));
        assert!(
            as_pictured && !shows(&mut snes, "FAIL"),
            "{}",
            rom.display()
        );
    }
}

#[test]
#[ignore = "needs PeterLemon-SNES/PPU in MOMENTS_TEST_ROMS"]
fn peter_lemons_still_pictures_match() {
    let folder = outside("PeterLemon-SNES/PPU");
    // Their pictures were taken in motion, after input, or with other colours or cropping.
    let unlike = [
        "DLair",
        "9Bit",
        "Wave",
        "Font",
        "Moogle",
        "Scroll",
        "RotZoom",
        "StarWars",
        "Mosaic",
        "WindowMulti",
    ];
    let mut compared = 0;
    for rom in files(&folder, "sfc") {
        let name = rom.file_name().unwrap().to_str().unwrap();
        let Some(reference) =
            reference(&rom).filter(|_| !unlike.iter().any(|part| name.contains(part)))
        else {
            continue;
        };
        let mut snes = load(&rom);
        run(&mut snes, 40);
        let frame = snes.frame();
        let repeats = reference.len() / frame.pixels.len();
        let rows = reference.chunks(frame.width).step_by(repeats);
        assert!(rows.eq(frame.pixels.chunks(frame.width)), "{name}");
        compared += 1;
    }
    assert_eq!(compared, 29);
}

#[test]
#[ignore = "needs quickerSnes9x/tests in MOMENTS_TEST_ROMS"]
fn both_play_logs_reach_level_3() {
    let folder = outside("quickerSnes9x/tests");
    // Each game with the address of its count of finished levels.
    for (rom, log, finished) in [
        ("Christmas_Craze.smc", "christmasCraze", 0x419F),
        ("TheLastSuper.sfc", "theLastSuper", 0x2024),
    ] {
        let mut snes = load(&folder.join("roms").join(rom));
        for line in std::fs::read_to_string(folder.join(format!("{log}.playaround.sol")))
            .unwrap()
            .lines()
        {
            // UDLRsSYBXAlr
            let buttons = line
                .split('|')
                .nth(2)
                .unwrap()
                .chars()
                .zip([11, 10, 9, 8, 13, 12, 14, 15, 6, 7, 5, 4]);
            let pad = buttons
                .filter(|&(letter, _)| letter != '.')
                .map(|(_, bit)| 1 << bit)
                .sum();
            snes.run_frame(
                &Input {
                    pads: [pad, 0],
                    ..Input::default()
                },
                Output::default(),
            );
        }
        assert_eq!(snes.work_ram()[finished], 2, "{rom}");
    }
}

#[test]
#[ignore = "needs PeterLemon-SNES/CHIP/GSU in MOMENTS_TEST_ROMS"]
fn peter_lemons_super_fx_pictures_match() {
    let roms = files(&outside("PeterLemon-SNES/CHIP/GSU"), "sfc");
    assert_eq!(roms.len(), 58);
    // The three pictures of this size are not what bsnes-mercury shows either.
    for rom in roms
        .iter()
        .filter(|rom| !rom.to_string_lossy().ends_with("256x192PlotPixel.sfc"))
    {
        let mut snes = load(rom);
        run(&mut snes, 300);
        assert!(
            reference(rom).is_some_and(|pixels| pixels == snes.frame().pixels),
            "{}",
            rom.display()
        );
    }
}

#[test]
#[ignore = "needs snes-test-roms in MOMENTS_TEST_ROMS"]
fn the_sa1_protects_its_ram() {
    let mut snes = load(&outside("snes-test-roms").join("absindx/SA1RamProtectionTest.sfc"));
    run(&mut snes, 600);
    assert_eq!(snes.work_ram()[0], 1, "test {}", snes.work_ram()[1]);
}
