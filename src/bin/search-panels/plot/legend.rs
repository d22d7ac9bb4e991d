//! The colours of a chart's points, and what they mean.

use leptos::prelude::*;
use moments_app::{
    messages::{Chart, Point},
    tool::Shape,
    ui::parts::list,
};

use super::raster::Colour;

/// Middle tones, which show on the light and the dark background.
const COLOURS: [Colour; 6] = [
    0x8479c4ff, 0x2f9e8fff, 0xb8892bff, 0x4a8fd9ff, 0xc062a8ff, 0x6f9c3aff,
];
const OTHERS: Colour = 0x8f8c96ff;
pub const MARKED: Colour = 0xf0522aff;
const THIRDS: [&str; 3] = ["Found first", "Found next", "Found last"];

pub enum Colouring {
    /// A tree or a graph.
    Plain,
    /// The map of one corpus, which has so many moments.
    ByNumber(u32),
    /// Each corpus has its game's colour, and the games with most points have one of their own.
    ByGame(Vec<Colour>, Vec<String>),
}

impl Colouring {
    pub fn of(chart: &Chart, shape: Shape, points: &[Point]) -> Self {
        let titles = Vec::from_iter(chart.titles());
        if shape != Shape::Map {
            return Self::Plain;
        } else if titles.len() < 2 {
            return Self::ByNumber(
                points
                    .iter()
                    .map(|point| point.number + 1)
                    .max()
                    .unwrap_or(1),
            );
        }
        // A game's corpora follow each other, and it is counted under the first.
        let mut firsts = Vec::from_iter(0..titles.len());
        for corpus in (1..titles.len()).filter(|&corpus| titles[corpus] == titles[corpus - 1]) {
            firsts[corpus] = firsts[corpus - 1];
        }
        let mut counts = vec![0u32; titles.len()];
        for first in points
            .iter()
            .filter_map(|point| firsts.get(point.corpus as usize))
        {
            counts[*first] += 1;
        }
        let mut largest = Vec::new();
        while let Some(game) = (0..counts.len()).rev().max_by_key(|&game| counts[game])
            && counts[game] > 0
            && largest.len() < COLOURS.len()
        {
            counts[game] = 0;
            largest.push(game);
        }
        let colour = |first| {
            largest
                .iter()
                .position(|of| of == first)
                .map_or(OTHERS, |rank| COLOURS[rank])
        };
        Self::ByGame(
            firsts.iter().map(colour).collect(),
            largest.iter().map(|&game| titles[game].into()).collect(),
        )
    }

    pub fn colour(&self, point: &Point) -> Colour {
        match self {
            Self::Plain => COLOURS[0],
            Self::ByNumber(count) => {
                COLOURS[(3 * u64::from(point.number) / u64::from(*count)) as usize]
            }
            Self::ByGame(colours, _) => *colours.get(point.corpus as usize).unwrap_or(&OTHERS),
        }
    }

    pub fn legend(&self, has_marks: bool) -> AnyView {
        let mut keys: Vec<(Colour, &str)> = match self {
            Self::Plain => return ().into_any(),
            Self::ByNumber(_) => COLOURS.into_iter().zip(THIRDS).collect(),
            Self::ByGame(colours, titles) => {
                let named = COLOURS.into_iter().zip(titles.iter().map(String::as_str));
                named
                    .chain(colours.contains(&OTHERS).then_some((OTHERS, "Other games")))
                    .collect()
            }
        };
        keys.extend(has_marks.then_some((MARKED, "Your results")));
        let key = |(colour, name): (Colour, &str)| {
            view! { <li style=format!("--key:#{colour:08x}")>{name.to_owned()}</li> }.into_any()
        };
        list("legend", keys.into_iter().map(key))
    }
}
