//! A DAT file: No-Intro's catalogue of known dumps, in its XML form.

use std::collections::HashMap;
use std::path::Path;

use moments_console::{Dump, Region, visit_files};
use roxmltree::{Document, ParsingOptions};
use sha1::{Digest, Sha1};

use crate::error::{CollectionError, Result};
use crate::members;

/// Far more than the largest console's.
const MAX_NODES: u32 = 5_000_000;
/// The regions of No-Intro's names whose consoles were PAL ones.
const PAL: [&str; 10] = [
    "Australia",
    "Europe",
    "France",
    "Germany",
    "Italy",
    "Netherlands",
    "Scandinavia",
    "Spain",
    "Sweden",
    "United Kingdom",
];

/// The proper names of dumps, from any number of DAT files.
#[derive(Debug, Default)]
pub struct Dat {
    by_sha1: HashMap<String, String>,
    /// By size and CRC-32, for an entry that has no SHA-1.
    by_crc: HashMap<(usize, u32), String>,
}

impl Dat {
    /// Adds the dumps of a DAT file, or of those in an archive.
    pub fn read(&mut self, path: &Path) -> Result<()> {
        let mut outcome = Err("the archive holds none".into());
        let visited = visit_files(&members::read(path)?, |_, bytes| {
            let taken = self.take(&String::from_utf8_lossy(bytes));
            if outcome.is_err() {
                outcome = taken;
            }
            true
        });
        visited.map_err(members::blame(path))?;
        outcome.map_err(|cause| CollectionError::Dat {
            path: path.into(),
            cause,
        })
    }

    fn take(&mut self, text: &str) -> std::result::Result<(), String> {
        let options = ParsingOptions {
            allow_dtd: true,
            nodes_limit: MAX_NODES,
        };
        let document = Document::parse_with_options(text, options).map_err(|of| of.to_string())?;
        let mut outcome = Err("it lists no ROM".into());
        for rom in document
            .descendants()
            .filter(|node| node.has_tag_name("rom"))
        {
            let Some(name) = rom.parent_element().and_then(|game| game.attribute("name")) else {
                continue;
            };
            let size = rom.attribute("size").and_then(|size| size.parse().ok());
            let crc = rom
                .attribute("crc")
                .and_then(|crc| u32::from_str_radix(crc, 16).ok());
            match (rom.attribute("sha1"), size.zip(crc)) {
                (Some(sha1), _) => self.by_sha1.insert(sha1.to_ascii_lowercase(), name.into()),
                (None, Some(key)) => self.by_crc.insert(key, name.into()),
                (None, None) => continue,
            };
            outcome = Ok(());
        }
        outcome
    }

    /// Some catalogues hash a file with its header, and some without.
    pub(crate) fn name_of(&self, dump: &Dump) -> Option<&str> {
        let name_of = |file: &[u8]| {
            let by_crc = || self.by_crc.get(&(file.len(), crc32fast::hash(file)));
            self.by_sha1
                .get(&hex::encode(Sha1::digest(file)))
                .or_else(by_crc)
        };
        let forms = [dump.file(), dump.headerless(), dump.given()];
        forms.into_iter().find_map(name_of).map(String::as_str)
    }
}

/// PAL, for a name such as `Title (Europe, Australia)`.
pub(crate) fn region_in(name: &str) -> Option<Region> {
    let (regions, _) = name.split_once('(')?.1.split_once(')')?;
    (regions
        .split(',')
        .all(|region| PAL.contains(&region.trim())))
    .then_some(Region::Pal)
}
