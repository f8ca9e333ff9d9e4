"""An ordered map as a copy-on-write B-tree: a change copies only the path to its key.

This file works in memory. `pages.py` stores the nodes, and `catalogue/storage.py` the root.

Invariants, which `tests/store/test_tree.py` checks after every edit:

1. Rows lie in leaves, in the order of their keys. All leaves are at the same depth.
2. A branch's child `i` holds the keys from `keys[i]` to just before `keys[i + 1]`. `keys[0]` means
   nothing, as the first child's range starts where the branch's own does.
3. A branch records how many rows lie under each child, so `rank` and `key_at` take one descent.
4. Only the root can be empty. Nodes are never merged, and one is dropped with its last row.
5. A tree changes only the nodes that it has copied since its last `fork`. All others are shared
   with other trees and with the page cache.
6. A stored page never changes, and its name is never used again.
7. While a page is in the tree, its range of keys can only grow. So any key that was ever in that
   range still leads to it, and `holds` needs one descent.
8. Once an edit has discarded its `replaced` pages, the store has the new tree's pages and no
   others. So a deleted value is gone. All or part of its key may stay in a branch, which is why
   `catalogue/indexes.py` puts only hashes of a photo's texts in keys.

Why not SQLite or LMDB:

- A store may be an S3 bucket that machines with no common disk share. Both libraries write into
  a local file under a file lock, and S3 offers only whole objects and conditional writes. Each
  edit would upload the whole database, and each reader download it. Here an edit writes a few
  small pages, and commits by one conditional write of the root.
- Any process may be paused, so none may hold a lock that others need. Here a reader takes no lock
  and leaves no mark. If a page is deleted under it, it goes on from the newer root.
- An erasure must leave no bytes behind. Those libraries keep old values in free pages or a log,
  for as long as any reader is open and, unless the file is scrubbed, longer.
- An export of a store in use copies only the pages that it lacks, and then the root.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import to_json

# A node that a change leaves with more bytes of JSON than this is halved. It is no hard limit.
LEAF_BYTES, BRANCH_BYTES = 6000, 2500
_CHILD_BYTES = 30
# Sorts after every character of a key.
LAST = "\U0010ffff"


@dataclass(slots=True)
class Node:
    height: int  # 0 for a leaf
    keys: list[str]  # in a branch, where each child's range starts
    # In a leaf, JSON values. In a branch, [child, rows], where a child is a Node or a page's name.
    values: list[Any]

    def rows(self) -> int:
        return sum(rows for _, rows in self.values) if self.height else len(self.keys)


class PageRef(NamedTuple):
    name: str
    key: str  # any key in the page's range, by which `Tree.holds` finds it in a later tree


class PageGoneError(Exception):
    """The tree that is being read has been replaced, and a page that only it had is deleted."""


PageSource = Callable[[str], Node]


class Tree:
    """`load` reads a page by name. `latest` gives a newer root once a page has been deleted.

    Without `latest`, a deleted page raises `PageGoneError`, so two revisions are never mixed.
    """

    def __init__(
        self,
        root: Node,
        load: PageSource | None = None,
        latest: Callable[[PageGoneError], Node] | None = None,
    ) -> None:
        self.root, self._load, self._latest = root, load, latest
        self.replaced: list[PageRef] = []  # the stored pages that `put` has copied
        self._sizes: dict[int, int] = {}  # bytes of each node that this tree may change, by `id`
        self._own: list[Node] = []  # keeps those nodes alive, or Python would reuse their ids

    def fork(self) -> "Tree":
        """A tree whose changes and this one's do not reach each other."""
        self._sizes, self._own = {}, []
        return Tree(self.root, self._load)

    def get(self, key: str) -> Any:
        """None if there is no such row."""
        leaf, _, _ = self._descend(key)
        at = bisect_left(leaf.keys, key)
        return leaf.values[at] if leaf.keys[at : at + 1] == [key] else None

    def scan(self, start: str = "", end: str = LAST) -> Iterator[tuple[str, Any]]:
        """The rows from `start` to just before `end`. The tree may change meanwhile."""
        while start < end:
            leaf, following, _ = self._descend(start)
            some = slice(bisect_left(leaf.keys, start), bisect_left(leaf.keys, end))
            yield from zip(leaf.keys[some], leaf.values[some], strict=True)
            start = following

    def rank(self, key: str) -> int:
        """How many rows come before this key."""
        leaf, _, path = self._descend(key)
        earlier = sum(rows for branch, at in path for _, rows in branch.values[:at])
        return earlier + bisect_left(leaf.keys, key)

    def key_at(self, rank: int) -> str:
        """`LAST` beyond the end."""
        while True:
            node, rest = self.root, rank
            try:
                while node.height:
                    at = 0
                    while at < len(node.keys) - 1 and rest >= node.values[at][1]:
                        at, rest = at + 1, rest - node.values[at][1]
                    node = self._child(node, at)
                return node.keys[rest] if rest < len(node.keys) else LAST
            except PageGoneError as gone:
                self._move_on(gone)

    def put(self, key: str, value: Any) -> None:
        """Set a row, or with None delete it."""
        leaf, _, path = self._descend(key)
        at = bisect_left(leaf.keys, key)
        before = leaf.values[at] if leaf.keys[at : at + 1] == [key] else None
        if value == before:
            return
        node, added = self._owned(leaf), (before is None) - (value is None)
        old, new = slice(at, at + (before is not None)), value is not None
        node.keys[old], node.values[old] = [key] * new, [value] * new
        self._sizes[id(node)] += _row_bytes(key, value) - _row_bytes(key, before)
        for branch, at in reversed(path):
            child, rows = branch.values[at]
            if isinstance(child, str):
                self.replaced.append(PageRef(child, key))
            below, node = node, self._owned(branch)
            node.values[at] = [below, rows + added]
            self._tidy(node, at)
        if self._is_full(node):
            node = self._owned(Node(node.height + 1, [""], [[node, node.rows()]]))
            self._tidy(node, 0)
        self.root = node if node.keys else Node(0, [], [])

    def holds(self, page: PageRef) -> bool:
        _, _, path = self._descend(page.key, lowest=1)
        return any(branch.values[at][0] == page.name for branch, at in path)

    def _descend(self, key: str, lowest: int = 0) -> tuple[Node, str, list[tuple[Node, int]]]:
        """Walk down to the key's node of height `lowest`.

        Returns that node, the key at which the next leaf's range starts, and each branch on the
        way with the index of the child that the key belongs to.
        """
        while True:
            node, following, path = self.root, LAST, []
            try:
                while node.height:
                    at = bisect_right(node.keys, key, 1) - 1
                    following = node.keys[at + 1] if at + 1 < len(node.keys) else following
                    path.append((node, at))
                    if node.height <= lowest:
                        break
                    node = self._child(node, at)
                return node, following, path
            except PageGoneError as gone:
                self._move_on(gone)

    def _child(self, branch: Node, at: int) -> Node:
        child = branch.values[at][0]
        return self._load(child) if self._load and isinstance(child, str) else child

    def _move_on(self, gone: PageGoneError) -> None:
        if not self._latest:
            raise gone
        self.root = self._latest(gone)

    def _owned(self, node: Node) -> Node:
        """The node itself if this tree may change it, or else a copy that it may."""
        if id(node) not in self._sizes:
            node = Node(node.height, list(node.keys), list(node.values))
            self._sizes[id(node)] = _node_bytes(node)
            self._own.append(node)
        return node

    def _is_full(self, node: Node) -> bool:
        most = BRANCH_BYTES if node.height else LEAF_BYTES
        return self._sizes[id(node)] > most and len(node.keys) > (3 if node.height else 1)

    def _tidy(self, branch: Node, at: int) -> None:
        """Drop a child that has become empty, and split one that has become full."""
        child = branch.values[at][0]
        if not child.keys:
            del branch.keys[at], branch.values[at]
        elif self._is_full(child):
            half = len(child.keys) // 2
            right = self._owned(Node(child.height, child.keys[half:], child.values[half:]))
            del child.keys[half:], child.values[half:]
            self._sizes[id(child)] = _node_bytes(child)
            least = right.keys[0]
            if not child.height:  # the shortest key that parts the two leaves keeps branches small
                prefixes = (least[:length] for length in range(1, len(least) + 1))
                least = next(prefix for prefix in prefixes if prefix > child.keys[-1])
            branch.keys.insert(at + 1, least)
            branch.values[at : at + 1] = [child, child.rows()], [right, right.rows()]
        else:
            return
        self._sizes[id(branch)] = _node_bytes(branch)


def _row_bytes(key: str, value: Any) -> int:
    return 0 if value is None else len(key) + len(to_json(value))


def _node_bytes(node: Node) -> int:
    rest = _CHILD_BYTES * len(node.keys) if node.height else len(to_json(node.values))
    return sum(map(len, node.keys)) + rest
