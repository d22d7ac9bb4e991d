//! The vertical-blank NMI, and the IRQ line that the H/V timer shares with the cartridge.

use moments_emulator::registers;

use super::NEVER;
use super::timing::LINE;
use crate::revision::Quirks;

/// The NMI flag rises this long after the line starts.
const NMI_FLAG_DELAY: u32 = 2;
/// For this long after a flag rises, reading it does not clear it.
const HOLD: u32 = 4;
/// The CPU polls before an instruction's last cycle. Where instructions run whole, that cycle is
/// taken to be this long.
const LAST_CYCLE: u32 = 6;
/// When in the line the timer matches: this with no H position, else this plus a dot plus HTIME.
const TIMER_DELAY: u32 = 10;
const LAST_DOT: u16 = 339;

pub(super) struct Interrupts {
    nmi_enabled: bool,
    match_h: bool,
    match_v: bool,
    pub h_time: u16,
    pub v_time: u16,
    /// When the flags of `$4210` and `$4211` rose; `NEVER` while they are clear.
    nmi_flag_at: u32,
    irq_flag_at: u32,
    /// From when a poll finds each interrupt; `NEVER` while none is pending.
    pub nmi_at: u32,
    pub irq_at: u32,
    /// It is stored with the coprocessor.
    pub cartridge_holds_irq: bool,
    /// When the timer matches in this line.
    pub timer_at: u32,
    /// Whether the poll is made after an instruction, to stand for one before its last cycle.
    polled_late: bool,
}
registers!(Interrupts: nmi_enabled, match_h, match_v, h_time, v_time, nmi_flag_at, irq_flag_at, nmi_at, irq_at, timer_at);

impl Interrupts {
    pub fn new(quirks: Quirks) -> Self {
        Self {
            nmi_enabled: false,
            match_h: false,
            match_v: false,
            h_time: 0x1FF,
            v_time: 0x1FF,
            nmi_flag_at: NEVER,
            irq_flag_at: NEVER,
            nmi_at: NEVER,
            irq_at: NEVER,
            cartridge_holds_irq: false,
            timer_at: NEVER,
            polled_late: quirks.cpu_runs_whole_instructions,
        }
    }

    pub fn reset(&mut self) {
        (self.nmi_enabled, self.match_h, self.match_v) = (false, false, false);
        (self.nmi_flag_at, self.irq_flag_at) = (NEVER, NEVER);
        (self.nmi_at, self.irq_at, self.timer_at) = (NEVER, NEVER, NEVER);
        self.cartridge_holds_irq = false;
    }

    pub fn raise_cartridge_irq(&mut self, now: u32) {
        self.cartridge_holds_irq = true;
        self.irq_at = self.irq_at.min(now + self.latency());
    }

    pub fn release_cartridge_irq(&mut self) {
        self.cartridge_holds_irq = false;
        self.release_irq();
    }

    /// The line stays low while either source holds it.
    fn release_irq(&mut self) {
        if self.irq_flag_at == NEVER && !self.cartridge_holds_irq {
            self.irq_at = NEVER;
        }
    }

    /// From a flag's rise to the first poll that finds its interrupt.
    fn latency(&self) -> u32 {
        HOLD + if self.polled_late { LAST_CYCLE } else { 0 }
    }

    pub fn move_origin(&mut self, origin: u32) {
        let times = [
            &mut self.nmi_flag_at,
            &mut self.irq_flag_at,
            &mut self.nmi_at,
            &mut self.irq_at,
            &mut self.timer_at,
        ];
        for time in times.into_iter().filter(|time| **time != NEVER) {
            *time = time.saturating_sub(origin);
        }
    }

    /// When the CPU next takes an interrupt that is already pending.
    pub fn next(&self, irq_masked: bool) -> u32 {
        if irq_masked {
            self.nmi_at
        } else {
            self.nmi_at.min(self.irq_at)
        }
    }

    /// Holds pending interrupts back until after `time`.
    pub fn postpone(&mut self, time: u32) {
        self.nmi_at = self.nmi_at.max(time + 1);
        self.irq_at = self.irq_at.max(time + 1);
    }

