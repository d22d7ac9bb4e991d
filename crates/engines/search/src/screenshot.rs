//! A query's picture, and the ways in which it might show a game.

use std::sync::OnceLock;

use image::{Rgb, RgbImage, imageops};
use moments_index::{Thumbnail, palette};
use moments_registration::{Quad, Sighting};
use moments_vision::{
    Aligner, Area, PictureError, Placement, Span, check_size, decode, from_rgba, game_areas,
    is_screen_shaped, resize, thumbnail, whole,
};

use crate::photograph;
use crate::query::{Detected, Outline, Picture, QueryPicture};

/// The longest side at which a picture is kept. A game in a ninth of it keeps its own resolution.
const MAX_SIDE: u32 = 800;
/// The largest that a game area is kept: four pixels for each of a thumbnail's.
const VIEW_SIZE: (u32, u32) = (4 * Thumbnail::WIDTH as u32, 4 * Thumbnail::HEIGHT as u32);
/// What an area's prior gains from its size, from having a screen's shape, and then from being the
/// whole picture. Small parts resemble something too easily, and most screenshots need no cutting.
const PRIOR_OF_SIZE: f32 = 0.3;
const PRIOR_OF_SHAPE: f32 = 0.1;
const PRIOR_OF_WHOLE: f32 = 0.15;
/// The least share of a view that is reported as a margin around the game.
const MIN_MARGIN: f32 = 0.01;
/// The part of the frame that a tight crop is taken to show along each axis.
const TIGHT_CROP: Span = Span {
    start: 0.12,
    end: 0.88,
};

/// A decoded picture.
pub(crate) struct Screenshot {
    /// The size that it came in.
    size: (u32, u32),
    /// The part that is kept: what the user chose, or all.
    part: Area,
    is_chosen: bool,
    /// It is known to be neither turned, mirrored nor recoloured.
    pub is_steady: bool,
    /// The screen whose corners the user chose, in what is kept.
    screen: Option<Quad>,
    pixels: RgbImage,
}

/// One hypothesis of how a picture shows a game: an area of it, perhaps mirrored.
pub(crate) struct View {
    /// In the screenshot as it is kept.
    pub area: Area,
    /// The game area, the right way round.
    pub pixels: RgbImage,
    /// How likely it is before anything is compared, on the scale of a cosine.
    pub prior: f32,
    pub palette: Vec<f32>,
    detected: Detected,
    is_chosen: bool,
    aligner: OnceLock<Aligner>,
    sighting: OnceLock<Sighting>,
}

impl Screenshot {
    pub fn new(query: QueryPicture) -> Result<Self, PictureError> {
        let picture = match query.picture {
            Picture::File(file) => decode(&file)?,
            Picture::Rgba {
                width,
                height,
                pixels,
            } => from_rgba(width, height, pixels)?,
        };
        let all = whole(&picture);
        let part = match query.outline {
            None => all,
            Some(Outline::Area(area) | Outline::Steady(area)) => area.intersection(all),
            Some(Outline::Corners(corners)) => photograph::bounds(corners).intersection(all),
        };
        check_size(part.width, part.height)?;
        let screen = match query.outline {
            Some(Outline::Corners(corners)) => Some(photograph::screen_within(part, corners)?),
            _ => None,
        };
        let factor = part.width.max(part.height).div_ceil(MAX_SIDE);
        let pixels = if factor == 1 && part == all {
            picture
        } else {
            resize(
                &picture,
                part,
                part.width.div_ceil(factor),
                part.height.div_ceil(factor),
            )
        };
        Ok(Self {
            size: (all.width, all.height),
            part,
            is_chosen: query.outline.is_some(),
            is_steady: matches!(query.outline, Some(Outline::Steady(_))),
            screen,
            pixels,
        })
    }

    /// The views of where the game may be, if the picture is a screenshot or the user has said.
    pub fn views(&self) -> Vec<View> {
        match self.screen {
            Some(screen) => self.rectified(screen).turns().collect(),
            None if self.is_chosen => vec![self.view(whole(&self.pixels))],
            None => Vec::from_iter(
                game_areas(&self.pixels)
                    .into_iter()
                    .map(|area| self.view(area)),
            ),
        }
    }

    /// Whether the user has said where the game is.
    pub fn is_chosen(&self) -> bool {
        self.is_chosen
    }

    /// The slanted screens that it may show, likeliest first.
    pub fn photographed(&self) -> Vec<View> {
        photograph::screens(&self.pixels)
            .into_iter()
            .map(|screen| self.rectified(screen))
            .collect()
    }

    fn rectified(&self, screen: Quad) -> View {
        let corners = photograph::corners_in(self.part, screen);
        let [width, height] = screen.size();
        let pixels = photograph::rectify(&self.pixels, screen, VIEW_SIZE);
        let area =
            photograph::bounds(corners).intersection(Area::of_size(self.size.0, self.size.1));
        let detected = Detected {
            width: self.size.0,
            height: self.size.1,
            area,
            mirrored: false,
            corners: Some(corners),
        };
        View::new(
            pixels,
            whole(&self.pixels),
            PRIOR_OF_SIZE * (width * height).sqrt(),
            detected,
            true,
        )
    }

    /// Whether an area of `other` means the same here, as in the frames of one video.
    pub fn is_laid_out_like(&self, other: &Self) -> bool {
        (self.size, self.part) == (other.size, other.part) && self.screen.is_none()
    }

