//! A stage or a recipe as part of an address: its stored file, in base64url.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use moments_stored::{Stored, StoredError};

pub fn to_link<T: Stored>(value: &T) -> String {
    URL_SAFE_NO_PAD.encode(moments_stored::encode(value))
}

pub fn from_link<T: Stored>(text: &str) -> Result<T, StoredError> {
    let file = URL_SAFE_NO_PAD
        .decode(text)
        .map_err(|_| StoredError::Damaged {
            name: T::KIND.name,
            cause: "its link is cut short or altered".into(),
        })?;
    moments_stored::decode(&file)
}
