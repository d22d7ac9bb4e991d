//! The core behind the interface that all consoles share.

use std::sync::Arc;

use image::RgbImage;
use moments_emulator::{
    Access, Board, Buttons, Config, Console, ConsoleError, Device, Input, Mouse, Output, Region,
    Reset, StateHash, bgr555_to_rgb,
};

use crate::{bus::WORK_RAM, coprocessor::Chip};

struct Adapter(crate::Snes);

pub(crate) fn inspect(file: &[u8]) -> Result<Board, ConsoleError> {
    let cartridge = crate::Cartridge::new(file).map_err(ConsoleError::unsupported)?;
    Ok(Board {
        region: match cartridge.region() {
            crate::Region::Ntsc => Region::Ntsc,
            crate::Region::Pal => Region::Pal,
        },
        ram_bytes: cartridge.ram_size(),
        coprocessor_ram_bytes: (cartridge.chip())
            .map_or(0, |chip| chip.ram_bytes(cartridge.ram_size())),
        smaller_rams: match cartridge.chip() {
            Some(Chip::SuperFx) => &[32 << 10],
            _ => &[],
        },
        firmware: cartridge.chip().and_then(Chip::firmware),
    })
}

pub(crate) fn power_on(
    file: &Arc<[u8]>,
    wanted: &Config,
) -> Result<Box<dyn Console>, ConsoleError> {
    let config = crate::Config {
        quirks: crate::Quirks::of_revision(wanted.revision).map_err(ConsoleError::unsupported)?,
        region: match wanted.region {
            Region::Ntsc => crate::Region::Ntsc,
            Region::Pal => crate::Region::Pal,
            Region::Dendy => return Err(ConsoleError::unsupported("only the NES has a Dendy")),
        },
        ports: wanted.ports.map(|device| match device {
            Device::None => crate::Device::None,
            Device::Pad => crate::Device::Pad,
            Device::Mouse => crate::Device::Mouse,
            Device::Multitap => crate::Device::Multitap,
        }),
        ram_fill: wanted.ram_fill.byte(0),
    };
    let cartridge = crate::Cartridge::new(file).map_err(ConsoleError::unsupported)?;
    if let Some(chip) = cartridge.chip() {
        if config.quirks.cpu_runs_whole_instructions {
            return Err(ConsoleError::unsupported(
                "revision 1 of the core has no coprocessors",
            ));
        }
        if let Some(slot) = chip
            .firmware()
            .filter(|slot| slot.bytes != wanted.firmware.len())
        {
            return Err(ConsoleError::Firmware(slot));
        }
    }
    let mut snes = crate::Snes::new(cartridge.with_firmware(&wanted.firmware), config);
    wanted.ram_fill.apply(&mut snes.work_ram_mut()[..WORK_RAM]);
    (wanted.cartridge_ram).apply(snes.cpu.bus.cartridge_ram_mut());
    Ok(Box::new(Adapter(snes)))
}

impl Console for Adapter {
    fn step(&mut self, input: &Input, Output { picture, sound }: Output) {
        match input.reset {
            Reset::None => {}
            Reset::Soft => self.0.reset(),
            Reset::Power => self.0.power_cycle(),
        }
        let Mouse {
            dx,
            dy,
            left,
            right,
        } = input.mouse;
        let bits = |buttons: Buttons| (buttons & Buttons::all()).bits();
        let input = crate::Input {
            pads: input.pads.map(bits),
            tapped: input.tapped.map(|pads| pads.map(bits)),
            mouse: crate::Mouse {
                dx,
                dy,
                left,
                right,
            },
        };
        self.0.run_frame(&input, crate::Output { picture, sound });
    }

    fn step_noting_accesses(&mut self, input: &Input) -> Vec<(u32, Access)> {
        self.0.cpu.bus.begin_noting_accesses();
        self.step(input, Output::NONE);
        self.0.cpu.bus.end_noting_accesses()
    }

    fn picture(&mut self) -> RgbImage {
        let frame = self.0.frame();
        let mut picture = RgbImage::new(frame.width as u32, frame.height as u32);
        bgr555_to_rgb(frame.pixels, &mut picture);
        picture
    }

    fn sound(&self) -> &[i16] {
        self.0.samples()
    }

    fn sample_rate(&self) -> u32 {
        crate::SAMPLE_RATE
    }

    fn work_ram(&self) -> &[u8] {
        self.0.work_ram()
    }

    fn work_ram_mut(&mut self) -> &mut [u8] {
        self.0.work_ram_mut()
    }

    fn cartridge_ram(&mut self) -> Vec<u8> {
        self.0.cpu.bus.cartridge_ram_mut().to_vec()
    }

    fn stack_pointer(&self) -> Option<usize> {
        // The stack is in bank 0, which mirrors this much of work RAM.
        Some(self.0.cpu.r.s.into()).filter(|&offset| offset < 0x2000)
    }

    fn save_state(&mut self) -> Vec<u8> {
        let mut state = Vec::new();
        self.0.save_state(&mut state);
        state
    }

    fn load_state(&mut self, state: &[u8]) -> Result<(), ConsoleError> {
        self.0.load_state(state).map_err(ConsoleError::state)
    }

    fn state_encoding(&self) -> &'static str {
        self.0.state_encoding()
    }

    fn state_hash(&mut self) -> StateHash {
        StateHash(self.0.state_hash().to_be_bytes())
    }
}
