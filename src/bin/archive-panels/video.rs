//! Makes a video of a clip with the browser's own recorder, which works in real time.

use futures::channel::oneshot;
use gloo::{events::EventListener, timers::future::TimeoutFuture};
use js_sys::{Date, Uint8Array};
use leptos::prelude::{document, window};
use moments_app::{
    failure::{Doing, Result, fail},
    messages::replay::Footage,
    ui::{browser, sound},
};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AudioContext, AudioContextState, Blob, BlobEvent, File, HtmlCanvasElement, ImageBitmap,
    MediaRecorder, MediaRecorderOptions,
};

const NOT_RECORDED: &str = "This browser could not record a video";
/// So many pixels each way for one of the console's, which keeps their colours apart.
const SCALE: u32 = 2;
const BITS_A_SECOND: u32 = 5_000_000;
const SOUND_PATIENCE_MS: f64 = 3000.0;

type Outcome<T> = std::result::Result<T, JsValue>;

pub struct Recorder(AudioContext);

impl Recorder {
    pub fn new() -> Result<Self> {
        AudioContext::new().map(Self).or_say(NOT_RECORDED)
    }

    /// Whether the browser's sound starts. Firefox's does not on a computer without a sound device.
    pub async fn has_sound(&self) -> bool {
        let deadline = Date::now() + SOUND_PATIENCE_MS;
        while self.0.state() != AudioContextState::Running && Date::now() < deadline {
            TimeoutFuture::new(50).await;
        }
        self.0.state() == AudioContextState::Running
    }

    /// Gives WebM or MP4, whichever the browser makes.
    pub async fn record(self, footage: &Footage, has_sound: bool) -> Result<File> {
        let Some(video) = self.film(footage, has_sound).await.or_say(NOT_RECORDED)? else {
            return fail(
                "The video was not saved, as a browser stops recording while its tab is hidden.",
            );
        };
        let ending = if video.type_().contains("mp4") {
            "mp4"
        } else {
            "webm"
        };
        browser::file(
            &video,
            &format!("{}.{ending}", footage.name),
            &format!("video/{ending}"),
        )
    }

    async fn film(&self, footage: &Footage, has_sound: bool) -> Outcome<Option<Blob>> {
        let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
        show(&canvas, &footage.files[0]).await?;
        let (stream, outlet, sound) = (
            canvas.capture_stream()?,
            self.0.create_media_stream_destination()?,
            sound::source(&self.0, footage.sound.as_chunks().0, footage.sample_rate)?,
        );
        sound.connect_with_audio_node(&outlet)?;
        if has_sound {
            stream.add_track(&outlet.stream().get_audio_tracks().get(0).unchecked_into());
        }
        let options = MediaRecorderOptions::new();
        options.set_video_bits_per_second(BITS_A_SECOND);
        let recorder =
            MediaRecorder::new_with_media_stream_and_media_recorder_options(&stream, &options)?;
        let (sender, video) = oneshot::channel();
        let _listener = EventListener::once(&recorder, "dataavailable", |event| {
            let _ = sender.send(event.unchecked_ref::<BlobEvent>().data());
        });
        recorder.start()?;
        sound.start()?;
        let (start, mut was_hidden) = (Date::now(), false);
        let now = || (Date::now() - start) * footage.frame_rate / 1000.0;
        // A frame that comes too late is left out, so that the rest keep time with the sound.
        while let Some(png) = footage.files.get(now() as usize).filter(|_| !was_hidden) {
            let next = now().floor() + 1.0;
            show(&canvas, png).await?;
            TimeoutFuture::new(((next - now()) * 1000.0 / footage.frame_rate).ceil() as u32).await;
            was_hidden = document().hidden();
        }
        recorder.stop()?;
        let video = video
            .await
            .ok()
            .flatten()
            .filter(|video| video.size() > 0.0);
        let video = video.ok_or_else(|| js_sys::Error::new("the recorder gave nothing."))?;
        Ok((!was_hidden).then_some(video))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.0.close();
    }
}

async fn show(canvas: &HtmlCanvasElement, png: &[u8]) -> Outcome<()> {
    let file = Blob::new_with_u8_array_sequence(&js_sys::Array::of1(&Uint8Array::from(png)))?;
    let picture: ImageBitmap = JsFuture::from(window().create_image_bitmap_with_blob(&file)?)
        .await?
        .unchecked_into();
    let (width, height) = (SCALE * picture.width(), SCALE * picture.height());
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    if let Some(context) = browser::context(canvas) {
        context.set_image_smoothing_enabled(false);
        context.draw_image_with_image_bitmap_and_dw_and_dh(
            &picture,
            0.0,
            0.0,
            width.into(),
            height.into(),
        )?;
    }
    picture.close();
    Ok(())
}
