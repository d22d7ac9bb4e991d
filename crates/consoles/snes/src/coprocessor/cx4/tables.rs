//! The Cx4's 1,024 constants, computed from their formulas.

use std::f64::consts::{FRAC_PI_2, PI};

const ONE: f64 = (1 << 24) as f64;
const MOST: u32 = 0xFF_FFFF;

/// Taylor's series, because the platform's own function might differ in the last bit.
const fn sine(angle: f64) -> f64 {
    let (mut sum, mut term, mut power) = (0.0, angle, 1.0);
    while power < 40.0 {
        sum += term;
        term *= -angle * angle / ((power + 1.0) * (power + 2.0));
        power += 2.0;
    }
    sum
}

const fn arc_sine(value: f64) -> f64 {
    let (mut angle, mut step) = (0.0, FRAC_PI_2);
    while step > 1e-12 {
        step /= 2.0;
        if sine(angle + step) <= value {
            angle += step;
        }
    }
    angle
}

/// Rounds down, though not from what is whole apart from the error of these functions.
const fn fixed(value: f64) -> u32 {
    let whole = (value + 1e-5) as u32;
    if whole > MOST { MOST } else { whole }
}

pub(crate) static DATA_ROM: [u32; 1024] = {
    let (mut table, mut index) = ([MOST; 1024], 0);
    while index < 256 {
        if let Some(reciprocal) = 0x80_0000_u32.checked_div(index as u32) {
            table[index] = reciprocal;
        }
        table[0x100 + index] = ((index as u64) << 40).isqrt() as u32;
        if index < 128 {
            let angle = index as f64 * PI / 256.0;
            let (sin, cos) = (sine(angle), sine(FRAC_PI_2 - angle));
            table[0x200 + index] = fixed(sin * ONE);
            table[0x280 + index] = fixed(arc_sine(index as f64 / 128.0) / PI * ONE);
            table[0x300 + index] = fixed(sin / cos * 65_536.0);
            table[0x380 + index] = fixed(cos * ONE);
        }
        index += 1;
    }
    table
};
