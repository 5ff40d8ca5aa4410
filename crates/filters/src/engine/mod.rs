//! The structures and batch loops that backends share. A Bloom layout says only where a key's bits
//! are: scattered, through a [`Scheme`], or together, through a [`Block`]. Cuckoo filters share
//! [`Buckets`], and ribbon filters say only what a key's [`Equation`] is.

mod arithmetic;
mod band;
mod blocks;
mod bloom;
mod buckets;
mod gather;
mod kernels;
mod nest;
mod nested_rounds;
mod ribbon;
mod rounds;
mod scatter;
mod scheme;
mod single_block;
mod split_block;
mod staged;

pub(crate) use arithmetic::{
    Index, MULTIPLIERS, Modulo, Narrow, SALTS, Scale, Scaled, Wide, primes_from, rotated_step,
    scale, scale_narrow,
};
pub(crate) use band::Band;
pub(crate) use blocks::{Block, Blocks, Pick};
pub(crate) use bloom::{Bloom, Layout};
pub(crate) use buckets::{Buckets, Place};
pub(crate) use gather::{drop_repeats, gather};
pub(crate) use kernels::{LONG_CHUNK, chunk_len};
pub(crate) use nest::{Nest, Nested, Nesting};
pub(crate) use ribbon::{Equation, Equations, Ribbon};
pub(crate) use rounds::Rounds;
pub(crate) use scatter::{KeyRounds, KeyScheme};
pub(crate) use scheme::{Cursor, Scheme};
pub(crate) use single_block::PRESENT;
pub(crate) use split_block::SplitBlock;
pub(crate) use staged::{RUN, RunLanes, lookup_in_runs, staged, staged_lookup};
