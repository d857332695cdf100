name: GPU

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gpu:
    # Debian 12 or Ubuntu 24.04, with a driver and the CUDA toolkit.
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    env:
      TERCET_CUDA: "ON"
      TERCET_GPU_TESTS: "1"
    steps:
      - uses: actions/checkout@v4
      - name: Tests that need a GPU
        run: scripts/test -L gpu
      - name: The bundle's checks
        run: |
          scripts/gpu-bundle "$RUNNER_TEMP/bundle.tar.xz"
          tar -C "$RUNNER_TEMP" -xf "$RUNNER_TEMP/bundle.tar.xz"
          "$RUNNER_TEMP/tercet-gpu-bundle/run" --out gpu-report
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gpu-report
          path: gpu-report
