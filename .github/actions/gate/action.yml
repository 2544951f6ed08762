name: linsift gate
description: Runs a built project's linsift tests, and uploads the schedules and pages of failures.
inputs:
  build-directory:
    description: The CMake build directory.
    default: build
  flags:
    description: Further flags for every test, such as "--seed random --time 10m".
    default: ""
  artifact-name:
    description: The name of the uploaded artifact. It must differ between the jobs of a matrix.
    default: linsift
runs:
  using: composite
  steps:
    - name: Run the tests
      shell: bash
      # Inputs pass through the environment, so that none is read as shell code.
      env:
        BUILD_DIRECTORY: ${{ inputs.build-directory }}
        FURTHER_FLAGS: ${{ inputs.flags }}
      # In a container job only the shell knows where the runner's temporary folder is mounted.
      run: |
        saved=$RUNNER_TEMP/linsift
        export LINSIFT_FLAGS="--out \"$saved/failures\" --junit \"$saved/junit/\" $FURTHER_FLAGS"
        ctest --test-dir "$BUILD_DIRECTORY" -L linsift --no-tests=error --output-on-failure
    - name: Upload schedules, pages and JUnit files
      if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ runner.temp }}/linsift
        if-no-files-found: error
