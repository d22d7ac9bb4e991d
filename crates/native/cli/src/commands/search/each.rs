//! `search --each`: one answer for each of many pictures.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use moments_search::{Query, QueryPicture};
use serde::Serialize;
use serde_json::Value;

use super::{answer::Finder, report::Report};
use crate::Context;
use crate::context::{on_one_line, warn};

#[derive(Serialize)]
struct Answers {
    answers: Vec<Answered>,
}

#[derive(Serialize)]
struct Answered {
    picture: String,
    /// What `search` gives for the picture alone, or an "error".
    #[serde(flatten)]
    report: Value,
    #[serde(skip)]
    text: String,
}

/// A picture that cannot be read does not stop the others, and fails the command at the end.
pub fn run(
    finder: &mut Finder,
    paths: &[PathBuf],
    read: impl Fn(&PathBuf) -> Result<QueryPicture>,
    (base, is_exact): (&Query, bool),
    context: &Context,
) -> Result<()> {
    let (mut answers, mut failures) = (Vec::new(), 0);
    let bar = context.progress("Searching", paths.len() as u64);
    for path in bar.wrap_iter(paths.iter()) {
        let answer = read(path).and_then(|picture| {
            finder.find_exactly(
                Query {
                    pictures: vec![picture],
                    ..base.clone()
                },
                is_exact,
            )
        });
        let (report, text) = match answer {
            Ok(answer) => {
                let report = Report::new(&answer, &finder.searcher);
                (serde_json::to_value(&report)?, report.to_string())
            }
            Err(error) => {
                failures += 1;
                bar.suspend(|| warn(format_args!("{error:#}")));
                (
                    serde_json::json!({ "error": format!("{error:#}") }),
                    "Not searched.\n".into(),
                )
            }
        };
        answers.push(Answered {
            picture: path.display().to_string(),
            report,
            text,
        });
    }
    drop(bar);
    let answers = Answers { answers };
    context.report(&answers, &answers)?;
    ensure!(
        failures == 0,
        "pictures that could not be searched for: {failures}"
    );
    Ok(())
}

impl fmt::Display for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.answers.iter())
            .try_for_each(|of| writeln!(f, "{}\n{}", on_one_line(&of.picture), of.text))
    }
}
