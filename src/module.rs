//! Parts of the app that are downloaded when they are first needed.
//!
//! A module is a binary of this package that `index.html` lists, with a memory of its own. It offers
//! functions with `#[wasm_bindgen]`, and its `main` runs once, when it is loaded. The loader is
//! `assets/js/modules.js`, which the page and each worker start with.

use js_sys::Promise;
use moments_console::Platform;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

use crate::{
    failure::{Doing, Result},
    messages::Progress,
};

#[wasm_bindgen(js_namespace = momentsModules)]
extern "C" {
    #[wasm_bindgen(js_name = load)]
    fn start_loading(name: &str, report: JsValue) -> Promise;

    /// The address of a worker's script.
    #[wasm_bindgen(js_name = scriptOf)]
    pub fn script(name: &str) -> String;

    #[wasm_bindgen(js_name = fetchWhole)]
    fn start_fetching(file: &str) -> Promise;

    #[wasm_bindgen(js_name = offlineFiles)]
    fn files_with(cores: Vec<String>) -> Vec<String>;
}

/// Gives the exports of the module of this name, downloading it the first time. After a failure
/// the next call downloads it again.
///
/// `T` is an imported type whose methods are those exports. The download goes on if the future is
/// dropped, and so do the calls of `report`.
pub async fn load<T: JsCast>(name: &str, report: impl Fn(Progress) + 'static) -> Result<T> {
    let report = Closure::<dyn Fn(f64, f64)>::new(move |done, total| {
        report(Progress::Bytes { done, total })
    });
    let exports = JsFuture::from(start_loading(name, report.into_js_value())).await;
    Ok(exports
        .or_say("A part of Moments could not be loaded")?
        .unchecked_into())
}

/// Downloads a file of a worker or a module, and checks it against the hash in its name.
pub async fn fetch(file: &str) -> Result<Response> {
    let response = JsFuture::from(start_fetching(file)).await;
    Ok((response.or_say("A part of Moments could not be downloaded")?).unchecked_into())
}

/// The name of the module that holds a core, from [`Platform::core_id`].
pub fn core(id: String) -> String {
    format!("core-{id}")
}

/// The files that games of these consoles need offline: the workers, the tools and those cores.
/// Only the page knows them all.
pub fn offline_files(platforms: impl IntoIterator<Item = Platform>) -> Vec<String> {
    files_with(
        platforms
            .into_iter()
            .flat_map(Platform::core_ids)
            .map(core)
            .collect(),
    )
}
