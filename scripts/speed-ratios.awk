# From the CSV of a run with --relative-to cudnn: the speed of our best kernel on each layer, as a
# multiple of cudnn's and of cudnn-5d's, in geometric means over the layers that all three timed.
# cudnn-5d is left out if it timed none. The card's roofs follow.
BEGIN { FS = "," }
{ gsub(/"[^"]*"/, "") } # quoted text may hold commas, and none of it is needed
NR == 1 {
    for (i = 1; i <= NF; i++) column[$i] = i
    next
}
$column["peak_gflops"] != "" && !roofs {
    roofs = sprintf("; roofs %.0f GFLOP/s, %.0f GB/s", $column["peak_gflops"], $column["peak_gbps"])
}
$column["speedup"] != "" {
    layer = $column["case"]
    speedup = $column["speedup"] + 0
    if ($column["backend"] == "cudnn-5d") {
        converted[layer] = speedup
        any_converted = 1
    }
    if ($column["backend"] ~ /^cuda-/ && speedup > best[layer] + 0) best[layer] = speedup
}
END {
    for (layer in best) {
        if (any_converted && !(layer in converted)) continue
        layers++
        over_cudnn += log(best[layer])
        if (any_converted) over_converted += log(best[layer] / converted[layer])
    }
    if (!layers) exit
    printf "our best: %.2fx cudnn, ", exp(over_cudnn / layers)
    if (any_converted) printf "%.2fx cudnn-5d, ", exp(over_converted / layers)
    printf "over %d layers%s\n", layers, roofs
}
