// RUN: xcuf-opt --verify-diagnostics --cuf-add-constructor %s

// expected-error@+1 {{data layout attribute is required}}
module {
}
