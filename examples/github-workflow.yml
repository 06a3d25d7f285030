# A night of fuzzing on a self-hosted runner with a GPU. Copy it to .github/workflows/.
# The runner needs warpsmith on its PATH. The history stays in the runner's home folder, outside the workspace.
name: warpsmith

on:
  schedule:
    - cron: "0 1 * * *"
  workflow_dispatch:

permissions: {}

# A history takes one night at a time.
concurrency: warpsmith

jobs:
  night:
    runs-on: [self-hosted, linux, x64]
    # An hour more than --time, for triage and the corpus.
    timeout-minutes: 300
    steps:
      - name: Fuzz, and fail if a bug is new or back
        run: |
          rm -rf results
          warpsmith run --history "$HOME/warpsmith-history" --time 4h --target gpu --fail-on-new \
            --junit results/junit.xml --summary "$GITHUB_STEP_SUMMARY"

      - name: Write the page
        if: always()
        run: warpsmith report "$HOME/warpsmith-history" --out results/report.html

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: warpsmith
          path: results
