//! The database's stores, and reading and writing their records.

use js_sys::{Array, Uint8Array};
use moments_stored::Stored;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{IdbObjectStore, IdbRequest, IdbTransaction, IdbTransactionMode};

use super::{
    Outcome,
    connection::{open, settled},
};
use crate::failure::{Doing, Result};

const NOT_STORED: &str = "Nothing could be stored";

/// One kind of thing that is kept.
#[derive(Clone, Copy)]
pub enum Store {
    /// A visitor's ROM files, by hash in hex.
    Roms,
    /// Stored `SavedMoment`s, by a key that begins with the time of saving.
    Saved,
    /// The pictures of the latest queries, as arrays of files, by a key that counts up.
    Queries,
    /// Console states that took long to rebuild, by a key that begins with the time of saving.
    Built,
    /// The variables that a visitor has named, by ROM hash in hex.
    Variables,
    /// The bots that a visitor has drawn, by a key that begins with the time of making.
    Bots,
    /// The moments that a visitor has gathered, as one record.
    Collection,
    /// One record, which is there until the browser clears the site's storage.
    Marker,
}

impl Store {
    fn name(self) -> &'static str {
        match self {
            Self::Roms => "roms",
            Self::Saved => "saved",
            Self::Queries => "queries",
            Self::Built => "built",
            Self::Variables => "variables",
            Self::Bots => "bots",
            Self::Collection => "collection",
            Self::Marker => "marker",
        }
    }

    /// The value under `key`, if there is one.
    pub async fn get(self, key: &str) -> Result<Option<JsValue>> {
        let value = self.read(&|store| store.get(&key.into())).await?;
        Ok((!value.is_undefined()).then_some(value))
    }

    /// The bytes under `key`, if there are any.
    pub async fn bytes(self, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(self
            .get(key)
            .await?
            .map(|value| Uint8Array::new(&value).to_vec()))
    }

    /// The record under `key`, if there is one, upgraded from whichever version wrote it.
    pub async fn load<T: Stored>(self, key: &str) -> Result<Option<T>> {
        let file = self.bytes(key).await?;
        Ok(file.map(|file| moments_stored::decode(&file)).transpose()?)
    }

    /// Keeps a record under `key`.
    pub async fn save<T: Stored>(self, key: &str, record: &T) -> Result<()> {
        self.put(key, &encoded(record)).await
    }

    /// Changes the record under `key` in one transaction, so that no other tab's change is lost.
    /// `change` gives none to forget it.
    pub async fn update<T: Stored>(
        self,
        key: &str,
        change: impl FnOnce(Option<T>) -> Result<Option<T>>,
    ) -> Result<()> {
        let (transaction, store) =
            (self.begin(IdbTransactionMode::Readwrite).await).or_say(NOT_STORED)?;
        let reading = store.get(&key.into()).or_say(NOT_STORED)?;
        let read = settled(|done| {
            reading.set_onsuccess(Some(done));
            reading.set_onerror(Some(done));
        });
        let value = read
            .await
            .and_then(|_| reading.result())
            .or_say(NOT_STORED)?;
        let file = (!value.is_undefined()).then(|| Uint8Array::new(&value).to_vec());
        let writing = match change(file.map(|file| moments_stored::decode(&file)).transpose()?)? {
            Some(record) => store.put_with_key(&encoded(&record), &key.into()),
            None => store.delete(&key.into()),
        };
        let written = finish(&transaction, writing.or_say(NOT_STORED)?).await;
        written.map(drop).or_say(NOT_STORED)
    }

    /// Every key, in ascending order.
    pub async fn keys(self) -> Result<Vec<String>> {
        let keys: Array = self
            .read(&|store| store.get_all_keys())
            .await?
            .unchecked_into();
        Ok(keys.iter().filter_map(|key| key.as_string()).collect())
    }

    /// Keeps `value` under `key`.
    pub async fn put(self, key: &str, value: &JsValue) -> Result<()> {
        self.write(&|store| store.put_with_key(value, &key.into()))
            .await
    }

    /// Forgets the value under `key`.
    pub async fn delete(self, key: &str) -> Result<()> {
        self.write(&|store| store.delete(&key.into())).await
    }

    /// Of the keys that end in `suffix`, keeps only the last `count`.
    pub async fn trim(self, suffix: &str, count: usize) -> Result<()> {
        let keys = self.keys().await?;
        for key in keys
            .iter()
            .rev()
            .filter(|key| key.ends_with(suffix))
            .skip(count)
        {
            self.delete(key).await?;
        }
        Ok(())
    }

    async fn read(self, operation: Operation<'_>) -> Result<JsValue> {
        let outcome = self.transact(IdbTransactionMode::Readonly, operation).await;
        outcome.or_say("Browser storage cannot be read")
    }

    async fn write(self, operation: Operation<'_>) -> Result<()> {
        let outcome = self
            .transact(IdbTransactionMode::Readwrite, operation)
            .await;
        outcome.map(drop).or_say(NOT_STORED)
    }

    async fn transact(
        self,
        mode: IdbTransactionMode,
        operation: Operation<'_>,
    ) -> Outcome<JsValue> {
        let (transaction, store) = self.begin(mode).await?;
        finish(&transaction, operation(&store)?).await
    }

    async fn begin(self, mode: IdbTransactionMode) -> Outcome<(IdbTransaction, IdbObjectStore)> {
        let database = open(Box::new(|| {})).await?;
        let transaction = database.transaction_with_str_and_mode(self.name(), mode)?;
        // Closing waits for the transaction, and lets a later version upgrade the database.
        database.close();
        let store = transaction.object_store(self.name())?;
        Ok((transaction, store))
    }
}

/// Waits for the end of a transaction, and gives the result of its last request.
async fn finish(transaction: &IdbTransaction, request: IdbRequest) -> Outcome<JsValue> {
    let finished = settled(|done| {
        transaction.set_oncomplete(Some(done));
        transaction.set_onabort(Some(done));
    });
    finished.await?;
    transaction
        .error()
        .map_or_else(|| request.result(), |error| Err(error.into()))
}

fn encoded<T: Stored>(record: &T) -> Uint8Array {
    Uint8Array::from(&moments_stored::encode(record)[..])
}

type Operation<'a> = &'a dyn Fn(&IdbObjectStore) -> Outcome<IdbRequest>;
