"""Module files with CUDA components can be read back, by Flang alone too."""

import pytest
from tool_runs import output_of

from xcuf.compiler.module_files import device_components

pytestmark = [pytest.mark.flang, pytest.mark.cc]

SOURCE = """\
module inner
  type part
    real, device, allocatable :: on_device(:)
    real, managed, allocatable :: anywhere(:)
  end type
end module
module outer
  use inner
  type, extends(part) :: whole
    integer, device, pointer, private :: view(:) => null()
  end type
end module
"""


def test_checksums_and_attributes(tmp_path):
    (tmp_path / "types.cuf").write_text(SOURCE)
    (tmp_path / "user.cuf").write_text(
        "use outer\ntype(whole) :: w\nallocate(w%anywhere(2))\nend\n"
    )
    output_of("xcuf", "-c", "types.cuf", cwd=tmp_path)
    fir = output_of("flang", "-fc1", "-emit-fir", "user.cuf", "-o", "-", cwd=tmp_path)
    assert "data_attr = #cuf.cuda<managed>" in fir
    assert [*device_components(fir.encode(), [tmp_path])] == [
        "_QMinnerTpart.on_device",
        "_QMouterTwhole.view",
    ]
