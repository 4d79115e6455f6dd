#include "render/json_shim.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstring>
#include <sstream>

using Run = benchmark::BenchmarkReporter::Run;

struct json_reporter {
    std::ostringstream text;
    benchmark::JSONReporter reporter;
    int64_t entries = 0;
};

namespace
{

// Version 1.8 of the library renamed these members. The overload that does not compile drops out.
template <typename AnyRun>
auto mark_failed(AnyRun &run, const char *cause) -> decltype(run.error_message.clear())
{
    run.error_occurred = true;
    run.error_message = cause;
}

template <typename AnyRun>
auto mark_failed(AnyRun &run, const char *cause) -> decltype(run.skip_message.clear())
{
    constexpr int skipped_with_error = 2;
    run.skipped = static_cast<decltype(run.skipped)>(skipped_with_error);
    run.skip_message = cause;
}

Run with_time(Run run, const json_entry &entry, double seconds)
{
    // The worker's time stands for both, since compare.py divides by each.
    run.real_accumulated_time = seconds * static_cast<double>(run.iterations);
    run.cpu_accumulated_time = run.real_accumulated_time;
    run.counters["flops_per_second"] = entry.flops / seconds;
    run.counters["bytes_per_second"] = entry.bytes / seconds;
    return run;
}

Run median_of(Run run, const json_entry &entry)
{
    std::vector<double> sorted(entry.samples, entry.samples + entry.sample_count);
    std::sort(sorted.begin(), sorted.end());
    run.run_type = Run::RT_Aggregate;
    run.aggregate_name = "median";
    run.iterations = entry.sample_count;
    return with_time(run, entry, (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2);
}

} // namespace

json_reporter *json_reporter_open(const char *const *context)
{
    for (; *context; context += 2)
        benchmark::AddCustomContext(context[0], context[1]);
    benchmark::BenchmarkReporter::Context::executable_name = "convrig";
    auto *self = new json_reporter;
    self->reporter.SetOutputStream(&self->text);
    self->reporter.ReportContext(benchmark::BenchmarkReporter::Context());
    return self;
}

void json_reporter_add(json_reporter *self, const json_entry *entry)
{
    Run run;
    run.run_name.function_name = entry->name;
    run.report_label = entry->label;
    run.family_index = self->entries++;
    run.per_family_instance_index = 0;
    run.repetition_index = 0;
    run.repetitions = std::max(entry->sample_count, 1);
    run.iterations = entry->calls;
    run.time_unit = benchmark::kMicrosecond;
    if (entry->failure)
        mark_failed(run, entry->failure);

    std::vector<Run> runs;
    for (; run.repetition_index < entry->sample_count; run.repetition_index++)
        runs.push_back(with_time(run, *entry, entry->samples[run.repetition_index]));
    runs.push_back(entry->sample_count ? median_of(run, *entry) : run);
    self->reporter.ReportRuns(runs);
}

char *json_reporter_close(json_reporter *self)
{
    self->reporter.Finalize();
    char *text = strdup(self->text.str().c_str());
    delete self;
    return text;
}
