//! The calls that compute. An angle has 65,536 to the turn, and a sine or a tangent 14 bits of
//! fraction.

use std::f64::consts::{FRAC_2_PI, LN_2, PI};

use super::Call;

const QUARTER_TURN: i32 = 0x4000;
/// What a console has in r3 afterwards.
const LEFT_BY_ARC_TANGENT_2: u32 = 0x170;
/// More matrices than any memory holds.
const MOST_MATRICES: u32 = 1 << 15;

/// The odd terms of Hastings's polynomial for the arc tangent, in *Approximations for Digital
/// Computers* (1955), highest first and without their alternating signs.
const HASTINGS: [f64; 8] = [
    0.004_054_058_0,
    0.021_861_228_8,
    0.055_909_886_1,
    0.096_420_044_1,
    0.139_085_335_1,
    0.199_465_359_9,
    0.333_298_560_5,
    0.999_999_332_9,
];

/// The sum of `x^n / n!` over `n = first, first + step, ...`, with each term `sign` times that.
/// The platform's own functions might differ in the last bit.
const fn series(x: f64, first: u32, step: u32, sign: f64) -> f64 {
    let (mut sum, mut term, mut factor, mut n) = (0.0, 1.0, 1.0, 0);
    while n < 48 {
        if n >= first && (n - first).is_multiple_of(step) {
            sum += term * factor;
            factor *= sign;
        }
        n += 1;
        term *= x / n as f64;
    }
    sum
}

static SINES: [i16; 256] = {
    let (mut sines, mut step) = ([0; 256], 0);
    while step < 128 {
        sines[step] = (series(step as f64 * PI / 128.0, 1, 2, -1.0) * 16_384.0 + 1e-6) as i16;
        sines[step + 128] = -sines[step];
        step += 1;
    }
    sines
};

/// `PA` to `PD` for two scales and an angle.
fn matrix([x_scale, y_scale, angle]: [i32; 3]) -> [i32; 4] {
    let sine = |angle: i32| i32::from(SINES[(angle >> 8) as usize % 256]);
    let (sin, cos) = (sine(angle), sine(angle + QUARTER_TURN));
    [
        (cos * x_scale) >> 14,
        -((sin * x_scale) >> 14),
        (sin * y_scale) >> 14,
        (cos * y_scale) >> 14,
    ]
}

impl Call<'_> {
    /// Long division takes 13 cycles for each bit of the quotient. The vendor's never ends when
    /// most numbers are divided by zero.
    pub(super) fn divide(&mut self, number: u32, divisor: u32) {
        let (number, divisor) = (number as i32, divisor as i32);
        let (quotient, remainder) = match divisor {
            0 => (if number < 0 { -1 } else { 1 }, number),
            _ => (number.wrapping_div(divisor), number.wrapping_rem(divisor)),
        };
        let zeros = |value: i32| value.unsigned_abs().leading_zeros();
        self.spend(16 + 13 * zeros(divisor).saturating_sub(zeros(number)).max(1));
        (self.r[0], self.r[1]) = (quotient as u32, remainder as u32);
        self.r[3] = quotient.unsigned_abs();
    }

    pub(super) fn square_root(&mut self) {
        let bits = 32 - self.r[0].leading_zeros();
        self.spend(58 + bits * bits * 6 / 5);
        self.r[0] = self.r[0].isqrt();
    }

    /// Horner's rule in 32 bits. Its last values stay in r1 and r3.
    pub(super) fn arc_tangent(&mut self, tangent: i32) -> i32 {
        let minus_square = -(tangent.wrapping_mul(tangent) >> 14);
        let terms = HASTINGS.map(|term| (term * FRAC_2_PI * 65_536.0) as i32);
        let horner = |sum: i32, term| (sum.wrapping_mul(minus_square) >> 14) + term;
        let sum = terms.into_iter().fold(0, horner);
        self.spend(58);
        (self.r[1], self.r[3]) = (minus_square as u32, sum as u32);
        tangent.wrapping_mul(sum) >> 16
    }

    /// The polynomial is only good up to an eighth of a turn, so it starts from the nearest axis.
    pub(super) fn arc_tangent_2(&mut self) {
        let (x, y) = (self.r[0] as i32, self.r[1] as i32);
        let mut from_axis = |across: i32, along: i32| match across {
            0 => 0,
            _ => {
                self.spend(220);
                self.arc_tangent((across << 14).wrapping_div(along))
            }
        };
        let angle = if x.unsigned_abs() >= y.unsigned_abs() {
            QUARTER_TURN * if x < 0 { 2 } else { 0 } + from_axis(y, x)
        } else {
            QUARTER_TURN * if y < 0 { 3 } else { 1 } - from_axis(x, y)
        };
        (self.r[0], self.r[3]) = (angle as u32 & 0xFFFF, LEFT_BY_ARC_TANGENT_2);
    }

    fn signed_halfwords<const COUNT: usize>(&mut self, address: u32) -> [i32; COUNT] {
        std::array::from_fn(|at| {
            (self.read::<2>(address.wrapping_add(at as u32 * 2)) as i16).into()
        })
    }

    pub(super) fn background_affine_set(&mut self) {
        for _ in 0..self.r[2].min(MOST_MATRICES) {
            let (source, destination) = (self.r[0], self.r[1]);
            let [x, y, x_scale, y_scale, angle] = self.signed_halfwords(source.wrapping_add(8));
            let terms = matrix([x_scale, y_scale, angle]);
            for (axis, &[right, down]) in (0..).zip(terms.as_chunks().0) {
                let centre = self.read::<4>(source.wrapping_add(axis * 4)) as i32;
                let origin = centre.wrapping_sub(right * x).wrapping_sub(down * y);
                self.write::<2>(destination.wrapping_add(axis * 4), right as u32);
                self.write::<2>(destination.wrapping_add(axis * 4 + 2), down as u32);
                self.write::<4>(destination.wrapping_add(axis * 4 + 8), origin as u32);
            }
            (self.r[0], self.r[1]) = (source.wrapping_add(20), destination.wrapping_add(16));
            self.spend(70);
        }
    }

    pub(super) fn sprite_affine_set(&mut self) {
        for _ in 0..self.r[2].min(MOST_MATRICES) {
            for term in matrix(self.signed_halfwords(self.r[0])) {
                self.write::<2>(self.r[1], term as u32);
                self.r[1] = self.r[1].wrapping_add(self.r[3]);
            }
            self.r[0] = self.r[0].wrapping_add(8);
            self.spend(45);
        }
    }

    /// A recording's rate is given for key 180, and halves with every twelve keys below that.
    pub(super) fn midi_key_to_frequency(&mut self) {
        let rate = self.read::<4>(self.r[0].wrapping_add(4));
        let steps_below =
            (180_u32 * 256).saturating_sub((self.r[1] & 0xFF) << 8 | self.r[2] & 0xFF);
        let (octaves, steps) = (steps_below / (12 * 256), steps_below % (12 * 256));
        let ratio = series(f64::from(steps) / (12.0 * 256.0) * LN_2, 0, 1, 1.0);
        self.r[0] = (f64::from(rate) / ratio) as u32 >> octaves;
        self.spend(60);
    }
}
