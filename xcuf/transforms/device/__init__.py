"""What every form of device code goes through."""

PASSES = (
    "forward-temporaries",
    "infer-warp-masks",
    "lower-cache-hints",
    "lower-registration",
    "measure-kernels",
    "raise-device-ops",
    "partition-kernels",
    "select-module",
    "select-part",
    "split-device-module",
    "strip-cuda",
)