    pub fn start_vblank(&mut self, now: u32) {
        self.nmi_flag_at = now + NMI_FLAG_DELAY;
        if self.nmi_enabled {
            self.nmi_at = self.nmi_flag_at + self.latency();
        }
    }

    pub fn end_vblank(&mut self) {
        self.nmi_flag_at = NEVER;
    }

    /// Writes `$4200`. Enabling the NMI while its flag is up raises one.
    pub fn set_enables(&mut self, value: u8, now: u32) {
        let nmi_enabled = value & 0x80 != 0;
        if nmi_enabled && !self.nmi_enabled && self.nmi_flag_at != NEVER {
            let raised_at = if self.polled_late {
                now + self.latency()
            } else {
                // The poll that comes at the very end of the write misses it.
                self.nmi_flag_at.saturating_add(HOLD).max(now + 1)
            };
            self.nmi_at = self.nmi_at.min(raised_at);
        } else if !nmi_enabled && !self.polled_late && self.nmi_at > now {
            self.nmi_at = NEVER;
        }
        (self.nmi_enabled, self.match_v, self.match_h) =
            (nmi_enabled, value & 0x20 != 0, value & 0x10 != 0);
        if !self.match_v && !self.match_h {
            self.irq_flag_at = NEVER;
            self.release_irq();
        }
    }

    /// Reads the flag of `$4210`; `None` if it is clear and not about to rise.
    pub fn take_nmi_flag(&mut self, now: u32) -> Option<bool> {
        take_flag(&mut self.nmi_flag_at, now)
    }

    /// Reads the flag of `$4211` in the same way, which also releases the IRQ line.
    pub fn take_irq_flag(&mut self, now: u32) -> Option<bool> {
        let flag = take_flag(&mut self.irq_flag_at, now);
        self.release_irq();
        flag
    }

    /// The line (or every line) and the cycle in it at which the timer matches.
    #[inline(always)]
    fn timer_target(&self) -> Option<(Option<u16>, u32)> {
        let cycle = match (self.match_h, self.match_v) {
            (true, _) if self.h_time <= LAST_DOT => TIMER_DELAY + 4 + 4 * u32::from(self.h_time),
            (false, true) => TIMER_DELAY,
            _ => return None,
        };
        // The delay carries the last dots' matches into the next line.
        let carried = u16::from(cycle >= LINE);
        Some((
            self.match_v.then_some(self.v_time.saturating_add(carried)),
            cycle % LINE,
        ))
    }

    /// Finds this line's match, if it is not before `from`.
    #[inline(always)]
    pub fn arm_timer(&mut self, line: u16, line_start: u32, from: u32) {
        self.timer_at = match self.timer_target() {
            Some((target, cycle))
                if target.is_none_or(|target| target == line) && line_start + cycle >= from =>
            {
                line_start + cycle
            }
            _ => NEVER,
        };
    }

    /// Cancels a match that the last dot of the line before has carried into this one.
    pub fn drop_last_dot(&mut self) {
        if self.match_h && self.h_time == LAST_DOT {
            self.timer_at = NEVER;
        }
    }

    /// No later than the timer's next match in this field.
    pub fn next_match(&self, line: u16, line_start: u32) -> u32 {
        let lines = match self.timer_target() {
            Some((None, _)) => 1,
            Some((Some(target), _)) if target > line => target - line,
            _ => return self.timer_at,
        };
        self.timer_at.min(line_start + u32::from(lines) * LINE - 4)
    }

    /// Whether the timer compares lines alone and this is its line. The IRQ comes when this
    /// becomes true, even through a register write in the middle of the line.
    pub fn matches_whole_line(&self, line: u16) -> bool {
        self.match_v && !self.match_h && self.v_time == line
    }

    pub fn timer_matched(&mut self) {
        self.irq_flag_at = self.timer_at;
        self.irq_at = self.irq_at.min(self.timer_at + self.latency());
        self.timer_at = NEVER;
    }
}

fn take_flag(rose_at: &mut u32, now: u32) -> Option<bool> {
    if *rose_at == NEVER {
        return None;
    }
    let age = now.checked_sub(*rose_at);
    if age >= Some(HOLD) {
        *rose_at = NEVER;
    }
    Some(age.is_some())
}
