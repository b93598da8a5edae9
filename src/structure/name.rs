//! Short names held inline, so that reading an atom allocates nothing.

use std::fmt;

/// Up to `N` ASCII characters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name<const N: usize>(pub(crate) [u8; N]);

/// An atom's name, such as `CA`.
pub type AtomName = Name<4>;
/// A chemical component's code, such as `ALA`.
pub type ResidueName = Name<8>;
/// An element's symbol, in upper case.
pub type Element = Name<2>;

impl<const N: usize> Name<N> {
    /// The first `N` characters of `text`.
    pub const fn new(text: &str) -> Self {
        Self::from_bytes(text.as_bytes())
    }

    pub(crate) const fn from_bytes(text: &[u8]) -> Self {
        let (mut name, mut i) = ([0; N], 0);
        while i < N && i < text.len() {
            name[i] = text[i];
            i += 1;
        }
        Self(name)
    }

    /// The name as text; `?` if the file did not hold text there.
    pub fn as_str(&self) -> &str {
        let length = self.0.iter().position(|&b| b == 0).unwrap_or(N);
        str::from_utf8(&self.0[..length]).unwrap_or("?")
    }
}

impl AtomName {
    /// The amide nitrogen.
    pub const N: Self = Self::new("N");
    /// The alpha carbon.
    pub const CA: Self = Self::new("CA");
    /// The carbonyl carbon.
    pub const C: Self = Self::new("C");
    /// The carbonyl oxygen.
    pub const O: Self = Self::new("O");
    /// The beta carbon.
    pub const CB: Self = Self::new("CB");
}

impl<const N: usize> fmt::Display for Name<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl<const N: usize> fmt::Debug for Name<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
