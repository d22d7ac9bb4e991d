//! One console's core, as a module for the replay worker, whose `cores.rs` is the other side.
//!
//! `scripts/app/cores.js` builds it once for each core. Large results are copied straight into
//! the worker's memory, through a view of it that the worker passes.

use js_sys::{Int16Array, Uint8Array};
use moments_console::{Console, ConsoleError, Core, Input, Output, Platform};
use wasm_bindgen::prelude::*;

/// Chosen in a constant, so that the other cores are not linked.
const CORE: Core = match option_env!("MOMENTS_CONSOLE") {
    Some(id) => Platform::core_named(id).expect("MOMENTS_CONSOLE is no core's id"),
    None => Platform::ALL[0].core(u32::MAX),
};

fn main() {
    moments_app::worker::report_panics();
}

/// The ids of all cores, for the build.
#[wasm_bindgen]
pub fn consoles() -> Vec<String> {
    Platform::ALL.iter().flat_map(|of| of.core_ids()).collect()
}

/// Builds a console at frame zero. `config` is a `Config` in postcard.
#[wasm_bindgen]
pub fn power_on(cartridge: &[u8], config: &[u8]) -> Result<Instance, String> {
    let config = postcard::from_bytes(config).map_err(|error| error.to_string())?;
    Ok(Instance {
        console: (CORE.power_on)(&cartridge.into(), &config).map_err(|error| error.to_string())?,
        result: Vec::new(),
    })
}

/// A [`Console`], for JavaScript.
#[wasm_bindgen]
pub struct Instance {
    console: Box<dyn Console>,
    /// A picture or a state, until the worker has made room for it.
    result: Vec<u8>,
}

#[wasm_bindgen]
impl Instance {
    /// Runs one frame. `input` is an [`Input`] in postcard.
    pub fn step(&mut self, input: &[u8], picture: bool, sound: bool) {
        let input: Input = postcard::from_bytes(input).expect("the worker is of the same build");
        self.console.step(&input, Output { picture, sound });
    }

    /// Makes the picture the result, and gives its width and height.
    pub fn picture(&mut self) -> Vec<u32> {
        let picture = self.console.picture();
        let size = vec![picture.width(), picture.height()];
        self.result = picture.into_raw();
        size
    }

    /// Makes the saved state the result, and gives its length.
    pub fn save_state(&mut self) -> usize {
        self.result = self.console.save_state();
        self.result.len()
    }

    /// Moves the result into an array of its length.
    pub fn take_result(&mut self, into: &Uint8Array) {
        into.copy_from(&std::mem::take(&mut self.result));
    }

    /// How many samples the last step gave.
    pub fn sound_length(&self) -> usize {
        self.console.sound().len()
    }

    /// Copies them into an array of that length.
    pub fn read_sound(&self, into: &Int16Array) {
        into.copy_from(self.console.sound());
    }

    /// Sample pairs a second.
    pub fn sample_rate(&self) -> u32 {
        self.console.sample_rate()
    }

    /// The size of work RAM, which a coprocessor adds to.
    pub fn ram_length(&self) -> usize {
        self.console.work_ram().len()
    }

    /// What the cartridge keeps saved games in.
    pub fn cartridge_ram(&mut self) -> Vec<u8> {
        self.console.cartridge_ram()
    }

    /// Copies work RAM into an array of its length.
    pub fn read_ram(&self, into: &Uint8Array) {
        into.copy_from(self.console.work_ram());
    }

    /// Replaces work RAM.
    pub fn write_ram(&mut self, from: &Uint8Array) {
        from.copy_to(self.console.work_ram_mut());
    }

    /// Returns to a saved state, or gives the cause for a [`ConsoleError::State`].
    pub fn load_state(&mut self, state: &[u8]) -> Result<(), String> {
        self.console.load_state(state).map_err(|error| match error {
            ConsoleError::State(cause) => cause,
            other => other.to_string(),
        })
    }

    /// Names the layout of saved states.
    pub fn state_encoding(&self) -> String {
        self.console.state_encoding().into()
    }

    /// Copies the state's hash into an array of its length.
    pub fn read_state_hash(&mut self, into: &Uint8Array) {
        into.copy_from(&self.console.state_hash().0);
    }
}
