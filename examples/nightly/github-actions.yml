# For .github/workflows/ in a repository that has a plug-in. It installs convrig from the submodule
# convrig/; a wheel of it serves as well.
# The baseline is binaries and is timed again each night, so the runner may differ from night to
# night. On a runner of your own, drop the two cache steps and give --dir a folder that stays.
name: nightly

on:
  schedule:
    - cron: "30 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this build the baseline
        type: boolean

concurrency: nightly

permissions:
  contents: read

jobs:
  convolutions:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Install convrig
        run: |
          convrig/scripts/setup.sh
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install ./convrig
          echo "$RUNNER_TEMP/venv/bin" >>"$GITHUB_PATH"

      # A cache cannot be overwritten, so each night saves a new one and restores the newest.
      - uses: actions/cache/restore@v4
        with:
          path: nights
          key: nights-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nights-

      - name: Build the plug-in
        run: cc -O2 -shared -fPIC -I"$(convrig --prefix)/include" mine.c -o mine.so

      - name: Run against the baseline
        env:
          ACCEPT: ${{ inputs.accept && '--accept' || '' }}
        run: >
          convrig nightly resnet50 --batch 1 --plugin mine.so --dir nights
          --markdown "$GITHUB_STEP_SUMMARY" ${ACCEPT:+"$ACCEPT"}

      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: nights
          key: nights-${{ github.run_id }}-${{ github.run_attempt }}

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: nights/report.html
