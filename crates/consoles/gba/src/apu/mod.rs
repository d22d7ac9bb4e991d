//! Sound: the Game Boy's four voices, two queues of samples, and the mixer.

mod fifo;
mod voice;

use moments_emulator::registers;

use self::{
    fifo::Fifo,
    voice::{Kind, Oscillator, Voice},
};

/// Sample pairs a second.
pub const SAMPLE_RATE: u32 = 32_768;
const SAMPLE_CYCLES: u64 = (1 << 24) / SAMPLE_RATE as u64;
/// Lengths, sweeps and envelopes step 512 times a second.
const STEP_CYCLES: u64 = (1 << 24) / 512;

const SOUNDCNT_L: usize = 0x80;
const SOUNDCNT_H: usize = 0x82;
const SOUNDCNT_X: usize = 0x84;
const SOUNDBIAS: usize = 0x88;
const WAVE_RAM: usize = 0x90;
const FIFO_A: usize = 0xA0;
const FIFO_END: usize = 0xA8;

const KINDS: [Kind; 4] = [Kind::Sweeping, Kind::Square, Kind::Wave, Kind::Noise];

/// The voice and which of its three registers is at an offset.
fn voice_register(offset: usize) -> Option<(usize, usize)> {
    match offset {
        0x60..=0x64 => Some((0, offset / 2 % 4)),
        0x70..=0x74 => Some((2, offset / 2 % 4)),
        0x68 | 0x6C => Some((1, 1 + offset / 4 % 2)),
        0x78 | 0x7C => Some((3, 1 + offset / 4 % 2)),
        _ => None,
    }
}

#[derive(Default)]
pub(crate) struct Apu {
    is_on: bool,
    voices: [Voice; 4],
    /// Two banks.
    wave: [u8; 32],
    fifos: [Fifo; 2],
    voice_mix: u16,
    mix: u16,
    bias: u16,
    /// The time that all of this is right for.
    time: u64,
    /// No program can tell where these are, so they are not part of the state.
    oscillators: [Oscillator; 4],
    /// The mean level of each side, which the output's capacitor takes away.
    offsets: [i32; 2],
    pub mixes: bool,
    pub samples: Vec<i16>,
}

registers!(Apu: is_on, voices, wave, fifos, voice_mix, mix, bias);

impl Apu {
    pub fn new() -> Self {
        Self {
            bias: 0x200,
            ..Self::default()
        }
    }

    /// Goes on from a loaded state.
    pub fn resume(&mut self, now: u64) {
        self.time = now;
        (self.oscillators, self.offsets) = Default::default();
    }

    pub fn run(&mut self, until: u64) {
        while self.time < until {
            let period = if self.mixes {
                SAMPLE_CYCLES
            } else {
                STEP_CYCLES
            };
            let next = (self.time | (period - 1)) + 1;
            self.time = next.min(until);
            if next > until {
                break;
            }
            if next.is_multiple_of(STEP_CYCLES) {
                for (voice, kind) in self.voices.iter_mut().zip(KINDS) {
                    voice.step(kind, next / STEP_CYCLES % 8);
                }
            }
            if self.mixes {
                self.mix_sample();
            }
        }
    }

    fn mix_sample(&mut self) {
        let mut voices = [0; 2];
        for (index, kind) in KINDS.into_iter().enumerate() {
            let voice = &self.voices[index];
            if voice.is_playing {
                let level = self.oscillators[index].sample(voice, kind, &self.wave);
                voices[0] += level * i32::from(self.voice_mix >> (12 + index) & 1);
                voices[1] += level * i32::from(self.voice_mix >> (8 + index) & 1);
            }
        }
        // In each pair of fields, the left side has the higher.
        for (side, field) in [1, 0].into_iter().enumerate() {
            let volume = i32::from(self.voice_mix >> (4 * field) & 7) + 1;
            let mut level = (voices[side] * volume) >> (2 - (self.mix & 3).min(2));
            for (index, fifo) in self.fifos.iter().enumerate() {
                let is_heard = self.is_on && self.mix >> (8 + 4 * index + field) & 1 != 0;
                let gain = i32::from(is_heard) * (2 << (self.mix >> (2 + index) & 1));
                level += i32::from(fifo.playing as i8) * gain;
            }
            let level = ((level + i32::from(self.bias & 0x3FE)).clamp(0, 0x3FF) - 0x200) << 14;
            self.offsets[side] += (level - self.offsets[side]) >> 9;
            self.samples
                .push(((level - self.offsets[side]) >> 9) as i16);
        }
    }

