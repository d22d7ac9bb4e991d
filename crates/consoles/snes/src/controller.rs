//! The two controller ports and the devices in them.

use moments_emulator::{Registers, Transfer};

use crate::config::Device;

/// What the players do during one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// Held buttons, from bit 15 down to bit 4: B, Y, Select, Start, Up, Down, Left, Right, A, X, L, R.
    pub pads: [u16; 2],
    /// The other three pads of each port's multitap.
    pub tapped: [[u16; 3]; 2],
    /// The mouse, in whichever port has one.
    pub mouse: Mouse,
}

/// The mouse's motion during one frame, and its buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mouse {
    /// Motion to the right.
    pub dx: i8,
    /// Motion downwards.
    pub dy: i8,
    /// Whether the left button is held.
    pub left: bool,
    /// Whether the right button is held.
    pub right: bool,
}

pub(crate) struct Ports {
    devices: [Device; 2],
    pub input: Input,
    strobe: bool,
    /// Each device's report, next bit highest. Ones follow it.
    shift: [u32; 2],
    mouse_speed: [u8; 2],
    /// The same for a multitap's other pads.
    tapped_shift: [[u32; 3]; 2],
    /// What the automatic read got from the second data lines, which only a multitap drives.
    pub second_words: [u16; 2],
}

impl Registers for Ports {
    fn transfer(&mut self, transfer: &mut Transfer) {
        self.strobe.transfer(transfer);
        self.shift.transfer(transfer);
        self.mouse_speed.transfer(transfer);
        if self.devices.contains(&Device::Multitap) {
            self.tapped_shift.transfer(transfer);
            self.second_words.transfer(transfer);
        }
    }
}

fn pad_report(buttons: u16) -> u32 {
    u32::from(buttons & 0xFFF0) << 16 | 0xFFFF
}

fn shift_out(shift: &mut u32) -> u8 {
    let bit = *shift >> 31;
    *shift = *shift << 1 | 1;
    bit as u8
}

impl Ports {
    pub fn new(devices: [Device; 2]) -> Self {
        Self {
            devices,
            input: Input::default(),
            strobe: false,
            shift: [0; 2],
            mouse_speed: [0; 2],
            tapped_shift: [[0; 3]; 2],
            second_words: [0; 2],
        }
    }

    /// Drives the latch line. Devices load their reports while it is high.
    pub fn set_strobe(&mut self, high: bool) {
        if self.strobe && !high {
            self.shift = [self.report(0), self.report(1)];
            self.tapped_shift = self.input.tapped.map(|pads| pads.map(pad_report));
            // Latching empties the mouse's motion counters.
            (self.input.mouse.dx, self.input.mouse.dy) = (0, 0);
        }
        self.strobe = high;
    }

    /// Clocks a port once, and gives its two data lines. Bit 6 or 7 of `pins` chooses between the
    /// first two pads of a multitap and the other two.
    pub fn read_lines(&mut self, port: usize, pins: u8) -> u8 {
        let [second, third, fourth] = &mut self.tapped_shift[port];
        match (self.devices[port], self.strobe) {
            (Device::None, _) => 0,
            // This is how games detect it.
            (Device::Multitap, true) => 0b10,
            (Device::Multitap, false) if pins & 0x40 << port != 0 => {
                shift_out(&mut self.shift[port]) | shift_out(second) << 1
            }
            (Device::Multitap, false) => shift_out(third) | shift_out(fourth) << 1,
            (device, true) => {
                if device == Device::Mouse {
                    self.mouse_speed[port] = (self.mouse_speed[port] % 3 + 1) % 3;
                }
                (self.report(port) >> 31) as u8
            }
            (_, false) => shift_out(&mut self.shift[port]),
        }
    }

    /// The automatic read: a latch pulse, then sixteen bits from each port.
    pub fn read_words(&mut self, pins: u8) -> [u16; 2] {
        let held = self.strobe;
        self.set_strobe(true);
        self.set_strobe(held);
        [0, 1].map(|port| {
            let (mut first, mut second) = (0, 0);
            for _ in 0..16 {
                let lines = u16::from(self.read_lines(port, pins));
                (first, second) = (first << 1 | lines & 1, second << 1 | lines >> 1);
            }
            self.second_words[port] = second;
            first
        })
    }

    fn report(&self, port: usize) -> u32 {
        match self.devices[port] {
            Device::None => 0,
            Device::Pad | Device::Multitap => pad_report(self.input.pads[port]),
            Device::Mouse => {
                let Mouse {
                    dx,
                    dy,
                    left,
                    right,
                } = self.input.mouse;
                let motion = |delta: i8| u8::from(delta < 0) << 7 | delta.unsigned_abs().min(127);
                let status = u8::from(right) << 7
                    | u8::from(left) << 6
                    | (self.mouse_speed[port] & 3) << 4
                    | 1;
                u32::from_be_bytes([0, status, motion(dy), motion(dx)])
            }
        }
    }
}
