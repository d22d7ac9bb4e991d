use std::fmt;

use serde::{Deserialize, Serialize};
use toml_writer::{ToTomlKey, ToTomlValue};

use crate::variable::{UnknownVariable, Variable};

/// What a publisher knows about a game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The title to show.
    pub title: Option<String>,
    /// The game's licence.
    pub licence: Option<String>,
    /// Who made it, and what it is.
    pub credit: Credit,
    /// A site may hold the ROM.
    pub redistributable: bool,
    /// Named places in work RAM, in order of name.
    pub variables: Vec<Variable>,
}

/// What a site and its citations say of a game, besides its title.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credit {
    /// The people or the company that made it.
    pub author: Option<String>,
    /// When it came out.
    pub year: Option<u16>,
    /// What it is, in Markdown.
    pub description: Option<String>,
    /// Where this copy comes from: an address, or words.
    pub source: Option<String>,
}

impl Credit {
    /// The author and the year, as far as they are known.
    pub fn byline(&self) -> String {
        let year = self.year.map(|year| year.to_string());
        Vec::from_iter(self.author.clone().into_iter().chain(year)).join(", ")
    }
}

impl Profile {
    /// The variable of this name, or an error that lists the others.
    pub fn variable(&self, name: &str) -> Result<&Variable, UnknownVariable> {
        let found = self.variables.iter().find(|known| known.name == name);
        found.ok_or_else(|| UnknownVariable::new(name, &self.variables))
    }

    /// Adds a variable, or replaces the one of its name.
    pub fn set_variable(&mut self, variable: Variable) {
        self.variables.retain(|known| known.name != variable.name);
        let place = (self.variables).partition_point(|known| known.name < variable.name);
        self.variables.insert(place, variable);
    }

    /// The text of a profile file that says the same.
    pub fn to_toml(&self) -> String {
        Toml(self).to_string().trim_start().into()
    }
}

struct Toml<'a>(&'a Profile);

impl fmt::Display for Toml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(profile) = self;
        for (key, text) in [
            ("title", &profile.title),
            ("author", &profile.credit.author),
            ("description", &profile.credit.description),
            ("source", &profile.credit.source),
            ("licence", &profile.licence),
        ] {
            if let Some(text) = text {
                writeln!(f, "{key} = {}", text.to_toml_value())?;
            }
        }
        if let Some(year) = profile.credit.year {
            writeln!(f, "year = {year}")?;
        }
        if profile.redistributable {
            writeln!(f, "redistributable = true")?;
        }
        (profile.variables.iter()).try_for_each(|variable| write_variable(f, variable))
    }
}

fn write_variable(f: &mut fmt::Formatter<'_>, variable: &Variable) -> fmt::Result {
    let table = format!("variables.{}", variable.name.to_toml_key());
    writeln!(f, "\n[{table}]\naddress = {:#06X}", variable.address)?;
    if variable.width != 8 {
        writeln!(f, "width = {}", variable.width)?;
    }
    if variable.signed {
        writeln!(f, "signed = true")?;
    }
    if variable.scale != 1.0 {
        writeln!(f, "scale = {}", variable.scale)?;
    }
    if variable.offset != 0.0 {
        writeln!(f, "offset = {}", variable.offset)?;
    }
    if !variable.labels.is_empty() {
        writeln!(f, "\n[{table}.labels]")?;
    }
    for (value, label) in &variable.labels {
        writeln!(f, "{value} = {}", label.to_toml_value())?;
    }
    Ok(())
}
