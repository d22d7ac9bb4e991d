//! Stacks a line's layers, through the windows, and blends the upper two.
//!
//! Every loop over a line is free of branches, so that it compiles to vector instructions.

use super::{
    Changes, HEIGHT, Scene, WIDTH,
    background::Strip,
    register::{BG0CNT, BLDALPHA, BLDCNT, BLDY, DISPCNT, GREEN_SWAP, WIN0H, WIN0V, WININ, WINOUT},
    sprites::{BLENDS, Sprite, SpriteLine},
};

/// A pixel with no colour. Colours have 15 bits.
pub(super) const CLEAR: u16 = 1 << 15;
const WHITE: u16 = 0x7FFF;
const FORCED_BLANK: u16 = 1 << 7;

/// Layers as the registers of windows and of blending name them. The backgrounds are bits 0 to 3.
const SPRITES: u16 = 1 << 4;
const BACKDROP: u16 = 1 << 5;
const BLENDING_SPRITE: u16 = 1 << 6;
/// In a window, this allows blending and fading.
const EFFECTS: u16 = 1 << 5;

pub(super) type Line = [u16; WIDTH];

/// A half of the palette, with the transparent entries made `CLEAR`.
pub(super) struct Colours {
    pub of_16: [[u16; 16]; 16],
    pub of_256: [u16; 256],
}

impl Colours {
    fn read(half: &[u8]) -> Self {
        let entries = half.as_chunks().0;
        let colour = |index: usize, count: usize| match index % count {
            0 => CLEAR,
            _ => u16::from_le_bytes(entries[index]) & WHITE,
        };
        Self {
            of_16: std::array::from_fn(|bank| std::array::from_fn(|at| colour(bank * 16 + at, 16))),
            of_256: std::array::from_fn(|index| colour(index, 256)),
        }
    }
}

/// The upper two pixels at each place, and their layers.
struct Stack {
    colours: [Line; 2],
    layers: [Line; 2],
    /// What the windows allow.
    allowed: Line,
    /// Whether the line has windows or effects. Otherwise only the upper colours are kept.
    is_kept_whole: bool,
}

impl Stack {
    /// `pixel` gives a colour and its layer.
    #[inline(always)]
    fn put(&mut self, pixel: impl Fn(usize) -> (u16, u16)) {
        let ([top, under], [top_layer, under_layer]) = (&mut self.colours, &mut self.layers);
        if !self.is_kept_whole {
            for (x, top) in top.iter_mut().enumerate() {
                *top = choose(pixel(x).0 < CLEAR, pixel(x).0, *top);
            }
            return;
        }
        for x in 0..WIDTH {
            let (colour, layer) = pixel(x);
            let shows = (colour < CLEAR) & (self.allowed[x] & layer != 0);
            under[x] = choose(shows, top[x], under[x]);
            under_layer[x] = choose(shows, top_layer[x], under_layer[x]);
            top[x] = choose(shows, colour, top[x]);
            top_layer[x] = choose(shows, layer, top_layer[x]);
        }
    }

    /// Every effect is a weighted sum of the upper pixel and another colour.
    fn blend(&mut self, scene: &Scene) {
        let control = scene.registers[BLDCNT];
        let (firsts, effect, seconds) = (control & 0x3F, control >> 6 & 3, control >> 8);
        let sixteenths = |value: u16| (value & 31).min(16);
        let alpha = [0, 8].map(|shift| sixteenths(scene.registers[BLDALPHA] >> shift));
        let fade = choose(effect >= 2, sixteenths(scene.registers[BLDY]), 0);
        let (fades_to, rounding) = if effect == 2 { (WHITE, 0) } else { (0, 15) };
        let [top, under] = &mut self.colours;
        for x in 0..WIDTH {
            let is_first = (self.layers[0][x] & firsts != 0) & (self.allowed[x] & EFFECTS != 0);
            let may_mix = (self.layers[0][x] & BLENDING_SPRITE != 0) | is_first & (effect == 1);
            let mixes = may_mix & (self.layers[1][x] & seconds != 0);
            let fade = choose(is_first, fade, 0);
            let other = choose(mixes, under[x], fades_to);
            let weights = (
                choose(mixes, alpha[0], 16 - fade),
                choose(mixes, alpha[1], fade),
            );
            let rounding = choose(mixes, 0, rounding);
            let channel = |shift: u16| {
                let sum = (top[x] >> shift & 31) * weights.0 + (other >> shift & 31) * weights.1;
                (((sum + rounding) >> 4) as i16).min(31) as u16
            };
            top[x] = channel(0) | channel(5) << 5 | channel(10) << 10;
        }
    }
}

#[inline(always)]
fn choose(condition: bool, yes: u16, no: u16) -> u16 {
    no ^ (yes ^ no) & u16::from(condition).wrapping_neg()
}

pub(super) struct Painter {
    pub picture: [Line; HEIGHT],
    /// Counts the changes of the scene.
    version: u64,
    /// The version and the affine origins that each line of the picture was drawn from.
    drawn_from: [(u64, [[u32; 2]; 2]); HEIGHT],
    /// The backgrounds' and the sprites'.
    colours: [Colours; 2],
    sprites: Vec<Sprite>,
    sprite_line: SpriteLine,
    strip: Strip,
    stack: Stack,
}

