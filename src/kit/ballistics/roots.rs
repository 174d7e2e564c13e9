//! Roots of small polynomials by bisection, which unlike the closed forms has no bad cases.

/// No root is looked for past this.
const FARTHEST: f64 = 1e30;

/// Where a polynomial of at most five coefficients, the constant first, changes sign above zero.
/// The least comes first.
pub(super) fn positive_roots(coefficients: &[f64]) -> impl Iterator<Item = f64> + use<> {
    crossings(coefficients).into_iter().flatten()
}

fn crossings(coefficients: &[f64]) -> [Option<f64>; 4] {
    let mut roots = [None; 4];
    let coefficients = &coefficients[coefficients.iter().take_while(|&&c| c == 0.0).count()..];
    if coefficients.len() < 2 {
        return roots;
    }
    let is_negative = |x: f64| coefficients.iter().rev().fold(0.0, |sum, c| sum * x + c) < 0.0;
    let derivative: [f64; 4] =
        std::array::from_fn(|i| coefficients.get(i + 1).map_or(0.0, |c| c * (i + 1) as f64));
    // Between the derivative's roots it only rises or only falls.
    let ends = positive_roots(&derivative[..coefficients.len() - 1]).chain([FARTHEST]);
    let mut start = 0.0;
    for (root, end) in roots.iter_mut().zip(ends) {
        let before = is_negative(start);
        if before != is_negative(end) {
            // Positive floats are in the order of their bits, so 64 halvings reach the last one.
            let (mut low, mut high) = (start.to_bits(), end.to_bits());
            while high - low > 1 {
                let middle = low.midpoint(high);
                *if is_negative(f64::from_bits(middle)) == before { &mut low } else { &mut high } =
                    middle;
            }
            *root = Some(f64::from_bits(high));
        }
        start = end;
    }
    roots
}
