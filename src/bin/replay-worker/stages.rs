//! The cartridges of stages, which a module of its own makes. `src/bin/stage` is the other side.

use moments_app::{
    failure::{Failure, Result},
    module,
    worker::Caller,
};
use moments_console::Dump;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type StageModule;

    #[wasm_bindgen(method, catch)]
    fn cartridge(this: &StageModule, stage: &str) -> std::result::Result<Vec<u8>, JsValue>;
}

/// The ROM of a stage as a link has it.
pub async fn cartridge(stage: &str, caller: Caller) -> Result<Dump> {
    let module: StageModule =
        module::load("stage", move |progress| caller.progress(progress)).await?;
    let file = module
        .cartridge(stage)
        .map_err(|cause| Failure::new(cause.as_string().unwrap_or_default()))?;
    Ok(Dump::load(&file)?)
}
