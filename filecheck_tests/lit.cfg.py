"""Configuration for lit. Run `lit filecheck_tests` where xcuf is installed."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

import lit.formats

config = globals()["config"]
root = Path(__file__).parent

config.name = "xcuf"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".fir"]
config.test_source_root = str(root)
config.test_exec_root = str(root.parent / "build" / "lit")
config.environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
config.substitutions.append(
    ("%roundtrip", shlex.join([sys.executable, str(root / "roundtrip.py")]) + ' "%s"')
)
config.recursiveExpansionLimit = 2
