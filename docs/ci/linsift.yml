# A sample workflow. Copy it to .github/workflows/, and linsift's .github/actions/gate beside it.
name: linsift
on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - name: Install what linsift needs
        run: >-
          apt-get update && apt-get install -y --no-install-recommends ca-certificates git g++
          cmake ninja-build libabsl-dev libboost-fiber-dev libsimdjson-dev
          libcli11-dev libcereal-dev zlib1g-dev libdw-dev libzydis-dev
      - uses: actions/checkout@v5
      - name: Build
        run: cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build
      - uses: ./.github/actions/gate
        with:
          # A pull request gets the fixed default seed; the nightly run searches somewhere new.
          flags: >-
            --shard ${{ matrix.shard }}/2
            ${{ github.event_name == 'schedule' && format('--seed {0} --time 5m', github.run_id) || '' }}
          artifact-name: linsift-${{ matrix.shard }}
