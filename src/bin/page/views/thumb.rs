//! A moment's picture.

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::prelude::*;
use moments_app::{failure::Result, messages::replay::Request};
use moments_tree::MomentId;

use super::parts::live;
use crate::{app::App, browser::Latest};

/// A moment's picture in a list. The text beside it says what it shows.
#[component]
pub fn Thumb(id: MomentId) -> impl IntoView {
    still(id, false, "")
}

/// A moment's picture. One that is not `essential` may be the index's small one.
pub fn still(id: MomentId, essential: bool, alt: &'static str) -> AnyView {
    let replayer = &expect_context::<App>().services().replayer;
    let url = RwSignal::new(String::new());
    load(Box::new(move || {
        let id = id.clone();
        let fetch = async move {
            url.try_set(replayer.ask(Request::Picture { id, essential }).await?);
            Ok(())
        };
        fetch.boxed_local()
    }));
    frame(url, alt)
}

/// A box of a picture's shape, which shows what is at `url` once there is one.
pub fn frame(url: RwSignal<String>, alt: &'static str) -> AnyView {
    let picture = live(move || {
        Some(url.get())
            .filter(|url| !url.is_empty())
            .map(|url| view! { <img src=url alt=alt draggable="false" /> })
    });
    view! { <span class="thumb">{picture}</span> }.into_any()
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
                trouble.set(Some(failure.0));
            }
        });
    });
}
