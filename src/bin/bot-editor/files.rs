//! Opening, downloading, sharing and removing bots.

use std::cell::Cell;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use js_sys::Promise;
use leptos::prelude::*;
use moments_app::{
    database::Store,
    failure::{Doing, Failure, Result, fail},
    files,
    messages::GivenFile,
    tool::{Page, Request, Subject},
    ui::{
        browser,
        fetched::fetched,
        parts::{button, group, item, list, live, note, row, section},
    },
};
use moments_bot::{Bot, BotFile, Source};
use moments_site::route::{BotsLink, Route};
use wasm_bindgen::JsValue;
use web_sys::{File, HtmlInputElement};

use crate::{
    controls::{Commit, field},
    document::{DOCUMENT, Document, STORED, note_stored, save},
    editor::Editor,
    storage::{self, OwnBot, Slot},
};

thread_local! {
    /// Some bot has been opened since the tool was loaded.
    static HAS_OPENED: Cell<bool> = const { Cell::new(false) };
}

fn read(file: &BotFile) -> Result<Bot> {
    let source = Source::read(&file.text)
        .map_err(|error| Failure::new(format!("{}: {error}.", file.name)))?;
    // Written anew, its file may be longer than it was.
    source
        .bot
        .within_limits()
        .map_err(|error| Failure::new(error.to_string()))
}

fn open(page: &Page, document: Document) {
    HAS_OPENED.set(true);
    DOCUMENT.with(|open| open.set(document));
    note_stored(page);
}

fn open_stored(page: &Page, key: String, record: OwnBot) -> Result<()> {
    let (bot, name, is_shelved) = (
        read(&record.file)?,
        record.file.name.clone(),
        record.is_shelved,
    );
    open(
        page,
        Document::new(Slot::at(key, record), name, bot, is_shelved),
    );
    Ok(())
}

/// Opens a bot from outside as one of the visitor's own, unless they have the very same one.
async fn import(page: &Page, file: BotFile) -> Result<()> {
    let document = Document::new(Slot::default(), file.name.clone(), read(&file)?, false);
    let mut stored = storage::list()
        .await
        .unwrap_or_default()
        .into_iter()
        .filter_map(|(key, of)| Some((key, of.ok()?)));
    if let Some((key, record)) = stored.find(|(_, of)| of.file == document.record().file) {
        return open_stored(page, key, record);
    }
    open(page, document);
    save(page);
    Ok(())
}

async fn import_file(page: Page, file: File) -> Result<()> {
    let whole = file.name();
    if file.size() > Bot::MAX_BYTES as f64 {
        return fail(format!(
            "{whole}: a bot's file may have at most {} KB.",
            Bot::MAX_BYTES >> 10
        ));
    }
    let Ok(text) = String::from_utf8(files::read(&file).await?) else {
        return fail(format!("{whole}: a bot's file must be text in UTF-8."));
    };
    import(
        &page,
        BotFile {
            name: whole
                .rsplit_once('.')
                .map_or(&*whole, |parts| parts.0)
                .into(),
            text,
        },
    )
    .await
}

async fn import_link(page: Page, BotsLink { bot, from }: BotsLink) -> Result<()> {
    let file = URL_SAFE_NO_PAD
        .decode(bot)
        .ok()
        .and_then(|file| moments_stored::decode(&file).ok());
    import(
        &page,
        file.ok_or_else(|| Failure::new("The link's bot is damaged or cut short.".into()))?,
    )
    .await?;
    // Reloading is to show the visitor's edits, and not the link's bot again.
    page.send(&Request::Amend(
        Route::Bots(BotsLink {
            bot: String::new(),
            from,
        })
        .to_string(),
    ));
    Ok(())
}

async fn open_latest(page: Page) -> Result<()> {
    let latest = storage::list().await.unwrap_or_default().into_iter().next();
    let is_untouched = !HAS_OPENED.get() && DOCUMENT.with(|of| !of.read_untracked().can_undo());
    match latest {
        Some((key, Ok(record))) if is_untouched => open_stored(&page, key, record),
        _ => Ok(()),
    }
}

/// Opens the bot that was dropped or linked to, or else the one that the visitor last edited.
pub fn follow_subject(editor: Editor) {
    Effect::new(move || {
        let page = editor.page();
        match page.subject.get() {
            Some(Subject::Bots {
                dropped: Some(GivenFile(file)),
                ..
            }) => page.attempt(import_file(page.clone(), file)),
            Some(Subject::Bots { link, .. }) if !link.bot.is_empty() => {
                page.attempt(import_link(page.clone(), link))
            }
            Some(_) if !HAS_OPENED.get() => page.attempt(open_latest(page.clone())),
            _ => {}
        }
    });
}

fn download(editor: Editor) -> Result<()> {
    let BotFile { name, text } = editor.document.read_untracked().record().file;
    browser::download(browser::file(
        &JsValue::from(text),
        &format!("{name}.toml"),
        "application/toml",
    )?)
}

