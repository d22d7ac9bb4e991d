//! What the publisher says of a site, checked and made into files.

use std::{io::Cursor, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use image::{ImageFormat, RgbImage};
use moments_exhibit::Exhibits;
use moments_library::{Library, LibraryError, SiteSettings, files};
use moments_site::{About, Feature, Identity};
use moments_stored::encode;

use crate::{
    Result, accent,
    error::at,
    exhibits::{self, Lookup, Poster},
    measured_game::MeasuredGame,
    search_files::Put,
};

const MAX_EXAMPLES: usize = 24;
const MAX_LOGO_BYTES: usize = 16 << 20;
/// An SVG file goes to every visitor as it is.
const MAX_SVG_BYTES: usize = 256 << 10;
/// Any other is scaled down to this, which is three times the room that it has.
const LOGO_SIZE: [u32; 2] = [384, 96];

/// The content of `site.toml` and `exhibits.toml`, for a site of certain games.
pub struct Publisher {
    pub settings: SiteSettings,
    /// The pictures of the examples, if any were chosen.
    pub examples: Option<Vec<RgbImage>>,
    /// See [`crate::Report::left_out`].
    pub left_out: Vec<String>,
    accent: Option<[u32; 2]>,
    logo: Option<Vec<u8>>,
    about: Option<Vec<u8>>,
    exhibits: Option<Vec<u8>>,
    /// Each exhibit's name, title and cover.
    featured: Vec<(String, String, Poster)>,
}

impl Publisher {
    pub fn read(library: &Library, games: &[MeasuredGame]) -> Result<Self> {
        let (settings, path) = (library.site_settings()?, library.site_settings_path());
        let fault = |cause: String| LibraryError::new(&path, cause);
        let shades = |text: &String| {
            let cause = || {
                fault(format!(
                    "the accent is {text:?}, but must be a colour such as \"#146b4c\""
                ))
            };
            accent::shades(text).ok_or_else(cause)
        };
        let (mut left_out, mut examples) = (Vec::new(), None);
        if let Some(ids) = &settings.examples {
            if ids.len() > MAX_EXAMPLES {
                return Err(fault(format!("a site may have {MAX_EXAMPLES} examples")).into());
            }
            let (mut lookup, pictures) = (
                Lookup::new(library, games, &path),
                examples.insert(Vec::new()),
            );
            for id in ids {
                match lookup.picture(id)? {
                    Some(picture) => pictures.push(picture),
                    None => left_out.push(format!("the example {id}")),
                }
            }
        }
        let (exhibits, covers): (Vec<_>, Vec<_>) = exhibits::read(library, games, &mut left_out)?
            .into_iter()
            .unzip();
        let featured = exhibits.iter().zip(covers);
        let about = About {
            text: settings.about.clone(),
            contact: settings.contact.clone(),
        };
        Ok(Self {
            examples,
            left_out,
            accent: settings.accent.as_ref().map(shades).transpose()?,
            logo: settings
                .logo
                .as_ref()
                .map(|name| logo(&library.dir().join(name)))
                .transpose()?,
            about: (about != About::default()).then(|| encode(&about)),
            featured: featured
                .map(|(of, cover)| (of.name.clone(), of.title.clone(), cover))
                .collect(),
            exhibits: (!exhibits.is_empty()).then(|| encode(&Exhibits(exhibits))),
            settings,
        })
    }

    /// The files that [`Self::write`] writes.
    pub fn files(&self) -> impl Iterator<Item = &Vec<u8>> {
        let covers = self.featured.iter().map(|(.., cover)| &cover.png);
        ([&self.logo, &self.about, &self.exhibits]
            .into_iter()
            .chain(covers))
        .flatten()
    }

    pub fn write(&self, put: Put) -> Result<Identity> {
        let put = |file: &Option<Vec<u8>>| file.as_deref().map(put).transpose();
        let feature = |(name, title, cover): &(String, String, Poster)| {
            Ok(Feature {
                name: name.clone(),
                title: title.clone(),
                cover: put(&cover.png)?,
                altered: cover.altered,
            })
        };
        Ok(Identity {
            accent: self.accent,
            logo: put(&self.logo)?,
            about: put(&self.about)?,
            exhibits: put(&self.exhibits)?,
            featured: self.featured.iter().map(feature).collect::<Result<_>>()?,
            ..self.settings.identity()
        })
    }
}

/// A picture file as a `data:` address. The page shows it in an `<img>`, where an SVG runs no script.
fn logo(path: &Path) -> Result<Vec<u8>> {
    let file = files::read_limited(path, MAX_LOGO_BYTES)?;
    let (kind, file) = if str::from_utf8(&file).is_ok_and(|text| text.contains("<svg")) {
        ("svg+xml", files::read_limited(path, MAX_SVG_BYTES)?)
    } else {
        let (mut picture, [width, height]) =
            (image::load_from_memory(&file).map_err(at(path))?, LOGO_SIZE);
        if picture.width() > width || picture.height() > height {
            picture = picture.thumbnail(width, height);
        }
        let mut png = Cursor::new(Vec::new());
        picture
            .write_to(&mut png, ImageFormat::Png)
            .map_err(at(path))?;
        ("png", png.into_inner())
    };
    Ok(format!("data:image/{kind};base64,{}", STANDARD.encode(file)).into())
}
