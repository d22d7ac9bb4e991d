//! The stage cartridge, as a module for the replay worker, whose `stages.rs` is the other side.

use moments_level::from_link;
use wasm_bindgen::prelude::*;

fn main() {
    moments_app::worker::report_panics();
}

/// The `.sfc` file of a stage as a link has it. It fails with a sentence.
#[wasm_bindgen]
pub fn cartridge(stage: &str) -> Result<Vec<u8>, String> {
    let stage =
        from_link(stage).map_err(|error| format!("This stage cannot be played: {error}."))?;
    Ok(moments_stage::cartridge(&stage))
}
