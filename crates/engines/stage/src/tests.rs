//! Each affordance, on the emulated cartridge.

use moments_console::{Buttons, Console, Input, Output, Rom, power_on};
use moments_level::{Area, Jump, Level, Stage};

use crate::*;

const NONE: Buttons = Buttons::empty();

/// The rows lie on a floor of 40 tiles, and the player starts at the left of the lowest.
fn stage(rows: &[&str], jump: &str) -> Stage {
    let rows = rows.iter().map(|row| format!("{row:-<40}\n"));
    let text = "-".repeat(40) + "\n" + &String::from_iter(rows) + &"X".repeat(40);
    Stage {
        level: Level::read(text.as_bytes()).unwrap(),
        start: (0, 13),
        physics: jump.parse::<Jump>().unwrap().physics(),
        area: Area::Woods,
    }
}

struct Game(Box<dyn Console>);

impl Game {
    fn new(rows: &[&str]) -> Self {
        Self::of(&stage(rows, "3x5"))
    }

    fn of(stage: &Stage) -> Self {
        let rom = Rom::load(&cartridge(stage)).unwrap();
        let mut game = Self(power_on(&rom, &setup(&rom)).unwrap());
        assert!(game.hold(NONE, opening().frames()).is_in_control);
        game
    }

    fn hold(&mut self, buttons: Buttons, frames: u32) -> Sighting {
        for _ in 0..frames {
            self.0.step(&Input::pad(buttons), Output::NONE);
        }
        Sighting::of(self.0.work_ram())
    }
}

#[test]
fn the_cartridge_is_an_ordinary_rom_that_starts_in_its_level() {
    let stage = stage(&["---o"], "3x5");
    let file = cartridge(&stage);
    let sum = file.iter().map(|&byte| u32::from(byte)).sum::<u32>() as u16;
    assert_eq!(
        file[0x7FDC..0x7FE0],
        [!sum, sum].map(u16::to_le_bytes).concat()
    );
    let rom = Rom::load(&file).unwrap();
    assert_eq!(*setup(&rom).cartridge(&rom).unwrap(), *file);
    let player = Game::of(&stage).hold(NONE, 1);
    assert_eq!((player.x, player.y, player.health), (8, 14 * 16, 5));
}

#[test]
fn the_right_edge_ends_it_and_start_begins_it_again() {
    let mut game = Game::new(&[]);
    assert_eq!(game.hold(Buttons::LEFT, 30).x, 5);
    assert!(game.hold(Buttons::RIGHT, 400).has_crossed);
    assert_eq!(game.hold(Buttons::START, 30).x, 8);
}

#[test]
fn a_higher_jump_gets_over_a_higher_wall() {
    let crosses = |jump| {
        let mut game = Game::of(&stage(&["-X"; 4], jump));
        game.hold(Buttons::RIGHT | Buttons::B, 60).x > 32
    };
    assert_eq!(["3x5", "4x9"].map(crosses), [false, true]);
}

#[test]
fn things_are_collected_once() {
    let mut game = Game::new(&["-oo"]);
    game.hold(Buttons::RIGHT, 40);
    assert_eq!(game.hold(Buttons::LEFT, 60).glims, 2);

    let mut game = Game::new(&["Q", "-", "-"]);
    for buttons in [Buttons::B, NONE, Buttons::B] {
        assert_eq!(game.hold(buttons, 40).glims, 1);
    }
    assert!(Game::new(&["!", "-", "-"]).hold(Buttons::B, 40).has_cloak);
}

#[test]
fn hazards_and_enemies_take_a_heart_and_a_heart_gives_it_back() {
    for row in ["--v", "e", "--E"] {
        assert_eq!(
            Game::new(&[row]).hold(Buttons::RIGHT, 30).health,
            4,
            "{row}"
        );
    }
    for floor in ["^", "@"] {
        let standing = Stage {
            start: (0, 12),
            ..stage(&[floor], "3x5")
        };
        assert_eq!(Game::of(&standing).hold(NONE, 10).health, 4, "{floor}");
    }
    assert_eq!(
        Game::new(&["--v--------*"])
            .hold(Buttons::RIGHT, 150)
            .health,
        5
    );
}

#[test]
fn a_spark_beats_an_enemy_and_breaks_a_block_as_a_head_does() {
    for row in ["-----E", "---S"] {
        let mut game = Game::new(&[row]);
        game.hold(Buttons::Y, 30);
        let player = game.hold(Buttons::RIGHT, 80);
        assert_eq!((player.x > 120, player.health), (true, 5), "{row}");
    }
    let mut game = Game::new(&["S", "-"]);
    game.hold(Buttons::B, 30);
    game.hold(NONE, 2);
    assert!(game.hold(Buttons::B, 20).y < 12 * 16);
}

#[test]
fn a_ladder_is_climbed_stood_on_and_gone_down() {
    let mut game = Game::new(&["|"; 6]);
    game.hold(Buttons::UP, 120);
    assert_eq!(game.hold(NONE, 30).y, 8 * 16);
    assert_eq!(game.hold(Buttons::DOWN, 120).y, 14 * 16);
}

#[test]
fn a_moving_platform_carries_the_player() {
    let mut game = Game::of(&Stage {
        start: (4, 10),
        ..stage(&["----#", "-", "-"], "3x5")
    });
    let places = Vec::from_iter((0..16).map(|_| game.hold(NONE, 16)));
    assert!(places.iter().all(|place| place.y == 11 * 16));
    let xs = || places.iter().map(|place| place.x);
    assert!(xs().max().unwrap() - xs().min().unwrap() >= 30);
}

#[test]
fn a_door_leads_to_the_next_where_the_player_wakes_after_a_fall() {
    let mut stage = stage(&[&format!("{:-<30}$", "$")], "3x5");
    (32..36).for_each(|x| stage.level.columns[x] = Default::default());
    let mut game = Game::of(&stage);
    assert_eq!(game.hold(Buttons::UP, 30).x, 30 * 16 + 8);
    game.hold(Buttons::RIGHT, 60);
    let player = game.hold(NONE, 120);
    assert_eq!((player.x / 16, player.faints), (30, 1));
}

#[test]
fn the_end_of_the_longest_level_looks_as_its_picture_does() {
    let mut stage = stage(&[], "4x9");
    stage.level = stage.level.part(0, 256);
    stage.level.columns[250][9] = moments_level::Tile::Breakable;
    let mut game = Game::of(&stage);
    while game.hold(Buttons::RIGHT, 1).x < 253 * 16 {}
    game.0.step(&Input::default(), Output::PICTURE);
    let (screen, whole) = (game.0.picture(), picture(&stage.level, stage.area));
    for (x, y) in (0..16).flat_map(|x| (0..16).map(move |y| (x, y))) {
        let [shown, drawn] = [screen[(160 + x, 128 + y)], whole[(4000 + x, 144 + y)]];
        assert_eq!(
            shown.0.map(|value| value >> 3),
            drawn.0.map(|value| value >> 3)
        );
    }
}

/// A link holds a stage and its play, so neither of these may ever change.
#[test]
fn a_released_stage_keeps_its_cartridge_and_its_states() {
    let stage = stage(
        &["--Q!S-##-||--e", "-------------|", "--o*-v-E-$-^@|"],
        "4x9",
    );
    let mut game = Game::of(&stage);
    game.hold(Buttons::RIGHT, 200);
    let rom = Rom::load(&cartridge(&stage)).unwrap().sha256();
    assert_eq!(
        format!("{rom:.16} {:.16}", game.0.state_hash()),
        "62a94b3618f3038b 09c22991ad77c29b"
    );
}
