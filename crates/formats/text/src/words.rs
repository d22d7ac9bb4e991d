//! When does a passage have the words that were asked for?

/// The most words in one query.
pub const MAX_WORDS: usize = 40;
/// A shorter term is one letter away from too many others.
pub(crate) const MIN_FORGIVEN_LETTERS: usize = 4;
/// What a misread word counts for.
const MISREAD: f32 = 0.8;
/// The share of a score that is for having the words in their order.
const ORDER_WEIGHT: f32 = 0.4;
/// A passage that lacks a word has the query if it has this share of its letters in a row.
const LEAST_IN_ORDER: f32 = 0.8;

/// The words of a text as they are compared: in capitals, without punctuation, and with one
/// letter for those that pixel fonts draw alike.
pub fn terms_of(text: &str) -> Vec<String> {
    let fold = |letter: char| match letter.to_ascii_uppercase() {
        '0' => 'O',
        '1' | 'L' => 'I',
        '2' => 'Z',
        '5' => 'S',
        '8' => 'B',
        'V' => 'U',
        other => other,
    };
    let text = text.replace(['\'', '’'], "");
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    (words.filter(|word| !word.is_empty()))
        .map(|word| word.chars().map(fold).collect())
        .collect()
}

/// Whether two passages may be readings of one text. Other numbers make another text.
pub fn are_alike(a: &str, b: &str) -> bool {
    let numbers = |text: &str| {
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        let is_number = |word: &&str| word.len() <= 2 && word.parse::<u8>().is_ok();
        Vec::from_iter(words.filter(is_number).map(str::to_owned))
    };
    let (ours, theirs) = (terms_of(a).concat(), terms_of(b).concat());
    let slack = ours.len().min(theirs.len()) / 6;
    ours.len().abs_diff(theirs.len()) <= slack
        && numbers(a) == numbers(b)
        && strsim::levenshtein(&ours, &theirs) <= slack
}

/// How well a term stands for a word: fully, as a misreading of one letter, or not at all.
pub(crate) fn likeness(word: &str, term: &str) -> f32 {
    if word == term {
        1.0
    } else if word.len() >= MIN_FORGIVEN_LETTERS
        && word.len().abs_diff(term.len()) <= 2
        && strsim::levenshtein(word, term) == 1
    {
        MISREAD
    } else {
        0.0
    }
}

/// A query's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Words(pub(crate) Vec<String>);

impl Words {
    /// Takes a text of one word or more, up to [`MAX_WORDS`].
    pub fn new(text: &str) -> Option<Self> {
        let terms = terms_of(text);
        (1..=MAX_WORDS)
            .contains(&terms.len())
            .then_some(Self(terms))
    }

    /// How well a passage matches, up to 1, and whether it has all the words. It has no score if
    /// it lacks more than a third of them.
    pub fn score(&self, passage: &str) -> Option<(f32, bool)> {
        let terms = terms_of(passage);
        let best = |word: &String| {
            terms
                .iter()
                .map(|term| likeness(word, term))
                .fold(0.0, f32::max)
        };
        let found: Vec<f32> = self.0.iter().map(best).collect();
        let missing = found.iter().filter(|likeness| **likeness == 0.0).count();
        // Spaces are left out, as they are what a reader most often gets wrong.
        let wanted = self.0.concat();
        let in_order = 1.0 - edits_within(&wanted, &terms.concat()) as f32 / wanted.len() as f32;
        let is_run_together =
            wanted.len() >= 2 * MIN_FORGIVEN_LETTERS && in_order >= LEAST_IN_ORDER;
        let mut of_words = found.iter().sum::<f32>() / found.len() as f32;
        if is_run_together {
            of_words = of_words.max(MISREAD * in_order);
        }
        let score = (1.0 - ORDER_WEIGHT) * of_words + ORDER_WEIGHT * in_order;
        let is_whole = missing == 0 || is_run_together;
        (is_whole || 3 * missing <= found.len()).then_some((score, is_whole))
    }
}

/// The fewest edits that turn `wanted` into some stretch of `text`.
fn edits_within(wanted: &str, text: &str) -> usize {
    let mut row = vec![0; text.len() + 1];
    for letter in wanted.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, other) in text.bytes().enumerate() {
            let replaced = diagonal + usize::from(letter != other);
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(row[at].min(diagonal) + 1);
        }
    }
    row.into_iter().min().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(query: &str, passage: &str) -> Option<(f32, bool)> {
        Words::new(query).unwrap().score(passage)
    }

    #[test]
    fn case_punctuation_and_lookalike_letters_cost_nothing() {
        assert_eq!(
            score("don’t go, Level 5!", "WAIT. DON'T G0 1EVEL S"),
            Some((1.0, true))
        );
        assert_eq!(Words::new(" ?! "), None);
    }

    #[test]
    fn a_misread_letter_a_lost_space_and_another_order_cost_a_little() {
        for passage in ["GAME OVFR", "GAMEOVER", "OVER THE GAME"] {
            let (score, is_whole) = score("game over", passage).unwrap();
            assert!(
                is_whole && (0.7..1.0).contains(&score),
                "{passage}: {score}"
            );
        }
    }

    #[test]
    fn one_word_in_three_may_be_missing_and_a_short_word_must_be_right() {
        assert!(!score("the old lantern", "THE OLD WELL").unwrap().1);
        assert_eq!(score("game over", "NEW GAME"), None);
        assert_eq!(score("key", "HEY"), None);
    }
}
