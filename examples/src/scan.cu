#include <cub/device/device_scan.cuh>

// With null scratch space, it only says how much it needs.
cudaError_t row_offsets(const int* lengths, int* offsets, int rows, void* scratch, size_t& scratch_bytes) {
  return cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, lengths, offsets, rows);
}
