//! What the console last showed.

use leptos::prelude::*;
use moments_app::{
    messages::{Rows, replay::Pixels},
    ui::signals::change,
};

#[derive(Clone, Copy, Default)]
pub struct Output {
    pub picture: RwSignal<Option<Pixels>>,
    /// The game's variables.
    pub variables: RwSignal<Rows>,
    /// What moves in the picture, in words.
    pub objects: RwSignal<String>,
    /// The states that the first pad's bot is in. They change only with the frame.
    pub active: StoredValue<Vec<usize>>,
    /// The picture before the one that shows, whose buffer can hold the next.
    spare: StoredValue<Option<Pixels>>,
}

impl Output {
    pub(super) fn show(self, picture: Pixels, variables: Rows, objects: String) {
        let old = self.picture.write().replace(picture);
        self.spare.set_value(old);
        change(self.variables, variables);
        change(self.objects, objects);
    }

    pub(super) fn take_spare(self) -> Option<Pixels> {
        self.spare.write_value().take()
    }
}
