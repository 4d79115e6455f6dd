#include "cli/options.h"

#include "base/csv_writer.h"
#include "model/needs.h"
#include "timing/statistics.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef enum {
    FLAG,
    TEXT,
    TEXTS,
    INTEGER,
    SEED,
    SECONDS,
    PERCENT,
    SHARD,
    WORD,
    WORDS,
    TAKES
} option_kind;

typedef struct {
    const char *name, *placeholder;
    unsigned commands;
    option_kind kind;
    size_t offset;
    const char *help;
    const named_value *words;
    int64_t least, most;
} option;

static const named_value reference_names[] = {
    {"auto", REFERENCE_AUTO}, {"fast", REFERENCE_FAST},         {"naive", REFERENCE_NAIVE},
    {"cuda", REFERENCE_CUDA}, {"checksum", REFERENCE_CHECKSUM}, {NULL, 0}};
static const named_value trials_names[] = {{"all", TRIALS_ALL}, {"few", TRIALS_FEW}, {NULL, 0}};
static const named_value cache_names[] = {{"warm", false}, {"cold", true}, {NULL, 0}};

static const named_value alignment_names[] = {{"line", false}, {"element", true}, {NULL, 0}};
static const named_value format_names[] = {{"npy", FORMAT_NPY}, {"raw", FORMAT_RAW}, {NULL, 0}};

static const named_value csv_style_names[] = {{"plain", CSV_PLAIN},
                                              {"excel", CSV_EXCEL},
                                              {"excel-semicolon", CSV_EXCEL_SEMICOLON},
                                              {NULL, 0}};

enum { SEED_TO_DRAW = -1 };

#define AT(field) offsetof(invocation, field)

