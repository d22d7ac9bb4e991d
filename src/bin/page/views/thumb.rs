//! A moment's picture.

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::prelude::*;
use moments_app::{
    failure::Result,
    messages::{Still, replay::Picture},
    ui::{latest::Latest, parts::live, shape::screen_shape},
};
use moments_console::Platform;
use moments_tree::MomentId;

use super::catalog::platform_of;
use crate::app::App;

/// A moment's picture in a list. The text beside it says what it shows.
#[component]
pub fn Thumb(id: MomentId) -> impl IntoView {
    still(id, false, "")
}

/// A moment's picture. One that is not `essential` may be the index's small one.
pub fn still(id: MomentId, essential: bool, alt: &'static str) -> AnyView {
    let replayer = expect_context::<App>().replayer();
    let (still, platform) = (RwSignal::default(), platform_of(&id));
    load(Box::new(move || {
        let id = id.clone();
        let fetch = async move {
            still.try_set(replayer.call(Picture { id, essential }).await?);
            Ok(())
        };
        fetch.boxed_local()
    }));
    frame(still, platform, alt)
}

/// A box in the shape of a console's screen, which shows a picture once there is one.
pub fn frame(still: RwSignal<Still>, platform: Option<Platform>, alt: &'static str) -> AnyView {
    let picture = live(move || {
        let Still { url, altered } = still.get();
        let mark = altered.then(|| view! { <span class="altered">"Altered"</span> });
        (!url.is_empty()).then(|| view! { <img src=url alt=alt draggable="false" />{mark} })
    });
    view! { <span class="thumb" style=screen_shape(platform)>{picture}</span> }.into_any()
}

/// Fetches a picture. After a failure it tries again whenever the page's notice of that goes.
pub fn load(fetch: Box<dyn Fn() -> LocalBoxFuture<'static, Result<()>>>) {
    let trouble = expect_context::<App>().picture_trouble;
    let (has_failed, task) = (RwSignal::new(false), Latest::default());
    Effect::new(move |ran: Option<()>| {
        if !(has_failed.get() && trouble.read().is_none()) && ran.is_some() {
            return;
        }
        let fetching = fetch();
        task.run(async move {
            let failure = fetching.await.err();
            // A picture that has left the page is nobody's trouble.
            if has_failed.try_set(failure.is_some()).is_none()
                && let Some(failure) = failure
            {
                trouble.set(Some(failure.text));
            }
        });
    });
}