fn share(editor: Editor) {
    let bot = URL_SAFE_NO_PAD.encode(moments_stored::encode(
        &editor.document.read_untracked().record().file,
    ));
    let route = Route::Bots(BotsLink {
        bot,
        ..untrack(|| editor.link())
    });
    let address = format!(
        "{}{}{route}",
        location().origin().unwrap_or_default(),
        location().pathname().unwrap_or_default()
    );
    let (copying, page) = (
        browser::copy(Promise::resolve(&JsValue::from(address))),
        editor.page(),
    );
    editor.page().attempt(async move {
        copying?.await.or_say(browser::NOT_COPIED)?;
        page.send(&Request::Tell(
            "The link is copied. The whole bot is in it.".into(),
        ));
        Ok(())
    });
}

pub fn heading() -> AnyView {
    let editor = expect_context::<Editor>();
    let document = editor.document;
    let choose = move |change| {
        let chooser = event_target::<HtmlInputElement>(&change);
        let file = chooser.files().and_then(|files| files.get(0));
        chooser.set_value("");
        file.into_iter()
            .for_each(|file| editor.page().attempt(import_file(editor.page(), file)));
    };
    let shelve =
        move || match document.with_untracked(|of| (of.is_shelved, of.bot.faults().is_empty())) {
            (false, false) => editor.page().send(&Request::Warn(
                "Only a finished bot can go on your shelf.".into(),
            )),
            _ => editor.change(|document| document.is_shelved ^= true),
        };
    let describe = move |about| {
        editor.try_change(|of| {
            Bot {
                about,
                ..of.bot.clone()
            }
            .within_limits()
            .map(|bot| of.replace(bot))
        })
    };
    let fields = vec![
        field(
            ("Bot's name", "my-bot"),
            Commit::AtEnd,
            move || document.read().name.clone(),
            move |name| editor.change(|of| of.name = name),
        ),
        field(
            ("What it does", ""),
            Commit::AtEnd,
            move || editor.bot.read().about.clone(),
            describe,
        ),
    ];
    view! {
        <header class="bot-heading">
            <h1>"Bots"</h1>
            <div class="actions">
                {button("", "plus", "New", move || open(&editor.page(), Document::default()))}
                <label class="button chooser">"Open a file"<input type="file" data-bot-file="" on:change=choose /></label>
                {button("", "download", "Download", move || editor.page().attempt(std::future::ready(download(editor))))}
                {button("", "copy", "Copy a link", move || share(editor))}
                {moments_app::ui::parts::toggle("", "save", "On my shelf", move || document.read().is_shelved, shelve)}
            </div>
            {group("pair", fields)}
        </header>
    }
    .into_any()
}

pub fn own_bots() -> AnyView {
    let editor = expect_context::<Editor>();
    let removed = RwSignal::new_local(Vec::<(String, JsValue)>::new());
    let label = Memo::new(move |_| editor.document.with(|of| (of.title(), of.is_shelved)));
    let fetch = move |_| {
        STORED.with(Track::track);
        let (_, slot) = (label.get(), editor.document.read_untracked().slot.clone());
        async move { Ok((slot.key().await, storage::list().await?)) }
    };
    let draw = move |(open_key, bots): (Option<String>, Vec<(String, Result<OwnBot>)>)| {
        let rows = Vec::from_iter(bots.into_iter().map(|(key, record)| {
            own_row(
                editor,
                Some(&key) == open_key.as_ref(),
                key,
                record,
                removed,
            )
        }));
        match rows.is_empty() {
            true => note("hint", "None yet."),
            false => list("rows", rows),
        }
    };
    let restore = move || {
        let (page, records) = (editor.page(), std::mem::take(&mut *removed.write()));
        editor.page().attempt(async move {
            for (key, record) in records {
                Store::Bots.put(&key, &record).await?;
            }
            note_stored(&page);
            Ok(())
        });
    };
    let undo = live(move || {
        (!removed.read().is_empty())
            .then(|| button("", "rewind", "Bring back what was removed", restore))
    });
    section(
        "Your bots",
        "Each edit is saved in this browser.",
        vec![undo, fetched(fetch, draw)].into_any(),
    )
}

fn own_row(
    editor: Editor,
    is_open: bool,
    key: String,
    record: Result<OwnBot>,
    removed: RwSignal<Vec<(String, JsValue)>, LocalStorage>,
) -> AnyView {
    let (name, detail) = match &record {
        Ok(record) if is_open => (record.file.name.clone(), "Open now".into()),
        Ok(record) => (
            record.file.name.clone(),
            if record.is_shelved {
                "On your shelf"
            } else {
                "A sketch"
            }
            .into(),
        ),
        Err(failure) => ("A damaged bot".into(), failure.text.clone()),
    };
    let own_key = key.clone();
    let edit = move || {
        let (page, key) = (editor.page(), own_key.clone());
        editor.page().attempt(async move {
            Store::Bots
                .load(&key)
                .await?
                .map_or(Ok(()), |record| open_stored(&page, key, record))
        });
    };
    let remove = move || {
        let (page, key) = (editor.page(), key.clone());
        editor.page().attempt(async move {
            let record = Store::Bots.get(&key).await?;
            Store::Bots.delete(&key).await?;
            removed.try_update(|removed| removed.extend(record.map(|record| (key, record))));
            match is_open {
                true => open(&page, Document::default()),
                false => note_stored(&page),
            }
            Ok(())
        });
    };
    let edit = (record.is_ok() && !is_open).then(|| button("", "", "Edit", edit));
    item(vec![row(
        name,
        detail,
        group(
            "actions",
            vec![edit.into_any(), button("", "close", "Remove", remove)],
        ),
    )])
}
