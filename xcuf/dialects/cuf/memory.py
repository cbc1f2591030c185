"""Allocating, freeing, addressing and copying memory that the device can see."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import IntegerAttr, StringAttr, SymbolRefAttr, UnitAttr, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.cuf_attrs import DataAttr, DataKind, TransferAttr, TransferKind
from xcuf.dialects.fir.constraints import (
    AnyIntegerType,
    AnyReferenceLike,
    AnyRefOrBoxType,
    AnyShapeOrShiftType,
    IsReference,
)
from xcuf.dialects.fir.type_queries import is_box, is_box_like, is_ref_like, is_trivial, unwrap_ref
from xcuf.dialects.fir.types import BoxType, ReferenceType
from xcuf.syntax.constraints import I64_ATTR, TYPE_ATTR
from xcuf.syntax.hooks import UNIT
from xcuf.syntax.op import MlirOp
from xcuf.syntax.symbols import SymbolTables


def verify_stream(stream: SSAValue | None) -> None:
    if stream and isinstance(stream.type, ReferenceType) and stream.type.element_type != i64:
        raise VerifyException("stream is expected to be an i64 reference")


def _verify_allocated_kind(attr: DataAttr) -> None:
    if attr.data is DataKind.CONSTANT:
        raise VerifyException("expect device, managed, pinned or unified cuda attribute")


def _verify_errmsg(errmsg: SSAValue | None, has_stat: UnitAttr | None) -> None:
    if errmsg is not None and not isinstance(unwrap_ref(errmsg.type), BoxType):
        raise VerifyException("expect errmsg to be a reference to/or a box type value")
    if errmsg is not None and has_stat is None:
        raise VerifyException("expect stat attribute when errmsg is provided")


def _names(uniq_name: str | None, bindc_name: str | None) -> dict[str, Attribute]:
    names = {"uniq_name": uniq_name, "bindc_name": bindc_name}
    return {key: StringAttr(name) for key, name in names.items() if name}


def _flags(**flags: bool) -> dict[str, Attribute]:
    return {name: UNIT for name, is_set in flags.items() if is_set}


@irdl_op_definition
class AllocOp(MlirOp):
    """Allocates a host procedure's local variable in device, managed or pinned memory."""

    name = "cuf.alloc"

    typeparams = var_operand_def(AnyIntegerType)
    shape = var_operand_def(AnyIntegerType)
    in_type = prop_def(TYPE_ATTR)
    uniq_name = opt_prop_def(StringAttr)
    bindc_name = opt_prop_def(StringAttr)
    data_attr = prop_def(DataAttr)
    result = result_def(IsReference)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = """
        $in_type (`(` $typeparams^ `:` type($typeparams) `)`)? (`,` $shape^ `:` type($shape))?
        attr-dict `->` type($result)
    """

    def __init__(
        self,
        in_type: Attribute,
        kind: DataKind,
        *,
        shape: Sequence[SSAValue] = (),
        typeparams: Sequence[SSAValue] = (),
        uniq_name: str | None = None,
        bindc_name: str | None = None,
    ) -> None:
        names = _names(uniq_name, bindc_name)
        super().__init__(
            operands=[typeparams, shape],
            properties={"in_type": in_type, "data_attr": DataAttr(kind), **names},
            result_types=[ReferenceType(in_type)],
        )

    def verify_(self) -> None:
        _verify_allocated_kind(self.data_attr)


@irdl_op_definition
class FreeOp(MlirOp):
    """Frees what `cuf.alloc` allocated."""

    name = "cuf.free"

    devptr = operand_def(AnyReferenceLike)
    data_attr = prop_def(DataAttr)

    assembly_format = "$devptr `:` type($devptr) attr-dict"

    def __init__(self, devptr: SSAValue, kind: DataKind) -> None:
        super().__init__(operands=[devptr], properties={"data_attr": DataAttr(kind)})

    def verify_(self) -> None:
        _verify_allocated_kind(self.data_attr)


