//! One of the eight voices: BRR decoding, pitch and interpolation.

use moments_emulator::registers;

use super::envelope::{Envelope, Phase};
use super::gauss::WEIGHTS;
use super::{Ram, clamp, counter_after};

/// A position counts 4096ths of a sample; past this, four more samples are decoded.
const GROUP: u32 = 0x4000;
const BLOCK_BYTES: u16 = 9;
const KEY_ON_DELAY: u8 = 5;

/// What a voice reads during a batch of samples, none of which changes within it.
pub(super) struct Controls<'a> {
    pub ram: &'a Ram,
    pub pitch: u32,
    /// ADSR1, ADSR2 and GAIN.
    pub envelope: [u8; 3],
    /// The address of the sample's start and loop addresses.
    pub directory_entry: u16,
    pub key_on: bool,
    pub key_off: bool,
    pub reset: bool,
    /// The rate counter before the batch. Keys are polled on samples that make it even.
    pub counter: u32,
    /// The previous voice's output, if it modulates this one's pitch.
    pub modulator: Option<&'a [i16]>,
    /// The noise, if it replaces this voice's sample.
    pub noise: Option<&'a [i16]>,
}

impl Controls<'_> {
    fn byte(&self, address: u16) -> u8 {
        self.ram[usize::from(address)]
    }

    fn directory(&self, offset: u16) -> u16 {
        u16::from_le_bytes(
            [0, 1].map(|byte| self.byte(self.directory_entry.wrapping_add(offset + byte))),
        )
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Voice {
    envelope: Envelope,
    /// The last twelve samples decoded, oldest first.
    samples: [i16; 12],
    position: u16,
    block: u16,
    /// Which of the block's four groups of four samples is next.
    group: u8,
    delay: u8,
    /// This voice's bit of ENDX.
    pub ended: bool,
    /// ENVX and OUTX.
    pub readouts: [u8; 2],
}
registers!(Voice: envelope, samples, position, block, group, delay, ended, readouts);

impl Voice {
    pub fn restored(&mut self) {
        self.envelope.level &= 0x7FF;
        self.position &= 0x7FFF;
        self.group %= 4;
    }

    /// Whether the voice is silent until it is keyed on.
    pub fn is_off(&self) -> bool {
        self.envelope.is_silent() && self.delay == 0
    }

    /// Runs for `out.len()` samples. Unless `heard`, what is left in `out` is meaningless.
    pub fn run(&mut self, controls: &Controls, out: &mut [i16], heard: bool) {
        let mut key_on = controls.key_on;
        let mut at = 0;
        while at < out.len() {
            let settled = !key_on && controls.modulator.is_none();
            if settled && self.is_off() {
                if heard {
                    out[at..].fill(0);
                }
                return self.run_silently(controls, (out.len() - at) as u32);
            }
            let steady;
            (out[at], steady) = self.step(controls, at, &mut key_on);
            at += 1;
            // The last sample is left to `step`, which sets the readouts.
            let end = at.saturating_add(steady as usize).min(out.len() - 1);
            if at < end && settled && !controls.key_off && !self.is_off() {
                at = self.coast(controls, out, at..end, heard);
            }
        }
    }

    /// One sample in full. Returns it, and for how many more the envelope stays as it is.
    #[inline(always)]
    fn step(&mut self, controls: &Controls, at: usize, key_on: &mut bool) -> (i16, u32) {
        let mut pitch = controls.pitch as i32;
        if let Some(modulator) = controls.modulator {
            pitch += (i32::from(modulator[at] >> 5) * pitch) >> 10;
        }
        let starting = self.delay == KEY_ON_DELAY;
        if starting {
            (self.block, self.group) = (controls.directory(0), 0);
        }
        if self.delay > 0 {
            // Three of the five samples of delay each decode a group, which fills the buffer.
            self.delay -= 1;
            self.position = if self.delay & 3 != 0 { GROUP as u16 } else { 0 };
            self.envelope.start();
            pitch = 0;
        }

        let output = self.output(controls, at);
        self.readouts = [(self.envelope.level >> 4) as u8, (output >> 8) as u8];

        if controls.reset || (!starting && self.at_last_block(controls)) {
            self.envelope.cut();
        }
        let counter = counter_after(controls.counter, at + 1);
        if counter & 1 == 0 {
            if controls.key_off {
                self.envelope.phase = Phase::Release;
            }
            if std::mem::take(key_on) {
                (self.delay, self.envelope.phase) = (KEY_ON_DELAY, Phase::Attack);
            }
        }
        let steady = if self.delay == 0 {
            self.envelope.step(controls.envelope, counter)
        } else {
            0
        };

        if u32::from(self.position) >= GROUP {
            // Nothing can hear what a voice that is off decodes: key-on refills the buffer.
            if !self.is_off() {
                self.decode_group(controls);
            }
            self.next_group(controls);
        }
        self.position = (u32::from(self.position) % GROUP + pitch as u32).min(2 * GROUP - 1) as u16;
        self.ended &= self.delay != KEY_ON_DELAY;
        (output, steady)
    }

    /// Runs samples during which only the position moves. Stops early, returning where, on
    /// reaching a block that ends the sound.
    #[inline(always)]
    fn coast(
        &mut self,
        controls: &Controls,
        out: &mut [i16],
        span: std::ops::Range<usize>,
        heard: bool,
    ) -> usize {
        if self.at_last_block(controls) {
            return span.start;
        }
        for at in span.clone() {
            if heard {
                out[at] = self.output(controls, at);
            }
            let position = u32::from(self.position);
            self.position = (position % GROUP + controls.pitch) as u16;
            if position >= GROUP {
                self.decode_group(controls);
                self.next_group(controls);
                if self.at_last_block(controls) {
                    return at + 1;
                }
            }
        }
        span.end
    }

    /// A voice that is off still walks its blocks, which shows in ENDX.
    fn run_silently(&mut self, controls: &Controls, samples: u32) {
        let before_last = u32::from(self.position) + controls.pitch * (samples - 1);
        for _ in 0..before_last / GROUP {
            self.next_group(controls);
        }
        self.position = (before_last % GROUP + controls.pitch) as u16;
        self.readouts = [0; 2];
    }

    /// A block that ends the sample without looping silences the voice as soon as it is reached.
    #[inline(always)]
    fn at_last_block(&self, controls: &Controls) -> bool {
        controls.byte(self.block) & 3 == 1
    }

    #[inline(always)]
    fn output(&self, controls: &Controls, at: usize) -> i16 {
        let sample = match controls.noise {
            Some(noise) => noise[at],
            None => {
                let weights = &WEIGHTS[usize::from(self.position >> 4) % 256];
                let first = usize::from(self.position >> 12) % 8;
                let tap = |tap: usize| {
                    (i32::from(weights[tap]) * i32::from(self.samples[first + tap])) >> 11
                };
                // The first three taps wrap; only the last addition saturates.
                clamp(i32::from((tap(0) + tap(1) + tap(2)) as i16) + tap(3)) & !1
            }
        };
        ((i32::from(sample) * i32::from(self.envelope.level)) >> 11) as i16 & !1
    }

    #[inline(always)]
    fn decode_group(&mut self, controls: &Controls) {
        let header = controls.byte(self.block);
        let data = self.block.wrapping_add(1 + 2 * u16::from(self.group));
        let nibbles =
            i16::from_be_bytes([controls.byte(data), controls.byte(data.wrapping_add(1))]);
        let (mut older, mut old) = (
            i32::from(self.samples[10] >> 1),
            i32::from(self.samples[11] >> 1),
        );
        self.samples.copy_within(4.., 0);
        for (index, sample) in self.samples[8..].iter_mut().enumerate() {
            let nibble = i32::from(nibbles << (4 * index) >> 12);
            let delta = if header >> 4 <= 12 {
                nibble << (header >> 4) >> 1
            } else {
                nibble >> 3 << 11
            };
            let prediction = match header >> 2 & 3 {
                0 => 0,
                1 => old + (-old >> 4),
                2 => 2 * old + ((-3 * old) >> 5) - older + (older >> 4),
                _ => 2 * old + ((-13 * old) >> 6) - older + ((3 * older) >> 4),
            };
            // Clamped to sixteen bits, then wrapped to fifteen.
            *sample = clamp(delta + prediction) << 1;
            (older, old) = (old, i32::from(*sample >> 1));
        }
    }

    #[inline(always)]
    fn next_group(&mut self, controls: &Controls) {
        self.group = (self.group + 1) % 4;
        if self.group == 0 {
            let ends = controls.byte(self.block) & 1 != 0;
            self.block = if ends {
                controls.directory(2)
            } else {
                self.block.wrapping_add(BLOCK_BYTES)
            };
            self.ended |= ends;
        }
    }
}
