//! The SA-1's registers: interrupts in both directions, the timer, arithmetic and the bit reader.

use moments_emulator::registers;

use super::board::{Board, LINE, Side};
use crate::coprocessor::Memories;

/// Offsets from `$2200`. Of a pair, the console's comes first.
pub(super) const CONTROL: usize = 0x00;
const CONSOLE_ENABLES: usize = 0x01;
const CONSOLE_ACKNOWLEDGES: usize = 0x02;
pub(super) const RESET_VECTOR: usize = 0x03;
const NMI_VECTOR: usize = 0x05;
const IRQ_VECTOR: usize = 0x07;
const CONSOLE_CONTROL: usize = 0x09;
const ENABLES: usize = 0x0A;
const ACKNOWLEDGES: usize = 0x0B;
const CONSOLE_NMI_VECTOR: usize = 0x0C;
const CONSOLE_IRQ_VECTOR: usize = 0x0E;
const TIMER_CONTROL: usize = 0x10;
const TIMER_RESTART: usize = 0x11;
const TIMER_DOT: usize = 0x12;
const TIMER_LINE: usize = 0x14;
pub(super) const ROM_BLOCKS: usize = 0x20;
pub(super) const WINDOWS: usize = 0x24;
pub(super) const BWRAM_WRITES: usize = 0x26;
pub(super) const PROTECTED_AREA: usize = 0x28;
pub(super) const IRAM_WRITES: usize = 0x29;
pub(super) const BITMAP_FORMAT: usize = 0x3F;
const OPERATION: usize = 0x50;
const OPERANDS: usize = 0x51;
const BIT_CONTROL: usize = 0x58;
const BIT_ADDRESS: usize = 0x59;

/// Bits of the two control registers, and of the flags.
const MESSAGE: u8 = 0x0F;
const NMI: u8 = 1 << 4;
pub(super) const RESET: u8 = 1 << 5;
pub(super) const DMA_DONE: u8 = 1 << 5;
const WAIT: u8 = 1 << 6;
const TIMER: u8 = 1 << 6;
const REPLACES_IRQ_VECTOR: u8 = 1 << 6;
const IRQ: u8 = 1 << 7;

const DOT: u32 = 4;

#[derive(Default)]
pub(super) struct Calculator {
    /// 40 bits.
    result: u64,
    has_overflowed: bool,
}
registers!(Calculator: result, has_overflowed);

impl Calculator {
    fn calculate(&mut self, operation: u8, a: i16, b: u16) {
        let (a, product) = (i32::from(a), i64::from(a) * i64::from(b as i16));
        self.result = match operation & 3 {
            0 => (product as u32).into(),
            1 if b == 0 => 0,
            1 => (a.rem_euclid(b.into()) as u64) << 16 | u64::from(a.div_euclid(b.into()) as u16),
            _ => {
                let sum = ((self.result << 24) as i64 >> 24) + product;
                self.has_overflowed = sum << 24 >> 24 != sum;
                sum as u64 % (1 << 40)
            }
        };
    }
}

/// Whether a side may write the register at this offset.
fn is_writable(side: Side, index: usize) -> bool {
    match index {
        0x31..=0x37 => true,
        0x00..=0x08 | 0x20..=0x24 | 0x26 | 0x28 | 0x29 => side == Side::Console,
        0x09..=0x5B => side == Side::Sa1,
        _ => false,
    }
}

impl Board {
    pub fn word(&self, index: usize) -> u16 {
        u16::from_le_bytes([self.written[index], self.written[index + 1]])
    }

    pub fn long(&self, index: usize) -> u32 {
        u32::from(self.word(index)) | u32::from(self.written[index + 2]) << 16
    }

    pub fn may_interrupt_console(&self) -> bool {
        self.written[CONSOLE_ENABLES] & (IRQ | DMA_DONE) != 0
    }

    pub fn interrupts_console(&self) -> bool {
        self.consoles_flags & self.written[CONSOLE_ENABLES] & (IRQ | DMA_DONE) != 0
    }

    pub fn consoles_vector(&self, address: u32) -> Option<u16> {
        let (bit, vector) = match address {
            0xFFEA => (NMI, CONSOLE_NMI_VECTOR),
            0xFFEE => (REPLACES_IRQ_VECTOR, CONSOLE_IRQ_VECTOR),
            _ => return None,
        };
        (self.written[CONSOLE_CONTROL] & bit != 0).then(|| self.word(vector))
    }

    pub fn own_vector(&self, address: u16) -> Option<u16> {
        match address {
            0xFFEA | 0xFFFA => Some(self.word(NMI_VECTOR)),
            0xFFEE | 0xFFFE => Some(self.word(IRQ_VECTOR)),
            _ => None,
        }
    }

    pub fn is_held(&self) -> bool {
        self.written[CONTROL] & (RESET | WAIT) != 0
    }

    #[inline(always)]
    pub fn wants_irq(&self) -> bool {
        self.flags & self.written[ENABLES] & (IRQ | TIMER | DMA_DONE) != 0
    }

