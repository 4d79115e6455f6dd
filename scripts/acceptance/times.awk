# From the columns backend, case and median_us: a table of each kernel's time on each layer.
BEGIN { FS = "\t" }
$3 != "" {
    if (!($1 in known_kernel)) kernels[known_kernel[$1] = ++kernel_count] = $1
    if (!($2 in known_layer)) layers[known_layer[$2] = ++layer_count] = $2
    times[$1, $2] = sprintf("%.1f", $3)
}
function print_line(title, kernel,    i, cell) {
    printf "%-32s", title
    for (i = 1; i <= layer_count; i++) {
        cell = kernel == "" ? layers[i] : (kernel, layers[i]) in times ? times[kernel, layers[i]] : "-"
        printf " %" (length(layers[i]) > 7 ? length(layers[i]) : 7) "s", cell
    }
    print ""
}
END {
    if (kernel_count) print_line("microseconds", "")
    for (k = 1; k <= kernel_count; k++) print_line(kernels[k], kernels[k])
}
