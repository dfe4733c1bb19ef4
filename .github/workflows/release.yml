# Builds the wheel and the binary for each processor, tries the wheel, and attaches both to the release of a tag.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { processor: x86_64, runner: ubuntu-24.04 }
          - { processor: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: python
          manylinux: "2_28"
          args: --release --locked --out ../dist
      - name: Grade the sample with the wheel
        run: |
          python3 -m venv "$RUNNER_TEMP/new"
          export PATH="$RUNNER_TEMP/new/bin:$PATH" CONTESTBENCH_HOME="$RUNNER_TEMP/home"
          pip install dist/*.whl
          contestbench refresh --sample
          contestbench eval --release latest --answers datasets/sample/example-answers.jsonl
          python -c 'import contestbench; assert contestbench.read_release()'
      - name: Pack the wheel's binary by itself
        run: |
          mkdir packed
          cp LICENSE README.md "$RUNNER_TEMP/new/bin/contestbench" packed
          tar -C packed -czf "contestbench-${{ matrix.processor }}-linux.tar.gz" contestbench LICENSE README.md
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.processor }}
          path: |
            dist/*.whl
            contestbench-*.tar.gz

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*.whl ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
