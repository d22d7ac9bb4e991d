//! A running NES.

use std::{cell::RefCell, sync::Arc};

use image::RgbImage;
use moments_emulator::{
    Access, AccessLog, Board, Buttons, Config, Console, ConsoleError, Input, Output, RamFill,
    Region, Reset, StateHash,
};
use xxhash_rust::xxh3::Xxh3;

use super::{ENCODING, accesses};
use super::tetanes::{
    common::{NesRegion, ResetKind},
    control_deck::{self, ControlDeck, HeadlessMode},
    input::{JoypadBtnState, Player},
    memory::RamState,
    video::VideoFilter,
};
use crate::SCREEN;

const SAMPLE_RATE: u32 = 48_000;
const STACK_PAGE: usize = 0x100;

const BUTTONS: [(Buttons, JoypadBtnState); 8] = [
    (Buttons::A, JoypadBtnState::A),
    (Buttons::B, JoypadBtnState::B),
    (Buttons::SELECT, JoypadBtnState::SELECT),
    (Buttons::START, JoypadBtnState::START),
    (Buttons::UP, JoypadBtnState::UP),
    (Buttons::DOWN, JoypadBtnState::DOWN),
    (Buttons::LEFT, JoypadBtnState::LEFT),
    (Buttons::RIGHT, JoypadBtnState::RIGHT),
];

struct Tetanes {
    deck: ControlDeck,
    ram_fill: RamFill,
    /// The last step finished a frame.
    drawn: bool,
    sound: Vec<i16>,
}

/// The region is the one in the header or in tetanes's game database.
pub(crate) fn inspect(file: &[u8]) -> Result<Board, ConsoleError> {
    let mut deck = insert(file, NesRegion::Auto)?;
    Ok(Board {
        region: match deck.region() {
            NesRegion::Pal => Region::Pal,
            NesRegion::Dendy => Region::Dendy,
            _ => Region::Ntsc,
        },
        ram_bytes: deck.sram().len(),
        coprocessor_ram_bytes: 0,
        smaller_rams: &[],
        firmware: None,
    })
}

fn insert(mut file: &[u8], region: NesRegion) -> Result<ControlDeck, ConsoleError> {
    // By default tetanes fills RAM at random and keeps saves on disk.
    let config = control_deck::Config::default()
        .with_ram_state(RamState::AllZeros)
        .with_sram_dir(None)
        .with_concurrent_dpad(true)
        .with_filter(VideoFilter::Pixellate)
        .with_region(region);
    let mut deck = ControlDeck::with_config(config);
    deck.load_rom("cartridge", &mut file).map_err(|error| {
        ConsoleError::Unsupported(format!("the NES cartridge is not supported: {error}"))
    })?;
    deck.set_sample_rate(SAMPLE_RATE as f32);
    Ok(deck)
}

pub(crate) fn power_on(
    file: &Arc<[u8]>,
    config: &Config,
) -> Result<Box<dyn Console>, ConsoleError> {
    let region = match config.region {
        Region::Ntsc => NesRegion::Ntsc,
        Region::Pal => NesRegion::Pal,
        Region::Dendy => NesRegion::Dendy,
    };
    let mut deck = insert(file, region)?;
    config.ram_fill.apply(deck.wram_mut());
    if !config.cartridge_ram.bytes().is_empty() {
        let mut ram = deck.sram().to_vec();
        config.cartridge_ram.apply(&mut ram);
        deck.set_sram(&ram);
    }
    Ok(Box::new(Tetanes {
        deck,
        ram_fill: config.ram_fill,
        drawn: false,
        sound: Vec::new(),
    }))
}

impl Tetanes {
    fn begin_frame(&mut self, input: &Input, output: Output) {
        match input.reset {
            Reset::None => {}
            Reset::Soft => self.deck.reset(ResetKind::Soft),
            Reset::Power => {
                self.deck.reset(ResetKind::Hard);
                self.ram_fill.apply(self.deck.wram_mut());
            }
        }
        for (player, held) in [Player::One, Player::Two].into_iter().zip(input.pads) {
            let pressed = BUTTONS.iter().filter(|(ours, _)| held.contains(*ours));
            self.deck.joypad_mut(player).buttons = pressed.map(|(_, theirs)| *theirs).collect();
        }
        // Every frame is drawn. Without video tetanes tests for a sprite-zero hit by another
        // rule, and the state must not depend on the output.
        self.deck.set_headless_mode(if output.sound {
            HeadlessMode::empty()
        } else {
            HeadlessMode::NO_AUDIO
        });
        self.sound.clear();
    }
}

