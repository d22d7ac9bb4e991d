//! What a console says of itself must be what its core does.

use moments_console::{Device, Dump, Input, MAX_PORTS, Output, Platform, Rom, Setup, power_on};

use crate::games::{GBA, SNES, nes};

#[test]
fn every_core_matches_its_description() {
    let roms = [SNES, &nes(), GBA].map(|file| Rom::load(file).unwrap());
    for &platform in Platform::ALL {
        assert_eq!(Platform::from_id(platform.name), Some(platform));
        assert!(platform.ports.len() <= MAX_PORTS);
        let rom = roms.iter().find(|rom| rom.platform() == platform);
        let rom = rom.expect("each console needs a game in this test");
        for revision in 1..=platform.newest_revision() {
            let setup = Setup::of(rom).with_revision(revision).unwrap();
            let mut console = power_on(&Dump::load(rom.file()).unwrap(), &setup).unwrap();
            console.step(&Input::default(), Output::ALL);
            let screen = &platform.screen;
            assert_eq!(
                console.picture().dimensions(),
                (screen.width, screen.height)
            );
            assert_eq!(console.work_ram().len(), platform.work_ram_bytes());

            console.step(&Input::default(), Output::ALL);
            let rate = f64::from(console.sample_rate()) / (console.sound().len() / 2) as f64;
            assert!(
                (rate - setup.frame_rate()).abs() < 0.5,
                "{platform}: {rate}"
            );
        }
    }
}

#[test]
fn bus_addresses_and_offsets_name_the_same_bytes() {
    let snes = Platform::Snes;
    assert_eq!(snes.ram_offset(0x7E_0046), Some(0x46));
    assert_eq!(snes.ram_offset(0x7F_FFFF), Some(0x1_FFFF));
    assert_eq!(snes.ram_offset(0x80_0000), None);
    assert_eq!(snes.bus_address(0x1_0000), Some(0x7F_0000));
    assert_eq!(Platform::Nes.bus_address(0x7FF), Some(0x7FF));
    assert_eq!(Platform::Nes.bus_address(0x800), None);
    assert_eq!(Platform::Gba.ram_offset(0x0300_0010), Some(0x4_0010));
    assert_eq!(Platform::Gba.bus_address(0x3_FFFF), Some(0x0203_FFFF));
}

#[test]
fn a_device_that_a_port_does_not_take_is_refused() {
    let rom = Rom::load(&nes()).unwrap();
    let setup = Setup {
        ports: [Device::Pad, Device::Mouse],
        ..Setup::of(&rom)
    };
    let error = power_on(&rom, &setup).err().unwrap();
    assert_eq!(error.to_string(), "the NES takes no mouse in port 2");
}
