//! The PAE readers (JSON, npy and npz) never panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = abag::predictor::Pae::parse(bytes, "pae");
});
