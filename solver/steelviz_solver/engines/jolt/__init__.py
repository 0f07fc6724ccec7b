"""Jolt, as its author's WebAssembly build in a Node process."""