static const option table[] = {
    {"--dir", "DIR", NIGHTLY, TEXT, AT(nightly.folder),
     .help = "keeps the nights, the baselines and the reports (results/nightly)"},
    {"--accept", NULL, NIGHTLY, FLAG, AT(nightly.accept),
     .help = "make tonight's build the baseline, if it passes"},
    {"--shards", "N", NIGHTLY, INTEGER, AT(nightly.shards), "run as a Slurm job array, and wait",
     .least = 1, .most = 9999},
    {"--sbatch", "--OPTION", NIGHTLY, TEXTS, AT(nightly.sbatch_options),
     .help = "for that array, such as --gpus=1; repeatable"},
    {"--case", "'{...}'", READS_CONFIGS, TEXTS, AT(inline_cases),
     .help = "a case, in a config's syntax; repeatable"},
    {"--dtype", "LIST", READS_CONFIGS | FUZZ, WORDS, AT(overrides.dtypes),
     "use these types: f32, f16, bf16, s8, u8, e4m3, e5m2", .words = dtype_names},
    {"--direction", "LIST", READS_CONFIGS | FUZZ, WORDS, AT(overrides.directions),
     "use these directions", .words = direction_names},
    {"--batch", "N", READS_CONFIGS, INTEGER, AT(overrides.batch), "replace every N", .least = 1,
     .most = INT64_MAX},
    {"--set", "'KEY: VALUE, ...'", READS_CONFIGS | FUZZ, TEXT, AT(overrides.settings),
     .help = "give every case these keys, as in 'scale: true, activation: silu'"},
    {"--trials", "all|few", VERIFY | RUN, WORD, AT(trials),
     "few makes about three calls a case, for a slow kernel (as the configs say)",
     .words = trials_names},
    {"--filter", "GLOB", READS_CONFIGS, TEXTS, AT(filters),
     .help = "take only the cases with such a name; repeatable"},
    {"--exclude", "GLOB", READS_CONFIGS, TEXTS, AT(exclusions),
     .help = "leave out the cases with such a name; repeatable"},
    {"--shard", "I/N", READS_CONFIGS, SHARD, AT(shard),
     .help = "take part I, from 0, of N parts of about equal cost"},
    {"--backend", "NAME[:OPTIONS]", RUNS_BACKENDS | KEEP, TEXTS, AT(backends.names),
     .help =
         "repeatable; 'NAME:kt={4,8},qt={1..3}' tries each combination (the plug-ins', else all "
         "available built-in ones)"},
    {"--plugin", "FILE.so|FILE.py", RUNS_BACKENDS | BACKENDS | KEEP, TEXTS, AT(backends.plugins),
     .help = "load your kernels; repeatable"},
    {"--all-plugins", NULL, RUNS_BACKENDS | KEEP, FLAG, AT(backends.all_plugins),
     .help = "as if --backend also named every backend of the plug-ins"},
    {"--exec", "'COMMAND {dir}'", RUNS_BACKENDS, TEXTS, AT(backends.commands),
     .help = "a backend that is a command, run on an exchange folder; not timed"},
    {"--out", "DIR", EXPORT | KEEP, TEXT, AT(out), .help = "the folder to write"},
    {"--layout", "LAYOUT", RUNS_BACKENDS | EXPORT | CHECK, WORD, AT(backends.files.layout),
     "of tensor files: nc1hwc0, nchw or nhwc (nc1hwc0; check reads case.yaml)",
     .words = layout_names},
    {"--format", "npy|raw", RUNS_BACKENDS | EXPORT, WORD, AT(backends.files.format),
     "of tensor files (npy)", .words = format_names},
    {"--math", "LIST", RUNS_BACKENDS | EXPORT | CHECK, WORDS, AT(backends.files.math),
     "declare for tensor files: tf32, late_bias, narrow_sum, transform, unordered, approx, "
     "fp8_sum, flush",
     .words = math_names},
    {"--takes", "LIST", RUNS_BACKENDS | EXPORT, TAKES, AT(backends.files.takes),
     .help = "more kinds of case, for --exec and for an exported suite: 3d, transposed, scale, "
             "silu, u8, ..."},
    {"--no-expected", NULL, EXPORT, FLAG, AT(no_expected), .help = "leave out expected.npy"},
    {"--relative-to", "NAME", RUN, TEXT, AT(backends.relative_to),
     .help = "run this backend too, and give speeds as multiples of its own"},
    {"--threads", "N", REPORTS | EXPORT, INTEGER, AT(threads),
     "(the physical cores that this process may use)", .least = 1, .most = CPU_SETSIZE},
    {"--device", "N", REPORTS | BACKENDS | KEEP, INTEGER, AT(backends.device_index),
     "the GPU to use (0)", .least = 0, .most = INT32_MAX},
    {"--align", "line|element", RUNS_BACKENDS, WORD, AT(misaligned),
     "element aligns tensors only to their type's size (line: 64 bytes, or 256 on a GPU)",
     .words = alignment_names},
    {"--seed", "N|random", RUNS_BACKENDS | EXPORT, SEED, AT(seed),
     "for the input values, and fuzz's shapes (2019)", .least = 0, .most = INT64_MAX},
    {"--timeout", "SECONDS", RUNS_BACKENDS | BACKENDS, SECONDS, AT(backends.timeout),
     .help = "for one call of a kernel (scaled to the case)"},
    {"--fail-fast", NULL, RUNS_BACKENDS, FLAG, AT(fail_fast),
     .help = "stop after the first case that fails"},
    {"--max-failures", "N", VERIFY | RUN, INTEGER, AT(max_failures),
     "skip a backend's other cases after N failures, or one timeout", .least = 1,
     .most = INT64_MAX},
    {"--max-seconds", "S", VERIFY | RUN, SECONDS, AT(max_seconds),
     .help = "skip a backend's other cases once it has taken S seconds"},
    {"--reference", "KIND", REPORTS | EXPORT, WORD, AT(reference),
     "fast, naive, cuda, checksum or auto (auto: cuda for large cases beside a GPU backend)",
     .words = reference_names},
    {"--repeat", "N", RUNS_BACKENDS, INTEGER, AT(repeats),
     "repeat calls N times, to hunt rare races", .least = 1, .most = INT32_MAX - 2},
    {"--shrink", NULL, VERIFY, FLAG, AT(shrink),
     .help = "cut failing cases down to the smallest that fails"},
    {"--cases", "N", FUZZ, INTEGER, AT(fuzz_cases), "stop after N shapes (1000)", .least = 1,
     .most = INT64_MAX},
    {"--seconds", "S", FUZZ, SECONDS, AT(fuzz_seconds), .help = "stop after S seconds"},
    {"--in-process", NULL, VERIFY, FLAG, AT(backends.in_process),
     .help = "run kernels in this process, for gdb or compute-sanitizer"},
    {"--rounds", "N", RUN, INTEGER, AT(rounds), "samples of each backend (6 to 21, by time)",
     .least = FEWEST_SAMPLES, .most = 1000000},
    {"--cache", "warm|cold", RUN, WORD, AT(cache),
     "cold empties the caches before each call (warm)", .words = cache_names},
    {"--known-failures", "FILE", REPORTS, TEXT, AT(known_failures),
     .help = "a YAML list of case, backend, dtype and reason: these may fail"},
    {"--baseline", "FILE|DIR", RUN, TEXTS, AT(backends.baselines),
     .help = "an earlier plug-in, install or kept baseline, to time alongside; repeatable"},
    {"--baseline-env", "NAME=VALUE", RUN, TEXTS, AT(backends.baseline_environment),
     .help = "set this for the baseline alone; repeatable"},
    {"--time-identical", NULL, RUN, FLAG, AT(backends.time_identical),
     .help = "time a baseline even if it is the same code"},
    {"--budget", "SECONDS", RUN, SECONDS, AT(budget),
     .help = "to compare one backend on one case (20, or 120 while a slowdown is in doubt)"},
    {"--threshold", "PERCENT", RUN | COMPARE, PERCENT, AT(threshold),
     .help = "a smaller change counts as none (nightly: 1, run: 3, compare: 10)"},
    {"--control", "BACKEND", COMPARE, TEXT, AT(control),
     .help = "divide by this backend's change, to cancel the machine's drift"},
    {"--from", "FORMAT", IMPORT, TEXT, AT(from),
     .help = "onnx, kernelbench, benchdnn, onednn, miopen, cudnn, torch-error, cutlass, akg or csv "
             "(told from the file)"},
    {"--input-shape", "[NAME=]SIZES", IMPORT, TEXTS, AT(input_shapes),
     .help = "of an ONNX model's input, such as 1,3,224,224; repeatable"},
    {"--fuse", NULL, IMPORT, FLAG, AT(fuse),
     .help = "join a model's batch norms, sums and activations to its convolutions"},
    {"--name", "TEXT", IMPORT, TEXT, AT(name), .help = "of the suite (the file's)"},
    {"--csv", "FILE", WRITES_CSV, TEXT, AT(csv), .help = "write the rows as CSV"},
    {"--csv-style", "STYLE", WRITES_CSV, WORD, AT(csv_style),
     "plain, or for a spreadsheet excel or excel-semicolon (plain)", .words = csv_style_names},
    {"--resume", NULL, VERIFY | RUN, FLAG, AT(resume),
     .help = "keep the cases that an interrupted --csv has, and run the rest"},
    {"--json", "FILE", REPORTS, TEXT, AT(json), .help = "write Google Benchmark's JSON"},
    {"--rows", "FILE", REPORTS, TEXT, AT(rows), .help = "write the CSV's rows as JSON lines"},
    {"--html", "FILE", SUMMARISES, TEXT, AT(html), .help = "write a page that needs no network"},
    {"--junit", "FILE", SUMMARISES, TEXT, AT(junit), .help = "write JUnit XML, for a CI server"},
    {"--markdown", "FILE", SUMMARISES, TEXT, AT(markdown),
     .help = "write a summary for a pull request"},
    {"--dispatch", "FILE.json|FILE.h", RUN | MERGE | REPORT, TEXTS, AT(dispatch),
     .help = "write each layer's fastest options, as JSON or a C header; repeatable"},
    {"--label", "TEXT", REPORTS | KEEP, TEXT, AT(label),
     .help = "is stored with what is written: a commit, say (nightly: git describe)"},
    {"--verbose", NULL, REPORTS | COMPARE | IMPORT, FLAG, AT(verbose),
     .help = "list every row, failure and note, however many there are"},
    {"--help", NULL, ~0u, FLAG, AT(help), .help = "print this"},
};

