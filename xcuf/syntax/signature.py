"""The key under which the printer and the verifier reuse their work on alike ops."""

# pyright: reportPrivateUsage=false

from collections.abc import Hashable

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

LABELS = ("bindc_name", "uniq_name")
"""The names of Fortran variables. They are what sets most ops apart from all earlier ones."""


def op_signature(op: Operation) -> tuple[Hashable, ...]:
    """Equal for ops of one class whose types, properties and attributes are the same objects.

    Identities are far cheaper to hash than attributes, and the parser gives equal text the same
    object. A key means something only while the op that it came from is alive and unchanged.
    """
    properties, attributes = op.properties, op.attributes
    return (
        type(op),
        *properties,
        *map(id, properties.values()),
        None,
        *attributes,
        *map(id, attributes.values()),
        None,
        *[id(value._type) for value in op._operands],
        None,
        *[id(value._type) for value in op.results],
    )


def without_labels(op: Operation, signature: tuple[Hashable, ...]) -> Hashable:
    """A signature that ignores which names the op's labels hold."""
    labels = (op.properties.get(name) for name in LABELS)
    ignored = {id(label) for label in labels if type(label) is StringAttr and label.data}
    return tuple([LABELS if part in ignored else part for part in signature])
