//! Sixteen bytes at a time: `simd128` in wasm, and a scalar twin elsewhere.

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
pub(super) use scalar::Lanes;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub(super) use simd::Lanes;

impl Lanes {
    /// The sixteen bytes at `AT`.
    pub fn at<const AT: usize, const N: usize>(block: &[u8; N]) -> Self {
        const { assert!(AT + 16 <= N) };
        Self::of(block[AT..].first_chunk().expect("the block is long enough"))
    }

    pub fn are(self, byte: u8) -> Self {
        self.equal(Self::all(byte))
    }

    /// The top bits of these lanes, followed by those of `next`.
    pub fn bits_with(self, next: Self) -> u32 {
        self.bits() | next.bits() << 16
    }

    /// As bits, the lanes that continue a character of UTF-8.
    pub fn continuations(self) -> u32 {
        self.bits() & !self.doubled().bits()
    }

    /// How many lanes come before the first whose top bit is set.
    pub fn first(self) -> usize {
        (self.bits() | 1 << 16).trailing_zeros() as usize
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd {
    use core::arch::wasm32::*;

    /// A comparison sets every bit of the lanes for which it holds.
    #[derive(Clone, Copy)]
    pub struct Lanes(v128);

    impl Lanes {
        pub fn of(bytes: &[u8; 16]) -> Self {
            Self(bytemuck::cast(*bytes))
        }

        pub fn all(byte: u8) -> Self {
            Self(u8x16_splat(byte))
        }

        pub fn equal(self, other: Self) -> Self {
            Self(u8x16_eq(self.0, other.0))
        }

        /// The lanes that are less than `byte`, or beyond ASCII.
        pub fn below(self, byte: u8) -> Self {
            Self(i8x16_lt(self.0, u8x16_splat(byte)))
        }

        pub fn or(self, other: Self) -> Self {
            Self(v128_or(self.0, other.0))
        }

        pub fn doubled(self) -> Self {
            Self(u8x16_add(self.0, self.0))
        }

        /// For two comparisons, the lanes for which only the first holds.
        pub fn without(self, other: Self) -> Self {
            // The optimiser would make three instructions of `v128_andnot`.
            Self(u8x16_sub_sat(self.0, other.0))
        }

        /// The top bit of each lane.
        pub fn bits(self) -> u32 {
            u8x16_bitmask(self.0).into()
        }
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
mod scalar {
    const ONES: u128 = u128::from_le_bytes([1; 16]);
    const TOPS: u128 = ONES << 7;

    /// A comparison sets the top bit of the lanes for which it holds.
    #[derive(Clone, Copy)]
    pub struct Lanes(u128);

    impl Lanes {
        pub fn of(bytes: &[u8; 16]) -> Self {
            Self(u128::from_le_bytes(*bytes))
        }

        pub fn all(byte: u8) -> Self {
            Self::of(&[byte; 16])
        }

        pub fn equal(self, other: Self) -> Self {
            let difference = self.0 ^ other.0;
            Self(!(((difference & !TOPS) + !TOPS) | difference) & TOPS)
        }

        /// The lanes that are less than `byte`, or beyond ASCII.
        pub fn below(self, byte: u8) -> Self {
            Self((!((self.0 | TOPS) - Self::all(byte).0) | self.0) & TOPS)
        }

        pub fn or(self, other: Self) -> Self {
            Self(self.0 | other.0)
        }

        pub fn doubled(self) -> Self {
            Self((self.0 & !TOPS) << 1)
        }

        /// For two comparisons, the lanes for which only the first holds.
        pub fn without(self, other: Self) -> Self {
            Self(self.0 & !other.0)
        }

        /// The top bit of each lane.
        pub fn bits(self) -> u32 {
            let tops = self.0 & TOPS;
            let low = (tops as u64).wrapping_mul(0x0002_0408_1020_4081) >> 56;
            let high = ((tops >> 64) as u64).wrapping_mul(0x0002_0408_1020_4081) >> 56;
            (low | high << 8) as u32
        }
    }
}
