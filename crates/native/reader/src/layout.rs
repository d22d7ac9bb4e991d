//! From the readings of a frame's lines to its passages.

use crate::components::Bounds;
use crate::recognise::Reading;

/// Keeps the best reading of each part of the frame, and joins lines that stand together.
pub fn passages<'a>(readings: impl Iterator<Item = (Bounds, &'a Reading)>) -> Vec<String> {
    let mut readings: Vec<_> = readings.map(|(line, of)| (trimmed(line, of), of)).collect();
    readings.sort_by(|a, b| b.1.evidence.total_cmp(&a.1.evidence));
    let mut lines = Vec::<(Bounds, &str)>::new();
    for (bounds, reading) in readings {
        if !lines
            .iter()
            .any(|(better, _)| is_on_row_of(bounds, *better) && bounds.shared(*better)[0] > 2)
        {
            lines.push((bounds, &reading.text));
        }
    }
    lines.sort_by_key(|(bounds, _)| bounds.top);
    let mut rows = Vec::<Vec<(Bounds, &str)>>::new();
    for line in lines {
        match rows.last_mut() {
            Some(row) if is_on_row_of(line.0, row[0].0) => row.push(line),
            _ => rows.push(vec![line]),
        }
    }
    let mut passages = Vec::<(Bounds, String)>::new();
    for mut row in rows {
        row.sort_by_key(|(bounds, _)| bounds.left);
        for (line, text) in row {
            let is_beside = |(passage, _): &&mut (Bounds, String)| {
                let [across, down] = passage.shared(line);
                -across <= 4 * line.height() && -down <= 2 * line.height()
            };
            match passages.iter_mut().rev().find(is_beside) {
                Some((bounds, words)) => {
                    (*bounds, *words) = (bounds.union(line), format!("{words} {text}"))
                }
                None => passages.push((line, text.into())),
            }
        }
    }
    passages.into_iter().map(|(_, text)| text).collect()
}

fn is_on_row_of(a: Bounds, b: Bounds) -> bool {
    2 * a.shared(b)[1] > a.height().min(b.height())
}

/// A line without the scenery that was chained to its ends.
fn trimmed(line: Bounds, reading: &Reading) -> Bounds {
    let at = |share: f32| line.left + (share * line.width() as f32) as i32;
    Bounds {
        left: at(reading.span.start).max(line.left),
        right: (at(reading.span.end) + line.height() / 2).min(line.right),
        ..line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_join_in_reading_order_and_a_shadow_gives_way_to_its_text() {
        let line = |left, top, text: &str, evidence| {
            let bounds = Bounds {
                left,
                top,
                right: left + 8 * text.len() as i32,
                bottom: top + 7,
            };
            (
                bounds,
                Reading {
                    text: text.into(),
                    evidence,
                    span: 0.0..1.0,
                },
            )
        };
        let lines = [
            line(20, 170, "IS LOCKED", 5.0),
            line(56, 159, "DOOR", 2.0),
            line(21, 161, "IHE", 0.5),
            line(20, 160, "THE", 1.5),
            line(20, 10, "SCORE", 3.0),
        ];
        let found = passages(lines.iter().map(|(bounds, reading)| (*bounds, reading)));
        assert_eq!(found, ["SCORE", "THE DOOR IS LOCKED"]);
    }
}
