//! Batch-first Bloom filters and hashes behind one trait.
