//! Taking a state elsewhere: its link, its citations and its files.

use js_sys::Error;
use leptos::prelude::*;
use moments_app::{
    failure::Doing,
    messages::replay::{FileKind, Place},
    ui::{
        browser,
        parts::{button, fold, live},
        words,
    },
};
use moments_site::route::Route;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::future_to_promise;

use crate::{
    app::{App, permalink},
    export,
    player::OpenMoment,
};

#[derive(Clone, Copy)]
enum Form {
    Link,
    Text,
    Bibtex,
    Embed,
}

impl Form {
    fn name(self) -> &'static str {
        match self {
            Self::Link => "Link",
            Self::Text => "Citation",
            Self::Bibtex => "BibTeX",
            Self::Embed => "Embed",
        }
    }

    /// None for the forms that need a link, if the state has none.
    fn of(self, Place { citation, link, .. }: Place) -> Option<String> {
        let url = link.clone().map(|link| permalink(&Route::Moment(link)));
        match self {
            Self::Link => url,
            Self::Text => Some(citation.text(url.as_deref(), &words::today())),
            Self::Bibtex => Some(citation.bibtex(url.as_deref(), &words::today())),
            Self::Embed => Some(citation.iframe(&permalink(&Route::Embed(link?)))),
        }
    }
}

const FORMS: [Form; 4] = [Form::Link, Form::Text, Form::Bibtex, Form::Embed];

/// Pauses, and copies one form of the state on the screen.
fn copy(app: App, moment: OpenMoment, form: Form) {
    let place = moment.stop();
    let copying = browser::copy(future_to_promise(async move {
        let text = place.await.ok().and_then(|place| form.of(place));
        (text.map(JsValue::from)).ok_or_else(|| Error::new("this state has no link.").into())
    }));
    app.attempt(async move {
        copying?.await.or_say(browser::NOT_COPIED)?;
        app.tell(format!("{} copied.", form.name()));
        Ok(())
    });
}

#[component]
pub fn Cite() -> impl IntoView {
    let (app, moment) = (expect_context::<App>(), expect_context::<OpenMoment>());
    let place = moment.position.place;
    let text = move |form: Form| form.of(place.get()?);
    let has_link = Memo::new(move |_| place.read().as_ref().is_some_and(|p| p.link.is_some()));
    let is_stage = Memo::new(move |_| {
        place
            .read()
            .as_ref()
            .and_then(|p| p.link.as_ref())
            .is_some_and(|link| link.id().is_none())
    });
    let copier = move |form: Form| button("", "copy", form.name(), move || copy(app, moment, form));
    let copies = live(move || {
        let forms = if has_link.get() {
            &FORMS[..]
        } else {
            &FORMS[1..3]
        };
        forms.iter().copied().map(copier).collect::<Vec<_>>()
    });
    let download = move |label, kind| {
        button("", "download", label, move || {
            app.attempt(async move { browser::download(export::file(app, moment, kind).await?) });
        })
    };
    let texts = move || {
        let field = |form: &Form| {
            let value = text(*form)?;
            Some(
                view! { <label class="quote">{form.name()}<textarea readonly rows="4" prop:value=value /></label> },
            )
        };
        FORMS.iter().filter_map(field).collect_view()
    };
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
        {fold("Show the link and citations", move || live(texts))}
    }
    .into_any()
}
