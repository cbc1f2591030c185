"""The key under which the printer and the verifier reuse their work on alike ops."""

# pyright: reportPrivateUsage=false

from collections.abc import Hashable

from xdsl.ir import Operation


def op_signature(op: Operation) -> Hashable:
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
