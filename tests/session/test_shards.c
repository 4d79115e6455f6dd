#include "paced.h"

#include <math.h>

static double flops_in(const char *path)
{
    double flops = 0;
    for (int row = 0, rows = csv_rows(path); row < rows; row++) {
        double product = 2 / csv_number(path, row, "groups");
        for (const char *size = "nkpqcrs"; *size; size++)
            product *= csv_number(path, row, (char[]){*size, 0});
        flops += product;
    }
    return flops;
}

/* Taking every other case would give one shard all the large ones. */
static void shards_cover_the_suite_once_and_cost_the_same(void **state)
{
    write_file("s.yaml", "cases: [{input: [-1, 256, 56, 56], filter: [256, 256, 3, 3],\n"
                         "         sweep: {batch: [64, 1, 48, 2, 40, 3, 24, 4, 16, 5, 8, 6]}}]");
    expect_exit(0, "for i in 0 1; do convrig plan s.yaml --shard $i/2 --csv $i.csv; done;"
                   "convrig plan s.yaml --csv all.csv;"
                   "diff <(sort all.csv) <({ cat 0.csv; tail -n +2 1.csv; } | sort)");
    assert_true(fabs(flops_in("0.csv") / flops_in("1.csv") - 1) < 0.03);
}

static void bad_shards_are_named(void **state)
{
    expect_text(expect_exit(2, "convrig plan smoke --shard 4/4"), "I counts from 0");
    expect_text(expect_exit(2, "convrig plan smoke --shard 1"), "is not I/N");
    expect_text(expect_exit(2, "convrig plan smoke --shard 0/0"), "is not I/N");
    expect_text(expect_exit(4, "convrig plan smoke --shard 999/1000"), "this shard is empty");
}

#define BOTH PACED "convrig verify c.yaml --plugin p.so --backend paced --backend cpu-im2col "

static void shards_merge_into_the_whole_run(void **state)
{
    build_paced("p.so", "-DREFUSED=3");
    /* The shard with b alone is no fault of paced's. */
    for (int shard = 0; shard < 3; shard++)
        expect_exit(0, BOTH "--shard %d/3 --csv %d.csv", shard, shard);
    assert_string_equal(csv_column("1.csv", "backend"), "paced cpu-im2col");
    assert_string_equal(csv_column("1.csv", "status"), "unsupported pass");
    expect_exit(0, "convrig merge 0.csv 1.csv 2.csv --csv all.csv");
    assert_int_equal(csv_rows("all.csv"), 6);
    expect_exit(4, "convrig merge 0.csv 2.csv --csv some.csv");
    expect_exit(0, BOTH "--shard 1/3 --seed 1 --csv other.csv");
    expect_exit(2, "convrig merge 0.csv other.csv 2.csv --csv some.csv");
    expect_text(expect_exit(4, BOTH "--shard 1/3 --batch 3"), "paced took no case");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(shards_cover_the_suite_once_and_cost_the_same),
        shell_test(bad_shards_are_named),
        shell_test(shards_merge_into_the_whole_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
