/// An even selection from a stream of unknown length: all of it, or from half of `limit` up to it.
#[derive(Clone, Debug)]
pub(super) struct Thinned<T> {
    pub items: Vec<T>,
    limit: usize,
    stride: usize,
    seen: usize,
}

impl<T> Thinned<T> {
    pub fn new(limit: usize) -> Self {
        Self { items: Vec::new(), limit, stride: 1, seen: 0 }
    }

    /// Counts an item, and makes it only if it is kept.
    pub fn offer(&mut self, item: impl FnOnce() -> T) {
        if self.items.len() >= self.limit {
            self.items = std::mem::take(&mut self.items).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
        if self.seen.is_multiple_of(self.stride) {
            self.items.push(item());
        }
        self.seen += 1;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_selection_is_even_and_bounded() {
        let mut thinned = super::Thinned::new(8);
        (0..100).for_each(|item| thinned.offer(|| item));
        assert_eq!(thinned.items, [0, 16, 32, 48, 64, 80, 96]);
    }
}
