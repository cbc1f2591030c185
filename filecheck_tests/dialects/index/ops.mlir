// RUN: %roundtrip
// Every op.
module {
  func.func @ops(%arg0: i32, %arg1: index) {
    %0 = index.casts %arg0 : i32 to index
    %1 = index.castu %arg1 : index to i64
    %idx3 = index.constant 3
    %idx-1 = index.constant -1
    return
  }
}

