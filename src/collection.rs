//! The moments that the visitor has gathered, in browser storage.

use moments_exhibit::{Exhibit, ExhibitError, Exhibits, MAX_FILE_BYTES};

use crate::{database::Store, failure::Result};

const KEY: &str = "own";

fn only(stored: Option<Exhibits>) -> Exhibit {
    stored
        .and_then(|Exhibits(mut all)| all.pop())
        .unwrap_or_default()
}

/// The collection as it is now.
pub async fn load() -> Result<Exhibit> {
    Store::Collection.load(KEY).await.map(only)
}

/// Changes it as it is now, so that what another tab has added stays.
pub async fn change(edit: impl FnOnce(&mut Exhibit) -> Result<()>) -> Result<()> {
    let change = |stored| {
        let mut own = only(stored);
        edit(&mut own)?;
        if own.to_string().len() > MAX_FILE_BYTES {
            return Err(ExhibitError::TooLarge.into());
        }
        Ok((own != Exhibit::default()).then(|| Exhibits(vec![own])))
    };
    Store::Collection.update(KEY, change).await
}
