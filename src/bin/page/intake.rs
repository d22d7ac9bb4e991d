//! Files that the visitor drops, pastes or picks, and where each kind goes.

use std::cell::Cell;

use leptos::{ev, prelude::*};
use moments_app::{
    failure::{Doing, Result, fail},
    messages::{GivenFile, replay::Import, search::IsAnimated},
};
use moments_console::{Patch, Rom};
use moments_site::{
    moment_file::MomentFile,
    route::{BotsLink, Route},
};
use moments_stored::Stored;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileList, HtmlInputElement};

use crate::{app::App, roms::Roms, search::Search};

/// Some systems give these no media type unless a player is installed.
const VIDEO_ENDINGS: [&str; 5] = [".mp4", ".m4v", ".mov", ".mkv", ".webm"];

thread_local! {
    /// A bot's, a level's or a collection's file, until its tool has taken it.
    pub static DROPPED: Cell<Option<GivenFile>> = const { Cell::new(None) };
}

/// Takes files dropped or pasted anywhere on the page.
pub fn listen(app: App, search: Search, roms: Roms) {
    let show_target = |shown| {
        let _ = document()
            .body()
            .map(|body| body.class_list().toggle_with_force("dropping", shown));
    };
    window_event_listener(ev::dragover, move |drag| {
        if drag
            .data_transfer()
            .is_some_and(|data| data.types().includes(&"Files".into(), 0))
        {
            drag.prevent_default();
            show_target(true);
        }
    });
    window_event_listener(ev::dragleave, move |drag| {
        show_target(drag.related_target().is_some())
    });
    window_event_listener(ev::drop, move |drag| {
        drag.prevent_default();
        show_target(false);
        accept(
            app,
            search,
            roms,
            listed(drag.data_transfer().and_then(|data| data.files())),
        );
    });
    window_event_listener(ev::paste, move |paste| {
        accept(
            app,
            search,
            roms,
            listed(paste.clipboard_data().and_then(|data| data.files())),
        );
    });
}

/// Takes the files out of a chooser, so that the same ones can be picked again.
pub fn picked(event: &web_sys::Event) -> Vec<File> {
    let chooser: HtmlInputElement = event_target(event);
    let files = listed(chooser.files());
    chooser.set_value("");
    files
}

fn listed(files: Option<FileList>) -> Vec<File> {
    files
        .iter()
        .flat_map(|files| (0..files.length()).filter_map(|i| files.get(i)))
        .collect()
}

/// Searches with pictures or a video, opens a moment file, a bot, a level or a collection, or keeps a ROM.
pub fn accept(app: App, search: Search, roms: Roms, files: Vec<File>) {
    if files.is_empty() {
        return;
    }
    app.attempt(async move {
        let (mut pictures, count) = (Vec::new(), files.len());
        let is_in_editor = matches!(app.route.get_untracked(), Ok(Route::Bots(_)));
        let is_blending = matches!(app.route.get_untracked(), Ok(Route::Blend(_)));
        let is_collecting = matches!(app.route.get_untracked(), Ok(Route::Collection(_)));
        for file in files {
            let name = file.name().to_ascii_lowercase();
            let is_gif = count == 1
                && begins_with(&file, b"GIF8").await?
                && app
                    .searcher()
                    .call(IsAnimated(GivenFile(file.clone())))
                    .await?;
            let is_video = file.type_().starts_with("video/")
                || VIDEO_ENDINGS.iter().any(|ending| name.ends_with(ending));
            if is_video && count > 1 {
                return fail(format!("{}: give a video by itself.", file.name()));
            } else if is_video || is_gif {
                search.with_video(file, is_gif);
            } else if file.type_().starts_with("image/") {
                pictures.push(file);
            } else if name.ends_with(".moment")
                || begins_with(&file, &MomentFile::KIND.magic).await?
            {
                let key = app.replayer().call(Import(GivenFile(file))).await?;
                app.go(&Route::Saved(key));
            } else if name.ends_with(".toml") && (is_collecting || name.contains("exhibit"))
                || begins_with(&file, b"\n[[exhibit]]").await?
            {
                app.go(&Route::Collection(String::new()));
                give_to_tool(app, file, count, "a collection")?;
            } else if name.ends_with(".toml") || is_in_editor && file.type_().starts_with("text/") {
                if !is_in_editor && count == 1 {
                    app.go(&Route::Bots(BotsLink::default()));
                }
                give_to_tool(app, file, count, "a bot")?;
            } else if is_blending && !is_named_as_rom(&name) {
                give_to_tool(app, file, count, "a level")?;
            } else if roms.wanted_by().is_some() || is_named_as_rom(&name) {
                roms.add(file);
            } else {
                pictures.push(file);
            }
        }
        if !pictures.is_empty() {
            search.with_pictures(pictures);
        }
        Ok(())
    });
}

fn give_to_tool(app: App, file: File, count: usize, kind: &str) -> Result<()> {
    if count > 1 {
        return fail(format!("{}: give {kind} by itself.", file.name()));
    }
    DROPPED.set(Some(GivenFile(file)));
    *app.dropped_files.write() += 1;
    Ok(())
}

fn is_named_as_rom(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    Rom::extensions()
        .chain(Patch::EXTENSIONS)
        .any(|of_rom| Some(of_rom) == extension)
}

async fn begins_with(file: &File, magic: &[u8]) -> Result<bool> {
    let start = file
        .slice_with_i32_and_i32(0, magic.len() as i32)
        .or_say(&file.name())?;
    let start = JsFuture::from(start.text()).await.or_say(&file.name())?;
    Ok(start
        .as_string()
        .is_some_and(|start| start.as_bytes() == magic))
}
