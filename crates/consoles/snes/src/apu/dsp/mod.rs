//! The DSP: eight sample voices, noise and echo.
//!
//! It runs in batches between register accesses, one voice at a time. When no sound is wanted it
//! leaves out only the arithmetic that cannot reach a register or RAM.

mod echo;
mod envelope;
mod gauss;
mod voice;

use moments_emulator::registers;

use super::Ram;
use echo::{Echo, EchoControls};
use envelope::{COUNTER_RANGE, until_firing};
use voice::{Controls, Voice};

/// The most samples in a batch.
const BATCH: usize = 64;

// Registers. The first three are followed at $10 by the right side's.
const MAIN_VOLUME: usize = 0x0C;
const ECHO_VOLUME: usize = 0x2C;
const KEY_ON: usize = 0x4C;
const KEY_OFF: usize = 0x5C;
const FLAGS: usize = 0x6C;
const ENDED: usize = 0x7C;
const ECHO_FEEDBACK: usize = 0x0D;
const MODULATED: usize = 0x2D;
const NOISY: usize = 0x3D;
const ECHOED: usize = 0x4D;
const DIRECTORY: usize = 0x5D;
const ECHO_START: usize = 0x6D;
const ECHO_DELAY: usize = 0x7D;

const RESET: u8 = 0x80;
const MUTE: u8 = 0x40;
const ECHO_READ_ONLY: u8 = 0x20;

