// Loaded into a CUDA program through CUDA_INJECTION64_PATH. Into the folder CULENS_LAUNCH_LOG it writes each cubin
// that the program loads, and a line of JSON for the first launch of each kernel.

#include <cuda.h>
#include <cupti.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>
#include <string>
#include <vector>

namespace {

std::string logFile(const std::string& name) { return std::getenv("CULENS_LAUNCH_LOG") + ("/" + name); }

bool isDevicePointer(CUdeviceptr value) {
  unsigned type = 0;
  return cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, value) == CUDA_SUCCESS;
}

void logLaunch(const char* name, CUfunction function, const CUlaunchConfig& config, void** arguments) {
  static std::set<std::string> seen;
  if (name == nullptr || arguments == nullptr || !seen.insert(name).second)
    return;
  std::vector<unsigned char> bytes;
  std::size_t offset = 0;
  std::size_t size = 0;
  // The runtime passes a CUkernel in place of a CUfunction.
  for (std::size_t index = 0;
       cuKernelGetParamInfo(reinterpret_cast<CUkernel>(function), index, &offset, &size) == CUDA_SUCCESS ||
       cuFuncGetParamInfo(function, index, &offset, &size) == CUDA_SUCCESS;
       ++index) {
    bytes.resize(offset + size);
    std::memcpy(&bytes[offset], arguments[index], size);
  }
  std::ofstream log(logFile("launches.jsonl"), std::ios::app);
  log << R"({"mangled": ")" << name << R"(", "grid": [)" << config.gridDimX << ',' << config.gridDimY << ','
      << config.gridDimZ << R"(], "block": [)" << config.blockDimX << ',' << config.blockDimY << ','
      << config.blockDimZ << R"(], "dynamic_shared": )" << config.sharedMemBytes << R"(, "parameters": [)";
  for (std::size_t at = 0; at < bytes.size(); ++at)
    log << (at == 0 ? "" : ",") << int{bytes[at]};
  log << R"(], "pointers": [)";
  const char* comma = "";
  for (std::size_t at = 0; at + sizeof(CUdeviceptr) <= bytes.size(); at += sizeof(CUdeviceptr)) {
    CUdeviceptr value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    if (isDevicePointer(value)) {
      log << comma << at;
      comma = ",";
    }
  }
  log << "]}\n";
}

void onEvent(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    const auto* resource = static_cast<const CUpti_ResourceData*>(data);
    const auto* module = static_cast<const CUpti_ModuleResourceData*>(resource->resourceDescriptor);
    std::ofstream(logFile(std::to_string(module->moduleId) + ".cubin"), std::ios::binary)
        .write(module->pCubin, static_cast<std::streamsize>(module->cubinSize));
    return;
  }
  const auto* call = static_cast<const CUpti_CallbackData*>(data);
  if (call->callbackSite != CUPTI_API_EXIT)
    return;
  if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx) {
    const auto* launch = static_cast<const cuLaunchKernelEx_params*>(call->functionParams);
    logLaunch(call->symbolName, launch->f, *launch->config, launch->kernelParams);
    return;
  }
  const auto* launch = static_cast<const cuLaunchKernel_params*>(call->functionParams);
  logLaunch(call->symbolName, launch->f,
            {launch->gridDimX, launch->gridDimY, launch->gridDimZ, launch->blockDimX, launch->blockDimY,
             launch->blockDimZ, launch->sharedMemBytes},
            launch->kernelParams);
}

} // namespace

extern "C" int InitializeInjection() { // NOLINT(readability-identifier-naming): the driver calls this name.
  CUpti_SubscriberHandle subscriber = nullptr;
  cuptiSubscribe(&subscriber, onEvent, nullptr);
  cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx);
  return 1;
}
