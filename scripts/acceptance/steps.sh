# shellcheck shell=bash disable=SC2034,SC2154
# The steps, in order of worth.

# The steps before resnet50 are those that can drop what would spoil it.
first_visit=(description screen kernels cudnn_tuned resnet50 gpu_tests edge_f16 edge_timed training)
# The sanitizer is last, because what it starts may outlive its limit and disturb a timed step.
second_visit=(screen edge_kinds edge_rest mobilenet_v2 network_kinds sanitizer)
# All but the last need a Python with PyTorch and Triton.
third_visit=(python_edge python_layers python_zoo torch_grads edge_backward)
all_steps=("${first_visit[@]}" "${second_visit[@]}" "${third_visit[@]}")

# Tuning every plan of every edge case would take most of the time.
untuned_cudnn=(cudnn:plans=1 cudnn-5d:plans=1)
# The generated cases would not fit in a visit, nor would the epilogues and the 8-bit types.
edge_by_hand=(edge --exclude 'cover/*' --exclude 'sequence/*' --exclude 'real/*'
    --exclude 'epilogue/*' --exclude 'int8/*' --exclude 'fp8/*')
# The tensor-core backends take neither 3D nor transposed cases, so those have steps of their own.
plain_edge=("${edge_by_hand[@]}" --exclude '3d/*' --exclude 'transposed/*')
# --direction turns every case of a suite that way, so those made for another are left out.
forward_edge=("${plain_edge[@]}" --direction forward --exclude 'backward/*')
triton_example=(--plugin share/convrig/examples/triton_conv.py)
backward=(--direction "backward_data,backward_weights")

# Sets the variables that describe a step. `rounds` is 0 where nothing is timed.
define_step() {
    action=run_convrig cases=() options=() size=small rounds=0
    backends=(cuda-direct "${tuned_backends[@]}" "${untuned_cudnn[@]}")
    most_failures=10 hang_seconds=$backend_hang_seconds
    case $1 in
    description | gpu_tests | sanitizer | python_zoo)
        action=run_$1 backends=()
        ;;
    screen)
        cases=(acceptance/screen.yaml) backends=("${kernels[@]}")
        ;;
    kernels)
        # A stem, a 3x3 and a 1x1 at each end of the network, and a layer for the depthwise kernel.
        cases=(resnet50 mobilenet_v2 --dtype f16 --batch 32 --filter conv1
            --filter 'layer1.0.conv[23]' --filter layer3.1.conv1 --filter layer4.1.conv2
            --filter features.8.conv.1.0)
        backends=("${kernels[@]}") size=layer rounds=6
        ;;
    cudnn_tuned)
        # With every plan tuned, so that the separate bias and ReLU run too.
        cases=(smoke --exclude 3d --exclude 'transposed*' --exclude fused --exclude '*8' --case
            '{input: [2, 20, 9, 9], filter: [24, 20, 3, 3], bias: true, activation: relu, dtype: f16}')
        backends=(cudnn cudnn-5d)
        ;;
    resnet50 | mobilenet_v2)
        cases=("$1" --dtype f16 --batch 32)
        backends=("${tuned_backends[@]}" cudnn-5d cudnn) size=layer rounds=6
        # ResNet-50 runs as a user runs it, with up to 21 rounds.
        [[ $1 != resnet50 ]] || rounds=21
        is_dropped cudnn || options=(--relative-to cudnn)
        ;;
    edge_f16)
        cases=("${forward_edge[@]}" --dtype f16)
        ;;
    edge_timed)
        cases=("${forward_edge[@]}" --dtype f16 --shard 0/20) rounds=6
        ;;
    edge_rest)
        cases=("${forward_edge[@]}" --dtype "f32,bf16")
        ;;
    edge_backward)
        cases=("${plain_edge[@]}" "${backward[@]}" --dtype "f32,f16"
            --exclude '*bias=*' --exclude 'relu/*')
        backends=(cuda-direct "${untuned_cudnn[@]}")
        ;;
    edge_kinds)
        # network_kinds has bf16.
        cases=(edge --filter '3d/*' --filter 'transposed/*' --dtype "f32,f16")
        backends=(cuda-direct "${untuned_cudnn[@]}")
        ;;
    network_kinds)
        # The first and last of each U-Net's transposed layers, and both ends of the video network.
        cases=(unet unet3d r3d_18 --dtype bf16 --filter 'unet/upcat_[14].*.deconv'
            --filter unet3d/1.1.1.2.0.conv --filter unet3d/2.0.conv
            --filter r3d_18/stem.0 --filter 'r3d_18/layer[14].0.conv*')
        backends=(cuda-direct cudnn-5d cudnn) size=layer rounds=6
        is_dropped cudnn || options=(--relative-to cudnn)
        ;;
    training)
        # Large enough for the GPU's reference, and for the plans that split a sum.
        cases=(resnet50 --filter 'layer[23].[01].conv[12]' "${backward[@]}" --dtype f16 --batch 32)
        backends=(cuda-direct "${untuned_cudnn[@]}") size=layer rounds=6
        ;;
    python_edge)
        # Triton compiles for each type, bias, ReLU and alignment of the channels.
        cases=("${forward_edge[@]}" --dtype "f32,f16,bf16" --shard 0/10)
        options=("${triton_example[@]}")
        backends=(triton-gemm torch-cuda)
        ;;
    python_layers)
        cases=(resnet50 --dtype f16 --batch 32)
        options=("${triton_example[@]}" --relative-to torch-cuda:benchmark=true)
        backends=(triton-gemm torch-cuda:benchmark=true) size=layer rounds=6
        ;;
    torch_grads)
        cases=("${edge_by_hand[@]}" "${backward[@]}" --shard 0/4 --exclude '*bias=*' --exclude 'relu/*')
        backends=(torch-cuda)
        ;;
    esac
    [[ $1 != screen && $1 != kernels ]] || most_failures=1 hang_seconds=$kernel_hang_seconds
    ((rounds != 6)) || options+=(--rounds 6)
    needs_screen=
    [[ " ${backends[*]}" != *" cuda-"@(mma|wgmma)* ]] || needs_screen=1
}

run_convrig() {
    local backend command=verify chosen=() left_out=() seconds=$((deadline - SECONDS))
    for backend in "${backends[@]}"; do
        if is_dropped "$backend"; then
            left_out+=("$backend")
        else
            chosen+=(--backend "$(without_failed_kernels "$backend")")
        fi
    done
    ((${#left_out[@]} == 0)) || remarks+=("left out: ${left_out[*]}")
    ((${#chosen[@]})) || return 4
    [[ " ${backends[*]}" != *" "@(triton|torch)-* ]] || has_python || return 77
    ((rounds == 0)) || command=run
    # A step that runs alone has more time, and so has each of its backends.
    local each=${backend_limits[$name]} usual=${limits[$name]}
    each=$((seconds > usual ? each * seconds / usual : each))
    limited "$seconds" bin/convrig "$command" "${cases[@]}" "${chosen[@]}" "${options[@]}" \
        --max-failures "$most_failures" --max-seconds "$each" --timeout "$hang_seconds" \
        --csv "$work/$name.csv"
}