#[inline(always)]
fn clamp(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// Applies a signed volume, for which 128 would be unity.
#[inline(always)]
fn scale(sample: i16, volume: u8) -> i32 {
    (i32::from(sample) * i32::from(volume as i8)) >> 7
}

#[inline(always)]
fn counter_after(counter: u32, samples: usize) -> u32 {
    let samples = samples as u32;
    if counter >= samples {
        counter - samples
    } else {
        counter + COUNTER_RANGE - samples
    }
}

fn mix(sides: &mut [[i16; BATCH]; 2], samples: &[i16], volumes: [u8; 2]) {
    for (side, volume) in sides.iter_mut().zip(volumes) {
        for (sum, &sample) in side.iter_mut().zip(samples) {
            *sum = clamp(i32::from(*sum) + scale(sample, volume));
        }
    }
}

pub(super) struct Dsp {
    registers: [u8; 128],
    voices: [Voice; 8],
    echo: Echo,
    /// Voices that have been keyed on and not yet polled.
    key_on: u8,
    counter: u32,
    /// A fifteen-bit shift register.
    noise: u16,
    sound: bool,
    samples: Vec<i16>,
}
registers!(Dsp: registers, voices, echo, key_on, counter, noise);

impl Dsp {
    pub fn new() -> Self {
        Self {
            registers: [0; 128],
            voices: Default::default(),
            echo: Echo::default(),
            key_on: 0,
            counter: 0,
            noise: 0,
            sound: false,
            samples: Vec::new(),
        }
    }

    pub fn reset(&mut self) {
        self.registers[FLAGS] = RESET | MUTE | ECHO_READ_ONLY;
        (self.echo, self.key_on, self.counter, self.noise) = (Echo::default(), 0, 0, 0x4000);
    }

    pub fn restored(&mut self) {
        self.counter %= COUNTER_RANGE;
        self.voices.iter_mut().for_each(Voice::restored);
    }

    pub fn start_frame(&mut self, sound: bool) {
        self.sound = sound;
        self.samples.clear();
    }

    pub fn samples(&self) -> &[i16] {
        &self.samples
    }

    /// Whether a register is ENVX, OUTX or ENDX.
    pub fn changes_by_itself(address: u8) -> bool {
        matches!(address & 15, 8 | 9) || usize::from(address & 0x7F) == ENDED
    }

    pub fn read(&self, address: u8) -> u8 {
        let address = usize::from(address & 0x7F);
        match (address, address & 15) {
            (ENDED, _) => self
                .voices
                .iter()
                .rev()
                .fold(0, |bits, voice| bits << 1 | u8::from(voice.ended)),
            (_, readout @ (8 | 9)) => self.voices[address >> 4].readouts[readout - 8],
            _ => self.registers[address],
        }
    }

    /// Whether a write would change anything. Addresses from `$80` are read-only mirrors.
    pub fn write_matters(&self, address: u8, value: u8) -> bool {
        match usize::from(address) {
            0x80.. => false,
            ENDED => true,
            KEY_ON if value != 0 => true,
            address => self.registers[address] != value,
        }
    }

    pub fn write(&mut self, address: u8, value: u8) {
        let address = usize::from(address & 0x7F);
        self.registers[address] = value;
        match address {
            KEY_ON => self.key_on = value,
            ENDED => self.voices.iter_mut().for_each(|voice| voice.ended = false),
            _ => {}
        }
    }

    /// The start and the length of the RAM that the echo may write, until a register changes.
    pub fn written_ram(&self) -> (u16, u32) {
        if self.registers[FLAGS] & ECHO_READ_ONLY != 0 {
            return (0, 0);
        }
        (
            u16::from(self.registers[ECHO_START]) << 8,
            self.echo.reach(self.registers[ECHO_DELAY]),
        )
    }

    pub fn run(&mut self, ram: &mut Ram, mut samples: usize, ram_writable: bool) {
        while samples > 0 {
            let count = samples.min(BATCH);
            self.run_batch(ram, count, ram_writable);
            samples -= count;
        }
    }

    fn run_batch(&mut self, ram: &mut Ram, count: usize, ram_writable: bool) {
        let flags = self.registers[FLAGS] | if ram_writable { 0 } else { ECHO_READ_ONLY };
        let audible = self.sound && flags & MUTE == 0;
        let echo_volumes = [
            self.registers[ECHO_VOLUME],
            self.registers[ECHO_VOLUME + 0x10],
        ];
        let (mut main, mut echo) = ([[0; BATCH]; 2], [[0; BATCH]; 2]);
        self.run_voices(
            ram,
            count,
            audible.then_some(&mut main),
            (flags & ECHO_READ_ONLY == 0).then_some(&mut echo),
        );

        let controls = EchoControls {
            start: u16::from(self.registers[ECHO_START]) << 8,
            delay: self.registers[ECHO_DELAY],
            feedback: self.registers[ECHO_FEEDBACK],
            coefficients: std::array::from_fn(|tap| self.registers[tap * 0x10 + 0x0F]),
            writes: flags & ECHO_READ_ONLY == 0,
        };
        self.echo.run(
            &controls,
            ram,
            &mut echo,
            count,
            audible && echo_volumes != [0; 2],
        );

        if count > 1 || self.counter & 1 != 0 {
            self.key_on = 0;
        }
        self.counter = counter_after(self.counter, count);

        if self.sound {
            let start = self.samples.len();
            self.samples.resize(start + 2 * count, 0);
            if audible {
                for (at, pair) in self.samples[start..]
                    .as_chunks_mut::<2>()
                    .0
                    .iter_mut()
                    .enumerate()
                {
                    *pair = [0, 1].map(|side| {
                        let dry =
                            scale(main[side][at], self.registers[MAIN_VOLUME + 0x10 * side]) as i16;
                        dry.saturating_add(scale(echo[side][at], echo_volumes[side]) as i16)
                    });
                }
            }
        }
    }

    /// Runs the voices, and adds them to those of the two mixes that are given.
    fn run_voices(
        &mut self,
        ram: &Ram,
        count: usize,
        mut main: Option<&mut [[i16; BATCH]; 2]>,
        mut echo: Option<&mut [[i16; BATCH]; 2]>,
    ) {
        let noise = self.run_noise(count);
        let global = &self.registers;
        let (mut output, mut previous) = (&mut [0; BATCH], &mut [0; BATCH]);
        for (number, (voice, own)) in self
            .voices
            .iter_mut()
            .zip(global.as_chunks::<16>().0)
            .enumerate()
        {
            let selected = |mask: u8| mask >> number & 1 != 0;
            let controls = Controls {
                ram,
                pitch: u32::from(u16::from_le_bytes([own[2], own[3] & 0x3F])),
                envelope: [own[5], own[6], own[7]],
                directory_entry: (u16::from(global[DIRECTORY]) << 8)
                    .wrapping_add(4 * u16::from(own[4])),
                key_on: selected(self.key_on),
                key_off: selected(global[KEY_OFF]),
                reset: global[FLAGS] & RESET != 0,
                counter: self.counter,
                modulator: selected(global[MODULATED] & !1).then_some(&previous[..]),
                noise: selected(global[NOISY]).then_some(&noise),
            };
            let volumes = [own[0], own[1]];
            let mixed = volumes != [0; 2] && !voice.is_off() | controls.key_on;
            let mixes = [
                main.as_deref_mut(),
                echo.as_deref_mut().filter(|_| selected(global[ECHOED])),
            ];
            let heard =
                (mixed && mixes.iter().any(Option::is_some)) || selected(global[MODULATED] >> 1);
            voice.run(&controls, &mut output[..count], heard);
            for sides in mixes.into_iter().flatten().filter(|_| mixed) {
                mix(sides, &output[..count], volumes);
            }
            std::mem::swap(&mut output, &mut previous);
        }
    }

    fn run_noise(&mut self, count: usize) -> [i16; BATCH] {
        let rate = self.registers[FLAGS] & 31;
        let mut noise = [(self.noise << 1) as i16; BATCH];
        if rate != 0 {
            for (at, sample) in noise[..count].iter_mut().enumerate() {
                if until_firing(rate, counter_after(self.counter, at + 1)) == Some(0) {
                    self.noise = (self.noise ^ self.noise >> 1) << 14 & 0x4000 | self.noise >> 1;
                }
                *sample = (self.noise << 1) as i16;
            }
        }
        noise
    }
}
