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
mod slices;
mod speaker;
mod views;
mod words;

use any_spawner::Executor;
use leptos::prelude::*;
use moments_app::{
    failure::{Failure, Result},
    files,
};
use web_sys::RequestCache;

use crate::{
    app::App, lab::Lab, offline::Offline, player::Player, search::Search, slices::turn,
    views::Shell,
};

/// About what a visit needs. Left alone the heap grows by 64 KB at a time, each a call to the system.
const HEAP_BYTES: usize = 8 << 20;

fn main() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(HEAP_BYTES)));
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        give_up(&format!("Moments has stopped: {panic}"));
    }));
    // Mounting would do this, but effects are made before that.
    let _ = Executor::init_wasm_bindgen();
    wasm_bindgen_futures::spawn_local(async {
        if let Err(Failure(cause)) = start().await {
            give_up(&cause);
        }
    });
}

async fn start() -> Result<()> {
    // Each step is mostly the compiling of its code, and together they would be one long task.
    turn().await;
    let response = files::request(files::CATALOG, RequestCache::NoCache).await?;
    // The service worker adds this header to a stored copy.
    let offline = response.headers().has("Moments-Offline");
    let file = response.binary().await?.leak();
    turn().await;
    let catalog =
        moments_stored::decode(file).map_err(|error| Failure::from(error).about(files::CATALOG))?;
    let catalog = Box::leak(Box::new(catalog));
    let owner = Box::leak(Box::new(Owner::new()));
    let app = provide(owner, || App::new(catalog, file, offline)).await;
    let kept = provide(owner, || Offline::new(app)).await;
    let search = provide(owner, || Search::new(app, kept)).await;
    let player = provide(owner, || Player::new(app)).await;
    provide(owner, || Lab::new(app, player)).await;
    turn().await;
    owner.with(|| {
        intake::listen(app, search, player);
        eviction::watch(app, kept, player);
    });
    turn().await;
    owner.with(|| mount_to_body(Shell));
    turn().await;
    show("splash", false);
    Ok(())
}

/// Makes one part of the app's state in its turn, and offers it to the views.
async fn provide<T: Copy + Send + Sync + 'static>(owner: &Owner, make: impl FnOnce() -> T) -> T {
    turn().await;
    owner.with(|| {
        let part = make();
        provide_context(part);
        part
    })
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
