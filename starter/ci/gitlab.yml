# Checks and reviews each merge request.
{%- if deploy %}
#
# It also deploys the default branch to GitLab Pages. Who can read the site is set under Settings >
# General > Visibility > Pages. If this GitLab has no such setting, ANYONE WHO CAN REACH IT CAN READ
# THE SITE, even if the project is private.
{%- endif %}

.casebook:
  image: rust:1
  variables:
    SITE: [[ site ]]
    # The git address of casebook's source, and the tag, branch or commit to build (if none, its
    # default branch). The project's CI/CD variables of these names take their place.
    CASEBOOK_REPOSITORY: "[[ repository ]]"
    CASEBOOK_REF: "[[ reference ]]"
    # `review --since` needs the commit that the merge request started from.
    GIT_DEPTH: "0"
  cache:
    key: casebook
    paths: [.casebook-install/]
    when: always
  before_script:
    # cargo builds nothing if the cache holds this commit already.
    - |
      : "${CASEBOOK_REPOSITORY:?write the git address of casebook in the variables of this job}"
      source=$(mktemp -d)
      git init --quiet --bare "$source"
      git -C "$source" fetch --quiet --depth 1 -- "$CASEBOOK_REPOSITORY" "${CASEBOOK_REF:-HEAD}"
      commit=$(git -C "$source" rev-parse 'FETCH_HEAD^{commit}')
      cargo install --locked --git "$CASEBOOK_REPOSITORY" --rev "$commit" --root .casebook-install casebook
      export PATH="$PWD/.casebook-install/bin:$PATH"

casebook-check:
  extends: .casebook
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
{%- if paths %}
      changes: [[ paths ]]
{%- endif %}
  script:
    # A failed check is when a reviewer most wants the evidence.
    - |
      status=0
      casebook check --root "$SITE" --strict || status=$?
      casebook review --root "$SITE" --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" > casebook-review.md
      exit "$status"
  artifacts:
    expose_as: casebook review
    paths: [casebook-review.md]
    when: always
{%- if deploy %}

casebook-pages:
  extends: .casebook
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
{%- if paths %}
      changes: [[ paths ]]
{%- endif %}
  script:
    - casebook build --root "$SITE" --strict --base-url "$CI_PAGES_URL" --out "$CI_PROJECT_DIR/casebook-public"
  # Not the usual `public/`, which the repository may have for something else.
  pages:
    publish: casebook-public
  artifacts:
    paths: [casebook-public]
{%- endif %}
