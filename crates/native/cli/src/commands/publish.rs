use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use indicatif::{DecimalBytes, HumanCount};
use moments_publish::{App, Host, KeptCount, Layout, Options, Report, Size, Stage, publish};

use crate::{Context, context::warn};

/// The web app's files. There are none unless `scripts/package` built this binary.
const PACKAGED_APP: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/packaged_app.rs"));

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write, for any static host
    out: PathBuf,

    /// The built web app, which `scripts/build` writes to dist/
    #[arg(long, value_name = "DIR", env = "MOMENTS_APP")]
    app: Option<PathBuf>,

    /// Write only the site's data folder, as OUT itself
    #[arg(long)]
    data_only: bool,

    /// Keep to this host's limits, and write the file that configures it
    #[arg(long, value_name = "NAME", conflicts_with = "data_only")]
    host: Option<HostName>,

    /// Thin pictures and keyframes until the site is this small, such as 900MB [default: the host's limit]
    #[arg(long, value_name = "SIZE")]
    max_size: Option<ByteSize>,

    /// Join data files until the site has no more files than this
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    max_files: usize,

    /// Publish only these games
    #[arg(long, value_name = "GAME", value_delimiter = ',')]
    only: Vec<String>,

    /// Leave out these games
    #[arg(long, value_name = "GAME", value_delimiter = ',')]
    exclude: Vec<String>,

    /// Go ahead even if moments that OUT has now would vanish, and their links break
    #[arg(long)]
    allow_drop: bool,

    /// Leave out the patches of hacks, so that a visitor must bring the patch too
    #[arg(long)]
    no_patches: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum HostName {
    /// 1 GB a site
    #[value(alias = "github")]
    GithubPages,
    /// 20,000 files of up to 25 MiB
    #[value(alias = "cloudflare")]
    CloudflarePages,
    /// Files of up to 10 MB
    Netlify,
    /// S3 or any object store like it; no limits
    S3,
}

impl From<HostName> for Host {
    fn from(name: HostName) -> Self {
        match name {
            HostName::GithubPages => Self::GithubPages,
            HostName::CloudflarePages => Self::CloudflarePages,
            HostName::Netlify => Self::Netlify,
            HostName::S3 => Self::S3,
        }
    }
}

impl Args {
    fn into_options(self) -> Result<Options> {
        let layout = if self.data_only {
            Layout::DataOnly
        } else {
            Layout::Site {
                app: app(self.app.as_deref())?,
                host: self.host.map(Host::from),
            }
        };
        Ok(Options {
            out: self.out,
            layout,
            limit: Size {
                files: self.max_files,
                bytes: self.max_size.map_or(u64::MAX, |size| size.as_u64()),
            },
            only: self.only,
            exclude: self.exclude,
            allow_drop: self.allow_drop,
            with_patches: !self.no_patches,
        })
    }
}

/// The app in `dir`, or else the one inside this binary.
fn app(dir: Option<&Path>) -> Result<App> {
    if let Some(dir) = dir {
        return Ok(App::read(dir)?);
    }
    ensure!(
        !PACKAGED_APP.is_empty(),
        "this binary has no web app: build it with `scripts/build`, \
         then pass --app DIR or set MOMENTS_APP"
    );
    Ok(App::embedded(PACKAGED_APP))
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let options = args.into_options()?;
    let library = context.hold_library()?;
    let bar = context.progress("", 0);
    let report = publish(&library, &options, &|stage, done, total| {
        let label = match stage {
            Stage::Indexing => "Indexing",
            Stage::Writing => "Publishing",
        };
        if bar.prefix() != label {
            bar.reset();
            bar.set_prefix(label);
        }
        bar.set_length(total);
        bar.set_position(done);
        !context.interrupted()
    })?;
    bar.finish_and_clear();
    for game in &report.frozen {
        warn(format_args!(
            "every moment of {game} shows one picture; its ROM may hang at power-on"
        ));
    }
    for part in &report.left_out {
        warn(format_args!(
            "left out {part}, which needs a game that is not published"
        ));
    }
    context.report(&report, describe(&report, &options.out))
}

fn describe(report: &Report, out: &Path) -> String {
    let Report {
        games,
        moments,
        size,
        new_files,
        pictures,
        keyframes,
        previous_dropped,
        ..
    } = *report;
    let mut text = format!(
        "Published to {}. Games: {games}; moments: {moments}; \
         data: {} files ({new_files} new), {}\n",
        out.display(),
        size.files,
        DecimalBytes(size.bytes)
    );
    let thinned = [
        (pictures, "pictures", "thumbnails stand in for them"),
        (keyframes, "keyframes", "moments take longer to open"),
    ];
    for (KeptCount { kept, dropped }, what, effect) in thinned {
        if dropped > 0 {
            let (dropped, all) = (HumanCount(dropped), HumanCount(kept + dropped));
            text += &format!("To fit, {dropped} of {all} {what} were left out; {effect}.\n");
        }
    }
    if previous_dropped {
        text += "The generation before does not fit beside this one, so open tabs must reload.\n";
    }
    text
}
