// What a kernel's threads do together.

#ifndef TERCET_KERNELS_SIM_WARP_H_
#define TERCET_KERNELS_SIM_WARP_H_

#include <cuda_runtime.h>

#include <cstdint>

#include "kernels/dtype.h"

namespace tercet::sim {

struct Registers {
  uint32_t words[6];
};

// Ends the kernel with a sticky error.
[[noreturn]] void Trap(cudaError_t error, const char* why);

// Waits for the whole warp to reach the same `site`, and returns the registers of its 32 lanes.
// They stay valid until this lane's next exchange.
const Registers* Exchange(int site, Registers mine);
unsigned LaneId();

// This thread's asynchronous copies to shared memory. PopCopy gives nulls when there are no more.
struct SharedCopy {
  void* to;
  const void* from;
};
void PushCopy(SharedCopy copy);
SharedCopy PopCopy();

// Counts the block as one that did work.
void NoteWork();

// PTX's mma.m16n8k16. The operands are a's four registers, then b's two.
void MultiplyAdd(DType type, float (&sum)[4], Registers operands);

// PTX's ldmatrix.x4. `row` holds the 16 bytes at this lane's address.
void LoadMatrices(bool transposed, uint32_t (&out)[4], Registers row);

}  // namespace tercet::sim

#endif  // TERCET_KERNELS_SIM_WARP_H_
