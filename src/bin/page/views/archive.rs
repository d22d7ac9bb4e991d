//! The pages of the archive, which a tool draws.

use leptos::prelude::*;
use moments_app::tool::Subject;

use super::{catalog::with_catalog, tool::with_subject};
use crate::{app::App, intake::DROPPED, tools::ARCHIVE_PANELS};

pub fn archive_page(address: String) -> AnyView {
    let app = expect_context::<App>();
    let subject = Signal::derive(move || {
        app.dropped_files.track();
        // A dropped file may be for the page that is about to replace this one.
        app.route
            .get_untracked()
            .ok()
            .filter(|route| route.to_string() == address)?;
        Some(Subject::Archive {
            address: address.clone(),
            catalog: app.generation.get()?.file.clone().into(),
            dropped: DROPPED.take(),
        })
    });
    with_catalog(move |_| with_subject(ARCHIVE_PANELS, subject))
}
