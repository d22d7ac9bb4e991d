//! Flash memory of 64 or 128 KiB. It is never busy.

use moments_emulator::registers;

const BANK: usize = 64 << 10;
const SECTOR: usize = 4 << 10;
/// These writes come before each command.
const KEY: [(u16, u8); 2] = [(0x5555, 0xAA), (0x2AAA, 0x55)];

const ERASE_ALL: u8 = 0x10;
const ERASE_SECTOR: u8 = 0x30;
const PREPARE_ERASE: u8 = 0x80;
const IDENTIFY: u8 = 0x90;
const PROGRAM: u8 = 0xA0;
const CHOOSE_BANK: u8 = 0xB0;
const LEAVE: u8 = 0xF0;

#[derive(Default)]
pub(super) struct Flash {
    /// How much of the key has been written.
    unlocked: u8,
    /// The last command, until its argument has come.
    command: u8,
    identifies: bool,
    bank: u8,
}

registers!(Flash: unlocked, command, identifies, bank);

impl Flash {
    pub fn begins_command(address: u16, byte: u8) -> bool {
        (address, byte) == KEY[0]
    }

    fn offset(&self, memory: &[u8], address: u16) -> usize {
        (usize::from(self.bank) * BANK + usize::from(address)) % memory.len()
    }

    pub fn read(&self, memory: &[u8], address: u16) -> u8 {
        // The maker and the device: Sanyo's large chip, or Panasonic's small one.
        let identity = if memory.len() > BANK {
            [0x62, 0x13]
        } else {
            [0x32, 0x1B]
        };
        match identity.get(usize::from(address)) {
            Some(&byte) if self.identifies => byte,
            _ => memory[self.offset(memory, address)],
        }
    }

    pub fn write(&mut self, memory: &mut [u8], address: u16, byte: u8) {
        let offset = self.offset(memory, address);
        let unlocked = std::mem::take(&mut self.unlocked);
        match (self.command, KEY.get(usize::from(unlocked)), byte) {
            (PROGRAM, ..) => memory[offset] = byte,
            (CHOOSE_BANK, ..) => self.bank = byte & 1,
            (_, Some(&key), _) if key == (address, byte) => return self.unlocked = unlocked + 1,
            (_, _, LEAVE) => self.identifies = false,
            (_, Some(_), _) => {}
            (PREPARE_ERASE, _, ERASE_ALL) => memory.fill(0xFF),
            (PREPARE_ERASE, _, ERASE_SECTOR) => {
                memory[offset & !(SECTOR - 1)..][..SECTOR].fill(0xFF);
            }
            (_, _, IDENTIFY) => self.identifies = true,
            _ => return self.command = byte,
        }
        self.command = 0;
    }
}
