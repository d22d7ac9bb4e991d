//! An animated picture that loops.

use std::io::Write;

use image::{
    Delay, DynamicImage, Frame, ImageResult, RgbImage,
    codecs::gif::{GifEncoder, Repeat},
};

/// Browsers slow down a GIF that has all of a console's frames. With an odd step, a sprite that
/// flickers still shows.
const STEP: u32 = 3;
/// From 1 to 30. It matters only to a frame of more than 256 colours.
const QUANTISER_SPEED: i32 = 20;

/// A GIF that is complete once this is dropped.
pub struct Gif<W: Write> {
    encoder: GifEncoder<W>,
    frame_rate: f64,
    frames: u32,
}

impl<W: Write> Gif<W> {
    /// Begins one for a console that draws so many frames a second.
    pub fn new(file: W, frame_rate: f64) -> ImageResult<Self> {
        let mut encoder = GifEncoder::new_with_speed(file, QUANTISER_SPEED);
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self {
            encoder,
            frame_rate,
            frames: 0,
        })
    }

    /// Takes the console's next frame.
    pub fn push(&mut self, picture: RgbImage) -> ImageResult<()> {
        let frame = self.frames;
        self.frames += 1;
        if !frame.is_multiple_of(STEP) {
            return Ok(());
        }
        // The format counts in hundredths of a second.
        let time = |frame: u32| (100.0 * f64::from(frame) / self.frame_rate).round() as u32;
        let delay = Delay::from_numer_denom_ms(10 * (time(frame + STEP) - time(frame)), 1);
        let pixels = DynamicImage::from(picture).into_rgba8();
        self.encoder
            .encode_frame(Frame::from_parts(pixels, 0, 0, delay))
    }
}
