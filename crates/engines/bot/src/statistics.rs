//! Figures that describe how a bot plays, and finding bots by them.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One figure of a bot's play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    /// The pixels that the player went.
    Distance,
    /// How far to the right it got, in pixels.
    Right,
    /// How far up it got, in pixels.
    Up,
    /// The distinct views that it saw.
    Places,
    /// The health, or else the lives, that it lost.
    Damage,
    /// The frames until its health was gone, or until it lost a life.
    Alive,
    /// How often it pressed a button.
    Presses,
}

impl Statistic {
    /// In the order of [`Statistics`].
    pub const ALL: [Self; 7] = [
        Self::Distance,
        Self::Right,
        Self::Up,
        Self::Places,
        Self::Damage,
        Self::Alive,
        Self::Presses,
    ];

    /// What the command and the page call it.
    pub fn name(self) -> &'static str {
        [
            "distance", "right", "up", "places", "damage", "alive", "presses",
        ][self as usize]
    }
}

impl FromStr for Statistic {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL
            .into_iter()
            .find(|of| of.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            format!(
                "there is no statistic {name:?}, only {}",
                Self::ALL.map(Self::name).join(", ")
            )
        })
    }
}

/// The mean of each [`Statistic`] over a bot's trials. Damage and time alive need a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statistics(pub(crate) [Option<f32>; 7]);

impl Statistics {
    /// One of them, if the game allows it to be known.
    pub fn get(&self, statistic: Statistic) -> Option<f32> {
        self.0[statistic as usize]
    }

    /// The mean over several trials.
    pub fn mean(trials: &[Self]) -> Self {
        Self(Statistic::ALL.map(|statistic| {
            let sum: Option<f32> = trials.iter().map(|trial| trial.get(statistic)).sum();
            sum.filter(|_| !trials.is_empty())
                .map(|sum| sum / trials.len() as f32)
        }))
    }
}

/// The bots that have the wanted statistics, nearest first, each as its index and its distance. A
/// difference is measured in standard deviations over all the bots.
pub fn nearest_by(bots: &[Statistics], wanted: &[(Statistic, f32)]) -> Vec<(usize, f32)> {
    let variance = |statistic: Statistic| {
        let values = Vec::from_iter(bots.iter().filter_map(|bot| bot.get(statistic)));
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        let variance = values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f32>()
            / values.len() as f32;
        if variance > 0.0 { variance } else { 1.0 }
    };
    let variances = Vec::from_iter(wanted.iter().map(|(statistic, _)| variance(*statistic)));
    let distance = |(place, bot): (usize, &Statistics)| {
        let square = |(&(statistic, value), variance): (&(Statistic, f32), &f32)| {
            Some((bot.get(statistic)? - value).powi(2) / variance)
        };
        Some((
            place,
            wanted
                .iter()
                .zip(&variances)
                .map(square)
                .sum::<Option<f32>>()?
                .sqrt(),
        ))
    };
    let mut found = Vec::from_iter(bots.iter().enumerate().filter_map(distance));
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    found
}
