//! What must hold of any program, on seeded random ones.

use moments_emulator::{Buttons, Console, Input, Output, StateHash};
use rand::{Rng, RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::{IO, ROVER, power_on};
use crate::Gba;

/// Rover, or noise for a program. In either, the chips get random settings and memory.
fn random_console(seed: u64) -> (Gba, Vec<Input>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut rom = ROVER.to_vec();
    if seed.is_multiple_of(2) {
        rom = vec![0; 1 << 16];
        rng.fill_bytes(&mut rom);
    }
    let mut gba = power_on(&rom);
    rng.fill_bytes(&mut gba.run(1).work_ram_mut()[0x100..0x4_7000]);
    let scene = &mut gba.cpu.bus.ppu.scene;
    for memory in [&mut scene.vram[..], &mut *scene.palette, &mut *scene.oam] {
        rng.fill_bytes(memory);
    }
    gba.cpu.bus.ppu.forget_drawing();
    for _ in 0..seed % 5 * 40 {
        gba.put(IO + rng.random_range(0..0x90) * 2, &[rng.random()]);
    }
    // A transfer between two memories, which may overlap or wrap around.
    let mut address = || {
        let offset = [0x100, 0x7F00, 0x1_7F00, 0x3_FF00][rng.random_range(0..4)];
        let address =
            [2, 2, 3, 6, 8][rng.random_range(0..5)] << 24 | offset | rng.random::<u32>() >> 24;
        [address as u16, (address >> 16) as u16]
    };
    gba.put(IO + 0xD4, &[address(), address()].concat());
    let control = 0x8000 | rng.random::<u16>() & 0x0500;
    gba.put(IO + 0xDC, &[rng.random_range(1..3000), control]);
    let inputs = (0..6).map(|_| Input::pad(Buttons::from_bits_truncate(rng.random())));
    (gba, inputs.collect())
}

fn play(gba: &mut Gba, inputs: &[Input], output: Output) -> StateHash {
    inputs.iter().for_each(|input| gba.step(input, output));
    gba.state_hash()
}

#[test]
fn no_state_depends_on_output_skipping_or_noting() {
    for seed in 0..150 {
        let (mut gba, inputs) = random_console(seed);
        let expected = play(&mut gba, &inputs, Output::NONE);
        let mut slow = random_console(seed).0;
        slow.cpu.bus.takes_shortcuts = false;
        assert_eq!(play(&mut slow, &inputs, Output::ALL), expected, "{seed}");
        let mut noting = random_console(seed).0;
        inputs
            .iter()
            .for_each(|input| _ = noting.step_noting_accesses(input));
        assert_eq!(noting.state_hash(), expected, "{seed}");
    }
}

#[test]
fn a_loaded_state_goes_on_as_the_saved_one_does() {
    for seed in 0..60 {
        let ((mut gba, inputs), mut other) = (random_console(seed), random_console(seed).0);
        let hash = play(&mut gba, &inputs[..3], Output::ALL);
        play(&mut other, &inputs[1..], Output::ALL);
        other.load_state(&gba.save_state()).unwrap();
        assert_eq!(other.state_hash(), hash, "{seed}");
        let expected = play(&mut gba, &inputs, Output::ALL);
        assert_eq!(play(&mut other, &inputs, Output::ALL), expected, "{seed}");
        assert!(gba.picture() == other.picture(), "{seed}");
    }
}

#[test]
fn a_damaged_state_runs_a_frame_of_the_usual_length() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut gba = power_on(ROVER);
    let sound = gba.run(5).save_state();
    assert!(gba.load_state(&sound[1..]).is_err() && gba.load_state(&sound[..99]).is_err());
    for round in 0..300 {
        let mut state = sound.clone();
        for _ in 0..round * 3 {
            state[rng.random_range(4..900)] = rng.random();
        }
        gba.load_state(&state).unwrap();
        assert!((1000..1200).contains(&gba.run(3).sound().len()), "{round}");
    }
}

#[test]
fn no_call_fails_on_any_arguments() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for round in 0..200 {
        let mut gba = super::running(&[0xEF00_0000 | (round % 0x2B) << 16]);
        rng.fill_bytes(gba.work_ram_mut());
        for register in &mut gba.cpu.r[..4] {
            let regions = [0, 2, 3, 6, 0xFF][rng.random_range(0..5)];
            *register = rng.random::<u32>() >> 8 >> rng.random_range(0..24) | regions << 24;
        }
        assert!((1000..1200).contains(&gba.run(2).sound().len()), "{round}");
    }
}

#[test]
fn revision_1_keeps_its_states() {
    let hashes = [1, 2, 3, 4].map(|seed| {
        let (mut gba, inputs) = random_console(seed);
        play(&mut gba, &inputs.repeat(10), Output::NONE).to_string()[..16].to_owned()
    });
    assert_eq!(
        hashes,
        [
            "972335803443bb4c",
            "3c043649bac30e7f",
            "940be9b339e2c3be",
            "b44edbcf7015c2ab"
        ]
    );
}
