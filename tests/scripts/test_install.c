/* The installed tree works after a move, and the examples build against it. */
#include "shell.h"

static void install_and_move(void)
{
    expect_exit(0, "cmake --install $BUILD --prefix first && mv first 'the tree'");
}

static void the_moved_tree_runs_its_own_suites_and_backends(void **state)
{
    install_and_move();
    expect_exit(0, "ln -s \"$PWD/the tree/bin/convrig\" link && ./link run smoke --filter stem "
                   "--dtype f32 --rounds 6 --csv r.csv");
    expect_text(csv_column("r.csv", "backend"), "cpu-direct cpu-im2col cpu-winograd");
    expect_text(csv_column("r.csv", "status"), "pass pass unsupported");
    expect_text(
        expect_exit(4, "rm -f the*/lib/convrig/backends/{cpu,onednn}*; ./link verify smoke"),
        "Nothing ran");
    expect_exit(1, "grep -rIl -e \"$BUILD\" -e \"$SOURCE\" -e /first the*/ || find the*/ | grep -e "
                   "emu -e device.h");
}

static void the_examples_build_with_cmake_and_pass(void **state)
{
    install_and_move();
    expect_exit(0, "cmake -G Ninja -S the*/share/convrig/examples -B b -DCMAKE_BUILD_TYPE=Release "
                   "\"-DCMAKE_PREFIX_PATH=$PWD/the tree\" && cmake --build b");
    const char *output =
        expect_exit(0, "the*/bin/convrig verify edge --exclude 'tail/*' --exclude 'limit/*' "
                       "--exclude 'cover/*' --exclude 'real/*' "
                       "--plugin b/plain_nchw.so --plugin b/blocked_5d.so --backend plain-nchw "
                       "--backend blocked-5d");
    expect_text(output, " passed, 0 failed");
    expect_exit(0,
                "the*/bin/convrig verify smoke --plugin b/tiled_nchw.so --backend tiled:kt=5,qt=3");
}

static void the_examples_build_with_pkg_config(void **state)
{
    expect_exit(0, "cmake --install $BUILD --prefix first && mv first tree && export "
                   "PKG_CONFIG_PATH=tree/lib/pkgconfig && "
                   "cc -O2 -Wall -Werror -shared -fPIC $(pkg-config --cflags convrig) "
                   "tree/share/convrig/examples/plain_nchw.c -o a.so");
    expect_text(expect_exit(0, "tree/bin/convrig verify smoke --dtype f32 --plugin a.so"),
                "7 passed");
}

static void the_cuda_example_builds_and_loads(void **state)
{
    if (!*expect_exit(0, "command -v nvcc || true"))
        skip_because("there is no nvcc");
    install_and_move();
    expect_exit(0, "nvcc -O2 -shared -Xcompiler -fPIC -I the*/include "
                   "the*/share/convrig/examples/plain_cuda.cu -o a.so");
    expect_text(expect_exit(4, "the*/bin/convrig verify smoke --plugin a.so"),
                "plain-cuda is unavailable");
}

#define FOREIGN_LIBRARIES "| grep '=>' | grep -vE 'the bundle/|lib(c|m|dl|rt|pthread).so'"

