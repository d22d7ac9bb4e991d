//! The four voices that come from the Game Boy.

use moments_emulator::registers;

use super::SAMPLE_CYCLES;

/// A voice's registers. The first has the sweep, or the wave's banks.
const SPECIAL: usize = 0;
const SHAPE: usize = 1;
const PITCH: usize = 2;

const HAS_LENGTH: u16 = 1 << 14;
const RESTARTS: u16 = 1 << 15;
const HIGHEST_PITCH: u16 = 0x7FF;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Sweeping,
    Square,
    Wave,
    Noise,
}

impl Kind {
    fn longest(self) -> u16 {
        if self == Self::Wave { 256 } else { 64 }
    }
}

#[derive(Default)]
pub(super) struct Voice {
    registers: [u16; 3],
    pub is_playing: bool,
    /// Steps until it stops, until its volume changes, and until its pitch does.
    length: u16,
    envelope_wait: u8,
    sweep_wait: u8,
    volume: u8,
}

registers!(Voice: registers, is_playing, length, envelope_wait, sweep_wait, volume);

impl Voice {
    pub fn read(&self, kind: Kind, register: usize) -> u16 {
        let readable = match kind {
            Kind::Sweeping | Kind::Square => [0x7F, 0xFFC0, 0x4000],
            Kind::Wave => [0xE0, 0xE000, 0x4000],
            Kind::Noise => [0, 0xFF00, 0x40FF],
        };
        self.registers[register] & readable[register]
    }

    /// Says whether the voice starts again.
    pub fn write(&mut self, kind: Kind, register: usize, value: u16, mask: u16) -> bool {
        self.registers[register] = self.registers[register] & !mask | value & mask;
        if register == SHAPE && mask & 0xFF != 0 {
            self.length = kind.longest() - value % kind.longest();
        }
        let restarts = register == PITCH && value & mask & RESTARTS != 0;
        if restarts {
            self.is_playing = true;
            if self.length == 0 {
                self.length = kind.longest();
            }
            self.volume = (self.registers[SHAPE] >> 12) as u8;
            self.envelope_wait = self.envelope_period();
            self.sweep_wait = self.sweep_period();
        }
        self.is_playing &= match kind {
            Kind::Wave => self.registers[SPECIAL] & 0x80 != 0,
            _ => self.registers[SHAPE] >> 11 != 0,
        };
        restarts
    }

    pub fn wave_bank(&self) -> usize {
        usize::from(self.registers[SPECIAL] >> 6 & 1)
    }

    fn envelope_period(&self) -> u8 {
        (self.registers[SHAPE] >> 8 & 7) as u8
    }

    fn sweep_period(&self) -> u8 {
        (self.registers[SPECIAL] >> 4 & 7) as u8
    }

    fn pitch(&self) -> u16 {
        self.registers[PITCH] & HIGHEST_PITCH
    }

    /// One of the eight steps of a round.
    pub fn step(&mut self, kind: Kind, step: u64) {
        if step.is_multiple_of(2) && self.registers[PITCH] & HAS_LENGTH != 0 && self.length > 0 {
            self.length -= 1;
            self.is_playing &= self.length > 0;
        }
        if !self.is_playing {
            return;
        }
        let (sweep, envelope) = (self.sweep_period(), self.envelope_period());
        if kind == Kind::Sweeping && step % 4 == 2 && has_elapsed(&mut self.sweep_wait, sweep) {
            self.sweep();
        }
        if kind != Kind::Wave && step == 7 && has_elapsed(&mut self.envelope_wait, envelope) {
            let change = if self.registers[SHAPE] & 1 << 11 != 0 {
                1
            } else {
                -1
            };
            self.volume = self.volume.saturating_add_signed(change).min(15);
        }
    }

    fn sweep(&mut self) {
        let shift = self.registers[SPECIAL] & 7;
        let pitch = match self.registers[SPECIAL] & 8 {
            0 => self.pitch() + (self.pitch() >> shift),
            _ => self.pitch() - (self.pitch() >> shift),
        };
        if pitch > HIGHEST_PITCH {
            self.is_playing = false;
        } else if shift > 0 {
            self.registers[PITCH] = self.registers[PITCH] & !HIGHEST_PITCH | pitch;
        }
    }

    /// Cycles from one value of its waveform to the next.
    fn period(&self, kind: Kind) -> u32 {
        let noise = u32::from(self.registers[PITCH]);
        match kind {
            Kind::Sweeping | Kind::Square => 16 * u32::from(2048 - self.pitch()),
            Kind::Wave => 8 * u32::from(2048 - self.pitch()),
            Kind::Noise => ((noise & 7) * 64).max(32) << (noise >> 4 & 15),
        }
    }
}

/// Counts down, and starts again. A period of zero never ends.
fn has_elapsed(wait: &mut u8, period: u8) -> bool {
    *wait = wait.saturating_sub(1);
    let has_elapsed = period > 0 && *wait == 0;
    if has_elapsed {
        *wait = period;
    }
    has_elapsed
}

/// Where a voice is in its waveform.
#[derive(Default)]
pub(super) struct Oscillator {
    cycles: u32,
    /// Values so far, or the noise's shift register.
    position: u32,
}

impl Oscillator {
    /// The next sample, from -15 to 15.
    pub fn sample(&mut self, voice: &Voice, kind: Kind, wave: &[u8; 32]) -> i32 {
        let period = voice.period(kind);
        self.cycles += SAMPLE_CYCLES as u32;
        let steps = self.cycles / period;
        self.cycles %= period;
        let [special, shape, pitch] = voice.registers;
        let is_high = match kind {
            Kind::Sweeping | Kind::Square => {
                self.position = (self.position + steps) % 8;
                self.position < [1, 2, 4, 6][usize::from(shape >> 6 & 3)]
            }
            Kind::Noise => {
                let taps = if pitch & 8 != 0 { 0x60 } else { 0x6000 };
                if self.position == 0 {
                    self.position = taps & (taps << 1);
                }
                for _ in 0..steps.min(16) {
                    self.position = (self.position >> 1) ^ ((self.position & 1) * taps);
                }
                self.position & 1 != 0
            }
            Kind::Wave => {
                let digits = if special & 0x20 != 0 { 64 } else { 32 };
                self.position = (self.position + steps) % digits;
                let at = (self.position as usize + voice.wave_bank() * 32) % 64;
                let digit = wave[at / 2] >> (4 - at % 2 * 4) & 15;
                let quarters = [0, 4, 2, 1, 3, 3, 3, 3][usize::from(shape >> 13)];
                return (i32::from(digit) * 2 - 15) * quarters / 4;
            }
        };
        i32::from(voice.volume & 15) * if is_high { 1 } else { -1 }
    }
}
