//! `moments.csv`: a row for each moment.

use std::{collections::BTreeMap, fs::File, path::Path};

use anyhow::Result;
use moments_library::{Corpus, Game};
use moments_tree::MomentNumber;

const COLUMNS: [&str; 21] = [
    "id",
    "game",
    "corpus",
    "number",
    "parent",
    "frame",
    "seconds",
    "altered",
    "state_hash",
    "title",
    "author",
    "year",
    "platform",
    "rom_hash",
    "dump_sha256",
    "core",
    "revision",
    "strategy",
    "seed",
    "movie",
    "movie_authors",
];

pub struct Table {
    file: csv::Writer<File>,
    /// The names of all games' variables, and whether each has labels in any.
    variables: BTreeMap<String, bool>,
}

impl Table {
    pub fn create(path: &Path, games: &[Game]) -> Result<Self> {
        let mut variables = BTreeMap::<String, bool>::new();
        for variable in games.iter().flat_map(|game| &game.profile().variables) {
            *variables.entry(variable.name.clone()).or_default() |= !variable.labels.is_empty();
        }
        let mut header = Vec::from(COLUMNS.map(String::from));
        for (name, &has_labels) in &variables {
            for mut name in [text(name)]
                .into_iter()
                .chain(has_labels.then(|| text(&format!("{name}_label"))))
            {
                while header.contains(&name) {
                    name.insert_str(0, "variable_");
                }
                header.push(name);
            }
        }
        let mut file = csv::Writer::from_path(path)?;
        file.write_record(header)?;
        Ok(Self { file, variables })
    }

    pub fn push(&mut self, corpus: &Corpus, numbers: &[MomentNumber]) -> Result<()> {
        let (id, tree, columns) = (corpus.id(), corpus.tree(), corpus.columns()?);
        let (provenance, altered) = (provenance(corpus)?, tree.altered());
        let own = &corpus.game().profile().variables;
        let place = |name: &String| own.iter().position(|of| of.name == *name);
        let places = Vec::from_iter(
            self.variables
                .iter()
                .map(|(name, labels)| (place(name), *labels)),
        );
        for &number in numbers {
            let moment = corpus.moment(number)?;
            let mut row = vec![
                id.moment(number).to_string(),
                id.game.clone(),
                id.corpus.clone(),
                number.to_string(),
                moment
                    .parent
                    .map_or(String::new(), |parent| id.moment(parent).to_string()),
                moment.frame.to_string(),
                format!("{:.3}", f64::from(moment.frame) / tree.setup().frame_rate()),
                altered.contains(number).to_string(),
                moment.hash.to_string(),
            ];
            row.extend_from_slice(&provenance);
            for &(place, has_labels) in &places {
                let value = place.map(|place| (&own[place], columns.0[place][number.index()]));
                row.push(value.map_or(String::new(), |(of, raw)| of.reading(raw).to_string()));
                let label = value.and_then(|(of, raw)| of.label(raw));
                row.extend(has_labels.then(|| text(label.unwrap_or_default())));
            }
            self.file.write_record(row)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.file.flush()?)
    }
}

/// The cells that all moments of a corpus share.
fn provenance(corpus: &Corpus) -> Result<[String; 12]> {
    let (game, origin, setup) = (corpus.game(), corpus.origin(), corpus.tree().setup());
    let (credit, movie) = (&game.profile().credit, origin.movie.as_ref());
    Ok([
        text(game.title()),
        text(credit.author.as_deref().unwrap_or_default()),
        credit.year.map_or(String::new(), |year| year.to_string()),
        setup.platform.to_string(),
        game.rom_hash().to_string(),
        game.rom()?.sha256().to_string(),
        text(&setup.core),
        setup.revision.to_string(),
        text(&origin.strategy),
        origin.seed.to_string(),
        text(movie.map_or("", |movie| &movie.name)),
        text(&movie.map_or(String::new(), |movie| movie.authors.join("; "))),
    ])
}

/// A cell that a spreadsheet would take for a formula gets an apostrophe before it.
fn text(cell: &str) -> String {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    format!("{}{cell}", if is_formula { "'" } else { "" })
}
