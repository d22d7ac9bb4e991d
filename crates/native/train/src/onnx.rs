//! Writes an encoder as ONNX, and reads one of ours back for fine-tuning.
//!
//! The graph uses opset 13 and stores weights as 16-bit floats, in the trainer's own layout;
//! `Cast` and `Transpose` nodes, which a runtime folds on loading, put them in ONNX's. The
//! architecture is repeated as JSON in the metadata, so that reading need not parse a graph.

use half::f16;
use prost::Message;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{GraphProto, ModelProto, StringStringEntryProto, TensorProto};

use crate::TrainError;
use crate::architecture::{
    Activation, Architecture, Input, Layer, MEMORY_BYTES, PLACE_CELL, PLACE_SHARE, ReceptiveField,
    Shape, Tower, padding,
};
use crate::graph::{Graph, integer, integers};
use crate::network::{Affine, ByteScaling, MEMORY_LIMIT, Matrix, Network, VARIANCE_FLOOR};

const ARCHITECTURE_KEY: &str = "moments.architecture.1";
/// Tells search how many of the last values are the place part.
const PLACE_KEY: &str = "moments.scene";

impl Network {
    /// The model file. A picture encoder takes `[1, 3, height, width]` RGB in 0..1, and a
    /// memory encoder `[1, 4096]` bytes divided by 255. The output is not normalised.
    pub fn to_onnx(&self) -> Vec<u8> {
        let mut graph = Graph::default();
        let (input_dims, mut value) = match self.architecture.input {
            Input::Picture { width, height } => {
                (vec![1, 3, height, width], graph.standardise_picture())
            }
            Input::Memory => (
                vec![1, MEMORY_BYTES],
                graph.standardise_memory(&self.scaling),
            ),
        };
        value = graph.tower(value, self, Tower::Main);
        let [main, place] = [Tower::Main, Tower::Place].map(|it| self.architecture.dimensions(it));
        if place > 0 {
            let square = ["kernel_shape", "strides"].map(|name| integers(name, &[PLACE_CELL; 2]));
            let cells = graph.node("AveragePool", &[INPUT], square.into());
            let second = graph.tower(cells, self, Tower::Place);
            let first = graph.weigh(&value, main, 1.0 - PLACE_SHARE);
            let second = graph.weigh(&second, place, PLACE_SHARE);
            value = graph.node("Concat", &[&first, &second], vec![integer("axis", 1)]);
        }
        graph.input(INPUT, &input_dims);
        graph.output(&value, &[1, self.dimensions()]);
        let description =
            serde_json::to_string(&self.architecture).expect("an architecture is plain data");
        ModelProto {
            metadata_props: [
                (ARCHITECTURE_KEY, description),
                (PLACE_KEY, place.to_string()),
            ]
            .map(|(key, value)| StringStringEntryProto {
                key: key.into(),
                value,
            })
            .into(),
            ..graph.into_model("encoder")
        }
        .encode_to_vec()
    }

    /// Reads a file written by [`Network::to_onnx`].
    pub fn from_onnx(bytes: &[u8]) -> Result<Self, TrainError> {
        let model = ModelProto::decode(bytes).map_err(|_| TrainError::NotOnnx)?;
        let graph = model.graph.ok_or(TrainError::NotOnnx)?;
        let description = (model.metadata_props.iter())
            .find(|entry| entry.key == ARCHITECTURE_KEY)
            .ok_or(TrainError::ForeignModel)?;
        let architecture = serde_json::from_str(&description.value)
            .ok()
            .filter(Architecture::is_sound)
            .ok_or_else(|| TrainError::DamagedModel("architecture".into()))?;
        let layers = (architecture.stages().enumerate())
            .map(|(index, (layer, shape))| {
                let weight = read(
                    &graph,
                    &format!("weight{index}"),
                    layer.fan_in(shape) * layer.channels,
                )?;
                let bias = read(&graph, &format!("bias{index}"), layer.channels)?;
                Ok(Affine {
                    weight: Matrix::new(layer.channels, weight),
                    bias: Matrix::new(layer.channels, bias),
                })
            })
            .collect::<Result<_, TrainError>>()?;
        let scaling = match architecture.input {
            Input::Picture { .. } => ByteScaling::default(),
            Input::Memory => ByteScaling {
                mean: read(&graph, "byte_mean", MEMORY_BYTES)?,
                scale: read(&graph, "byte_scale", MEMORY_BYTES)?,
            },
        };
        Ok(Self {
            architecture,
            scaling,
            layers,
        })
    }
}

fn read(graph: &GraphProto, name: &str, count: usize) -> Result<Vec<f32>, TrainError> {
    let values = |tensor: &TensorProto| -> Vec<f32> {
        if tensor.data_type == DataType::Float16 as i32 {
            let (pairs, _) = tensor.raw_data.as_chunks();
            pairs
                .iter()
                .map(|&pair| f16::from_le_bytes(pair).to_f32())
                .collect()
        } else {
            tensor.float_data.clone()
        }
    };
    (graph.initializer.iter())
        .find(|tensor| tensor.name == name)
        .map(values)
        .filter(|values| values.len() == count && values.iter().all(|value| value.is_finite()))
        .ok_or_else(|| TrainError::DamagedModel(name.into()))
}