@irdl_op_definition
class AllocateOp(MlirOp):
    """The ALLOCATE statement, for a descriptor whose bounds are set. It gives the status."""

    name = "cuf.allocate"

    box = operand_def(IsReference)
    errmsg = opt_operand_def(AnyRefOrBoxType)
    stream = opt_operand_def(IsReference)
    pinned = opt_operand_def(AnyRefOrBoxType)
    source = opt_operand_def(AnyRefOrBoxType)
    data_attr = opt_prop_def(DataAttr)
    has_stat = opt_prop_def(UnitAttr, prop_name="hasStat")
    has_double_descriptor = opt_prop_def(UnitAttr, prop_name="hasDoubleDescriptor")
    pointer = opt_prop_def(UnitAttr)
    device_source = opt_prop_def(UnitAttr)
    result = result_def(AnyIntegerType)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = """
        $box `:` type($box)
        (`source` `(` $source^ `:` type($source) `)`)?
        (`errmsg` `(` $errmsg^ `:` type($errmsg) `)`)?
        (`stream` `(` $stream^ `:` type($stream) `)`)?
        (`pinned` `(` $pinned^ `:` type($pinned) `)`)?
        attr-dict `->` type($result)
    """

    def __init__(
        self,
        box: SSAValue,
        kind: DataKind | None,
        *,
        errmsg: SSAValue | None = None,
        stream: SSAValue | None = None,
        pinned: SSAValue | None = None,
        source: SSAValue | None = None,
        has_stat: bool = False,
        has_double_descriptor: bool = False,
        pointer: bool = False,
        device_source: bool = False,
    ) -> None:
        flags = _flags(
            hasStat=has_stat,
            hasDoubleDescriptor=has_double_descriptor,
            pointer=pointer,
            device_source=device_source,
        )
        super().__init__(
            operands=[box, errmsg, stream, pinned, source],
            properties={"data_attr": None if kind is None else DataAttr(kind), **flags},
            result_types=[i32],
        )

    def verify_(self) -> None:
        if self.pinned is not None and self.stream is not None:
            raise VerifyException("pinned and stream cannot appears at the same time")
        if not is_box(unwrap_ref(self.box.type)):
            raise VerifyException("expect box to be a reference to a class or box type value")
        if self.source is not None and not is_box(unwrap_ref(self.source.type)):
            raise VerifyException("expect source to be a reference to/or a class or box type value")
        _verify_errmsg(self.errmsg, self.has_stat)
        verify_stream(self.stream)


@irdl_op_definition
class DeallocateOp(MlirOp):
    """The DEALLOCATE statement. It gives the status."""

    name = "cuf.deallocate"

    box = operand_def(IsReference)
    errmsg = opt_operand_def(AnyRefOrBoxType)
    data_attr = prop_def(DataAttr)
    has_stat = opt_prop_def(UnitAttr, prop_name="hasStat")
    has_double_descriptor = opt_prop_def(UnitAttr, prop_name="hasDoubleDescriptor")
    pointer = opt_prop_def(UnitAttr)
    result = result_def(AnyIntegerType)

    assembly_format = """
        $box `:` type($box) (`errmsg` `(` $errmsg^ `:` type($errmsg) `)`)?
        attr-dict `->` type($result)
    """

    def __init__(
        self,
        box: SSAValue,
        kind: DataKind,
        *,
        errmsg: SSAValue | None = None,
        has_stat: bool = False,
        has_double_descriptor: bool = False,
        pointer: bool = False,
    ) -> None:
        flags = _flags(hasStat=has_stat, hasDoubleDescriptor=has_double_descriptor, pointer=pointer)
        super().__init__(
            operands=[box, errmsg],
            properties={"data_attr": DataAttr(kind), **flags},
            result_types=[i32],
        )

    def verify_(self) -> None:
        if not is_box(unwrap_ref(self.box.type)):
            raise VerifyException("expect box to be a reference to class or box type value")
        _verify_errmsg(self.errmsg, self.has_stat)


