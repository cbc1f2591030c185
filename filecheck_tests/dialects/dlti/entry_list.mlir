// RUN: xcuf-opt %s | filecheck %s
// Older versions of MLIR print a list of `dl_entry`. It is read, and printed as MLIR 22 does.

// CHECK: #dlti.dl_spec<i64 = dense<64> : vector<2xi64>, "dlti.endianness" = "little">
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<i64, dense<64> : vector<2xi64>>, #dlti.dl_entry<"dlti.endianness", "little">>} {
}
