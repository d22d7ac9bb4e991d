//! A game's variables: those of the site's profile, and those that the visitor has named.

use moments_app::{
    database::Store,
    failure::{Result, fail},
    messages::{
        Rows,
        lab::{Draft, ENCODINGS},
    },
    notation::{address, encoding, whole},
};
use moments_console::{Platform, RomHash};
use moments_stored::{Kind, Stored};
use moments_tree::{Profile, Variable};
use serde::{Deserialize, Serialize};

use crate::playthrough::Playthrough;

/// Each is read and drawn at every frame.
const MAX_OWN: usize = 100;
/// For all the fields of one variable together.
const MAX_TYPED_BYTES: usize = 32 << 10;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Own(Vec<Variable>);

impl Stored for Own {
    const KIND: Kind = Kind {
        magic: *b"MVAR",
        version: 1,
        name: "list of variables",
        max_bytes: 8 << 20,
    };
}

pub struct Variables {
    rom: RomHash,
    platform: Platform,
    published: Profile,
    own: Own,
    /// The published profile with the visitor's variables, which replace any of the same name.
    joined: Profile,
}

impl Variables {
    pub async fn load(play: &Playthrough) -> Self {
        let script = &play.script;
        let game = play.corpus.as_ref().map(|corpus| corpus.game);
        let published = Profile {
            title: Some(play.title.clone()),
            licence: game.and_then(|game| game.licence.clone()),
            credit: game.map(|game| game.credit.clone()).unwrap_or_default(),
            redistributable: game.is_some_and(|game| !game.rom.is_empty()),
            variables: game.map(|game| game.variables.clone()).unwrap_or_default(),
        };
        // A moment opens without storage too. Naming a variable then says what is wrong.
        let own = Store::Variables.load(&script.rom().to_string()).await;
        let mut variables = Self {
            rom: script.rom(),
            platform: script.setup().platform,
            published,
            own: own.ok().flatten().unwrap_or_default(),
            joined: Profile::default(),
        };
        variables.join();
        variables
    }

    pub fn profile(&self) -> &Profile {
        &self.joined
    }

    pub fn read(&self, ram: &[u8]) -> Rows {
        let row = |of: &Variable| Some((of.name.clone(), of.describe(of.read(ram)?)));
        self.joined.variables.iter().filter_map(row).collect()
    }

    /// The visitor's variables, as they would be typed.
    pub fn drafts(&self) -> Vec<Draft> {
        self.own.0.iter().map(draft).collect()
    }

    pub async fn name(&mut self, draft: &Draft, ram_bytes: usize) -> Result<()> {
        let variable = parse(draft)?.located(self.platform);
        variable.check(self.platform)?;
        variable.check_within(ram_bytes)?;
        self.change(&|Own(own)| {
            own.retain(|other| other.name != variable.name);
            if own.len() >= MAX_OWN {
                return fail(format!("You may name up to {MAX_OWN} variables of a game."));
            }
            own.push(variable.clone());
            Ok(())
        })
        .await
    }

    pub async fn forget(&mut self, name: &str) -> Result<()> {
        self.change(&|Own(own)| {
            own.retain(|variable| variable.name != name);
            Ok(())
        })
        .await
    }

    /// Changes the stored list, to which another tab may have added. With full storage the change
    /// still holds while the moment is open, so it can be downloaded.
    async fn change(&mut self, change: &dyn Fn(&mut Own) -> Result<()>) -> Result<()> {
        change(&mut self.own)?;
        self.join();
        let (key, mut stored) = (self.rom.to_string(), Own::default());
        let update = |own: Option<Own>| {
            stored = own.unwrap_or_default();
            change(&mut stored)?;
            Ok((!stored.0.is_empty()).then(|| stored.clone()))
        };
        Store::Variables.update(&key, update).await?;
        self.own = stored;
        self.join();
        Ok(())
    }

    fn join(&mut self) {
        self.joined = self.published.clone();
        for variable in &self.own.0 {
            self.joined.set_variable(variable.clone());
        }
    }
}

/// Each ROM hash under which variables are stored, with their names or what is wrong with them.
pub async fn list() -> Result<Rows> {
    let mut rows = Rows::new();
    for rom in Store::Variables.keys().await? {
        let names = match Store::Variables.load::<Own>(&rom).await {
            Ok(own) => Vec::from_iter(own.unwrap_or_default().0.into_iter().map(|of| of.name)),
            Err(failure) => vec![failure.text],
        };
        rows.extend((!names.is_empty()).then(|| (rom, names.join(", "))));
    }
    Ok(rows)
}

fn parse(draft: &Draft) -> Result<Variable> {
    if draft.name.len() + draft.labels.len() > MAX_TYPED_BYTES {
        return fail("A variable's name and labels may take up to 32 KB.");
    }
    let factor = |what: &str, typed: &str, usual: f64| match typed.trim() {
        "" => Ok(usual),
        text => (text.parse()).or_else(|_| fail(format!("The {what} \"{text}\" is not a number."))),
    };
    let label = |line: &str| match line.split_once('=') {
        Some((value, label)) => Ok((whole(value.trim())?, label.trim().into())),
        None => fail(format!("The label \"{line}\" is not of the form 3 = Lake.")),
    };
    let lines = draft.labels.lines().filter(|line| !line.trim().is_empty());
    let (width, signed) = encoding(draft.encoding);
    Ok(Variable {
        name: draft.name.trim().into(),
        address: address(&draft.address)?,
        width,
        signed,
        scale: factor("scale", &draft.scale, 1.0)?,
        offset: factor("offset", &draft.offset, 0.0)?,
        labels: lines.map(label).collect::<Result<_>>()?,
    })
}

fn draft(variable: &Variable) -> Draft {
    let is_it = |(width, signed, _): &_| (*width, *signed) == (variable.width, variable.signed);
    let labels = variable.labels.iter();
    let labels: Vec<_> = labels
        .map(|(value, label)| format!("{value} = {label}"))
        .collect();
    Draft {
        name: variable.name.clone(),
        address: format!("{:#06X}", variable.address),
        encoding: ENCODINGS.iter().position(is_it).unwrap_or(0) as u32,
        scale: variable.scale.to_string(),
        offset: variable.offset.to_string(),
        labels: labels.join("\n"),
    }
}
