//! Taking a state elsewhere: its link, its citations and its files.

use js_sys::Error;
use leptos::prelude::*;
use moments_app::{
    failure::Doing,
    messages::replay::FileKind,
    tool::Subject,
    ui::{
        browser,
        parts::{button, fold, live},
    },
};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::future_to_promise;

use super::tool::with_subject;
use crate::{app::App, export, player::OpenMoment, tools::ARCHIVE_PANELS};

/// Pauses, and copies the form of this name of the state on the screen.
fn copy(app: App, moment: OpenMoment, name: String) {
    let (place, done) = (moment.stop(), format!("{name} copied."));
    let copying = browser::copy(future_to_promise(async move {
        let forms = place.await.map(|place| place.forms).unwrap_or_default();
        let text = forms.into_iter().find(|(form, _)| *form == name);
        (text.map(|(_, text)| JsValue::from(text)))
            .ok_or_else(|| Error::new("this state has no link.").into())
    }));
    app.attempt(async move {
        copying?.await.or_say(browser::NOT_COPIED)?;
        app.tell(done);
        Ok(())
    });
}

#[component]
pub fn Cite() -> impl IntoView {
    let (app, moment) = (expect_context::<App>(), expect_context::<OpenMoment>());
    let place = moment.position.place;
    let forms = move || {
        place
            .read()
            .as_ref()
            .map(|of| of.forms.clone())
            .unwrap_or_default()
    };
    let names = Memo::new(move |_| Vec::from_iter(forms().into_iter().map(|(name, _)| name)));
    let is_stage = Memo::new(move |_| {
        place
            .read()
            .as_ref()
            .and_then(|p| p.link.as_ref())
            .is_some_and(|link| link.id().is_none())
    });
    let copier = move |name: String| {
        button("", "copy", name.clone(), move || {
            copy(app, moment, name.clone())
        })
    };
    let copies = live(move || Vec::from_iter(names.get().into_iter().map(copier)));
    let download = move |label, kind| {
        button("", "download", label, move || {
            app.attempt(async move { browser::download(export::file(app, moment, kind).await?) });
        })
    };
    let texts = move || {
        let field = |(name, text): (String, String)| {
            view! { <label class="quote">{name}<textarea readonly rows="4" prop:value=text /></label> }.into_any()
        };
        Vec::from_iter(forms().into_iter().map(field))
    };
    let clip = || with_subject(ARCHIVE_PANELS, Signal::stored(Some(Subject::Clip)));
    view! {
        <div class="actions" role="group" aria-label="Copy"><h2>"Copy"</h2>{copies}</div>
        <div class="actions" role="group" aria-label="Download">
            <h2>"Download"</h2>
            {download("Moment file", FileKind::Moment)}
            {download("Picture", FileKind::Picture)}
            {live(move || moment.is_ready().then(|| download("Movie (.bk2)", FileKind::Movie)))}
            {live(move || moment.is_ready().then(|| download("Saved game", FileKind::SavedGame)))}
            {live(move || is_stage.get().then(|| download("Cartridge (.sfc)", FileKind::Cartridge)))}
        </div>
        {fold("Save a clip", clip)}
        {fold("Show the link and citations", move || live(texts))}
    }
    .into_any()
}
