# The conda package, for rattler-build. It holds the tree of the portable tarball, so it asks for no version of LLVM or
# of any library in the user's environment. portable.sh sets the two variables.
package:
  name: culens
  version: ${{ env.get("CULENS_VERSION") }}

source:
  path: ${{ env.get("CULENS_TREE") }}
  use_gitignore: false

build:
  number: 0
  script: cp -R bin libexec share "$PREFIX"
  dynamic_linking:
    binary_relocation: false
    overlinking_behavior: ignore

requirements:
  run:
    - __glibc >=2.28

tests:
  - script: culens occupancy --arch 90 --registers 32 --block 256

about:
  summary: CUDA compile analyzer
  description: >-
    Shows the registers, spills, occupancy and compile cost of CUDA kernels on every target architecture, with no GPU.
  license: MIT
  license_file: share/doc/culens/copyright
