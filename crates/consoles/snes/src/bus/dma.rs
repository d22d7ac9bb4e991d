//! The eight DMA channels, which move bytes between the A bus and the B bus while the CPU waits:
//! a block at once, or a few in each horizontal blank (HDMA).

use moments_emulator::registers;

use super::{Bus, FAST, PAGE, SLOW, WORK_RAM, io};

/// What HDMA costs a line in which any channel is active, besides its bytes, where
/// instructions run whole. It is a cycle to start, and a typical wait for the two clocks.
const FIXED_HDMA_OVERHEAD: u32 = 18;
const WORK_RAM_PORT: u8 = 0x80;

/// For each transfer mode, the offsets from the channel's port of the bytes in one unit.
const UNITS: [&[u8]; 8] = [
    &[0],
    &[0, 1],
    &[0, 0],
    &[0, 0, 1, 1],
    &[0, 1, 2, 3],
    &[0, 1, 0, 1],
    &[0, 0],
    &[0, 0, 1, 1],
];

#[derive(Clone, Copy)]
struct Channel {
    control: u8,
    port: u8,
    address: u16,
    bank: u8,
    /// Bytes left, for DMA; the address of the data, for indirect HDMA.
    count: u16,
    indirect_bank: u8,
    table_address: u16,
    line_counter: u8,
    spare: u8,
}
registers!(Channel: control, port, address, bank, count, indirect_bank, table_address, line_counter, spare);

impl Default for Channel {
    fn default() -> Self {
        Self::from_bytes([0xFF; 12])
    }
}

impl Channel {
    fn from_bytes(bytes: [u8; 12]) -> Self {
        let word = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        Self {
            control: bytes[0],
            port: bytes[1],
            address: word(2),
            bank: bytes[4],
            count: word(5),
            indirect_bank: bytes[7],
            table_address: word(8),
            line_counter: bytes[10],
            spare: bytes[11],
        }
    }

    fn bytes(&self) -> [u8; 12] {
        let [address, count, table] =
            [self.address, self.count, self.table_address].map(u16::to_le_bytes);
        let Self {
            control,
            port,
            bank,
            indirect_bank,
            line_counter,
            spare,
            ..
        } = *self;
        [
            control,
            port,
            address[0],
            address[1],
            bank,
            count[0],
            count[1],
            indirect_bank,
            table[0],
            table[1],
            line_counter,
            spare,
        ]
    }

    fn reads_b_bus(&self) -> bool {
        self.control & 0x80 != 0
    }

    fn is_indirect(&self) -> bool {
        self.control & 0x40 != 0
    }

    fn unit(&self) -> &'static [u8] {
        UNITS[usize::from(self.control & 7)]
    }

    fn step(&self) -> i16 {
        [1, 0, -1, 0][usize::from(self.control >> 3 & 3)]
    }
}

/// Returns a long address and advances its offset.
fn advance(bank: u8, offset: &mut u16, step: i16) -> u32 {
    let address = u32::from(bank) << 16 | u32::from(*offset);
    *offset = offset.wrapping_add_signed(step);
    address
}

/// The numbers of the channels in a mask, lowest first.
fn channels_in(mut mask: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let channel = (mask != 0).then(|| mask.trailing_zeros() as usize % 8);
        mask &= mask.wrapping_sub(1);
        channel
    })
}

/// The masks have a bit for each channel.
#[derive(Default)]
pub(super) struct Dma {
    channels: [Channel; 8],
    /// Channels with a block left to move. A block can outlast the frame.
    active: u8,
    /// Whether the CPU has been stopped for them.
    started: bool,
    /// How long it has been stopped, modulo any length of a CPU cycle.
    elapsed: u8,
    /// Bytes that the current channel has moved, modulo four.
    phase: u8,
    pub hdma_enabled: u8,
    hdma_finished: u8,
    hdma_transfers: u8,
}
registers!(Dma: channels, active, started, elapsed, phase, hdma_enabled, hdma_finished, hdma_transfers);

impl Dma {
    pub fn reset(&mut self) {
        *self = Self {
            channels: self.channels,
            ..Self::default()
        };
    }

    pub fn read(&self, register: u16) -> Option<u8> {
        let index = Self::byte_index(register)?;
        Some(self.channels[usize::from(register >> 4 & 7)].bytes()[index])
    }

