/* The processor's name, by which results from different machines are told apart. */
#ifndef RUNNER_PROCESSOR_NAME_H
#define RUNNER_PROCESSOR_NAME_H

#include "base/text.h"

#include <hwloc.h>

short_text processor_name(hwloc_topology_t topology);

#endif
