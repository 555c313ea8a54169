# Copy into .gitlab-ci.yml, or include it from there. The job's image needs the CUDA toolkit, git and culens.
culens:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # Runs of the default branch fill the cache that merge requests start from.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    CULENS_CONFIGURE: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    CULENS_COMPILE_COMMANDS: build
  cache:
    key: culens-$CI_COMMIT_REF_SLUG
    fallback_keys:
      - culens-$CI_DEFAULT_BRANCH
    paths:
      - .culens/
    when: always
  script:
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}}
    # A manual or scheduled pipeline has zeros there.
    - case $base in *[!0]*) ;; *) base=$(git rev-parse HEAD^) ;; esac
    - git cat-file -e "$base^{commit}" || git fetch --no-tags --no-recurse-submodules --depth=1 origin "$base"
    # Compiles nothing if the cache has a run of that commit.
    - culens history "$base" --max-count 1 --device-only --configure "$CULENS_CONFIGURE" -p "$CULENS_COMPILE_COMMANDS"
    - eval "$CULENS_CONFIGURE"
    # Code 1 is a unit that did not compile, which the check reports.
    - culens analyze --device-only -p "$CULENS_COMPILE_COMMANDS" || [ $? -eq 1 ]
    - culens check --baseline "$base" --also junit=culens.xml --also html=culens.html
  after_script:
    - culens prune --max-size 1G
  artifacts:
    when: always
    expose_as: culens report
    paths:
      - culens.html
    reports:
      junit: culens.xml
