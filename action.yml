name: culens
description: Fails a pull request that makes a CUDA kernel spill, lose occupancy or fail to launch. Needs no GPU.
branding:
  icon: cpu
  color: green

inputs:
  compile-commands:
    description: A compile_commands.json, or the build folder that has one. By default culens looks for it.
    default: ""
  arch:
    description: Targets in place of each command's own, as in sm_80,sm_90.
    default: ""
  arguments:
    description: More arguments, one to a line, that both `culens analyze` and `culens history` take.
    default: ""
  baseline:
    description: A baseline file, a JSON report or a run; or `none`. By default the commit that the change is made on.
    default: ""
  configure:
    description: The command that makes the compile database, for a base commit that is not in the cache.
    default: ""
  comment:
    description: When to comment on a pull request. `auto` (on a failure or a warning), `always` or `never`.
    default: auto
  cache-size:
    description: The oldest runs are dropped to keep the cache within this.
    default: 1G
  name:
    description: Keeps the cache and the comment apart from those of other jobs, as in a matrix.
    default: default
  working-directory:
    description: The project's folder, if it is not the workspace.
    default: ${{ github.workspace }}
  archive:
    description: The path or URL of a portable tarball of culens to install.
    default: ""
  culens:
    description: The program. If the job has none and names no archive, the action builds its own and caches it.
    default: culens
  token:
    description: For the comment, which needs the permission to write to pull requests.
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`pass` or `fail`."
    value: ${{ steps.check.outputs.verdict }}
  reports:
    description: The folder with report.md, report.html, report.json, report.sarif, junit.xml and run.json.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - uses: actions/cache/restore@v4
      with:
        path: ${{ inputs.working-directory }}/.culens
        key: culens/${{ inputs.name }}/${{ github.sha }}/${{ github.run_id }}/${{ github.run_attempt }}
        restore-keys: |
          culens/${{ inputs.name }}/${{ github.event.pull_request.base.sha || github.event.before }}/
          culens/${{ inputs.name }}/

    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/integrations/github/check.sh"'
      env:
        CULENS_PROGRAM: ${{ inputs.culens }}
        CULENS_ARCHIVE: ${{ inputs.archive }}
        CULENS_COMPILE_COMMANDS: ${{ inputs.compile-commands }}
        CULENS_ARCH: ${{ inputs.arch }}
        CULENS_ARGUMENTS: ${{ inputs.arguments }}
        CULENS_BASELINE: ${{ inputs.baseline }}
        CULENS_CONFIGURE: ${{ inputs.configure }}
        CULENS_COMMENT: ${{ inputs.comment }}
        CULENS_CACHE_SIZE: ${{ inputs.cache-size }}
        CULENS_NAME: ${{ inputs.name }}
        CULENS_PULL_REQUEST: ${{ github.event.pull_request.number }}
        CULENS_BASE_COMMIT: >-
          ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        GH_TOKEN: ${{ inputs.token }}

    # Also after a failure, so that the fix compiles only what it changes, and does not build culens again.
    - if: ${{ !cancelled() && (steps.check.outputs.verdict != '' || steps.check.outputs.installed != '') }}
      uses: actions/cache/save@v4
      with:
        path: ${{ inputs.working-directory }}/.culens
        key: culens/${{ inputs.name }}/${{ github.sha }}/${{ github.run_id }}/${{ github.run_attempt }}

    - if: ${{ !cancelled() && steps.check.outputs.verdict != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: culens-${{ inputs.name }}
        path: ${{ steps.check.outputs.reports }}
        overwrite: true
