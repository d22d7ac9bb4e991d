//! The frames of a video, which only the page's thread can decode.

use futures::{FutureExt, StreamExt, channel::mpsc, future::select};
use gloo::{events::EventListener, file::ObjectUrl, timers::future::TimeoutFuture};
use js_sys::{Function, Promise};
use leptos::prelude::{document, window};
use moments_app::{
    failure::{Doing, Result, fail},
    messages::Payload,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, HtmlVideoElement, ImageBitmapOptions, ResizeQuality};

/// Frames are scaled down to this, which is ample for a console's picture in part of one.
const MAX_SIDE: u32 = 960;
const PATIENCE_MS: u32 = 20_000;
const PRESENTATION_MS: u32 = 100;
const UNREADABLE: &str = "this browser cannot play the video";

#[wasm_bindgen]
extern "C" {
    /// A video element.
    type Presenter;

    #[wasm_bindgen(method, catch, js_name = requestVideoFrameCallback)]
    fn request_video_frame_callback(
        this: &Presenter,
        callback: &Function,
    ) -> std::result::Result<u32, JsValue>;
}

pub struct Footage {
    video: HtmlVideoElement,
    /// In seconds.
    pub length: f64,
    _url: ObjectUrl,
}

impl Footage {
    pub async fn open(file: &File) -> Result<Self> {
        let video = document()
            .create_element("video")
            .or_say(UNREADABLE)?
            .unchecked_into();
        let url = ObjectUrl::from(Blob::from(file.clone()));
        let source = url.to_string();
        let mut footage = Self {
            video,
            length: 0.0,
            _url: url,
        };
        let video = &footage.video;
        video.set_muted(true);
        video.set_preload("auto");
        video.set_src(&source);
        wait_for(video, "loadedmetadata").await?;
        if video.video_width() == 0 {
            return fail(UNREADABLE);
        }
        // A screen recording may not state its length until its end has been sought.
        if !video.duration().is_finite() {
            video.set_current_time(1e9);
            wait_for(video, "seeked").await?;
        }
        let stated = Some(video.duration()).filter(|length| length.is_finite());
        footage.length = stated.unwrap_or(video.current_time());
        Ok(footage)
    }

    /// The frame at a time, as an `ImageBitmap`.
    pub async fn frame(&self, seconds: f64) -> Result<Payload> {
        let video = &self.video;
        seek(video, seconds).await?;
        let (size, options) = (
            [video.video_width(), video.video_height()],
            ImageBitmapOptions::new(),
        );
        let longest = size[0].max(size[1]);
        if longest > MAX_SIDE {
            options.set_resize_width((size[0] * MAX_SIDE).div_ceil(longest));
            options.set_resize_height((size[1] * MAX_SIDE).div_ceil(longest));
            options.set_resize_quality(ResizeQuality::Medium);
        }
        let bitmap = window()
            .create_image_bitmap_with_html_video_element_and_image_bitmap_options(video, &options);
        Ok(Payload(
            JsFuture::from(bitmap.or_say(UNREADABLE)?)
                .await
                .or_say(UNREADABLE)?,
        ))
    }
}

impl Drop for Footage {
    /// The element would otherwise go on reading an address that is about to be revoked.
    fn drop(&mut self) {
        let _ = self.video.remove_attribute("src");
        self.video.load();
    }
}

/// Safari says "seeked" before the frame can be drawn, so this waits until it has been presented.
async fn seek(video: &HtmlVideoElement, seconds: f64) -> Result<()> {
    let presented = Promise::new(&mut |resolve, _| {
        // Without this call, or for a frame that shows already, the time limit ends the wait.
        let _ = (video.unchecked_ref::<Presenter>()).request_video_frame_callback(&resolve);
    });
    video.set_current_time(seconds);
    wait_for(video, "seeked").await?;
    select(
        JsFuture::from(presented),
        TimeoutFuture::new(PRESENTATION_MS),
    )
    .await;
    Ok(())
}

async fn wait_for(video: &HtmlVideoElement, event: &'static str) -> Result<()> {
    let (sender, mut outcomes) = mpsc::unbounded();
    let _listeners = [(event, true), ("error", false)].map(|(name, succeeded)| {
        let sender = sender.clone();
        EventListener::once(video, name, move |_| drop(sender.unbounded_send(succeeded)))
    });
    futures::select_biased! {
        outcome = outcomes.next() => if outcome == Some(true) { Ok(()) } else { fail(UNREADABLE) },
        () = TimeoutFuture::new(PATIENCE_MS).fuse() => fail(UNREADABLE),
    }
}
