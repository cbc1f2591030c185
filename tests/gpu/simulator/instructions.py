"""The instructions that the simulator has beyond those of xcuf's CPU back end."""

import re

REGISTERS = {
    **{
        f"%{name}.{axis}": f"cluster_special(R_{name}, {number})"
        for name in ("clusterid", "nclusterid", "cluster_ctaid", "cluster_nctaid")
        for number, axis in enumerate("xyz")
    },
    **{f"%cluster_{n}": f"cluster_special(R_cluster_{n}, 0)" for n in ("ctarank", "nctarank")},
}
# By the opcode without its types.
STATEMENTS = {
    "barrier.cluster.arrive": "cluster_arrive();",
    "barrier.cluster.wait": "cluster_wait();",
    "mapa": "{0} = map_shared({1}, {2});",
    "mbarrier.init.shared": "phase_init({0}, {1});",
    "mbarrier.arrive.shared": "{0} = phase_arrive({1});",
    "mbarrier.expect_tx.relaxed.cta.shared::cta": "phase_expect({0}, {1});",
    "mbarrier.try_wait.shared": "{0} = phase_is_over({1}, {2});",
    "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes": (
        "bulk_load({0}, {1}, {2}, {3});"
    ),
    "cp.async.bulk.global.shared::cta.bulk_group": "bulk_store({0}, {1}, {2});",
    "cp.async.bulk.commit_group": ";",
    "cp.async.bulk.wait_group": ";",
    "fence.proxy.async.shared::cta": ";",
}


def _matrices(words, operands):
    action, layouts = words[0], [int(each == "row") for each in words if each in ("row", "col")]
    shape = next(filter(None, (re.fullmatch(r"m(\d+)n(\d+)k(\d+)", each) for each in words)))
    m, n, k = shape.groups()
    sizes = [int(each[-2:]) // 8 for each in words if re.fullmatch(r"t?f\d+", each)]
    lines = []

    def fragment(use, registers, size, by_rows=0):
        lines.append(f"u64 {use}[] = {{{', '.join(registers)}}};")
        extents = {"a": f"{m}, {k}", "b": f"{k}, {n}"}.get(use, f"{m}, {n}")
        is_sum = int(use in "cd")
        return f"(fragment){{{use}, {len(registers)}, {size}, {extents}, {by_rows}, {is_sum}}}"

    if action == "mma":
        sizes = sizes if len(sizes) == 4 else [sizes[0], 2, 2, sizes[1]]
        parts = map(fragment, "dabc", operands, sizes, [0, *layouts, 0])
        result, code = "d", f"multiply_matrices({', '.join(parts)});"
    else:
        registers, address = operands[:2] if action == "load" else operands[1::-1]
        result, part = words[1], fragment(words[1], registers, *sizes, *layouts)
        code = f"move_matrix({part}, {address}, {operands[2]}, {int(action == 'store')});"
    targets = [] if action == "store" else operands[0]
    results = (f"{target} = {result}[{index}];" for index, target in enumerate(targets))
    return f"{{ {' '.join([*lines, code, *results])} }}"


def statement(opcode, operands):
    """None for any other instruction."""
    if opcode.startswith("wmma."):
        return _matrices(opcode.split(".")[1:], operands)
    template = STATEMENTS.get(re.sub(r"\.[usb]\d+$", "", opcode))
    return template and template.format(*operands)
