//! Makes a frame look like a phone's photograph of a screen.

use std::f32::consts::TAU;

use anyhow::Result;
use image::{Rgb, RgbImage, codecs::jpeg::JpegEncoder, imageops};
use moments_registration::Quad;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

const SIZE: (u32, u32) = (960, 720);

/// A screen on a wall, with each corner moved by up to a tenth of the picture. It has scanlines
/// that beat with the camera's pixels, glare, a colour cast, blur and noise. Half of the screens
/// have a bezel, and a quarter of the pictures are turned.
pub fn simulate(frame: &RgbImage, seed: u64) -> Result<Vec<u8>> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let margin: f32 = rng.random_range(0.11..0.22);
    let upright = Quad::of_rectangle([margin, 1.0 - margin], [margin, 1.0 - margin]);
    let screen = Quad(
        upright
            .0
            .map(|corner| corner.map(|at| at + rng.random_range(-0.1..0.1))),
    );
    let bezel: f32 = if rng.random() {
        rng.random_range(0.02..0.08)
    } else {
        0.0
    };
    let grey = rng.random_range(40.0..200.0);
    let wall: [f32; 3] = std::array::from_fn(|_| grey + rng.random_range(-25.0..25.0));
    let (plastic, shelf) = (rng.random_range(10.0..60.0), rng.random_range(0.0..1.0));
    let cast: [f32; 3] = std::array::from_fn(|_| rng.random_range(0.78..1.12));
    let (glare_at, glare_size) = (
        [(); 2].map(|()| rng.random_range(0.2..0.8)),
        rng.random_range(0.1..0.3),
    );
    let (glare, black) = (rng.random_range(20.0..110.0), rng.random_range(0.0..20.0));
    let (scanlines, gamma) = (rng.random_range(0.1..0.4), rng.random_range(0.8..1.25));

    let within = screen.inverse();
    let shown = within.rectify(frame, SIZE.0, SIZE.1);
    let photograph = RgbImage::from_fn(SIZE.0, SIZE.1, |column, row| {
        let [x, y] = [column as f32 / SIZE.0 as f32, row as f32 / SIZE.1 as f32];
        let [across, down] = within.point([x, y]);
        let outside = [-across, across - 1.0, -down, down - 1.0]
            .into_iter()
            .fold(f32::MIN, f32::max);
        let dimmed = 1.0 - scanlines * (0.5 + 0.5 * (TAU * down * frame.height() as f32).cos());
        let light =
            glare * (-((x - glare_at[0]).hypot(y - glare_at[1]) / glare_size).powi(2)).exp();
        Rgb([0, 1, 2].map(|of| {
            let value = match outside {
                ..0.0 => {
                    black
                        + dimmed * 255.0 * (f32::from(shown[(column, row)][of]) / 255.0).powf(gamma)
                }
                _ if outside < bezel => plastic,
                _ => wall[of] * (1.0 - 0.3 * x) * if y + 0.1 * x > shelf { 0.75 } else { 1.0 },
            };
            (cast[of] * (value + light) + rng.random_range(-7.0..7.0)) as u8
        }))
    });
    let mut photograph = imageops::blur(&photograph, rng.random_range(0.6..1.6));
    if rng.random_bool(0.25) {
        (0..rng.random_range(1..4)).for_each(|_| photograph = imageops::rotate90(&photograph));
    }
    let mut file = Vec::new();
    JpegEncoder::new_with_quality(&mut file, 80).encode_image(&photograph)?;
    Ok(file)
}
