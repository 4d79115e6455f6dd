#!/usr/bin/env bash
# Stands in for `compute-sanitizer --tool TOOL --error-exitcode CODE COMMAND...`, and checks nothing.
# SANITIZER=refuses or finds-a-race makes it report as the real one does, and run no command.
echo "========= COMPUTE-SANITIZER $2 ${*: -1}"
echo "holds $(readlink /proc/$$/fd/* | xargs)"
case ${SANITIZER:-}:$2:${*: -1} in
refuses:*)
    echo '========= Error: Device not supported. Please refer to the "Supported Devices" section'
    exit "$4"
    ;;
finds-a-race:racecheck:*=stem)
    echo '========= Error: Race reported between Write access at stem_kernel'
    exit "$4"
    ;;
finds-a-race:*) ;;
*) exec "${@:5}" ;;
esac
