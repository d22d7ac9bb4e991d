//! The folder of an export. Its files are made aside, and replace only those of an earlier export.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use walkdir::WalkDir;

pub const TABLE: &str = "moments.csv";
pub const VECTORS: &str = "vectors.npy";
pub const MAP: &str = "map.npy";
pub const PICTURES: &str = "pictures";
pub const RAM: &str = "ram";
/// The hashes of the others, which tell whether anyone has changed them since.
const SUMS: &str = "checksums.json";
const PARTS: [&str; 5] = [TABLE, VECTORS, MAP, PICTURES, RAM];

pub struct Folder {
    dir: PathBuf,
    unfinished: TempDir,
}

impl Folder {
    pub fn open(dir: &Path) -> Result<Self> {
        let listed = fs::read(dir.join(SUMS)).ok();
        let listed: Option<BTreeMap<String, String>> =
            listed.and_then(|file| serde_json::from_slice(&file).ok());
        let refusal = |name: &str| {
            let path = dir.join(name);
            format!(
                "{}: it is not as an export left it; move it away, or choose another folder",
                path.display()
            )
        };
        for (name, sum) in sums(dir)? {
            ensure!(
                listed.as_ref().and_then(|of| of.get(name)) == Some(&sum),
                refusal(name)
            );
        }
        ensure!(listed.is_some() || !dir.join(SUMS).exists(), refusal(SUMS));
        let make =
            || fs::create_dir_all(dir).and_then(|()| TempDir::with_prefix_in(".unfinished-", dir));
        Ok(Self {
            unfinished: make().with_context(|| dir.display().to_string())?,
            dir: dir.into(),
        })
    }

    /// Where to write one of the parts.
    pub fn path(&self, name: &str) -> PathBuf {
        self.unfinished.path().join(name)
    }

    pub fn finish(self) -> Result<()> {
        fs::write(
            self.path(SUMS),
            serde_json::to_vec_pretty(&sums(self.unfinished.path())?)?,
        )?;
        // The old parts go first, so that the folder never mixes two exports.
        for name in PARTS
            .into_iter()
            .filter(|name| self.dir.join(name).exists())
        {
            fs::rename(self.dir.join(name), self.path(&format!("old {name}")))?;
        }
        for name in [SUMS]
            .into_iter()
            .chain(PARTS)
            .filter(|name| self.path(name).exists())
        {
            fs::rename(self.path(name), self.dir.join(name))?;
        }
        Ok(())
    }
}

/// The SHA-256 of each part that is there. That of a folder is of its files, in order of name.
fn sums(dir: &Path) -> Result<BTreeMap<&'static str, String>> {
    let mut sums = BTreeMap::new();
    for name in PARTS.into_iter().filter(|name| dir.join(name).exists()) {
        let mut hasher = Sha256::new();
        for entry in WalkDir::new(dir.join(name)).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                io::copy(&mut File::open(entry.path())?, &mut hasher)?;
            }
        }
        sums.insert(name, format!("{:x}", hasher.finalize()));
    }
    Ok(sums)
}
