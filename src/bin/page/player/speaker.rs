//! Plays the console's samples as they arrive.

use std::cell::{Cell, RefCell};

use js_sys::{Function, Promise, Reflect};
use leptos::prelude::window;
use moments_app::ui::sound;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{AudioContext, AudioContextOptions, AudioContextState};

/// How far ahead of the speaker sound is queued, in seconds, to ride out late frames.
const LEAD: f64 = 0.06;
/// Past this, sound is dropped until the speaker has caught up with the picture.
const MAX_LEAD: f64 = 0.2;

#[derive(Default)]
pub struct Speaker {
    /// It runs at the console's own rate: pieces that are resampled one by one click at the joins.
    context: RefCell<Option<(AudioContext, u32)>>,
    /// Where the queued sound ends, in samples of the context's time.
    end: Cell<f64>,
    is_prepared: Cell<bool>,
}

impl Speaker {
    /// Starts the browser's audio service in the background, by asking for a list of devices that
    /// is never read. The first `AudioContext` would hold up the page while that service starts.
    pub fn prepare(&self) {
        let list = || {
            let devices = Reflect::get(&window().navigator(), &"mediaDevices".into())?;
            let list: Function = Reflect::get(&devices, &"enumerateDevices".into())?.dyn_into()?;
            list.call0(&devices)?.dyn_into::<Promise>()
        };
        // Sound works without this, which a page that is not on HTTPS lacks.
        if !self.is_prepared.replace(true)
            && let Ok(listing) = list()
        {
            spawn_local(async { drop(JsFuture::from(listing).await) });
        }
    }

    /// Gets ready for sound. Browsers allow this only in answer to the visitor.
    pub fn wake(&self, rate: u32) -> Result<(), JsValue> {
        let mut slot = self.context.borrow_mut();
        if let Some((context, _)) = slot.take_if(|(_, old)| *old != rate) {
            let _ = context.close()?;
        }
        match &*slot {
            Some((context, _)) => drop(context.resume()?),
            None => {
                let options = AudioContextOptions::new();
                options.set_sample_rate(rate as f32);
                *slot = Some((AudioContext::new_with_context_options(&options)?, rate));
                self.end.set(0.0);
            }
        }
        Ok(())
    }

    /// Queues 16-bit little-endian stereo samples.
    pub fn queue(&self, sound: &[u8]) -> Result<(), JsValue> {
        let Some((context, sample_rate)) = &*self.context.borrow() else {
            return Ok(());
        };
        let (pairs, _) = sound.as_chunks::<4>();
        let rate = f64::from(*sample_rate);
        let now = context.current_time() * rate;
        let running = context.state() == AudioContextState::Running;
        if pairs.is_empty() || !running || self.end.get() > now + MAX_LEAD * rate {
            return Ok(());
        }
        let start = if self.end.get() > now {
            self.end.get()
        } else {
            (now + LEAD * rate).round()
        };
        let source = sound::source(context, pairs, *sample_rate)?;
        source.connect_with_audio_node(&context.destination())?;
        source.start_with_when(start / rate)?;
        self.end.set(start + pairs.len() as f64);
        Ok(())
    }
}
