//! A workbench that measures Bloom filters against exact theory.
