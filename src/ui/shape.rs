//! The shape of a console's screen, as the style sheets take it.

use moments_console::Platform;

/// Sets `--screen-shape` for an element and all within it. Until the console is known, the first
/// one holds its place.
pub fn screen_shape(platform: Option<Platform>) -> String {
    let shape = platform.unwrap_or(Platform::ALL[0]).screen.shapes[0];
    format!("--screen-shape: {} / {}", shape.width, shape.height)
}
