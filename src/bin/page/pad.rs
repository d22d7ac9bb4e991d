//! The console's pads and reset button, as the keyboard, gamepads and the touch screen press them.

use std::cell::Cell;

use leptos::prelude::*;
use moments_app::{failure::Result, messages::replay::Motion};
use moments_console::Buttons;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Gamepad, GamepadButton};

use crate::browser::Setting;

/// Each button's name, its key unless the visitor has chosen another, and its index on a gamepad
/// with the W3C standard mapping.
pub const BUTTONS: [(Buttons, &str, &str, u32); 12] = [
    (Buttons::UP, "Up", "ArrowUp", 12),
    (Buttons::DOWN, "Down", "ArrowDown", 13),
    (Buttons::LEFT, "Left", "ArrowLeft", 14),
    (Buttons::RIGHT, "Right", "ArrowRight", 15),
    (Buttons::B, "B", "KeyZ", 0),
    (Buttons::A, "A", "KeyX", 1),
    (Buttons::Y, "Y", "KeyA", 2),
    (Buttons::X, "X", "KeyS", 3),
    (Buttons::L, "L", "KeyQ", 4),
    (Buttons::R, "R", "KeyW", 5),
    (Buttons::START, "Start", "Enter", 9),
    (Buttons::SELECT, "Select", "KeyC", 8),
];

/// A `KeyboardEvent.code` for each of [`BUTTONS`].
const KEYS: Setting = Setting("keys 1");

/// How far a stick or a thumb must be from the centre, out of 1.
const DEAD_ZONE: f64 = 0.35;

/// Which key presses which button.
#[derive(Clone, PartialEq)]
pub struct Keys(pub Vec<String>);

impl Default for Keys {
    fn default() -> Self {
        Self(
            BUTTONS
                .iter()
                .map(|(_, _, key, _)| key.to_string())
                .collect(),
        )
    }
}

impl Keys {
    pub fn load() -> Self {
        let keys = KEYS.get();
        if keys.len() == BUTTONS.len() {
            Self(keys)
        } else {
            Self::default()
        }
    }

    pub fn store(&self) -> Result<()> {
        KEYS.set(&self.0)
    }

    pub fn button(&self, code: &str) -> Option<Buttons> {
        self.0
            .iter()
            .position(|key| key == code)
            .map(|index| BUTTONS[index].0)
    }

    /// Gives a button a key. A button that had that key takes this one's old key.
    pub fn assign(&mut self, index: usize, code: String) {
        match self.0.iter().position(|key| *key == code) {
            Some(other) => self.0.swap(index, other),
            None => self.0[index] = code,
        }
    }
}

#[derive(Default)]
pub struct Pad {
    held: Cell<Buttons>,
    /// Pressed since the last reading, so that a tap between two frames is not lost.
    tapped: Cell<Buttons>,
    reset: Cell<bool>,
}

impl Pad {
    pub fn press(&self, buttons: Buttons) {
        self.held.set(self.held.get() | buttons);
        self.tapped.set(self.tapped.get() | buttons);
    }

    pub fn release(&self, buttons: Buttons) {
        self.held.set(self.held.get() - buttons);
    }

    pub fn press_reset(&self) {
        self.reset.set(true);
    }

    /// The next frames of play. The keyboard and the touch screen are the pad in `port`; the first
    /// two gamepads are one pad each.
    pub fn read(&self, frames: u32, port: usize) -> Motion {
        let mut pads = [Buttons::empty(); 2];
        let gamepads = window().navigator().get_gamepads().unwrap_or_default();
        for (pad, gamepad) in pads
            .iter_mut()
            .zip(gamepads.iter().filter(JsValue::is_object))
        {
            *pad = pressed(&gamepad.unchecked_into());
        }
        pads[port] |= self.held.get() | self.tapped.take();
        Motion::Play {
            frames,
            pads: pads.map(|buttons| possible(buttons).bits()),
            reset: self.reset.take(),
        }
    }
}

/// A real pad cannot press opposite directions, and some games crash on them.
fn possible(mut buttons: Buttons) -> Buttons {
    for opposites in [Buttons::LEFT | Buttons::RIGHT, Buttons::UP | Buttons::DOWN] {
        if buttons.contains(opposites) {
            buttons -= opposites;
        }
    }
    buttons
}

/// The directions for a position from -1 to 1, rightwards and downwards.
pub fn directions(x: f64, y: f64) -> Buttons {
    let mut buttons = Buttons::empty();
    buttons.set(Buttons::LEFT, x < -DEAD_ZONE);
    buttons.set(Buttons::RIGHT, x > DEAD_ZONE);
    buttons.set(Buttons::UP, y < -DEAD_ZONE);
    buttons.set(Buttons::DOWN, y > DEAD_ZONE);
    buttons
}

fn pressed(gamepad: &Gamepad) -> Buttons {
    let (buttons, axes) = (gamepad.buttons(), gamepad.axes());
    let axis = |index| axes.get(index).as_f64().unwrap_or_default();
    let mut held = directions(axis(0), axis(1));
    for (button, _, _, index) in BUTTONS {
        let state = buttons.get(index);
        if state.is_object() && state.unchecked_into::<GamepadButton>().pressed() {
            held |= button;
        }
    }
    held
}