static bool read_integer(const option *which, const char *text, int64_t *value, error *err)
{
    if (text_to_integer(text, value) && *value >= which->least && *value <= which->most)
        return true;
    return error_fail(err, "'%s' is not a whole number from %" PRId64 " to %" PRId64, text,
                      which->least, which->most);
}

static bool read_seed(const option *which, const char *text, int64_t *seed, error *err)
{
    if (strcasecmp(text, "random") == 0) {
        *seed = SEED_TO_DRAW;
        return true;
    }
    return read_integer(which, text, seed, err) ||
           error_fail(err, "'%s' is neither `random` nor a whole number from 0 to %" PRId64, text,
                      which->most);
}

static bool read_seconds(const char *text, double *value, error *err)
{
    char *end;
    *value = strtod(text, &end);
    return (*end == '\0' && *value > 0 && isfinite(*value)) ||
           error_fail(err, "'%s' is not a number of seconds above 0", text);
}

static bool read_percent(const char *text, double *fraction, error *err)
{
    char *end;
    *fraction = strtod(text, &end) / 100;
    return ((*end == '\0' || strcmp(end, "%") == 0) && *fraction > 0 && isfinite(*fraction)) ||
           error_fail(err, "'%s' is not a percentage above 0, such as 3 or 2.5%%", text);
}

static bool read_shard(const char *text, shard_choice *shard, error *err)
{
    enum { MOST_SHARDS = 10000 };
    const char *slash = strchr(text, '/');
    if (!slash ||
        !text_to_integer(text_short("%.*s", (int)(slash - text), text).text, &shard->index) ||
        !text_to_integer(slash + 1, &shard->count) || shard->count < 1 ||
        shard->count > MOST_SHARDS)
        return error_fail(err, "'%s' is not I/N, such as 0/4, with N from 1 to %d", text,
                          MOST_SHARDS);
    return (shard->index >= 0 && shard->index < shard->count) ||
           error_fail(err, "I counts from 0, so with N = %" PRId64 " it is 0 to %" PRId64,
                      shard->count, shard->count - 1);
}