    pub fn write(&mut self, register: u16, value: u8) {
        if let Some(index) = Self::byte_index(register) {
            let channel = &mut self.channels[usize::from(register >> 4 & 7)];
            let mut bytes = channel.bytes();
            bytes[index] = value;
            *channel = Channel::from_bytes(bytes);
        }
    }

    fn byte_index(register: u16) -> Option<usize> {
        match register & 0xF {
            0xC..=0xE => None,
            0xF => Some(0xB),
            index => Some(index.into()),
        }
    }

    pub fn request(&mut self, channels: u8) {
        (self.active, self.started, self.phase) = (channels, false, 0);
    }

    pub fn is_active(&self) -> bool {
        self.active != 0
    }

    /// The channels whose tables have not ended.
    pub fn hdma_running(&self) -> u8 {
        self.hdma_enabled & !self.hdma_finished
    }

    /// After a block transfer, the wait that makes the CPU's loss a whole number of `cycle`.
    pub fn wait_for_cpu(&self, cycle: u32) -> u32 {
        cycle - u32::from(self.elapsed) % cycle
    }

    /// HDMA takes a channel away from a block transfer.
    fn cancel(&mut self, channels: u8) {
        let current = self.active & self.active.wrapping_neg();
        if current & channels != 0 {
            self.phase = 0;
        }
        self.active &= !channels;
    }

    /// Whether HDMA could write what the CPU reads or, if `cpu_writes`, read what it writes.
    pub fn hdma_could_meet_cpu(&self, cpu_writes: bool) -> bool {
        channels_in(self.hdma_enabled)
            .map(|number| &self.channels[number])
            .any(|channel| {
                cpu_writes
                    || channel.reads_b_bus()
                    || (WORK_RAM_PORT - 3..=WORK_RAM_PORT).contains(&channel.port)
            })
    }
}

impl Bus {
    /// DMA cannot reach registers through the A bus.
    #[inline(always)]
    fn read_a_bus(&mut self, address: u32, now: u32) -> u8 {
        if let Some(&value) = self.memory.get(self.locate(address).0) {
            self.open_bus = value;
        } else if io::register(address).is_none() {
            self.open_bus = self.read_cartridge(address, now);
        }
        self.open_bus
    }

    #[inline(always)]
    fn move_byte(&mut self, address: u32, port: u8, reads_b_bus: bool, now: u32) {
        let (index, _) = self.locate(address);
        // Work RAM cannot be at both ends of a transfer.
        let port_answers = port != WORK_RAM_PORT || index >= WORK_RAM;
        if reads_b_bus {
            self.watch.disturb();
            if port_answers {
                self.open_bus = self.read_b_bus(port, now);
            } else if !self.quirks.cpu_runs_whole_instructions {
                // The hardware writes a byte that does not depend on the program.
                self.open_bus = 0;
            }
            if index < WORK_RAM {
                self.memory[index] = self.open_bus;
            } else {
                self.write_cartridge(address, self.open_bus, now);
            }
        } else {
            let value = self.read_a_bus(address, now);
            if port == WORK_RAM_PORT {
                self.watch.disturb();
            }
            if port_answers {
                self.write_b_bus(port, value, now);
            }
        }
    }

    /// Moves blocks between two whole instructions. The CPU is about to run the one at
    /// `next_instruction`, and really stops after fetching its opcode.
    pub(super) fn run_dma(&mut self, next_instruction: u32) {
        let fetch = self.access_cycles(next_instruction);
        self.move_blocks(fetch);
        if !self.dma.is_active() {
            self.resume_after_dma(next_instruction, fetch);
        }
    }

    /// Moves blocks until one is done or the next event is due. `fetch` is time that the CPU
    /// spent before it stopped, and that the clock does not show yet.
    pub(super) fn move_blocks(&mut self, fetch: u32) {
        if !std::mem::replace(&mut self.dma.started, true) {
            // DMA falls in with its own clock, then takes a cycle to start and one for the channel.
            self.dma.elapsed = 0;
            return self.spend_on_dma(SLOW - (self.clock + fetch) % SLOW + 2 * SLOW);
        }
        let number = self.dma.active.trailing_zeros() as usize % 8;
        let left = u32::from(self.dma.channels[number].count.wrapping_sub(1)) + 1;
        let bytes = left.min((self.beam.next_event - self.clock).div_ceil(SLOW));
        self.move_bytes(number, bytes);
        self.spend_on_dma(bytes * SLOW);
        if bytes < left {
            return;
        }
        self.dma.cancel(1 << number);
        if self.dma.is_active() {
            self.spend_on_dma(SLOW);
        }
    }

