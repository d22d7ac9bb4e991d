//! Builds an ONNX graph of opset 13.

use half::f16;
use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::{
    AttributeProto, GraphProto, ModelProto, NodeProto, OperatorSetIdProto, TensorProto,
    TensorShapeProto, TypeProto, ValueInfoProto, type_proto,
};

/// A graph under construction. Its methods return the name of the value that they add.
#[derive(Default)]
pub struct Graph {
    proto: GraphProto,
}

impl Graph {
    pub fn input(&mut self, name: &str, dims: &[usize]) -> String {
        self.proto.input.push(value_info(name, dims));
        name.into()
    }

    pub fn output(&mut self, value: &str, dims: &[usize]) {
        self.proto.output.push(value_info(value, dims));
    }

    pub fn into_model(mut self, name: &str) -> ModelProto {
        self.proto.name = name.into();
        ModelProto {
            ir_version: 7,
            opset_import: vec![OperatorSetIdProto {
                domain: String::new(),
                version: 13,
            }],
            producer_name: "moments".into(),
            graph: Some(self.proto),
            ..Default::default()
        }
    }

    pub fn reshape(&mut self, value: &str, dims: &[usize]) -> String {
        self.reshape_by(value, format!("{value}_shape"), dims)
    }

    /// The same, with a name for the constant that holds the shape.
    pub fn reshape_by(&mut self, value: &str, name: String, dims: &[usize]) -> String {
        let shape = self.constant(TensorProto {
            name,
            dims: signed(&[dims.len()]),
            data_type: DataType::Int64 as i32,
            int64_data: signed(dims),
            ..Default::default()
        });
        self.node("Reshape", &[value, &shape], vec![])
    }

    pub fn node(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attribute: Vec<AttributeProto>,
    ) -> String {
        let name = format!("{operator}{}", self.proto.node.len());
        self.proto.node.push(NodeProto {
            name: name.clone(),
            op_type: operator.into(),
            input: inputs.iter().map(|&input| input.into()).collect(),
            output: vec![name.clone()],
            attribute,
            ..Default::default()
        });
        name
    }

    fn constant(&mut self, tensor: TensorProto) -> String {
        let name = tensor.name.clone();
        self.proto.initializer.push(tensor);
        name
    }

    pub fn floats(&mut self, name: &str, dims: &[usize], values: &[f32]) -> String {
        self.constant(TensorProto {
            name: name.into(),
            dims: signed(dims),
            data_type: DataType::Float as i32,
            float_data: values.to_vec(),
            ..Default::default()
        })
    }

    pub fn halves(&mut self, name: &str, dims: &[usize], values: &[f32]) -> String {
        let stored = self.constant(TensorProto {
            name: name.into(),
            dims: signed(dims),
            data_type: DataType::Float16 as i32,
            raw_data: values
                .iter()
                .flat_map(|&value| f16::from_f32(value).to_le_bytes())
                .collect(),
            ..Default::default()
        });
        self.node(
            "Cast",
            &[&stored],
            vec![integer("to", DataType::Float as i64)],
        )
    }
}

fn signed(values: &[usize]) -> Vec<i64> {
    values.iter().map(|&value| value as i64).collect()
}

pub fn integer(name: &str, value: i64) -> AttributeProto {
    AttributeProto {
        name: name.into(),
        r#type: AttributeType::Int as i32,
        i: value,
        ..Default::default()
    }
}

pub fn integers(name: &str, values: &[usize]) -> AttributeProto {
    AttributeProto {
        name: name.into(),
        r#type: AttributeType::Ints as i32,
        ints: signed(values),
        ..Default::default()
    }
}

fn value_info(name: &str, dims: &[usize]) -> ValueInfoProto {
    let dimension = |length| Dimension {
        value: Some(dimension::Value::DimValue(length)),
        ..Default::default()
    };
    let tensor = type_proto::Tensor {
        elem_type: DataType::Float as i32,
        shape: Some(TensorShapeProto {
            dim: signed(dims).into_iter().map(dimension).collect(),
        }),
    };
    ValueInfoProto {
        name: name.into(),
        r#type: Some(TypeProto {
            value: Some(type_proto::Value::TensorType(tensor)),
            ..Default::default()
        }),
        ..Default::default()
    }
}
