# shellcheck shell=bash disable=SC2034,SC2154
# Each step's time limit, from its counts of rows, workers and plans and the costs in costs.sh.

declare -A counted limits backend_limits # in seconds
declare -A counts                        # for print_limits

seconds_of() { echo $((($1 + 999) / 1000)); }

count_convrig_step() {
    local name=$1 backend all narrow taken tuned share largest=0 rows=0 plans=0 total plan_ms
    local peer_plans=${cudnn_plans[$1]:-0} compiles=${cudnn_compiles[$1]:-0}
    local each_row=$((${row_ms[$size]} + rounds * ${round_ms[$size]}))
    # Besides the backends' there is the reference's, and in a timed step one for each of two roofs.
    local helpers=$((rounds ? 3 : 1))
    bin/convrig plan "${cases[@]}" --csv "$work/plan.csv" >/dev/null
    all=$(columns "$work/plan.csv" dtype | wc -l)
    narrow=$(columns "$work/plan.csv" dtype | grep -cv f32)
    rm -f "$work/plan.csv"
    total=$((helpers * worker_ms + all * ${case_ms[$size]}))
    for backend in "${backends[@]}"; do
        taken=$narrow tuned=0 share=$worker_ms
        case $backend in
        *:kernel=*) tuned=1 ;;
        cuda-direct) taken=$all ;;
        triton-gemm) taken=$all share=$((share + python_start_ms + all * triton_compile_ms)) ;;
        torch-cuda*) taken=$all share=$((share + python_start_ms + all * torch_plan_ms)) ;;
        cudnn*)
            taken=$all plan_ms=$cudnn_plan_ms
            [[ $backend == *:plans=1 ]] || plan_ms=$((plan_ms + cudnn_tuning_ms))
            share=$((share + cudnn_start_ms + all * cudnn_ranking_ms))
            share=$((share + (peer_plans * plan_ms + compiles * cudnn_compile_ms) / 2))
            ;;
        *) tuned=$(kernels_of "$backend" | wc -l) ;;
        esac
        share=$((share + taken * (each_row + tuned * ${kernel_ms[$size]})))
        rows=$((rows + taken)) plans=$((plans + taken * tuned)) total=$((total + share))
        largest=$((share > largest ? share : largest))
    done
    counted[$name]=$(seconds_of "$total")
    limits[$name]=$((margin * counted[$name] + ${#backends[@]} * hang_seconds))
    backend_limits[$name]=$(($(seconds_of $((margin * largest))) + hang_seconds))
    counts[$name]="$rows $((${#backends[@]} + helpers)) $((plans + peer_plans)) $compiles"
}

# count_programs NAME COUNT MILLISECONDS-EACH [MILLISECONDS-MORE]
count_programs() {
    counted[$1]=$(seconds_of $(($2 * $3 + ${4:-0})))
    limits[$1]=$((margin * counted[$1] + backend_hang_seconds))
    counts[$1]="0 $2 0 0"
}

count_limits() {
    local name
    for name in "${all_steps[@]}"; do
        define_step "$name"
        [[ $action != run_convrig ]] || count_convrig_step "$name"
    done
    count_programs description 1 $((worker_ms + cudnn_start_ms))
    # A failure is run again in a few fresh workers.
    count_programs python_zoo 20 $((2 * worker_ms)) "$python_start_ms"
    count_programs gpu_tests "$(wc -l <tests/commands)" "$test_program_ms" \
        $((${#kernels[@]} * tested_kernel_ms))
    count_programs sanitizer $((${#sanitizer_tools[@]} * $(sanitized_backends | wc -l))) \
        "$sanitized_run_ms"
}

# print_visit_limits VISIT STEP...
print_visit_limits() {
    local name total=0 numbers
    for name in "${@:2}"; do
        read -ra numbers <<<"${counts[$name]}"
        printf '%-13s %5d %8d %6d %9d %6d s %4d s\n' "$name" "${numbers[@]}" "${counted[$name]}" \
            "${limits[$name]}"
        total=$((total + counted[$name]))
    done
    echo "$1 visit: $total s of $visit_seconds"
}

print_limits() {
    echo "With ${#kernels[@]} kernels:"
    printf '%-13s %5s %8s %6s %9s %8s %6s\n' step rows workers plans compiled counted limit
    print_visit_limits first "${first_visit[@]}"
    print_visit_limits second "${second_visit[@]}"
    print_visit_limits third "${third_visit[@]}"
}
