//! Puts a site's name in the app's own files, for programs that read them without running the page.
//!
//! A host never sees what follows `#`, so every link to a site unfurls as its first page does.

use std::io::Cursor;

use image::{ImageFormat, RgbImage, imageops};
use moments_exhibit::markdown;
use moments_library::SiteSettings;
use moments_site::reference::escape_html;
use serde_json::Value;

use crate::{
    App, Result, app::PAGE, error::at, examples, identity::Publisher, measured_game::MeasuredGame,
};

const TITLE: &str = "<title>Moments</title>";
const MANIFEST: &str = "manifest.webmanifest";
const PREVIEW: &str = "preview.png";
/// What most services ask of a card's picture.
const PREVIEW_SIZE: [u32; 2] = [1200, 630];
const MOST_LETTERS: usize = 200;

/// The app with the title, and with a picture if the site has an address to give it under.
pub fn personalised(app: &App, publisher: &Publisher, games: &[MeasuredGame]) -> Result<App> {
    let (settings, mut own) = (&publisher.settings, app.clone());
    let page = app.text(PAGE).filter(|page| page.contains(TITLE));
    let Some(page) = page.filter(|_| *settings != SiteSettings::default()) else {
        return Ok(own);
    };
    let title = settings.title.as_deref().unwrap_or("Moments");
    let summary = String::from_iter(
        markdown::summary(&settings.about)
            .chars()
            .take(MOST_LETTERS),
    );
    let mut properties = vec![
        ("type", "website".into()),
        ("title", title.into()),
        ("description", summary),
    ];
    let mut head = format!("<title>{}</title>", escape_html(title));
    // There is no `og:url`: some services would put it in the place of a moment's link.
    if let Some((folder, _)) = settings.url.as_ref().and_then(|url| url.rsplit_once('/'))
        && let Some(picture) = picture(publisher, games)?
    {
        own = own.with(PREVIEW, card(&picture)?);
        properties.push(("image", format!("{folder}/{PREVIEW}")));
        head += r#"<meta name="twitter:card" content="summary_large_image">"#;
    }
    for (name, content) in properties.iter().filter(|(_, content)| !content.is_empty()) {
        head += &format!(
            r#"<meta property="og:{name}" content="{}">"#,
            escape_html(content)
        );
    }
    if let Some(Ok(Value::Object(mut manifest))) = app.text(MANIFEST).map(serde_json::from_str) {
        manifest.extend(["name", "short_name"].map(|key| (key.into(), title.into())));
        own = own.with(MANIFEST, Value::Object(manifest).to_string().into());
    }
    Ok(own.with(PAGE, page.replacen(TITLE, &head, 1).into()))
}

/// The first example that was chosen, or else the first game's cover.
fn picture(publisher: &Publisher, games: &[MeasuredGame]) -> Result<Option<RgbImage>> {
    if let Some(chosen) = publisher.examples.iter().flatten().next() {
        return Ok(Some(chosen.clone()));
    }
    let corpora = games[0].game().corpora()?;
    let best = examples::best_moments(&corpora, 1)?;
    Ok(best
        .first()
        .map(|(corpus, number)| corpus.picture(*number))
        .transpose()?)
}

/// A PNG file with the picture in its middle, enlarged by whole pixels.
fn card(picture: &RgbImage) -> Result<Vec<u8>> {
    let [width, height] = PREVIEW_SIZE;
    let scale = height.div_ceil(picture.height());
    let large = imageops::resize(
        picture,
        picture.width() * scale,
        picture.height() * scale,
        imageops::Nearest,
    );
    let margin = |whole: u32, part: u32| (i64::from(whole) - i64::from(part)) / 2;
    let (mut card, mut png) = (RgbImage::new(width, height), Cursor::new(Vec::new()));
    imageops::replace(
        &mut card,
        &large,
        margin(width, large.width()),
        margin(height, large.height()),
    );
    card.write_to(&mut png, ImageFormat::Png)
        .map_err(at(PREVIEW.as_ref()))?;
    Ok(png.into_inner())
}
