use moments_blend::{Corpus, Game, Model, Silhouette};
use moments_level::Tile;
use moments_stored::encode;

use super::*;

fn similarity(a: &Level, b: &Level) -> f32 {
    Silhouette::of(a).similarity(&Silhouette::of(b))
}

fn corpus() -> Corpus {
    let mut game = Game::wicklight();
    game.segments = vec![
        game.segments[0].clone(),
        game.segments[game.segments.len() - 1].clone(),
    ];
    game.mirrored.clear();
    Corpus(vec![game])
}

fn trainer(vae: Vae, steps: u32, corpus: &Corpus) -> LevelTrainer<'_> {
    LevelTrainer::new(
        LevelPlan {
            vae,
            latent_size: 8,
            budget: Budget::Steps(steps),
            seed: 1,
        },
        corpus,
    )
}

fn finish(trainer: &mut LevelTrainer) -> Vec<u8> {
    while trainer.progress() < 1.0 {
        trainer.step().unwrap();
    }
    encode(&trainer.model().unwrap())
}

#[test]
fn both_models_learn_and_tract_runs_them_as_burn_does() {
    let corpus = corpus();
    let segments = [&corpus.0[0].segments[0], &corpus.0[0].segments[1]];
    for (vae, name) in [(Vae::Linear, "LIN-8"), (Vae::Gru, "GRU-8")] {
        let mut trainer = trainer(vae, 60, &corpus);
        let model = Model::load(&finish(&mut trainer)).unwrap();
        let decoded = model.mix(segments, 2).unwrap();
        assert_eq!(model.name(), name);
        assert!(
            similarity(&decoded[1], segments[1]) > similarity(&decoded[1], segments[0]),
            "{}",
            decoded[1]
        );

        let layers = trainer.parameters.layers();
        let latent = vae
            .encode(&layers, &segments[1..], &trainer.device)
            .narrow(1, 0, 8);
        let scores = vae
            .decode(&layers, latent, &[&decoded[1]], || true)
            .into_data();
        let scores = Vec::from_iter(scores.iter::<f32>());
        for (scores, tile) in scores.chunks(Tile::COUNT).zip(decoded[1].tiles()) {
            assert!(
                scores
                    .iter()
                    .all(|score| *score < scores[tile as usize] + 0.05),
                "{name}"
            );
        }
    }
}

#[test]
fn a_resumed_run_gives_the_same_model_and_another_run_is_refused() {
    let corpus = corpus();
    let (mut first, mut second) = (trainer(Vae::Gru, 3, &corpus), trainer(Vae::Gru, 3, &corpus));
    first.step().unwrap();
    second.resume(first.checkpoint()).unwrap();
    assert_eq!(
        trainer(Vae::Gru, 4, &corpus).resume(first.checkpoint()),
        Err(TrainError::OtherRun)
    );
    assert!(finish(&mut first) == finish(&mut second));
}
