//! A moment's picture and address, for a tool's link to it.

use leptos::prelude::*;
use moments_site::route::{MomentLink, Route};
use moments_tree::MomentId;

use super::parts::live;
use crate::{
    messages::{Still, replay::Picture},
    tool::Page,
};

/// The address of a moment's page.
pub fn address(id: &MomentId) -> String {
    Route::Moment(MomentLink::to(id.clone())).to_string()
}

/// A moment's picture, once the replay worker has given it.
pub fn thumb(page: StoredValue<Page>, id: MomentId) -> AnyView {
    let (still, caller) = (RwSignal::new(None), page.get_value());
    page.read_value().attempt(async move {
        let call = Picture {
            id,
            essential: false,
        };
        still.try_set(Some(caller.call(call, drop).await?));
        Ok(())
    });
    framed(live(move || still.get().map(picture)))
}

/// A box in the shape of a console's screen.
pub fn framed(content: AnyView) -> AnyView {
    view! { <span class="thumb">{content}</span> }.into_any()
}

/// What such a box holds.
pub fn picture(Still { url, altered }: Still) -> AnyView {
    view! { <img src=url alt="" />{altered.then(|| view! { <span class="altered">"Altered"</span> })} }.into_any()
}
