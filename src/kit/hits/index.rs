//! Trees of bounds over the targets.
//!
//! Unlike a grid a tree has no cell size, so a target's size and distance and a shot's speed do not
//! matter to it. It is split by size as well as by place, which keeps the large from the small.
//!
//! Targets that are added between searches get a tree of their own, which absorbs the older trees
//! that are not much larger. So there are few trees, and each target is rebuilt only a few times.

use std::ops::Range;

use super::geometry::{Line, Rounded};
use super::sieve::Sieve;

/// Sprites are a pile once there are this many, and their boxes lie this deep on average.
const PILE: (usize, f64) = (16, 8.0);

/// A target as the index sees it.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub bounds: Rounded,
    pub target: u32,
    /// Whether it is a sprite that stands still, which can be part of a pile.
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

struct Tree {
    root: u32,
    leaves: Range<usize>,
    /// Its lowest target. Those of older trees are all lower.
    first_target: u32,
}

#[derive(Default)]
pub(super) struct Index {
    leaves: Vec<Leaf>,
    nodes: Vec<Node>,
    /// Oldest and largest first.
    trees: Vec<Tree>,
    sieve: Sieve,
}

/// Who is told what a line meets.
pub(super) trait Visitor {
    /// Nothing that the line enters at this fraction or later is of interest.
    fn limit(&self) -> f64;

    /// The line enters this target or pile. Says whether the visitor has dealt with all of it.
    fn meet(&mut self, index: u32, node: &Node) -> bool;
}

impl Index {
    pub fn clear(&mut self) {
        self.leaves.clear();
        self.nodes.clear();
        self.trees.clear();
    }

    /// Drops the trees that may hold `target` or a later one, and gives the first target that has to
    /// be added again. A recent target is in a small tree.
    pub fn drop_from(&mut self, target: usize) -> usize {
        while let Some(tree) = self.trees.pop() {
            self.leaves.truncate(tree.leaves.start);
            self.nodes.truncate(tree.root as usize);
            if tree.first_target as usize <= target {
                return tree.first_target as usize;
            }
        }
        target
    }

    /// Adds leaves in the order of their targets, and says whether there were any.
    /// The nodes' numbers may then have changed.
    pub fn extend(&mut self, leaves: impl Iterator<Item = Leaf>) -> bool {
        let mut first = self.leaves.len();
        self.leaves.extend(leaves);
        let end = self.leaves.len();
        if first == end {
            return false;
        }
        let mut first_target = self.leaves[first].target;
        while let Some(tree) = self.trees.pop_if(|tree| tree.leaves.len() <= 2 * (end - first)) {
            (first, first_target) = (tree.leaves.start, tree.first_target);
            self.nodes.truncate(tree.root as usize);
        }
        self.trees.push(Tree { root: self.nodes.len() as u32, leaves: first..end, first_target });
        let bounds = split(&mut self.leaves[first..], &mut self.nodes);
        if first == 0 {
            self.sieve.fill(bounds, self.leaves.iter().map(|leaf| leaf.bounds));
        } else {
            self.leaves[first..].iter().for_each(|leaf| self.sieve.mark(leaf.bounds));
        }
        true
    }

    /// False only if the line touches nothing. It is much quicker than a walk.
    #[inline(always)]
    pub fn may_touch(&self, line: &Line) -> bool {
        self.sieve.may_touch(line)
    }

    /// Shows the visitor what the line meets, roughly from first to last.
    #[inline]
    pub fn walk(&self, line: &Line, visitor: &mut impl Visitor) {
        if self.may_touch(line) {
            self.trees.iter().for_each(|tree| self.walk_under(tree.root, line, visitor));
        }
    }

    /// Like [`walk`](Self::walk), for what lies under one node.
    #[inline]
    pub fn walk_under(&self, node: u32, line: &Line, visitor: &mut impl Visitor) {
        if let Some(entry) = self.nodes[node as usize].bounds.entry(line) {
            self.descend(node, entry, line, visitor);
        }
    }

    fn descend(&self, mut index: u32, mut entry: f64, line: &Line, visitor: &mut impl Visitor) {
        while entry < visitor.limit() {
            let node = &self.nodes[index as usize];
            let second = match node.content {
                Content::Fork { second, is_pile: false } => second,
                Content::Fork { second, .. } if !visitor.meet(index, node) => second,
                Content::Fork { .. } => return,
                Content::Target(_) => {
                    visitor.meet(index, node);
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
