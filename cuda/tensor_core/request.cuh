/* The options of the tensor-core backends. What they leave open is tuned. */
#ifndef CUDA_TENSOR_CORE_REQUEST_CUH
#define CUDA_TENSOR_CORE_REQUEST_CUH

#include <set>
#include <string>
#include <vector>

struct Request {
    std::set<std::string> kernels; /* that may be used */
    int splits = 0;                /* 0 for any */
};

const char *parse_request(const char *text, const std::vector<std::string> &kernel_names,
                          Request &request);

#endif
