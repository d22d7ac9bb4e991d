//! Exhibits as people write them, in TOML. Two files joined end to end are one file.

use std::{fmt, str::FromStr};

use moments_site::route::{LinkError, MomentLink, Route};
use serde::Deserialize;
use toml_writer::ToTomlValue;

use crate::{Entry, Exhibit, Exhibits};

/// The limit on a file of exhibits.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// Why a text is not a file of exhibits.
#[derive(Debug, thiserror::Error)]
pub enum ExhibitError {
    /// It is past [`MAX_FILE_BYTES`].
    #[error("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// It is past a limit on counts.
    #[error(
        "the limit is {} exhibits, each of {} moments",
        Exhibits::MAX,
        Exhibit::MAX_ENTRIES
    )]
    TooMany,
    /// It is not TOML, or has other keys.
    #[error(transparent)]
    Table(#[from] toml::de::Error),
    /// This `id` names no moment.
    #[error("{0:?} is neither a moment's id, such as GAME/CORPUS/7, nor a link to a moment")]
    Link(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileTable {
    #[serde(default)]
    exhibit: Vec<ExhibitTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExhibitTable {
    title: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    text: String,
    #[serde(default)]
    moment: Vec<EntryTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EntryTable {
    id: String,
    #[serde(default)]
    note: String,
    #[serde(default)]
    text: String,
}

/// An id, or a link as the page copies it.
fn link(id: &str) -> Option<MomentLink> {
    let route: Result<Route, LinkError> = match id.trim().split_once('#') {
        Some((_, fragment)) => fragment.parse(),
        None => format!("moment={}", id.trim()).parse(),
    };
    match route.ok()? {
        Route::Moment(link) | Route::Embed(link) => link.inputs().is_ok().then_some(link),
        _ => None,
    }
}

impl FromStr for Exhibits {
    type Err = ExhibitError;

    fn from_str(text: &str) -> Result<Self, ExhibitError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(ExhibitError::TooLarge);
        }
        let entry = |EntryTable { id, note, text }| match link(&id) {
            Some(link) => Ok(Entry { link, note, text }),
            None => Err(ExhibitError::Link(id)),
        };
        let exhibit = |ExhibitTable {
                           title,
                           name,
                           text,
                           moment,
                       }| {
            let entries = moment.into_iter().map(entry).collect::<Result<_, _>>()?;
            Ok(Exhibit {
                name,
                title,
                text,
                entries,
            })
        };
        let file: FileTable = toml::from_str(&text.replace("\r\n", "\n"))?;
        let all: Result<_, ExhibitError> = file.exhibit.into_iter().map(exhibit).collect();
        Some(Self(all?))
            .filter(Self::is_within_limits)
            .ok_or(ExhibitError::TooMany)
    }
}

impl fmt::Display for Exhibit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let optional = |f: &mut fmt::Formatter<'_>, key, text: &String| match text.is_empty() {
            true => Ok(()),
            false => writeln!(f, "{key} = {}", text.to_toml_value()),
        };
        // The empty line lets it follow a file whose last line has no end.
        writeln!(f, "\n[[exhibit]]\ntitle = {}", self.title.to_toml_value())?;
        optional(f, "name", &self.name)?;
        optional(f, "text", &self.text)?;
        for Entry { link, note, text } in &self.entries {
            writeln!(
                f,
                "\n[[exhibit.moment]]\nid = {}",
                link.to_string().to_toml_value()
            )?;
            optional(f, "note", note)?;
            optional(f, "text", text)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exhibit() -> Exhibit {
        Exhibit {
            title: "<b>\"A\"</b> \\TeX".into(),
            text: "One\n\n'two' \"\"\"".into(),
            entries: vec![Entry {
                note: "=1+1\n[[exhibit]]".into(),
                ..Entry::of(link("a/b/7&state=0a").unwrap())
            }],
            ..Exhibit::default()
        }
    }

    #[test]
    fn files_read_back_when_joined_or_saved_on_windows() {
        let (text, both) = (exhibit().to_string(), Exhibits(vec![exhibit(); 2]));
        let joined = format!("{}{text}", text.trim_end());
        assert_eq!(joined.parse::<Exhibits>().unwrap(), both);
        let windows = format!("\u{feff}{}", joined.replace('\n', "\r\n"));
        assert_eq!(windows.parse::<Exhibits>().unwrap(), both);
        assert_eq!(Exhibits::from_link(&both.to_link()), Ok(both));
    }

    #[test]
    fn a_moment_is_an_id_or_a_link() {
        assert_eq!(
            link("https://example.org/#moment=a/b/7&state=0a"),
            Some(exhibit().entries[0].link.clone())
        );
        assert_eq!(
            ["a/b", "#storage", "a/b/7&play=AAAA"].map(link),
            [None, None, None]
        );
    }

    #[test]
    fn merging_keeps_both_notes_and_repeats_nothing() {
        let (mut ours, mut theirs) = (exhibit(), exhibit());
        theirs.entries[0].note = "Theirs".into();
        for _ in 0..2 {
            ours.merge(theirs.clone()).unwrap();
        }
        assert_eq!((&ours.text, ours.entries.len()), (&exhibit().text, 1));
        assert_eq!(ours.entries[0].note, "=1+1\n[[exhibit]]\n\nTheirs");
    }
}
