//! `include_dir!` cannot tell Cargo of the files that it reads.

fn main() {
    println!("cargo::rerun-if-changed=../../../assets/blend/legends");
    println!("cargo::rerun-if-changed=../../../assets/demo/rooms");
}
