#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| towonel_operator::fuzzing::import(input));
