//! Evenly spaced frames of a video, by way of ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context as _, Result, bail};

use crate::context::warn;

/// Frames are scaled down to this, which is ample for a console's picture in part of one.
const MAX_SIDE: u32 = 960;
/// A BMP file begins with two letters and its length.
const BMP_START: usize = 6;

/// A running ffmpeg, which ends when this is dropped.
pub struct Samples {
    child: Child,
    frames: BufReader<ChildStdout>,
    /// A file, as a pipe that nobody reads would stop it.
    complaints: File,
}

impl Samples {
    /// Starts on one frame from the middle of every `step` seconds.
    pub fn of(video: &Path, step: f64) -> Result<Self> {
        // With the prefix a name is never taken for an address, and with the list nor is a playlist's entry.
        let mut input = OsString::from("file:");
        input.push(video);
        let side = |of| format!("'min({of},{MAX_SIDE})'");
        let filters = format!(
            "fps=1/{step}:start_time=0:eof_action=pass,scale={}:{}:force_original_aspect_ratio=decrease",
            side("iw"),
            side("ih"),
        );
        let complaints = tempfile::tempfile()?;
        let started = Command::new("ffmpeg")
            .args([
                "-v",
                "error",
                "-nostdin",
                "-protocol_whitelist",
                "file",
                "-i",
            ])
            .arg(input)
            .args([
                "-map",
                "0:v:0",
                "-vf",
                &filters,
                "-pix_fmt",
                "bgr24",
                "-c:v",
                "bmp",
                "-f",
                "image2pipe",
                "-",
            ])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone()?)
            .spawn();
        let mut child = match started {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!(
                    "reading a video needs ffmpeg, which is not on the PATH; install it, or give an animated GIF"
                )
            }
            started => started.context("ffmpeg cannot be started")?,
        };
        let frames = BufReader::new(child.stdout.take().context("ffmpeg has no output")?);
        Ok(Self {
            child,
            frames,
            complaints,
        })
    }

    /// The next frame as a BMP file, if there is one.
    pub fn next_file(&mut self) -> Result<Option<Vec<u8>>> {
        if self.frames.fill_buf()?.is_empty() {
            return self.finish().map(|()| None);
        }
        let mut start = [0; BMP_START];
        self.frames.read_exact(&mut start)?;
        let [_, _, length @ ..] = start;
        let mut file = start.to_vec();
        let rest = u64::from(u32::from_le_bytes(length)).saturating_sub(BMP_START as u64);
        (&mut self.frames).take(rest).read_to_end(&mut file)?;
        Ok(Some(file))
    }

    fn finish(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        self.complaints.rewind()?;
        let said = io::read_to_string((&self.complaints).take(4096)).unwrap_or_default();
        match said.lines().next() {
            first if !status.success() => bail!(
                "ffmpeg cannot read it as a video ({})",
                first.unwrap_or("it gave no reason")
            ),
            Some(first) => warn(format_args!("the video is damaged or cut short ({first})")),
            None => {}
        }
        Ok(())
    }
}

impl Drop for Samples {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
