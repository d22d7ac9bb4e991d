//! What a publisher says of their site: `site.toml` and `exhibits.toml`.

use std::path::PathBuf;

use moments_exhibit::{Exhibits, MAX_FILE_BYTES};
use moments_site::Identity;
use moments_tree::MomentId;
use serde::Deserialize;

use crate::{Library, Result, error::At, read_text};

const MAX_BYTES: usize = 1 << 20;

/// The content of `site.toml`. All of it may be left out.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SiteSettings {
    /// The archive's name.
    pub title: Option<String>,
    /// The public address of its first page. It ends in `/` unless it names an HTML file.
    pub url: Option<String>,
    /// Who stands behind it.
    pub publisher: Option<String>,
    /// How to reach them.
    pub contact: String,
    /// In Markdown.
    pub about: String,
    /// A picture file, from the library's folder.
    pub logo: Option<PathBuf>,
    /// A colour as `#rrggbb` or `#rgb`.
    #[serde(alias = "accent_colour", alias = "accent_color")]
    pub accent: Option<String>,
    /// The moments whose screenshots the first page offers.
    pub examples: Option<Vec<MomentId>>,
}

impl SiteSettings {
    /// As much of a site's identity as citations need.
    pub fn identity(&self) -> Identity {
        Identity {
            title: self.title.clone(),
            url: self.url.clone(),
            publisher: self.publisher.clone(),
            ..Identity::default()
        }
    }
}

/// An address that a route can follow.
fn first_page(url: &str) -> std::result::Result<String, String> {
    let url = url.trim().trim_end_matches('#');
    let rest = url.split_once("://").filter(|(scheme, _)| {
        ["http", "https"]
            .iter()
            .any(|of| scheme.eq_ignore_ascii_case(of))
    });
    let is_stray = |c: char| c.is_whitespace() || c.is_control() || "#?\"<>\\".contains(c);
    if rest.is_none_or(|(_, rest)| rest.is_empty() || rest.starts_with('/'))
        || url.contains(is_stray)
    {
        return Err(format!(
            "the url is {url:?}, but must be an address such as \"https://example.org/games/\""
        ));
    }
    let is_whole = url.ends_with('/') || url.ends_with(".html");
    Ok(format!("{url}{}", if is_whole { "" } else { "/" }))
}

impl Library {
    /// Where `site.toml` is, or would be.
    pub fn site_settings_path(&self) -> PathBuf {
        self.dir().join("site.toml")
    }

    /// Where `exhibits.toml` is, or would be.
    pub fn exhibits_path(&self) -> PathBuf {
        self.dir().join("exhibits.toml")
    }

    /// Reads `site.toml`, if there is one.
    pub fn site_settings(&self) -> Result<SiteSettings> {
        let path = self.site_settings_path();
        if !path.exists() {
            return Ok(SiteSettings::default());
        }
        let text = read_text(&path, MAX_BYTES)?.replace("\r\n", "\n");
        let mut settings: SiteSettings = toml::from_str(&text).at(&path)?;
        for text in [
            &mut settings.title,
            &mut settings.url,
            &mut settings.publisher,
        ] {
            text.take_if(|text| text.trim().is_empty());
        }
        settings.url = settings
            .url
            .as_deref()
            .map(first_page)
            .transpose()
            .at(&path)?;
        Ok(settings)
    }

    /// Reads `exhibits.toml`, if there is one.
    pub fn exhibits(&self) -> Result<Exhibits> {
        let path = self.exhibits_path();
        match path.exists() {
            true => read_text(&path, MAX_FILE_BYTES)?
                .parse::<Exhibits>()
                .at(&path),
            false => Ok(Exhibits::default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_address_is_on_the_web_and_ends_its_folder() {
        for (given, taken) in [
            ("https://example.org", "https://example.org/"),
            (" http://example.org/a/# ", "http://example.org/a/"),
            (
                "https://example.org/index.html",
                "https://example.org/index.html",
            ),
        ] {
            assert_eq!(first_page(given).as_deref(), Ok(taken));
        }
        for bad in [
            "example.org",
            "javascript://x",
            "https://",
            "https://a/#b",
            "https://a b",
        ] {
            assert!(first_page(bad).is_err(), "{bad}");
        }
    }
}
