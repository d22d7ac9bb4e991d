//! Small bridges to the browser: frames, the focus, files, the clipboard and canvases.

use futures::channel::oneshot;
use gloo::{
    file::ObjectUrl,
    render::request_animation_frame,
    timers::{callback::Timeout, future::TimeoutFuture},
};
use js_sys::{Array, Object, Promise, Reflect};
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    CanvasRenderingContext2d, ClipboardItem, Element, File, FilePropertyBag, FocusOptions,
    HtmlCanvasElement, HtmlElement, ImageData,
};

use crate::{
    failure::{Doing, Result, fail},
    messages::replay::Pixels,
};

/// How a failure to copy begins.
pub const NOT_COPIED: &str = "Nothing was copied";

/// Waits for the display's next refresh, and gives its time in milliseconds.
pub async fn next_refresh() -> f64 {
    let (sender, time) = oneshot::channel();
    let _request = request_animation_frame(move |time| {
        let _ = sender.send(time);
    });
    time.await.unwrap_or_default()
}

/// Waits until the page has been drawn, for work that would otherwise compete with that.
pub async fn painted() {
    next_refresh().await;
    TimeoutFuture::new(0).await;
}

/// Whether this browser, in this context, has a property that it may lack.
pub fn has(object: &JsValue, property: &str) -> bool {
    Reflect::get(object, &property.into()).is_ok_and(|value| !value.is_undefined())
}

/// The attribute of the root element that has the site's title. Every module can read it there.
pub const SITE_TITLE: &str = "data-site";

/// Names the tab after what it shows, if that has a name, and after the site.
pub fn set_title(subject: &str) {
    let site = (document().document_element()).and_then(|root| root.get_attribute(SITE_TITLE));
    let separator = if subject.is_empty() { "" } else { " · " };
    document().set_title(&format!(
        "{subject}{separator}{}",
        site.as_deref().unwrap_or("Moments")
    ));
}

/// This page's address, up to its `#`.
pub fn page_address() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}

/// Moves the keyboard's focus without scrolling.
pub fn focus(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        let _ = element
            .unchecked_into::<HtmlElement>()
            .focus_with_options(&options);
    }
}

/// Moves the keyboard's focus, and scrolls to it.
pub fn reveal(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        let _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

/// Where a pointer is over the element that listens, from 0 to 1 across and down.
pub fn pointer_at(event: &web_sys::MouseEvent, element: &Element) -> [f64; 2] {
    let bounds = element.get_bounding_client_rect();
    [
        (f64::from(event.client_x()) - bounds.left()) / bounds.width().max(1.0),
        (f64::from(event.client_y()) - bounds.top()) / bounds.height().max(1.0),
    ]
}

/// A file of one part: a blob or an array of bytes.
pub fn file(part: &JsValue, name: &str, media_type: &str) -> Result<File> {
    let options = FilePropertyBag::new();
    options.set_type(media_type);
    let parts = Array::of1(part);
    File::new_with_u8_array_sequence_and_options(&parts, name, &options).or_say(name)
}

/// Hands a file to the browser's downloads.
pub fn download(file: File) -> Result<()> {
    let link = document()
        .create_element("a")
        .or_say("The download failed")?;
    link.set_attribute("download", &file.name())
        .or_say("The download failed")?;
    let url = ObjectUrl::from(web_sys::Blob::from(file));
    link.set_attribute("href", &url)
        .or_say("The download failed")?;
    link.unchecked_into::<HtmlElement>().click();
    Timeout::new(60_000, move || drop(url)).forget();
    Ok(())
}

/// Puts on the clipboard a text that is still to come. Safari allows that only while it handles the
/// click, so the clipboard is handed a promise at once.
pub fn copy(text: Promise) -> Result<JsFuture> {
    let navigator = window().navigator();
    if !has(&navigator, "clipboard") || !has(&window(), "ClipboardItem") {
        return fail("This page may not copy here. Select the text and copy it yourself.");
    }
    let forms = Object::new();
    Reflect::set(&forms, &"text/plain".into(), &text).or_say(NOT_COPIED)?;
    let item = ClipboardItem::new_with_record_from_str_to_blob_promise(forms.unchecked_ref());
    let items = Array::of1(&item.or_say(NOT_COPIED)?.into());
    Ok(navigator.clipboard().write(&items).into())
}

/// Asks the browser not to clear the site's storage. One that declines still keeps it until it runs
/// short of space.
pub fn ask_for_persistence() {
    let navigator = window().navigator();
    if has(&navigator, "storage") {
        let _ = navigator.storage().persist();
    }
}

/// What draws on a canvas.
pub fn context(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    Some(canvas.get_context("2d").ok()??.unchecked_into())
}

/// Makes a canvas show exactly these pixels.
pub fn paint(canvas: &HtmlCanvasElement, picture: &Pixels) {
    if let Ok(picture) = ImageData::new_with_js_u8_clamped_array(&picture.rgba, picture.width) {
        put(canvas, &picture);
    }
}

/// The same, from the browser's own kind of picture.
pub fn put(canvas: &HtmlCanvasElement, picture: &ImageData) {
    if (canvas.width(), canvas.height()) != (picture.width(), picture.height()) {
        canvas.set_width(picture.width());
        canvas.set_height(picture.height());
    }
    if let Some(context) = context(canvas) {
        let _ = context.put_image_data(picture, 0.0, 0.0);
    }
}
