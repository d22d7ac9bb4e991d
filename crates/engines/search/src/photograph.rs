//! Where is the screen in a photograph, and what does it show when seen from the front?

use image::RgbImage;
use moments_registration::{Quad, find_screens};
use moments_vision::{Area, PictureError, resize, whole};

/// The longest side at which edges are sought.
const EDGE_SIDE: u32 = 320;
/// How many proposals are kept.
const SCREENS: usize = 5;
/// A proposal that slants less than this is one of a screenshot's areas.
const LEAST_SLANT: f32 = 0.006;
/// A dark game has no edge against its bezel, which is taken to be this share of each side.
const BEZEL: f32 = 0.06;
/// How many of the picture's pixels are kept for each line of the rectified screen.
const OVERSAMPLING: f32 = 1.3;
/// The most that is taken from a channel for glare, and that it is then multiplied by.
const MOST_VEIL: f32 = 40.0;
const MOST_GAIN: f32 = 1.3;
/// One channel's gain may be this many times another's.
const MOST_CAST: f32 = 1.2;
/// The least share of the box around four chosen corners that they may enclose along each axis.
const LEAST_CHOSEN: f32 = 0.2;

/// The slanted screens that a picture may show, likeliest first.
pub(crate) fn screens(picture: &RgbImage) -> Vec<Quad> {
    let (width, height) = picture.dimensions();
    let longest = width.max(height).max(EDGE_SIDE);
    let small = resize(
        picture,
        whole(picture),
        (width * EDGE_SIDE).div_ceil(longest),
        (height * EDGE_SIDE).div_ceil(longest),
    );
    let mut screens = find_screens(&small, SCREENS);
    if screens
        .first()
        .is_none_or(|first| first.slant() < LEAST_SLANT)
    {
        return Vec::new();
    }
    let inside = [BEZEL, 1.0 - BEZEL];
    screens.insert(
        2.min(screens.len()),
        screens[0].part(Quad::of_rectangle(inside, inside)),
    );
    screens
}

/// The picture is first averaged down to near the size that is wanted, which keeps scanlines from
/// making moire.
pub(crate) fn rectify(picture: &RgbImage, screen: Quad, (width, height): (u32, u32)) -> RgbImage {
    let size = [picture.width() as f32, picture.height() as f32];
    let [across, down] = Quad(screen.0.map(|[x, y]| [x * size[0], y * size[1]])).size();
    let scale = (OVERSAMPLING * height as f32 / across.min(down)).min(1.0);
    let [columns, rows] = size.map(|side| (side * scale).ceil() as u32);
    let mut rectified = screen.rectify(
        &resize(picture, whole(picture), columns, rows),
        width,
        height,
    );
    clear_veil(&mut rectified);
    rectified
}

/// Glare lifts the blacks and a camera dims the whites, each in a colour of its own. Most frames
/// have something near both, so each channel is stretched toward them, within limits.
fn clear_veil(picture: &mut RgbImage) {
    let tail = picture.len() / 3 / 100;
    let ranges = [0, 1, 2].map(|channel| {
        let mut counts = [0; 256];
        picture
            .pixels()
            .for_each(|pixel| counts[usize::from(pixel[channel])] += 1);
        let within_tail = |seen: &mut usize, count: &usize| {
            *seen += count;
            (*seen <= tail).then_some(())
        };
        let black = counts.iter().scan(0, within_tail).count() as f32;
        (
            black,
            255.0 - counts.iter().rev().scan(0, within_tail).count() as f32,
        )
    });
    let black = ranges
        .iter()
        .fold(MOST_VEIL, |least, range| least.min(range.0));
    let gains = ranges.map(|(_, white)| 255.0 / (white - black).max(1.0));
    let least = gains.into_iter().fold(MOST_GAIN, f32::min);
    let gains = gains.map(|gain| gain.min(least * MOST_CAST));
    for pixel in picture.pixels_mut() {
        for (value, gain) in pixel.0.iter_mut().zip(gains) {
            *value = ((f32::from(*value) - black) * gain + 0.5) as u8;
        }
    }
}

/// The box around some corners, from the picture's top left on.
pub(crate) fn bounds(corners: [[i32; 2]; 4]) -> Area {
    let along = |axis: usize| corners.map(|corner| corner[axis].max(0) as u32).into_iter();
    let [(x, width), (y, height)] = [0, 1].map(|axis| {
        let first = along(axis).min().unwrap_or(0);
        (first, along(axis).max().unwrap_or(0) - first)
    });
    Area {
        x,
        y,
        width,
        height,
    }
}

/// The screen with these corners, within a part of the picture. They may run either way round.
pub(crate) fn screen_within(part: Area, corners: [[i32; 2]; 4]) -> Result<Quad, PictureError> {
    let share = |[x, y]: [i32; 2]| {
        [
            (x as f32 - part.x as f32) / part.width as f32,
            (y as f32 - part.y as f32) / part.height as f32,
        ]
    };
    let [a, b, c, d] = corners.map(share);
    let is_sound =
        |screen: &Quad| screen.is_convex() && screen.size().iter().all(|side| *side > LEAST_CHOSEN);
    [Quad([a, b, c, d]), Quad([a, d, c, b])]
        .into_iter()
        .find(is_sound)
        .ok_or(PictureError::Corners)
}

/// The inverse of [`screen_within`].
pub(crate) fn corners_in(part: Area, screen: Quad) -> [[i32; 2]; 4] {
    screen.0.map(|[x, y]| {
        [
            part.x as f32 + x * part.width as f32,
            part.y as f32 + y * part.height as f32,
        ]
        .map(|at| at.round() as i32)
    })
}