    pub fn view(&self, area: Area) -> View {
        let all = whole(&self.pixels);
        let scale =
            |at: u32, from: u32, to: u32| (u64::from(at) * u64::from(to) / u64::from(from)) as u32;
        let across = |at| self.part.x + scale(at, all.width, self.part.width);
        let down = |at| self.part.y + scale(at, all.height, self.part.height);

        let (x, y) = (across(area.x), down(area.y));
        let pixels = resize(
            &self.pixels,
            area,
            area.width.min(VIEW_SIZE.0),
            area.height.min(VIEW_SIZE.1),
        );
        let detected = Detected {
            width: self.size.0,
            height: self.size.1,
            area: Area {
                x,
                y,
                width: across(area.right()) - x,
                height: down(area.bottom()) - y,
            },
            mirrored: false,
            corners: None,
        };
        View::new(pixels, area, prior(area, all), detected, self.is_chosen)
    }
}

/// How likely it is that the game fills `area` of a picture that covers `all`.
fn prior(area: Area, all: Area) -> f32 {
    let of_shape = if is_screen_shaped(area) {
        PRIOR_OF_SHAPE + PRIOR_OF_WHOLE * f32::from(area == all)
    } else {
        0.0
    };
    PRIOR_OF_SIZE * area.overlap(all).sqrt() + of_shape
}

impl View {
    fn new(pixels: RgbImage, area: Area, prior: f32, detected: Detected, is_chosen: bool) -> Self {
        Self {
            palette: palette(&thumbnail(&pixels)),
            pixels,
            area,
            prior,
            detected,
            is_chosen,
            aligner: OnceLock::new(),
            sighting: OnceLock::new(),
        }
    }

    pub fn aligner(&self) -> &Aligner {
        self.aligner.get_or_init(|| Aligner::new(&self.pixels))
    }

    pub fn sighting(&self) -> &Sighting {
        self.sighting.get_or_init(|| Sighting::new(&self.pixels))
    }

    pub fn mirrored(&self) -> Self {
        let detected = Detected {
            mirrored: !self.detected.mirrored,
            ..self.detected
        };
        let pixels = imageops::flip_horizontal(&self.pixels);
        Self::new(pixels, self.area, self.prior, detected, self.is_chosen)
    }

    pub fn is_photographed(&self) -> bool {
        self.detected.corners.is_some()
    }

    /// It as it is, and with each other corner as the game's top left.
    pub fn turns(&self) -> impl Iterator<Item = Self> {
        let turn = |(pixels, mut corners): (RgbImage, [[i32; 2]; 4])| {
            corners.rotate_left(1);
            (imageops::rotate270(&pixels), corners)
        };
        let corners = (self.detected.corners)
            .unwrap_or(photograph::corners_in(self.detected.area, Quad::WHOLE));
        (0..4).map(move |turns| {
            let (pixels, corners) =
                (0..turns).fold((self.pixels.clone(), corners), |of, _| turn(of));
            let detected = Detected {
                corners: Some(corners),
                ..self.detected
            };
            Self::new(pixels, self.area, self.prior, detected, true)
        })
    }

    /// The game area, less any margin that a match at `placement` shows to be outside the frame.
    pub fn detected(&self, placement: Option<Placement>) -> Detected {
        let Some(placement) = placement.filter(|_| !self.is_chosen) else {
            return self.detected;
        };
        let margins = |span: Span, pixels: u32| {
            let shares =
                [-span.start, span.end - 1.0].map(|outside| outside / (span.end - span.start));
            shares.map(|share| {
                if share > MIN_MARGIN {
                    (share * pixels as f32) as u32
                } else {
                    0
                }
            })
        };
        let Area {
            x,
            y,
            width,
            height,
        } = self.detected.area;
        let ([mut left, mut right], [top, bottom]) =
            (margins(placement.x, width), margins(placement.y, height));
        if self.detected.mirrored {
            (left, right) = (right, left);
        }
        let area = Area {
            x: x + left,
            y: y + top,
            width: width - left - right,
            height: height - top - bottom,
        };
        Detected {
            area,
            ..self.detected
        }
    }

    /// The whole frame, if this is the part of it at `placement` and the rest is as in `thumbnail`.
    pub fn completed(&self, placement: Placement, thumbnail: &Thumbnail) -> RgbImage {
        let rest: Vec<[u8; 3]> = thumbnail.pixels().collect();
        self.placed(placement, |x, y| {
            Some(
                rest[(y * Thumbnail::HEIGHT as f32) as usize * Thumbnail::WIDTH
                    + (x * Thumbnail::WIDTH as f32) as usize],
            )
        })
    }

    /// The whole frame, if this is a tight crop from its middle, with the edges drawn out.
    pub fn widened(&self) -> RgbImage {
        self.placed(
            Placement {
                x: TIGHT_CROP,
                y: TIGHT_CROP,
            },
            |_, _| None,
        )
    }

    fn placed(
        &self,
        placement: Placement,
        outside: impl Fn(f32, f32) -> Option<[u8; 3]>,
    ) -> RgbImage {
        let (width, height) = self.pixels.dimensions();
        // For each pixel of the frame: its position in the frame, its pixel here, and whether that exists.
        let axis = |span: Span, pixels: u32| -> Vec<(f32, u32, bool)> {
            let source = |at: u32| {
                let in_frame = (at as f32 + 0.5) / pixels as f32;
                let share = (in_frame - span.start) / (span.end - span.start);
                (
                    in_frame,
                    ((share * pixels as f32) as u32).min(pixels - 1),
                    (0.0..1.0).contains(&share),
                )
            };
            (0..pixels).map(source).collect()
        };
        let (columns, rows) = (axis(placement.x, width), axis(placement.y, height));
        RgbImage::from_fn(width, height, |x, y| {
            let ((across, x, has_column), (down, y, has_row)) =
                (columns[x as usize], rows[y as usize]);
            let filled = if has_column && has_row {
                None
            } else {
                outside(across, down)
            };
            filled.map_or(self.pixels[(x, y)], Rgb)
        })
    }
}
