//! Reading a query's pictures.

use moments_app::{
    failure::{Result, fail},
    files,
    messages::GivenFile,
};
use moments_search::{MAX_PICTURES, Outline, Picture, QueryPicture};
use moments_site::route::SearchLink;
use moments_vision::Area;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    File, ImageBitmap, OffscreenCanvas, OffscreenCanvasRenderingContext2d, WorkerGlobalScope,
};

/// The most pixels that are read back from the browser's decoder.
const MAX_PIXELS: u64 = 50_000_000;

/// The pictures, each with the game area that the visitor chose for it.
pub async fn read(files: &[GivenFile], link: &SearchLink) -> Result<Vec<QueryPicture>> {
    if files.len() > MAX_PICTURES {
        return fail(format!(
            "A search takes up to {MAX_PICTURES} pictures, not {}.",
            files.len()
        ));
    }
    let mut pictures = Vec::new();
    for (index, GivenFile(file)) in (0..).zip(files) {
        let bytes = files::read(file).await?;
        // Privacy browsers perturb what a canvas reads back, so Rust decodes all that it can. What
        // the browser cannot read either goes on as it is, for the search to name the cause.
        let readable = image::guess_format(&bytes).is_ok_and(|format| format.reading_enabled());
        let decoded = if readable {
            None
        } else {
            decode_in_browser(file).await
        };
        pictures.push(QueryPicture {
            name: file.name(),
            picture: decoded.unwrap_or(Picture::File(bytes)),
            outline: outline(link, index),
        });
    }
    Ok(pictures)
}

fn outline(link: &SearchLink, index: u32) -> Option<Outline> {
    let area = |&[x, y, width, height]: &[u32; 4]| {
        Outline::Area(Area {
            x,
            y,
            width,
            height,
        })
    };
    let corners = |all: &[i32; 8]| Outline::Corners([0, 2, 4, 6].map(|at| [all[at], all[at + 1]]));
    (link.corners.get(&index).map(corners)).or(link.areas.get(&index).map(area))
}

async fn decode_in_browser(file: &File) -> Option<Picture> {
    let scope: WorkerGlobalScope = js_sys::global().unchecked_into();
    let bitmap = JsFuture::from(scope.create_image_bitmap_with_blob(file).ok()?)
        .await
        .ok()?;
    pixels_of(&bitmap.unchecked_into())
}

/// Reads a bitmap back, and closes it.
pub fn pixels_of(bitmap: &ImageBitmap) -> Option<Picture> {
    let (width, height) = (bitmap.width(), bitmap.height());
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return None;
    }
    let context = OffscreenCanvas::new(width, height)
        .ok()?
        .get_context("2d")
        .ok()??;
    let context: OffscreenCanvasRenderingContext2d = context.unchecked_into();
    context
        .draw_image_with_image_bitmap(bitmap, 0.0, 0.0)
        .ok()?;
    bitmap.close();
    let pixels = context
        .get_image_data(0.0, 0.0, width.into(), height.into())
        .ok()?
        .data()
        .0;
    Some(Picture::Rgba {
        width,
        height,
        pixels,
    })
}
