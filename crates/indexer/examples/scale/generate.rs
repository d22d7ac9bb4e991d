//! A synthetic game is a real one with four bytes of its ROM changed, so that it has another
//! identity, and with every picture flipped, scrolled and recoloured in a way of its own. Its trees,
//! RAM and keyframes are the real ones, so it replays, though to the original pictures.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use moments_console::{Platform, Rom};
use moments_library::{Corpus, Library, files};
use moments_site::PicturePack;
use moments_stored::encode;
use moments_tree::{MomentNumber, MomentTree};
use png::{BitDepth, ColorType, DeflateCompression, Filter};
use rayon::prelude::*;

#[derive(clap::Args)]
pub struct Args {
    /// A library of real crawls, on the same file system
    source: PathBuf,
    /// The library to make, or to add to
    out: PathBuf,
    #[arg(long, default_value_t = 750)]
    games: usize,
    /// How many moments each game gets
    #[arg(long, default_value_t = 3000)]
    moments: usize,
}

/// One corpus of a synthetic game.
struct Derived {
    dir: PathBuf,
    tree: MomentTree,
    disguise: Disguise,
}

pub fn run(args: &Args) -> Result<()> {
    let mut sources: Vec<Vec<Corpus>> = Vec::new();
    for game in Library::open(&args.source)?.games()? {
        let mut corpora = game.corpora()?;
        corpora.sort_by_key(|corpus| Reverse(count(corpus)));
        sources.extend((!corpora.is_empty()).then_some(corpora));
    }
    ensure!(!sources.is_empty(), "the source library has no crawls");
    let library = Library::lock(&args.out)?;

    // Each game copies the source whose frames have been used least, so a smaller library is the
    // start of a larger one. It takes that source's corpora in turn, and cuts the last short.
    let mut disguises = vec![0u32; sources.len()];
    let mut used = vec![0.0f64; sources.len()];
    let mut copies: BTreeMap<(usize, usize), Vec<Derived>> = BTreeMap::new();
    for number in 0..args.games {
        let least = (0..sources.len()).min_by(|&a, &b| used[a].total_cmp(&used[b]));
        let source = least.unwrap_or(0);
        let corpora = &sources[source];
        used[source] += args.moments as f64 / corpora.iter().map(count).sum::<usize>() as f64;
        let real = corpora[0].game();
        let rom = patched(&real.rom()?, number as u32)?;
        let game = library.add_game(
            &rom,
            &format!("synthetic {number:03} {}", real.name()),
            None,
        )?;
        let mut left = args.moments;
        for (turn, (place, corpus)) in corpora.iter().enumerate().cycle().enumerate() {
            if left == 0 {
                break;
            }
            disguises[source] += u32::from(place == 0);
            let dir = (game.dir()).join(format!("{}-{turn:010}", corpus.origin().strategy));
            let moments = left.min(count(corpus));
            left -= moments;
            if !dir.join("tree.bin").exists() {
                copies.entry((source, place)).or_default().push(Derived {
                    dir,
                    tree: tree_for(&rom, &corpus.tree().prefix(moments)),
                    disguise: Disguise(disguises[source] - 1),
                });
            }
        }
    }
    for ((source, place), copies) in copies {
        write(&sources[source][place], &copies)?;
    }
    println!(
        "{} synthetic games of {} moments, from {} real ones",
        args.games,
        args.moments,
        sources.len()
    );
    Ok(())
}

fn count(corpus: &Corpus) -> usize {
    corpus.tree().moments().len()
}

/// Writes a number where a game is least likely to read it: over a SNES cartridge's title, or in
/// the longest stretch of filler of a NES program.
fn patched(rom: &Rom, number: u32) -> Result<Rom> {
    let mut file = rom.file().to_vec();
    let at = match rom.platform() {
        Platform::Snes => [0xFFC0, 0x7FC0].into_iter().max_by_key(|&title| {
            let letters = file.iter().skip(title).take(21);
            letters.filter(|byte| (b' '..=b'~').contains(byte)).count()
        }),
        Platform::Nes => {
            let program = &file[..file.len().min(16 + (usize::from(file[4]) << 14))];
            let runs = program.chunk_by(u8::eq).scan(0, |end, run| {
                *end += run.len();
                Some((run.len(), *end - run.len() / 2))
            });
            runs.max().map(|(_, middle)| middle)
        }
    };
    let place = at.and_then(|at| file.get_mut(at..at + 4));
    (place.context("a ROM is too small to patch")?)
        .copy_from_slice(format!("{number:04x}").as_bytes());
    Ok(Rom::load(&file)?)
}

fn tree_for(rom: &Rom, real: &MomentTree) -> MomentTree {
    let mut tree = MomentTree::new(rom.hash(), real.setup().clone(), real.moments()[0].hash);
    for moment in real.moments() {
        if let Some(parent) = moment.parent {
            tree.push(parent, moment.inputs.clone(), moment.hash);
        }
    }
    tree
}

