# Prints the columns of a CSV that `names` lists, between tabs, without the header.
function split_record(text, cells,    count, cell) {
    split("", cells)
    for (text = text ","; match(text, /^("[^"]*")+,|^[^,]*,/); text = substr(text, RLENGTH + 1)) {
        cell = substr(text, 1, RLENGTH - 1)
        if (cell ~ /^"/) cell = substr(cell, 2, length(cell) - 2)
        gsub(/""/, "\"", cell)
        cells[++count] = cell
    }
    return count
}
BEGIN { wanted = split(names, name, " ") }
{
    sub(/\r$/, "")
    gsub(/\t/, " ")
    record = record $0
    # A quoted cell may go on in the next line.
    if (gsub(/"/, "&", record) % 2) {
        record = record " "
        next
    }
    count = split_record(record, cell)
    record = ""
}
NR == 1 {
    for (i = 1; i <= count; i++) column[cell[i]] = i
    next
}
{ for (i = 1; i <= wanted; i++) printf "%s%s", cell[column[name[i]]], i < wanted ? "\t" : "\n" }
