//! The interrupt controller, halting, and the keypad.

use moments_emulator::registers;

pub(super) const VBLANK: u16 = 1 << 0;
pub(super) const HBLANK: u16 = 1 << 1;
pub(super) const VCOUNT: u16 = 1 << 2;
pub(super) const TIMER_0: u16 = 1 << 3;
pub(super) const SERIAL: u16 = 1 << 7;
pub(super) const DMA_0: u16 = 1 << 8;
const KEYPAD: u16 = 1 << 12;
const ALL: u16 = 0x3FFF;

/// Cycles from a request until the processor takes notice.
const DELAY: u64 = 3;
const ALL_KEYS: u16 = 0x3FF;

#[derive(Default)]
pub(crate) struct Interrupts {
    /// `IE`.
    pub(super) enabled: u16,
    /// `IF`.
    pub(super) requested: u16,
    /// `IME`.
    pub(super) master: bool,
    /// When the processor sees the requests that are enabled, if there are any.
    seen_at: u64,
    /// The requests that end the halt, or none if the processor runs.
    awaited: u16,
    /// A set bit is a held button.
    keys: u16,
    /// `KEYCNT`.
    pub(super) key_control: u16,
    /// `POSTFLG`.
    pub has_booted: bool,
}

registers!(Interrupts: enabled, requested, master, seen_at, awaited, keys, key_control, has_booted);

impl Interrupts {
    fn pending(&self) -> u16 {
        self.enabled & self.requested
    }

    pub fn reach_cpu(&self, now: u64) -> bool {
        self.master && self.pending() != 0 && now >= self.seen_at
    }

    /// When the processor will see what is on its way to it.
    pub(super) fn due(&self, now: u64) -> u64 {
        if self.pending() != 0 && self.seen_at > now {
            self.seen_at
        } else {
            u64::MAX
        }
    }

    pub(super) fn request(&mut self, sources: u16, at: u64) {
        if self.pending() == 0 {
            self.seen_at = at + DELAY;
        }
        self.requested |= sources;
    }

    pub(super) fn enable(&mut self, sources: u16, now: u64) {
        self.request(0, now);
        self.enabled = sources & ALL;
    }

    pub(super) fn set_master(&mut self, master: bool, now: u64) {
        if master && !self.master {
            self.seen_at = self.seen_at.max(now + DELAY - 1);
        }
        self.master = master;
    }

    pub fn is_halted(&self) -> bool {
        self.awaited != 0
    }

    /// The clocks of a real console stand still in the deeper sleep. Here only their requests are
    /// ignored.
    pub(super) fn halt(&mut self, is_stop: bool) {
        self.awaited = if is_stop { KEYPAD | SERIAL } else { ALL };
    }

    pub(super) fn wake_if_due(&mut self, now: u64) {
        if self.pending() & self.awaited != 0 && now >= self.seen_at {
            self.awaited = 0;
        }
    }

    /// `KEYINPUT`.
    pub(super) fn released_keys(&self) -> u16 {
        !self.keys & ALL_KEYS
    }

    pub(super) fn hold_keys(&mut self, keys: u16, now: u64) {
        self.keys = keys;
        self.check_keys(now);
    }

    pub(super) fn check_keys(&mut self, now: u64) {
        let chosen = self.key_control & ALL_KEYS;
        let held = self.keys & chosen;
        let needs_all = self.key_control & 1 << 15 != 0;
        if self.key_control & 1 << 14 != 0 && held != 0 && (held == chosen || !needs_all) {
            self.request(KEYPAD, now);
        }
    }

    /// Forgets when things happened, once that no longer matters.
    pub(super) fn settle(&mut self, now: u64) {
        self.seen_at = self.seen_at.clamp(now, now + DELAY);
    }
}
