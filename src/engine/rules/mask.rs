//! Sets of columns, such as those that a lookup gives values for.

/// A set of columns: bit `n` stands for column `n`.
pub type Mask = u64;

pub fn all_columns(width: usize) -> Mask {
    (1 << width) - 1
}

pub fn has_column(mask: Mask, column: usize) -> bool {
    mask >> column & 1 == 1
}

pub fn mask_of(chosen: impl IntoIterator<Item = bool>) -> Mask {
    chosen.into_iter().take(Mask::BITS as usize).enumerate().map(|(column, is)| Mask::from(is) << column).sum()
}

#[inline]
pub fn columns(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let column = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        column
    })
}
