//! What this browser keeps for the site, in IndexedDB.

use js_sys::{Array, Function, Promise, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbFactory, IdbObjectStore, IdbRequest, IdbTransactionMode, Url};

use crate::failure::{Doing, Result};

/// The version of the list of stores, and of what their keys and values are.
const VERSION: u32 = 1;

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
    /// One record, which is there until the browser clears the site's storage.
    Witness,
}

const STORES: [Store; 6] = [
    Store::Roms,
    Store::Saved,
    Store::Queries,
    Store::Built,
    Store::Variables,
    Store::Witness,
];

/// A name for something in browser storage. It holds the site's path, as two sites may share an
/// origin. The service worker names its caches in the same way.
pub fn storage_name(what: &str) -> String {
    format!("moments {} {what}", site_path())
}

/// The site's folder on its host, such as `/games/`.
pub fn site_path() -> String {
    let location = Reflect::get(&js_sys::global(), &"location".into()).unwrap_or_default();
    let here = String::from(location.unchecked_into::<js_sys::Object>().to_string());
    Url::new_with_base(".", &here)
        .map(|url| url.pathname())
        .unwrap_or_default()
}

impl Store {
    fn name(self) -> &'static str {
        match self {
            Self::Roms => "roms",
            Self::Saved => "saved",
            Self::Queries => "queries",
            Self::Built => "built",
            Self::Variables => "variables",
            Self::Witness => "witness",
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
        outcome.map(drop).or_say("Nothing could be stored")
    }

    async fn transact(
        self,
        mode: IdbTransactionMode,
        operation: Operation<'_>,
    ) -> Outcome<JsValue> {
        let database = open().await?;
        let transaction = database.transaction_with_str_and_mode(self.name(), mode)?;
        // Closing waits for the transaction, and lets a later version upgrade the database.
        database.close();
        let request = operation(&transaction.object_store(self.name())?)?;
        let finished = settled(|done| {
            transaction.set_oncomplete(Some(done));
            transaction.set_onabort(Some(done));
        });
        finished.await?;
        transaction
            .error()
            .map_or_else(|| request.result(), |error| Err(error.into()))
    }
}

type Outcome<T> = std::result::Result<T, JsValue>;
type Operation<'a> = &'a dyn Fn(&IdbObjectStore) -> Outcome<IdbRequest>;

async fn open() -> Outcome<IdbDatabase> {
    let factory: IdbFactory = Reflect::get(&js_sys::global(), &"indexedDB".into())?.dyn_into()?;
    let request = factory.open_with_u32(&storage_name("database"), VERSION)?;
    let upgrading = request.clone();
    let _upgrade = gloo::events::EventListener::once(&request, "upgradeneeded", move |_| {
        let Ok(database) = upgrading.result().and_then(JsCast::dyn_into::<IdbDatabase>) else {
            return;
        };
        for store in STORES {
            // A store that could not be made fails when it is used.
            let _ = database.create_object_store(store.name());
        }
    });
    let finished = settled(|done| {
        request.set_onsuccess(Some(done));
        request.set_onerror(Some(done));
    });
    finished.await?;
    match request.error()? {
        Some(error) => Err(error.into()),
        None => request.result()?.dyn_into(),
    }
}

/// Waits until the function that `subscribe` is given has been called.
fn settled(subscribe: impl Fn(&Function)) -> JsFuture {
    JsFuture::from(Promise::new(&mut |done, _| subscribe(&done)))
}
