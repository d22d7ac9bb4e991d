//! Loads and stores, which both instruction sets share.

use moments_emulator::Access;

use super::{Cpu, PC, bank_of};

/// What a single load or store moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Byte,
    Halfword,
    Word,
    SignedByte,
    SignedHalfword,
}

/// An `LDM` or an `STM`.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub base: usize,
    /// A bit for each register.
    pub list: u32,
    pub goes_up: bool,
    pub steps_first: bool,
    pub writes_back: bool,
}

impl Block {
    pub fn increment_after(base: usize, list: u32) -> Self {
        Self {
            base,
            list,
            goes_up: true,
            steps_first: false,
            writes_back: true,
        }
    }
}

impl Cpu {
    #[inline(always)]
    fn read<const BYTES: u32>(&mut self, address: u32, follows: bool, access: Access) -> u32 {
        match self.bus.read::<BYTES>(address, follows, access) {
            Some(value) => value,
            None => crate::bus::part_of::<BYTES>(self.open_bus(), address),
        }
    }

    /// What the last fetch left on the data bus.
    #[cold]
    fn open_bus(&self) -> u32 {
        let [older, newer] = self.pipeline;
        if let Some(value) = self.bus.left_by_dma() {
            return value;
        }
        if !self.is_thumb() {
            return newer;
        }
        // Memories that are 32 bits wide leave the other half as it was.
        match (self.r[PC] >> 24, self.r[PC] & 2) {
            (0 | 3 | 7, 2) => older | newer << 16,
            (3, _) => newer | older << 16,
            _ => newer | newer << 16,
        }
    }

    /// An address that is not aligned rotates the value.
    #[inline(always)]
    pub(super) fn load(&mut self, unit: Unit, address: u32, access: Access) -> u32 {
        let value = match unit {
            Unit::Byte => self.read::<1>(address, false, access),
            Unit::SignedByte => self.read::<1>(address, false, access) as i8 as u32,
            Unit::Halfword => {
                (self.read::<2>(address, false, access)).rotate_right(address % 2 * 8)
            }
            Unit::SignedHalfword => {
                (self.read::<2>(address, false, access) as i16 >> (address % 2 * 8)) as u32
            }
            Unit::Word => (self.read::<4>(address, false, access)).rotate_right(address % 4 * 8),
        };
        self.bus.wait(1);
        value
    }

    #[inline(always)]
    pub(super) fn store(&mut self, unit: Unit, address: u32, value: u32) {
        match unit {
            Unit::Byte | Unit::SignedByte => self.bus.write::<1>(address, value, false),
            Unit::Halfword | Unit::SignedHalfword => self.bus.write::<2>(address, value, false),
            Unit::Word => self.bus.write::<4>(address, value, false),
        }
    }

    /// A store finds `PC` one instruction further on.
    #[inline(always)]
    pub(super) fn stored_register(&self, register: usize) -> u32 {
        match register {
            PC if self.is_thumb() => self.r[PC].wrapping_add(2),
            PC => self.r[PC].wrapping_add(4),
            _ => self.r[register],
        }
    }

    /// The registers, the lowest address, and the base's value afterwards. An empty list moves
    /// `PC`, and steps as a full one does.
    #[inline(always)]
    fn span(&self, block: Block) -> (u32, u32, u32) {
        let (list, bytes) = match block.list {
            0 => (1 << PC, 64),
            list => (list, list.count_ones() * 4),
        };
        let base = self.r[block.base];
        let (lowest, end) = if block.goes_up {
            (base, base.wrapping_add(bytes))
        } else {
            (base.wrapping_sub(bytes), base.wrapping_sub(bytes))
        };
        let step = u32::from(block.steps_first == block.goes_up) * 4;
        (list, lowest.wrapping_add(step), end)
    }

    /// Gives the address to jump to, if `PC` is in the list.
    #[inline(always)]
    pub(super) fn load_block(&mut self, block: Block) -> Option<u32> {
        let (list, address, end) = self.span(block);
        if block.writes_back && block.base != PC {
            self.r[block.base] = end;
        }
        self.load_list(list, address)
    }

    fn load_list(&mut self, mut list: u32, mut address: u32) -> Option<u32> {
        let (mut follows, mut target) = (false, None);
        while list != 0 {
            let value = self.read::<4>(address, follows, Access::IndexedRead);
            match list.trailing_zeros() as usize & 15 {
                PC => target = Some(value),
                register => self.r[register] = value,
            }
            (list, address, follows) = (list & (list - 1), address.wrapping_add(4), true);
        }
        self.bus.wait(1);
        target
    }

    /// The base is written back after the first store, so only that one finds its old value.
    pub(super) fn store_block(&mut self, block: Block) {
        let (mut list, mut address, end) = self.span(block);
        let mut follows = false;
        while list != 0 {
            let value = self.stored_register(list.trailing_zeros() as usize & 15);
            self.bus.write::<4>(address, value, follows);
            if block.writes_back && block.base != PC {
                self.r[block.base & 15] = end;
            }
            (list, address, follows) = (list & (list - 1), address.wrapping_add(4), true);
        }
    }

    /// Moves the user's registers, at an address that a register of the present mode gives.
    #[cold]
    pub(super) fn move_user_block(&mut self, block: Block, is_load: bool) {
        let (mut list, mut address, end) = self.span(block);
        let bank = bank_of(self.control);
        if block.writes_back && block.base != PC {
            self.r[block.base] = end;
        }
        self.switch_bank(bank, 0);
        if is_load {
            self.load_list(list, address);
        } else {
            let first = address;
            while list != 0 {
                let value = self.stored_register(list.trailing_zeros() as usize);
                self.bus.write::<4>(address, value, address != first);
                (list, address) = (list & (list - 1), address.wrapping_add(4));
            }
        }
        self.switch_bank(0, bank);
    }
}
