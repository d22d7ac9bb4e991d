//! One frame of a clip, as a video site would give it back.

use std::{fs, process::Command};

use anyhow::{Result, ensure};
use image::RgbImage;
use moments_vision::{resize, whole};

/// As PNG, after the clip has been 480x360 H.264 at CRF 28.
pub fn frame(clip: &[RgbImage], place: usize) -> Result<Vec<u8>> {
    let (width, height) = clip[place].dimensions();
    let folder = tempfile::tempdir()?;
    let pixels = clip
        .iter()
        .flat_map(|frame| resize(frame, whole(frame), width, height).into_raw());
    fs::write(folder.path().join("in.rgb"), Vec::from_iter(pixels))?;
    for arguments in [
        format!(
            "-f rawvideo -pix_fmt rgb24 -r 60 -s {width}x{height} -i in.rgb -vf scale=480:360 -c:v libx264 -threads 1 -preset veryfast -crf 28 -pix_fmt yuv420p out.mp4"
        ),
        format!("-i out.mp4 -vf select=eq(n\\,{place}) -frames:v 1 out.png"),
    ] {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .args(["-v", "error", "-nostdin"])
            .args(arguments.split(' '));
        ensure!(
            ffmpeg.current_dir(folder.path()).status()?.success(),
            "ffmpeg failed"
        );
    }
    Ok(fs::read(folder.path().join("out.png"))?)
}
