//! A NumPy file of 32-bit floats, written a row at a time.

use std::{
    fs::File,
    io::{BufWriter, Result, Seek, Write},
    path::Path,
};

/// The magic number and version 1.0. The length of the header follows.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// Room for any shape, which is known last. The data then starts at a multiple of 64.
const HEADER_BYTES: usize = 118;

pub struct Matrix {
    file: BufWriter<File>,
    shape: (usize, usize),
}

impl Matrix {
    pub fn create(path: &Path) -> Result<Self> {
        let mut matrix = Self {
            file: BufWriter::new(File::create(path)?),
            shape: (0, 0),
        };
        matrix.write_header()?;
        Ok(matrix)
    }

    /// All rows must have one length.
    pub fn push(&mut self, row: &[f32]) -> Result<()> {
        self.shape = (self.shape.0 + 1, row.len());
        (row.iter()).try_for_each(|value| self.file.write_all(&value.to_le_bytes()))
    }

    pub fn finish(mut self) -> Result<()> {
        self.file.rewind()?;
        self.write_header()?;
        self.file.flush()
    }

    fn write_header(&mut self) -> Result<()> {
        let header = format!(
            "{{'descr': '<f4', 'fortran_order': False, 'shape': {:?}, }}",
            self.shape
        );
        self.file.write_all(MAGIC)?;
        self.file.write_all(&(HEADER_BYTES as u16).to_le_bytes())?;
        writeln!(self.file, "{header:width$}", width = HEADER_BYTES - 1)
    }
}
