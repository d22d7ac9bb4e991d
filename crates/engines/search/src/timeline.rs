//! What a video shows, and the files that it can be saved as.

use moments_tree::MomentId;
use serde::Serialize;

use crate::query::Match;

/// Segments that follow each other without a gap.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Timeline {
    pub segments: Vec<Segment>,
}

/// A stretch of a video that shows one scene.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Segment {
    /// In seconds.
    pub from: f64,
    pub to: f64,
    /// The moment at its start, unless nothing matched.
    pub id: Option<MomentId>,
    pub game: Option<String>,
    #[serde(rename = "match")]
    pub matched: Match,
    pub altered: bool,
}

impl Timeline {
    /// A row for each segment. Ids are slugs, so no field needs quoting.
    pub fn csv(&self) -> String {
        let row = |Segment {
                       from,
                       to,
                       id,
                       game,
                       matched,
                       altered,
                   }: &Segment| {
            let id = id.as_ref().map(MomentId::to_string).unwrap_or_default();
            let game = game.as_deref().unwrap_or_default();
            format!(
                "{from:.3},{to:.3},{id},{game},{},{altered}\r\n",
                matched.name()
            )
        };
        let rows: String = self.segments.iter().map(row).collect();
        format!("from,to,id,game,match,altered\r\n{rows}")
    }

    /// A cue for each segment that matched.
    pub fn webvtt(&self) -> String {
        let time = |seconds: f64| {
            let millis = (seconds * 1000.0).round() as u64;
            let (minutes, seconds) = (millis / 60_000, millis / 1000 % 60);
            format!(
                "{:02}:{:02}:{seconds:02}.{:03}",
                minutes / 60,
                minutes % 60,
                millis % 1000
            )
        };
        let cue = |segment: &Segment| {
            let (id, mark) = (
                segment.id.as_ref()?,
                if segment.altered { ", altered" } else { "" },
            );
            let (from, to) = (time(segment.from), time(segment.to));
            Some(format!(
                "\n{from} --> {to}\n{id} ({}{mark})\n",
                segment.matched.name()
            ))
        };
        format!(
            "WEBVTT\n{}",
            String::from_iter(self.segments.iter().filter_map(cue))
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_has_a_row_and_no_cue() {
        let gap = Segment {
            from: 0.0,
            to: 3661.5,
            id: None,
            game: None,
            matched: Match::None,
            altered: false,
        };
        let id = "demo/warp-0123456789/7".parse().ok();
        let found = Segment {
            from: 3661.5,
            to: 3662.0,
            id,
            game: Some("demo".into()),
            matched: Match::Place,
            altered: true,
        };
        let timeline = Timeline {
            segments: vec![gap, found],
        };
        let rows = "0.000,3661.500,,,none,false\r\n3661.500,3662.000,demo/warp-0123456789/7,demo,place,true\r\n";
        assert_eq!(
            timeline.csv(),
            format!("from,to,id,game,match,altered\r\n{rows}")
        );
        let cue = "01:01:01.500 --> 01:01:02.000\ndemo/warp-0123456789/7 (place, altered)";
        assert_eq!(timeline.webvtt(), format!("WEBVTT\n\n{cue}\n"));
    }
}
