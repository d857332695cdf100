# shellcheck shell=bash
# What scripts/sanitize and scripts/fuzz share. Source it from the repository's root.

source scripts/packages.sh
install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" clang-22 libclang-rt-22-dev libomp-22-dev llvm
export ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer TSAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer

# build_sanitized TYPE TARGET... builds in build-address/ or build-thread/. See cmake/sanitizers.cmake.
build_sanitized() {
  cmake -B "build-${1,,}" -G Ninja --log-level=NOTICE -DCMAKE_BUILD_TYPE="$1" -DTERCET_CUDA=OFF -DCMAKE_CXX_COMPILER=clang++-22
  cmake --build "build-${1,,}" --parallel "$(nproc)" --target "${@:2}"
}

# run_fuzzers FOLDER OPTION [TARGET...] adds the seeds to the corpora in FOLDER, and runs libFuzzer on each target.
run_fuzzers() {
  local folder=$1 option=$2 targets=("${@:3}") target failed=()
  [[ ${#targets[@]} -gt 0 ]] || mapfile -t targets < <(build-address/bin/fuzz)
  [[ ${#targets[@]} -gt 0 ]] || return 1
  PYTHONPATH=client/python /usr/bin/python3 -B tests/fuzz/write_seeds.py "$folder" "${targets[@]}" || return
  for target in "${targets[@]}"; do
    # Caches look like leaks from one input to the next, so leaks are sought only at the end.
    if TERCET_FUZZ_TARGET=$target build-address/bin/fuzz "$folder/$target" "$option" -dict="$folder/$target.dict" \
      -timeout=20 -len_control=100 -detect_leaks=0 -artifact_prefix="$folder/$target-" 2>"$folder/$target.log"; then
      echo "$target: $(grep -w DONE "$folder/$target.log")"
    else
      tail -n 100 "$folder/$target.log"
      failed+=("$target")
    fi
  done
  [[ ${#failed[@]} -eq 0 ]] || echo "These fuzz targets failed: ${failed[*]}" >&2
  return ${#failed[@]}
}
