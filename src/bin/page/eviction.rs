//! Noticing that the browser has cleared all that the site had stored.
//!
//! A browser that runs short of space drops a site's databases and caches together, and some drop
//! its local storage too. Cookies stay. So once the visitor has something to lose, a record goes
//! into the database and a cookie says that it is there. The cookie's value is always `1`.

use leptos::prelude::*;
use moments_app::{
    database::{Store, site_path},
    failure::Result,
    ui::browser,
};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlDocument;

use crate::{app::App, offline::Offline};

/// The longest life that browsers give a cookie: 400 days.
const LIFE_SECONDS: u32 = 400 * 24 * 60 * 60;
const CLEARED: &str = "The browser has cleared this site's storage. Your ROMs, saved states, bots and \
                       offline games are gone from it, and need adding again.";

/// Checks now, and again whenever something is stored or removed.
pub fn watch(app: App, offline: Offline) {
    Effect::new(move || {
        app.track_storage();
        let keeps_games = !offline.kept.read().is_empty();
        // Storage that does not work says so where it is used.
        spawn_local(async move { drop(check(app, keeps_games).await) });
    });
}

async fn check(app: App, keeps_games: bool) -> Result<()> {
    let (document, path) = (document().unchecked_into::<HtmlDocument>(), site_path());
    // A site also sees the cookie of any site in a folder above it, whose path is shorter.
    let cookie = format!("moments-stored-{}=1", path.len());
    let set_life = |seconds: u32| {
        let attributes = format!("Path={path}; SameSite=Strict; Max-Age={seconds}");
        let _ = document.set_cookie(&format!("{cookie}; {attributes}"));
    };
    let had_any = document.cookie().is_ok_and(|all| all.contains(&cookie));
    let was_cleared = had_any && Store::Marker.keys().await?.is_empty();
    if was_cleared {
        set_life(0);
        app.warn(CLEARED.into());
    }
    let mut has_any = keeps_games;
    for store in [
        Store::Roms,
        Store::Saved,
        Store::Variables,
        Store::Bots,
        Store::Collection,
    ] {
        has_any = has_any || !store.keys().await?.is_empty();
    }
    if has_any {
        // Safari clears the cookie too, so this is all that protects its visitors. Firefox asks
        // them, which it should do once.
        if !had_any || was_cleared {
            browser::ask_for_persistence();
        }
        Store::Marker.put("", &JsValue::TRUE).await?;
    }
    set_life(if has_any { LIFE_SECONDS } else { 0 });
    Ok(())
}
