//! A game's profile has two authors: the file that `add` is given, and edits of the library's copy.
//!
//! The library keeps the text that it was last given, so that a three-way merge can tell an edit
//! from a change of that file.

use std::{collections::BTreeSet, fs, path::PathBuf};

use moments_stored::Address;
use moments_tree::{Credit, Profile, Variable};

use crate::{Game, ProfileFile, Result, error::At, files};

pub(crate) const GIVEN: &str = "profile.given.toml";

impl Game {
    /// Takes in a profile, keeping what was edited in the library. Gives what to tell the publisher.
    pub(crate) fn merge_profile(&self, new: &ProfileFile) -> Result<Vec<String>> {
        let (path, given_path) = (self.profile_path(), self.given_path());
        if !path.exists() {
            // The profile comes first: a base without one is how `verify` knows that it was lost.
            files::write_bytes(&path, new.text().as_bytes())?;
            files::write_bytes(&given_path, new.text().as_bytes())?;
            return Ok(Vec::new());
        }
        let ours = ProfileFile::read(&path)?;
        // Libraries of format version 1 seldom have this file.
        let base = ProfileFile::read(&given_path).ok();
        if base.as_ref().is_some_and(|base| base.text() == new.text()) {
            return Ok(Vec::new());
        }

        let merge = Merge::of(
            base.as_ref().map(ProfileFile::profile),
            ours.profile(),
            new.profile(),
        );
        let merged = new.saying(&merge.profile).at(&path)?;
        let mut notes = Vec::new();
        if !merge.kept.is_empty() {
            notes.push(format!(
                "{} keeps its own {}, unlike the profile given; edit it to change that",
                path.display(),
                merge.kept.join(", ")
            ));
        }
        let is_known = |comment| {
            [Some(&merged), base.as_ref()]
                .into_iter()
                .flatten()
                .any(|file| file.text().contains(comment))
        };
        let mut replaced = merge.replaced;
        if !comments(ours.text()).all(is_known) {
            replaced.push("comments".into());
        }
        if !replaced.is_empty() {
            let hash = Address::of(ours.text().as_bytes()).file_name();
            let copy = self.dir().join(format!("profile.replaced-{hash:.8}.toml"));
            files::write_bytes(&copy, ours.text().as_bytes())?;
            notes.push(format!(
                "the profile given replaces your {}; the text before is in {}",
                replaced.join(", "),
                copy.display()
            ));
        }
        // In this order, a killed command merges again to the same result.
        files::write_bytes(&path, merged.text().as_bytes())?;
        files::write_bytes(&given_path, new.text().as_bytes())?;
        Ok(notes)
    }

    /// Takes the profile of another library's copy of this game, with what tells its edits.
    pub(crate) fn copy_profile_of(&self, other: &Self) -> Result<()> {
        let (profile, given_path) = (ProfileFile::read(&other.profile_path())?, self.given_path());
        files::write_bytes(&self.profile_path(), profile.text().as_bytes())?;
        match ProfileFile::read(&other.given_path()) {
            Ok(given) => files::write_bytes(&given_path, given.text().as_bytes())?,
            Err(_) if given_path.exists() => fs::remove_file(&given_path).at(&given_path)?,
            Err(_) => {}
        }
        Ok(())
    }

    fn given_path(&self) -> PathBuf {
        self.dir().join(GIVEN)
    }
}

/// What follows each `#`. One inside a string only makes a needless copy.
fn comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter_map(|line| Some(line.split_once('#')?.1.trim()))
}

/// A profile that was merged setting by setting.
#[derive(Default)]
struct Merge {
    profile: Profile,
    /// Where there is no telling which side changed, so the library's value stays.
    kept: Vec<String>,
    /// Where both sides changed, so the newer word holds.
    replaced: Vec<String>,
}

impl Merge {
    fn of(base: Option<&Profile>, ours: &Profile, new: &Profile) -> Self {
        let mut merge = Self::default();
        let sides = (base, ours, new);
        merge.profile.title = merge.choose("title", sides, |of| of.title.clone());
        merge.profile.licence = merge.choose("licence", sides, |of| of.licence.clone());
        merge.profile.credit = Credit {
            author: merge.choose("author", sides, |of| of.credit.author.clone()),
            year: merge.choose("year", sides, |of| of.credit.year),
            description: merge.choose("description", sides, |of| of.credit.description.clone()),
            source: merge.choose("source", sides, |of| of.credit.source.clone()),
        };
        // In doubt a ROM stays off the site.
        merge.profile.redistributable = (base.is_some() || new.redistributable)
            && merge.choose("redistributable", sides, |of| Some(of.redistributable)) == Some(true);
        let variables = ours.variables.iter().chain(&new.variables);
        for name in variables.map(|of| &of.name).collect::<BTreeSet<_>>() {
            let variable = |of: &Profile| of.variable(name).ok().cloned();
            let chosen: Option<Variable> =
                merge.choose(&format!("variable {name:?}"), sides, variable);
            merge.profile.variables.extend(chosen);
        }
        merge
    }

    fn choose<T: PartialEq>(
        &mut self,
        setting: &str,
        (base, ours, new): (Option<&Profile>, &Profile, &Profile),
        read: impl Fn(&Profile) -> Option<T>,
    ) -> Option<T> {
        let (ours, new) = (read(ours), read(new));
        match base.map(read) {
            _ if ours == new => new,
            Some(base) if base == new => ours,
            Some(base) if base == ours => new,
            Some(_) => {
                self.replaced.push(setting.into());
                new
            }
            None if ours.is_none() => new,
            None => {
                self.kept.push(setting.into());
                ours
            }
        }
    }
}
