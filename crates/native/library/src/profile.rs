//! A game's profile as people write it, in TOML.

use std::{collections::BTreeMap, path::Path};

use moments_console::Platform;
use moments_tree::{
    Credit, Profile, Variable, VariableError, VariableFault, parse_address, parse_whole, ram_offset,
};
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::{Game, Result, error::At, files, read_text};

const MAX_BYTES: usize = 1 << 20;

/// Why a text is not a profile.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ProfileError {
    #[error("larger than the limit of {MAX_BYTES} bytes")]
    TooLarge,
    #[error(transparent)]
    Table(#[from] toml::de::Error),
    #[error("{0}In TOML a number after `$` needs quotes, as in \"$7E0046\"; 0x7E0046 needs none.")]
    BareDollar(toml::de::Error),
    #[error(transparent)]
    Document(#[from] toml_edit::TomlError),
    #[error(transparent)]
    Variable(#[from] VariableError),
    #[error("variable {0:?} does not fit the profile")]
    NoRoom(String),
    #[error("the year is {0:?}, but must be a number such as 1994")]
    Year(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProfileTable {
    title: Option<String>,
    author: Option<String>,
    year: Option<Year>,
    description: Option<String>,
    source: Option<String>,
    #[serde(alias = "license")]
    licence: Option<String>,
    #[serde(default)]
    redistributable: bool,
    #[serde(default)]
    variables: BTreeMap<String, VariableTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct VariableTable {
    address: Address,
    width: Option<u8>,
    #[serde(default)]
    signed: bool,
    scale: Option<f64>,
    #[serde(default)]
    offset: f64,
    #[serde(default)]
    labels: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected an address, such as 0x46 or \"$7E0046\""
)]
enum Address {
    Number(u32),
    Text(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a year, such as 1994")]
enum Year {
    Number(u16),
    Text(String),
}

impl Year {
    fn number(self) -> std::result::Result<u16, ProfileError> {
        match self {
            Self::Number(year) => Ok(year),
            Self::Text(text) => text.trim().parse().map_err(|_| ProfileError::Year(text)),
        }
    }
}

/// A valid profile with its text, so that a library keeps the author's comments.
#[derive(Clone, Debug, Default)]
pub struct ProfileFile {
    text: String,
    profile: Profile,
}

impl ProfileFile {
    /// Reads and checks a profile.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(read_text(path, MAX_BYTES)?).at(path)
    }

    fn read_or_empty(path: &Path) -> Result<Self> {
        if path.exists() {
            Self::read(path)
        } else {
            Ok(Self::default())
        }
    }

    fn parse(text: String) -> std::result::Result<Self, ProfileError> {
        if text.len() > MAX_BYTES {
            return Err(ProfileError::TooLarge);
        }
        let table: ProfileTable = toml::from_str(&text).map_err(|error| {
            let rest = error.span().and_then(|span| text.get(span.start..));
            if rest.is_some_and(|rest| rest.starts_with('$')) {
                ProfileError::BareDollar(error)
            } else {
                ProfileError::Table(error)
            }
        })?;
        let variables = (table.variables.into_iter()).map(|(name, table)| variable(name, table));
        let profile = Profile {
            title: table.title,
            licence: table.licence,
            credit: Credit {
                author: table.author,
                year: table.year.map(Year::number).transpose()?,
                description: table.description,
                source: table.source,
            },
            redistributable: table.redistributable,
            variables: variables.collect::<std::result::Result<_, _>>()?,
        };
        Ok(Self { text, profile })
    }

    /// Checks that every variable lies within a console's work RAM.
    pub fn check(&self, platform: Platform) -> std::result::Result<(), VariableError> {
        (self.profile_on(platform).variables.iter())
            .try_for_each(|variable| variable.check(platform))
    }

    /// What it says of a game on this console, with every address as an offset into work RAM.
    pub fn profile_on(&self, platform: Platform) -> Profile {
        let mut profile = self.profile.clone();
        let variables = profile.variables.into_iter();
        profile.variables = variables.map(|of| of.located(platform)).collect();
        profile
    }

    /// What it says, with addresses as they are written.
    pub(crate) fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The file's text.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// This text, changed as little as it takes to say `wanted`.
    pub(crate) fn saying(&self, wanted: &Profile) -> std::result::Result<Self, ProfileError> {
        let settings = |profile: &Profile| {
            let variables = Vec::new();
            Profile {
                variables,
                ..profile.clone()
            }
            .to_toml()
            .parse::<DocumentMut>()
        };
        let (old, mut new) = (settings(&self.profile)?, settings(wanted)?);
        new["redistributable"] = toml_edit::value(wanted.redistributable);
        let mut file = self.clone();
        let (credit, wanted_credit) = (&self.profile.credit, &wanted.credit);
        for (key, is_same) in [
            ("title", self.profile.title == wanted.title),
            ("licence", self.profile.licence == wanted.licence),
            ("author", credit.author == wanted_credit.author),
            ("year", credit.year == wanted_credit.year),
            (
                "description",
                credit.description == wanted_credit.description,
            ),
            ("source", credit.source == wanted_credit.source),
            (
                "redistributable",
                self.profile.redistributable == wanted.redistributable,
            ),
        ] {
            if !is_same {
                let mut edited: DocumentMut = file.text.parse()?;
                let spelling = if key == "licence" && edited.contains_key("license") {
                    "license"
                } else {
                    key
                };
                match new.get(key) {
                    Some(value) => update(edited.as_table_mut(), spelling, old.get(key), value),
                    None => drop(edited.remove(spelling)),
                }
                file = Self::parse(edited.to_string())?;
            }
        }
        for Variable { name, .. } in self.profile.variables.iter().chain(&wanted.variables) {
            let variable = wanted.variable(name).ok();
            if file.profile.variable(name).ok() != variable {
                file = file.with(name, variable)?;
            }
        }
        Ok(file)
    }

    /// The same text with one variable set, or removed.
    fn with(
        &self,
        name: &str,
        variable: Option<&Variable>,
    ) -> std::result::Result<Self, ProfileError> {
        let known = self.profile.variable(name).ok();
        // A new variable goes at the end, unless `variables` is a table that cannot be reopened.
        if known.is_none() {
            let text = format!("{}\n\n{}", self.text.trim_end(), alone(variable));
            if let Ok(appended) = Self::parse(text.trim_start().into()) {
                return Ok(appended);
            }
        }
        let document = str::parse::<DocumentMut>;
        let mut edited = document(&self.text)?;
        let (old, new) = (document(&alone(known))?, document(&alone(variable))?);
        let [old, new] = [&old, &new].map(|alone| alone.get("variables")?.get(name));
        let variables = edited
            .get_mut("variables")
            .and_then(Item::as_table_like_mut);
        match (variables, new) {
            (Some(variables), Some(new)) => update(variables, name, old, new),
            (Some(variables), None) => drop(variables.remove(name)),
            (None, _) => return Err(ProfileError::NoRoom(name.into())),
        }
        Self::parse(edited.to_string())
    }
}

/// The text of a profile that has just this variable.
fn alone(variable: Option<&Variable>) -> String {
    let profile = Profile {
        variables: variable.into_iter().cloned().collect(),
        ..Profile::default()
    };
    profile.to_toml()
}

impl Game {
    /// Sets each named variable in its profile, or removes it. The rest of the file stays as it is,
    /// and all of it does if one fails.
    pub fn save_variables<'a>(
        &self,
        changes: impl IntoIterator<Item = (&'a str, Option<&'a Variable>)>,
    ) -> Result<()> {
        let path = self.profile_path();
        let mut file = ProfileFile::read_or_empty(&path)?;
        for (name, variable) in changes {
            let mut variable = variable.cloned();
            // An address that means the same byte keeps its spelling.
            if let (Some(new), Ok(written)) = (&mut variable, file.profile.variable(name))
                && ram_offset(self.platform(), written.address) == Some(new.address)
            {
                new.address = written.address;
            }
            file = file.with(name, variable.as_ref()).at(&path)?;
        }
        file.check(self.platform()).at(&path)?;
        files::write_bytes(&path, file.text.as_bytes())
    }
}

/// Changes in `table[key]` just what differs between `old` and `new`, so that all else keeps its
/// spelling and comments.
fn update(table: &mut dyn TableLike, key: &str, old: Option<&Item>, new: &Item) {
    match (table.get_mut(key), new) {
        (Some(Item::Value(value)), Item::Value(new)) => {
            if old.map(Item::to_string) != Some(new.to_string()) {
                let comments = value.decor().clone();
                *value = new.clone();
                *value.decor_mut() = comments;
            }
        }
        (Some(item), Item::Table(new)) => {
            let Some(inside) = item.as_table_like_mut() else {
                return;
            };
            let old = old.and_then(Item::as_table);
            for (key, _) in old.into_iter().flatten() {
                if !new.contains_key(key) {
                    inside.remove(&spelling(inside, key));
                }
            }
            for (key, item) in new {
                let spelling = spelling(inside, key);
                update(inside, &spelling, old.and_then(|old| old.get(key)), item);
            }
        }
        (_, Item::Table(_)) => {
            table.insert(key, Table::new().into());
            update(table, key, None, new);
        }
        _ => drop(table.insert(key, new.clone())),
    }
}

/// How a table writes a key: a label's value may be in hex.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    let value = parse_whole(key);
    let mut keys = table.iter().map(|(written, _)| written);
    let written = keys.find(|written| value.is_some() && parse_whole(written) == value);
    written.unwrap_or(key).into()
}

fn variable(name: String, table: VariableTable) -> std::result::Result<Variable, ProfileError> {
    let error = |fault| VariableError {
        name: name.clone(),
        fault,
    };
    let address = match table.address {
        Address::Number(address) => address,
        Address::Text(text) => {
            parse_address(&text).ok_or_else(|| error(VariableFault::Notation(text)))?
        }
    };
    let mut labels = BTreeMap::new();
    for (key, label) in table.labels {
        let value = parse_whole(&key).ok_or_else(|| error(VariableFault::Label(key)))?;
        if labels.insert(value, label).is_some() {
            return Err(error(VariableFault::TwoLabels(value)).into());
        }
    }
    let variable = Variable {
        name,
        address,
        width: table.width.unwrap_or(8),
        signed: table.signed,
        scale: table.scale.unwrap_or(1.0),
        offset: table.offset,
        labels,
    };
    variable.check_form()?;
    Ok(variable)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> std::result::Result<Profile, String> {
        let file = ProfileFile::parse(text.into()).map_err(|error| error.to_string())?;
        Ok(file.profile)
    }

    fn x() -> Variable {
        Variable {
            width: 16,
            signed: true,
            scale: 0.25,
            offset: -44.0,
            labels: [(-1, "Off \"screen\"\n".into())].into(),
            ..Variable::new("x", 0x42)
        }
    }

    #[test]
    fn a_profile_saved_on_windows_reads_the_same() {
        let text =
            "title = \"Caves\"\n[variables.room]\naddress = 0x40\nlabels = { 2 = \"Lake\" }\n";
        let profile = parse(text).unwrap();
        assert_eq!(profile.variables[0].address, 64);
        assert_eq!(profile.variables[0].labels[&2], "Lake");
        assert!(!profile.redistributable);
        assert_eq!(
            parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
            Ok(profile)
        );
    }

    #[test]
    fn a_written_profile_reads_back() {
        let profile = Profile {
            title: Some("Owl's \\ \"Roost\"".into()),
            licence: Some("CC0".into()),
            credit: Credit {
                author: Some("A & B".into()),
                year: Some(1994),
                description: Some("Two\n\nparagraphs".into()),
                source: Some("https://example.org".into()),
            },
            redistributable: true,
            variables: vec![Variable::new("boss.hp [1]", 7), x()],
        };
        assert_eq!(parse(&profile.to_toml()), Ok(profile));
    }

    #[test]
    fn saving_a_variable_keeps_comments_in_every_style_of_toml() {
        for text in [
            "",
            "# Mine\ntitle = 'Caves' # kept\n",
            "# Mine\n[variables.x] # feet\naddress = 66 # kept\n\n[variables.y]\naddress = 1\n# End\n",
            "[variables.x]\naddress = 66 # kept\n[variables.x.labels] # mine\n5 = 'Gone'\n",
            "\u{feff}# Mine\r\n[variables]\r\nx = { address = 1, labels = { 5 = 'Gone' } } # kept\r\n",
            "variables = { y = { address = 1 } } # kept\n",
            "variables.x.address = 1 # kept\nvariables.y.address = 2\n",
        ] {
            let old = ProfileFile::parse(text.into()).unwrap();
            let new = old.with("x", Some(&x())).unwrap();
            let mut expected = old.profile.clone();
            expected.set_variable(x());
            assert_eq!(new.profile, expected, "{}", new.text);
            for comment in text
                .lines()
                .filter_map(|line| Some(&line[line.find('#')?..]))
            {
                assert!(new.text.contains(comment), "{}", new.text);
            }
            assert_eq!(text.contains("= 66"), new.text.contains("= 66"));

            expected.variables.retain(|variable| variable.name != "x");
            assert_eq!(new.with("x", None).unwrap().profile, expected);
        }
    }

    #[test]
    fn mistakes_are_named() {
        assert!(
            parse("redistributible = true")
                .unwrap_err()
                .contains("redistributible")
        );
        let error = parse("variables.x = { address = 1, width = 2 }").unwrap_err();
        assert_eq!(
            error,
            "variable \"x\": the width is 2, but must be 8, 16 or 32 bits"
        );
        let file = ProfileFile::parse("variables.x = { address = 0x800040 }".into()).unwrap();
        let error = file.check(Platform::Snes).unwrap_err();
        assert!(error.to_string().contains("an offset below 0x20000"));
    }
}
