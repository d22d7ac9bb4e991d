//! A moment's picture and address, for a link to it.

use leptos::prelude::*;
use moments_app::{messages::replay::Picture, tool::Page, ui::parts::live};
use moments_site::route::{MomentLink, Route};
use moments_tree::MomentId;

pub fn address(id: &MomentId) -> String {
    Route::Moment(MomentLink::to(id.clone())).to_string()
}

pub fn thumb(page: StoredValue<Page>, id: MomentId) -> AnyView {
    let (still, call) = (
        RwSignal::new(None),
        Picture {
            id,
            essential: false,
        },
    );
    let caller = page.get_value();
    page.read_value().attempt(async move {
        still.try_set(Some(caller.call(call, drop).await?));
        Ok(())
    });
    let picture = live(move || {
        let still = still.get()?;
        Some(
            view! { <img src=still.url alt="" />{still.altered.then(|| view! { <span class="altered">"Altered"</span> })} },
        )
    });
    view! { <span class="thumb">{picture}</span> }.into_any()
}
