//! The engine on a console whose state is a hash of all that it was given.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use image::{Rgb, RgbImage};
use moments_console::{
    Buttons, Console, ConsoleError, Input, Inputs, Output, Rom, Setup, StateHash, power_on,
};
use moments_tree::{Keyframe, MomentNumber, MomentTree};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use crate::{CHECKPOINT_FRAMES, Replay, ReplayError, Script, checkpoints::MAX_CHECKPOINTS, replay};

const DEMO: &[u8] = include_bytes!("../../../../assets/demo/demo.sfc");

#[derive(Default)]
struct Hasher {
    state: [u8; 16],
    drawn: [u8; 3],
    frames_run: Arc<AtomicU32>,
}

impl Console for Hasher {
    fn step(&mut self, input: &Input, output: Output) {
        let mixed = u128::from_le_bytes(self.state).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let pressed = u128::from(input.pads[0].bits());
        self.state = (mixed.rotate_left(17).wrapping_add(pressed + 1)).to_le_bytes();
        if output.picture {
            self.drawn = *self.state.first_chunk().unwrap();
        }
        self.frames_run.fetch_add(1, Ordering::Relaxed);
    }

    fn picture(&mut self) -> RgbImage {
        RgbImage::from_pixel(1, 1, Rgb(self.drawn))
    }

    fn cartridge_ram(&mut self) -> Vec<u8> {
        Vec::new()
    }

    fn sound(&self) -> &[i16] {
        &[]
    }

    fn sample_rate(&self) -> u32 {
        1
    }

    fn work_ram(&self) -> &[u8] {
        &self.state
    }

    fn work_ram_mut(&mut self) -> &mut [u8] {
        &mut self.state
    }

    fn save_state(&mut self) -> Vec<u8> {
        self.state.into()
    }

    fn load_state(&mut self, state: &[u8]) -> Result<(), ConsoleError> {
        self.state = state.try_into().map_err(ConsoleError::state)?;
        Ok(())
    }

    fn state_encoding(&self) -> &'static str {
        "hasher"
    }

    fn state_hash(&mut self) -> StateHash {
        StateHash(self.state)
    }
}

fn held(buttons: Buttons, frames: u32) -> Inputs {
    let mut inputs = Inputs::new();
    inputs.push(Input::pad(buttons), frames);
    inputs
}

/// A line of `count` moments after the root, 50 frames apart, every third with a write to RAM.
fn line(console: &mut dyn Console, count: u32) -> MomentTree {
    let rom = Rom::load(DEMO).unwrap();
    let mut tree = MomentTree::new(rom.hash(), Setup::of(&rom), console.state_hash());
    for number in 0..count {
        let mut inputs = held(Buttons::from_bits_truncate((number as u16) << 8), 20);
        if number % 3 == 0 {
            inputs.push_write(3, number as u8);
        }
        inputs.extend(&held(Buttons::START, 30));
        inputs.play(console, Output::NONE);
        tree.push(MomentNumber(number), inputs, console.state_hash());
    }
    tree
}

/// The script of such a line, a replay at its start, and a count of the frames that this runs.
fn start(count: u32) -> (Script, Replay, Arc<AtomicU32>) {
    let tree = line(&mut Hasher::default(), count);
    let script = Script::through(&tree, MomentNumber(count)).unwrap();
    let console = Hasher::default();
    let frames_run = console.frames_run.clone();
    let console: Box<dyn Console> = Box::new(console);
    let replay = Replay::new(console, &script).unwrap();
    (script, replay, frames_run)
}

fn unbroken(script: &Script, frame: u32) -> Hasher {
    let mut console = Hasher::default();
    (script.inputs().slice(0..frame)).play(&mut console, Output::PICTURE);
    console
}

#[test]
fn a_keyframe_spares_the_frames_before_it() {
    let (script, mut replay, frames_run) = start(10);
    let nearest = script.waypoints_between(0, script.end()).next().unwrap();
    assert_eq!((nearest.number, nearest.frame), (MomentNumber(9), 450));
    let state = unbroken(&script, 450).state;
    replay.jump(&script, 450, &state).unwrap();
    replay.seek(&script, 500).unwrap();
    assert_eq!(frames_run.load(Ordering::Relaxed), 50);
    assert_eq!(replay.picture(), unbroken(&script, 500).picture());
}

#[test]
fn a_wrong_saved_state_is_refused_and_only_makes_the_way_longer() {
    let (script, mut replay, _) = start(10);
    replay.allow_rewind_to(0);
    let error = replay.jump(&script, 450, &[7; 16]).unwrap_err();
    assert!(matches!(error, ReplayError::Diverged { number, .. } if number.0 == 9));
    let error = replay.jump(&script, 450, &[7; 3]).unwrap_err();
    assert!(matches!(error, ReplayError::Console(_)));
    replay.seek(&script, 500).unwrap();
    assert_eq!(replay.picture(), unbroken(&script, 500).picture());
}

