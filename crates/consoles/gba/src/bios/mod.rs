//! Our own BIOS, written from the documentation of its calls.
//!
//! A little ARM code enters and leaves each call as games expect. The work is done in Rust, at
//! once, and the processor then waits as long as the work would take, with interrupts allowed.

mod arithmetic;
mod copy;
mod program;
mod reset;
mod unpack;

pub(crate) use self::{program::image, reset::boot};
use crate::{
    bus::{Bus, region},
    cpu::{Cpu, PC},
};

/// Where games note the interrupts that they have handled.
const HANDLED: u32 = 0x0300_7FF8;
const IME: u32 = 0x0400_0208;
const HALTCNT: u32 = 0x0400_0301;
const SOUNDBIAS: u32 = 0x0400_0088;
/// The register that has the call's number, and afterwards the cycles left to wait.
const SCRATCH: usize = 12;
const INTR_WAIT: u32 = 4;
/// Cycles after a halt, and after an awaited interrupt, until a console returns to the game.
const WAKING: u32 = 5;
const CHECKING: u32 = 22;
/// What programs expect `GetBiosChecksum` to give on a GBA.
const CHECKSUM: u32 = 0xBAAE_187F;

/// A call's arguments, and the time that it has taken.
struct Call<'a> {
    r: &'a mut [u32; 16],
    bus: &'a mut Bus,
    cycles: u32,
}

impl Call<'_> {
    fn spend(&mut self, cycles: u32) {
        self.cycles = self.cycles.saturating_add(cycles);
    }

    /// The BIOS does not give its own bytes away.
    fn read<const BYTES: u32>(&mut self, address: u32) -> u32 {
        self.read_next::<BYTES>(address, false)
    }

    fn read_next<const BYTES: u32>(&mut self, address: u32, follows: bool) -> u32 {
        self.spend(self.bus.cost::<BYTES>(address, follows));
        match address >> 24 {
            ..region::EWRAM => 0,
            _ => self.bus.load::<BYTES>(address).unwrap_or(0),
        }
    }

    fn write<const BYTES: u32>(&mut self, address: u32, value: u32) {
        self.spend(self.bus.cost::<BYTES>(address, true));
        self.bus.store::<BYTES>(address, value);
    }

    /// Says whether one of the interrupts in r1 has been handled. If not, halts.
    fn await_interrupt(&mut self) -> bool {
        self.write::<1>(IME, 1);
        let (handled, discards) = (self.read::<2>(HANDLED), self.r[0] != 0);
        self.write::<2>(HANDLED, handled & !self.r[1]);
        let has_come = !discards && handled & self.r[1] != 0;
        self.r[0] = if has_come { handled & self.r[1] } else { 0 };
        if !has_come {
            self.write::<1>(HALTCNT, 0);
        }
        self.spend(CHECKING);
        has_come
    }

    fn sound_bias(&mut self) {
        let resolution = self.read::<2>(SOUNDBIAS) & 0xFC00;
        self.write::<2>(SOUNDBIAS, resolution | u32::from(self.r[0] != 0) << 9);
    }
}

/// Runs one of the instructions that [`program`] has for calling Rust.
pub(crate) fn trap(cpu: &mut Cpu, op: u32) {
    match op {
        program::CALL => call(cpu),
        program::WAIT => wait(cpu),
        _ => boot(cpu),
    }
}

/// Passes the time that is left, and stops for each event.
fn wait(cpu: &mut Cpu) {
    let until_event = cpu.bus.next_event.saturating_sub(cpu.bus.now);
    let cycles = u64::from(cpu.r[SCRATCH]).min(until_event) as u32;
    cpu.bus.wait(cycles);
    cpu.r[SCRATCH] -= cycles;
    if cpu.r[SCRATCH] > 0 {
        // The next fetch is one of the cycles.
        cpu.r[SCRATCH] -= 1;
        cpu.repeat(program::WAIT);
    }
}

fn call(cpu: &mut Cpu) {
    let number = cpu.r[SCRATCH];
    let mut call = Call {
        r: &mut cpu.r,
        bus: &mut cpu.bus,
        cycles: 0,
    };
    match number {
        0x00 => return reset::soft_reset(cpu),
        0x01 => call.register_ram_reset(),
        0x02 => {
            call.write::<1>(HALTCNT, 0);
            call.spend(WAKING);
        }
        0x03 => call.write::<1>(HALTCNT, 0x80),
        INTR_WAIT | 0x05 => {
            if number != INTR_WAIT {
                call.r[..2].fill(1);
            }
            if !call.await_interrupt() {
                cpu.r[SCRATCH] = INTR_WAIT;
                return cpu.jump(cpu.r[PC].wrapping_sub(8));
            }
        }
        0x06 => call.divide(call.r[0], call.r[1]),
        0x07 => call.divide(call.r[1], call.r[0]),
        0x08 => call.square_root(),
        0x09 => call.r[0] = call.arc_tangent(call.r[0] as i32) as u32,
        0x0A => call.arc_tangent_2(),
        0x0B => call.cpu_set(),
        0x0C => call.cpu_fast_set(),
        0x0D => call.r[0] = CHECKSUM,
        0x0E => call.background_affine_set(),
        0x0F => call.sprite_affine_set(),
        0x10 => call.bit_unpack(),
        0x11 => call.lz77::<1>(),
        0x12 => call.lz77::<2>(),
        0x13 => call.huffman(),
        0x14 => call.run_length::<1>(),
        0x15 => call.run_length::<2>(),
        0x16 => call.unfilter::<1, 1>(),
        0x17 => call.unfilter::<1, 2>(),
        0x18 => call.unfilter::<2, 2>(),
        0x19 => call.sound_bias(),
        0x1F => call.midi_key_to_frequency(),
        // No other console answers a request to send a program.
        0x25 => call.r[0] = 1,
        0x26 => return reset::hard_reset(cpu),
        0x27 => call.write::<1>(HALTCNT, call.r[2]),
        _ => {}
    }
    cpu.r[SCRATCH] = call.cycles;
}