    /// The timer that plays a FIFO.
    pub fn timer_of(&self, fifo: usize) -> Option<usize> {
        (self.is_on).then(|| usize::from(self.mix >> (10 + 4 * fifo) & 1))
    }

    pub fn play_samples(&mut self, fifo: usize, count: u64) {
        self.fifos[fifo].play(count);
    }

    pub fn fill_fifo(&mut self, fifo: usize, word: u32) {
        self.fifos[fifo].write(word as u16, 0xFFFF);
        self.fifos[fifo].write((word >> 16) as u16, 0xFFFF);
    }

    pub fn samples_until_hungry(&self, fifo: usize) -> u64 {
        self.fifos[fifo].samples_until_hungry()
    }

    /// The program reaches the bank that is not chosen for playing.
    fn wave_offset(&self, offset: usize) -> usize {
        (self.voices[2].wave_bank() ^ 1) * 16 + offset - WAVE_RAM
    }

    pub fn read(&mut self, offset: usize, now: u64) -> Option<u16> {
        self.run(now);
        if let Some((voice, register)) = voice_register(offset) {
            return Some(self.voices[voice].read(KINDS[voice], register));
        }
        Some(match offset {
            SOUNDCNT_L => self.voice_mix,
            SOUNDCNT_H => self.mix,
            SOUNDCNT_X => {
                let playing = |index: usize| u16::from(self.voices[index].is_playing) << index;
                u16::from(self.is_on) << 7 | (0..4).map(playing).sum::<u16>()
            }
            SOUNDBIAS => self.bias,
            ..0x8C => 0,
            WAVE_RAM..FIFO_A => {
                u16::from_le_bytes(self.wave.as_chunks().0[self.wave_offset(offset) / 2])
            }
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: usize, value: u16, mask: u16, now: u64) {
        let onto = |old: u16| old & !mask | value & mask;
        if let FIFO_A..FIFO_END = offset {
            return self.fifos[offset / 4 % 2].write(value, mask);
        }
        self.run(now);
        match (offset, voice_register(offset)) {
            (..SOUNDCNT_H, _) if !self.is_on => {}
            (_, Some((voice, register))) => {
                if self.voices[voice].write(KINDS[voice], register, value, mask) {
                    self.oscillators[voice] = Oscillator::default();
                }
            }
            (SOUNDCNT_L, _) => self.voice_mix = onto(self.voice_mix) & 0xFF77,
            (SOUNDCNT_H, _) => {
                self.mix = onto(self.mix) & 0x770F;
                for (fifo, reset) in self.fifos.iter_mut().zip([1 << 11, 1 << 15]) {
                    if value & mask & reset != 0 {
                        fifo.clear();
                    }
                }
            }
            (SOUNDCNT_X, _) => {
                self.is_on = onto(u16::from(self.is_on) << 7) & 0x80 != 0;
                if !self.is_on {
                    (self.voices, self.voice_mix) = Default::default();
                }
            }
            (SOUNDBIAS, _) => self.bias = onto(self.bias) & 0xC3FE,
            (WAVE_RAM..FIFO_A, _) => {
                let at = self.wave_offset(offset) / 2;
                let pair = &mut self.wave.as_chunks_mut().0[at];
                *pair = onto(u16::from_le_bytes(*pair)).to_le_bytes();
            }
            _ => {}
        }
    }
}
