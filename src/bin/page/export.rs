//! Taking the open moment's present state away: as a file, or into browser storage.

use leptos::prelude::*;
use moments_app::{
    failure::Result,
    messages::{
        Payload,
        replay::{Export, FileKind, Place, Save},
    },
    ui::browser,
};
use web_sys::File;

use crate::{app::App, player::OpenMoment};

/// Pauses, and gives the state that the console stops in. The file is named after that place.
pub async fn file(app: App, moment: OpenMoment, kind: FileKind) -> Result<File> {
    let (extension, media_type) = match kind {
        FileKind::Moment => ("moment", "application/octet-stream"),
        FileKind::Movie => ("bk2", "application/octet-stream"),
        FileKind::Cartridge => ("sfc", "application/octet-stream"),
        FileKind::SavedGame => (save_extension(moment), "application/octet-stream"),
        FileKind::Picture => ("png", "image/png"),
        FileKind::Profile => ("toml", "application/toml"),
    };
    let Place { citation, .. } = moment.stop().await?;
    let name = format!("{}, frame {}.{extension}", citation.title, citation.frame);
    // As a payload, the bytes never enter the page's module.
    let Payload(bytes) = app.replayer().call_unopened(Export(kind)).await?;
    browser::file(&bytes, &name, media_type)
}

fn save_extension(moment: OpenMoment) -> &'static str {
    let facts = moment.facts.read_untracked();
    facts
        .as_ref()
        .map_or("sav", |facts| facts.platform.save_extension)
}

pub fn save(app: App) {
    app.attempt(async move {
        app.replayer().call(Save).await?;
        app.storage_changed();
        app.tell("State saved in this browser.");
        Ok(())
    });
}