    #[inline(always)]
    pub fn wants_nmi(&self) -> bool {
        self.nmi_is_new && self.flags & self.written[ENABLES] & NMI != 0
    }

    /// The timer follows the beam, or else counts to 512 twice over.
    fn timer_shape(&self) -> (u32, u32) {
        match self.written[TIMER_CONTROL] >> 7 {
            0 => (LINE as u32, self.lines.into()),
            _ => (512 * DOT, 512),
        }
    }

    pub fn timer_period(&self) -> u32 {
        self.timer_shape().0 * self.timer_shape().1
    }

    /// Master cycles until the timer next matches.
    pub fn until_timer(&self) -> Option<u32> {
        let (line, dot) = (
            self.timer_shape().0,
            u32::from(self.word(TIMER_DOT) % 512) * DOT,
        );
        let line_start = u32::from(self.word(TIMER_LINE) % 512) * line;
        let (period, target) = match self.written[TIMER_CONTROL] & 3 {
            0 => return None,
            1 => (line, dot),
            2 => (self.timer_period(), line_start),
            _ => (self.timer_period(), line_start + dot),
        };
        (target < period).then(|| (target + period - self.timer % period - 1) % period + 1)
    }

    pub fn run_timer(&mut self, cycles: u32) {
        if self.until_timer().is_some_and(|until| until <= cycles) {
            self.flags |= TIMER;
        }
        self.timer = (self.timer + cycles) % self.timer_period();
    }

    fn next_bits(&self, memories: &Memories) -> u16 {
        let byte = |at: u32| memories.rom[self.rom_index(self.bit_address / 8 + at)];
        (u32::from_le_bytes([0, 1, 2, 3].map(byte)) >> (self.bit_address % 8)) as u16
    }

    fn pass_bits(&mut self) {
        let length = self.written[BIT_CONTROL].wrapping_sub(1) % 16 + 1;
        self.bit_address = self.bit_address.wrapping_add(length.into()) % (1 << 27);
    }

    #[inline(never)]
    pub fn read_register(&mut self, side: Side, register: u16, memories: &Memories) -> Option<u8> {
        let index = usize::from(register);
        Some(match (side, register) {
            (Side::Console, 0x2300) => {
                let control = self.written[CONSOLE_CONTROL];
                self.consoles_flags | control & (MESSAGE | NMI | REPLACES_IRQ_VECTOR)
            }
            (Side::Console, _) => return None,
            (_, 0x2301) => self.flags | self.written[CONTROL] & MESSAGE,
            (_, 0x2302..=0x2305) => {
                if register == 0x2302 {
                    self.latched = self.timer;
                }
                let line = self.timer_shape().0;
                let counters = [self.latched / line, self.latched % line / DOT];
                counters[index / 2 % 2].to_le_bytes()[index % 2]
            }
            (_, 0x2306..=0x230A) => self.calculator.result.to_le_bytes()[index - 0x2306],
            (_, 0x230B) => u8::from(self.calculator.has_overflowed) << 7,
            (_, 0x230C | 0x230D) => {
                let byte = self.next_bits(memories).to_le_bytes()[index % 2];
                if register == 0x230D && self.written[BIT_CONTROL] >= 0x80 {
                    self.pass_bits();
                }
                byte
            }
            _ => return None,
        })
    }

    #[inline(never)]
    pub fn write_register(
        &mut self,
        side: Side,
        register: u16,
        value: u8,
        memories: &mut Memories,
    ) {
        let index = usize::from(register) - 0x2200;
        if !is_writable(side, index) {
            return;
        }
        let old = std::mem::replace(&mut self.written[index], value);
        match index {
            CONTROL => {
                self.flags |= value & (IRQ | NMI);
                self.nmi_is_new |= value & NMI != 0;
                if value & RESET != 0 {
                    self.must_restart = true;
                    (
                        self.written[BWRAM_WRITES + 1],
                        self.written[IRAM_WRITES + 1],
                    ) = (0, 0);
                }
            }
            CONSOLE_ACKNOWLEDGES => self.consoles_flags &= !value,
            CONSOLE_CONTROL => self.consoles_flags |= value & IRQ,
            ACKNOWLEDGES => self.flags &= !value,
            TIMER_RESTART => self.timer = 0,
            ROM_BLOCKS..WINDOWS if old != value => self.map_rom(),
            0x30..=0x4F => self.start_dma(index, memories),
            OPERATION if value & 2 != 0 => self.calculator = Calculator::default(),
            _ if index == OPERANDS + 3 => {
                let (operation, a) = (self.written[OPERATION], self.word(OPERANDS) as i16);
                self.calculator
                    .calculate(operation, a, self.word(OPERANDS + 2));
                // A division uses up both operands, and a multiplication the second.
                let first_lost = if operation & 3 == 1 { 0 } else { 2 };
                self.written[OPERANDS + first_lost..OPERANDS + 4].fill(0);
            }
            BIT_CONTROL if value < 0x80 => self.pass_bits(),
            _ if index == BIT_ADDRESS + 2 => self.bit_address = self.long(BIT_ADDRESS) * 8,
            _ => {}
        }
    }
}
