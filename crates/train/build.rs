fn main() {
    // `include_dir!` cannot tell cargo when a file is added to the corpus.
    println!("cargo::rerun-if-changed=corpus");
}
