use serde::{Deserialize, Serialize};

use crate::{dump::Dump, error::MAX_ROM_BYTES};

/// What surrounded a game's body in the copy that was crawled.
///
/// Copies of one game differ here, and a program can tell: an iNES header picks the mapper, and
/// a table's last bytes may look like padding. Putting the same wrapping around a visitor's copy
/// makes it replay exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Wrapping {
    header: Vec<u8>,
    /// Each byte, and how often it repeats.
    padding: Vec<(u8, u32)>,
}

impl Wrapping {
    /// What this copy has around the game.
    pub fn of(dump: &Dump) -> Self {
        let (header, padding) = dump.margins();
        Self::new(header, padding)
    }

    /// What another form of the game has around its body, if it has that in one piece.
    pub(crate) fn around_body(form: &[u8], dump: &Dump) -> Option<Self> {
        let copier_header = dump.platform().copier_header.unwrap_or(0);
        let starts = [dump.margins().0.len(), 0, copier_header];
        starts.into_iter().find_map(|start| {
            let (header, rest) = form.split_at_checked(start)?;
            Some(Self::new(header, rest.strip_prefix(dump.body())?))
        })
    }

    fn new(header: &[u8], padding: &[u8]) -> Self {
        let runs = padding.chunk_by(|a, b| a == b);
        Self {
            header: header.to_vec(),
            padding: runs.map(|run| (run[0], run.len() as u32)).collect(),
        }
    }

    /// The same, less the padding: what tells two cartridges apart rather than two dumps.
    pub fn unpadded(&self) -> Self {
        Self::new(&self.header, &[])
    }

    /// The file as it was crawled, or `None` if that would be larger than any ROM.
    pub(crate) fn around(&self, dump: &Dump) -> Option<Vec<u8>> {
        let mut file = [&self.header, dump.body()].concat();
        for &(byte, count) in &self.padding {
            let length = file.len().checked_add(count as usize)?;
            if length > MAX_ROM_BYTES {
                return None;
            }
            file.resize(length, byte);
        }
        Some(file)
    }
}
