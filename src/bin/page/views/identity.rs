//! Whose site it is: the title, the logo and the colour on every page.

use leptos::prelude::*;
use moments_app::{
    files,
    ui::{
        browser::SITE_TITLE,
        parts::{link, live, note, text_link},
    },
};
use moments_site::Identity;
use wasm_bindgen_futures::spawn_local;

use crate::app::App;

const LOGO: &str = "icons/logo.svg";

/// Puts the title and the accent on the root element, where tabs' names and the styles take them from.
pub fn apply(Identity { title, accent, .. }: &Identity) {
    if let Some(root) = document().document_element() {
        let style = accent
            .map(|[light, dark]| format!("--light-accent:#{light:06x};--dark-accent:#{dark:06x}"));
        let _ = root.set_attribute("style", style.as_deref().unwrap_or_default());
        let _ = root.set_attribute(SITE_TITLE, title.as_deref().unwrap_or("Moments"));
    }
}

/// The link to the first page.
pub fn brand() -> AnyView {
    let app = expect_context::<App>();
    let identity = move || app.catalog().map(|catalog| &catalog.identity);
    let title = move || identity()?.title.clone();
    let logo = RwSignal::new(LOGO.to_owned());
    Effect::new(move || {
        let file = identity().and_then(|identity| identity.logo);
        // Until it has come, or if it cannot, ours stays.
        spawn_local(async move {
            if let Some(file) = file
                && let Ok(Ok(address)) = files::fetch(file, &|_| {}).await.map(String::from_utf8)
            {
                if let Ok(Some(icon)) = document().query_selector("link[rel=icon]") {
                    let _ = icon.set_attribute("href", &address);
                }
                logo.set(address);
            }
        });
    });
    live(move || {
        let name = match title() {
            Some(title) => note("title", title),
            None => {
                view! { <svg role="img" aria-label="Moments"><use href="#icon-wordmark" /></svg> }
                    .into_any()
            }
        };
        let logo = view! { <img src=logo.get() alt="First page" /> }.into_any();
        link("brand", "#", vec![logo, name])
    })
}

/// The foot of every page.
pub fn footer() -> AnyView {
    let app = expect_context::<App>();
    let parts = vec![
        text_link("", "#about", "", "About this site"),
        text_link("", "#collection", "", "Your collection"),
        live(move || {
            app.catalog()
                .and_then(|of| of.identity.publisher.clone())
                .unwrap_or_default()
        }),
    ];
    view! { <footer>{parts}</footer> }.into_any()
}