#[test]
fn a_replay_stops_at_the_first_moment_that_differs() {
    let mut tree = line(&mut Hasher::default(), 2);
    let wrong = tree.push(MomentNumber(2), held(Buttons::A, 5), StateHash([1; 16]));
    let last = tree.push(wrong, held(Buttons::A, 5), StateHash([2; 16]));
    let script = Script::through(&tree, last).unwrap();
    let mut console = Hasher::default();
    let mut replay = Replay::new(&mut console as &mut dyn Console, &script).unwrap();
    let error = replay.seek(&script, script.end()).unwrap_err();
    assert!(matches!(error, ReplayError::Diverged { number, .. } if number == wrong));
}

#[test]
fn a_step_back_is_short_and_the_states_held_are_bounded() {
    let (script, mut replay, frames_run) = start(400);
    replay.allow_rewind_to(0);
    replay.seek(&script, script.end()).unwrap();
    assert_eq!(replay.checkpoints_before(u32::MAX).count(), MAX_CHECKPOINTS);
    for target in (script.end() - 200..script.end()).rev() {
        frames_run.store(0, Ordering::Relaxed);
        replay.seek(&script, target).unwrap();
        assert!(frames_run.load(Ordering::Relaxed) <= CHECKPOINT_FRAMES);
    }
}

#[test]
fn recording_drops_the_moments_that_lay_ahead() {
    let (mut script, mut replay, _) = start(4);
    replay.seek(&script, 120).unwrap();
    replay.record(&mut script, [Input::pad(Buttons::B); 3]);
    assert_eq!(script.end(), 123);
    assert_eq!(script.waypoint_until(500).unwrap().number, MomentNumber(2));
    assert_eq!(script.waypoint_after(100), None);
}

#[test]
fn a_real_console_needs_its_own_game_and_a_keyframe_on_the_way() {
    let rom = Rom::load(DEMO).unwrap();
    let tree = line(&mut *power_on(&rom, &Setup::of(&rom)).unwrap(), 3);
    let [first, second, third] = [1, 2, 3].map(MomentNumber);
    let keyframe = Keyframe {
        number: second,
        state: replay(&tree, &rom, None, second).unwrap().save_state(),
    };
    let mut console = replay(&tree, &rom, Some(&keyframe), third).unwrap();
    assert_eq!(console.state_hash(), tree.moments()[3].hash);

    let error = replay(&tree, &rom, Some(&keyframe), first).err();
    assert!(matches!(error, Some(ReplayError::NoPath { .. })));
    let mut other = DEMO.to_vec();
    other[0x1000] ^= 1;
    let error = replay(&tree, &Rom::load(&other).unwrap(), None, first).err();
    assert!(matches!(error, Some(ReplayError::WrongRom { .. })));
}

#[derive(Clone, Debug)]
enum Action {
    Seek(u32),
    Jump(u32),
    Watch(u32),
    Play(u16, usize),
}

fn any_action() -> impl Strategy<Value = Action> {
    prop_oneof![
        prop_oneof![Just(0), 0u32..700].prop_map(Action::Seek),
        (0u32..500).prop_map(Action::Jump),
        (1u32..90).prop_map(Action::Watch),
        (any::<u16>(), 1usize..200).prop_map(|(bits, frames)| Action::Play(bits, frames)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_scrubbing_and_playing_equals_an_unbroken_run(
        actions in vec(any_action(), 1..20),
        rewind_limit in proptest::option::of(0u32..500),
    ) {
        let (mut script, mut replay, _) = start(10);
        if let Some(frame) = rewind_limit {
            replay.allow_rewind_to(frame);
        }
        for action in actions {
            match action {
                Action::Seek(frame) => replay.seek(&script, frame).unwrap(),
                Action::Jump(frame) if frame < script.end() => {
                    replay.jump(&script, frame, &unbroken(&script, frame).state).unwrap();
                    replay.seek(&script, frame + 1).unwrap();
                }
                Action::Jump(_) => {}
                Action::Watch(frames) => {
                    (0..frames).for_each(|_| replay.step(&script, Output::PICTURE).unwrap());
                }
                Action::Play(bits, frames) => {
                    let input = Input::pad(Buttons::from_bits_truncate(bits));
                    replay.record(&mut script, vec![input; frames]);
                    (0..frames).for_each(|_| replay.step(&script, Output::PICTURE).unwrap());
                }
            }
            let mut expected = unbroken(&script, replay.now());
            prop_assert_eq!(replay.console().state_hash(), expected.state_hash());
            prop_assert_eq!(replay.picture(), expected.picture());
        }
    }
}

#[test]
fn the_surroundings_of_neighbouring_moments_have_no_frame_twice() {
    let rom = Rom::load(DEMO).unwrap();
    let mut tree = MomentTree::new(rom.hash(), Setup::of(&rom), StateHash([0; 16]));
    for (parent, frames) in [(0, 100), (1, 30), (2, 30), (1, 90)] {
        let inputs = std::iter::repeat_n(Input::default(), frames).collect();
        tree.push(MomentNumber(parent), inputs, StateHash([0; 16]));
    }
    let mut surroundings = crate::Surroundings::default();
    let mut around = |number| {
        let stretches = surroundings.of(&tree, MomentNumber(number)).into_iter();
        Vec::from_iter(stretches.map(|of| (of.toward.0, of.frames)))
    };
    assert_eq!(around(1), [(2, 68..=130), (4, 101..=132)]);
    assert_eq!(around(2), [(3, 131..=160)]);
    assert_eq!(around(3), []);
}
