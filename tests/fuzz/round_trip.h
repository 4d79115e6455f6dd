/* The property that every importer has: what it prints reads back as the same layers. */
#ifndef TESTS_FUZZ_ROUND_TRIP_H
#define TESTS_FUZZ_ROUND_TRIP_H

#include "target.h"

#include "import/import.h"

static inline void require_round_trip(const layer_set *layers)
{
    char *text = NULL;
    size_t length;
    FILE *out = alloc_checked(open_memstream(&text, &length));
    config_print(out, "suite", &layers->cases);
    fclose(out);
    case_list again = {0};
    error err;
    require(
        config_load(path_holding(text, length).text, &(config_overrides){0}, &again, NULL, &err),
        err.message);
    require(again.count == layers->cases.count, "the printed config has as many cases");
    for (const conv_case *item = again.items; item < again.items + again.count; item++) {
        int64_t index = layers_find(layers, &item->problem);
        require(index >= 0, "a printed case is one of the layers");
        const conv_case *layer = &layers->cases.items[index];
        require(layer->count == item->count, "it keeps its count");
        require(!*layer->name || strcmp(layer->name, item->name) == 0, "it keeps its name");
    }
    case_list_free(&again);
    free(text);
}

static inline void import_and_print(const char *path, const char *from)
{
    layer_set layers = {0};
    error err = {0};
    exit_code code = import_file(path, &(import_options){from, &(string_list){0}}, &layers, &err);
    require(code == EXIT_PASSED || *err.message, "a refusal has a cause");
    if (code == EXIT_PASSED && layers.cases.count)
        require_round_trip(&layers);
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : alloc_checked(fopen("/dev/null", "we"));
    layers_print_remarks(&layers, false, nowhere);
    layers_free(&layers);
}

#endif
