//! Pictures as PNG. Most frames have under 256 colours, and a palette makes them far smaller.

use image::{ImageFormat, ImageResult, RgbImage};
use png::{ColorType, DeflateCompression, Encoder, Filter};

/// Past this level, deflate costs a crawl more time than it saves in size.
const LEVEL: u8 = 7;

pub(crate) fn encode(picture: &RgbImage) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, picture.width(), picture.height());
    encoder.set_deflate_compression(DeflateCompression::Level(LEVEL));
    // Filters hide the exact repeats of tiled art from deflate.
    encoder.set_filter(Filter::NoFilter);
    let indexed = with_palette(picture);
    let pixels = match &indexed {
        Some((palette, indices)) => {
            encoder.set_color(ColorType::Indexed);
            encoder.set_palette(palette.as_flattened());
            indices
        }
        None => {
            encoder.set_color(ColorType::Rgb);
            picture.as_raw()
        }
    };
    encoder
        .write_header()
        .and_then(|mut writer| {
            writer
                .write_image_data(pixels)
                .and_then(|()| writer.finish())
        })
        .expect("a console's picture is not empty, and is written to memory");
    file
}

pub(crate) fn decode(png: &[u8]) -> ImageResult<RgbImage> {
    Ok(image::load_from_memory_with_format(png, ImageFormat::Png)?.into_rgb8())
}

/// The picture's colours and each pixel's index, if there are at most 256.
fn with_palette(picture: &RgbImage) -> Option<(Vec<[u8; 3]>, Vec<u8>)> {
    const SLOT_BITS: u32 = 9;
    let mut palette = Palette::new();
    // Rows of tiles repeat, so eight pixels are looked up at once.
    let mut recent = [None::<([u64; 3], [u8; 8])>; 1 << SLOT_BITS];
    let (rows, rest) = picture.as_chunks::<24>();
    let mut indices = Vec::with_capacity(rows.len() + 1);
    for row in rows {
        let word = |at: usize| u64::from_le_bytes(row.as_chunks().0[at]);
        let words = [word(0), word(1), word(2)];
        let mixed = words[0] ^ words[1].rotate_left(21) ^ words[2].rotate_left(42);
        let hash = mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS);
        indices.push(match &mut recent[hash as usize] {
            Some((known, indices)) if differences(*known, words) == 0 => *indices,
            slot => {
                let mut indices = [0; 8];
                for (index, colour) in indices.iter_mut().zip(row.as_chunks().0) {
                    *index = palette.index(*colour)?;
                }
                slot.insert((words, indices)).1
            }
        });
    }
    let mut indices = indices.into_flattened();
    for colour in rest.as_chunks().0 {
        indices.push(palette.index(*colour)?);
    }
    Some((palette.colours, indices))
}

/// Word by word: `==` would compare them as vectors, and stall on the stores that made them.
fn differences(a: [u64; 3], b: [u64; 3]) -> u64 {
    (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])
}

struct Palette {
    colours: Vec<[u8; 3]>,
    /// The colour last seen at each hash, with its index. No pixel equals the initial value.
    recent: [(u32, u8); 1 << Self::SLOT_BITS],
}

impl Palette {
    const SLOT_BITS: u32 = 11;

    fn new() -> Self {
        Self {
            colours: Vec::new(),
            recent: [(u32::MAX, 0); 1 << Self::SLOT_BITS],
        }
    }

    /// Adds the colour if it is new. `None` if there is no room.
    #[inline]
    fn index(&mut self, colour: [u8; 3]) -> Option<u8> {
        let word = u32::from_le_bytes([colour[0], colour[1], colour[2], 0]);
        let hash = word.wrapping_mul(0x9E37_79B1) >> (32 - Self::SLOT_BITS);
        let slot = &mut self.recent[hash as usize];
        if slot.0 != word {
            let known = self.colours.iter().position(|known| *known == colour);
            *slot = (
                word,
                u8::try_from(known.unwrap_or(self.colours.len())).ok()?,
            );
            if known.is_none() {
                self.colours.push(colour);
            }
        }
        Some(slot.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_are_lossless_on_both_sides_of_256_colours() {
        for colours in [1, 256, 257, 5000] {
            let picture = RgbImage::from_fn(255, 223, |x, y| {
                let [low, high, ..] = ((x + y * 255) % colours).to_le_bytes();
                [low, high, low ^ 0x55].into()
            });
            assert_eq!(with_palette(&picture).is_some(), colours <= 256);
            assert_eq!(decode(&encode(&picture)).unwrap(), picture);
        }
    }
}
