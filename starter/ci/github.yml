# Checks and reviews each pull request.
{%- if deploy %}
#
# It also deploys the default branch to GitHub Pages, where ANYONE CAN READ THE SITE, even if this
# repository is private. Only an organisation on Enterprise Cloud can restrict that.
# In the repository's Pages settings, set the source to "GitHub Actions".
{%- endif %}
name: casebook

on:
  pull_request:
{%- if paths %}
    paths: [[ paths ]]
{%- endif %}
  push:
{%- if paths %}
    paths: [[ paths ]]
{%- endif %}
  workflow_dispatch:

env:
  SITE: [[ site ]]
  # The git address of casebook's source, and the tag, branch or commit to build (if none, its default
  # branch). Write them between the quotes, since a pull request from a fork gets no Actions variables.
  CASEBOOK_REPOSITORY: ${{ vars.CASEBOOK_REPOSITORY || '[[ repository ]]' }}
  CASEBOOK_REF: ${{ vars.CASEBOOK_REF || '[[ reference ]]' }}

permissions: {}

# One run at a time for each branch, so that an older build never replaces a newer one.
concurrency: casebook-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  check:
    if: github.event_name == 'pull_request' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    permissions:
      contents: read
{%- if deploy %}
      pages: read
{%- endif %}
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          # `review --since` needs the commit that the pull request started from.
          fetch-depth: 0
          persist-credentials: false

      - name: Find casebook
        id: source
        run: |
          : "${CASEBOOK_REPOSITORY:?write the git address of casebook at the top of this workflow}"
          source=$(mktemp -d)
          git init --quiet --bare "$source"
          git -C "$source" fetch --quiet --depth 1 -- "$CASEBOOK_REPOSITORY" "${CASEBOOK_REF:-HEAD}"
          commit=$(git -C "$source" rev-parse 'FETCH_HEAD^{commit}')
          echo "commit=$commit" >> "$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/casebook/bin" >> "$GITHUB_PATH"
      - uses: actions/cache/restore@v6
        id: cache
        with:
          path: ${{ runner.temp }}/casebook
          key: casebook-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.commit }}
      - name: Install casebook
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          COMMIT: ${{ steps.source.outputs.commit }}
        run: cargo +stable install --locked --git "$CASEBOOK_REPOSITORY" --rev "$COMMIT" --root "$RUNNER_TEMP/casebook" casebook
      # Saved at once, so that the run after a failed check need not build it again.
      - uses: actions/cache/save@v6
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: ${{ runner.temp }}/casebook
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Check
        id: check
        run: casebook check --root "$SITE" --strict --format github

      # A failed check is when a reviewer most wants the evidence.
      - name: Review
        id: review
        if: ${{ !cancelled() && github.event_name == 'pull_request' && steps.check.outcome != 'skipped' }}
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: casebook review --root "$SITE" --since "$BASE" | tee "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"
      # A fork's or a bot's token may not comment. Its review is in the run's summary.
      - name: Attach the review
        if: ${{ !cancelled() && steps.review.outcome != 'skipped' && github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          MARK: <!-- casebook review -->
        run: |
          [ -s "$RUNNER_TEMP/review.md" ] || exit 0
          issues=repos/$GITHUB_REPOSITORY/issues
          body=$RUNNER_TEMP/comment.md
          { echo "$MARK"; cat "$RUNNER_TEMP/review.md"; } > "$body"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .id'
          earlier=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$body"
          else
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$body"
          fi
{%- if deploy %}

      - uses: actions/configure-pages@v6
        id: pages
        if: github.event_name != 'pull_request'
      - name: Build
        if: github.event_name != 'pull_request'
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
        run: casebook build --root "$SITE" --strict --base-url "$BASE_URL" --out "$RUNNER_TEMP/public"
      - uses: actions/upload-pages-artifact@v5
        if: github.event_name != 'pull_request'
        with:
          path: ${{ runner.temp }}/public
          # Otherwise `.well-known/` is left out.
          include-hidden-files: true

  deploy:
    if: github.event_name != 'pull_request'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deployment
{%- endif %}
