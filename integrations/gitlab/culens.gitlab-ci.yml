# Copy into .gitlab-ci.yml, or include it from there. The job's image needs the CUDA toolkit and git.
culens:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # Runs of the default branch fill the cache that merge requests start from.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    CULENS_CONFIGURE: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    CULENS_COMPILE_COMMANDS: build
    # Unless the image has culens, set one of these: the path or URL of a portable tarball,
    CULENS_ARCHIVE: ""
    # or a repository of culens and its branch or tag. That is built once, and kept in the cache.
    CULENS_REPOSITORY: ""
    CULENS_REF: main
  cache:
    key: culens-$CI_COMMIT_REF_SLUG
    fallback_keys:
      - culens-$CI_DEFAULT_BRANCH
    paths:
      - .culens/
    when: always
  before_script:
    - program=$CI_PROJECT_DIR.culens
    - rm -rf "$program" && mkdir -p "$program"
    - |
      case $CULENS_ARCHIVE in
        '') ;;
        *://*) curl --fail --silent --show-error --location --retry 3 "$CULENS_ARCHIVE" | tar -C "$program" --strip-components=1 -xz ;;
        *) tar -C "$program" --strip-components=1 -xzf "$CULENS_ARCHIVE" ;;
      esac
    - |
      if [ -z "$CULENS_ARCHIVE" ] && [ -n "$CULENS_REPOSITORY" ]; then
        git clone --quiet --depth=1 --branch "$CULENS_REF" "$CULENS_REPOSITORY" "$program/source"
        "$program/source/integrations/install.sh" "$program"
      fi
    - export PATH="$program/bin:$PATH"
    - command -v culens || { echo "The image has no culens. Set CULENS_ARCHIVE or CULENS_REPOSITORY."; exit 2; }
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
    # This runs in a shell of its own.
    - PATH="$CI_PROJECT_DIR.culens/bin:$PATH" culens prune --max-size 1G
  artifacts:
    when: always
    expose_as: culens report
    paths:
      - culens.html
    reports:
      junit: culens.xml
