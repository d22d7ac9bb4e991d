//! The page. It draws and listens; searching and emulating happen in the workers.

mod app;
mod browser;
mod clip;
mod clock;
mod eviction;
mod intake;
mod lab;
mod offline;
mod pad;
mod player;
mod remote;
mod search;
mod speaker;
mod views;
mod words;

use leptos::prelude::*;
use moments_app::{
    failure::{Failure, Result},
    files,
};
use web_sys::RequestCache;

use crate::{app::App, lab::Lab, offline::Offline, player::Player, search::Search, views::Shell};

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        give_up(&format!("Moments has stopped: {panic}"));
    }));
    wasm_bindgen_futures::spawn_local(async {
        if let Err(Failure(cause)) = start().await {
            give_up(&cause);
        }
    });
}

async fn start() -> Result<()> {
    let response = files::request(files::CATALOG, RequestCache::NoCache).await?;
    // The service worker adds this header to a stored copy.
    let offline = response.headers().has("Moments-Offline");
    let file = response.binary().await?.leak();
    let catalog =
        moments_stored::decode(file).map_err(|error| Failure::from(error).about(files::CATALOG))?;
    let catalog = Box::leak(Box::new(catalog));

    mount_to_body(move || {
        let app = App::new(catalog, file, offline);
        let kept = Offline::new(app);
        let (search, player) = (Search::new(app, kept), Player::new(app));
        intake::listen(app, search, player);
        eviction::watch(app, kept, player);
        provide_context(Lab::new(app, player));
        provide_context(app);
        provide_context(kept);
        provide_context(search);
        provide_context(player);
        Shell()
    });
    show("splash", false);
    Ok(())
}

/// Falls back on the splash screen of index.html, which works whatever state the page is in.
fn give_up(message: &str) {
    if let Some(text) = document().get_element_by_id("splash-text") {
        text.set_text_content(Some(message));
    }
    show("splash", true);
    show("splash-progress", false);
    show("splash-retry", true);
}

fn show(id: &str, shown: bool) {
    if let Some(element) = document().get_element_by_id(id) {
        let _ = element.toggle_attribute_with_force("hidden", !shown);
    }
}