@irdl_op_definition
class SyncDescriptorOp(MlirOp):
    """Copies a module variable's descriptor from the host to its twin on the device."""

    name = "cuf.sync_descriptor"

    global_name = prop_def(SymbolRefAttr, prop_name="globalName")

    assembly_format = "$globalName attr-dict"

    def __init__(self, global_name: str) -> None:
        super().__init__(properties={"globalName": SymbolRefAttr(global_name)})


@irdl_op_definition
class DataTransferOp(MlirOp):
    """An assignment that has device data on one side, or on both."""

    name = "cuf.data_transfer"

    src = operand_def()
    dst = operand_def(AnyRefOrBoxType)
    shape = opt_operand_def(AnyShapeOrShiftType)
    transfer_kind = prop_def(TransferAttr)

    assembly_format = """
        $src `to` $dst (`,` $shape^ `:` type($shape))? attr-dict `:` type($src) `,` type($dst)
    """

    def __init__(
        self, src: SSAValue, dst: SSAValue, kind: TransferKind, shape: SSAValue | None = None
    ) -> None:
        super().__init__(
            operands=[src, dst, shape], properties={"transfer_kind": TransferAttr(kind)}
        )

    def verify_(self) -> None:
        src, dst = self.src.type, self.dst.type
        if self.shape is not None and not is_ref_like(src) and not is_ref_like(dst):
            raise VerifyException("shape can only be specified on data transfer with references")

    def verify_in_context(self, symbols: SymbolTables) -> None:
        src, dst, source = self.src.type, self.dst.type, self.src.owner
        is_constant = isinstance(source, Operation) and source.name.endswith(".constant")
        if not (is_ref_like(src) or is_box_like(src) or (is_trivial(src) and is_constant)):
            raise VerifyException(
                "expect src and dst to be references or descriptors or src to be a constant: "
                f"'{src}' - '{dst}'"
            )


@irdl_op_definition
class DeviceAddressOp(MlirOp):
    """The address of a module variable's twin on the device."""

    name = "cuf.device_address"

    host_symbol = prop_def(SymbolRefAttr, prop_name="hostSymbol")
    result = result_def(ReferenceType)

    assembly_format = "$hostSymbol attr-dict `->` stripped(type($result))"

    def __init__(self, host_symbol: str, type: Attribute) -> None:
        super().__init__(properties={"hostSymbol": SymbolRefAttr(host_symbol)}, result_types=[type])


@irdl_op_definition
class SharedMemoryOp(MlirOp):
    """The address of a variable in the block's shared memory, at a byte offset once laid out."""

    name = "cuf.shared_memory"

    typeparams = var_operand_def(AnyIntegerType)
    shape = var_operand_def(AnyIntegerType)
    offset = opt_operand_def(AnyIntegerType)
    in_type = prop_def(TYPE_ATTR)
    uniq_name = opt_prop_def(StringAttr)
    bindc_name = opt_prop_def(StringAttr)
    alignment = opt_prop_def(I64_ATTR)
    is_static = opt_prop_def(UnitAttr, prop_name="isStatic")
    result = result_def(IsReference)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = """
        (`[` $offset^ `:` type($offset) `]`)? $in_type
        (`(` $typeparams^ `:` type($typeparams) `)`)? (`,` $shape^ `:` type($shape))?
        (`align` $alignment^)? attr-dict `->` type($result)
    """
    traits = traits_def(Pure())

    def __init__(
        self,
        in_type: Attribute,
        *,
        shape: Sequence[SSAValue] = (),
        typeparams: Sequence[SSAValue] = (),
        offset: SSAValue | None = None,
        uniq_name: str | None = None,
        bindc_name: str | None = None,
        alignment: int | None = None,
        is_static: bool = False,
    ) -> None:
        super().__init__(
            operands=[typeparams, shape, offset],
            properties={
                "in_type": in_type,
                "alignment": None if alignment is None else IntegerAttr(alignment, i64),
                **_names(uniq_name, bindc_name),
                **_flags(isStatic=is_static),
            },
            result_types=[ReferenceType(in_type)],
        )
