//! The shipped model of levels, as a module for the search worker. So it is named by its content,
//! downloaded when it is first needed, and kept offline, as code is.

use wasm_bindgen::prelude::wasm_bindgen;

fn main() {}

/// The model's file. Taking it from `moments_blend` would link tract.
#[wasm_bindgen]
pub fn file() -> Vec<u8> {
    include_bytes!("../../../assets/blend/model.bin").to_vec()
}
