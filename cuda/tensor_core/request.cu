#include "tensor_core/request.cuh"

#include "common/failure.h"
#include "common/options.h"

#include <algorithm>
#include <sstream>

namespace
{

/* `lead` begins the list of names in the message. */
const char *check_name(const std::vector<std::string> &names, const std::string &name,
                       const char *lead)
{
    if (std::find(names.begin(), names.end(), name) != names.end())
        return nullptr;
    std::string known;
    for (const std::string &each : names)
        known += (known.empty() ? "" : ", ") + each;
    return fail("%s %s; not '%s'", lead, known.c_str(), name.c_str());
}

} // namespace

const char *parse_request(const char *text, const std::vector<std::string> &kernel_names,
                          Request &request)
{
    backend_option options[] = {{"kernel", "auto"}, {"split", "auto"}, {"without", ""}};
    TRY(options_parse(text, options, sizeof options / sizeof *options));
    std::string kernel = options[0].value, split = options[1].value;
    if (split != "auto")
        TRY(option_count(&options[1], &request.splits));
    request.kernels = {kernel_names.begin(), kernel_names.end()};
    if (kernel != "auto") {
        TRY(check_name(kernel_names, kernel, "kernel is one of auto,"));
        request.kernels = {kernel};
    }
    std::istringstream unwanted(options[2].value);
    for (std::string name; std::getline(unwanted, name, '+');) {
        TRY(check_name(kernel_names, name, "without joins with +"));
        request.kernels.erase(name);
    }
    return nullptr;
}
