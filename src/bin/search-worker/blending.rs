//! Blends levels. It is here because this worker has tract.

use std::cell::OnceCell;

use moments_app::{failure::Result, messages::search::Blended, module, worker::Caller};
use moments_blend::{Measures, Model, stage_of};
use moments_level::Recipe;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// `src/bin/blend-model`.
    type ModelModule;

    #[wasm_bindgen(method)]
    fn file(this: &ModelModule) -> Vec<u8>;
}

#[derive(Default)]
pub struct Blender(OnceCell<Model>);

impl Blender {
    pub async fn styles(&self, caller: Caller) -> Result<Vec<String>> {
        Ok(self
            .model(caller)
            .await?
            .styles
            .iter()
            .map(|style| style.title.clone())
            .collect())
    }

    pub async fn blend(&self, recipe: &Recipe, caller: Caller) -> Result<Blended> {
        let blend = self.model(caller).await?.blend(recipe)?;
        let values = Measures::of(&blend.level)
            .values()
            .map(|value| format!("{value:.2}"));
        let mut measures = vec![(
            "Jump".into(),
            format!(
                "{} tiles high, {} long",
                blend.jump.height, blend.jump.length
            ),
        )];
        measures.extend(Measures::NAMES.map(String::from).into_iter().zip(values));
        Ok(Blended {
            stage: stage_of(&blend.level, blend.jump, recipe.area),
            is_playable: blend.crossing.is_some(),
            level: blend.level,
            measures,
        })
    }

    async fn model(&self, caller: Caller) -> Result<&Model> {
        if let Some(model) = self.0.get() {
            return Ok(model);
        }
        let module: ModelModule =
            module::load("blend-model", move |progress| caller.progress(progress)).await?;
        let model = Model::load(&module.file())?;
        Ok(self.0.get_or_init(|| model))
    }
}
