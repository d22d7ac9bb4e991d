//! Each stage, on drawn frames whose right answers are known.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage, imageops};
use moments_index::dot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::*;

const MODEL: &[u8] = include_bytes!("../../../../assets/model.onnx");

fn fill(picture: &mut RgbImage, x: u32, y: u32, width: u32, height: u32, colour: [u8; 3]) {
    imageops::replace(
        picture,
        &RgbImage::from_pixel(width, height, Rgb(colour)),
        x.into(),
        y.into(),
    );
}

fn drawn(seed: u64) -> RgbImage {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut picture = RgbImage::from_fn(256, 224, |x, y| {
        Rgb([70 + x as u8 / 4, 110, 200 - y as u8 / 2])
    });
    for _ in 0..60 {
        let (x, y) = (rng.random_range(0..256), rng.random_range(0..224));
        fill(
            &mut picture,
            x,
            y,
            rng.random_range(6..40),
            rng.random_range(6..40),
            rng.random(),
        );
    }
    picture
}

fn file(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn align(picture: &RgbImage, frame: &RgbImage) -> (Placement, Agreement) {
    let (aligner, thumbnail) = (Aligner::new(picture), thumbnail(frame));
    let template = Template::new(&thumbnail);
    let (rough, _) = aligner.refine_coarse(&template, &aligner.search_grid(&template));
    let placement = aligner.refine_fine(&template, rough);
    (placement, aligner.overlay(placement).compare(&thumbnail))
}

const FORMATS: [ImageFormat; 5] = [
    ImageFormat::Png,
    ImageFormat::Jpeg,
    ImageFormat::WebP,
    ImageFormat::Bmp,
    ImageFormat::Gif,
];

#[test]
fn every_format_decodes_and_is_refused_when_cut_short() {
    let small = resize(&drawn(1), Area::of_size(256, 224), 96, 84);
    for format in FORMATS {
        let file = file(small.clone(), format);
        let decoded = decode(&file).unwrap();
        let error: u32 = decoded
            .iter()
            .zip(small.iter())
            .map(|(a, b)| u32::from(a.abs_diff(*b)))
            .sum();
        assert!(error / (96 * 84 * 3) < 12, "{format:?}");
        let cut = decode(&file[..file.len() / 2]);
        assert!(
            matches!(cut, Err(PictureError::Damaged(_))),
            "{format:?}: {:?}",
            cut.err()
        );
    }
}

#[test]
fn other_files_are_refused_by_cause() {
    assert_eq!(decode(b"").err(), Some(PictureError::Empty));
    assert_eq!(
        decode(b"<!doctype html>").err(),
        Some(PictureError::UnknownFormat)
    );
    assert_eq!(
        decode(&file(RgbImage::new(3, 400), ImageFormat::Png)).err(),
        Some(PictureError::TooSmall(3, 400))
    );
    let mut huge = file(RgbImage::new(16, 16), ImageFormat::Bmp);
    huge[18..26].copy_from_slice(&[20_000u32.to_le_bytes(); 2].concat());
    assert_eq!(
        decode(&huge).err(),
        Some(PictureError::TooLarge(20_000, 20_000))
    );
    assert!(matches!(
        from_rgba(16, 16, vec![0; 9]),
        Err(PictureError::Damaged(_))
    ));
}

#[test]
fn exif_rotation_is_applied() {
    let jpeg = file(
        RgbImage::from_fn(48, 32, |x, _| Rgb([if x < 24 { 255 } else { 0 }; 3])),
        ImageFormat::Jpeg,
    );
    let turn_clockwise =
        b"\xFF\xE1\0\x22Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let upright = decode(&[&jpeg[..2], turn_clockwise, &jpeg[2..]].concat()).unwrap();
    assert_eq!(upright.dimensions(), (32, 48));
    assert!(upright[(16, 4)][0] > 240 && upright[(16, 44)][0] < 15);
}

#[test]
fn transparent_parts_are_black() {
    let picture = RgbaImage::from_fn(32, 32, |x, _| {
        Rgba([200, 100, 50, if x < 8 { 0 } else { 255 }])
    });
    let decoded = decode(&file(picture, ImageFormat::Png)).unwrap();
    assert_eq!(
        [decoded[(0, 0)].0, decoded[(8, 0)].0],
        [[0; 3], [200, 100, 50]]
    );
}

#[test]
fn model_input_averages_by_area_into_planes() {
    let picture = RgbImage::from_raw(3, 1, vec![255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
    let expected = [2.0, 0.0, 1.0, 1.0, 0.0, 2.0].map(|thirds: f32| thirds / 3.0);
    assert!(
        model_input(&picture, 2, 1)
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-6)
    );
}

#[test]
fn the_game_is_proposed_inside_bars_and_inside_a_layout() {
    let mut layout = RgbImage::from_fn(640, 360, |x, y| {
        Rgb([20 + (x / 16) as u8, 20, 30 + (y / 8) as u8])
    });
    fill(&mut layout, 450, 20, 170, 120, [220, 200, 180]);
    fill(&mut layout, 450, 160, 170, 180, [10, 10, 10]);
    let cases = [
        (
            RgbImage::new(640, 360),
            Area {
                x: 80,
                y: 0,
                width: 480,
                height: 360,
            },
        ),
        (
            RgbImage::from_pixel(400, 400, Rgb([250, 0, 250])),
            Area {
                x: 30,
                y: 70,
                width: 256,
                height: 224,
            },
        ),
        (
            layout,
            Area {
                x: 24,
                y: 30,
                width: 400,
                height: 300,
            },
        ),
    ];
    for (mut picture, game) in cases {
        let frame = resize(&drawn(2), Area::of_size(256, 224), game.width, game.height);
        imageops::replace(&mut picture, &frame, game.x.into(), game.y.into());
        let areas = game_areas(&picture);
        assert_eq!(areas[0], whole(&picture));
        assert!(
            areas.iter().any(|area| area.overlap(game) > 0.97),
            "{game:?} is not in {areas:?}"
        );
    }
}

#[test]
fn one_sprite_decides_between_two_frames() {
    let with_sprite = |x| {
        let mut frame = drawn(3);
        fill(&mut frame, x, 120, 8, 16, [250, 240, 200]);
        frame
    };
    for seed in 0..4 {
        let picture = decode(&degrade(&with_sprite(100), Degradation::Cropped, seed)).unwrap();
        let [right, wrong, other] = [with_sprite(100), with_sprite(112), drawn(4)]
            .map(|frame| align(&picture, &frame).1.gradient_correlation);
        assert!(
            right > 0.9 && right > wrong && other < 0.3,
            "{right} {wrong} {other}"
        );
    }
}

#[test]
fn recolouring_and_greyscale_keep_the_shape() {
    let frame = drawn(5);
    let swapped = RgbImage::from_fn(256, 224, |x, y| {
        Rgb([frame[(x, y)][2], frame[(x, y)][1], frame[(x, y)][0]])
    });
    let grey = DynamicImage::from(frame.clone()).grayscale().into_rgb8();
    for picture in [swapped, grey] {
        let (_, agreement) = align(&picture, &frame);
        assert!(
            agreement.explained_variance > 0.98 && agreement.colour_difference > 0.05,
            "{agreement:?}"
        );
    }
}

#[test]
fn degrading_is_seeded() {
    let [first, again, other] = [1, 1, 2].map(|seed| degrade(&drawn(6), Degradation::Video, seed));
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn the_default_models_layout_ignores_colours_and_the_rest_ignores_scrolling() {
    let embedder = Embedder::from_onnx(MODEL).unwrap();
    let frame = drawn(3);
    let scrolled = RgbImage::from_fn(256, 224, |x, y| frame[((x + 100) % 256, y)]);
    let recoloured = imageops::huerotate(&frame, 150);
    let [frame, scrolled, recoloured] =
        [frame, scrolled, recoloured].map(|picture| embedder.embed(&picture).unwrap());
    let layout = |other: &[f32]| {
        let [a, b] = [&frame, other].map(|vector| embedder.layout(vector).unwrap());
        dot(&a, &b)
    };
    assert!(layout(&recoloured) > layout(&scrolled) + 0.3);
    assert!(dot(&frame, &scrolled) > 0.6);
}

#[test]
fn the_default_model_knows_a_degraded_frame_and_is_no_memory_encoder() {
    let embedder = Embedder::from_onnx(MODEL).unwrap();
    let query = embedder
        .embed(&decode(&degrade(&drawn(7), Degradation::Video, 0)).unwrap())
        .unwrap();
    assert!((dot(&query, &query) - 1.0).abs() < 1e-4);
    let [right, wrong] = [7, 8].map(|seed| dot(&query, &embedder.embed(&drawn(seed)).unwrap()));
    assert!(right > wrong, "{right} {wrong}");
    assert!(matches!(
        MemoryEncoder::from_onnx(MODEL),
        Err(ModelError::Input { .. })
    ));
    assert!(matches!(
        Embedder::from_onnx(&MODEL[..MODEL.len() / 2]),
        Err(ModelError::Onnx(_))
    ));
    assert!(Embedder::from_onnx(b"").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_crop_is_recovered_to_within_a_pixel(seed: u64, left in 0..46u32, right in 0..46u32, top in 0..40u32, bottom in 0..40u32) {
        let frame = drawn(seed);
        let crop = Area { x: left, y: top, width: 256 - left - right, height: 224 - top - bottom };
        let (placement, agreement) = align(&resize(&frame, crop, 320, 240), &frame);
        let span = |start: u32, end: u32, side: f32| Span { start: start as f32 / side, end: end as f32 / side };
        let truth = Placement { x: span(crop.x, crop.right(), 256.0), y: span(crop.y, crop.bottom(), 224.0) };
        prop_assert!(placement.distance(truth) < 1.0 / 224.0, "{placement:?} for {truth:?}");
        prop_assert!(agreement.gradient_correlation > 0.97);
    }

    #[test]
    fn any_size_and_any_flatness_gives_areas_inside_and_finite_agreement(width in 1..90u32, height in 1..90u32, is_flat: bool) {
        let source = if is_flat { RgbImage::new(256, 224) } else { drawn(9) };
        let picture = resize(&source, whole(&source), width, height);
        prop_assert!(game_areas(&picture).iter().all(|area| area.intersection(whole(&picture)) == *area));
        let (_, agreement) = align(&picture, &source);
        prop_assert!((agreement.explained_variance + agreement.gradient_correlation + agreement.colour_difference).is_finite());
    }
}

/// An ICC profile with sRGB's primaries and linear light.
fn linear_profile() -> Vec<u8> {
    let primary = |xyz: [f32; 3]| {
        let numbers = xyz.map(|value| ((value * 65536.0) as u32).to_be_bytes());
        [&b"XYZ \0\0\0\0"[..], numbers.as_flattened()].concat()
    };
    let identity = b"curv\0\0\0\0\0\0\0\0".to_vec();
    let tags = [
        (b"rXYZ", primary([0.4361, 0.2225, 0.0139])),
        (b"gXYZ", primary([0.3851, 0.7169, 0.0971])),
        (b"bXYZ", primary([0.1431, 0.0606, 0.7141])),
        (b"rTRC", identity.clone()),
        (b"gTRC", identity.clone()),
        (b"bTRC", identity),
    ];
    let (mut profile, mut data) = (vec![0; 128], Vec::new());
    profile[8..24].copy_from_slice(b"\x02\0\0\0mntrRGB XYZ ");
    profile[36..40].copy_from_slice(b"acsp");
    profile.extend((tags.len() as u32).to_be_bytes());
    for (name, value) in &tags {
        let start = 132 + 12 * tags.len() + data.len();
        profile.extend(
            [
                **name,
                (start as u32).to_be_bytes(),
                (value.len() as u32).to_be_bytes(),
            ]
            .concat(),
        );
        data.extend(value);
    }
    profile.append(&mut data);
    let length = (profile.len() as u32).to_be_bytes();
    profile[..4].copy_from_slice(&length);
    profile
}

#[test]
fn a_colour_profile_is_honoured_and_a_damaged_one_is_passed_over() {
    use image::{ImageEncoder, codecs::png::PngEncoder};
    for (profile, expected) in [
        (linear_profile(), 188),
        (linear_profile()[..90].to_vec(), 128),
    ] {
        let mut file = Vec::new();
        let mut encoder = PngEncoder::new(&mut file);
        encoder.set_icc_profile(profile).unwrap();
        RgbImage::from_pixel(16, 16, Rgb([128; 3]))
            .write_with_encoder(encoder)
            .unwrap();
        assert!(decode(&file).unwrap()[(0, 0)][1].abs_diff(expected) <= 1);
    }
}
