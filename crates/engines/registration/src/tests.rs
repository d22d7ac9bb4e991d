use image::{Rgb, RgbImage, imageops};

use crate::{FrameFinder, Patches, Quad, Sample, Sighting, find_screens};

fn noise(a: u32, b: u32, c: u32) -> u32 {
    let mixed =
        (a.wrapping_mul(73_856_093) ^ b.wrapping_mul(19_349_663) ^ c.wrapping_mul(83_492_791))
            .wrapping_mul(2_654_435_761);
    (mixed ^ mixed >> 15).wrapping_mul(2_246_822_519) >> 16
}

/// Platforms of one game's tile before its wallpaper, with a sprite.
fn frame(game: u32, level: u32, scroll: u32, sprite_x: u32) -> RgbImage {
    RgbImage::from_fn(256, 224, |x, y| {
        let along = x + scroll;
        let shade = |kind: u32, range: u32| {
            (noise(along % 16 / 2, y % 16 / 2, 10 * game + kind) % range) as u8
        };
        if (sprite_x..sprite_x + 16).contains(&x) && (100..124).contains(&y) {
            Rgb([255, (noise((x - sprite_x) / 3, y / 3, 0) % 256) as u8, 0])
        } else if y / 16 % 3 == 2 && noise(along / 32, y / 16, level).is_multiple_of(2) {
            Rgb([shade(1, 140) + 110, shade(1, 140) + 110, 90 * game as u8])
        } else {
            Rgb([70 * game as u8, shade(2, 70) + 20, 90])
        }
    })
}

fn blurred(frame: &RgbImage) -> Sighting {
    Sighting::new(&imageops::blur(frame, 0.8))
}

#[test]
fn a_sprite_that_has_moved_is_no_lasting_difference_and_other_platforms_are() {
    let sighting = blurred(&frame(1, 1, 0, 40));
    let difference = |frame| sighting.compare(&frame, Quad::WHOLE).1;
    assert_eq!(difference(frame(1, 1, 0, 40)).differing, 0.0);
    let moved = difference(frame(1, 1, 0, 180));
    assert!(moved.differing > 0.01 && moved.lasting == 0.0, "{moved:?}");
    let other = difference(frame(1, 2, 0, 40));
    assert!(other.lasting > 0.01, "{other:?}");
}

#[test]
fn a_scrolled_frame_is_laid_over_the_picture() {
    let (shown, difference) =
        blurred(&frame(1, 1, 50, 40)).compare(&frame(1, 1, 0, 90), Quad::WHOLE);
    assert!(
        shown.distance(&Quad::WHOLE.shifted([50.0 / 256.0, 0.0])) < 0.003,
        "{shown:?}"
    );
    assert_eq!(difference.lasting, 0.0);
}

#[test]
fn drifting_clouds_and_a_status_bar_are_no_lasting_difference() {
    let with_sky = |drift: u32, score: u32| {
        let mut picture = frame(1, 1, 0, 40);
        for (x, y, pixel) in picture.enumerate_pixels_mut().filter(|(_, y, _)| *y < 72) {
            let shade = if y < 20 {
                noise(x / 3, y / 3, score)
            } else {
                noise((x + drift) / 5, y / 5, 7)
            };
            *pixel = Rgb([shade as u8; 3]);
        }
        picture
    };
    let difference = blurred(&with_sky(0, 1))
        .compare(&with_sky(14, 2), Quad::WHOLE)
        .1;
    assert!(
        difference.differing > 0.12 && difference.bar > 0.08,
        "{difference:?}"
    );
    assert!(difference.lasting < 0.05, "{difference:?}");
}

#[test]
fn another_level_has_a_games_tiles_and_another_game_has_not() {
    let patches = Patches::of(&blurred(&frame(1, 1, 5, 40)));
    let [same, other] = [frame(1, 2, 0, 90), frame(2, 1, 5, 200)].map(|frame| {
        let found = patches.found_in(&frame);
        found.iter().map(|[anywhere, _]| anywhere).sum::<f32>() / found.len() as f32
    });
    assert!(same > 0.6 && other < 0.45, "{same} {other}");
}

#[test]
fn the_very_frame_is_found_in_a_cropped_picture() {
    let shown = Quad::of_rectangle([0.04, 0.97], [0.03, 0.99]);
    let sighting = blurred(&shown.rectify(&frame(1, 1, 0, 57), 300, 240));
    let mut finder = FrameFinder::new(&Sample::new(&sighting, shown.shifted([0.004, 0.0])));
    (40..70).for_each(|x| finder.offer(frame(1, 1, 0, x), x, false));
    let found = finder.finish().unwrap();
    assert_eq!((found.tag, found.difference.differing), (57, 0.0));
}

#[test]
fn a_slanted_screen_is_the_first_proposal() {
    let screen = Quad([[0.2, 0.12], [0.85, 0.2], [0.8, 0.9], [0.14, 0.78]]);
    let photograph = screen.inverse().rectify(&frame(1, 1, 0, 40), 640, 480);
    let found = find_screens(&photograph, 3)[0];
    assert!(found.distance(&screen) < 0.01, "{found:?}");
}