impl Console for Tetanes {
    fn step(&mut self, input: &Input, output: Output) {
        self.begin_frame(input, output);
        // This fails only without a cartridge. A halted CPU still lets frames pass.
        self.drawn = self.deck.clock_frame().is_ok();
        if output.sound {
            let mono = self.deck.audio_samples().iter();
            self.sound
                .extend(mono.flat_map(|level| [(level * 32_767.0) as i16; 2]));
        }
    }

    fn step_noting_accesses(&mut self, input: &Input) -> Vec<(u32, Access)> {
        self.begin_frame(input, Output::NONE);
        let log = RefCell::new(AccessLog::new(accesses::WORK_RAM));
        let outcome = self.deck.clock_frame_until(|bus| {
            accesses::note_next_access(bus, &mut log.borrow_mut());
            false
        });
        self.drawn = outcome.is_ok();
        log.into_inner().finish()
    }

    fn picture(&mut self) -> RgbImage {
        let mut picture = RgbImage::new(SCREEN.width, SCREEN.height);
        if self.drawn {
            let (drawn, _) = self.deck.frame_buffer().as_chunks();
            for (rgb, &[red, green, blue, _]) in picture.as_chunks_mut().0.iter_mut().zip(drawn) {
                *rgb = [red, green, blue];
            }
        }
        picture
    }

    fn sound(&self) -> &[i16] {
        &self.sound
    }

    fn sample_rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn work_ram(&self) -> &[u8] {
        self.deck.wram()
    }

    fn work_ram_mut(&mut self) -> &mut [u8] {
        self.deck.wram_mut()
    }

    fn cartridge_ram(&mut self) -> Vec<u8> {
        self.deck.sram().to_vec()
    }

    fn stack_pointer(&self) -> Option<usize> {
        Some(STACK_PAGE + usize::from(self.deck.bus().cpu.sp))
    }

    fn save_state(&mut self) -> Vec<u8> {
        let length = self.deck.serialized_state_len().expect("a cartridge is in");
        let mut state = vec![0; length];
        self.deck
            .serialize_state_into(&mut state)
            .expect("the buffer was measured");
        state
    }

    fn load_state(&mut self, state: &[u8]) -> Result<(), ConsoleError> {
        self.deck
            .deserialize_state(state)
            .map_err(ConsoleError::state)?;
        self.drawn = false;
        Ok(())
    }

    fn state_encoding(&self) -> &'static str {
        ENCODING
    }

    fn state_hash(&mut self) -> StateHash {
        let bus = self.deck.bus();
        let (cpu, ppu) = (&bus.cpu, &bus.ppu);
        let mut hash = Xxh3::new();
        hash.update(&[cpu.acc, cpu.x, cpu.y, cpu.sp, cpu.status.bits()]);
        hash.update(&[ppu.oamaddr, ppu.vram_buffer, ppu.mask_bits.bits()]);
        hash.update(&cpu.cycle.to_le_bytes());
        for word in [
            cpu.pc,
            ppu.scanline,
            ppu.cycle,
            ppu.scroll.addr(),
            ppu.scroll.fine_x,
        ] {
            hash.update(&word.to_le_bytes());
        }
        hash.update(self.deck.wram());
        hash.update(ppu.oamdata.as_slice());
        hash.update(bus.memory.ram());
        for colour in 0x3F00..0x3F20 {
            hash.update(&[bus.ppu_bus_peek(colour)]);
        }
        // A mapper's registers show in the banks that it has switched in.
        for page in bus.memory.prg_pages().iter().chain(bus.memory.chr_pages()) {
            hash.update(&(page.offset() as u32).to_le_bytes());
        }
        StateHash(hash.digest128().to_be_bytes())
    }
}
