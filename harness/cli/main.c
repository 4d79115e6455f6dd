/* The table of commands, their help, and the entry point. */
#include "cli/options.h"

#include "base/file_write.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "session/commands/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const char *name;
    command_id id;
    exit_code (*run)(const invocation *given);
    const char *operands, *summary, *examples;
} command;

static const command commands[] = {
    {"run", RUN, command_verify, "CONFIG...", "verify, then time what passed",
     "  convrig run resnet50 --csv resnet50.csv\n"
     "  convrig run resnet50 --batch 1 --plugin ./mine.so --relative-to cpu\n"
     "  convrig run resnet50 --plugin ./mine.so --backend 'mine:kt={4,8}' --dispatch tuned.h\n"
     "  convrig run resnet50 --plugin ./mine.so --baseline ./mine-before.so\n"},
    {"verify", VERIFY, command_verify, "CONFIG...", "compare backends with the reference",
     "  convrig verify smoke --plugin ./mine.so\n"
     "  convrig verify edge --plugin kernels.py --shrink\n"
     "  convrig verify --case '{input: [1, 3, 8, 8], filter: [4, 3, 3, 3]}' --dtype f16\n"},
    {"fuzz", FUZZ, command_fuzz, "", "verify generated shapes, and shrink what fails",
     "  convrig fuzz --plugin ./mine.so --seconds 60\n"},
    {"export", EXPORT, command_export, "CONFIG...", "write inputs and expected outputs as files",
     "  convrig export smoke --layout nchw --out cases\n"},
    {"check", CHECK, command_check, "DIR...", "verify outputs that were computed elsewhere",
     "  convrig check cases --math tf32\n"},
    {"nightly", NIGHTLY, command_nightly, "CONFIG...",
     "run against a kept baseline, store the night, and draw the history",
     "  convrig nightly resnet50 --plugin ./mine.so --dir nights\n"
     "  convrig nightly resnet50 --plugin ./mine.so --dir nights --accept\n"
     "  convrig nightly resnet50 --backend cudnn --shards 8 --sbatch=--gpus=1\n"},
    {"keep", KEEP, command_keep, "", "copy backends and their libraries, as a baseline for later",
     "  convrig keep --plugin ./mine.so --out baseline\n"},
    {"compare", COMPARE, command_compare, "OLD NEW", "compare the CSVs of two stored runs",
     "  convrig compare monday.csv tuesday.csv --control cudnn\n"},
    {"merge", MERGE, command_merge, "CSV...", "join the shards of a run",
     "  convrig merge shard-*.csv --csv run.csv\n"},
    {"report", REPORT, command_report, "CSV|DIR...", "draw one run, or a history",
     "  convrig report results --html report.html\n"},
    {"import", IMPORT, command_import, "FILE",
     "print a config for a model, a log or a table; it runs a .py file",
     "  convrig import model.onnx > model.yaml\n"
     "  convrig import model.onnx --input-shape images=1,3,640,640\n"
     "  ONEDNN_VERBOSE=1 python train.py | convrig import - > train.yaml\n"
     "  convrig import model.py    # runs its Model, get_init_inputs() and get_inputs()\n"},
    {"plan", PLAN, command_plan, "CONFIG...",
     "check configs and print shapes, FLOPs and memory; run nothing",
     "  convrig plan my-layers.yaml --csv shapes.csv\n"},
    {"backends", BACKENDS, command_backends, "",
     "list the backends, what each takes, and why any is unavailable",
     "  convrig backends --plugin ./mine.so\n"},
};

static void print_suites(FILE *out)
{
    string_list suites = config_suites();
    fputs("\nA CONFIG is a YAML file, or one of the suites:\n ", out);
    for (size_t i = 0, column = 1; i < suites.count; column += 1 + strlen(suites.items[i++])) {
        if (column + strlen(suites.items[i]) >= 80) {
            fputs("\n ", out);
            column = 1;
        }
        fprintf(out, " %s", suites.items[i]);
    }
    fputc('\n', out);
    string_list_free(&suites);
}

static void print_manual(FILE *out)
{
    char *shared = installed_path("share/convrig");
    fprintf(out, "\nThe manual starts at %s/docs/recipes.md\nExample kernels are in %s/examples\n",
            shared, shared);
    free(shared);
}

static void print_prefix(void)
{
    char *prefix = installed_path("");
    printf("%.*s\n", (int)strlen(prefix) - 1, prefix); /* without its last slash */
    free(prefix);
}

