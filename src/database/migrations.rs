//! The steps from empty storage to this release's.
//!
//! A released step never changes, so it spells out its names and formats, and uses none from the
//! rest of the app. Any change to what is stored adds a step at the end:
//!
//! - A new store, a new form of a setting and a new layout of a cache each have a field of [`Step`].
//! - A record in the stored envelope is upgraded as it is read, by its type's `UPGRADE`. Raising its
//!   version still takes a step, which may be empty, so that an earlier release refuses the storage
//!   and cannot write over the record.

use web_sys::{IdbTransaction, Storage};

use super::{Outcome, names::storage_name};

/// What leads from one version of storage to the next.
pub struct Step {
    /// Changes the stores and their records. The steps of one upgrade succeed or fail together.
    pub database: fn(&IdbTransaction) -> Outcome<()>,
    /// Changes the settings. It is repeated if it was interrupted, so it writes before it removes.
    pub settings: fn(&Storage) -> Outcome<()>,
    /// The caches that are of no use from this version on. A cache holds only downloads, so a new
    /// layout takes a new name and is filled again.
    pub obsolete_caches: &'static [&'static str],
}

/// The first leads to version 1.
const STEPS: &[Step] = &[
    Step {
        database: create_first_stores,
        settings: |_| Ok(()),
        obsolete_caches: &[],
    },
    Step {
        database: rename_marker_store,
        settings: name_the_buttons_of_keys,
        obsolete_caches: &[],
    },
    Step {
        database: |upgrade| upgrade.db().create_object_store("bots").map(drop),
        settings: |_| Ok(()),
        obsolete_caches: &[],
    },
    Step {
        database: |upgrade| upgrade.db().create_object_store("collection").map(drop),
        settings: |_| Ok(()),
        obsolete_caches: &[],
    },
];

/// The version that this release reads and writes.
pub const VERSION: u32 = STEPS.len() as u32;

/// What the visitor is told of storage past [`VERSION`].
pub const LATER_RELEASE: &str = "a later release of Moments has stored things for this site, and \
                                 they are left as they are. Reload the page to get that release.";

/// The steps that storage of this version has yet to take, each with the version that it leads to.
pub fn after(version: u32) -> impl Iterator<Item = (u32, &'static Step)> {
    (1..).zip(STEPS).skip(version as usize)
}

fn create_first_stores(upgrade: &IdbTransaction) -> Outcome<()> {
    for name in ["roms", "saved", "queries", "built", "variables", "witness"] {
        upgrade.db().create_object_store(name)?;
    }
    Ok(())
}

fn rename_marker_store(upgrade: &IdbTransaction) -> Outcome<()> {
    upgrade.object_store("witness")?.set_name("marker");
    Ok(())
}

/// `keys 1` has a key for each of twelve buttons by position, which leaves no room for another.
fn name_the_buttons_of_keys(storage: &Storage) -> Outcome<()> {
    const BUTTONS: [&str; 12] = [
        "Up", "Down", "Left", "Right", "B", "A", "Y", "X", "L", "R", "Start", "Select",
    ];
    let old_name = storage_name("keys 1");
    let Some(old) = storage.get_item(&old_name)? else {
        return Ok(());
    };
    if old.split(' ').count() == BUTTONS.len() {
        let pairs = BUTTONS.iter().zip(old.split(' '));
        let pairs: Vec<_> = pairs.map(|(name, key)| format!("{name}={key}")).collect();
        storage.set_item(&storage_name("keys 2"), &pairs.join(" "))?;
    }
    storage.remove_item(&old_name)
}
