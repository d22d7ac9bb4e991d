//! The texts that name buttons and sequences of them.

use moments_console::Buttons;

/// The most holds in a sequence, and the longest one: a minute.
const MAX_HOLDS: usize = 256;
const MAX_FRAMES: u32 = 3600;

/// Buttons, and for how many frames they are held.
pub(crate) type Hold = (Buttons, u32);

fn words(text: &str) -> impl Iterator<Item = &str> {
    (text.split(|c: char| c.is_whitespace() || c == '+' || c == ','))
        .filter(|word| !word.is_empty())
}

fn names(buttons: Buttons) -> Vec<String> {
    buttons
        .iter_names()
        .map(|(name, _)| name.to_lowercase())
        .collect()
}

fn button(word: &str) -> Result<Buttons, String> {
    Buttons::from_name(&word.to_uppercase()).ok_or_else(|| {
        format!(
            "there is no button {word:?}, only {}",
            names(Buttons::all()).join(", ")
        )
    })
}

/// The text that names these buttons.
pub fn press_text(buttons: Buttons) -> String {
    names(buttons).join(" ")
}

/// The buttons that a text names, or why it names none.
pub fn pressed(text: &str) -> Result<Buttons, String> {
    words(text).map(button).collect()
}

pub(crate) fn sequence(text: &str) -> Result<Vec<Hold>, String> {
    let holds = Vec::from_iter(
        text.split(',')
            .map(str::trim)
            .filter(|hold| !hold.is_empty()),
    );
    match holds.len() {
        0 => Err("a sequence needs a hold, such as \"right b 20\"".into()),
        1..=MAX_HOLDS => holds.into_iter().map(hold).collect(),
        _ => Err(format!("a sequence may have at most {MAX_HOLDS} holds")),
    }
}

fn hold(text: &str) -> Result<Hold, String> {
    let (buttons, frames) = text.rsplit_once(char::is_whitespace).unwrap_or(("", text));
    match frames.parse() {
        Ok(frames @ 1..=MAX_FRAMES) => Ok((pressed(buttons)?, frames)),
        _ => Err(format!(
            "the hold {text:?} must end in its frames, from 1 to {MAX_FRAMES}"
        )),
    }
}

/// The sequence that presses these buttons, one set for each frame. Waiting before the first press
/// and after the last is left out.
pub fn sequence_text(frames: &[Buttons]) -> String {
    let is_pressed = |buttons: &Buttons| !buttons.is_empty();
    let first = frames.iter().position(is_pressed).unwrap_or(0);
    let end = frames
        .iter()
        .rposition(is_pressed)
        .map_or(0, |last| last + 1);
    let holds = frames[first..end]
        .chunk_by(PartialEq::eq)
        .flat_map(|run| run.chunks(MAX_FRAMES as usize));
    let text = |hold: &[Buttons]| {
        [names(hold[0]), vec![hold.len().to_string()]]
            .concat()
            .join(" ")
    };
    Vec::from_iter(holds.map(text)).join(", ")
}