static void print_overview(FILE *out)
{
    fputs("convrig verifies and benchmarks convolution kernels.\n\n"
          "Usage: convrig COMMAND [OPTION]...\n"
          "       convrig COMMAND --help\n"
          "       convrig --version\n"
          "       convrig --prefix    (prints the folder that convrig is installed in)\n\n"
          "Commands:\n",
          out);
    for (const command *each = commands; each < commands + COUNT_OF(commands); each++)
        fprintf(out, "  %-18s %s\n", text_short("%s %s", each->name, each->operands).text,
                each->summary);
    print_suites(out);
    fputs("\nExamples:\n", out);
    for (const command *each = commands; each < commands + COUNT_OF(commands); each++)
        fprintf(out, "%.*s\n", (int)strcspn(each->examples, "\n"), each->examples);
    fputs(
        "\nExit codes: 0 all passed; 1 a kernel failed; 2 bad usage or input; 3 a case is slower\n"
        "or lost; 4 the job could not be done.\n",
        out);
    print_manual(out);
}

static void print_help(const command *which)
{
    printf("Usage: convrig %s %s%s[OPTION]...\n  %s\n\nOptions, with (defaults):\n", which->name,
           which->operands, *which->operands ? " " : "", which->summary);
    options_print_help(stdout, which->id);
    if (strstr(which->operands, "CONFIG")) {
        print_suites(stdout);
        fputs("\nA config has `cases`, and may have `name` and `defaults`. The keys of a case:\n",
              stdout);
        config_print_keys(stdout);
    }
    printf("\nExamples:\n%s", which->examples);
    print_manual(stdout);
}

static const command *find_command(const char *name, error *err)
{
    suggestion hint = {.word = name};
    for (const command *each = commands; each < commands + COUNT_OF(commands); each++) {
        if (strcmp(each->name, name) == 0)
            return each;
        suggestion_consider(&hint, each->name);
    }
    error_set(err, "unknown command '%s'; %s", name, suggestion_say(&hint).text);
    return NULL;
}

static exit_code dispatch(int count, char **arguments, file_lock *lock)
{
    if (count < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *first = arguments[1];
    bool help =
        strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0;
    if (strcmp(first, "--version") == 0) {
        printf("convrig %s\n", CONVRIG_VERSION);
        return EXIT_PASSED;
    }
    if (strcmp(first, "--prefix") == 0) {
        print_prefix();
        return EXIT_PASSED;
    }
    if (help && count == 2) {
        print_overview(stdout);
        return EXIT_PASSED;
    }
    error err;
    const command *which = find_command(arguments[1 + help], &err);
    if (!which)
        return error_print(&err, EXIT_BAD_INPUT);

    invocation given = {.program = arguments[0], .command_name = which->name, .command = which->id};
    exit_code code = EXIT_PASSED;
    bool parsed = help || options_parse(&given, count - 2, arguments + 2, &err);
    if (parsed && !*which->operands && given.operands.count)
        parsed = error_fail(&err, "%s takes only options, but was given '%s'", which->name,
                            given.operands.items[0]);
    if (help || given.help)
        print_help(which);
    else if (!parsed)
        code = error_print(&err, EXIT_BAD_INPUT);
    else if (given.csv && !file_lock_take(lock, given.csv, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    else
        code = which->run(&given);
    options_free(&given);
    return code;
}

/* A closed standard stream's number would go to a tensor or the CSV, and be printed into. */
static void fill_closed_streams(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDWR);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

/* Outside the stack, so that it outlasts a command that runs out of memory. */
static struct {
    int count;
    char **arguments;
    file_lock csv_lock;
    exit_code code;
    bool running;
} program;

static void run_program(void *context)
{
    (void)context;
    program.code = dispatch(program.count, program.arguments, &program.csv_lock);
}

/* OpenMP exits with 1 when it cannot start a thread, which would read as a failed kernel. */
static void catch_early_exit(void)
{
    if (!program.running)
        return;
    fputs("convrig: a library ended the program, perhaps for lack of memory (see ulimit -v)\n",
          stderr);
    file_lock_release(&program.csv_lock);
    fflush(stdout);
    _exit(EXIT_NOT_DONE);
}

int main(int count, char **arguments)
{
    fill_closed_streams();
    interrupt_catch();
    atexit(catch_early_exit);
    program.count = count;
    program.arguments = arguments;
    program.running = true;
    if (!alloc_guard(run_program, NULL)) {
        fputs("convrig: out of memory\n", stderr);
        program.code = EXIT_NOT_DONE;
    }
    program.running = false;
    file_lock_release(&program.csv_lock);
    exit_code code = program.code;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        /* A reader that has had enough, such as head, is no news. */
        if (lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0 || errno != ESPIPE)
            fputs("convrig: cannot write to standard output\n", stderr);
        code = exit_code_join(code, EXIT_NOT_DONE);
    }
    interrupt_deliver();
    return (int)code;
}
