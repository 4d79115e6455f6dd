# shellcheck shell=bash disable=SC2034
# What the time limits rest on. The costs are assumptions for an H100 beside 16 cores, and no card
# has confirmed them.

# In milliseconds.
worker_ms=800         # a process with a CUDA context
cudnn_start_ms=3000   # loading cuDNN into one
cudnn_ranking_ms=15   # cuDNN's heuristics, for one row
cudnn_plan_ms=5       # finishing a plan, and running it once
cudnn_tuning_ms=10    # timing it against the others
cudnn_compile_ms=700  # an engine that compiles at run time
python_start_ms=8000  # importing PyTorch, and its first use of CUDA
triton_compile_ms=1500 # for one row
torch_plan_ms=60      # PyTorch choosing one of cuDNN's plans, for one row
test_program_ms=4000  # a GPU test
tested_kernel_ms=1000 # what each kernel adds to its backend's test
sanitized_run_ms=3000 # one kernel under one of compute-sanitizer's tools
# For a small case, and for a network's layer at batch 32.
declare -A case_ms=([small]=13 [layer]=900)  # its inputs and its reference
declare -A row_ms=([small]=25 [layer]=450)   # verifying one backend
declare -A round_ms=([small]=15 [layer]=20)  # one timed sample
declare -A kernel_ms=([small]=4 [layer]=25)  # checking and tuning one kernel, with its splits

# What cudnn and cudnn-5d together ask of cuDNN 9.19 in each step: plans, and of those the ones that
# compile. The test acceptance-limits counts them again.
declare -A cudnn_plans=([cudnn_tuned]=912 [resnet50]=1741 [edge_f16]=604 [edge_timed]=30
    [training]=32 [edge_rest]=1210 [edge_backward]=1880 [mobilenet_v2]=1619 [edge_kinds]=685
    [network_kinds]=499)
declare -A cudnn_compiles=([cudnn_tuned]=6 [resnet50]=0 [edge_f16]=27 [edge_timed]=0
    [training]=0 [edge_rest]=43 [edge_backward]=75 [mobilenet_v2]=20 [edge_kinds]=14
    [network_kinds]=28)

# A step's limit is this many times its count, and a hang for each backend.
margin=2

# In seconds.
visit_seconds=575
lone_step_seconds=460
kernel_hang_seconds=15  # one call of a lone kernel
backend_hang_seconds=30 # one call of a backend, which may tune

device_files=(/dev/nvidia[0-9]*)
