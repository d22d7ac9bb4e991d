//! A publisher's colour, made dark or light enough to read.

/// What WCAG asks of text, and a little for rounding.
const LEAST_CONTRAST: f64 = 4.6;
/// The darkest ground of the light page and the lightest of the dark one, in assets/styles/base.css.
const GROUNDS: [u32; 2] = [0xEBE4D4, 0x201D30];

/// The shades of `#rrggbb` or `#rgb` for the light page and the dark one.
pub fn shades(text: &str) -> Option<[u32; 2]> {
    let digits =
        (text.trim().strip_prefix('#')).filter(|of| of.bytes().all(|of| of.is_ascii_hexdigit()))?;
    let digits = match digits.len() {
        3 => digits.chars().flat_map(|digit| [digit; 2]).collect(),
        6 => digits.to_owned(),
        _ => return None,
    };
    let colour = u32::from_str_radix(&digits, 16).ok()?;
    let shade = |ground, toward: u32| {
        let mut mixes = (0..=100).map(|percent| mix(colour, toward, percent));
        mixes.find(|&mixed| contrast(mixed, ground) >= LEAST_CONTRAST)
    };
    Some([shade(GROUNDS[0], 0x00)?, shade(GROUNDS[1], 0xFF)?])
}

fn mix(colour: u32, level: u32, percent: u32) -> u32 {
    let channel = |shift: u32| {
        (((colour >> shift & 0xFF) * (100 - percent) + level * percent) / 100) << shift
    };
    channel(16) | channel(8) | channel(0)
}

fn contrast(a: u32, b: u32) -> f64 {
    let [a, b] = [a, b].map(|colour| luminance(colour) + 0.05);
    a.max(b) / a.min(b)
}

fn luminance(colour: u32) -> f64 {
    let linear = |shift: u32| match f64::from(colour >> shift & 0xFF) / 255.0 {
        level if level <= 0.04045 => level / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * linear(16) + 0.7152 * linear(8) + 0.0722 * linear(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_changes_only_where_it_could_not_be_read() {
        assert!((contrast(0, 0xFFFFFF) - 21.0).abs() < 1e-9);
        let ([navy, lightened], [darkened, yellow]) =
            (shades("#003366").unwrap(), shades("#FF0").unwrap());
        assert_eq!([navy, yellow], [0x003366, 0xFFFF00]);
        assert!(contrast(darkened, GROUNDS[0]) >= 4.5 && contrast(lightened, GROUNDS[1]) >= 4.5);
        assert_eq!(["red", "#12", "#+12", "#fff;x:y"].map(shades), [None; 4]);
    }
}
