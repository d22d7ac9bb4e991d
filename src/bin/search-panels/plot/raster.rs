//! Rectangles of flat colour. A canvas would take tens of milliseconds over a large chart's.

use moments_app::ui::browser;
use wasm_bindgen::Clamped;
use web_sys::{HtmlCanvasElement, ImageData};

/// Red, green, blue and alpha, from the high byte down.
pub type Colour = u32;

pub struct Raster {
    size: [i32; 2],
    /// RGBA, row by row.
    bytes: Vec<u8>,
}

impl Raster {
    /// A transparent one of this width and height.
    pub fn new(size: [i32; 2]) -> Self {
        let bytes = vec![0; 4 * (size[0] * size[1]) as usize];
        Self { size, bytes }
    }

    /// Fills from a top left corner up to a bottom right one. Either may lie outside.
    pub fn fill(&mut self, [left, top]: [i32; 2], [right, bottom]: [i32; 2], colour: Colour) {
        let [width, height] = self.size;
        let (left, right) = (left.max(0), right.min(width));
        if left >= right {
            return;
        }
        for y in top.max(0)..bottom.min(height) {
            let row = 4 * (y * width + left) as usize..4 * (y * width + right) as usize;
            self.bytes[row].as_chunks_mut().0.fill(colour.to_be_bytes());
        }
    }

    /// Fills a square around a pixel.
    pub fn dot(&mut self, [x, y]: [i32; 2], side: i32, colour: Colour) {
        let [left, top] = [x - side / 2, y - side / 2];
        self.fill([left, top], [left + side, top + side], colour);
    }

    pub fn show(&self, canvas: &HtmlCanvasElement) {
        // A canvas that is not displayed has no size, and a picture must have one.
        if let Ok(picture) =
            ImageData::new_with_u8_clamped_array(Clamped(&self.bytes), self.size[0] as u32)
        {
            browser::put(canvas, &picture);
        }
    }
}