const INPUT: &str = "input";

/// The parts of an encoder.
impl Graph {
    fn standardise_picture(&mut self) -> String {
        let all_axes = || vec![integers("axes", &[1, 2, 3])];
        let mean = self.node("ReduceMean", &[INPUT], all_axes());
        let centred = self.node("Sub", &[INPUT, &mean], vec![]);
        let squares = self.node("Mul", &[&centred, &centred], vec![]);
        let variance = self.node("ReduceMean", &[&squares], all_axes());
        let floor = self.floats("variance_floor", &[], &[VARIANCE_FLOOR]);
        let raised = self.node("Add", &[&variance, &floor], vec![]);
        let deviation = self.node("Sqrt", &[&raised], vec![]);
        self.node("Div", &[&centred, &deviation], vec![])
    }

    fn standardise_memory(&mut self, scaling: &ByteScaling) -> String {
        let mean = self.floats("byte_mean", &[1, MEMORY_BYTES], &scaling.mean);
        let scale = self.floats("byte_scale", &[1, MEMORY_BYTES], &scaling.scale);
        let least = self.floats("least", &[], &[-MEMORY_LIMIT]);
        let most = self.floats("most", &[], &[MEMORY_LIMIT]);
        let centred = self.node("Sub", &[INPUT, &mean], vec![]);
        let scaled = self.node("Mul", &[&centred, &scale], vec![]);
        self.node("Clip", &[&scaled, &least, &most], vec![])
    }

    fn tower(&mut self, mut value: String, network: &Network, tower: Tower) -> String {
        let architecture = &network.architecture;
        let mut is_map = architecture.input != Input::Memory;
        for ((layer, shape), index) in architecture
            .stages_of(tower)
            .zip(architecture.layer_range(tower))
        {
            if is_map && !matches!(layer.field, ReceptiveField::Window { .. }) {
                value = self.flatten(&value, layer, shape);
                is_map = false;
            }
            value = self.layer(&value, index, layer, shape, &network.layers[index]);
        }
        value
    }

    /// Scales a row of `count` values so that their squares add up to `share`.
    fn weigh(&mut self, row: &str, count: usize, share: f32) -> String {
        let squares = self.node("Mul", &[row, row], vec![]);
        let mean = self.node("ReduceMean", &[&squares], vec![integers("axes", &[1])]);
        let factor = self.floats(&format!("{row}_factor"), &[], &[count as f32 / share]);
        let floor = self.floats(&format!("{row}_floor"), &[], &[1e-12]);
        let scaled = self.node("Mul", &[&mean, &factor], vec![]);
        let raised = self.node("Add", &[&scaled, &floor], vec![]);
        let length = self.node("Sqrt", &[&raised], vec![]);
        self.node("Div", &[row, &length], vec![])
    }

    /// Turns a channels-first feature map into the one row that a dense layer reads.
    fn flatten(&mut self, map: &str, layer: &Layer, shape: Shape) -> String {
        if layer.field == ReceptiveField::Mean {
            let attributes = vec![integers("axes", &[2, 3]), integer("keepdims", 0)];
            return self.node("ReduceMean", &[map], attributes);
        }
        let value = self.node("Transpose", &[map], vec![integers("perm", &[0, 2, 3, 1])]);
        self.reshape_by(&value, format!("{map}_row"), &[1, layer.fan_in(shape)])
    }

    fn layer(
        &mut self,
        input: &str,
        index: usize,
        layer: &Layer,
        shape: Shape,
        affine: &Affine<Matrix>,
    ) -> String {
        let name = format!("weight{index}");
        let bias = self.floats(
            &format!("bias{index}"),
            &[layer.channels],
            &affine.bias.values,
        );
        let sums = if let ReceptiveField::Window { size, stride } = layer.field {
            let weight = self.halves(
                &name,
                &[size, size, shape.channels, layer.channels],
                &affine.weight.values,
            );
            let weight = self.node(
                "Transpose",
                &[&weight],
                vec![integers("perm", &[3, 2, 0, 1])],
            );
            let (top, bottom) = padding(shape.height, size, stride);
            let (left, right) = padding(shape.width, size, stride);
            let attributes = vec![
                integers("kernel_shape", &[size, size]),
                integers("strides", &[stride, stride]),
                integers("pads", &[top, left, bottom, right]),
            ];
            self.node("Conv", &[input, &weight, &bias], attributes)
        } else {
            let weight = self.halves(
                &name,
                &[affine.weight.rows, layer.channels],
                &affine.weight.values,
            );
            let product = self.node("MatMul", &[input, &weight], vec![]);
            self.node("Add", &[&product, &bias], vec![])
        };
        match layer.activation {
            Activation::Linear => sums,
            Activation::Relu => self.node("Relu", &[&sums], vec![]),
            Activation::Elu => self.node("Elu", &[&sums], vec![]),
        }
    }
}