impl Painter {
    pub fn new() -> Self {
        Self {
            picture: [[0; WIDTH]; HEIGHT],
            version: 0,
            drawn_from: [Default::default(); HEIGHT],
            colours: [0, 1].map(|_| Colours::read(&[0; 512])),
            sprites: Vec::new(),
            sprite_line: SpriteLine::EMPTY,
            strip: [0; _],
            stack: Stack {
                colours: [[0; WIDTH]; 2],
                layers: [[0; WIDTH]; 2],
                allowed: [0; WIDTH],
                is_kept_whole: false,
            },
        }
    }

    pub fn draw(&mut self, scene: &Scene, y: usize, changes: Changes) {
        if changes.palette != 0 {
            self.colours = [0, 512].map(|half| Colours::read(&scene.palette[half..][..512]));
        }
        if changes.oam != 0 {
            self.sprites.clear();
            self.sprites.extend(scene.sprites());
        }
        self.version += u64::from(changes != Changes::default());
        if self.drawn_from[y] == (self.version, scene.origins) {
            return;
        }
        self.drawn_from[y] = (self.version, scene.origins);
        if scene.registers[DISPCNT] & FORCED_BLANK != 0 {
            return self.picture[y].fill(WHITE);
        }
        self.stack_layers(scene, y);
        self.picture[y] = self.stack.colours[0];
        if scene.registers[GREEN_SWAP] != 0 {
            for [left, right] in self.picture[y].as_chunks_mut().0 {
                let difference = (*left ^ *right) & 31 << 5;
                (*left, *right) = (*left ^ difference, *right ^ difference);
            }
        }
    }

    fn stack_layers(&mut self, scene: &Scene, y: usize) {
        let (stack, sprites) = (&mut self.stack, &mut self.sprite_line);
        scene.draw_sprites(&self.sprites, y, &self.colours[1], sprites);
        let has_effects = scene.has_effects() || sprites.any_blends;
        stack.is_kept_whole = has_effects || scene.registers[DISPCNT] >> 13 != 0;
        stack.colours[0].fill(u16::from_le_bytes([scene.palette[0], scene.palette[1]]) & WHITE);
        if stack.is_kept_whole {
            stack.layers = [[BACKDROP; WIDTH], [0; WIDTH]];
            scene.draw_windows(y, sprites, &mut stack.allowed);
        }
        for priority in (0..4).rev() {
            for layer in (0..4).rev() {
                if scene.shows(layer) && scene.registers[BG0CNT + layer] & 3 == priority {
                    let line = scene.draw_background(layer, y, &self.colours[0], &mut self.strip);
                    stack.put(|x| (line[x], 1 << layer));
                }
            }
            if sprites.priorities >> priority & 1 != 0 {
                stack.put(|x| {
                    let attributes = sprites.attributes[x];
                    let colour =
                        choose(attributes & !BLENDS == priority, sprites.colours[x], CLEAR);
                    let blends = choose(attributes & BLENDS != 0, BLENDING_SPRITE, 0);
                    (colour, SPRITES | blends)
                });
            }
        }
        if has_effects {
            stack.blend(scene);
        }
    }
}

impl Scene {
    fn has_effects(&self) -> bool {
        let control = self.registers[BLDCNT];
        control & 0x3F != 0
            && match control >> 6 & 3 {
                0 => false,
                1 => control >> 8 != 0,
                _ => self.registers[BLDY] & 31 != 0,
            }
    }

    fn draw_windows(&self, y: usize, sprites: &SpriteLine, allowed: &mut Line) {
        let windows = self.registers[DISPCNT] >> 13;
        let [outside, in_sprites] = self.registers[WINOUT].to_le_bytes().map(u16::from);
        allowed.fill(if windows == 0 { 0x3F } else { outside & 0x3F });
        if windows & 4 != 0 && sprites.has_window {
            for (allowed, &pixel) in allowed.iter_mut().zip(&sprites.window) {
                *allowed = choose(pixel < CLEAR, in_sprites & 0x3F, *allowed);
            }
        }
        for window in [1, 0] {
            let edges = |first: usize| {
                self.registers[first + window]
                    .to_be_bytes()
                    .map(usize::from)
            };
            let ([left, right], [top, bottom]) = (edges(WIN0H), edges(WIN0V));
            // A window opens at one edge and closes at the other, so it may wrap around.
            let has_line = match top <= bottom {
                true => (top..bottom).contains(&y),
                false => !(bottom..top).contains(&y),
            };
            if windows >> window & 1 != 0 && has_line {
                let inside = self.registers[WININ] >> (window * 8) & 0x3F;
                let (start, end) = (left.min(WIDTH), right.min(WIDTH));
                if left <= right {
                    allowed[start..end].fill(inside);
                } else {
                    allowed[..end].fill(inside);
                    allowed[start..].fill(inside);
                }
            }
        }
    }
}
