//! Writes an autoencoder's networks as ONNX, with weights of 16 bits.

use burn::tensor::Tensor;
use moments_blend::{COLUMN_VALUES, Graphs};
use moments_level::SEGMENT_COLUMNS;
use prost::Message;
use serde_bytes::ByteBuf;

use super::Vae;
use crate::{
    graph::{Graph, integer},
    network::{Affine, Matrix},
};

type Layer = Affine<Matrix>;

pub(super) fn graphs(vae: Vae, layers: Vec<Affine<Tensor<2>>>) -> Graphs {
    let plain = |layer: Affine<Tensor<2>>| Affine {
        weight: Matrix::from_tensor(layer.weight),
        bias: Matrix::from_tensor(layer.bias),
    };
    let layers = Vec::from_iter(layers.into_iter().map(plain));
    match vae {
        Vae::Linear => Graphs {
            encoder: perceptron(&layers[..2]),
            decoder: perceptron(&layers[2..]),
            step: None,
        },
        Vae::Gru => Graphs {
            encoder: encoder(&layers[..3]),
            decoder: perceptron(&layers[3..4]),
            step: Some(step(&layers[4..])),
        },
    }
}

/// Dense layers, with a ReLU between each two.
fn perceptron(layers: &[Layer]) -> ByteBuf {
    let mut graph = Graph::default();
    let mut value = graph.input("input", &[1, layers[0].weight.rows]);
    for (index, layer) in layers.iter().enumerate() {
        if index > 0 {
            value = graph.node("Relu", &[&value], vec![]);
        }
        value = dense(&mut graph, &value, layer);
    }
    graph.output(&value, &[1, layers[layers.len() - 1].weight.columns]);
    file(graph)
}

fn encoder(layers: &[Layer]) -> ByteBuf {
    let mut graph = Graph::default();
    let columns = graph.input("columns", &[SEGMENT_COLUMNS, 1, COLUMN_VALUES]);
    let states = gru(&mut graph, &columns, None, &layers[0], &layers[1]);
    let row = graph.reshape(&states, &[1, layers[2].weight.rows]);
    let posterior = dense(&mut graph, &row, &layers[2]);
    graph.output(&posterior, &[1, layers[2].weight.columns]);
    file(graph)
}

fn step(layers: &[Layer]) -> ByteBuf {
    let (mut graph, size) = (Graph::default(), layers[2].weight.columns);
    let inputs = layers[2].weight.rows - size;
    let code = graph.input("code", &[1, inputs - layers[0].weight.columns]);
    let before = graph.input("before", &[1, COLUMN_VALUES]);
    let state = graph.input("state", &[1, 1, size]);
    let embedded = dense(&mut graph, &before, &layers[0]);
    let both = graph.node("Concat", &[&code, &embedded], vec![integer("axis", 1)]);
    let both = graph.reshape(&both, &[1, 1, inputs]);
    let next = gru(&mut graph, &both, Some(&state), &layers[1], &layers[2]);
    let next = graph.reshape(&next, &[1, size]);
    let scores = dense(&mut graph, &next, &layers[3]);
    graph.output(&scores, &[1, COLUMN_VALUES]);
    graph.output(&next, &[1, size]);
    file(graph)
}

fn dense(graph: &mut Graph, input: &str, Affine { weight, bias }: &Layer) -> String {
    let weight = graph.halves(
        &format!("{input}_weight"),
        &[weight.rows, weight.columns],
        &weight.values,
    );
    let bias = graph.floats(&format!("{input}_bias"), &[bias.columns], &bias.values);
    let product = graph.node("MatMul", &[input, &weight], vec![]);
    graph.node("Add", &[&product, &bias], vec![])
}

/// ONNX has a row for each output, and the weights of the input apart from those of the state.
fn gru(
    graph: &mut Graph,
    input: &str,
    state: Option<&str>,
    gates: &Layer,
    candidate: &Layer,
) -> String {
    let (size, all) = (candidate.weight.columns, candidate.weight.rows);
    let mut part = |name, rows: std::ops::Range<usize>| {
        let mut values = Vec::new();
        for Matrix {
            columns,
            values: weights,
            ..
        } in [&gates.weight, &candidate.weight]
        {
            for output in 0..*columns {
                values.extend(rows.clone().map(|row| weights[row * columns + output]));
            }
        }
        graph.halves(name, &[1, 3 * size, rows.len()], &values)
    };
    let (of_input, of_state) = (
        part("of_input", 0..all - size),
        part("of_state", all - size..all),
    );
    let biases = [
        &gates.bias.values[..],
        &candidate.bias.values,
        &vec![0.0; 3 * size],
    ]
    .concat();
    let biases = graph.floats("biases", &[1, 6 * size], &biases);
    let mut inputs = vec![input, &of_input, &of_state, &biases];
    inputs.extend(state.into_iter().flat_map(|state| ["", state]));
    graph.node("GRU", &inputs, vec![integer("hidden_size", size as i64)])
}

fn file(graph: Graph) -> ByteBuf {
    graph.into_model("levels").encode_to_vec().into()
}