/// Writes all copies of one corpus, decoding each of its pictures once.
fn write(corpus: &Corpus, copies: &[Derived]) -> Result<()> {
    let link = |name: &str, dir: &Path| {
        fs::create_dir_all(dir)?;
        let (from, to) = (corpus.dir().join(name), dir.join(name));
        if from.exists() && !to.exists() {
            fs::hard_link(from, to)?;
        }
        anyhow::Ok(())
    };
    for (pack, numbers) in corpus.packs().into_iter().enumerate() {
        let pngs = corpus.pngs(numbers.clone())?;
        let frames: Vec<Frame> = pngs
            .iter()
            .map(|png| Frame::decode(png))
            .collect::<Result<_>>()?;
        copies.par_iter().try_for_each(|copy| {
            let numbers = numbers.start..numbers.end.min(copy.tree.moments().len() as u32);
            if numbers.is_empty() {
                return Ok(());
            }
            link(&format!("ram-{pack:05}.bin"), &copy.dir)?;
            link(&format!("keyframes-{pack:05}.bin"), &copy.dir)?;
            let mut pictures = PicturePack::default();
            for (number, frame) in numbers.zip(&frames) {
                pictures.push(MomentNumber(number), copy.disguise.apply(frame).encode()?);
            }
            fs::write(
                copy.dir.join(format!("pictures-{pack:05}.bin")),
                encode(&pictures),
            )?;
            anyhow::Ok(())
        })?;
    }
    copies.par_iter().try_for_each(|copy| {
        link("origin.bin", &copy.dir)?;
        Ok(files::write(&copy.dir.join("tree.bin"), &copy.tree)?)
    })
}

/// A picture as its PNG has it: indices into a palette, or else three bytes a pixel.
struct Frame {
    width: u32,
    height: u32,
    palette: Option<Vec<u8>>,
    pixels: Vec<u8>,
}

impl Frame {
    fn decode(png: &[u8]) -> Result<Self> {
        let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
        let mut pixels = vec![
            0;
            reader
                .output_buffer_size()
                .context("a picture is too large")?
        ];
        let frame = reader.next_frame(&mut pixels)?;
        ensure!(
            frame.bit_depth == BitDepth::Eight,
            "a picture has packed pixels"
        );
        Ok(Self {
            width: frame.width,
            height: frame.height,
            palette: reader.info().palette.as_deref().map(<[u8]>::to_vec),
            pixels,
        })
    }

    fn encode(self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_deflate_compression(DeflateCompression::Level(2));
        encoder.set_filter(Filter::NoFilter);
        encoder.set_color(ColorType::Rgb);
        if let Some(palette) = self.palette {
            encoder.set_color(ColorType::Indexed);
            encoder.set_palette(palette);
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels)?;
        writer.finish()?;
        Ok(file)
    }
}

/// One of a real game's many looks. The first changes nothing.
#[derive(Clone, Copy)]
struct Disguise(u32);

impl Disguise {
    /// Turns a frame upside down or not, scrolls it around its edges by whole tiles, and maps its
    /// colours by one of the 48 symmetries of the RGB cube.
    fn apply(self, frame: &Frame) -> Frame {
        // The R2 sequence spreads the offsets evenly, however many there are.
        let tiles = |step: f64, pixels: u32| {
            8 * ((f64::from(self.0) * step).fract() * f64::from(pixels / 8)) as usize
        };
        let (right, down) = (
            tiles(0.754_877_666, frame.width),
            tiles(0.569_840_291, frame.height),
        );
        let stride = frame.pixels.len() / frame.height as usize;
        let mut rows: Vec<&[u8]> = frame.pixels.chunks_exact(stride).collect();
        if self.0 % 2 == 1 {
            rows.reverse();
        }
        rows.rotate_right(down);
        let mut pixels = Vec::with_capacity(frame.pixels.len());
        for row in rows {
            let (start, end) = row.split_at(stride - right * stride / frame.width as usize);
            pixels.extend_from_slice(end);
            pixels.extend_from_slice(start);
        }
        let mut palette = frame.palette.clone();
        self.recolour(palette.as_mut().unwrap_or(&mut pixels));
        Frame {
            palette,
            pixels,
            ..*frame
        }
    }

    fn recolour(self, colours: &mut [u8]) {
        const ORDERS: [[usize; 3]; 6] = [
            [0, 1, 2],
            [1, 2, 0],
            [2, 0, 1],
            [0, 2, 1],
            [2, 1, 0],
            [1, 0, 2],
        ];
        let symmetry = self.0 as usize * 11 % 48;
        let (order, inverted) = (ORDERS[symmetry / 8], symmetry % 8);
        for colour in colours.as_chunks_mut::<3>().0 {
            *colour = order.map(|channel| match inverted >> channel & 1 {
                0 => colour[channel],
                _ => !colour[channel],
            });
        }
    }
}
