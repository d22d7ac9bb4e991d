//! A console's sound in the browser's form.

use wasm_bindgen::JsValue;
use web_sys::{AudioBufferSourceNode, AudioContext};

/// Something that plays these 16-bit little-endian stereo samples, once it is connected and started.
pub fn source(
    context: &AudioContext,
    pairs: &[[u8; 4]],
    rate: u32,
) -> Result<AudioBufferSourceNode, JsValue> {
    // A buffer cannot be empty.
    let buffer = context.create_buffer(2, pairs.len().max(1) as u32, rate as f32)?;
    for channel in 0..2 {
        let level = |pair: &[u8; 4]| {
            f32::from(i16::from_le_bytes([
                pair[2 * channel],
                pair[2 * channel + 1],
            ])) / 32768.0
        };
        buffer.copy_to_channel(&Vec::from_iter(pairs.iter().map(level)), channel as i32)?;
    }
    let source = context.create_buffer_source()?;
    source.set_buffer(Some(&buffer));
    Ok(source)
}
