//! The batch loops that all Bloom layouts share. A layout says only where a key's bits are:
//! scattered, through a [`Scheme`], or together, through a [`Block`].

mod arithmetic;
mod blocks;
mod bloom;
mod kernels;
mod rounds;
mod scatter;
mod single_block;
mod split_block;

pub(crate) use arithmetic::{Index, MULTIPLIERS, Modulo, SALTS, Scale, Scaled, primes_from};
pub(crate) use blocks::{Block, Blocks, PRESENT, Pick};
pub(crate) use bloom::{Bloom, Layout};
pub(crate) use kernels::{LONG_CHUNK, chunk_len};
pub(crate) use rounds::{Cursor, Rounds, Scheme};
pub(crate) use scatter::{KeyRounds, KeyScheme};
pub(crate) use split_block::SplitBlock;
