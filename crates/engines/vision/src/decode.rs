//! Turns a picture file into pixels, going by its content and never by its name.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Rgb, RgbImage,
    RgbaImage,
};

/// The largest picture file that is read.
pub const MAX_FILE_BYTES: usize = 200 << 20;
/// The most pixels a picture may have. Checked from the header, before decoding.
pub const MAX_PIXELS: u64 = 100_000_000;
/// The shortest side in which a game can still be recognised.
const MIN_SIDE: u32 = 16;

/// Why a picture cannot be searched for. Each message follows the picture's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PictureError {
    #[error("the file is empty")]
    Empty,
    #[error("not a picture in a supported format (PNG, JPEG, WebP, GIF or BMP)")]
    UnknownFormat,
    #[error("{0} pictures cannot be read; convert it to PNG, JPEG, WebP, GIF or BMP")]
    Unsupported(&'static str),
    #[error("the picture is truncated or damaged ({0})")]
    Damaged(String),
    #[error("the file is larger than the limit of {} MB", MAX_FILE_BYTES >> 20)]
    FileTooLarge,
    #[error("the picture is {0}x{1}, over the limit of {limit} megapixels", limit = MAX_PIXELS / 1_000_000)]
    TooLarge(u32, u32),
    #[error("{0}x{1} pixels is too small to search for; the least is {MIN_SIDE}x{MIN_SIDE}")]
    TooSmall(u32, u32),
    #[error("the four corners do not enclose a screen; give them in order around it")]
    Corners,
}

impl From<ImageError> for PictureError {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(_) => Self::UnknownFormat,
            other => Self::Damaged(other.to_string().trim().to_owned()),
        }
    }
}

/// Decodes PNG, JPEG, WebP, GIF or BMP, upright, in sRGB, with transparent parts black.
pub fn decode(file: &[u8]) -> Result<RgbImage, PictureError> {
    if file.is_empty() {
        return Err(PictureError::Empty);
    }
    if file.len() > MAX_FILE_BYTES {
        return Err(PictureError::FileTooLarge);
    }
    if let Some(name) = unsupported_format(file) {
        return Err(PictureError::Unsupported(name));
    }
    let format = image::guess_format(file)?;
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_PIXELS * 8);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(file) {
        return Err(PictureError::Damaged("the JPEG data ends early".into()));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let profile = decoder.icc_profile().ok().flatten();
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    let mut picture = if picture.color().has_alpha() {
        over_black(&picture.into_rgba8())
    } else {
        picture.into_rgb8()
    };
    if let Some(transform) = profile.and_then(|profile| to_srgb(&profile)) {
        transform.apply(&mut picture);
    }
    Ok(picture)
}

/// Like a browser, this passes over a profile that is damaged or is not for RGB.
fn to_srgb(profile: &[u8]) -> Option<qcms::Transform> {
    const COLOUR_SPACE: std::ops::Range<usize> = 16..20;
    profile.get(COLOUR_SPACE).filter(|space| space == b"RGB ")?;
    let (from, mut to) = (
        qcms::Profile::new_from_slice(profile, false)?,
        qcms::Profile::new_sRGB(),
    );
    to.precache_output_transform();
    qcms::Transform::new(&from, &to, qcms::DataType::RGB8, qcms::Intent::Perceptual)
}

/// Takes pixels that were decoded elsewhere, four bytes each, under the same limits.
pub fn from_rgba(width: u32, height: u32, pixels: Vec<u8>) -> Result<RgbImage, PictureError> {
    check_size(width, height)?;
    RgbaImage::from_raw(width, height, pixels)
        .map(|picture| over_black(&picture))
        .ok_or_else(|| PictureError::Damaged("pixels are missing".into()))
}

/// Refuses a picture, or a chosen part of one, that is too small or too large.
pub fn check_size(width: u32, height: u32) -> Result<(), PictureError> {
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        Err(PictureError::TooLarge(width, height))
    } else if width.min(height) < MIN_SIDE {
        Err(PictureError::TooSmall(width, height))
    } else {
        Ok(())
    }
}

/// The name of a format that phones, cameras and browsers save pictures in, and that has no decoder
/// here.
fn unsupported_format(file: &[u8]) -> Option<&'static str> {
    match file {
        [a, b, c, d, b'f', b't', b'y', b'p', rest @ ..] => {
            // The first box lists brands of four letters. The general one, `mif1`, may come first.
            let length = (u32::from_be_bytes([*a, *b, *c, *d]) as usize).saturating_sub(8);
            let (brands, _) = rest[..length.min(rest.len())].as_chunks::<4>();
            brands.iter().find_map(|brand| match brand {
                b"avif" | b"avis" => Some("AVIF"),
                b"heic" | b"heix" | b"heim" | b"heis" | b"hevc" | b"hevx" => Some("HEIC"),
                _ => None,
            })
        }
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => Some("TIFF"),
        [0xFF, 0x0A, ..] | [0, 0, 0, 12, b'J', b'X', b'L', b' ', ..] => Some("JPEG XL"),
        _ => None,
    }
}

/// The JPEG decoder paints missing data grey without a word, so look for the end marker.
/// Segments are skipped by length because EXIF data may hold a whole JPEG of its own.
fn jpeg_is_whole(file: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    let mut rest = file.get(2..).unwrap_or_default();
    while let [0xFF, marker, high, low, ..] = *rest {
        let length = match marker {
            START_OF_SCAN => break,
            0xFF => 1,
            _ => 2 + usize::from(u16::from_be_bytes([high, low])),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

fn over_black(picture: &RgbaImage) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0;
        Rgb([red, green, blue].map(|value| (u16::from(value) * u16::from(alpha) / 255) as u8))
    })
}
