//! Reads lines with the network that `scripts/reader/train.py` makes.

use std::ops::Range;

use tract_onnx::prelude::*;

use crate::lines::Line;
use crate::spacing::Shape;

const MODEL: &[u8] = include_bytes!("../../../../assets/reader.onnx");
/// The network's classes after the first, which is CTC's blank.
const ALPHABET: &[u8] = b" ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,!?'-:/";
/// The size of its input, a strip into which several lines are laid.
const HEIGHT: usize = 12;
const STRIP: usize = 512;
/// It gives one class for this many columns.
const STRIDE: usize = 2;
/// More columns than it sees to either side, so that no line's reading depends on another.
const GAP: usize = 22;

/// The network takes an unusual letter for scenery, and a wrong letter is better than none.
const BLANK_PENALTY: f32 = 1.2;
/// The least mean probability of the letters of a word that is kept.
const LEAST_OF_WORD: f32 = 0.5;
const LEAST_OF_SHORT_WORD: f32 = 0.7;
/// The same for the best word of a line, which must also have this many letters.
const LEAST_OF_BEST_WORD: f32 = 0.9;
const LEAST_LETTERS: usize = 3;
/// Each further letter lowers that by so much, down to the last of these.
const LETTER_ALLOWANCE: f32 = 0.045;
const LEAST_OF_LONG_WORD: f32 = 0.72;

/// What a line says.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub text: String,
    /// More for each sure letter and less for each doubtful one.
    pub evidence: f32,
    /// The part of the line's width that the text takes, from 0 to 1.
    pub span: Range<f32>,
}

#[derive(Clone, Copy)]
struct Letter {
    symbol: u8,
    probability: f32,
    step: usize,
}

pub struct Recogniser(Arc<TypedSimplePlan>);

impl Recogniser {
    pub fn new() -> TractResult<Self> {
        let model = tract_onnx::onnx().model_for_read(&mut { MODEL })?;
        Ok(Self(TypedSimplePlan::new(model.into_optimized()?)?))
    }

    /// A reading for each line that is text.
    pub fn read(&self, lines: &[&Line]) -> TractResult<Vec<Option<Reading>>> {
        const STEPS: usize = STRIP / STRIDE;
        let shapes = Vec::from_iter(lines.iter().map(|line| Shape::of(line)));
        let (mut lines, mut readings) = (&shapes[..], Vec::new());
        while !lines.is_empty() {
            let (mut strip, mut laid, mut left) = (vec![0.0; HEIGHT * STRIP], Vec::new(), GAP);
            while let [line, rest @ ..] = lines
                && let width = scaled_width(line)
                && left + width + GAP <= STRIP
            {
                draw(line, &mut strip[left..], width);
                laid.push(left / STRIDE..(left + width) / STRIDE);
                (lines, left) = (rest, left + width + GAP);
            }
            let strip = Tensor::from_shape(&[1, 1, HEIGHT, STRIP], &strip)?;
            let outputs = self.0.run(tvec![strip.into()])?;
            let mut logits: Vec<f32> = outputs[0].to_plain_array_view()?.iter().copied().collect();
            (logits[..STEPS].iter_mut()).for_each(|blank| *blank -= BLANK_PENALTY);
            let likeliest = |step: usize| {
                let column = || logits[step..].iter().step_by(STEPS);
                let best = column().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
                let (class, top) = best.unwrap_or((0, &0.0));
                (
                    class,
                    1.0 / column().map(|logit| (logit - top).exp()).sum::<f32>(),
                )
            };
            for steps in laid {
                // A letter's class may come a little before or after its shape.
                let classes = (steps.start - 2..steps.end + 2).map(likeliest);
                readings.push(reading(&letters(classes), steps.len()));
            }
        }
        Ok(readings)
    }
}

fn scaled_width(line: &Shape) -> usize {
    let width = (line.stretch * (line.columns * HEIGHT) as f32) as usize / line.rows;
    width
        .next_multiple_of(STRIDE)
        .clamp(STRIDE, STRIP - 2 * GAP)
}

/// Resizes a line into the start of a strip, by averaging areas.
fn draw(line: &Shape, strip: &mut [f32], width: usize) {
    let shares = |from: usize, to: usize, pixel: usize| {
        let (start, end) = (pixel * from, (pixel + 1) * from);
        (start / to..end.div_ceil(to)).map(move |source| {
            let overlap = end.min((source + 1) * to) - start.max(source * to);
            (source, overlap as f32 / from as f32)
        })
    };
    let (columns, rows) = (line.columns, line.rows);
    for y in 0..HEIGHT {
        let mut row = vec![0.0; columns];
        for (source, share) in shares(rows, HEIGHT, y) {
            let ink = &line.ink[source * columns..];
            (row.iter_mut().zip(ink)).for_each(|(sum, ink)| *sum += share * f32::from(*ink));
        }
        for (x, pixel) in strip[y * STRIP..][..width].iter_mut().enumerate() {
            *pixel = shares(columns, width, x)
                .map(|(source, share)| share * row[source])
                .sum();
        }
    }
}

/// Greedy CTC decoding: repeats are one letter, and blanks are none.
fn letters(classes: impl Iterator<Item = (usize, f32)>) -> Vec<Letter> {
    let (mut letters, mut last) = (Vec::<Letter>::new(), 0);
    for (step, (class, probability)) in classes.enumerate() {
        match letters.last_mut() {
            _ if class == 0 => {}
            Some(letter) if class == last => {
                letter.probability = letter.probability.max(probability)
            }
            _ => letters.push(Letter {
                symbol: ALPHABET[class - 1],
                probability,
                step,
            }),
        }
        last = class;
    }
    letters
}

fn reading(letters: &[Letter], steps: usize) -> Option<Reading> {
    let sureness =
        |word: &[Letter]| word.iter().map(|of| of.probability).sum::<f32>() / word.len() as f32;
    let is_word = |word: &&[Letter]| {
        let least = if word.len() < LEAST_LETTERS {
            LEAST_OF_SHORT_WORD
        } else {
            LEAST_OF_WORD
        };
        word.iter().any(|of| of.symbol.is_ascii_alphanumeric()) && sureness(word) >= least
    };
    let words: Vec<&[Letter]> = letters
        .split(|of| of.symbol == b' ')
        .filter(is_word)
        .collect();
    let is_sure = |word: &&[Letter]| {
        let mut symbols: Vec<u8> = word.iter().map(|of| of.symbol).collect();
        symbols.retain(u8::is_ascii_alphabetic);
        let kinds = std::collections::BTreeSet::from_iter(&symbols).len();
        let is_pattern = kinds <= 3 && symbols.len() > 2 * kinds
            || symbols.array_windows().any(|[a, b, c]| a == b && b == c);
        let further = symbols.len().saturating_sub(LEAST_LETTERS) as f32;
        let least = (LEAST_OF_BEST_WORD - LETTER_ALLOWANCE * further).max(LEAST_OF_LONG_WORD);
        symbols.len() >= LEAST_LETTERS && !is_pattern && sureness(word) >= least
    };
    if !words.iter().any(is_sure) {
        return None;
    }
    let spell = |word: &&[Letter]| String::from_iter(word.iter().map(|of| char::from(of.symbol)));
    let kept = words.concat();
    let along = |letter: &Letter| (letter.step as f32 - 2.0) / steps as f32;
    Some(Reading {
        text: Vec::from_iter(words.iter().map(spell)).join(" "),
        evidence: kept.iter().map(|of| of.probability.powi(4) - 0.4).sum(),
        span: along(kept.first()?)..along(kept.last()?),
    })
}
