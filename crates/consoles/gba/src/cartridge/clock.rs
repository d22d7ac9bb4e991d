//! The S-3511 clock, and the port of three pins that it is on. It counts emulated time, from the
//! start of 1 January 2000.

use moments_emulator::registers;

const CLOCK: u8 = 1 << 0;
const DATA: u8 = 1 << 1;
const SELECT: u8 = 1 << 2;

/// Commands, with their first bit lowest.
const RESET: u8 = 0;
const DATE_AND_TIME: u8 = 2;
const CONTROL: u8 = 4;
const TIME: u8 = 6;

const HAS_24_HOURS: u8 = 1 << 6;
const DAY: u64 = 24 * 60 * 60;
/// The year has two digits.
const CENTURY: u64 = 36_525 * DAY;
/// 1 January 2000 was a Saturday.
const FIRST_WEEKDAY: u64 = 6;

#[derive(Default)]
pub(super) struct Clock {
    pins: u8,
    /// The pins that the console drives.
    outputs: u8,
    pub is_readable: bool,
    /// The bits that have passed since the chip was selected.
    bits: u8,
    /// The command, then its arguments.
    message: [u8; 8],
    /// This differs from the control register in `HAS_24_HOURS`, which starts set.
    control: u8,
    /// The clock's seconds at power-on.
    start: u64,
}

registers!(Clock: pins, outputs, is_readable, bits, message, control, start);

fn days_in(year: u64, month: u64) -> u64 {
    match month {
        2 => 28 + u64::from(year.is_multiple_of(4)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Each year and month of the century.
fn months() -> impl Iterator<Item = (u64, u64)> {
    (0..100).flat_map(|year| (1..=12).map(move |month| (year, month)))
}

impl Clock {
    /// What its battery keeps when the console is turned off.
    pub fn kept(&self, now: u64) -> Self {
        Self {
            control: self.control,
            start: self.seconds(now),
            ..Self::default()
        }
    }

    fn seconds(&self, now: u64) -> u64 {
        (self.start % CENTURY + (now >> 24)) % CENTURY
    }

    fn set_seconds(&mut self, seconds: u64, now: u64) {
        self.start = (seconds + CENTURY - (now >> 24) % CENTURY) % CENTURY;
    }

    /// Year, month, day, day of the week, hour, minute and second, in BCD.
    fn date_and_time(&self, now: u64) -> [u8; 7] {
        let (days, time) = (self.seconds(now) / DAY, self.seconds(now) % DAY);
        let (mut day, mut found) = (days, (0, 1));
        for (year, month) in months() {
            found = (year, month);
            let Some(rest) = day.checked_sub(days_in(year, month)) else {
                break;
            };
            day = rest;
        }
        let hours = if self.control & HAS_24_HOURS == 0 {
            24
        } else {
            12
        };
        let (weekday, hour) = ((days + FIRST_WEEKDAY) % 7, time / 3600 % hours);
        let fields = [
            found.0,
            found.1,
            day + 1,
            weekday,
            hour,
            time / 60 % 60,
            time % 60,
        ];
        let mut digits = fields.map(|field| (field / 10 * 16 + field % 10) as u8);
        digits[4] |= u8::from(time >= DAY / 2) << 7;
        digits
    }

    fn set_date_and_time(&mut self, digits: [u8; 7], now: u64) {
        let is_afternoon = digits[4] >> 7 != 0;
        let number = |digits: u8| u64::from(digits / 16 * 10 + digits % 16);
        let [year, month, day, _, _, minute, second] = digits.map(number);
        let hour = match number(digits[4] & 0x3F) {
            hour @ ..12 if is_afternoon => hour + 12,
            hour => hour,
        };
        let earlier = months().take_while(|&other| other < (year, month));
        let days: u64 = earlier.map(|(year, month)| days_in(year, month)).sum();
        let time = hour * 3600 + minute * 60 + second;
        self.set_seconds((days + day.saturating_sub(1)) * DAY + time, now);
    }

    /// `offset` is from the port's first register.
    pub fn read(&self, offset: u32) -> u8 {
        match offset {
            0 => self.pins,
            2 => self.outputs,
            4 => self.is_readable.into(),
            _ => 0,
        }
    }

    pub fn write(&mut self, offset: u32, value: u8, now: u64) {
        match offset {
            0 => {
                let before = self.pins;
                self.pins = before & !self.outputs | value & self.outputs;
                if self.pins & SELECT == 0 {
                    (self.bits, self.message) = Default::default();
                } else if self.pins & !before & CLOCK != 0 && before & SELECT != 0 {
                    self.pass_bit(now);
                }
            }
            2 => self.outputs = value & 15,
            4 => self.is_readable = value & 1 != 0,
            _ => {}
        }
    }

    fn pass_bit(&mut self, now: u64) {
        let (byte, bit) = (usize::from(self.bits / 8), self.bits % 8);
        if byte >= self.message.len() {
            return;
        }
        self.bits += 1;
        let is_read = self.message[0] >> 7 != 0;
        if is_read && byte > 0 {
            self.pins = self.pins & !DATA | (self.message[byte] >> bit & 1) << 1;
            return;
        }
        self.message[byte] |= (self.pins & DATA) >> 1 << bit;
        if bit < 7 {
            return;
        }
        let [command, arguments @ ..] = self.message;
        let mut present = self.date_and_time(now);
        match (command >> 4 & 7, command >> 7 != 0, byte) {
            (RESET, _, 0) => {
                self.control = HAS_24_HOURS;
                self.set_seconds(0, now);
            }
            (CONTROL, true, _) => self.message[1] = self.control ^ HAS_24_HOURS,
            (DATE_AND_TIME, true, _) => self.message[1..].copy_from_slice(&present),
            (TIME, true, _) => self.message[1..4].copy_from_slice(&present[4..]),
            (_, true, _) => self.message[1..].fill(0xFF),
            (CONTROL, _, 1) => self.control = arguments[0] & 0x6A ^ HAS_24_HOURS,
            (DATE_AND_TIME, _, 7) => self.set_date_and_time(arguments, now),
            (TIME, _, 3) => {
                present[4..].copy_from_slice(&arguments[..3]);
                self.set_date_and_time(present, now);
            }
            _ => {}
        }
    }
}
