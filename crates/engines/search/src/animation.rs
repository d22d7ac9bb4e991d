//! An animated GIF as a video.

use std::io::Cursor;
use std::time::Duration;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Frame, Frames, ImageDecoder};
use moments_vision::{PictureError, check_size};

use crate::query::Picture;
use crate::video::Video;

/// Browsers show a frame whose delay is this short for [`DEFAULT_DELAY`] instead.
const TOO_SHORT: Duration = Duration::from_millis(10);
const DEFAULT_DELAY: Duration = Duration::from_millis(100);

/// The samples of a GIF, one for each [`Video::STEP`].
pub struct Animation {
    frames: Frames<'static>,
    last: Option<Frame>,
    /// When the last frame ends.
    length: Duration,
    samples: u32,
}

/// Whether a file is a GIF of more than one frame.
pub fn is_animated(file: &[u8]) -> bool {
    let frames = Animation::begins(file).then(|| Animation::new(file.to_vec()).ok());
    frames
        .flatten()
        .is_some_and(|mut of| of.frames.nth(1).is_some_and(|second| second.is_ok()))
}

impl Animation {
    /// Whether a file begins as a GIF does.
    pub fn begins(file: &[u8]) -> bool {
        file.starts_with(b"GIF8")
    }

    /// Reads the file's header.
    pub fn new(file: Vec<u8>) -> Result<Self, PictureError> {
        let decoder = GifDecoder::new(Cursor::new(file))?;
        let (width, height) = decoder.dimensions();
        check_size(width, height)?;
        Ok(Self {
            frames: decoder.into_frames(),
            last: None,
            length: Duration::ZERO,
            samples: 0,
        })
    }

    /// In seconds, once all samples have been taken.
    pub fn length(&self) -> f64 {
        self.length.as_secs_f64()
    }

    /// The next sample, if there is one.
    pub fn sample(&mut self) -> Result<Option<Picture>, PictureError> {
        let start = f64::from(self.samples) * Video::STEP;
        while self.length() <= start + Video::STEP / 2.0
            && let Some(frame) = self.frames.next().transpose()?
        {
            let delay = Duration::from(frame.delay());
            self.length += if delay <= TOO_SHORT {
                DEFAULT_DELAY
            } else {
                delay
            };
            self.last = Some(frame);
        }
        self.samples += 1;
        let shown = self
            .last
            .as_ref()
            .filter(|_| self.length() > start)
            .map(Frame::buffer);
        Ok(shown.map(|of| Picture::Rgba {
            width: of.width(),
            height: of.height(),
            pixels: of.to_vec(),
        }))
    }
}
