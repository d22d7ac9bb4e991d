//! What does the text in a frame say?
//!
//! A console's frame is lossless, so its letters are exact shapes in few colours. They are found as
//! connected components, and chained into lines. A small network then reads each line that it has
//! not met before, and tells text from scenery.

mod components;
mod layout;
mod lines;
mod recognise;
mod spacing;

use std::collections::HashMap;
use std::sync::Mutex;

use image::RgbImage;
pub use tract_onnx::prelude::TractError as ReaderError;

use crate::recognise::{Reading, Recogniser};

/// How many lines' readings are remembered. Scrolling scenery gives new ones without end.
const MAX_REMEMBERED: usize = 500_000;

/// Reads frames, on any number of threads.
pub struct Reader {
    recogniser: Recogniser,
    /// By the hash of a line's shape.
    readings: Mutex<HashMap<u64, Option<Reading>>>,
}

impl Reader {
    /// Loads the network.
    pub fn new() -> Result<Self, ReaderError> {
        Ok(Self {
            recogniser: Recogniser::new()?,
            readings: Mutex::default(),
        })
    }

    /// The passages of a frame, in capitals, from the top down.
    pub fn read(&self, frame: &RgbImage) -> Result<Vec<String>, ReaderError> {
        let lines = lines::find(frame);
        let remembered = || {
            self.readings
                .lock()
                .unwrap_or_else(|poisoned| poisoned.into_inner())
        };
        let (mut readings, mut new) = (HashMap::new(), Vec::new());
        for line in &lines {
            let known = remembered().get(&line.hash).cloned();
            if readings
                .insert(line.hash, known.clone().flatten())
                .is_none()
                && known.is_none()
            {
                new.push(line);
            }
        }
        for (line, reading) in new.iter().zip(self.recogniser.read(&new)?) {
            let mut remembered = remembered();
            if remembered.len() == MAX_REMEMBERED {
                remembered.clear();
            }
            remembered.insert(line.hash, reading.clone());
            readings.insert(line.hash, reading);
        }
        let read =
            (lines.iter()).filter_map(|line| Some((line.bounds, readings[&line.hash].as_ref()?)));
        Ok(layout::passages(read))
    }
}
