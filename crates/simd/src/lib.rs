//! The vector instruction set, chosen at run time.

#![forbid(unsafe_code)]

use fearless_simd::Level;

/// An instruction set that this processor has. Every level sets the same bits.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(#[doc(hidden)] pub Token);

/// Only the levels worth compiling every kernel for.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Token {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

impl SimdLevel {
    /// No explicit vector code.
    pub const SCALAR: Self = Self(Token::Scalar);

    /// The levels that this processor can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let level = Level::new();
        [
            Some(Token::Scalar),
            #[cfg(target_arch = "x86_64")]
            level.as_avx2().map(Token::Avx2),
            #[cfg(target_arch = "x86_64")]
            level.as_avx512().map(Token::Avx512),
            #[cfg(target_arch = "aarch64")]
            level.as_neon().map(Token::Neon),
        ]
        .into_iter()
        .flatten()
        .map(Self)
    }

    /// The fastest of them.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::SCALAR)
    }

    /// The proof that AVX2 can run, at that level or above.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn avx2(self) -> Option<fearless_simd::Avx2> {
        match self.0 {
            Token::Scalar => None,
            Token::Avx2(token) => Some(token),
            Token::Avx512(token) => Level::Avx512(token).as_avx2(),
        }
    }

    /// Whether this is any level but the scalar one.
    #[inline]
    pub fn is_vector(self) -> bool {
        !matches!(self.0, Token::Scalar)
    }

    /// `scalar`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Token::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
        }
    }
}

/// Compiles `$body` once for each level and runs the one for `$level`. Whatever the body calls
/// must be `#[inline(always)]` to be compiled with that level's instructions.
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {
        match $level.0 {
            $crate::Token::Scalar => $crate::dispatch!(@run fearless_simd::Fallback::new(), $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Token::Avx2(token) => $crate::dispatch!(@run token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Token::Avx512(token) => $crate::dispatch!(@run token, $simd => $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Token::Neon(token) => $crate::dispatch!(@run token, $simd => $body),
        }
    };
    (@run $token:expr, $simd:ident => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    }};
}
