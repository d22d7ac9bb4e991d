//! The page. It draws and listens; searching and emulating happen in the workers.

mod app;
mod eviction;
mod export;
mod generation;
mod history;
mod intake;
mod offline;
mod player;
mod remote;
mod roms;
mod search;
mod splash;
mod tools;
mod upgrade;
mod views;

use any_spawner::Executor;
use leptos::prelude::*;
use moments_app::ui::slices::turn;

use crate::{
    app::App, generation::CurrentGeneration, offline::Offline, player::Preferences, roms::Roms,
    search::Search, tools::OpenPanel, views::Shell,
};

/// About what a visit needs. Left alone the heap grows by 64 KB at a time, each a call to the system.
const HEAP_BYTES: usize = 8 << 20;

fn main() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(HEAP_BYTES)));
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        splash::show_failure(&format!("Moments has stopped: {panic}"));
    }));
    // Mounting would do this, but effects are made before that.
    let _ = Executor::init_wasm_bindgen();
    wasm_bindgen_futures::spawn_local(start());
}

/// The catalog is asked for only now that the page's own files are here, so it delays none of them.
async fn start() {
    turn().await;
    let generation = CurrentGeneration::default();
    if let ((), Err(failure)) = futures::future::join(draw(generation), generation.download()).await
    {
        splash::show_failure(&failure.text);
    }
}

/// Each step is mostly the compiling of its code, and together they would be one long task.
async fn draw(generation: CurrentGeneration) {
    let owner = Box::leak(Box::new(Owner::new()));
    let app = provide(owner, || App::new(generation)).await;
    let offline = provide(owner, || Offline::new(app)).await;
    let search = provide(owner, || Search::new(app, offline)).await;
    let roms = provide(owner, || Roms::new(app)).await;
    provide(owner, Preferences::load).await;
    provide(owner, OpenPanel::default).await;
    turn().await;
    owner.with(|| {
        intake::listen(app, search, roms);
        upgrade::watch(app);
        eviction::watch(app, offline);
    });
    turn().await;
    owner.with(|| mount_to_body(Shell));
    turn().await;
    splash::hide();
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
