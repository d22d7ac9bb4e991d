//! Following the objects that move on the screen, frame after frame.

use image::RgbImage;
use moments_console::Buttons;
use moments_lab::{Scene, Tracker, annotate};
use wasm_bindgen::JsCast;
use web_sys::WorkerGlobalScope;

/// How many frames a tracker sees ahead of one that is sought: enough to tell the player.
pub const RUN_UP_FRAMES: u32 = 24;

#[derive(Default)]
pub struct Objects {
    tracker: Tracker,
    /// The last frame seen, and what moved in it.
    seen: Option<(u32, Scene)>,
    frames: u32,
    /// What the tracker has spent on all those frames.
    milliseconds: f64,
}

impl Objects {
    pub fn is_at(&self, frame: u32) -> bool {
        self.seen.as_ref().is_some_and(|(seen, _)| *seen == frame)
    }

    /// Takes the picture of `frame`, and the buttons that were held for it.
    pub fn see(&mut self, frame: u32, picture: &RgbImage, buttons: Buttons) {
        if !self.is_at(frame.wrapping_sub(1)) {
            self.tracker = Tracker::new();
        }
        let start = milliseconds();
        self.seen = Some((frame, self.tracker.see(picture, buttons)));
        self.milliseconds += milliseconds() - start;
        self.frames += 1;
    }

    /// Draws the objects of `frame` on its picture, and says what they are.
    pub fn draw(&self, frame: u32, picture: &mut RgbImage) -> String {
        let Some((_, scene)) = self.seen.as_ref().filter(|_| self.is_at(frame)) else {
            return "Nothing moves".into();
        };
        annotate(picture, scene);
        let count = match scene.objects.len() {
            0 => "Nothing moves".into(),
            1 => "1 moving object".into(),
            count => format!("{count} moving objects"),
        };
        let player = scene.objects.iter().find(|object| object.player);
        let player = player.map(|player| format!(" · player: {}", player.direction));
        let each = self.milliseconds / f64::from(self.frames);
        let player = player.unwrap_or_default();
        format!("{count}{player} · {each:.2} ms")
    }
}

fn milliseconds() -> f64 {
    let scope: WorkerGlobalScope = js_sys::global().unchecked_into();
    scope.performance().map_or(0.0, |clock| clock.now())
}