    fn resume_after_dma(&mut self, next_instruction: u32, fetch: u32) {
        // The CPU resumes after a whole number of its next cycle, which is an internal one in
        // the columns of the opcode map that have no operand.
        let opcode = self.memory.get(self.locate(next_instruction).0);
        let internal = opcode.is_some_and(|opcode| {
            matches!(opcode & 15, 0x8 | 0xA | 0xB) || matches!(opcode, 0x40 | 0x60)
        });
        let cycle = if internal { FAST } else { fetch };
        self.clock += self.dma.wait_for_cpu(cycle);
        self.catch_up();
        // A two-cycle instruction has polled for interrupts before the transfer began, so one
        // that arrived meanwhile waits for the instruction after it. Games depend on this.
        self.interrupts.postpone(self.time_after(2 * SLOW));
    }

    pub(super) fn spend_on_dma(&mut self, cycles: u32) {
        self.clock += cycles;
        self.dma.elapsed = ((u32::from(self.dma.elapsed) + cycles) % 24) as u8;
    }

    fn move_bytes(&mut self, number: usize, bytes: u32) {
        let mut channel = self.dma.channels[number];
        let (unit, step) = (channel.unit(), channel.step());
        let (phase, delay) = (u32::from(self.dma.phase), self.b_bus_delay(&channel));
        let moved = match self.is_fed(number) {
            true => 0,
            false => self.move_to_ppu_memory(&mut channel, bytes),
        };
        for byte in moved..bytes {
            let address = advance(channel.bank, &mut channel.address, step);
            let port = channel
                .port
                .wrapping_add(unit[(phase + byte) as usize & (unit.len() - 1)]);
            let now = self.clock + byte * SLOW + delay;
            match self.fed_byte(number, address, channel.count == byte as u16 + 1) {
                Some(value) => {
                    self.open_bus = value;
                    self.write_b_bus(port, value, now);
                }
                None => self.move_byte(address, port, channel.reads_b_bus(), now),
            }
        }
        channel.count = channel.count.wrapping_sub(bytes as u16);
        self.dma.phase = ((phase + bytes) % 4) as u8;
        self.dma.channels[number] = channel;
    }

    /// The usual transfers, from a run of RAM or ROM to a PPU that is not drawing, in one piece.
    /// Returns how many of `bytes` it moved.
    fn move_to_ppu_memory(&mut self, channel: &mut Channel, bytes: u32) -> u32 {
        let (index, _) = self.locate(advance(channel.bank, &mut channel.address, 0));
        let bytes = bytes.min(PAGE - u32::from(channel.address) % PAGE);
        let Some(source) = self.memory.get(index..index + bytes as usize) else {
            return 0;
        };
        if channel.reads_b_bus()
            || channel.step() != 1
            || !self.ppu.memories_are_free(self.position(self.clock))
        {
            return 0;
        }
        match (channel.port, channel.unit()) {
            (0x18, [0, 1]) => self
                .ppu
                .write_vram_block(source, !self.dma.phase.is_multiple_of(2)),
            (0x04, [0] | [0, 0]) => source.iter().for_each(|&value| self.ppu.write_oam(value)),
            (0x22, [0] | [0, 0]) => source
                .iter()
                .for_each(|&value| self.ppu.write_palette(value, None)),
            _ => return 0,
        }
        self.open_bus = source.last().copied().unwrap_or(self.open_bus);
        channel.address = channel.address.wrapping_add(bytes as u16);
        bytes
    }

