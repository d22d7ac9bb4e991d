//! The page that blends levels, which is a tool.

use leptos::prelude::*;
use moments_app::tool::Subject;
use moments_site::route::Route;

use super::tool::with_subject;
use crate::{app::App, intake::DROPPED, tools::BLEND_PANEL};

pub fn blend_page() -> AnyView {
    let app = expect_context::<App>();
    let subject = Signal::derive(move || {
        app.dropped_files.track();
        let Ok(Route::Blend(recipe)) = app.route.get() else {
            return None;
        };
        Some(Subject::Blend {
            recipe,
            dropped: DROPPED.take(),
        })
    });
    with_subject(BLEND_PANEL, subject)
}
