# Copy to .github/workflows/ in a private repository, and set the variable CONTESTBENCH_GIT_URL.
# Hidden tests need solutions, so also set CONTESTBENCH_SOLUTIONS_URL to a repository of them.
# The sites' bot checks often stop hosted runners, and GitHub may evict a cache. To keep the home for good, use a
# runner of your own with CONTESTBENCH_HOME on its disk, and drop the two cache steps.
name: refresh

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions: {}
concurrency: refresh

jobs:
  refresh:
    runs-on: ubuntu-latest
    env:
      CONTESTBENCH_HOME: home
    steps:
      # Many contest programs import these two, and a solution that cannot run gives no hidden tests.
      - run: sudo apt-get update && sudo apt-get install --yes python3-numpy python3-sortedcontainers
      - run: rustup update stable
      - run: cargo +stable install --locked --git "$URL" contestbench
        env:
          URL: ${{ vars.CONTESTBENCH_GIT_URL }}
      - uses: actions/cache/restore@v4
        with:
          path: home
          key: home-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: home-
      - run: contestbench solutions add "$URL" --follow
        if: ${{ vars.CONTESTBENCH_SOLUTIONS_URL }}
        env:
          URL: ${{ vars.CONTESTBENCH_SOLUTIONS_URL }}
      # LeetCode is left out, because its robots.txt bars the collector. See docs/collecting.md before you add it.
      # What was done before the time runs out is kept, and the next run goes on from there.
      - run: contestbench refresh --platform atcoder,codeforces --json
        timeout-minutes: 300
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: home
          key: home-${{ github.run_id }}-${{ github.run_attempt }}
      - run: contestbench release export latest --format archive --include-examples-only --out latest.tar.zst
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: release
          path: latest.tar.zst
