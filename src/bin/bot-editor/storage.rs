//! The visitor's bots in browser storage.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use futures::lock::Mutex;
use js_sys::{Date, Math};
use moments_app::{database::Store, failure::Result};
use moments_bot::BotFile;
use moments_stored::{Kind, Stored};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnBot {
    pub file: BotFile,
    /// It is suggested, for as long as it has no fault.
    pub is_shelved: bool,
    /// In milliseconds since 1970.
    pub saved_at: f64,
}

impl Stored for OwnBot {
    const KIND: Kind = Kind {
        magic: *b"MOWN",
        version: 1,
        name: "saved bot",
        max_bytes: BotFile::KIND.max_bytes,
    };
}

/// Where one bot is kept.
#[derive(Clone, Default)]
pub struct Slot {
    /// Its key, and what this tab last saw there.
    stored: Arc<Mutex<Option<(String, OwnBot)>>>,
    /// Counts the saves that have been asked for, of which only the last matters.
    saves: Arc<AtomicU32>,
}

impl Slot {
    pub fn at(key: String, record: OwnBot) -> Self {
        Self {
            stored: Arc::new(Mutex::new(Some((key, record)))),
            ..Self::default()
        }
    }

    pub async fn key(&self) -> Option<String> {
        self.stored
            .lock()
            .await
            .as_ref()
            .map(|(key, _)| key.clone())
    }

    /// Gives whether another tab had changed the bot. Both versions are then kept.
    pub fn save(&self, record: OwnBot) -> impl Future<Output = Result<bool>> + use<> {
        let (slot, number) = (self.clone(), self.saves.fetch_add(1, Relaxed) + 1);
        async move {
            let (mut stored, record) = (
                slot.stored.lock().await,
                OwnBot {
                    saved_at: Date::now(),
                    ..record
                },
            );
            let mut is_taken = false;
            if slot.saves.load(Relaxed) != number {
                return Ok(false);
            }
            if let Some((key, seen)) = stored.as_mut() {
                let replace = |found: Option<OwnBot>| {
                    let theirs = found.filter(|found| found != seen);
                    is_taken = theirs.is_some();
                    Ok(theirs.or(Some(record.clone())))
                };
                Store::Bots.update(key, replace).await?;
                if !is_taken {
                    *seen = record;
                    return Ok(false);
                }
            }
            let key = format!("{}-{}", Date::now() as u64, (Math::random() * 1e9) as u32);
            Store::Bots.save(&key, &record).await?;
            *stored = Some((key, record));
            Ok(is_taken)
        }
    }
}

/// Each key with its bot, or with what is wrong with it. The last that was saved comes first.
pub async fn list() -> Result<Vec<(String, Result<OwnBot>)>> {
    let mut all = Vec::new();
    for key in Store::Bots.keys().await? {
        all.extend(
            Store::Bots
                .load::<OwnBot>(&key)
                .await
                .transpose()
                .map(|record| (key, record)),
        );
    }
    all.sort_by_key(|(_, record)| {
        std::cmp::Reverse(record.as_ref().map_or(0, |of| of.saved_at as u64))
    });
    Ok(all)
}
