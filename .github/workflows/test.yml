name: test
on: [push, pull_request]

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      # macOS runners have Metal, and Windows ones have WARP.
      - name: Install software drivers
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y mesa-vulkan-drivers libegl1 libgl1-mesa-dri
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked
