//! Levels on canvases.

use moments_app::ui::browser;
use moments_level::{Area, Level};
use wasm_bindgen::Clamped;
use web_sys::{HtmlCanvasElement, ImageData};

pub fn draw(canvas: &HtmlCanvasElement, level: &Level, area: Area) {
    let picture = moments_stage::picture(level, area);
    let colours = picture.as_chunks().0.iter();
    let rgba = Vec::from_iter(colours.map(|&[red, green, blue]| [red, green, blue, u8::MAX]));
    if let Ok(picture) =
        ImageData::new_with_u8_clamped_array(Clamped(rgba.as_flattened()), picture.width())
    {
        browser::put(canvas, &picture);
    }
}
