//! Whose site it is.

use moments_stored::{Address, Kind, Stored};
use serde::{Deserialize, Serialize};

/// What every page needs to know of the publisher. The rest is in files of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// The archive's name.
    pub title: Option<String>,
    /// The address of its first page, as the public reaches it.
    pub url: Option<String>,
    /// Who stands behind it.
    pub publisher: Option<String>,
    /// The accent as 0xRRGGBB, on the light page and on the dark one.
    pub accent: Option<[u32; 2]>,
    /// A file that holds the logo as a `data:` address, since a host gives data files no media type.
    pub logo: Option<Address>,
    /// Its [`About`].
    pub about: Option<Address>,
    /// Its exhibits, as a `moments_exhibit::Exhibits`.
    pub exhibits: Option<Address>,
    /// What the first page shows of each of those, in the same order.
    pub featured: Vec<Feature>,
}

impl Identity {
    /// The files that it names.
    pub fn files(&self) -> impl Iterator<Item = Address> {
        let covers = self.featured.iter().map(|feature| feature.cover);
        ([self.logo, self.about, self.exhibits]
            .into_iter()
            .chain(covers))
        .flatten()
    }
}

/// One exhibit, on the first page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    /// Its name in links.
    pub name: String,
    /// Its title.
    pub title: String,
    /// The PNG file of its first moment.
    pub cover: Option<Address>,
    /// That moment was reached by writing to RAM.
    pub altered: bool,
}

/// What only the page about the site shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// In Markdown.
    pub text: String,
    /// How to reach the publisher: an address, or words.
    pub contact: String,
}

impl Stored for About {
    const KIND: Kind = Kind {
        magic: *b"MABT",
        version: 1,
        name: "about page",
        max_bytes: 2 << 20,
    };
}