static void the_bundle_is_small_and_brings_its_libraries(void **state)
{
    expect_exit(0, "$SOURCE/scripts/bundle.sh first $BUILD && mv first 'the bundle' && (($(du -sm "
                   "--apparent-size the*/ | cut -f 1) < 30))");
    assert_string_equal(expect_exit(1, "find the*/ -name convrig -type f -o -name '*.so' ! -name "
                                       "cpu-im2col.so | xargs -d '\\n' ldd " FOREIGN_LIBRARIES),
                        "");
    expect_text(expect_exit(0, "the*/bin/convrig verify smoke --filter stem"), "6 passed");
    expect_text(expect_exit(0, "the*/bin/convrig backends | grep '^cpu '"),
                "left out of the bundle");
    expect_exit(2, "$SOURCE/scripts/bundle.sh the*/ $BUILD");

    /* As on a machine with no OpenBLAS. */
    const char *output =
        expect_exit(0, "patchelf --add-needed libabsent.so the*/lib/convrig/backends/cpu-im2col.so "
                       "&& the*/bin/convrig verify smoke --filter stem");
    expect_text(output, "3 passed");
    expect_text(output, "bundle.sh --with-openblas");

    /* With no GPU, no step may pass. */
    output = expect_exit(4, "CUDA_VISIBLE_DEVICES=-1 the*/acceptance.sh results");
    expect_text(output, "resnet50      not done");
    expect_text(output, "mobilenet_v2  not done");
    expect_no_text(output, " pass  ");
    assert_string_equal(expect_exit(0, "ls results"), "results.tar.gz\nsummary.txt\n");
    expect_text(expect_exit(2, "the*/acceptance.sh results"), "is not empty");
    expect_text(expect_exit(2, "the*/acceptance.sh other resnet"), "no such step: resnet");
}

static void the_bundle_may_bring_openblas_too(void **state)
{
    expect_exit(0,
                "$SOURCE/scripts/bundle.sh --with-openblas first $BUILD && mv first 'the bundle'");
    assert_string_equal(expect_exit(1, "ldd the*/lib/convrig/backends/*.so " FOREIGN_LIBRARIES),
                        "");
    expect_text(expect_exit(0, "the*/bin/convrig verify smoke --filter stem --backend cpu-im2col"),
                "3 passed");
}

static void the_acceptance_summary_has_each_kernels_times(void **state)
{
    write_file("r.csv", "backend,detail,case,median_us\r\n"
                        "\"a,b\",\"two\nlines, \"\"quoted\"\"\",first,12.34\r\n"
                        "c,,first,\r\nc,,the-second,5\r\n");
    assert_string_equal(
        expect_exit(0, "cd $SOURCE/scripts/acceptance && awk -v 'names=backend case median_us' -f "
                       "columns.awk \"$OLDPWD/r.csv\" | awk -f times.awk | tr -s ' '"),
        "microseconds first the-second\na,b 12.3 -\nc - 5.0\n");
}

static void the_acceptance_ratios_take_our_best_on_each_layer(void **state)
{
    write_file(
        "r.csv",
        "case,backend,algorithm,speedup,peak_gflops,peak_gbps,verdict\r\n"
        "a,cuda-mma,\"x, y\",0.5,900,30,\r\na,cuda-wgmma,,2,900,30,\r\na,cudnn-5d,,0.5,900,30,\r\n"
        "b,cuda-mma,,8,900,30,\r\nb,cuda-wgmma,,,900,30,\r\nb,cudnn-5d,,0.5,900,30,\r\nc,cuda-mma,,"
        "9,900,30,\r\n");
    assert_string_equal(
        expect_exit(0, "awk -f $SOURCE/scripts/speed-ratios.awk r.csv"),
        "our best: 4.00x cudnn, 8.00x cudnn-5d, over 2 layers; roofs 900 GFLOP/s, 30 GB/s\n");
    expect_text(expect_exit(0, "grep -v cudnn-5d r.csv | awk -f $SOURCE/scripts/speed-ratios.awk"),
                "our best: 5.24x cudnn, over 3 layers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(the_moved_tree_runs_its_own_suites_and_backends),
        shell_test(the_examples_build_with_cmake_and_pass),
        shell_test(the_examples_build_with_pkg_config),
        shell_test(the_cuda_example_builds_and_loads),
        shell_test(the_bundle_is_small_and_brings_its_libraries),
        shell_test(the_bundle_may_bring_openblas_too),
        shell_test(the_acceptance_summary_has_each_kernels_times),
        shell_test(the_acceptance_ratios_take_our_best_on_each_layer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
