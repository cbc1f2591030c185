"""Whichever way a descriptor reaches a launch, the device can read it, and none is leaked.

Each route is lowered, launch and all, and run against a double of the runtime.
"""

import re
from pathlib import Path

import pytest
from lowered_code import OWN_PASSES, object_of
from tool_runs import output_of

import xcuf

pytestmark = [pytest.mark.flang, pytest.mark.cc]

MODULE = """
!box = !fir.box<!fir.array<?xf32>>
!variable = !fir.ref<!box>
!data = !fir.ref<!fir.array<?xf32>>
module attributes {gpu.container_module} {
  gpu.binary @cuda_device_mod [#gpu.object<#nvvm.target, "">]
  func.func private @kernel(!box)
  func.func @same(%box: !box) -> !box {
    return %box : !box
  }
  func.func @launch_it(%box: !box) {
    %1 = arith.constant 1 : index
    LAUNCH(%box : !box)
    return
  }
  func.func @route(%dummy: !box ATTRIBUTES, %variable: !variable ATTRIBUTES,
                   %data: !data, %trips: index) {
    %1 = arith.constant 1 : index
    %5 = arith.constant 5 : index
    %shape = fir.shape %5 : (index) -> !fir.shape<1>
    %is_long = arith.cmpi sgt, %trips, %5 : index
    fir.do_loop %i = %1 to %trips step %1 {
      %new = fir.embox %data(%shape) : (!data, !fir.shape<1>) -> !box
      ROUTE
    }
    return
  }
}
"""
LAUNCH = (
    r"gpu.launch_func @cuda_device_mod::@kernel blocks in (%1, %1, %1) threads in (%1, %1, %1) "
    r"args(\1) {cuf.proc_attr = #cuf.cuda_proc<global>}"
)

# The code, and the extent that the kernel sees: 5 for a new descriptor, and 9 for the caller's.
ROUTES = {
    "new": ("LAUNCH(%new : !box)", 5),
    "dummy": ("LAUNCH(%dummy : !box)", 9),
    "variable": ("LAUNCH(%variable : !variable)", 9),
    "reboxed": ("%b = fir.rebox %dummy : (!box) -> !box  LAUNCH(%b : !box)", 9),
    "loaded": ("%b = fir.load %variable : !variable  LAUNCH(%b : !box)", 9),
    "declared": ('%b = fir.declare %new {uniq_name = "a"} : (!box) -> !box  LAUNCH(%b : !box)', 5),
    "converted": (
        "%b = fir.convert %dummy : (!box) -> !fir.box<none>  LAUNCH(%b : !fir.box<none>)",
        9,
    ),
    "selected": ("%b = arith.select %is_long, %dummy, %new : !box  LAUNCH(%b : !box)", 9),
    "merged": (
        "%b = fir.if %is_long -> !box { fir.result %new : !box } else { fir.result %dummy : !box }"
        "LAUNCH(%b : !box)",
        5,
    ),
    "stored": (
        "%v = fir.alloca !box  fir.store %new to %v : !variable  LAUNCH(%v : !variable)",
        5,
    ),
    "component": (
        """%t = fir.alloca tuple<i32, !box>
        %second = arith.constant 1 : i32
        %v = fir.coordinate_of %t, %second : (!fir.ref<tuple<i32, !box>>, i32) -> !variable
        fir.store %new to %v : !variable
        LAUNCH(%v : !variable)""",
        5,
    ),
    "returned": ("%b = fir.call @same(%new) : (!box) -> !box  LAUNCH(%b : !box)", 5),
    "passed on": ("fir.call @launch_it(%new) : (!box) -> ()", 5),
    "absent": ("%b = fir.absent !box  LAUNCH(%b : !box)", -1),
}


@pytest.fixture(scope="module")
def double(tmp_path_factory):
    result = tmp_path_factory.mktemp("double") / "double.o"
    output_of("cc", "-c", Path(__file__).with_name("launch_double.c"), "-o", result)
    return result


@pytest.mark.parametrize("attributes", ["", "{cuf.data_attr = #cuf.cuda<device>}"], ids=bool)
@pytest.mark.parametrize("name", ROUTES)
def test_route(name, attributes, double, tmp_path):
    route, extent = ROUTES[name]
    text = MODULE.replace("ROUTE", route).replace("ATTRIBUTES", attributes)
    module = xcuf.parse(re.sub(r"LAUNCH\((.*?)\)", LAUNCH, text))
    xcuf.run_passes(module, OWN_PASSES, "cuf-gpu-convert-to-llvm")
    module.body.block.erase_op(module.body.block.first_op)  # The device's code.
    code = object_of(xcuf.to_text(module), tmp_path / "route", "fir-to-llvm-ir")
    output_of("cc", code, double, "-o", tmp_path / "route")
    assert output_of(tmp_path / "route").split() == [str(extent)] * 50
