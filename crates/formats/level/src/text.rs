//! Reads rows of symbols.

use crate::{MAX_COLUMNS, ROWS, Tile};

/// The limit on a level's file, a game's map or a legend.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// Why a file is not a level.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LevelError {
    #[error("a level's file may have at most {} KB", MAX_FILE_BYTES >> 10)]
    TooLarge,
    #[error("a level's file must be text in UTF-8")]
    NotText,
    #[error("there are no rows of tiles")]
    Empty,
    #[error("line {line} has {found} tiles, but line {first} has {expected}")]
    Ragged {
        line: usize,
        found: usize,
        first: usize,
        expected: usize,
    },
    #[error("line {line}, column {column}: {symbol:?} is not one of the symbols {known}")]
    UnknownSymbol {
        line: usize,
        column: usize,
        symbol: char,
        known: String,
    },
    #[error("line {0} is one row too many: a level has at most {ROWS}")]
    TooTall(usize),
    #[error("line {line} has {found} tiles: a level has at most {MAX_COLUMNS} columns")]
    TooWide { line: usize, found: usize },
}

/// At least one row, and all of one length.
pub(crate) struct Grid {
    /// The number of the first row's line.
    pub first_line: usize,
    pub rows: Vec<Vec<Tile>>,
}

/// Reads the rows that follow the line `begins_after`, if there is one. Blank lines around them and
/// spaces after them do not count.
pub(crate) fn read_grid(
    file: &[u8],
    symbols: &[(char, Tile)],
    begins_after: Option<&str>,
) -> Result<Grid, LevelError> {
    if file.len() > MAX_FILE_BYTES {
        return Err(LevelError::TooLarge);
    }
    let text = str::from_utf8(file).map_err(|_| LevelError::NotText)?;
    let text = text.trim_start_matches('\u{FEFF}').trim_end();
    let mut lines = (1..).zip(text.lines().map(str::trim_end));
    if let Some(heading) = begins_after {
        lines.find(|(_, line)| *line == heading);
    }
    let mut lines = lines.skip_while(|(_, line)| line.is_empty()).peekable();
    let &(first, top) = lines.peek().ok_or(LevelError::Empty)?;
    let expected = top.chars().count();
    let read_row = |(line, text): (usize, &str)| {
        let tile = |(column, symbol)| {
            let entry = symbols.iter().find(|(known, _)| *known == symbol);
            entry
                .map(|(_, tile)| *tile)
                .ok_or_else(|| LevelError::UnknownSymbol {
                    line,
                    column,
                    symbol,
                    known: symbols.iter().map(|(known, _)| known).collect(),
                })
        };
        let row: Vec<Tile> = (1..)
            .zip(text.chars())
            .map(tile)
            .collect::<Result<_, _>>()?;
        match row.len() {
            found if found != expected => Err(LevelError::Ragged {
                line,
                found,
                first,
                expected,
            }),
            _ => Ok(row),
        }
    };
    Ok(Grid {
        first_line: first,
        rows: lines.map(read_row).collect::<Result<_, _>>()?,
    })
}