static bool store(const option *which, const char *text, void *field, error *err)
{
    switch (which->kind) {
    case FLAG:
        *(bool *)field = true;
        return true;
    case TEXT:
        *(const char **)field = text;
        return true;
    case TEXTS:
        string_list_add(field, text);
        return true;
    case INTEGER:
        return read_integer(which, text, field, err);
    case SEED:
        return read_seed(which, text, field, err);
    case SECONDS:
        return read_seconds(text, field, err);
    case PERCENT:
        return read_percent(text, field, err);
    case SHARD:
        return read_shard(text, field, err);
    case WORD:
        return name_parse(which->words, "value", text, field, err);
    case TAKES:
        return names_parse_list(takes_names(), "value", text, field, err);
    default:
        return names_parse_list(which->words, "value", text, field, err);
    }
}

/* `nightly` takes those of `run`, but for the ones that it sets itself. */
static bool is_taken_by(command_id command, const option *which)
{
    bool is_set = which->offset == AT(csv) || which->offset == AT(resume) ||
                  which->offset == AT(backends.baselines);
    return which->commands & command || (command == NIGHTLY && which->commands & RUN && !is_set);
}

static const option *find(const invocation *parsed, const char *name, error *err)
{
    suggestion hint = {.word = name};
    for (const option *each = table; each < table + COUNT_OF(table); each++) {
        bool applies = is_taken_by(parsed->command, each);
        if (strcmp(each->name, name) == 0) {
            error_set(err, "%s does not take %s; see convrig %s --help", parsed->command_name, name,
                      parsed->command_name);
            return applies ? each : NULL;
        }
        if (applies)
            suggestion_consider(&hint, each->name);
    }
    error_set(err, "unknown option '%s'; %s", name, suggestion_say(&hint).text);
    return NULL;
}

/* Returns how many arguments it took, or 0. */
static int parse_option(invocation *parsed, int count, char **arguments, error *err)
{
    const char *argument = strcmp(*arguments, "-h") == 0 ? "--help" : *arguments;
    const char *equals = strchr(argument, '=');
    const option *which =
        find(parsed, text_short("%.*s", (int)strcspn(argument, "="), argument).text, err);
    if (!which)
        return 0;
    bool takes_next = which->kind != FLAG && !equals;
    if (which->kind == FLAG && equals)
        return error_fail(err, "%s takes no value", which->name);
    bool takes_an_option = takes_next && *which->placeholder == '-';
    if (takes_next && (count < 2 || (strncmp(arguments[1], "--", 2) == 0 && !takes_an_option)))
        return error_fail(err, "%s needs a value: %s", which->name, which->placeholder);
    const char *value = takes_next ? arguments[1] : equals ? equals + 1 : "";
    if (!store(which, value, (char *)parsed + which->offset, err)) {
        error_prefix(err, "%s: ", which->name);
        return 0;
    }
    /* Those that `merge` takes too are about the files of the whole night. */
    if (parsed->command == NIGHTLY && (which->commands & (RUN | MERGE)) == RUN)
        string_list_take(
            &parsed->nightly.run_options,
            alloc_format("%s%s%s", which->name, which->kind == FLAG ? "" : "=", value));
    return 1 + takes_next;
}

bool options_parse(invocation *parsed, int count, char **arguments, error *err)
{
    parsed->seed = DEFAULT_SEED;
    parsed->backends.files.layout = LAYOUT_NOT_GIVEN;
    bool only_operands = false;
    for (int i = 0, taken; i < count; i += taken) {
        taken = 1;
        if (only_operands || arguments[i][0] != '-' || !arguments[i][1])
            string_list_add(&parsed->operands, arguments[i]);
        else if (strcmp(arguments[i], "--") == 0)
            only_operands = true;
        else if (!(taken = parse_option(parsed, count - i, arguments + i, err)))
            return false;
    }
    parsed->seed_is_random = parsed->seed == SEED_TO_DRAW;
    /* Short enough to type again, and for a spreadsheet to keep. */
    if (parsed->seed_is_random)
        parsed->seed = arc4random_uniform(1000000000);
    return options_check(parsed, err);
}

void options_print_help(FILE *out, command_id command)
{
    for (const option *each = table; each < table + COUNT_OF(table); each++)
        if (is_taken_by(command, each))
            fprintf(
                out, "  %-26s %s\n",
                text_short("%s %s", each->name, each->placeholder ? each->placeholder : "").text,
                each->help);
}

void options_free(invocation *parsed)
{
    for (const option *each = table; each < table + COUNT_OF(table); each++)
        if (each->kind == TEXTS)
            string_list_free((string_list *)((char *)parsed + each->offset));
    string_list_free(&parsed->operands);
    string_list_free(&parsed->nightly.run_options);
}
