// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

// expected-error@+1 {{duplicate}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i8 = 1, i8 = 2>} {}

// -----

// expected-error@+1 {{empty string as DLTI key is not allowed}}
module attributes {dlti.map = #dlti.map<"" = 1>} {}
