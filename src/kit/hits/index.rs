//! A tree of bounds over the targets.
//!
//! Unlike a grid it has no cell size, so a target's size and distance and a shot's speed do not
//! matter to it. It is split by size as well as by place, which keeps the large from the small.

use super::geometry::{Line, Rounded};
use super::sieve::Sieve;

/// Sprites are a pile once there are this many, and their boxes lie this deep on average.
const PILE: (usize, f64) = (16, 8.0);

/// A target as the index sees it.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub bounds: Rounded,
    pub target: u32,
    pub is_sprite: bool,
}

impl Leaf {
    /// What leaves can be told apart by. Sprites are parted from shapes before anything else.
    fn keys(&self) -> [f64; 6] {
        let Rounded { min, max, radius } = self.bounds;
        [min.x, min.y, max.x, max.y, radius, if self.is_sprite { 1e12 } else { 0.0 }]
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Target(u32),
    /// Its first child is the next node.
    Fork {
        second: u32,
        /// Whether it holds only sprites, whose bounds overlap too much to tell them apart.
        is_pile: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub bounds: Rounded,
    pub content: Content,
}

#[derive(Default)]
pub(super) struct Index {
    leaves: Vec<Leaf>,
    /// Empty until a search needs it. The root is first.
    nodes: Vec<Node>,
    sieve: Sieve,
}

/// Who is told what a line meets.
pub(super) trait Visitor {
    /// Nothing that the line enters at this fraction or later is of interest.
    fn limit(&self) -> f64;

    /// The line enters this target or pile at `entry`. Says whether that is the end of the node.
    fn meet(&mut self, index: u32, node: &Node, entry: f64) -> bool;
}

impl Index {
    pub fn clear(&mut self) {
        self.leaves.clear();
        self.nodes.clear();
    }

    pub fn add(&mut self, leaf: Leaf) {
        self.leaves.push(leaf);
        self.nodes.clear();
    }

    /// Brings the tree up to date. Says whether it had to.
    pub fn build(&mut self) -> bool {
        let stale = self.nodes.is_empty() && !self.leaves.is_empty();
        if stale {
            let whole = split(&mut self.leaves, &mut self.nodes);
            self.sieve.fill(whole, self.leaves.iter().map(|leaf| leaf.bounds));
        }
        stale
    }

    /// Shows the visitor what the line meets under the node `root`, roughly from first to last.
    #[inline]
    pub fn walk(&self, root: u32, line: &Line, visitor: &mut impl Visitor) {
        if self.sieve.may_touch(line)
            && let Some(entry) =
                self.nodes.get(root as usize).and_then(|node| node.bounds.entry(line))
        {
            self.descend(root, entry, line, visitor);
        }
    }

    fn descend(&self, mut index: u32, mut entry: f64, line: &Line, visitor: &mut impl Visitor) {
        while entry < visitor.limit() {
            let node = &self.nodes[index as usize];
            let second = match node.content {
                Content::Fork { second, is_pile: false } => second,
                Content::Fork { second, .. } if !visitor.meet(index, node, entry) => second,
                Content::Fork { .. } => return,
                Content::Target(_) => {
                    visitor.meet(index, node, entry);
                    return;
                }
            };
            let a = self.nodes[index as usize + 1].bounds.entry(line);
            let b = self.nodes[second as usize].bounds.entry(line);
            (index, entry) = match (a, b) {
                (None, None) => return,
                (Some(a), None) => (index + 1, a),
                (None, Some(b)) => (second, b),
                (Some(a), Some(b)) if b < a => {
                    self.descend(second, b, line, visitor);
                    (index + 1, a)
                }
                (Some(a), Some(b)) => {
                    self.descend(index + 1, a, line, visitor);
                    (second, b)
                }
            };
        }
    }
}

/// Appends the tree over `leaves`, and gives its bounds.
fn split(leaves: &mut [Leaf], nodes: &mut Vec<Node>) -> Rounded {
    let (index, first) = (nodes.len(), leaves[0]);
    nodes.push(Node { bounds: first.bounds, content: Content::Target(first.target) });
    if leaves.len() == 1 {
        return first.bounds;
    }
    let area_of = |bounds: &Rounded| (bounds.max - bounds.min).element_product();
    let (mut least, mut most, mut area) = (first.keys(), first.keys(), 0.0);
    for leaf in &*leaves {
        for (axis, key) in leaf.keys().into_iter().enumerate() {
            (least[axis], most[axis]) = (least[axis].min(key), most[axis].max(key));
        }
        area += area_of(&leaf.bounds);
    }
    let spread = |axis: usize| most[axis] - least[axis];
    let axis = (1..least.len()).fold(0, |a, b| if spread(b) > spread(a) { b } else { a });
    // With no two leaves equal, the halves are the same whatever the library's way of selecting.
    let half = leaves.len() / 2;
    leaves.select_nth_unstable_by(half, |a, b| {
        a.keys()[axis].total_cmp(&b.keys()[axis]).then(a.target.cmp(&b.target))
    });

    let bounds = split(&mut leaves[..half], nodes);
    let second = nodes.len() as u32;
    let bounds = bounds.union(split(&mut leaves[half..], nodes));
    let is_pile = leaves.len() >= PILE.0
        && area >= PILE.1 * area_of(&bounds)
        && leaves.iter().all(|leaf| leaf.is_sprite);
    nodes[index] = Node { bounds, content: Content::Fork { second, is_pile } };
    bounds
}
