//! What a publisher asks for.

use std::path::PathBuf;

use crate::{App, Host, Size};

/// What to publish, where, and within which limits.
pub struct Options {
    /// The folder to write.
    pub out: PathBuf,
    /// What that folder is to be.
    pub layout: Layout,
    /// The most that the whole folder may come to. The host may allow less.
    pub limit: Size,
    /// The games to publish, by any of their names; all of them if this is empty.
    pub only: Vec<String>,
    /// The games to leave out.
    pub exclude: Vec<String>,
    /// Whether moments that the site has now may vanish, which breaks their links.
    pub allow_drop: bool,
    /// Whether the site carries the patches of hacks, so that a visitor needs only their bases.
    pub with_patches: bool,
}

/// What the output folder holds.
pub enum Layout {
    /// A whole site: the app, with the data in a folder beside it.
    Site {
        /// The web app.
        app: App,
        /// The host to configure, whose limits then apply.
        host: Option<Host>,
    },
    /// Only the data: the output is itself a site's data folder.
    DataOnly,
}

impl Options {
    pub(crate) fn host(&self) -> Option<Host> {
        match self.layout {
            Layout::Site { host, .. } => host,
            Layout::DataOnly => None,
        }
    }
}
