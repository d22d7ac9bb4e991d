//! A voice's volume envelope, and the rates that pace it and the noise.

use moments_emulator::registers;

/// The shared counter runs down through this many values, a multiple of every period.
pub(super) const COUNTER_RANGE: u32 = 0x7800;
const FULL: i32 = 0x7FF;

/// Samples until a rate next fires, 0 being now; `None` for rate 0, which never does.
#[inline(always)]
pub(super) fn until_firing(rate: u8, counter: u32) -> Option<u32> {
    match rate {
        0 => None,
        // Periods run 2048, 1536, 1280, and halve every three rates. The three series are out of step.
        1..30 => {
            let (period, offset) =
                [(2048, 0), (1536, 1040), (1280, 536)][usize::from(rate - 1) % 3];
            Some((counter + offset) % (period >> ((rate - 1) / 3)))
        }
        30 => Some(counter % 2),
        _ => Some(0),
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Release,
    Attack,
    Decay,
    Sustain,
}
registers!(enum Phase: Release, Attack, Decay, Sustain);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Envelope {
    pub phase: Phase,
    /// Eleven bits.
    pub level: u16,
    /// Whether the last level computed, applied or not, was past the knee of the bent line.
    past_knee: bool,
}
registers!(Envelope: phase, level, past_knee);

impl Envelope {
    pub fn start(&mut self) {
        (self.level, self.past_knee) = (0, false);
    }

    pub fn cut(&mut self) {
        (self.phase, self.level) = (Phase::Release, 0);
    }

    pub fn is_silent(&self) -> bool {
        self.phase == Phase::Release && self.level == 0
    }

    /// Runs one sample, given the voice's ADSR1, ADSR2 and GAIN. Returns for how many more it is
    /// sure to stay as it is now.
    #[inline(always)]
    pub fn step(&mut self, [adsr1, adsr2, gain]: [u8; 3], counter: u32) -> u32 {
        let before = *self;
        if self.phase == Phase::Release {
            self.level = self.level.saturating_sub(8);
            return if self.level == 0 { u32::MAX } else { 0 };
        }
        let level = i32::from(self.level);
        let decayed = level - 1 - ((level - 1) >> 8);
        let adsr = adsr1 & 0x80 != 0;
        let (next, rate) = match (adsr, self.phase, gain >> 5) {
            (true, Phase::Attack, _) if adsr1 & 15 == 15 => (level + 1024, 31),
            (true, Phase::Attack, _) => (level + 32, (adsr1 & 15) * 2 + 1),
            (true, Phase::Decay, _) => (decayed, (adsr1 >> 4 & 7) * 2 + 16),
            (true, ..) => (decayed, adsr2 & 31),
            (.., 0..4) => (i32::from(gain) * 16, 31),
            (.., 4) => (level - 32, gain & 31),
            (.., 5) => (decayed, gain & 31),
            (.., 7) if self.past_knee => (level + 8, gain & 31),
            _ => (level + 32, gain & 31),
        };
        // The phase follows the computed level even on samples when the rate does not apply it.
        let sustain_level = if adsr { adsr2 } else { gain } >> 5;
        if self.phase == Phase::Decay && next >> 8 == i32::from(sustain_level) {
            self.phase = Phase::Sustain;
        }
        if self.phase == Phase::Attack && !(0..=FULL).contains(&next) {
            self.phase = Phase::Decay;
        }
        self.past_knee = !(0..0x600).contains(&next);
        let wait = until_firing(rate, counter);
        if wait == Some(0) {
            self.level = next.clamp(0, FULL) as u16;
        }
        match wait {
            _ if *self != before => 0,
            Some(wait @ 1..) => wait - 1,
            _ => u32::MAX,
        }
    }
}
