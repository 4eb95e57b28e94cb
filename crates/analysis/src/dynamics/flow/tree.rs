//! A tree that can be climbed in logarithmic time.

/// Nodes are numbered from the root, 0, with parents before children.
#[derive(Clone, Debug)]
pub(super) struct AncestorTree(Vec<Link>);

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    parent: u32,
    /// A further ancestor. The lengths of the jumps follow the skew-binary numbers (Myers, 1983).
    jump: u32,
    depth: u32,
}

impl AncestorTree {
    /// Takes the parents of the nodes from 1 on.
    pub fn new(parents: impl ExactSizeIterator<Item = u32>) -> Self {
        let mut links = Vec::with_capacity(parents.len() + 1);
        links.push(Link::default());
        for parent in parents {
            let near = links[parent as usize];
            let far = links[near.jump as usize];
            let doubles = near.depth - far.depth == far.depth - links[far.jump as usize].depth;
            links.push(Link { parent, jump: if doubles { far.jump } else { parent }, depth: near.depth + 1 });
        }
        AncestorTree(links)
    }

    pub fn parent(&self, node: u32) -> u32 {
        self.0[node as usize].parent
    }

    /// Climbs from `node` for as long as the ancestors pass, and never to the root. None may pass above one that fails.
    pub fn climb(&self, mut node: u32, passes: impl Fn(u32) -> bool) -> u32 {
        loop {
            let Link { parent, jump, .. } = self.0[node as usize];
            if parent == 0 || !passes(parent) {
                return node;
            }
            node = if jump != 0 && passes(jump) { jump } else { parent };
        }
    }
}