    /// Starts the enabled channels' tables at the top of the field. Returns the cycles taken.
    pub(super) fn set_up_hdma(&mut self) -> u32 {
        let enabled = self.dma.hdma_enabled;
        self.dma.hdma_finished = 0;
        // This decides whether a channel that is enabled later in the field transfers at once.
        self.dma.hdma_transfers = if enabled == 0 { 0 } else { 0xFF };
        if enabled == 0 {
            return 0;
        }
        self.take_bus_for_hdma(enabled);
        let mut cycles = self.hdma_overhead();
        for number in channels_in(enabled) {
            let channel = &mut self.dma.channels[number];
            channel.table_address = channel.address;
            cycles += SLOW + self.load_hdma_entry(number);
        }
        cycles
    }

    /// Runs one line's HDMA. Returns the cycles taken.
    #[inline(always)]
    pub(super) fn run_hdma(&mut self, now: u32) -> u32 {
        match self.dma.hdma_running() {
            0 => 0,
            running => self.run_hdma_channels(running, now),
        }
    }

    #[inline(never)]
    fn run_hdma_channels(&mut self, running: u8, now: u32) -> u32 {
        self.take_bus_for_hdma(running);
        let mut cycles = self.hdma_overhead();
        for number in channels_in(running & self.dma.hdma_transfers) {
            let mut channel = self.dma.channels[number];
            for &offset in channel.unit() {
                let address = if channel.is_indirect() {
                    advance(channel.indirect_bank, &mut channel.count, 1)
                } else {
                    advance(channel.bank, &mut channel.table_address, 1)
                };
                let at = if self.quirks.cpu_runs_whole_instructions {
                    now
                } else {
                    now + cycles + self.b_bus_delay(&channel)
                };
                self.move_byte(
                    address,
                    channel.port.wrapping_add(offset),
                    channel.reads_b_bus(),
                    at,
                );
                cycles += SLOW;
            }
            self.dma.channels[number] = channel;
        }
        for number in channels_in(running) {
            let channel = &mut self.dma.channels[number];
            channel.line_counter = channel.line_counter.wrapping_sub(1);
            let (counter, next_entry) = (
                channel.line_counter,
                advance(channel.bank, &mut channel.table_address, 0),
            );
            self.dma.hdma_transfers =
                self.dma.hdma_transfers & !(1 << number) | (counter >> 7) << number;
            cycles += SLOW;
            if counter & 0x7F == 0 {
                cycles += self.load_hdma_entry(number);
            } else {
                // The table is read on every line, and the byte stays on the bus.
                self.read_a_bus(next_entry, self.clock);
            }
        }
        cycles
    }

    fn hdma_overhead(&self) -> u32 {
        if self.quirks.cpu_runs_whole_instructions {
            FIXED_HDMA_OVERHEAD
        } else {
            SLOW
        }
    }

    /// When in its cycle a byte is on the B bus: a read comes half way, and a write at the end.
    fn b_bus_delay(&self, channel: &Channel) -> u32 {
        if channel.reads_b_bus() && !self.quirks.cpu_runs_whole_instructions {
            SLOW / 2
        } else {
            SLOW
        }
    }

    fn take_bus_for_hdma(&mut self, channels: u8) {
        self.dma.cancel(channels);
        if self.quirks.cpu_runs_whole_instructions {
            // What HDMA reads from an unmapped address must not depend on where the CPU was paused.
            self.open_bus = 0;
        }
    }

    fn read_hdma_table(&mut self, number: usize) -> u8 {
        let channel = &mut self.dma.channels[number];
        let address = advance(channel.bank, &mut channel.table_address, 1);
        self.read_a_bus(address, self.clock)
    }

    /// Reads a line count and, for indirect HDMA, an address. Returns the cycles for the address.
    fn load_hdma_entry(&mut self, number: usize) -> u32 {
        let counter = self.read_hdma_table(number);
        self.dma.channels[number].line_counter = counter;
        self.dma.hdma_transfers |= 1 << number;
        if counter == 0 {
            self.dma.hdma_finished |= 1 << number;
        }
        if !self.dma.channels[number].is_indirect() {
            return 0;
        }
        let first = self.read_hdma_table(number);
        // When the last running channel ends, only one byte is read, into the high half.
        let (bytes, cycles) = if self.dma.hdma_running() >> number == 0 {
            ([0, first], SLOW)
        } else {
            ([first, self.read_hdma_table(number)], 2 * SLOW)
        };
        self.dma.channels[number].count = u16::from_le_bytes(bytes);
        cycles
    }
}
