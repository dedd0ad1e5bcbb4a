//! The shipped `chest` model. Each model has a crate to itself, because a published crate may hold only 10 MB.

pub static MODEL: &[u8] = include_bytes!("../chest.gguf");
