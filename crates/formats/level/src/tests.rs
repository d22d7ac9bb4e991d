use crate::*;

const LEGEND: &str =
    "title = 'Own'\njump = { height = 2, length = 4 }\n[tiles]\n'-' = '.'\nX = '#='\n";

fn error(text: &str) -> String {
    Level::read(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn every_symbol_reads_back_as_written() {
    let text = "-PXS#|v^eEo*Q!$@\n".repeat(ROWS);
    let level = Level::read(text.as_bytes()).unwrap();
    assert!(
        level
            .columns
            .iter()
            .map(|column| column[0] as usize)
            .eq(0..Tile::COUNT)
    );
    assert_eq!(level.to_string(), text);
}

#[test]
fn a_file_as_windows_saves_it_is_the_same_level() {
    let saved = Level::read("\u{FEFF}\r\nX-o \r\nXXX\r\n\r\n".as_bytes()).unwrap();
    assert_eq!(saved, Level::read(b"X-o\nXXX").unwrap());
    assert_eq!(saved.rows()[11..], ["X--", "X--", "X-o", "XXX"]);
}

#[test]
fn a_bad_file_names_its_line_and_cause() {
    assert_eq!(
        error("\n---\n--\nXXX"),
        "line 3 has 2 tiles, but line 2 has 3"
    );
    assert_eq!(error("---\n\nXXX"), "line 2 has 0 tiles, but line 1 has 3");
    assert_eq!(
        error("---\n-é-"),
        "line 2, column 2: 'é' is not one of the symbols -PXS#|v^eEo*Q!$@"
    );
    assert_eq!(
        error(&"-\n".repeat(16)),
        "line 16 is one row too many: a level has at most 15"
    );
    assert_eq!(
        error(&"-".repeat(257)),
        "line 1 has 257 tiles: a level has at most 256 columns"
    );
    assert_eq!(
        error(&"-".repeat(MAX_FILE_BYTES + 1)),
        "a level's file may have at most 1024 KB"
    );
    assert_eq!(error(" \n"), "there are no rows of tiles");
    assert_eq!(Level::read(b"\xFF\xFE-\0"), Err(LevelError::NotText));
}

#[test]
fn a_tall_map_is_cut_into_levels_from_the_bottom() {
    let legend = Legend::read(format!("\u{FEFF}{LEGEND}").as_bytes()).unwrap();
    let floors = |rows: usize| {
        let map = ".\n".repeat(rows - 1) + "=\n";
        let levels = legend.levels(map.as_bytes()).unwrap();
        Vec::from_iter(
            levels
                .iter()
                .map(|level| level.columns[0][ROWS - 1].symbol()),
        )
    };
    assert_eq!(
        [3, 16, 28, 45].map(floors),
        [&['X'][..], &['X'], &['X', '-'], &['X', '-', '-']]
    );
}

#[test]
fn a_bad_legend_names_its_cause() {
    let error = |old, new| {
        Legend::read(LEGEND.replace(old, new).as_bytes())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error("X =", "Z ="),
        "in [tiles], 'Z' is not the symbol of an affordance"
    );
    assert_eq!(
        error("'#='", "'#.'"),
        "in [tiles], the game's tile '.' is listed twice"
    );
    assert_eq!(
        error("= 2", "= nan"),
        "a jump is 1 to 6 tiles high, and 3 to 16 long"
    );
    assert!(error("length", "lenght").contains("line 2"));
}

#[test]
fn the_shipped_legends_and_all_of_wicklights_rooms_read() {
    assert_eq!(Legend::shipped().len(), 8);
    let rooms = wicklight_rooms();
    assert_eq!((rooms.len(), &*rooms[0].name), (29, "Landing"));
    assert_eq!(
        &rooms[0].levels[0].rows()[11][..28],
        "---$------------------XXXXXX"
    );
}

#[test]
fn every_jump_can_be_made_and_clears_its_height() {
    for (height, length) in (1..=6).flat_map(|height| (3..=16).map(move |length| (height, length)))
    {
        let physics = format!("{height}x{length}")
            .parse::<Jump>()
            .unwrap()
            .physics();
        let speeds = (0..physics.jump)
            .rev()
            .skip(physics.gravity.into())
            .step_by(physics.gravity.into());
        let apex = speeds.map(u32::from).sum::<u32>() / 256;
        assert!(
            physics.is_sound() && (1..16).contains(&(apex - height * 16)),
            "{height}x{length}"
        );
    }
}

#[test]
fn a_link_that_is_damaged_or_impossible_is_refused() {
    let stage = Stage {
        level: Level::read("X".repeat(16).as_bytes()).unwrap(),
        start: (0, 13),
        physics: Legend::wicklight().jump.physics(),
        area: Area::Caves,
    };
    let link = to_link(&stage);
    assert_eq!(from_link(&link), Ok(stage.clone()));
    assert!(from_link::<Stage>(&link[..link.len() - 3]).is_err());
    let outside = from_link::<Stage>(&to_link(&Stage {
        start: (16, 0),
        ..stage
    }));
    assert_eq!(
        outside.unwrap_err().to_string(),
        "the stage is damaged: it starts outside its level"
    );
}
