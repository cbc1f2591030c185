"""Dominance between the blocks of a region."""

from __future__ import annotations

from xdsl.ir import Block, Region


def successors(block: Block) -> list[Block]:
    return [] if block.last_op is None else list(block.last_op.successors)


def reverse_postorder(region: Region) -> list[Block]:
    """The blocks that can be reached, each before its successors except along back edges."""
    if (entry := region.first_block) is None:
        return []
    order: list[Block] = []
    seen, stack = {entry}, [(entry, reversed(successors(entry)))]
    while stack:
        remaining = stack[-1][1]
        if (following := next((b for b in remaining if b not in seen), None)) is None:
            order.append(stack.pop()[0])
        else:
            seen.add(following)
            stack.append((following, reversed(successors(following))))
    return order[::-1]


def immediate_dominators(region: Region) -> dict[Block, Block]:
    """For each reachable block in reverse postorder. The entry block maps to itself.

    This is the iteration of Cooper, Harvey and Kennedy.
    """
    order = reverse_postorder(region)
    number = {block: index for index, block in enumerate(order)}
    predecessors = [[number[p] for p in block.predecessors() if p in number] for block in order]
    parent: list[int] = [0] + [-1] * (len(order) - 1)
    changed = True
    while changed:
        changed = False
        for index in range(1, len(order)):
            common, *others = sorted(
                (p for p in predecessors[index] if parent[p] >= 0), reverse=True
            )
            for other in others:
                while common != other:
                    if common > other:
                        common = parent[common]
                    else:
                        other = parent[other]
            changed |= parent[index] != common
            parent[index] = common
    return {block: order[parent[index]] for index, block in enumerate(order)}
